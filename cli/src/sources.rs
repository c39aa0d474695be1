//! Source files by the names that a code object has for them. Those are relative to the workspace,
//! which lies around the current folder or around the code object.

use anyhow::Result;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(crate) struct Sources {
    folders: [PathBuf; 2],
    lines: HashMap<String, Vec<String>>,
}

impl Sources {
    pub(crate) fn around(object: &Path) -> Result<Self> {
        let folders = [std::env::current_dir()?, std::path::absolute(object)?];
        Ok(Self { folders, lines: HashMap::new() })
    }

    /// A line, counted from 1, or nothing if it cannot be found.
    pub(crate) fn line(&mut self, file: &str, number: u32) -> &str {
        let lines = self.lines.entry(file.into()).or_insert_with(|| {
            let mut candidates = self.folders.iter().flat_map(|folder| folder.ancestors());
            let bytes = candidates.find_map(|folder| crate::read(&folder.join(file)).ok());
            String::from_utf8_lossy(&bytes.unwrap_or_default()).lines().map(String::from).collect()
        });
        lines.get((number as usize).wrapping_sub(1)).map_or("", String::as_str)
    }
}
