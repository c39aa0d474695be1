//! Kernels that could not run are build errors that name the kernel and the remedy.

use wavesmith_builder::Error;
use wavesmith_object::Arch;
use wavesmith_tests::kernels::Scratch;

const BARE: &str = "#![no_std] #![feature(abi_gpu_kernel, stdarch_amdgpu, core_intrinsics, link_llvm_intrinsics, abi_unadjusted)]
    #![allow(warnings)] use core::arch::amdgpu::*;
    #[unsafe(no_mangle)] extern \"gpu-kernel\" fn innocent(out: &mut u32) { *out = 1 }";
const HANDLER: &str = "#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { endpgm() }";

fn assert_refused(kernels: Scratch, arch: Arch, expected: &[&str]) {
    let error = kernels.build(arch).unwrap_err();
    assert!(matches!(&error, Error::Kernel { kernel, .. } if kernel == "guilty"), "{error}");
    assert!(expected.iter().all(|part| error.to_string().contains(part)), "{error}");
}

fn bare(items: &str, body: &str) -> Scratch {
    let kernel = format!(
        "#[unsafe(no_mangle)] unsafe extern \"gpu-kernel\" fn guilty(x: &mut u32) {{ {body} }}"
    );
    Scratch::with_manifest(&format!("{BARE} {items} {kernel}"), "")
}

fn typed(items: &str, body: &str) -> Scratch {
    Scratch::new(&format!(
        "#![no_std] use wavesmith_device::prelude::*; {items}
         #[kernel] pub fn guilty(n: usize, out: &[Slot<u32>]) {{ {body} }}"
    ))
}

#[test]
fn undefined_symbols() {
    let function = bare("unsafe extern \"C\" { fn rand() -> u32; }", "*x = rand()");
    assert_refused(function, Arch::GFX942, &["undefined symbol `rand`", "define it in Rust"]);
    let variable = bare("unsafe extern \"C\" { static errno: u32; }", "*x = errno");
    assert_refused(variable, Arch::GFX942, &["undefined symbol `errno`"]);
    assert_refused(bare("", "*x = 7 / *x"), Arch::GFX942, &["no panic handler"]);
}

#[test]
fn recursion_in_a_bare_kernel() {
    let fibonacci = "fn fibonacci(n: u32) -> u32 { if n < 2 { n } else { fibonacci(n - 1) * 3 ^ fibonacci(n - 2) } }";
    assert_refused(
        bare(fibonacci, "*x = fibonacci(*x)"),
        Arch::GFX1100,
        &["recurses", "fibonacci", "use a loop"],
    );
}

#[test]
fn hostcall_arguments() {
    let items = r#"
        const IR: &[u8] = b"define i32 @hidden(i32 %at) {
            %start = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
            %field = getelementptr i8, ptr addrspace(4) %start, i32 %at
            %value = load i32, ptr addrspace(4) %field
            ret i32 %value }";
        #[unsafe(export_name = "wavesmith.ir.test")] static TEXT: [u8; IR.len()] = *IR.first_chunk().unwrap();
        unsafe extern "C" { fn hidden(at: u32) -> u32; }"#;
    assert_refused(
        bare(items, "*x = hidden(80)"),
        Arch::GFX942,
        &["hidden_hostcall_buffer", "PCIe atomics"],
    );
}

#[test]
fn too_much_lds() {
    let big =
        || typed("", "let tile = lds!([u32; 20_000]); tile[n].set(1); out[0].set(tile[7].get())");
    assert_refused(big(), Arch::GFX942, &["80000 bytes of LDS", "65536", "smaller tiles"]);
    assert_eq!(big().build(Arch::GFX950).unwrap().kernels()[0].lds_bytes, 80_000);
}

#[test]
fn too_much_scratch() {
    let body = "let mut table = [0; 5000]; table[n] = 1; out[0].set(table[n / 2])";
    assert_refused(typed("", body), Arch::GFX942, &["scratch", "16384"]);
}

#[test]
fn an_intrinsic_that_the_architecture_lacks() {
    let swap = || bare(HANDLER, "*x = permlane16_var::<false, false>(0, *x, 3)");
    assert_refused(
        swap(),
        Arch::GFX942,
        &["llvm.amdgcn.permlane16.var", "gfx942 lacks", "wavesmith_family"],
    );
    swap().build(Arch::GFX1201).unwrap();
    let broadcast =
        || bare(HANDLER, "*x = update_dpp::<0x142, 0xf, 0xf, false>(0, *x + workitem_id_x())");
    assert_refused(broadcast(), Arch::GFX1100, &["gfx1100 lacks", "src/lib.rs"]);
    broadcast().build(Arch::GFX942).unwrap();
}

#[test]
fn a_trap() {
    let abort = bare(HANDLER, "if *x == 3 { core::intrinsics::abort() }");
    assert_refused(abort, Arch::GFX942, &["can trap", "endpgm"]);
}

#[test]
fn a_bare_kernel_that_could_panic_unseen() {
    let source = "#![no_std] #![feature(abi_gpu_kernel)] use wavesmith_device as _;
        #[unsafe(no_mangle)] extern \"gpu-kernel\" fn guilty(x: &mut u32) { *x = 7 / *x }";
    assert_refused(Scratch::new(source), Arch::GFX942, &["declare it with `#[kernel]`"]);
}

#[test]
fn one_build_names_every_refused_kernel_and_its_line() {
    let source = r#"#![no_std] use wavesmith_device::{llvm, prelude::*};
        unsafe extern "C" { safe fn rand() -> u32; safe static SEED: u32; }
        llvm! { unsafe fn random(seed: u32) -> u32 = "llvm.amdgcn.prng.b32"; }
        fn noise(x: u32) -> u32 { x ^ rand() } // calls_c again
        #[kernel] fn innocent(out: &[Slot<u32>]) { out[0].set(1) }
        #[kernel] fn calls_c(out: &[Slot<u32>]) { out[0].set(noise(1)) }
        #[kernel] fn again(out: &[Slot<u32>]) { out[1].set(noise(2)) }
        #[kernel] fn reads_c(out: &[Slot<u32>]) {
            out[0].set(SEED) // reads_c
        }
        #[kernel] fn lacked(out: &[Slot<u32>]) { out[0].set(unsafe { random(out[1].get()) }) } // lacked
        #[kernel] fn too_wide(n: usize, out: &[Slot<u32>]) { // too_wide
            let tile = lds!([u32; 20_000]); tile[n].set(1); out[0].set(tile[7].get())
        }
        #[kernel] fn too_deep(n: usize, out: &[Slot<u32>]) { // too_deep
            let mut table = [0; 5000]; table[n] = 1; out[0].set(table[n / 2])
        }"#;
    let message = Scratch::new(source).build(Arch::GFX942).unwrap_err().to_string();
    let mut expected = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        let kernels = text.split_once("// ").into_iter().flat_map(|(_, names)| names.split(' '));
        // An `llvm!` function is the author's own code, so its line is the innermost.
        let place = |kernel| format!("src/lib.rs:{}", if kernel == "lacked" { 3 } else { line });
        expected.extend(kernels.map(|it| format!("{}: kernel `{it}` cannot be built", place(it))));
    }
    assert_eq!(message.lines().count(), expected.len(), "{message}");
    assert!(expected.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn the_gpu_is_not_blamed_for_what_llvm_cannot_compile() {
    let items = r#"wavesmith_device::llvm! {
        unsafe ir = "define float @sine(float %x) { %y = call float @llvm.tan.f32(float %x)\n ret float %y }";
        unsafe fn sine(x: f32) -> f32 = "sine";
    }"#;
    for arch in [Arch::GFX942, Arch::SM_90] {
        let kernels = typed(items, "out[0].set(unsafe { sine(n as f32) }.to_bits())");
        let message = kernels.build(arch).unwrap_err().to_string();
        assert!(
            message.contains("src/lib.rs:") && message.contains("kernel `guilty`"),
            "{message}"
        );
        assert!(
            message.contains("LLVM cannot compile it") && !message.contains("lacks"),
            "{message}"
        );
    }
}

#[test]
fn a_wrong_llvm_declaration_shows_the_right_one() {
    let wrapper = r#"unsafe ir = "define i32 @own(float %x, i1 %y) { ret i32 1 }";"#;
    let call_in_ir = r#"unsafe ir = "define i32 @own(i32 %x) {
        %y = call i32 @llvm.amdgcn.sad.u8(i32 %x)\n ret i32 %y }";"#;
    for (ir, symbol, expected) in [
        ("", "llvm.amdgcn.sad.u8", "`fn(u32) -> u32`, but it is `fn(u32, u32, u32) -> u32`"),
        ("", "llvm.amdgcn.rcp.f32", "but it is `fn(f32) -> f32`"),
        ("", "llvm.amdgcn.cvt.pkrtz", "`fn(f32, f32) -> <2 x half>`; Rust cannot pass"),
        ("", "llvm.amdgcn.sad.u9", "src/lib.rs:1: LLVM has no intrinsic `llvm.amdgcn.sad.u9`"),
        ("", "llvm.amdgcn.s.getreg", "argument 1 of `llvm.amdgcn.s.getreg` must be a constant"),
        (
            wrapper,
            "own",
            "src/lib.rs:1: `own` is declared as `fn(u32) -> u32`, but it is `fn(f32, bool)",
        ),
        (call_in_ir, "own", "LLVM declares `i32 @llvm.amdgcn.sad.u8(i32, i32, i32)`"),
    ] {
        let items =
            format!("wavesmith_device::llvm! {{ {ir} unsafe fn f(x: u32) -> u32 = {symbol:?}; }}");
        let error =
            typed(&items, "out[0].set(unsafe { f(n as u32) })").build(Arch::GFX942).unwrap_err();
        assert!(matches!(&error, Error::Declaration(it) if it.contains(expected)), "{error}");
    }
}

#[test]
fn a_crate_with_no_kernel() {
    let error = Scratch::with_manifest("#![no_std]", "").build(Arch::GFX942).unwrap_err();
    assert!(matches!(error, Error::NoKernels(_)), "{error}");
}
