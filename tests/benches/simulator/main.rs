//! The simulator's speed and memory. Name sections to run only those: `native`, `checks`,
//! `scaling`, `matrix`, `cores`.

mod meter;

use wavesmith_object::{Arch, CodeObject};
use wavesmith_sim::{Options, Report};
use wavesmith_tests::rig::{Buffer, Rig};
use wavesmith_tests::{clang::Clang, kernels};

const SOURCE: &str = include_str!("kernels.c");
const ARCHS: [Arch; 2] = [Arch::GFX942, Arch::GFX1100];

/// A kernel of `kernels.c` with its two buffers.
struct Work {
    rig: Rig,
    buffers: [Buffer<u32>; 2],
}

fn rig(object: &CodeObject, checks: bool, threads: Option<usize>) -> Rig {
    let mut options = Options::default();
    (options.checks, options.threads) = (checks, threads);
    Rig::with_options(object, options)
}

impl Work {
    fn new(rig: Rig, len: u32) -> Self {
        // As floats these are between 1 and 2, where no CPU is slow.
        let data: Vec<_> =
            (0..len).map(|i| i.wrapping_mul(2_654_435_761) >> 9 | 0x3f80_0000).collect();
        Self { buffers: [rig.upload(&data), rig.upload(&data)], rig }
    }

    fn run(&self, kernel: &str, groups: u32, number: u32) -> Report {
        self.rig.run(kernel, [groups], [256], &[&self.buffers[0], &self.buffers[1], &number])
    }
}

fn main() {
    let Some(clang) = Clang::c() else { return };
    let named: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    let sections: [(_, fn(&Clang)); 5] = [
        ("native", native),
        ("checks", checks),
        ("scaling", scaling),
        ("matrix", matrix),
        ("cores", cores),
    ];
    for (name, section) in sections {
        if named.is_empty() || named.iter().any(|named| named == name) {
            println!("\n{name}");
            section(&clang);
        }
    }
}

/// The integer loop on one core with checks off, beside the same C as scalar native code.
fn native(clang: &Clang) {
    const LEN: u32 = 1 << 14;
    const ROUNDS: u32 = 2000;
    let path =
        clang.flags(["-O3", "-fno-vectorize", "-fno-slp-vectorize"]).compile_for_host(SOURCE);
    // SAFETY: the library is `kernels.c`, which has no initialisers.
    let library = unsafe { libloading::Library::new(path) }.unwrap();
    // SAFETY: this is its signature there.
    let integers = unsafe { library.get::<unsafe extern "C" fn(*mut u32, u32, u32)>(b"integers") };
    let (integers, mut expected) = (integers.unwrap(), vec![0; LEN as usize]);
    // SAFETY: it writes `LEN` elements.
    let native = meter::cpu(|| unsafe { integers(expected.as_mut_ptr(), LEN, ROUNDS) });
    println!("  scalar native code {:.1} ms", 1e3 * native);
    for &arch in Arch::TESTED {
        let work = Work::new(rig(&clang.compile(arch, SOURCE), false, Some(1)), LEN);
        let mut instructions = 0;
        let time = meter::cpu(|| {
            instructions = work.run("integers", LEN / 256, ROUNDS).counters.instructions.total();
        });
        assert_eq!(work.rig.download(&work.buffers[0]), expected);
        let (ratio, rate) = (time / native, instructions as f64 / time / 1e6);
        println!(
            "  {arch:8} {:6.1} ms  {ratio:.2}x native  {rate:.0} M wave instructions/s",
            1e3 * time
        );
    }
}

/// What the sanitizer costs on one core, in time and in heap for each byte of data touched, and
/// what an estimate costs.
fn checks(clang: &Clang) {
    const LEN: u32 = 1 << 20;
    let cases = [
        ("integers", 64, 1000, 4 << 14),
        ("saxpy", LEN / 256, 0, 8 * LEN),
        ("scatter", LEN / 256, LEN, 8 * LEN),
        ("histogram", LEN / 4096, 0, 4 * LEN),
        ("square", 256, 256, 8 << 16),
    ];
    for (kernel, groups, number, bytes) in cases {
        for arch in ARCHS {
            let object = clang.compile(arch, SOURCE);
            let [(off, plain_heap), (on, heap)] = [false, true].map(|checks| {
                let work = Work::new(rig(&object, checks, Some(1)), LEN);
                let run = || drop(work.run(kernel, groups, number));
                (1e3 * meter::cpu(run), meter::peak_heap(run))
            });
            let mut options = Options::default();
            (options.checks, options.threads, options.estimate) = (false, Some(1), true);
            let work = Work::new(Rig::with_options(&object, options), LEN);
            let estimating = 1e3 * meter::cpu(|| drop(work.run(kernel, groups, number)));
            let shadow = (heap - plain_heap) / f64::from(bytes);
            println!(
                "  {kernel:9} {arch:8} {off:6.1} ms off {on:6.1} ms on  {:.1}x  shadow {shadow:.1}x  estimating {:.1}x",
                on / off,
                estimating / off
            );
        }
    }
}

/// Time and heap for each element with checks on, for a map and for a chain of workgroups that
/// each acquire from the one before.
fn scaling(clang: &Clang) {
    let show = |kernel: &str, len: u32, run: &dyn Fn()| {
        let [time, heap] =
            [1e9 * meter::cpu(run), meter::peak_heap(run)].map(|x| x / f64::from(len));
        println!("  {kernel:6} {len:8} elements  {time:.1} ns and {heap:.1} bytes each");
    };
    for len in [1 << 20, 10 << 20] {
        let work = Work::new(rig(&clang.compile(Arch::GFX942, SOURCE), true, Some(1)), len);
        show("saxpy", len, &|| drop(work.run("saxpy", len / 256, 0)));
        let work = Work::new(rig(&kernels::object("sanitizer", Arch::GFX942), true, Some(1)), len);
        let [out, flags] = work.buffers.each_ref().map(|buffer| [buffer.address, len.into()]);
        show("chain", len, &|| {
            work.rig.gpu.fill(flags[0], &[0; 4], (len / 128).into()).unwrap();
            work.rig.run("chain", [len / 128], [128], &[&[0u64; 2], &out, &flags, &0]);
        });
    }
}

/// A 1024³ product of f16 on one core with checks off, with the hardware's rounding and without.
fn matrix(clang: &Clang) {
    const SIDE: u32 = 1024;
    let halves = Vec::from_iter((0..2 * SIDE * SIDE).map(|i| half::f16::from_f32((i % 7) as f32)));
    let side = SIDE as usize;
    let corner: f32 = (0..side).map(|k| (halves[k] * halves[side * side + k]).to_f32()).sum();
    for arch in ARCHS {
        let [rounded, plain] = [true, false].map(|hardware_rounding| {
            let mut options = Options::default();
            (options.checks, options.threads) = (false, Some(1));
            options.hardware_rounding = hardware_rounding;
            let rig = Rig::with_options(&clang.compile(arch, SOURCE), options);
            let (c, a) = (rig.allocate::<f32>(side * side), rig.upload(&halves));
            let groups = (SIDE / 64).pow(2) * arch.wave_size() / 256;
            let time = meter::cpu(|| drop(rig.run("multiply", [groups], [256], &[&c, &a, &SIDE])));
            assert_eq!(rig.download(&c)[0], corner);
            time
        });
        println!("  {arch:8} {rounded:.2} s with the hardware's rounding, {plain:.2} s without");
    }
}

/// Wall time on one core and on all. The peer is a launch of its own on each core, which shares
/// nothing and so shows what the machine can give.
fn cores(clang: &Clang) {
    let object = clang.compile(Arch::GFX942, SOURCE);
    let cores = std::thread::available_parallelism().unwrap().get();
    for (kernel, groups, number) in [("integers", 256, 1000), ("saxpy", 1 << 14, 0)] {
        let work = |threads| Work::new(rig(&object, true, threads), 256 * groups);
        let (apart, shared) = (Vec::from_iter((0..cores).map(|_| work(Some(1)))), work(None));
        let run = |work: &Work| drop(work.run(kernel, groups, number));
        let side_by_side = || {
            std::thread::scope(|scope| apart.iter().for_each(|it| drop(scope.spawn(|| run(it)))));
        };
        let contestants: [&dyn Fn(); 3] = [&|| run(&apart[0]), &|| run(&shared), &side_by_side];
        let mut best = [f64::INFINITY; 3];
        for _ in 0..4 {
            for (best, contestant) in best.iter_mut().zip(contestants) {
                *best = best.min(meter::best(libc::CLOCK_MONOTONIC, contestant));
            }
        }
        let [one, all, peer] = best;
        println!(
            "  {kernel:9} {:.1} ms on one core; {cores} give {:.2}x, and separate launches {:.2}x",
            1e3 * one,
            one / all,
            cores as f64 * one / peer
        );
    }
}
