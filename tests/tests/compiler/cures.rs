//! Each cure is needed. When one of these fails under a new LLVM, that cure can go.

use crate::samples::{SAMPLES, built};
use wavesmith::Device;
use wavesmith_codegen::{Bitcode, Cure};
use wavesmith_object::{Arch, CodeObject};
use wavesmith_tests::cases::Runner;
use wavesmith_tests::{code, kernels};

/// What shows a fault.
enum Witness {
    /// A wrong result from a kernel of `tests/kernels/workarounds`.
    Sample(&'static str),
    /// The same from the optimiser, so that the whole crate has to be built again.
    Optimised(&'static str),
    /// A wrong result from a case of `tests/kernels/reports`, in some mode.
    Report(&'static str),
    /// An instruction that is wrong only on hardware, in a kernel of `tests/kernels/workarounds`.
    Instruction(&'static str, fn(&str) -> bool),
    /// A kernel of that crate whose PTX needs a veil, as only a GPU can show.
    Unveiled(&'static str),
}
use Witness::*;

const WITNESSES: &[(&str, Arch, Witness)] = &[
    ("byte-product", Arch::GFX942, Sample("blend")),
    ("byte-product", Arch::GFX1100, Sample("dots_beside_blend")),
    ("masked-product", Arch::GFX942, Sample("run_masked_product")),
    ("division", Arch::GFX942, Sample("bucket")),
    ("division", Arch::GFX1100, Sample("widened")),
    ("carry", Arch::GFX942, Sample("carry_out")),
    ("carry", Arch::GFX1100, Sample("carry_of_constant")),
    ("carry", Arch::GFX950, Report("carry_between_limbs")),
    ("condition-as-carry", Arch::GFX950, Report("subtract_differing_conditions")),
    ("wide-or", Arch::GFX942, Sample("or_ones")),
    ("sign-bytes", Arch::GFX950, Report("permute_sign_bytes")),
    ("narrow-count", Arch::GFX942, Sample("narrow_count")),
    ("sdwa", Arch::GFX950, Report("half_shift_to_float")),
    ("truth-table", Arch::GFX950, Report("shared_term_of_xor")),
    ("shift-pack", Arch::GFX950, Sample("shift_pack")),
    ("min-max", Arch::GFX1100, Sample("clamp_abs")),
    ("min-max", Arch::GFX942, Sample("greatest")),
    ("min-max", Arch::GFX1201, Report("median_with_constant")),
    ("select-nan", Arch::GFX942, Sample("select_nan")),
    ("float-vote", Arch::GFX942, Sample("neither_sign")),
    ("zero-minus", Arch::GFX942, Sample("zero_minus")),
    ("f16-overflow", Arch::GFX942, Optimised("through_f16")),
    ("float-choice", Arch::GFX942, Optimised("negative_part")),
    ("float-choice", Arch::GFX942, Optimised("clamp_twice")),
    ("constant-nan", Arch::GFX942, Optimised("least_with_nan")),
    ("mixed-precision", Arch::GFX950, Sample("mixed_with_constant")),
    ("mixed-precision", Arch::GFX942, Sample("f16_negative_zero")),
    ("dot2-constant", Arch::GFX1100, Sample("dot_with_constant")),
    ("float-atomic", Arch::GFX942, Sample("atomic_add_f32")),
    ("true16", Arch::GFX1100, Sample("run_half_sign")),
    ("ptx-bound", Arch::SM_90, Unveiled("bounded_product")),
    ("ptx-negation", Arch::SM_90, Unveiled("wide_magnitude")),
    ("ptx-conversion", Arch::SM_90, Unveiled("unsigned_field")),
    ("ptx-float-bits", Arch::SM_90, Unveiled("parts_of_floats")),
    ("f64-division", Arch::GFX1100, Sample("divide_f64")),
    ("extended-index", Arch::GFX942, Sample("signed_offsets")),
    ("reversed-dpp", Arch::GFX942, Instruction("differences", is_reversed_dpp)),
    ("uniformity", Arch::GFX942, Sample("masked_id")),
    ("loop-results", Arch::GFX1030, Report("masked_counter_after_loop")),
    ("hoisting", Arch::GFX942, Sample("run_nested_branches")),
];

/// Those whose witnesses are kernels of the generator, and so among its tests.
const GENERATED: &[&str] = &["memory-clauses"];

fn is_reversed_dpp(instruction: &str) -> bool {
    instruction
        .split(' ')
        .next()
        .is_some_and(|name| name.contains("rev_") && name.ends_with("_dpp"))
}

/// One kernel of a crate, compiled again without the cures named in `off`.
fn rebuilt(name: &str, arch: Arch, kernel: &str, off: &str) -> CodeObject {
    let bitcode = Bitcode::of(&kernels::object(name, arch)).unwrap();
    bitcode.without_cures(off).unwrap().literal(kernel, 0).unwrap()
}

fn is_wrong(sample: &str, object: CodeObject) -> bool {
    let (_, check) = SAMPLES.iter().find(|it| it.0 == sample).unwrap();
    let gpu = Device::simulator_with(object.arch(), Default::default()).unwrap();
    // SAFETY: the simulator checks every access, whatever the code does.
    check(&unsafe { gpu.load_object(object) }.unwrap()).is_err()
}

impl Witness {
    fn shows_fault(&self, arch: Arch, off: &str) -> bool {
        match *self {
            Sample(name) => is_wrong(name, rebuilt("workarounds", arch, name, off)),
            Optimised(name) => is_wrong(name, built(arch, |builder| builder.without_cures([off]))),
            Report(name) => {
                let case = reports_kernels::all().find(|case| case.name == name).unwrap();
                case.modes.iter().any(|&mode| {
                    let object =
                        rebuilt("reports", arch, &format!("{name}_{}", mode as usize), off);
                    Runner::new(object).check(case, mode).is_err()
                })
            }
            Unveiled(kernel) => {
                let object = built(arch, |builder| builder.without_cures([off]));
                let mut entries = str::from_utf8(object.bytes()).unwrap().split(".entry ");
                !entries
                    .find(|it| it.starts_with(&format!("{kernel}(")))
                    .unwrap()
                    .contains("ld.const")
            }
            Instruction(kernel, is_wrong) => {
                let object = rebuilt("workarounds", arch, kernel, off);
                code::disassemble(&object, kernel).iter().any(|text| is_wrong(text))
            }
        }
    }
}

#[test]
fn each_fault_shows_without_its_cure_and_only_then() {
    if kernels::on_hardware() {
        // A miscompiled kernel could do anything to a real GPU.
        wavesmith_tests::tools::skip::<()>("the simulator", "leave out `--device`");
        return;
    }
    let surprise = |(cure, arch, witness): &(&str, Arch, Witness)| match [cure, ""]
        .map(|off| witness.shows_fault(*arch, off))
    {
        [true, false] => None,
        [false, false] => Some(format!("`{cure}` is not needed on {arch}")),
        [_, true] => Some(format!("`{cure}` does not cure on {arch}")),
    };
    let surprises: Vec<_> = WITNESSES.iter().filter_map(surprise).collect();
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
}

#[test]
fn each_cure_has_a_witness_and_a_row_in_the_manual() {
    let manual = std::fs::read_to_string(wavesmith_tests::repository("docs/compiler.md")).unwrap();
    for Cure { name, .. } in Cure::all() {
        let has_witness = WITNESSES.iter().any(|witness| witness.0 == *name);
        assert!(has_witness || GENERATED.contains(name), "`{name}` has no witness");
        assert!(manual.contains(&format!("\n| `{name}` |")), "`{name}` is not in the manual");
    }
}

#[test]
fn an_unknown_cure_is_refused_with_the_known_ones() {
    let folder = wavesmith_tests::repository("tests/kernels/workarounds");
    let builder = wavesmith_builder::Builder::for_crate(folder).archs([Arch::GFX942]);
    let message = builder.without_cures(["divison"]).build().unwrap_err().to_string();
    assert!(message.contains("`divison`") && message.contains(",division,"), "{message}");
}
