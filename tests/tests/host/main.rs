//! The host runtime: on the simulator, through the stand-in HIP library, and against AMD's own.

mod binding;
mod cache;
mod conformance;
#[path = "../../../host/src/declare.rs"]
mod declare;
mod discovery;
mod failures;
mod hip;
mod library;
mod simulator;

use wavesmith_tests::assert_refused;
use wavesmith_tests::children::{expect_pass, is_child, run_child, this_program};
use wavesmith_tests::stand_in::{Release, StandIn};

/// Two GPUs that differ in wave size.
const GPUS: &[&str] = &["gfx942:sramecc+:xnack-", "gfx1100"];

type Outcome = wavesmith::Result<()>;

/// Runs `test` on a machine with the stand-in.
fn on_stand_in(release: Release, gpus: &[&str], test: impl FnOnce() -> Outcome) {
    if is_child() {
        test().unwrap();
    } else {
        let machine = StandIn::new(release, gpus);
        run_child(machine.env());
    }
}
