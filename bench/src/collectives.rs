//! Our collectives beside rocPRIM's, and safe saxpy beside HIP's, in instructions.

use bench_kernels as ours;
use std::error::Error;
use wavesmith::sim::Report;
use wavesmith::{Arch, CodeObject, Device, Grid};
use wavesmith_tests::{clang::Clang, code::disassemble, kernels, rig::Rig};

const WORKGROUP: usize = 256;
const WORKGROUPS: usize = 4;
const LEN: usize = WORKGROUP * WORKGROUPS;
const KERNELS: [&str; 6] =
    ["wave_sum", "wave_scan", "workgroup_sum", "workgroup_scan", "saxpy", "saxpy_once"];
const SAXPY_FACTOR: f32 = 3.0;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The architectures, separated by commas, or `all`
    #[arg(long, default_value = "all")]
    arch: String,
}

/// One kernel's instructions, and what it left in `y`.
struct Measurement {
    /// In the machine code, apart from waits, no-ops and scheduling hints.
    in_code: usize,
    /// Run by the average wave, apart from those, barriers, cache control and the end.
    executed: f64,
    y: Vec<f32>,
}

impl Measurement {
    fn new(object: &CodeObject, report: &Report, y: Vec<f32>) -> Self {
        let idle = ["s_wait", "s_nop", "s_delay_alu", "s_clause"];
        let code = disassemble(object, &report.kernel);
        let working = code.iter().filter(|line| !idle.iter().any(|name| line.starts_with(name)));
        let counts = report.counters.instructions;
        let executed = (counts.total() - counts.other) as f64 / report.counters.waves as f64;
        Self { in_code: working.count(), executed, y }
    }
}

fn measure_ours(object: &CodeObject, kernel: &str, x: &[f32]) -> wavesmith::Result<Measurement> {
    let gpu = Device::simulator(object.arch())?;
    let (x, mut y, grid) = (gpu.upload(x)?, gpu.upload(x)?, Grid::workgroups(WORKGROUPS));
    // SAFETY: the builder has just made the object, and each work-item has its element.
    unsafe {
        let (module, from, to) = (gpu.load_object(object.clone())?, x.as_ptr(), y.as_mut_ptr());
        match kernel {
            "wave_sum" => ours::wave_sum(&module, grid, from, to)?,
            "wave_scan" => ours::wave_scan(&module, grid, from, to)?,
            "workgroup_sum" => ours::workgroup_sum(&module, grid, from, to)?,
            "workgroup_scan" => ours::workgroup_scan(&module, grid, from, to)?,
            "saxpy_once" => ours::saxpy_once(&module, grid, SAXPY_FACTOR, &x, &mut y)?,
            _ => ours::saxpy(&module, grid, SAXPY_FACTOR, &x, &mut y)?,
        }
    }
    let y = y.download()?;
    let report = gpu.simulation().and_then(|simulation| simulation.last_report());
    Ok(Measurement::new(object, &report.expect("the simulator has run a kernel"), y))
}

fn measure_peer(object: &CodeObject, kernel: &str, x: &[f32]) -> Measurement {
    let rig = Rig::new(object);
    let (x, y, grid, size) = (rig.upload(x), rig.upload(x), WORKGROUPS as u32, WORKGROUP as u32);
    let report = match kernel {
        "saxpy" | "saxpy_once" => {
            rig.run(kernel, [grid], [size], &[&SAXPY_FACTOR, &x, &y, &(LEN as u64)])
        }
        _ => rig.run(kernel, [grid], [size], &[&x, &y]),
    };
    Measurement::new(object, &report, rig.download(&y))
}

fn expected(kernel: &str, x: &[f32], i: usize, wave: usize) -> f32 {
    let team = if kernel.starts_with("wave") { wave } else { WORKGROUP };
    let start = i / team * team;
    match kernel {
        "wave_sum" | "workgroup_sum" => x[start..start + team].iter().sum(),
        "wave_scan" | "workgroup_scan" => x[start..=i].iter().sum(),
        _ => SAXPY_FACTOR * x[i] + x[i],
    }
}

/// Prints the table, and says whether every target was met.
pub(crate) fn run(options: &Options) -> Result<bool, Box<dyn Error>> {
    let archs = Arch::parse_list(&options.arch)?;
    let clang = Clang::hip().ok_or("this benchmark needs clang and rocPRIM; run .ci/install")?;
    let x: Vec<f32> = (0..LEN).map(|i| (i * 37 % 101) as f32).collect();
    let mut all_met = true;
    println!("Instructions, ours / the peer's, counted in the simulator. They are not times.");
    println!("{:8} {:15} {:>9} {:>17}  target", "arch", "kernel", "in code", "executed per wave");
    for arch in archs {
        let our_object = kernels::artifact("bench/kernels", arch).object;
        let peer_object = clang.compile(arch, include_str!("collectives.hip"));
        for kernel in KERNELS {
            let ours = measure_ours(&our_object, kernel, &x)?;
            let peer = measure_peer(&peer_object, kernel, &x);
            for i in 0..LEN {
                let expected = expected(kernel, &x, i, arch.wave_size() as usize);
                let peer_has_it = kernel != "workgroup_sum" || i.is_multiple_of(WORKGROUP);
                if ours.y[i] != expected || peer_has_it && peer.y[i] != expected {
                    let (ours, peer) = (ours.y[i], peer.y[i]);
                    let found = format!("ours is {ours} and the peer's {peer}, not {expected}");
                    return Err(format!("element {i} of {kernel} on {arch}: {found}").into());
                }
            }
            // Safe saxpy's code also holds the report of a bad index, which does not run.
            let (target, met) = match kernel {
                "saxpy" | "saxpy_once" => {
                    ("executed <= 1.1 x", ours.executed <= 1.1 * peer.executed)
                }
                _ => ("in code <= 1 x", ours.in_code <= peer.in_code),
            };
            all_met &= met;
            println!(
                "{arch:8} {kernel:15} {:>9} {:>17}  {target}: {}",
                format!("{} / {}", ours.in_code, peer.in_code),
                format!("{:.1} / {:.1}", ours.executed, peer.executed),
                if met { "met" } else { "MISSED" },
            );
        }
    }
    Ok(all_met)
}

#[test]
fn the_targets_are_met() {
    if Clang::hip().is_some() {
        let arch = if wavesmith_tests::full() { "all" } else { "gfx942,gfx1100" };
        assert!(run(&Options { arch: arch.into() }).unwrap());
    }
}
