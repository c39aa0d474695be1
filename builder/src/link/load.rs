//! Linking the crates' bitcode into one module.

use super::{declarations, demangled};
use crate::error::{At, Error, Result};
use crate::sysroot::Sysroot;
use object::read::archive::ArchiveFile;
use std::collections::HashMap;
use std::fs;
use wavesmith_toolchain::llvm::{Function, Import, Module};

fn link_rlib(module: &mut Module, rlib: &[u8], import: Import) -> Result<()> {
    let damaged = |cause| Error::Setup(format!("an rlib is damaged ({cause}); run `cargo clean`"));
    for member in ArchiveFile::parse(rlib).map_err(damaged)?.members() {
        let member = member.map_err(damaged)?;
        if member.name().ends_with(b".rcgu.o") {
            module.link_bitcode(member.data(rlib).map_err(damaged)?, import)?;
        }
    }
    Ok(())
}

/// Links the crates, and the IR that they carry as text. `empty` is a module to try things in.
pub(super) fn crates(module: &mut Module, libraries: &[Vec<u8>], empty: &mut Module) -> Result<()> {
    for library in libraries {
        link_rlib(module, library, Import::Everything)?;
    }
    let carriers =
        module.globals().into_iter().filter(|g| g.value().name().starts_with("wavesmith.ir."));
    let texts = Vec::from_iter(carriers.filter_map(|global| global.bytes()));
    let declared = module.functions().into_iter().filter(|it| it.is_declaration());
    let mut written_in_ir = Vec::from_iter(declared.map(Function::name));
    for text in texts {
        module.link_text(&String::from_utf8_lossy(&text)).map_err(|error| match error {
            wavesmith_toolchain::Error::Llvm(said) => declarations::explain_text(&said, empty),
            other => other.into(),
        })?;
    }
    written_in_ir.retain(|name| module.function(name).is_some_and(|it| !it.is_declaration()));
    declarations::check(module, &written_in_ir)
}

/// Links what is needed of `core`, and puts the device crate's stand-ins in their places.
pub(super) fn sysroot(module: &mut Module, sysroot: &Sysroot) -> Result<()> {
    let core = sysroot.core();
    link_rlib(module, &fs::read(&core).at(&core)?, Import::Needed)?;
    module.link_text(include_str!("libc.ll"))?;
    let functions = module.functions();
    let stand_ins: HashMap<_, _> = functions
        .iter()
        .filter_map(|f| Some((f.name().strip_prefix("wavesmith.replace.")?.to_owned(), f)))
        .collect();
    for function in &functions {
        if let Some(stand_in) = stand_ins.get(&demangled(&function.name())) {
            function.value().replace_uses(stand_in.value());
        }
    }
    Ok(())
}
