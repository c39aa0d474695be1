//! A kernel's panic, as the host sees it.

use std::fmt;

/// The first panic on a stream since it last reported one.
///
/// ```
/// # let result = wavesmith::Device::open()?.synchronize();
/// if let Err(wavesmith::Error::Panic(panic)) = result {
///     eprintln!("{} in work-item {:?}", panic.message(), panic.work_item());
/// }
/// # Ok::<(), wavesmith::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Panic {
    pub(crate) kernel: String,
    pub(crate) location: Option<(String, u32, u32)>,
    pub(crate) workgroup: [u32; 3],
    pub(crate) work_item: [u32; 3],
    pub(crate) message: String,
}

impl Panic {
    /// The kernel's name in its code object.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The source file. An abort has none.
    pub fn file(&self) -> Option<&str> {
        self.location.as_ref().map(|location| location.0.as_str())
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<u32> {
        self.location.as_ref().map(|location| location.1)
    }

    /// The column, from 1.
    pub fn column(&self) -> Option<u32> {
        self.location.as_ref().map(|location| location.2)
    }

    /// The workgroup's position in the grid.
    pub fn workgroup(&self) -> [u32; 3] {
        self.workgroup
    }

    /// The work-item's position in its workgroup.
    pub fn work_item(&self) -> [u32; 3] {
        self.work_item
    }

    /// What went wrong, such as `index 7 is out of bounds for length 5`.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, workgroup, work_item, message, .. } = self;
        write!(f, "kernel `{kernel}` panicked")?;
        if let Some((file, line, column)) = &self.location {
            write!(f, " at {file}:{line}:{column}")?;
        }
        write!(f, " in work-item {work_item:?} of workgroup {workgroup:?}: {message}")
    }
}

impl std::error::Error for Panic {}
