//! Choosing a device from the machine and the environment.

use crate::driver::{Driver, hip::Hip};
use crate::{Arch, Backend, Device, Error, Result};
use parking_lot::Mutex;
use std::sync::{Arc, Once, Weak};
use wavesmith_object::InstalledGpu;

/// A value of `WAVESMITH_DEVICE`.
#[derive(Debug, PartialEq)]
enum Choice {
    Hip(Option<usize>),
    Cuda(usize),
    Simulator(Option<String>),
}

impl Choice {
    fn parse(text: &str) -> Option<Self> {
        let (backend, detail) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        match backend {
            "hip" => Some(Self::Hip(detail.map(str::parse).transpose().ok()?)),
            "cuda" => Some(Self::Cuda(detail.map_or(Ok(0), str::parse).ok()?)),
            "sim" => Some(Self::Simulator(detail.map(str::to_owned))),
            _ => None,
        }
    }

    fn from_env() -> Result<Self> {
        let expected = "hip, hip:INDEX, sim or sim:ARCH (or cuda or cuda:INDEX)";
        Ok(match variable("WAVESMITH_DEVICE", expected, Self::parse)? {
            Some(choice) => choice,
            None if InstalledGpu::all().is_empty() => {
                static SAID: Once = Once::new();
                let arch = default_arch()?;
                if cfg!(feature = "sim") {
                    SAID.call_once(|| eprintln!("wavesmith: no AMD GPU found; simulating {arch}"));
                }
                Self::Simulator(None)
            }
            None => Self::Hip(None),
        })
    }
}

/// Reads an environment variable. An empty one counts as unset.
pub(crate) fn variable<T>(
    name: &str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let invalid = || Error::Invalid(format!("{name} is {value:?}; set it to {expected}"));
    parse(&value.to_string_lossy()).map(Some).ok_or_else(invalid)
}

/// Reads a variable that is 0 or 1.
pub(crate) fn switch(name: &str) -> Result<Option<bool>> {
    variable(name, "0 or 1", |value| ["0", "1"].contains(&value).then_some(value == "1"))
}

/// Whether the user asks for launches to be compared with literal builds.
pub(crate) fn verifies() -> Result<bool> {
    Ok(switch("WAVESMITH_VERIFY")?.unwrap_or(false))
}

/// Tests that pass on a real GPU must not be taken for verified.
fn refuse_verifying() -> Result<()> {
    if verifies()? {
        let problem = "WAVESMITH_VERIFY=1 checks launches in the simulator, not on a real GPU; \
                       set WAVESMITH_DEVICE=sim, or unset WAVESMITH_VERIFY";
        return Err(Error::Invalid(problem.into()));
    }
    Ok(())
}

fn default_arch() -> Result<Arch> {
    let first = |list: &str| Arch::parse_list(list).ok()?.first().copied();
    let expected = "`all`, or architectures such as gfx942,gfx1100";
    Ok(variable("WAVESMITH_ARCH", expected, first)?.unwrap_or(Arch::DEFAULT))
}

/// The open driver that `is_it` accepts, or else a new one, so that one GPU is one driver.
fn shared(
    is_it: impl Fn(&crate::Properties) -> bool,
    open: impl FnOnce() -> Result<Arc<dyn Driver>>,
) -> Result<Device> {
    static OPEN: Mutex<Vec<Weak<dyn Driver>>> = Mutex::new(Vec::new());
    let mut drivers = OPEN.lock();
    drivers.retain(|driver| driver.strong_count() > 0);
    let known = drivers.iter().filter_map(Weak::upgrade).find(|driver| is_it(driver.properties()));
    let driver = match known {
        Some(driver) => driver,
        None => open().inspect(|driver| drivers.push(Arc::downgrade(driver)))?,
    };
    drop(drivers);
    Device::new(driver)
}

#[cfg(feature = "sim")]
fn simulator(arch: Arch) -> Result<Device> {
    shared(
        |known| known.backend == Backend::Simulator && known.arch == arch,
        || crate::driver::sim::Simulator::open(arch, crate::sim::options_from_env()?),
    )
}

#[cfg(not(feature = "sim"))]
fn simulator(arch: Arch) -> Result<Device> {
    Err(Error::NoDevice(format!(
        "there is no AMD GPU to use, and this program cannot simulate {arch}; \
         enable the `sim` feature of `wavesmith`"
    )))
}

#[cfg(feature = "cuda")]
fn cuda(index: usize) -> Result<Device> {
    refuse_verifying()?;
    shared(
        |known| known.backend == Backend::Cuda && known.index == index,
        || crate::driver::hip::cuda::open(index),
    )
}

#[cfg(not(feature = "cuda"))]
fn cuda(_: usize) -> Result<Device> {
    let problem = "this program cannot use NVIDIA GPUs; enable the `cuda` feature of `wavesmith`";
    Err(Error::NoDevice(problem.into()))
}

/// Up to `most` GPUs. Unsupported ones are passed over, unless there is no other.
fn supported_gpus(most: usize) -> Result<Vec<Device>> {
    refuse_verifying()?;
    let (mut devices, mut unsupported) = (Vec::new(), None);
    for index in 0..Hip::count()? {
        match Device::hip(index) {
            Ok(device) => devices.push(device),
            Err(error @ Error::NoDevice(_)) => unsupported = unsupported.or(Some(error)),
            Err(error) => return Err(error),
        }
        if devices.len() == most {
            break;
        }
    }
    unsupported.filter(|_| devices.is_empty()).map_or(Ok(devices), Err)
}

fn chosen(most: usize) -> Result<Vec<Device>> {
    Ok(vec![match Choice::from_env()? {
        Choice::Hip(None) => return supported_gpus(most),
        Choice::Hip(Some(index)) => Device::hip(index)?,
        Choice::Cuda(index) => cuda(index)?,
        Choice::Simulator(Some(arch)) => simulator(arch.parse()?)?,
        Choice::Simulator(None) => simulator(default_arch()?)?,
    }])
}

impl Device {
    /// The first supported AMD GPU or, if the machine has no AMD GPU, the simulator, which is said
    /// once on standard error. A GPU that cannot be used is an error.
    ///
    /// `WAVESMITH_DEVICE=hip[:INDEX]` or `sim[:ARCH]` overrides the choice. The simulated
    /// architecture defaults to the first in `WAVESMITH_ARCH`, else to [`Arch::DEFAULT`]. With the
    /// `cuda` feature, `cuda[:INDEX]` chooses an NVIDIA GPU.
    ///
    /// Opening a GPU again gives an equal device, with a default stream of its own.
    pub fn open() -> Result<Self> {
        Ok(chosen(1)?.remove(0))
    }

    /// Every device that [`Self::open`] chooses among. There is at least one.
    #[doc(alias = "hipGetDeviceCount")]
    pub fn all() -> Result<Vec<Self>> {
        chosen(usize::MAX)
    }

    /// The GPU that HIP numbers `index`, whatever `WAVESMITH_DEVICE` says.
    #[doc(alias = "hipSetDevice")]
    pub fn hip(index: usize) -> Result<Self> {
        refuse_verifying()?;
        shared(|known| known.backend == Backend::Hip && known.index == index, || Hip::open(index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_parse() {
        assert_eq!(Choice::parse("hip"), Some(Choice::Hip(None)));
        assert_eq!(Choice::parse("hip:3"), Some(Choice::Hip(Some(3))));
        let target = Some("gfx90a:xnack-".to_owned());
        assert_eq!(Choice::parse("sim:gfx90a:xnack-"), Some(Choice::Simulator(target)));
        for wrong in ["gpu", "hip:", "hip:-1", "hip:one", ":0"] {
            assert_eq!(Choice::parse(wrong), None, "{wrong}");
        }
    }
}
