//! From two rehearsals to a difference that the compiler is to blame for, and to its line.

use super::Verifiable;
use super::builds::{self, unverifiable};
use super::compare::{Comparison, Symptom};
use super::outcome::Outcome;
use super::regions::Regions;
use super::trial::{Plan, Trial};
use crate::{FindingKind, Miscompilation, Module};
use wavesmith_codegen::Site;

/// The random orders in which a difference must show. One that hangs on a coin's toss in each
/// build survives them once in 2^32 times.
const ORDERS: u64 = 16;

/// A budget for another build or order of a launch that took this long. It is generous because the
/// lanes of a literal build may contend for an atomic that a wave of the other does once.
fn budget_after(instructions: u64) -> u64 {
    instructions.saturating_mul(256).saturating_add(1 << 20)
}

pub(super) fn miscompilation(trial: &Trial<'_>) -> Verifiable<Option<Miscompilation>> {
    let (module, kernel, budget) = (trial.module, trial.launch.kernel, trial.options.budget);
    let build = builds::literal(module, kernel, builds::ALL)?;
    let mut plan = Plan { budget, shuffle: None, checks: false };
    let real = trial.rehearse(module, plan)?;
    if real.ending.is(FindingKind::Unsupported) {
        return Ok(None);
    }
    if !real.ending.is(FindingKind::NeverEnds) {
        plan.budget = budget.max(budget_after(real.instructions).min(budget.saturating_mul(16)));
    }
    let literal = trial.rehearse(&build, plan)?;
    if let Some(fault) = literal.ending.fault().filter(|it| it.kind == FindingKind::Unsupported) {
        return Err(unverifiable(kernel, &fault.message));
    }
    let mut comparison = Comparison {
        regions: Regions::of(trial),
        images: vec![module.addresses(), build.addresses()],
        zeros_are_open: has_float_min_or_max(&build, kernel),
    };
    let mut symptoms = comparison.symptoms(&real, &literal);
    if symptoms.is_empty() {
        return Ok(None);
    }

    let ended = [&real, &literal].into_iter().filter(|it| !it.ending.is(FindingKind::NeverEnds));
    let longest = ended.map(|outcome| outcome.instructions).max().unwrap_or(0);
    plan.budget = plan.budget.min(budget_after(longest));
    // What order decides is no fault: the literal build must keep to one answer, and the kernel
    // must never give it.
    for seed in 0..ORDERS {
        for (build, must_differ, seed) in [(&*build, false, 2 * seed), (module, true, 2 * seed + 1)]
        {
            let outcome = trial.rehearse(build, Plan { shuffle: Some(seed), ..plan })?;
            symptoms.retain(|it| comparison.shows(it, &outcome, &literal) == must_differ);
            if symptoms.is_empty() {
                return Ok(None);
            }
        }
    }
    // Nor is a fault that the sanitizer finds in both builds, which the launch itself will report.
    if trial.options.checks {
        let checked = |build| trial.rehearse(build, Plan { checks: true, ..plan });
        if checked(&build)?.ending.fault().is_some() && checked(module)?.ending.fault().is_some() {
            return Ok(None);
        }
    }

    let difference = comparison.describe(&symptoms[0], &real, &literal);
    let site = site_at_fault(trial, plan, &mut comparison, &symptoms[0], &literal);
    let (file, line) = site.map(|site| (site.file, site.line)).unzip();
    Ok(Some(Miscompilation { kernel: kernel.into(), file, line, difference }))
}

/// Bisects for the operation that takes the symptom away when it too is made literal.
fn site_at_fault(
    trial: &Trial<'_>,
    plan: Plan,
    comparison: &mut Comparison,
    symptom: &Symptom,
    literal: &Outcome,
) -> Option<Site> {
    let (module, kernel) = (trial.module, trial.launch.kernel);
    let mut is_wrong = |count| {
        let build = builds::literal(module, kernel, count).ok()?;
        comparison.images.push(build.addresses());
        Some(comparison.shows(symptom, &trial.rehearse(&build, plan).ok()?, literal))
    };
    let mut sites = builds::sites(module, kernel).ok()?;
    let (mut wrong, mut right) = (0, sites.len());
    if !is_wrong(wrong)? {
        return None;
    }
    while right - wrong > 1 {
        let middle = wrong.midpoint(right);
        *(if is_wrong(middle)? { &mut wrong } else { &mut right }) = middle;
    }
    // An operation that LLVM made of several has no line, and the next is the nearest.
    sites.drain(wrong..).find(|site| site.line != 0)
}

/// In a literal build each `min` and `max` of the source is an instruction of that name.
fn has_float_min_or_max(build: &Module, kernel: &str) -> bool {
    let function = build.object().kernel(kernel).ok().and_then(|kernel| {
        build.program.locate(kernel.descriptor.entry, kernel.wave_size).ok().flatten()
    });
    let chooses = |text: &str| {
        let mut words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let has = |name: &str, parts: [&str; 3]| parts.iter().any(|part| name.contains(part));
        let name = words.next().unwrap_or_default();
        // The maximum of a value and itself is how LLVM quiets a NaN.
        has(name, ["_min", "_max", "_med3"])
            && has(name, ["f16", "f32", "f64"])
            && words.nth(1) != words.next()
    };
    function.is_some_and(|(function, _)| {
        (0..function.ops.len()).any(|at| function.text(at).split(" :: ").any(chooses))
    })
}
