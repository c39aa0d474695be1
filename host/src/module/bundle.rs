//! Clang's offload bundles. They are unpacked here because HIP reads them without a length.

use crate::{Arch, CodeObject, Error, Properties, Result};
use wavesmith_object::Error::{Damaged, Unsupported};

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The code object in `file` that fits the device, or all of `file` if it is no bundle.
pub(super) fn select<'a>(file: &'a [u8], device: &Properties) -> Result<&'a [u8]> {
    if file.starts_with(COMPRESSED_MAGIC) {
        let problem = "the offload bundle is compressed; rebuild it with `--no-offload-compress`";
        return Err(Unsupported(problem.into()).into());
    }
    if !file.starts_with(MAGIC) {
        return Ok(file);
    }
    let entries = entries(file).ok_or(Damaged("its offload bundle ends early".into()))?;
    let features = device.target.find(':').map_or("", |start| &device.target[start..]);
    let generic = device.arch.generic().map(|generic| format!("{generic}{features}"));
    for wanted in [&device.target].into_iter().chain(&generic) {
        if let Some((_, object)) = entries.iter().find(|(target, _)| runs_on(target, wanted)) {
            return Ok(object);
        }
    }
    Err(Error::NoCodeObject {
        name: "the offload bundle".into(),
        needed: device.arch,
        available: entries.iter().map(|(target, _)| (*target).to_owned()).collect(),
        remedy: format!("--offload-arch={}", device.arch),
    })
}

/// The architectures that `file` has code for, as far as it can be read.
pub(super) fn archs(file: &[u8]) -> Vec<Arch> {
    if !file.starts_with(MAGIC) {
        return Vec::from_iter(CodeObject::arch_of(file));
    }
    entries(file).into_iter().flatten().filter_map(|(target, _)| target.parse().ok()).collect()
}

/// The target and the bytes of each entry for an AMD GPU.
fn entries(file: &[u8]) -> Option<Vec<(&str, &[u8])>> {
    fn number(table: &mut &[u8]) -> Option<usize> {
        u64::from_le_bytes(table.split_off(..8)?.try_into().ok()?).try_into().ok()
    }
    let (table, mut entries) = (&mut &file[MAGIC.len()..], Vec::new());
    for _ in 0..number(table)? {
        let (offset, size, id_len) = (number(table)?, number(table)?, number(table)?);
        let id = str::from_utf8(table.split_off(..id_len)?).ok()?;
        // An id is `KIND-amdgcn-amd-amdhsa-[ENVIRONMENT-]TARGET`.
        if let Some(start) = id.find("-gfx").filter(|_| id.contains("-amdgcn-amd-amdhsa-")) {
            entries.push((&id[start + 1..], file.get(offset..)?.get(..size)?));
        }
    }
    Some(entries)
}

/// Whether the processors match, and no feature is on in one target and off in the other.
fn runs_on(code: &str, device: &str) -> bool {
    let (mut code, mut device) = (code.split(':'), device.split(':'));
    let name = |feature: &'_ str| feature.trim_end_matches(['+', '-']).to_owned();
    code.next() == device.next()
        && code
            .all(|ours| device.clone().all(|theirs| ours == theirs || name(ours) != name(theirs)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_must_agree_where_both_sides_fix_them() {
        let device = "gfx90a:sramecc+:xnack-";
        for code in ["gfx90a", "gfx90a:xnack-", "gfx90a:sramecc+:xnack-"] {
            assert!(runs_on(code, device) && runs_on(code, "gfx90a"), "{code}");
        }
        for code in ["gfx90a:xnack+", "gfx90a:sramecc-:xnack-", "gfx908"] {
            assert!(!runs_on(code, device), "{code}");
        }
    }
}
