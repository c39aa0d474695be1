//! Atomics on one address, which LLVM merges into one for each wave (llvm/llvm-project#223608).

use crate::case::WORKGROUP;
use crate::operand::{Answer, Operand, Outcome, Row};
use crate::{Case, Mode};
use wavesmith_device::prelude::*;

/// Makes cases in which every work-item changes a total by the same value, in any order.
macro_rules! atomics {
    ($($(#[doc = $doc:literal])+ $name:ident: $type:ty, $method:ident, $step:expr, $input:expr;)+) => {
        $(
            $(#[doc = $doc])+
            #[kernel(workgroup = 128, MODE = [1])]
            pub fn $name<const MODE: usize>(rows: &[Row], out: &[Slot<Answer>]) {
                let Some([start, value, ..]) = rows.get(workgroup::id().x) else { return };
                let total = lds!($type);
                if work_item::rank() == 0 {
                    total.set(Operand::load(start, 0));
                }
                workgroup::barrier();
                total.atomic().$method(Operand::load(value, 0), Relaxed);
                workgroup::barrier();
                Mode::ALL[MODE].run(rows, out, |_, _| total.get());
            }
        )+

        pub(crate) const CASES: &[Case] = &[$(Case {
            name: stringify!($name),
            modes: &[Mode::Uniform],
            operands: &[(<$type>::KIND, 1); 2],
            inputs: |each| each(crate::operand::row::<2>($input.map(<$type>::to_word))),
            expected: |[start, value, ..], id| {
                let [start, value] = [start, value].map(|word| <$type>::load(word, id));
                [value; WORKGROUP].into_iter().fold(start, $step).to_answer()
            },
            canonical: <$type>::canonical,
        }),+];
    };
}

atomics! {
    /// A product with the number of lanes is rounded differently from their sums.
    atomic_sum_f32: f32, fetch_add, |total, x| total + x, [0.0, 0.1];
    /// The same in `f64`.
    atomic_sum_f64: f64, fetch_add, |total, x| total + x, [9_007_199_254_740_992.0, 1.0];
    /// For integers the product is right.
    atomic_difference_u64: u64, fetch_sub, u64::wrapping_sub, [0, 0xffff_ffff];
    /// An even number of lanes cancels.
    atomic_xor_u32: u32, fetch_xor, |total, x| total ^ x, [1, 6];
}
