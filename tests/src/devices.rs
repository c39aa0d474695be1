//! Running a test on each device.

use fastrand::Rng;
use wavesmith::sim::Options;
use wavesmith::{Arch, Device};

/// Whether `WAVESMITH_DEVICE` names a real GPU.
pub fn on_hardware() -> bool {
    std::env::var("WAVESMITH_DEVICE")
        .is_ok_and(|it| it.starts_with("hip") || it.starts_with("cuda"))
}

/// Runs a test on that GPU, or else on a simulator of each architecture, with a seed of its own.
/// Simulators shuffle their waves, and their sanitizer must stay silent.
pub fn on_each_device(archs: &[Arch], test: impl Fn(&Device, &mut Rng)) {
    if on_hardware() {
        let device = Device::open().unwrap();
        test(&device, &mut Rng::with_seed(0));
        return device.synchronize().unwrap();
    }
    for &arch in archs {
        let seed = arch.to_string().bytes().fold(0, |seed, byte| seed * 31 + u64::from(byte));
        let mut options = Options::default();
        options.shuffle = Some(seed);
        let device = Device::simulator_with(arch, options).unwrap();
        println!("on {device}");
        test(&device, &mut Rng::with_seed(seed));
        device.synchronize().unwrap();
        let warnings = device.simulation().unwrap().take_warnings();
        assert!(warnings.is_empty(), "{}", warnings[0]);
    }
}
