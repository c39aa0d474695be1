//! Choosing a device from the machine and the environment.

use crate::cache::Cache;
use crate::driver::{Driver, hip::Hip};
use crate::variables::{variable, verifies};
use crate::{Arch, Device, Error, Result, embedded};
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::{Arc, Once, Weak};
use wavesmith_object::InstalledGpu;

/// A value of `WAVESMITH_DEVICE`.
#[derive(Debug, PartialEq)]
enum Choice {
    Hip(Option<usize>),
    Cuda(Option<usize>),
    Simulator(Option<String>),
}

impl Choice {
    fn parse(text: &str) -> Option<Self> {
        let (backend, detail) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        match backend {
            "hip" => Some(Self::Hip(detail.map(str::parse).transpose().ok()?)),
            "cuda" => Some(Self::Cuda(detail.map(str::parse).transpose().ok()?)),
            "sim" => Some(Self::Simulator(detail.map(str::to_owned))),
            _ => None,
        }
    }
}

/// Which of the devices to open.
#[derive(Clone, Copy)]
enum Wanted {
    Best,
    All,
    ForRank(usize),
}

impl Wanted {
    /// Its places among so many, which are at least one.
    fn among(self, count: usize) -> Range<usize> {
        match self {
            Self::Best => 0..1,
            Self::All => 0..count,
            Self::ForRank(rank) => rank % count..rank % count + 1,
        }
    }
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

/// What makes two devices the same GPU.
#[derive(Clone, Copy, PartialEq)]
enum Identity {
    Hip(usize),
    #[cfg(feature = "cuda")]
    Cuda(usize),
    /// With the architecture that it started as.
    #[cfg(feature = "sim")]
    Simulator(Arch),
}

/// A device on the open GPU of that identity, or else on a new one.
fn shared(identity: Identity, open: impl FnOnce() -> Result<Arc<dyn Driver>>) -> Result<Device> {
    static OPEN: Mutex<Vec<(Identity, Weak<Cache>)>> = Mutex::new(Vec::new());
    let mut gpus = OPEN.lock();
    gpus.retain(|(_, gpu)| gpu.strong_count() > 0);
    let known = gpus.iter().filter(|it| it.0 == identity).find_map(|it| it.1.upgrade());
    let gpu = match known {
        Some(gpu) => gpu,
        None => {
            let gpu = Arc::new(Cache::new(open()?));
            gpus.push((identity, Arc::downgrade(&gpu)));
            gpu
        }
    };
    drop(gpus);
    Device::new(gpu)
}

/// The simulator, as the architecture named or else as one that the program has code for. `reason`
/// is why, if the user did not ask for it.
fn simulate(wanted: Wanted, named: Option<Arch>, reason: Option<&str>) -> Result<Device> {
    static SAID: Once = Once::new();
    let expected = "`all`, or architectures such as gfx942,gfx1100";
    let listed = match named {
        Some(arch) => Some(vec![arch]),
        None => variable("WAVESMITH_ARCH", expected, |list| Arch::parse_list(list).ok())?,
    };
    let is_provisional = listed.is_none();
    let usual =
        || [Arch::DEFAULT].iter().chain(Arch::TESTED).copied().chain(Arch::known()).collect();
    let choices = listed.unwrap_or_else(usual).into_iter();
    let arch = choices.min_by_key(|&arch| (arch.is_nvidia(), embedded::crates_without(arch)));
    let arch = arch.unwrap_or(Arch::DEFAULT);
    let device = simulator(wanted, arch, is_provisional, reason.is_some())?;
    if let Some(reason) = reason {
        SAID.call_once(|| eprintln!("wavesmith: {reason}; simulating {arch}"));
    }
    Ok(device)
}

#[cfg(feature = "sim")]
fn simulator(
    wanted: Wanted,
    arch: Arch,
    is_provisional: bool,
    is_announced: bool,
) -> Result<Device> {
    use crate::driver::sim::Simulator;
    let open = || {
        let options = crate::sim::options_from_env()?;
        if is_provisional {
            Simulator::provisional(arch, options, is_announced)
        } else {
            Simulator::open(arch, options)
        }
    };
    match wanted {
        Wanted::Best | Wanted::All => shared(Identity::Simulator(arch), open),
        Wanted::ForRank(_) => Device::new(Arc::new(Cache::new(open()?))),
    }
}

#[cfg(not(feature = "sim"))]
fn simulator(_: Wanted, arch: Arch, _: bool, _: bool) -> Result<Device> {
    Err(Error::NoDevice(format!(
        "there is no AMD GPU to use, and this program cannot simulate {arch}; \
         enable the `sim` feature of `wavesmith`"
    )))
}

#[cfg(feature = "cuda")]
fn cuda(wanted: Wanted, named: Option<usize>) -> Result<Device> {
    use crate::driver::hip::cuda::{count, open};
    refuse_verifying()?;
    let index = named.unwrap_or(wanted.among(count()?.max(1)).start);
    shared(Identity::Cuda(index), || open(index))
}

#[cfg(not(feature = "cuda"))]
fn cuda(_: Wanted, _: Option<usize>) -> Result<Device> {
    let problem = "this program cannot use NVIDIA GPUs; enable the `cuda` feature of `wavesmith`";
    Err(Error::NoDevice(problem.into()))
}

/// GPUs, best first. Unsupported ones are passed over, unless there is no other.
fn supported_gpus(wanted: Wanted) -> Result<Vec<Device>> {
    refuse_verifying()?;
    let (mut gpus, mut unsupported) = (Vec::new(), None);
    for index in 0..Hip::count()? {
        match Hip::arch(index) {
            Ok(arch) => gpus.push((embedded::crates_without(arch), arch.is_integrated(), index)),
            Err(error @ Error::NoDevice(_)) => unsupported = unsupported.or(Some(error)),
            Err(error) => return Err(error),
        }
    }
    gpus.sort_unstable();
    let Some(&(best, ..)) = gpus.first() else { return unsupported.map_or(Ok(Vec::new()), Err) };
    // Few programs are built for the small GPU in the processor as well as for the card.
    gpus.retain(|&(lacking, is_integrated, _)| !is_integrated || lacking == best);
    gpus[wanted.among(gpus.len())].iter().map(|gpu| Device::hip(gpu.2)).collect()
}

/// What the machine has, if `WAVESMITH_DEVICE` says nothing.
fn found(wanted: Wanted) -> Result<Vec<Device>> {
    let reason = if !InstalledGpu::all().is_empty() {
        return supported_gpus(wanted);
    } else if !InstalledGpu::are_hidden() {
        "no AMD GPU found"
    } else if Hip::count().is_ok() {
        return supported_gpus(wanted);
    } else {
        // WSL2 offers every maker's GPU in one way, so only HIP can tell.
        "this is WSL2, and no HIP that works with an AMD GPU is installed (WAVESMITH_DEVICE=hip says why)"
    };
    Ok(vec![simulate(wanted, None, Some(reason))?])
}

fn chosen(wanted: Wanted) -> Result<Vec<Device>> {
    let expected = "hip, hip:INDEX, sim or sim:ARCH (or cuda or cuda:INDEX)";
    Ok(vec![match variable("WAVESMITH_DEVICE", expected, Choice::parse)? {
        None => return found(wanted),
        Some(Choice::Hip(None)) => return supported_gpus(wanted),
        Some(Choice::Hip(Some(index))) => Device::hip(index)?,
        Some(Choice::Cuda(index)) => cuda(wanted, index)?,
        Some(Choice::Simulator(arch)) => {
            simulate(wanted, arch.as_deref().map(str::parse).transpose()?, None)?
        }
    }])
}

impl Device {
    /// A supported AMD GPU or, if the machine has no AMD GPU, the simulator, which is said once on
    /// standard error. A GPU that cannot be used is an error. Of several, it is the first that the
    /// program has code for, and a card before a GPU in the processor.
    ///
    /// `WAVESMITH_DEVICE=hip[:INDEX]` or `sim[:ARCH]` overrides the choice. The simulator takes an
    /// architecture that the program has code for: the first in `WAVESMITH_ARCH` if that is set,
    /// and else [`Arch::DEFAULT`] if it can. With the `cuda` feature, `cuda[:INDEX]` chooses an
    /// NVIDIA GPU.
    ///
    /// Opening a GPU again gives an equal device, with a default stream of its own.
    pub fn open() -> Result<Self> {
        Ok(chosen(Wanted::Best)?.remove(0))
    }

    /// Every device that [`Self::open`] chooses among. There is at least one.
    #[doc(alias = "hipGetDeviceCount")]
    pub fn all() -> Result<Vec<Self>> {
        chosen(Wanted::All)
    }

    /// The device for one of the ranks of a job on this machine, counted from 0. It is the GPU at
    /// that place among those that [`Self::open`] chooses from, and no other is opened. The count
    /// wraps, so a launcher may also show each process only its own GPU.
    ///
    /// Where `open` would simulate, each call gives a new simulated device.
    pub fn for_rank(local_rank: usize) -> Result<Self> {
        Ok(chosen(Wanted::ForRank(local_rank))?.remove(0))
    }

    /// The GPU that HIP numbers `index`, whatever `WAVESMITH_DEVICE` says.
    #[doc(alias = "hipSetDevice")]
    pub fn hip(index: usize) -> Result<Self> {
        refuse_verifying()?;
        shared(Identity::Hip(index), || Hip::open(index))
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
