//! Where the HIP library may be, best first, and the means to look for others.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

const NAME: &str = "libamdhip64";
/// The names to leave to the loader, which alone knows the program's own search path.
const MAJOR_VERSIONS: std::ops::RangeInclusive<u32> = 5..=12;
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/local/lib", "/usr/lib64", "/usr/lib", "/usr/lib/*-linux-gnu"];
/// Under a Python installation or environment: AMD's wheels, and PyTorch's.
const PYTHON_FOLDERS: [&str; 2] =
    ["lib*/python3*/*-packages/_rocm_sdk_core/lib", "lib*/python3*/*-packages/torch/lib"];

pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn list(name: &str) -> Vec<PathBuf> {
    let all = env::var_os(name).unwrap_or_default();
    env::split_paths(&all).filter(|path| path.is_absolute()).collect()
}

pub(super) fn candidates() -> Vec<PathBuf> {
    if let Some(path) = variable("WAVESMITH_HIP_LIBRARY") {
        return vec![path];
    }
    // Pointers and streams can be shared only with code that uses the same copy of HIP.
    let mut found = in_process(NAME);
    found.extend(newest_first(
        variable("ROCM_PATH").iter().flat_map(|root| within(root, "lib*", NAME)).collect(),
    ));
    found.extend(newest_first(elsewhere(Path::new("/"))));
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or(path.clone())));

    let versions = MAJOR_VERSIONS.rev().map(|major| format!("{NAME}.so.{major}"));
    let is_new = |name: &String| {
        let links = found.iter().map(|path| path.with_file_name(name));
        !links.into_iter().any(|link| link.exists())
    };
    let names = Vec::from_iter(versions.chain([format!("{NAME}.so")]).filter(is_new));
    found.into_iter().chain(names.into_iter().map(PathBuf::from)).collect()
}

/// Every copy on a machine whose files start at `root`.
fn elsewhere(root: &Path) -> Vec<PathBuf> {
    let under = |base: &Path, folders: &str| within(base, folders, NAME);
    let mut found = on_loader_path(NAME);
    found.extend(["opt/rocm*/lib*", "opt/rocm*/core*/lib"].iter().flat_map(|it| under(root, it)));
    found.extend(named_in(root.join("etc/ld.so.cache"), 0, NAME));
    found.extend(SYSTEM_FOLDERS.iter().flat_map(|folder| under(root, &folder[1..])));
    found.extend(variable("CONDA_PREFIX").iter().flat_map(|prefix| under(prefix, "lib")));
    for python in pythons(root) {
        found.extend(PYTHON_FOLDERS.iter().flat_map(|folder| under(&python, folder)));
    }
    found.extend(list("PYTHONPATH").iter().flat_map(|it| under(it, "_rocm_sdk_core/lib")));
    found
}

/// The Python environments and installations in reach.
pub(crate) fn pythons(root: &Path) -> Vec<PathBuf> {
    let mut pythons =
        Vec::from_iter(["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable));
    let on_path = list("PATH").into_iter().filter(|folder| folder.join("python3").exists());
    pythons.extend(on_path.filter_map(|folder| Some(folder.parent()?.to_owned())));
    pythons.extend(env::home_dir().map(|home| home.join(".local")));
    pythons.extend(["usr/local", "usr"].map(|folder| root.join(folder)));
    pythons
}

/// The copies of a library that this process has loaded.
pub(crate) fn in_process(name: &str) -> Vec<PathBuf> {
    named_in("/proc/self/maps", b'\n', name)
}

pub(crate) fn on_loader_path(name: &str) -> Vec<PathBuf> {
    list("LD_LIBRARY_PATH").iter().flat_map(|folder| within(folder, ".", name)).collect()
}

/// The copies of a library in the folders under `base` that match a pattern.
pub(crate) fn within(base: &Path, folders: &str, name: &str) -> Vec<PathBuf> {
    let base = glob::Pattern::escape(&base.join("").to_string_lossy());
    let folders = if folders == "." { String::new() } else { format!("{folders}/") };
    let matches = glob::glob(&format!("{base}{folders}{name}.so*"));
    matches.into_iter().flatten().flatten().collect()
}

/// The copies of a library whose paths end the entries of a file.
fn named_in(file: impl AsRef<Path>, separator: u8, name: &str) -> Vec<PathBuf> {
    let contents = fs::read(file).unwrap_or_default();
    let paths = contents.split(|&byte| byte == separator).filter_map(|entry| {
        let start = entry.iter().position(|&byte| byte == b'/')?;
        Some(Path::new(OsStr::from_bytes(&entry[start..])))
    });
    // `librccl-net.so` is no `librccl`, but a wheel's `librccl-1a2b3c4d.so` is.
    let is_hash = |text: &str| text.len() >= 8 && text.bytes().all(|it| it.is_ascii_hexdigit());
    let is_it = |file: &OsStr| {
        let stem = file.to_str().and_then(|file| file.strip_prefix(name)?.split('.').next());
        stem.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_hash))
    };
    paths.filter(|path| path.file_name().is_some_and(is_it)).map(Path::to_owned).collect()
}

/// The major and minor version in the name of the file that `path` leads to, as far as it has them.
pub(super) fn version_by_name(path: &Path) -> [Option<u32>; 2] {
    let of = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let numbers = name.split_once(".so.").map_or("", |parts| parts.1);
        let mut numbers = numbers.split('.').map(|number| number.parse().ok());
        [numbers.next().flatten(), numbers.next().flatten()]
    };
    let real = fs::canonicalize(path).ok().filter(|_| path.is_absolute());
    of(path).max(real.map_or([None; 2], |real| of(&real)))
}

/// Loading each to ask would leave old ones in the process. A name with no minor version, as in a
/// wheel, counts as the newest of its major one.
fn newest_first(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by_cached_key(|path| {
        let [major, minor] = version_by_name(path);
        Reverse((major, minor.unwrap_or(u32::MAX)))
    });
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_copy_comes_first_wherever_it_is() {
        let root = tempfile::TempDir::with_prefix("a [machine] ").unwrap();
        let newest_to_oldest = [
            "opt/rocm/core-10.1/lib/libamdhip64.so.10.1.5",
            "usr/local/lib/python3.12/dist-packages/_rocm_sdk_core/lib/libamdhip64.so.7",
            "opt/rocm-7.10.0/lib/libamdhip64.so.7.10.71000",
            "opt/rocm-7.2.0/lib/libamdhip64.so.7.2.70200",
            "srv/hip/libamdhip64.so.6.4.1",
            "usr/lib/x86_64-linux-gnu/libamdhip64.so.5.2.21153-",
            "usr/lib/python3/dist-packages/torch/lib/libamdhip64.so",
        ]
        .map(|file| root.path().join(file));
        let cache = root.path().join("etc/ld.so.cache");
        for file in newest_to_oldest.iter().chain([&cache]) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        fs::write(
            cache,
            format!("\0libamdhip64.so.6\0{}\0/lib/libc.so\0", newest_to_oldest[4].display()),
        )
        .unwrap();
        let mut found = newest_first(elsewhere(root.path()));
        found.retain(|path| path.starts_with(&root));
        assert_eq!(found, newest_to_oldest);
    }
}
