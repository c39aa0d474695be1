//! Which reports are errors, which are warnings, and the user's say in that.

use crate::{Outcome, clean, fault, warning};
use wavesmith_object::Arch;
use wavesmith_sim::{FindingKind, Level, Options, Rule};
use wavesmith_tests::{clang::Clang, rig::Rig};

const SOURCE: &str = "
kernel void one_flag(global int *flag) { *flag = 1; }
kernel void own_values(global int *flag) { *flag = __builtin_amdgcn_workgroup_id_x(); }
";

fn run(clang: &Clang, kernel: &str, rules: &[(Level, &str)]) -> Outcome {
    let mut options = Options::default();
    options.rules.extend(rules.iter().map(|&(level, reports)| Rule::new(level, reports).unwrap()));
    let rig = Rig::with_options(&clang.compile(Arch::GFX942, SOURCE), options);
    rig.try_run(kernel, [3], [64], &[&rig.upload(&[0])])
}

#[test]
fn stores_of_one_value_to_a_flag_are_a_warning_in_foreign_code() {
    let Some(clang) = Clang::opencl() else { return };
    warning(run(&clang, "one_flag", &[]), FindingKind::Race);
    fault(run(&clang, "own_values", &[]), FindingKind::Race);
}

#[test]
fn the_most_specific_rule_sets_the_level() {
    use Level::{Allow, Deny, Warn};
    let Some(clang) = Clang::opencl() else { return };
    fault(run(&clang, "one_flag", &[(Deny, "all")]), FindingKind::Race);
    clean(run(&clang, "one_flag", &[(Allow, "race"), (Deny, "all")]));
    warning(run(&clang, "own_values", &[(Warn, "race")]), FindingKind::Race);
    clean(run(&clang, "own_values", &[(Allow, "all@own_values"), (Deny, "race")]));
    let elsewhere = [(Allow, "race@one_flag"), (Allow, "uninitialized")];
    fault(run(&clang, "own_values", &elsewhere), FindingKind::Race);
}
