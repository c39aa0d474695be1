//! Code objects of every released format keep working. The files in `tests/stored` are never
//! rebuilt: a new format adds new ones.

use wavesmith::{Argument, CodeObject, Device, Grid};

/// The demo's kernels, as the first release built them.
const FORMAT_1: [&[u8]; 2] = [
    include_bytes!("../../stored/format-1.gfx942.hsaco"),
    include_bytes!("../../stored/format-1.gfx1100.hsaco"),
];

#[test]
fn format_1_runs_and_reports_its_panics() {
    for bytes in FORMAT_1 {
        let object = CodeObject::parse(bytes).unwrap();
        assert_eq!(object.manifest().unwrap().version, 1);
        let gpu = Device::simulator(object.arch()).unwrap();
        // SAFETY: the builder made it, from safe kernels.
        let module = unsafe { gpu.load_object(object) }.unwrap();
        let (x, mut y) = (gpu.upload(&[1.0_f32, 2.0]).unwrap(), gpu.upload(&[5.0_f32; 3]).unwrap());
        let arguments =
            [Argument::value(&2.0_f32), Argument::memory(&x), Argument::memory_mut(&mut y)];
        // SAFETY: these are the kernel's types.
        unsafe { module.launch_by_name("saxpy", Grid::covering(3), &arguments) }.unwrap();
        let error = gpu.synchronize().unwrap_err();
        let panic = error.as_panic().unwrap();
        assert_eq!(
            (panic.file(), panic.line()),
            (Some("examples/demo/kernels/src/lib.rs"), Some(16))
        );
        assert_eq!(panic.work_item(), [2, 0, 0]);

        let arguments = [Argument::memory(&x), Argument::memory_mut(&mut y)];
        // SAFETY: as above.
        unsafe { module.launch_by_name("sum", Grid::workgroups(3), &arguments) }.unwrap();
        assert_eq!(y.download().unwrap()[0], 8.0);
    }
}
