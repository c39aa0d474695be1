//! Crates written on `core::arch::amdgpu` and `extern "gpu-kernel"`.

use crate::argument_layout;
use wavesmith_object::{Arch, Family, SymbolKind};
use wavesmith_tests::{code::disassemble, kernels, rig::Rig, tools};

fn rigs() -> impl Iterator<Item = Rig> {
    wavesmith_tests::archs().iter().map(|&arch| Rig::new(&kernels::object("bare", arch)))
}

#[test]
fn a_vote_stays_out_of_the_branches_around_it() {
    for rig in rigs() {
        let (lanes, numbers) = (rig.gpu.arch().wave_size(), rig.upload(&[2_u32, 4, 7]));
        rig.run("vote_between_branches", [1], [lanes], &[&numbers, &3_u32]);
        assert_eq!(rig.download(&numbers), [lanes - 2; 3]);
    }
}

#[test]
fn a_barrier_is_not_copied_and_orders_memory() {
    for rig in rigs() {
        let code = disassemble(rig.module.object(), "barrier_between_branches");
        let is_barrier =
            |text: &&String| *text == "s_barrier" || text.starts_with("s_barrier_wait");
        assert_eq!(code.iter().filter(is_barrier).count(), 1, "{code:#?}");
        // AMDGPUUsage: on RDNA an acquire at workgroup scope invalidates the first cache level.
        let invalidates = code.iter().any(|text| text.contains("_inv"));
        assert_eq!(invalidates, rig.gpu.arch().family().generation() > 9, "{code:#?}");

        let (stage, out) = (rig.allocate::<u32>(150), rig.allocate::<u32>(150));
        rig.run("barrier_between_branches", [1], [256], &[&stage, &out, &150_u32]);
        assert_eq!(rig.download(&out), Vec::from_iter((0..150).rev()));
    }
}

#[test]
fn kernels_with_one_body_both_exist() {
    for rig in rigs() {
        for name in ["invert_unsigned", "invert_signed"] {
            let bits = rig.upload(&[5_u64]);
            rig.run(name, [1], [1], &[&bits]);
            assert_eq!(rig.download(&bits), [!5]);
        }
    }
}

#[test]
fn slices_compare_with_no_undefined_symbol() {
    for rig in rigs() {
        let symbols = rig.module.object().image().symbols();
        assert!(symbols.iter().all(|symbol| symbol.kind != SymbolKind::Undefined));
        for (a, b) in [(b"wave", b"wave"), (b"wave", b"wavy"), (b"\xffave", b"wave")] {
            let out = rig.allocate::<i32>(2);
            rig.run("compare", [1], [1], &[&rig.upload(a), &rig.upload(b), &4_u64, &out]);
            assert_eq!(rig.download(&out), [i32::from(a == b), a.cmp(b) as i32]);
        }
    }
}

#[test]
fn structs_are_passed_as_c_lays_them_out() {
    for rig in rigs() {
        let kernel = rig.module.object().kernel("structs").unwrap();
        assert_eq!(argument_layout(kernel), [(0, 4), (8, 16), (24, 24), (48, 16), (64, 8)]);
        let out = rig.allocate::<u64>(8);
        // Each field fills the low bytes of one word; the ones are padding.
        let (two, three) = ([!0 << 32 | 2, 3_u64], [!0 << 16 | 4, 5, !0 << 32 | 6_u64]);
        rig.run("structs", [1], [1], &[&1_u32, &two, &three, &[7, 8_u64], &out]);
        assert_eq!(rig.download(&out), [1, 2, 3, 4, 5, 6, 14, 16]);
    }
}

/// `llvm-readelf` is the outside reader, and knows each processor's number by itself.
#[test]
fn every_architecture_gets_version_5_with_any_xnack_and_sramecc() {
    let Some(readelf) = tools::program("llvm-readelf-22") else { return };
    let relatives =
        Arch::known().filter(|arch| wavesmith_tests::full() || arch.name() == "gfx1151");
    for arch in wavesmith_tests::archs().iter().copied().chain(relatives) {
        let artifact = kernels::artifact("tests/kernels/bare", arch);
        assert_eq!(artifact.object.arch(), arch);
        let mut readelf = std::process::Command::new(&readelf);
        let report = tools::output(readelf.args(["--file-header", "--notes"]).arg(&artifact.path));
        let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(report.contains("ABI Version: 3"), "{report}");
        assert!(report.contains(&format!("amdhsa.target: amdgcn-amd-amdhsa--{arch} ")), "{report}");
        assert_eq!(report.matches("NT_AMDGPU_METADATA").count(), 1, "{report}");
    }
}

/// The hardware fetches instructions ahead, and must not run off the end of the mapping. LLVM pads
/// the code of the processors that do so: gfx90a and all later ones.
#[test]
fn the_code_ends_in_padding() {
    for &arch in wavesmith_tests::archs().iter().filter(|arch| arch.family() != Family::Vega) {
        let object = kernels::object("bare", arch);
        let filler = if arch.family().generation() == 9 { 0xbf80_0000_u32 } else { 0xbf9f_0000 };
        let code = object.section(".text").unwrap();
        assert!(code.ends_with(&filler.to_le_bytes().repeat(48)), "{arch}");
    }
}
