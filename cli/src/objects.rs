//! The code objects that a command is given: one file of its own, a bundle, a program or a library.

use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use wavesmith_object::{Arch, Bundled, CodeObject, Demangled, Kernel};

/// Those that run on `arch`, or else all whose architectures are known.
pub(crate) fn read(path: &Path, arch: Option<Arch>) -> Result<Vec<CodeObject>> {
    let (bytes, mut targets) = (crate::read(path)?, Vec::new());
    let found = Bundled::all(&bytes, |target| {
        if !targets.iter().any(|known| known == target) {
            targets.push(target.to_owned());
        }
        target.parse().is_ok_and(|code| arch.is_none_or(|arch| arch.runs(code)))
    });
    let parsed = found.and_then(|all| all.iter().map(|it| CodeObject::parse(&it.bytes)).collect());
    let objects: Vec<_> = parsed.with_context(|| path.display().to_string())?;
    let wanted = arch.map_or("an architecture that Wavesmith knows", Arch::name);
    ensure!(
        !objects.is_empty(),
        "{} has no code for {wanted}; it has: {}",
        path.display(),
        if targets.is_empty() { "none".into() } else { targets.join(", ") }
    );
    Ok(objects)
}

/// The kernels that a user's name means: the one that has it, or those that have it in C++.
pub(crate) fn kernels<'a>(
    objects: &'a [CodeObject],
    name: &str,
) -> Result<Vec<(&'a CodeObject, &'a Kernel)>> {
    let all =
        || objects.iter().flat_map(|object| object.kernels().iter().map(move |it| (object, it)));
    let mut found: Vec<_> = all().filter(|(_, kernel)| kernel.name == name).collect();
    if found.is_empty() {
        found.extend(all().filter(|(_, kernel)| Demangled(&kernel.name).answers_to(name)));
    }
    match objects {
        _ if !found.is_empty() => Ok(found),
        [object] => Ok(vec![(object, object.kernel(name)?)]),
        _ => {
            bail!("no kernel named `{name}`; `cargo wavesmith inspect` lists those that there are")
        }
    }
}
