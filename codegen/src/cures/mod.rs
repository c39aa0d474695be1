//! Keeping LLVM 22's AMDGPU back end from each class of fold that it gets wrong.
//!
//! A cure turns off a pass or a feature, or veils the values that the fold would look at. Cures come
//! after the optimiser, which would undo them. `docs/evidence.md` describes each fault.

mod control;
mod floats;
mod helpers;
mod integers;

use crate::error::Result;
use crate::veil::Veils;
use wavesmith_object::{Arch, Family};
use wavesmith_toolchain::llvm::{Function, Instruction, Module, NO_STRENGTH_REDUCTION};

/// How to steer around one kind of fault.
#[derive(Debug)]
pub struct Cure {
    /// What switches it off.
    pub name: &'static str,
    means: Means,
}

/// Veils what is at risk around one instruction.
type Rewrite = for<'m> fn(Veils<'m>, Instruction<'m>);

#[derive(Debug)]
enum Means {
    /// An option of the code generator.
    Option(&'static str),
    Rewrite(Rewrite),
    /// Turning off the instructions that the fold makes.
    Features {
        families: &'static [Family],
        off: &'static str,
        /// The intrinsics that need those features, and the cure for a kernel that calls one.
        unless: Option<(&'static [&'static str], Rewrite)>,
    },
    /// A change to the whole module, after all the others.
    Pass(fn(&mut Module) -> Result<()>),
}

const fn cure(name: &'static str, means: Means) -> Cure {
    Cure { name, means }
}

const AMD: &[Family] = {
    use Family::*;
    &[Cdna1, Cdna2, Cdna3, Cdna4, Rdna2, Rdna3, Rdna4]
};

const TABLE: &[Cure] = &[
    cure(
        "byte-product",
        Means::Features {
            families: AMD,
            off: "-dot1-insts,-dot8-insts",
            unless: Some((&["amdgcn.sdot4", "amdgcn.sdot8", "amdgcn.sudot"], integers::product)),
        },
    ),
    cure("masked-product", Means::Option("-amdgpu-codegenprepare-mul24=false")),
    cure("division", Means::Rewrite(integers::division)),
    cure("carry", Means::Rewrite(integers::carry)),
    cure("condition-as-carry", Means::Rewrite(integers::condition_as_carry)),
    cure("wide-or", Means::Rewrite(integers::wide_or)),
    cure("sign-bytes", Means::Rewrite(integers::sign_bytes)),
    cure("narrow-count", Means::Rewrite(integers::narrow_count)),
    cure("sdwa", Means::Option("-amdgpu-sdwa-peephole=false")),
    cure(
        "truth-table",
        Means::Features {
            families: &[Family::Cdna4],
            off: "-bitop3-insts",
            unless: Some((&["amdgcn.bitop3"], integers::logic)),
        },
    ),
    cure(
        "shift-pack",
        Means::Features {
            families: &[Family::Cdna4],
            off: "-ashr-pk-insts",
            unless: Some((&["amdgcn.ashr.pk"], integers::signed_shift)),
        },
    ),
    cure("min-max", Means::Rewrite(floats::min_max)),
    cure("select-nan", Means::Rewrite(floats::select_nan)),
    cure("mixed-precision", Means::Rewrite(floats::mixed_precision)),
    cure("dot2-constant", Means::Rewrite(floats::dot2_constant)),
    cure("float-atomic", Means::Rewrite(floats::atomic)),
    cure(
        "true16",
        Means::Features { families: &[Family::Rdna3], off: "-real-true16", unless: None },
    ),
    cure("f64-division", Means::Pass(floats::refine_divisions)),
    cure("strength-reduction", Means::Option(NO_STRENGTH_REDUCTION)),
    cure("reversed-dpp", Means::Rewrite(control::reversed_dpp)),
    cure("uniformity", Means::Rewrite(control::masked_id)),
    cure("loop-results", Means::Pass(control::loop_results)),
    cure("hoisting", Means::Pass(control::pin_phi_values)),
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

    pub(crate) fn llvm_options(self) -> impl Iterator<Item = &'static str> {
        self.rows(true).filter_map(|cure| match cure.means {
            Means::Option(option) => Some(option),
            _ => None,
        })
    }

    pub(crate) fn apply(self, module: &mut Module, arch: Arch) -> Result<()> {
        for function in module.functions().into_iter().filter(|it| !it.is_declaration()) {
            self.apply_to(Veils(module), function, arch);
        }
        self.rows(true).try_for_each(|cure| match cure.means {
            Means::Pass(pass) => pass(module),
            _ => Ok(()),
        })
    }

    fn apply_to<'m>(self, veils: Veils<'m>, function: Function<'m>, arch: Arch) {
        let instructions: Vec<_> = function.instructions().collect();
        let intrinsics: Vec<_> = instructions.iter().filter_map(|it| it.intrinsic()).collect();
        let calls = |name: &&str| intrinsics.iter().any(|called| called.starts_with(name));
        let mut features = Vec::new();
        for cure in self.rows(true) {
            let rewrite = match cure.means {
                Means::Rewrite(rewrite) => rewrite,
                Means::Features { families, .. } if !families.contains(&arch.family()) => continue,
                Means::Features { unless: Some((names, rewrite)), .. }
                    if names.iter().any(calls) =>
                {
                    rewrite
                }
                Means::Features { off, .. } => {
                    features.push(off);
                    continue;
                }
                Means::Option(_) | Means::Pass(_) => continue,
            };
            instructions.iter().for_each(|&instruction| rewrite(veils, instruction));
        }
        function.set_option("target-features", Some(&features.join(",")));
    }
}

/// Whether it calls an intrinsic whose name starts with one of these.
fn calls_one_of(instruction: Instruction<'_>, names: &[&str]) -> bool {
    instruction.intrinsic().is_some_and(|called| names.iter().any(|name| called.starts_with(name)))
}
