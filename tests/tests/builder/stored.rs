//! Code objects of every released format keep working. The files in `tests/stored` are never
//! rebuilt: a new format adds new ones.

use wavesmith::{Argument, CodeObject, Device, Grid};

/// The demo's kernels in each format.
const DEMO: [(u32, &[u8]); 4] = [
    (1, include_bytes!("../../stored/format-1.gfx942.hsaco")),
    (1, include_bytes!("../../stored/format-1.gfx1100.hsaco")),
    (2, include_bytes!("../../stored/format-2.gfx942.hsaco")),
    (2, include_bytes!("../../stored/format-2.gfx1100.hsaco")),
];

#[test]
fn each_format_runs_and_reports_its_panics() {
    for (version, bytes) in DEMO {
        let object = CodeObject::parse(bytes).unwrap();
        assert_eq!(object.manifest().unwrap().version, version);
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

#[test]
fn each_format_launches_typed() {
    let text = b"one\ntwo\nthree";
    for (_, bytes) in DEMO {
        let object = CodeObject::parse(bytes).unwrap();
        let gpu = Device::simulator(object.arch()).unwrap();
        // SAFETY: the builder made it, from safe kernels.
        let (module, grid) = (unsafe { gpu.load_object(object) }.unwrap(), Grid::workgroups(1));
        let (x, mut y) = (gpu.upload(&[1.0, 2.0]).unwrap(), gpu.upload(&[5.0; 2]).unwrap());
        demo_kernels::saxpy(&module, grid, 2.0, &x, &mut y).unwrap();
        demo_kernels::sum(&module, grid, &x, &mut y).unwrap();
        assert_eq!(y.download().unwrap(), [10.0, 9.0]);

        let (text, mut counts) = (gpu.upload(text).unwrap(), gpu.zeros(256).unwrap());
        demo_kernels::count_lines(&module, grid, &text, &mut counts).unwrap();
        demo_kernels::histogram(&module, grid, &text, &mut counts).unwrap();
        let counts = counts.download().unwrap();
        assert_eq!((counts[0], counts[usize::from(b'e')]), (2, 3));
    }
}
