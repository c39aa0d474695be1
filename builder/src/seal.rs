//! Noticing that a cached file is not what a build left, so that the cache can be made again.
//!
//! A folder's seal lists its files, each with a checksum and a change time. Only a file whose time
//! has moved is read. Hidden files are left out: they are locks, or cargo's, which it checks itself.

use crate::error::{At, Result};
use crate::files;
use crate::progress::status;
use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const SEAL: &str = ".seal";
/// Present while a build writes in the folder, and after one was killed.
const OPEN: &str = ".open";

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    changed: i64,
    checksum: u32,
}

/// Unlike the modification time, no program can set it back.
fn change_time(file: &Path) -> Option<i64> {
    fs::metadata(file).ok().map(|it| it.ctime() * 1_000_000_000 + it.ctime_nsec())
}

fn checksum(file: &Path) -> Option<u32> {
    fs::read(file).ok().map(|contents| crc32fast::hash(&contents))
}

fn read(folder: &Path) -> Option<HashMap<String, Entry>> {
    let text = fs::read_to_string(folder.join(SEAL)).ok()?;
    let (own_checksum, lines) = text.split_once('\n')?;
    if own_checksum.parse() != Ok(crc32fast::hash(lines.as_bytes())) {
        return None;
    }
    let entry = |line: &str| {
        let (changed, rest) = line.split_once(' ')?;
        let (checksum, name) = rest.split_once(' ')?;
        let entry = Entry { changed: changed.parse().ok()?, checksum: checksum.parse().ok()? };
        Some((name.to_owned(), entry))
    };
    lines.lines().map(entry).collect()
}

/// Records a folder's files as right.
pub(crate) fn close(folder: &Path) -> Result<()> {
    let (known, mut lines) = (read(folder).unwrap_or_default(), String::new());
    let is_hidden = |name: &[u8]| name.starts_with(b".") || name.contains(&b'\n');
    let walk = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    for found in walk.filter_entry(|it| !is_hidden(it.file_name().as_encoded_bytes())).flatten() {
        let file = found.path();
        let name = file.strip_prefix(folder).ok().and_then(Path::to_str);
        let (Some(name), true) = (name, found.file_type().is_file()) else { continue };
        let Some(changed) = change_time(file) else { continue };
        let same = known.get(name).filter(|entry| entry.changed == changed);
        if let Some(checksum) = same.map(|entry| entry.checksum).or_else(|| checksum(file)) {
            lines += &format!("{changed} {checksum} {name}\n");
        }
    }
    let own_checksum = crc32fast::hash(lines.as_bytes());
    files::write(&folder.join(SEAL), format!("{own_checksum}\n{lines}").as_bytes())?;
    fs::remove_file(folder.join(OPEN)).ok();
    Ok(())
}

/// Says that the folder will change until it is closed, so that a killed build is no damage.
pub(crate) fn open(folder: &Path) -> Result<()> {
    files::write(&folder.join(OPEN), b"")
}

/// Whether anything has sealed it.
pub(crate) fn exists(folder: &Path) -> bool {
    folder.join(SEAL).exists()
}

fn find(folder: &Path, is_damaged: impl Fn(&Path, Entry) -> bool) -> Option<PathBuf> {
    if !folder.is_dir() || folder.join(OPEN).exists() {
        return None;
    }
    let Some(entries) = read(folder) else { return Some(folder.join(SEAL)) };
    let mut all = entries.into_iter().map(|(name, entry)| (folder.join(name), entry));
    all.find(|(file, entry)| is_damaged(file, *entry)).map(|(file, _)| file)
}

/// A file of the folder that is missing or changed.
pub(crate) fn damage(folder: &Path) -> Option<PathBuf> {
    find(folder, |file, entry| {
        change_time(file) != Some(entry.changed) && checksum(file) != Some(entry.checksum)
    })
}

/// Like [`damage`], but reads every file, and so finds what a failing disk did.
pub(crate) fn any_damage(folder: &Path) -> Option<PathBuf> {
    let file = find(folder, |file, entry| checksum(file) != Some(entry.checksum))?;
    // From now on the quick check finds it too.
    File::open(&file).and_then(|it| it.set_modified(SystemTime::now())).ok();
    Some(file)
}

/// Removes a folder if it is damaged. Call with it locked.
pub(crate) fn discard_if_damaged(folder: &Path) -> Result<()> {
    let Some(file) = damage(folder) else { return Ok(()) };
    if exists(folder) {
        status("Repairing", format_args!("the cache, as {} is damaged or missing", file.display()));
    }
    fs::remove_dir_all(folder).at(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_whole_and_any_other_change_is_damage() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, file) = (folder.path(), folder.path().join("deps/a b.rlib"));
        files::write(&file, b"right").unwrap();
        close(folder).unwrap();
        fs::remove_file(&file).unwrap();
        assert_eq!(damage(folder), Some(file.clone()));
        fs::write(&file, "right").unwrap();
        assert_eq!(damage(folder), None);
        fs::write(&file, "wrong").unwrap();
        assert_eq!(any_damage(folder), Some(file.clone()));
        open(folder).unwrap();
        assert_eq!(damage(folder), None);
        close(folder).unwrap();
        assert_eq!(any_damage(folder), None);
        fs::write(folder.join(SEAL), "").unwrap();
        assert_eq!(damage(folder), Some(folder.join(SEAL)));
    }
}
