//! A kernel's fast path never hides a panic, misreports one, or reads the wrong element: not with a
//! slice that is one element short, nor one above 4 GiB, nor with arithmetic that wraps.

mod comparisons;
mod grammar;
mod meetings;
mod program;

use fastrand::Rng;
use program::{Integer, Kernel, Run, Stop, element};
use wavesmith::{Argument, Buffer, Device, Grid, Module};
use wavesmith_object::Arch;
use wavesmith_tests::kernels::Scratch;

/// The work-items of a grid of 2 by 3 workgroups.
const SIDES: [u64; 2] = [16, 12];
/// A slice may be of any length, as long as all that is read of it is this near together.
const WINDOW: u64 = 1 << 14;
const HUGE: [u64; 8] =
    [1 << 24, (1 << 29) - 4, (1 << 30) - 8, 1 << 30, (1 << 31) - 4, (1 << 32) - 4, 1 << 32, !3];

#[derive(Debug)]
struct Launch {
    sizes: [u64; 3],
    lens: [u64; 2],
    workgroups: (usize, usize),
}

/// What the CPU says of a launch.
struct Expected {
    sums: Vec<u32>,
    /// The read and the message of each work-item's panic.
    panics: Vec<(String, String)>,
    reads: [Vec<u64>; 2],
}

fn expected(kernel: &Kernel, Launch { sizes, lens, .. }: &Launch) -> Option<Expected> {
    let (mut panics, mut reads) = (Vec::new(), [Vec::new(), Vec::new()]);
    let mut sums = vec![0; (SIDES[0] * SIDES[1]) as usize];
    let [width, height] = if kernel.has_view { [sizes[0], sizes[1]] } else { SIDES };
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let integer = kernel.integer;
        let values =
            [sizes[0], sizes[1], sizes[2], x, y, 0, 0, 0].map(|it| integer.wrap(it.into()));
        let mut run = Run { integer, values, lens: *lens, sum: 0, rounds: 0, reads: &mut reads };
        match run.block(&kernel.body) {
            Ok(()) => sums[(y * SIDES[0] + x) as usize] = run.sum,
            Err(Stop::Panic { slice, index, read }) => {
                let len = lens[slice];
                panics.push((read, format!("index {index} is out of bounds for length {len}")));
            }
            Err(Stop::Unsuitable) => return None,
        }
    }
    Some(Expected { sums, panics, reads })
}

fn choose_launch(kernel: &Kernel, random: &mut Rng) -> Option<Launch> {
    let mut sizes = [random.u64(..=SIDES[0]), random.u64(..=SIDES[1]), random.u64(..8)];
    if random.u8(..3) == 0 {
        let which = if kernel.has_view { 2 } else { random.usize(..3) };
        sizes[which] = random.choice(HUGE)?.wrapping_add(random.u64(..8));
    }
    let is_partial = kernel.has_view && random.u8(..4) == 0;
    let workgroups = if is_partial { (random.usize(1..=2), random.usize(1..=3)) } else { (2, 3) };
    let mut launch = Launch { sizes, lens: [1 << 40; 2], workgroups };
    launch.lens = expected(kernel, &launch)?.reads.map(|reads| {
        let needed = reads.iter().max().map_or(0, |last| last + 1);
        match random.u8(..10) {
            0 | 1 => needed.saturating_sub(1),
            2 => random.u64(..=needed),
            3 => needed + (1 << 32),
            4 | 5 => needed,
            _ => needed + random.u64(..2000),
        }
    });
    Some(launch)
}

/// The part of a slice that is read, and the address at which the whole would start.
fn window(gpu: &Device, slice: usize, reads: &[u64]) -> Option<(Buffer<u32>, u64)> {
    let [first, last] = [reads.iter().min(), reads.iter().max()].map(|it| it.copied().unwrap_or(0));
    (last - first < WINDOW).then(|| {
        let part = gpu.upload(&Vec::from_iter((first..=last).map(|i| element(slice, i)))).unwrap();
        let start = (part.as_ptr() as u64).wrapping_sub(4 * first);
        (part, start)
    })
}

/// Says whether the launch panicked, if it could be tried.
fn check(
    module: &Module,
    name: &str,
    kernel: &Kernel,
    source: &str,
    random: &mut Rng,
) -> Option<bool> {
    let (gpu, launch) = (module.device(), choose_launch(kernel, random)?);
    let Expected { sums, panics, reads } = expected(kernel, &launch)?;
    let windows = [window(gpu, 0, &reads[0])?, window(gpu, 1, &reads[1])?];
    // SAFETY: only the simulator reads them, and it checks every access against the windows.
    let slices = [0, 1].map(|slice| unsafe {
        gpu.borrow_memory(windows[slice].1 as *mut u32, launch.lens[slice] as usize).unwrap()
    });
    let mut out = gpu.zeros::<u32>(sums.len()).unwrap();
    let view = [out.as_mut_ptr() as u64, launch.sizes[1], launch.sizes[0], SIDES[0]];
    let bytes = if matches!(kernel.integer, Integer::Usize) { 8 } else { 4 };
    let sizes = launch.sizes.map(u64::to_le_bytes);
    let mut arguments = Vec::from_iter(sizes.iter().map(|size| Argument::bytes(&size[..bytes])));
    arguments.extend(slices.iter().map(Argument::memory));
    arguments.push(match kernel.has_view {
        true => Argument::value(&view),
        false => Argument::memory_mut(&mut out),
    });
    // SAFETY: these are the kernel's parameters, and the simulator checks every access.
    let started =
        unsafe { module.launch_by_name(name, Grid::workgroups(launch.workgroups), &arguments) };
    let context = || format!("{launch:?}\n{}", kernel.source(name));
    let Err(error) = started.and_then(|()| gpu.synchronize()) else {
        assert!(panics.is_empty(), "{:?} is missing with {}", panics[0], context());
        assert!(out.download().unwrap() == sums, "the sums are wrong with {}", context());
        return Some(false);
    };
    let is_expected = error.as_panic().is_some_and(|panic| {
        let line = source.lines().nth(panic.line().unwrap() as usize - 1).unwrap();
        panics.iter().any(|(read, message)| line.contains(read) && message == panic.message())
    });
    assert!(is_expected, "{error}\nwith {}", context());
    Some(true)
}

fn check_batch(seed: u64, arch: Arch) {
    let mut random = Rng::with_seed(seed);
    let kernels = Vec::from_iter((0..16).map(|i| (format!("k{i}"), grammar::kernel(&mut random))));
    let mut source = "#![no_std] #![allow(warnings, unconditional_panic, arithmetic_overflow)]
        use wavesmith_device::{prelude::*, view::Disjoint2d};\n"
        .to_owned();
    source.extend(kernels.iter().map(|(name, kernel)| kernel.source(name)));
    let object = Scratch::new(&source).build(arch).unwrap();
    // SAFETY: the builder has just made it.
    let module = unsafe { Device::simulator(arch).unwrap().load_object(object) }.unwrap();
    let mut outcomes = [0; 2];
    for (name, kernel) in &kernels {
        let launches = (0..60).filter_map(|_| check(&module, name, kernel, &source, &mut random));
        launches.for_each(|panicked| outcomes[usize::from(panicked)] += 1);
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?} launches end and panic");
}

#[test]
fn random_indexing_gives_the_sums_and_the_panics_that_the_cpu_does() {
    let seeds = 0..if wavesmith_tests::full() { 20 } else { 2 };
    for seed in seeds {
        check_batch(seed, [Arch::GFX942, Arch::GFX1100][seed as usize % 2]);
    }
}
