//! Files that several builds share, and that a killed build must not leave half written.

use crate::error::{At, Error, Result};
use crate::progress::status;
use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, io::Write};

/// A variable that is set and not empty.
pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folder of what is built once per machine.
pub(crate) fn cache() -> Result<PathBuf> {
    let usual =
        || path_variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = path_variable("WAVESMITH_CACHE").or_else(|| Some(usual()?.join("wavesmith")));
    let folder = folder.ok_or_else(|| {
        Error::Setup("there is no home folder for the cache; set WAVESMITH_CACHE".into())
    })?;
    std::path::absolute(&folder).at(&folder)
}

/// Creates a folder and holds it against other builds until the result is dropped.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder).at(folder)?;
    let path = folder.join(".lock");
    let file = File::create(&path).at(&path)?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            status("Waiting", format_args!("for another build in {}", folder.display()));
            file.lock().at(&path)?;
        }
        Err(TryLockError::Error(cause)) => return Err(cause).at(&path),
    }
    Ok(file)
}

/// Replaces a file in one step, and leaves it untouched if it already has these contents.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).at(folder)?;
    // `File::create` gives the usual permissions, where a temporary file's are private.
    let mut file =
        tempfile::Builder::new().make_in(folder, |name| File::create_new(name)).at(path)?;
    file.write_all(contents).at(path)?;
    file.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}

/// A short name for a value, for use in cached files' names.
pub(crate) fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
