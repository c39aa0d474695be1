//! What clang's code expects of the loader, the dispatch and the mode register (LLVM's
//! AMDGPUUsage), on every architecture in the table.

use crate::{assert_same, random};
use wavesmith_object::Arch;
use wavesmith_sim::{Launch, Options};
use wavesmith_tests::{clang::Clang, rig::Rig};

const SOURCE: &str = include_str!("kernels/abi.hip");

fn compiler() -> Option<Clang> {
    Some(Clang::hip()?.flags(["-nogpuinc"]))
}

/// Every known architecture in code object v5, and the tested ones also in v4 and in
/// v6, unoptimised.
fn each_target(check: impl Fn(&Rig, &str)) {
    let Some(clang) = compiler() else { return };
    let plain = clang.flags(["-O0", "-mcode-object-version=6"]);
    let old = clang.flags(["-mcode-object-version=4", "-DVERSION_4"]);
    let tested = || wavesmith_tests::archs().iter().copied();
    let v5 = Arch::known().map(|arch| (arch, &clang, 5));
    for (arch, clang, version) in
        v5.chain(tested().map(|arch| (arch, &plain, 6))).chain(tested().map(|arch| (arch, &old, 4)))
    {
        let object = clang.compile(arch, SOURCE);
        assert_eq!(object.version(), version);
        check(&Rig::new(&object), &format!("{arch}, v{version}"));
    }
}

fn hundred(element: impl Fn(i32) -> i32) -> Vec<i32> {
    (0..100).map(element).collect()
}

#[test]
fn ids_hidden_arguments_and_the_dispatch_packet_describe_the_grid() {
    each_target(|rig, target| {
        let out = rig.allocate::<u32>(14 * 15 * 12);
        rig.run("position", [2, 3, 4], [7, 5, 3], &[&out]);
        let packed =
            |i: u32| (i % 14) | (i / 14 % 15) << 5 | (i / 210) << 10 | 12 << 15 | 0x432 << 20;
        assert_same(&rig.download(&out), &(0..2520).map(packed).collect::<Vec<_>>(), target);
    });
}

#[test]
fn relocated_pointers_reach_statics_and_recursive_functions() {
    each_target(|rig, target| {
        let out = rig.allocate::<i32>(100);
        rig.run("relocated", [1], [100], &[&out]);
        let fibonacci = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55];
        let called = |i: i32| [i % 11 * 3, -(i % 11), fibonacci[i as usize % 11]][i as usize % 3];
        assert_same(&rig.download(&out), &hundred(|i| called(i) + 40 * (1 - i % 2)), target);
    });
}

#[test]
fn dynamic_lds_follows_the_static() {
    each_target(|rig, target| {
        let data = rig.upload(&hundred(|i| i * i));
        let arguments = rig.pack("dynamic_lds", &[&data]);
        let launch = Launch::new("dynamic_lds", [1; 3], [100, 1, 1], &arguments);
        rig.gpu.launch(&rig.module, &launch.with_dynamic_lds(800)).expect(target);
        let expected = hundred(|i| (99 - i).pow(2) + 2 * ((i + 1) % 100).pow(2));
        assert_same(&rig.download(&data), &expected, target);
    });
}

#[test]
fn one_flat_access_reaches_global_memory_lds_and_scratch() {
    each_target(|rig, target| {
        let data = rig.upload(&[7; 100]);
        rig.run("flat", [1], [100], &[&data]);
        let expected = hundred(|i| 1007 + 3000 * (i % 4 + 1) + i * (i % 3 + 1));
        assert_same(&rig.download(&data), &expected, target);
    });
}

#[test]
fn buffer_accesses_are_checked_against_their_descriptor() {
    each_target(|rig, target| {
        // The last word of a raw buffer's descriptor, as Composable Kernel sets it.
        let flags: u32 = match rig.gpu.arch().family().generation() {
            9 => 0x0002_0000,
            10 => 0x3101_4000,
            _ => 0x3100_4000,
        };
        let words = random(1, 100, |rng| rng.i32(0..1 << 28));
        let out = rig.upload(&[-1; 100]);
        rig.run("buffers", [1], [100], &[&rig.upload(&words), &out, &flags]);
        let word = |i: i32| if i < 60 { words[i as usize] } else { 0 };
        let byte = |i: i32| word(i / 4) >> (i % 4 * 8) & 0xff;
        let stored = |i| word(i + 8) + byte(i % 8 + 8) + word(i % 4 * 2 + 1);
        assert_same(&rig.download(&out), &hundred(|i| if i < 60 { stored(i) } else { -1 }), target);
    });
}

#[test]
fn a_split_barrier_orders_lds() {
    let Some(clang) = compiler() else { return };
    let rig = Rig::new(&clang.compile(Arch::GFX1201, SOURCE));
    let data = rig.upload(&hundred(|i| i));
    rig.run("split_barrier", [1], [100], &[&data]);
    assert_eq!(rig.download(&data), hundred(|i| i * 1000 + 99 - i));
}

#[test]
fn workgroups_that_wait_on_earlier_tickets_make_progress() {
    let Some(clang) = compiler() else { return };
    for (&arch, shuffle) in
        wavesmith_tests::archs().iter().flat_map(|arch| [(arch, None), (arch, Some(3))])
    {
        let mut options = Options::default();
        options.shuffle = shuffle;
        let rig = Rig::with_options(&clang.compile(arch, SOURCE), options);
        let sums = rig.upload(&[&[1u32][..], &[0; 600]].concat());
        rig.run("look_back", [600], [64], &[&rig.upload(&[0u32]), &sums]);
        assert_eq!(rig.download(&sums)[600], 1 + 599 * 300, "{arch}");
    }
}

/// Runs a kernel that sets `x[i]` from `x[i]` and `y[i]`.
fn combine<T: bytemuck::Pod>(rig: &Rig, kernel: &str, x: &[T], y: &[T]) -> Vec<T> {
    let (on_x, len) = (rig.upload(x), x.len() as u32);
    rig.run(kernel, [len.div_ceil(256)], [len.min(256)], &[&on_x, &rig.upload(y)]);
    rig.download(&on_x)
}

#[test]
fn the_descriptors_mode_decides_whether_denormals_are_flushed() {
    let Some(clang) = compiler() else { return };
    let tiny = f32::MIN_POSITIVE;
    let (x, y) = ([tiny / 4.0, -tiny, tiny], [8.0, 0.5, 2.0]);
    for &arch in wavesmith_tests::archs() {
        let keeping = Rig::new(&clang.compile(arch, SOURCE));
        assert_eq!(combine(&keeping, "multiply", &x, &y), [tiny * 2.0, tiny / -2.0, tiny * 2.0]);
        let flushing =
            Rig::new(&clang.flags(["-fgpu-flush-denormals-to-zero"]).compile(arch, SOURCE));
        let bits: Vec<_> =
            combine(&flushing, "multiply", &x, &y).into_iter().map(f32::to_bits).collect();
        assert_eq!(bits, [0.0, -0.0, tiny * 2.0].map(f32::to_bits), "{arch}");

        // Division turns denormals on for its middle steps, which these quotients need.
        let [x, y] = [1, 2].map(|seed| random(seed, 256, |rng| (rng.f32() + 1.0) * 1e-30));
        let quotients: Vec<_> = x.iter().zip(&y).map(|(x, y)| x / y).collect();
        assert_same(&combine(&flushing, "divide_f32", &x, &y), &quotients, arch.name());
    }
}

/// The CDNA2 manual's table "Denorm Handling Rules for Memory Ops".
#[test]
fn the_hardwares_atomic_add_flushes_denormals_on_cdna2() {
    let Some(clang) = compiler() else { return };
    let tiny = f32::MIN_POSITIVE / 4.0;
    for (arch, sum) in [(Arch::GFX90A, 0.0), (Arch::GFX1201, 2.0 * tiny)] {
        let rig = Rig::new(&clang.flags(["-munsafe-fp-atomics"]).compile(arch, SOURCE));
        assert_eq!(combine(&rig, "add_atomically", &[tiny, 1.0], &[tiny, 2.0]), [sum, 3.0]);
    }
}

#[test]
fn the_division_sequences_round_correctly_over_the_whole_range() {
    fn check<T: bytemuck::Pod + num_traits::Float + std::fmt::Debug>(rig: &Rig, kernel: &str) {
        let edges = [T::zero(), T::one(), T::max_value(), T::min_positive_value(), T::infinity()];
        let any = |rng: &mut fastrand::Rng| {
            let bits = if rng.u32(..8) == 0 { rng.u64(..) >> rng.u32(..64) } else { rng.u64(..) };
            let value = bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()]);
            *edges.get(rng.usize(..40)).unwrap_or(&value)
        };
        let [x, y] = [1, 2].map(|seed| random(seed, 1 << 15, any));
        for ((quotient, x), y) in combine(rig, kernel, &x, &y).into_iter().zip(x).zip(y) {
            let same = bytemuck::bytes_of(&quotient) == bytemuck::bytes_of(&(x / y));
            let arch = rig.gpu.arch();
            assert!(
                same || quotient.is_nan() && (x / y).is_nan(),
                "{x:?} / {y:?} on {arch} is {quotient:?}"
            );
        }
    }
    let Some(clang) = compiler() else { return };
    for &arch in wavesmith_tests::archs() {
        let rig = Rig::new(&clang.compile(arch, SOURCE));
        check::<f32>(&rig, "divide_f32");
        check::<f64>(&rig, "divide_f64");
    }
}

#[test]
fn objects_linked_from_parts_load_with_unused_symbols_and_padded_arguments() {
    let Some(clang) = Clang::c() else { return };
    let kernel = |name: &str, value: &str| {
        format!(
            "int missing(void); __asm__(\".globl missing\");
            __attribute__((amdgpu_kernel)) void {name}(int *out) {{ *out = {value}; }}"
        )
    };
    // Each part brings a metadata note of its own.
    let part = clang.flags(["-c"]).compile_to_file(Arch::GFX942, &kernel("first", "1"));
    let linked = clang.flags([format!("-Wl,{},-z,undefs", part.display())]);
    let rig = Rig::new(&linked.compile(Arch::GFX942, &kernel("second", "2")));
    let out = rig.upload(&[0]);
    for (name, value) in [("first", 1), ("second", 2)] {
        let padded = [rig.pack(name, &[&out]), vec![0; 8]].concat();
        rig.gpu.launch(&rig.module, &Launch::new(name, [1; 3], [1; 3], &padded)).unwrap();
        assert_eq!(rig.download(&out), [value]);
    }
    let needs_it = linked.flags(["-fvisibility=default"]);
    let object = needs_it.compile(Arch::GFX942, &kernel("second", "missing()"));
    let refusal = rig.gpu.load(&object).unwrap_err();
    assert!(refusal.to_string().contains("missing"), "{refusal}");
}
