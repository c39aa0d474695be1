//! Arrays as a communicator's buffers.

use wavesmith::{Communicator, Device, Reduction};
use wavesmith_array::{Array, Context, Result};

#[test]
fn arrays_and_contiguous_views_are_exchanged_in_place() -> Result<()> {
    let archs = Context::archs()?;
    let devices = [archs[0], archs[archs.len() - 1]].map(|arch| Device::simulator(arch).unwrap());
    let results = Communicator::run(&devices, |ranks| -> Result<_> {
        let gpu = Context::new(&ranks.device().create_stream()?);
        let own = Array::from_slice(&gpu, [2, 2], &[1, 2, 3, 4])?.mul(ranks.rank() as i32 + 1)?;
        let mut all = Array::full(&gpu, [3, 4], -1)?;
        ranks.all_reduce(&own, &mut all.row_mut(0)?.as_buffer_mut()?, Reduction::Sum)?;
        ranks.all_gather(&own.row(1)?.as_buffer()?, &mut all.row_mut(2)?.as_buffer_mut()?)?;
        let strided = own.t().as_buffer().err().map(|error| error.to_string());
        assert!(strided.is_some_and(|message| message.contains("not contiguous")));
        all.add(1)?.to_vec()
    })?;
    assert_eq!(results, [[4, 7, 10, 13, 0, 0, 0, 0, 4, 5, 7, 9]; 2]);
    Ok(())
}
