//! Files that appear only once the whole run has succeeded.

use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub(crate) struct Output {
    path: PathBuf,
    staged: NamedTempFile,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The file that a path means, which need not exist yet. Links are followed, not replaced.
fn resolve(path: &Path) -> Result<PathBuf> {
    let in_folder = || {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).context("it names no file")?;
        anyhow::Ok(fs::canonicalize(folder)?.join(name))
    };
    fs::canonicalize(path).or_else(|_| in_folder()).with_context(|| cannot_write(path))
}

pub(crate) fn check_distinct<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    let mut seen = HashSet::new();
    for path in paths {
        ensure!(
            seen.insert(resolve(path)?),
            "{} would be written twice; give each output its own file",
            path.display()
        );
    }
    Ok(())
}

impl Output {
    /// Fails now, before the kernel runs, if the file cannot be written.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let target = resolve(path)?;
        let staged = tempfile::Builder::new()
            .make_in(target.parent().unwrap_or(&target), |name| File::create_new(name));
        let staged = staged.with_context(|| cannot_write(path))?;
        if let Ok(existing) = target.metadata() {
            ensure!(existing.is_file(), "{}: it is not a file", cannot_write(path));
            ensure!(!existing.permissions().readonly(), "{}: it is read-only", cannot_write(path));
            staged
                .as_file()
                .set_permissions(existing.permissions())
                .with_context(|| cannot_write(path))?;
        }
        Ok(Self { path: target, staged })
    }

    pub(crate) fn fill(&mut self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let mut file = BufWriter::new(self.staged.as_file_mut());
        write(&mut file).and_then(|()| Ok(file.flush()?)).with_context(|| cannot_write(&self.path))
    }

    pub(crate) fn commit(self) -> Result<PathBuf> {
        self.staged.persist(&self.path).with_context(|| cannot_write(&self.path))?;
        Ok(self.path)
    }
}
