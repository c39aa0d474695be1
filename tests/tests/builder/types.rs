//! A launch is refused unless host and kernel mean the same data by each parameter.

use bytemuck::Zeroable;
use types_kernels::*;
use wavesmith::{Arch, Buffer, Device, Error, Grid, Memory, Module};
use wavesmith_algorithms::launch::Operand;
use wavesmith_algorithms::map;
use wavesmith_algorithms::reduce::{Keep, Reduction};
use wavesmith_algorithms::select::FilterKernel;
use wavesmith_device::{Complex, f16};
use wavesmith_tests::kernels::{self, Scratch};
use wavesmith_tests::repository;

fn set_up() -> (Device, Module, Grid) {
    let gpu = Device::simulator(Arch::GFX942).unwrap();
    (gpu.clone(), kernels::load("types", &gpu), Grid::covering(1))
}

#[track_caller]
fn assert_refused(launch: wavesmith::Result<()>, expected: &[&str]) {
    let error = launch.unwrap_err();
    assert!(matches!(error, Error::Launch { .. }), "{error}");
    assert!(expected.iter().all(|part| error.to_string().contains(part)), "{error}");
}

fn operand<T: wavesmith::Element>(buffer: &Buffer<T>) -> Operand<'_> {
    let (slice, memory) = buffer.region().for_writing();
    Operand::array(slice.start, &[1], memory)
}

#[test]
fn aliases_and_generics_are_seen_through() {
    let (gpu, module, grid) = set_up();
    let flag = "holds `bool` on the host, but `u8` in the module";
    // Twice, as a launch remembers what it has compared.
    for _ in 0..2 {
        let launch = flags(&module, grid, &mut gpu.zeros(1).unwrap());
        assert_refused(launch, &["`_out: Disjoint<Flag>`", flag]);
    }
    assert_refused(shadowed::shadowed(&module, grid, &gpu.zeros(1).unwrap()), &[flag]);
    let launch = values(&module, grid, 0, &gpu.zeros(1).unwrap());
    assert_refused(launch, &["argument 2", "`[f32; 2]`", "`[i32; 2]`"]);
    assert_refused(generic(&module, grid, 1.0_f32), &["`f32` on the host, but `i32`"]);
    generic(&module, grid, 1_u8).unwrap();
}

#[test]
fn fields_variants_and_alignment_are_compared() {
    let (gpu, module, grid) = set_up();
    let launch = cells(&module, grid, &mut gpu.zeros(1).unwrap());
    let field = |kind| format!("`Cell` with `inner.is_live: {kind}` at byte 101");
    assert_refused(launch, &[&field("bool"), &field("u8")]);
    let launch = points(&module, grid, Point::zeroed());
    assert_refused(launch, &["`x: f32` at byte 0 on the host", "`x: f32` at byte 4 in the module"]);
    assert_refused(modes(&module, grid, &mut gpu.zeros(1).unwrap()), &["Broken = 2"]);
    // An allocation is aligned for any type, and an empty one only for the host's.
    blocks(&module, grid, &gpu.zeros(1).unwrap()).unwrap();
    assert_refused(blocks(&module, grid, &gpu.zeros(0).unwrap()), &["aligned to 16"]);
}

#[test]
fn the_same_data_under_other_names_is_accepted() {
    let (gpu, module, grid) = set_up();
    let halves = gpu.upload(&[Complex::new(f16::ZERO, f16::ONE)]).unwrap();
    let mut out = gpu.zeros(1).unwrap();
    alike(&module, grid, 100, Vector([30.0, 10.0]), &halves, &mut out).unwrap();
    assert_eq!(out.download().unwrap(), [121]);
}

#[test]
fn an_object_built_before_a_struct_changed_is_refused() {
    let source = |fields| {
        format!(
            "#![no_std] use wavesmith_device::{{bytemuck::Zeroable, prelude::*}};
             #[derive(Clone, Copy, Pod, Zeroable)] #[bytemuck(crate = \"wavesmith_device::bytemuck\")]
             #[repr(C)] pub struct Point {{ {fields} }}
             #[kernel] pub fn points(_point: Point) {{}}"
        )
    };
    let tables = format!(
        "[lib]\nname = \"types_kernels\"\n[dependencies]\nwavesmith-device.path = {:?}",
        repository("device")
    );
    let launch = |fields| {
        let object = Scratch::with_manifest(&source(fields), &tables).build(Arch::GFX942).unwrap();
        // SAFETY: the builder has just made it.
        let module = unsafe { Device::simulator(Arch::GFX942)?.load_object(object) }?;
        points(&module, Grid::covering(1), Point::zeroed())
    };
    launch("pub x: f32, pub y: f32").unwrap();
    assert_refused(launch("pub x: f32, pub y: u32"), &["`y: f32` at byte 4", "`y: u32` at byte 4"]);
}

#[test]
fn maps_reductions_and_filters_are_compared_too() {
    let (gpu, module, grid) = set_up();
    let [bytes, spare] = [(); 2].map(|()| gpu.zeros::<u8>(8).unwrap());
    let [words, mut kept] = [(); 2].map(|()| gpu.zeros::<u32>(8).unwrap());
    let (floats, gain) = (gpu.zeros::<f32>(8).unwrap(), Gain::zeroed());
    let (value, factor) = ("`f32` on the host, but `i32`", "`Gain` with `factor: i32`");
    // SAFETY: the operands have the host's types, and the outputs overlap nothing.
    unsafe {
        let inputs = [operand(&bytes), operand(&floats)];
        let launch = map::launch::<Second, _>(&module, &[8], &inputs, operand(&spare), ());
        assert_refused(launch, &["`b: ", value]);
        let inputs = [operand(&words)];
        let launch = map::launch::<Zero, _>(&module, &[8], &inputs, operand(&floats), ());
        assert_refused(launch, &["`output: ", value]);
        let launch = map::launch::<Amplified, _>(&module, &[8], &inputs, operand(&kept), gain);
        assert_refused(launch, &[factor]);
        let total = Reduction::<Total, Keep>::new(&[8], None, &inputs, &[0]);
        assert_eq!(total.partials(), 0);
        assert_refused(total.launch(&module, Operand::constant(0), operand(&floats), ()), &[value]);
    }
    let [mut count, mut state] = [(); 2].map(|()| gpu.zeros::<u64>(8).unwrap());
    let launch = Loud::launch(&module, grid, &words, gain, &mut kept, &mut count, &mut state);
    assert_refused(launch, &[factor]);
}

#[test]
fn a_map_is_planned_for_the_width_that_its_kernel_has() {
    let (gpu, module, _) = set_up();
    let numbers = Vec::from_iter(0..5003_u32);
    let (x, out) = (gpu.upload(&numbers).unwrap(), gpu.zeros::<u32>(5003).unwrap());
    // SAFETY: the operands have the map's types and this length, and do not overlap.
    unsafe { map::launch::<Successor, _>(&module, &[5003], &[operand(&x)], operand(&out), ()) }
        .unwrap();
    assert!(out.download().unwrap().into_iter().eq(1..5004));
}
