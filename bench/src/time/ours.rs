//! The array library, called as a user calls it.

use super::verify::{self, BINS, Outcome};
use super::{Inputs, Measurement, OURS, Operation, Result, clock};
use bench_operations::{FusedSum, IsPositive};
use wavesmith::{Device, Kernels};
use wavesmith_array::{Array, Context};

static KERNELS: Kernels = wavesmith::include_kernels!("bench-operations");

pub(super) fn time(
    device: &Device,
    inputs: &Inputs,
    operations: &[Operation],
) -> Result<Vec<Measurement>> {
    let (stream, side, n) = (&device.default_stream(), inputs.side, inputs.factor_side());
    let gpu = Context::new(stream);
    let upload = |values: &[f32]| Array::from_slice(&gpu, [values.len()], values);
    let (x, y, z) = (upload(&inputs.x)?, upload(&inputs.y)?, upload(&inputs.z)?);
    let keys = Array::from_slice(&gpu, [inputs.keys.len()], &inputs.keys)?;
    let (matrix, row) = (x.reshape([side, side])?, y.slice(0, ..side)?);
    let (left, right) =
        (x.slice(0, ..n * n)?.into_shape([n, n])?, y.slice(0, ..n * n)?.into_shape([n, n])?);

    let floats = |work: &dyn Fn() -> wavesmith_array::Result<Array<f32>>| -> Result<_> {
        let (times, result) = clock::time(stream, || Ok(work()?))?;
        Ok((times, Outcome::Floats(result.to_vec()?)))
    };
    let measure = |&operation: &Operation| {
        let (times, outcome) = match operation {
            Operation::Copy => {
                let mut out = stream.zeros(x.len())?;
                let from = stream.upload(&inputs.x)?;
                let (times, ()) = clock::time(stream, || Ok(stream.copy(&from, &mut out)?))?;
                (times, Outcome::Floats(out.download()?))
            }
            Operation::Add => floats(&|| x.add(&y))?,
            Operation::Sum => floats(&|| x.sum_axis(None))?,
            Operation::SumAxis0 => floats(&|| matrix.sum_axis(0))?,
            Operation::SumAxis1 => floats(&|| matrix.sum_axis(1))?,
            Operation::AddRow => floats(&|| matrix.add(&row))?,
            Operation::Transpose => floats(&|| matrix.t().to_owned())?,
            Operation::Scan => floats(&|| x.inclusive_scan())?,
            Operation::Filter => {
                let mut out = Array::zeros(&gpu, [x.len()])?;
                let filter = || Ok(x.filter_into(&KERNELS, IsPositive, (), &mut out)?);
                let (times, count) = clock::time(stream, filter)?;
                (times, Outcome::Floats(out.slice(0, ..count.get([])? as usize)?.to_vec()?))
            }
            Operation::Histogram => {
                let (times, counts) = clock::time(stream, || Ok(x.histogram(BINS, -1.0..=1.0)?))?;
                (times, Outcome::Counts(counts.to_vec()?))
            }
            Operation::Sort => {
                let (times, sorted) = clock::time(stream, || Ok(keys.sorted()?))?;
                (times, Outcome::Keys(sorted.to_vec()?))
            }
            Operation::Multiply => floats(&|| left.matmul(&right))?,
            Operation::Fused => {
                floats(&|| gpu.reduce_axis(&KERNELS, FusedSum, (&x, &y, &z), None, ()))?
            }
        };
        if !verify::is_right(operation, inputs, &outcome) {
            return Err(format!("`{}` gave a wrong result on {device}", operation.name()).into());
        }
        Ok(Measurement { by: OURS.into(), operation, times })
    };
    operations.iter().map(measure).collect()
}
