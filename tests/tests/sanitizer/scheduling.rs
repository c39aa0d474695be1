//! Progress, shuffling, residency and the budget.

use crate::{clean, compile, fault, line_of};
use wavesmith_object::CodeObject;
use wavesmith_sim::{FindingKind, Options};
use wavesmith_tests::rig::Rig;

const SOURCE: &str = r#"
kernel void count_up(global uint *out, uint step) {
    uint i = 0;
    do { i += step; __asm volatile("" : "+v"(i)); } while (i < 1000); // loop
    *out = i;
}
kernel void search(global uint *found, global const uint *in, uint len) {
    for (uint i = 0; i < len && !LOAD(found, RELAXED, DEVICE); i++)
        if (in[i + ITEM] == 7) STORE(found, 1, RELAXED, DEVICE);
}
kernel void arrivals(global uint *counter, global uint *order) {
    if (ITEM % 64 == 0) order[ID / 64] = ADD(counter, 1, RELAXED, DEVICE);
}
kernel void rendezvous(global uint *counter, uint groups) {
    if (ITEM == 0) ADD(counter, 1, RELAXED, DEVICE);
    while (LOAD(counter, RELAXED, DEVICE) < groups);
}
kernel void look_back(global uint *flags, int by_ticket) {
    uint tile = by_ticket ? ADD(flags, 1, RELAXED, DEVICE) : GROUP, before = 0;
    while (tile > 0 && !(before = LOAD(flags + tile, RELAXED, DEVICE)));
    STORE(flags + tile + 1, before + 1, RELAXED, DEVICE);
}
"#;

fn rig(object: &CodeObject, change: impl FnOnce(&mut Options)) -> Rig {
    let mut options = Options::default();
    options.budget = 1_000_000;
    change(&mut options);
    Rig::with_options(object, options)
}

#[test]
fn an_endless_loop_runs_out_of_budget() {
    for object in compile(SOURCE) {
        let rig = rig(&object, |_| {});
        let out = rig.allocate::<u32>(1);
        clean(rig.try_run("count_up", [1], [1], &[&out, &1]));
        let finding = fault(rig.try_run("count_up", [5], [1], &[&out, &0]), FindingKind::NeverEnds);
        assert_eq!(finding.origin.line, line_of(SOURCE, "// loop"));
    }
}

#[test]
fn workgroups_that_watch_a_flag_as_they_work_do_not_share_one_budget() {
    for object in compile(SOURCE) {
        let rig = rig(&object, |options| (options.budget, options.threads) = (100_000, Some(1)));
        let (found, input) = (rig.upload(&[0]), rig.upload(&[0; 1000]));
        let report = clean(rig.try_run("search", [20], [1], &[&found, &input, &1000]));
        assert!(report.counters.instructions.total() > 2 * 100_000);
    }
}

#[test]
fn workgroups_can_wait_for_all_that_are_resident_and_no_more() {
    for object in compile(SOURCE) {
        for threads in [1, 3] {
            let rig = rig(&object, |o| (o.residency, o.threads) = (Some(6), Some(threads)));
            let meet = |n: u32| rig.try_run("rendezvous", [n], [128], &[&rig.upload(&[0]), &n]);
            clean(meet(6));
            let deadlock = fault(meet(7), FindingKind::NeverEnds);
            assert!(deadlock.message.contains("at most 6 are resident"), "{deadlock}");
        }
    }
}

#[test]
fn shuffling_shows_a_look_back_that_trusts_the_order_of_workgroups() {
    for object in compile(SOURCE) {
        let scan = |shuffle, by_ticket: i32| {
            let rig = rig(&object, |options| options.shuffle = shuffle);
            let flags = rig.upload(&[0u32; 2001]);
            let outcome = rig.try_run("look_back", [2000], [1], &[&flags, &by_ticket]);
            outcome.inspect(|_| assert_eq!(rig.download(&flags)[2000], 2000))
        };
        clean(scan(None, 0));
        clean(scan(Some(1), 1));
        fault(scan(Some(1), 0), FindingKind::NeverEnds);
    }
}

#[test]
fn a_seed_fixes_the_order_of_waves() {
    for object in compile(SOURCE) {
        let order = |seed| {
            let rig = rig(&object, |options| options.shuffle = Some(seed));
            let (counter, order) = (rig.upload(&[0]), rig.allocate::<u32>(80));
            clean(rig.try_run("arrivals", [20], [256], &[&counter, &order]));
            rig.download(&order)
        };
        assert_eq!(order(1), order(1));
        assert_ne!(order(1), order(2));
        assert!(!order(1).chunks(4).all(<[_]>::is_sorted), "waves are shuffled too");
    }
}
