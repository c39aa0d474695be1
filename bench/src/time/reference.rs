//! The reference file's kernels, compiled for the device and launched by name.

use super::{Inputs, Measurement, Operation, Result, clock, peers};
use std::process::Command;
use std::{fs, path::Path};
use wavesmith::{Arch, Argument, CodeObject, Device, Grid};
use wavesmith_tests::reference::{self, Reference};

/// The side of the workgroups that its two-dimensional kernels are written for.
const TILE: usize = 16;

pub(super) fn compile(arch: Arch, folder: &Path) -> Result<CodeObject> {
    let missing = "the reference kernels are missing; or leave `reference` out of `--peers`";
    let source = folder.join("reference.hip");
    fs::write(&source, reference::mend_broadcast(&reference::text().ok_or(missing)?))?;
    if !arch.is_nvidia() {
        return Ok(Reference::find().ok_or("the reference needs clang")?.mended().compile(arch));
    }
    fs::create_dir(folder.join("hip"))?;
    fs::write(folder.join("hip/hip_runtime.h"), include_str!("../../peers/hip_runtime.h"))?;
    let (mut nvcc, ptx) = (Command::new("nvcc"), folder.join("reference.ptx"));
    nvcc.args(["-x", "cu", "-ptx", "-w", "-arch", arch.name(), "-I"]).arg(folder);
    peers::output(nvcc.arg(source).arg("-o").arg(&ptx))?;
    Ok(CodeObject::parse(&fs::read(ptx)?)?)
}

pub(super) fn time(
    object: CodeObject,
    device: &Device,
    inputs: &Inputs,
    operations: &[Operation],
) -> Result<Vec<Measurement>> {
    // SAFETY: a compiler has just made it.
    let module = unsafe { device.load_object(object)? };
    let (x, y) = (device.upload(&inputs.x)?, device.upload(&inputs.y)?);
    let mut out = device.zeros::<f32>(x.len())?;
    let [len, side, n] = [x.len(), inputs.side, inputs.factor_side()].map(|n| n as u32);
    let (shape, strides) = (device.upload(&[side, side])?, device.upload(&[side, 1])?);
    let (row_shape, row_strides) = (shape.slice(1..)?, strides.slice(1..)?);
    let square =
        |side: u32| Grid::covering((side as usize, side as usize)).with_workgroup((TILE, TILE));
    let all = Grid::covering(x.len());

    let mut launch = |operation| -> Result<bool> {
        let (value, out) = (Argument::value::<u32>, Argument::memory_mut(&mut out));
        let [x, y] = [&x, &y].map(Argument::memory);
        let axis = &u32::from(operation == Operation::SumAxis1);
        let (kernel, grid, arguments) = match operation {
            Operation::Add => ("elementwise_add_float", all, vec![x, y, out, value(&len)]),
            Operation::Sum => ("reduce_sum_float", all, vec![x, value(&len), out]),
            Operation::SumAxis0 | Operation::SumAxis1 => {
                let mut arguments =
                    vec![x, out, Argument::memory(&shape), Argument::memory(&strides)];
                arguments.extend([&2, axis, &side, &side].map(value));
                ("reduce_sum_axis_float", Grid::covering(inputs.side), arguments)
            }
            Operation::AddRow => {
                let mut arguments = vec![x, y, out];
                arguments.extend([Argument::memory(&shape), Argument::memory(&strides), value(&2)]);
                arguments.extend([
                    Argument::memory(&row_shape),
                    Argument::memory(&row_strides),
                    value(&1),
                ]);
                arguments.extend([Argument::memory(&shape), value(&2), value(&len)]);
                ("elementwise_add_broadcast_float", all, arguments)
            }
            Operation::Transpose => (
                "transpose_2d_shared_float",
                square(side),
                vec![x, out, value(&side), value(&side)],
            ),
            Operation::Multiply => {
                let arguments = vec![x, y, out, value(&n), value(&n), value(&n)];
                ("matrix_multiply_shared_float", square(n), arguments)
            }
            _ => return Ok(false),
        };
        // SAFETY: the arguments are those of the kernel's source, and the sizes are the buffers'.
        unsafe { module.launch_by_name(kernel, grid, &arguments)? };
        Ok(true)
    };
    let mut measurements = Vec::new();
    for &operation in operations {
        if let (times, true) = clock::time(module.stream(), || launch(operation))? {
            measurements.push(Measurement { by: "reference".into(), operation, times });
        }
    }
    Ok(measurements)
}
