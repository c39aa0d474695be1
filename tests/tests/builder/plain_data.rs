//! `#[derive(Pod)]` in a crate whose only dependency is `wavesmith-device`.

use wavesmith_object::Arch;
use wavesmith_tests::{kernels::Scratch, repository};

fn kernels(library: &str, fields: &str) -> Scratch {
    let source = format!(
        "#![no_std] use {library}::prelude::*;
        #[derive(Clone, Copy, Debug, Pod, Zeroable)] #[repr(C)] pub struct Pair {{ {fields} }}
        #[derive(Clone, Copy, Pod, Zeroable)] #[repr(transparent)] pub struct Wrapped<T>(pub T);
        #[kernel(crate = {library})]
        pub fn fill(pair: Pair, out: Disjoint<Wrapped<Pair>>) {{
            for (_, out) in out {{ *out = Wrapped(Pair {{ a: pair.a, ..Pair::zeroed() }}) }}
        }}"
    );
    let (name, path) = (library.replace('_', "-"), repository("device"));
    let dependency = format!("{name} = {{ package = \"wavesmith-device\", path = {path:?} }}");
    Scratch::with_manifest(&source, &format!("[dependencies]\n{dependency}"))
}

#[test]
fn the_derives_work_under_any_name_of_the_library() {
    kernels("gpu", "pub a: f32, pub b: [u16; 2]").build(Arch::GFX942).unwrap();
}

#[test]
fn padding_is_still_refused() {
    let built = kernels("wavesmith_device", "pub a: f32, pub b: u8").build(Arch::GFX942);
    assert!(matches!(built, Err(wavesmith_builder::Error::Compile { .. })));
}
