//! Keeping LLVM 22 from each class of fold that it gets wrong.
//!
//! A cure turns off a pass or a feature, or veils the values that the fold would look at. Most come
//! after the optimiser, which would undo them. `docs/compiler.md` describes each fault.

mod assembler;
mod carries;
mod control;
mod floats;
mod helpers;
mod integers;
mod optimiser;

use crate::error::Result;
use crate::veil::{self, Veils, calls_one_of};
use Means::*;
use wavesmith_object::Arch;
use wavesmith_object::Family::{self, *};
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Opcode, Value};

/// How to steer around one kind of fault.
#[derive(Debug)]
pub struct Cure {
    /// What switches it off.
    pub name: &'static str,
    families: &'static [Family],
    means: Means,
}

/// Veils what is at risk around one instruction.
type Rewrite = for<'m> fn(Veils<'m>, Instruction<'m>);

#[derive(Debug)]
enum Means {
    /// An option of the code generator.
    Flag(&'static str),
    /// A rewrite after the optimiser.
    Each(Rewrite),
    /// A rewrite before the optimiser, and the one that undoes it.
    Disguise(Rewrite, Rewrite),
    /// Turning off the instructions that the fold makes. LLVM also turns off each feature that
    /// implies one of these, so gfx950's own cannot be.
    Features(&'static str),
    /// The same, unless the kernel calls one of these intrinsics, which need them.
    FeaturesOr(&'static str, &'static [&'static str], Rewrite),
    /// A change to the whole module, after all the others.
    Pass(fn(&mut Module) -> Result<()>),
}

const fn cure(name: &'static str, families: &'static [Family], means: Means) -> Cure {
    Cure { name, families, means }
}

const EVERY: &[Family] = &[Vega, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1, Rdna2, Rdna3, Rdna4, Nvidia];
const AMD: &[Family] = &[Vega, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1, Rdna2, Rdna3, Rdna4];
const WITH_SDWA: &[Family] = &[Vega, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1, Rdna2];
const WITH_XNACK: &[Family] = &[Vega, Cdna1, Cdna2, Cdna3, Cdna4, Rdna1];
const SIGNED_DOTS: &[&str] = &["amdgcn.sdot4", "amdgcn.sdot8", "amdgcn.sudot"];

#[rustfmt::skip]
const TABLE: &[Cure] = &[
    cure("f16-overflow", EVERY, Disguise(optimiser::fence_narrowing, optimiser::remove_fence)),
    cure("float-choice", EVERY, Disguise(optimiser::fence_comparison, optimiser::remove_fence)),
    cure("constant-nan", EVERY, Disguise(optimiser::exact_minimum, optimiser::usual_minimum)),
    cure("byte-product", AMD, FeaturesOr("-dot1-insts,-dot8-insts", SIGNED_DOTS, integers::product)),
    cure("masked-product", AMD, Flag("-amdgpu-codegenprepare-mul24=false")),
    cure("division", AMD, Each(integers::division)),
    cure("carry", AMD, Each(carries::carry_out)),
    cure("condition-as-carry", AMD, Each(carries::condition_as_carry)),
    cure("wide-or", AMD, Each(integers::wide_or)),
    cure("sign-bytes", AMD, Each(integers::sign_bytes)),
    cure("narrow-count", AMD, Each(integers::narrow_count)),
    cure("extended-index", EVERY, Each(integers::extended_index)),
    cure("sdwa", WITH_SDWA, Flag("-opt-disable=si-peephole-sdwa")),
    cure("memory-clauses", WITH_XNACK, Flag("-amdgpu-max-memory-clause=1")),
    cure("truth-table", &[Cdna4], Each(integers::shared_term)),
    cure("shift-pack", &[Cdna4], Each(integers::clamped_shift)),
    cure("min-max", AMD, Each(floats::min_max)),
    cure("select-nan", AMD, Each(floats::select_nan)),
    cure("float-vote", AMD, Each(floats::vote)),
    cure("zero-minus", AMD, Each(floats::zero_minus)),
    cure("mixed-precision", AMD, Each(floats::mixed_precision)),
    cure("dot2-constant", AMD, Each(floats::dot2_constant)),
    cure("float-atomic", AMD, Each(floats::atomic)),
    cure("true16", &[Rdna3], Features("-real-true16")),
    cure("ptx-bound", &[Nvidia], Each(assembler::constant_bound)),
    cure("ptx-negation", &[Nvidia], Each(assembler::narrow_negation)),
    cure("ptx-conversion", &[Nvidia], Each(assembler::conversion)),
    cure("ptx-float-bits", &[Nvidia], Each(assembler::float_bits)),
    cure("f64-division", AMD, Pass(floats::refine_divisions)),
    cure("reversed-dpp", AMD, Each(control::reversed_dpp)),
    cure("uniformity", AMD, Each(control::masked_id)),
    cure("loop-results", AMD, Pass(control::loop_results)),
    cure("hoisting", AMD, Pass(control::pin_phi_values)),
];

impl Cure {
    /// Every cure.
    pub fn all() -> &'static [Self] {
        TABLE
    }
}

/// A set of cures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cures {
    /// A bit for each row of the table.
    off: u64,
}

impl Cures {
    /// What every build for users has.
    pub const ALL: Self = Self { off: 0 };

    /// These without `all`, or without those named between commas. The error lists the names.
    pub fn without(mut self, list: &str) -> std::result::Result<Self, String> {
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            self.off |= match TABLE.iter().position(|cure| cure.name == name) {
                Some(row) => 1 << row,
                None if name == "all" => (1 << TABLE.len()) - 1,
                None => {
                    let known = Self::ALL.without("all")?.names_of_those_off();
                    return Err(format!(
                        "there is no cure `{name}`; write `all`, or some of {known}"
                    ));
                }
            };
        }
        Ok(self)
    }

    fn rows(self, are_on: bool) -> impl Iterator<Item = &'static Cure> {
        let rows = TABLE.iter().enumerate();
        rows.filter(move |(row, _)| (self.off >> row & 1 == 0) == are_on).map(|(_, cure)| cure)
    }

    pub(crate) fn names_of_those_off(self) -> String {
        self.rows(false).map(|cure| cure.name).collect::<Vec<_>>().join(",")
    }

    fn means(self, arch: Arch) -> impl Iterator<Item = &'static Means> {
        self.rows(true).filter(move |it| it.families.contains(&arch.family())).map(|it| &it.means)
    }

    pub(crate) fn llvm_options(self, arch: Arch) -> impl Iterator<Item = &'static str> {
        self.means(arch).filter_map(|means| if let Flag(flag) = means { Some(*flag) } else { None })
    }

    /// The step before any pass has run.
    pub fn before_inlining(self, module: &Module, arch: Arch) {
        for means in self.means(arch) {
            if let Disguise(disguise, _) = *means {
                rewrite_module(module, disguise);
            }
        }
    }

    /// The step between inlining and the optimiser.
    pub fn before_optimising(self, module: &Module) {
        rewrite_module(module, optimiser::loosen_fence);
    }

    /// The step after the optimiser's last pass, and before a literal build takes its operations.
    pub fn after_optimising(self, module: &Module, arch: Arch) {
        for means in self.means(arch) {
            if let Disguise(_, undo) = *means {
                rewrite_module(module, undo);
            }
        }
    }

    /// The last step, which makes all the other changes that the architecture needs.
    pub fn apply(self, module: &mut Module, arch: Arch) -> Result<()> {
        if arch.is_nvidia() {
            veil::define_zero(module)?;
        }
        for function in module.functions().into_iter().filter(|it| !it.is_declaration()) {
            self.apply_to(Veils(module), function, arch);
        }
        self.means(arch)
            .try_for_each(|means| if let Pass(pass) = means { pass(module) } else { Ok(()) })
    }

    fn apply_to<'m>(self, veils: Veils<'m>, function: Function<'m>, arch: Arch) {
        let instructions: Vec<_> = function.instructions().collect();
        let calls = |names| instructions.iter().any(|&it| calls_one_of(it, names));
        let rewrite_all = |rewrite: Rewrite| instructions.iter().for_each(|&it| rewrite(veils, it));
        let mut features = Vec::new();
        for means in self.means(arch) {
            match *means {
                Each(rewrite) => rewrite_all(rewrite),
                FeaturesOr(_, intrinsics, rewrite) if calls(intrinsics) => rewrite_all(rewrite),
                Features(off) | FeaturesOr(off, ..) => features.push(off),
                Flag(_) | Disguise(..) | Pass(_) => {}
            }
        }
        if !features.is_empty() {
            function.set_option("target-features", Some(&features.join(",")));
        }
    }
}

fn rewrite_module(module: &Module, rewrite: Rewrite) {
    let instructions = module.functions().into_iter().flat_map(Function::instructions);
    instructions.for_each(|instruction| rewrite(Veils(module), instruction));
}

/// The width of an integer, or of each in a vector; 0 for other types.
fn width(value: Value<'_>) -> u32 {
    value.ty().element().int_bits().unwrap_or(0)
}

fn made_by(value: Value<'_>, opcode: Opcode) -> Option<Instruction<'_>> {
    value.as_instruction().filter(|it| it.opcode() == opcode)
}
