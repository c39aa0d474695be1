use std::path::{Path, PathBuf};
use std::{fmt, io};
use wavesmith_object::Arch;

/// Why a build failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The Rust toolchain is missing or unusable.
    #[error(transparent)]
    Toolchain(#[from] wavesmith_toolchain::Error),
    /// An architecture is unknown, or a code object cannot be read.
    #[error(transparent)]
    Object(#[from] wavesmith_object::Error),
    /// The machine or the project is not set up for the build.
    #[error("{0}")]
    Setup(String),
    /// rustc refused the kernel crate. Its diagnostics have gone to standard error.
    #[error("`{package}` does not compile for {arch}; see the compiler's messages above")]
    #[non_exhaustive]
    Compile {
        /// The kernel crate.
        package: String,
        /// The architecture being built.
        arch: Arch,
    },
    /// An `llvm!` declaration does not match what it names. The text shows what would.
    #[error("{0}")]
    Declaration(String),
    /// A kernel compiles, but could not run on the GPU.
    #[error(
        "{}kernel `{kernel}` cannot be built for {arch}: {problem}{}",
        place.as_ref().map_or_else(String::new, |place| format!("{place}: ")),
        others.iter().map(|other| format!("\n{other}")).collect::<String>()
    )]
    #[non_exhaustive]
    Kernel {
        /// The kernel's name.
        kernel: String,
        /// The architecture being built.
        arch: Arch,
        /// The cause and the remedy.
        problem: String,
        /// The line that is the cause, or else the kernel's own, as `file:line`.
        place: Option<String>,
        /// An error like this one for each other kernel that the build refused.
        others: Vec<Error>,
    },
    /// Wavesmith or LLVM failed, and no one kernel is known to be the cause.
    #[error("the build for {arch} failed: {problem}")]
    #[non_exhaustive]
    Fault {
        /// The architecture being built.
        arch: Arch,
        /// What is known of the cause.
        problem: String,
    },
    /// The crate has no kernel.
    #[error("`{0}` has no kernels; mark a function with `#[kernel]`")]
    NoKernels(String),
    /// A helper program failed.
    #[error("`{program}` failed: {output}")]
    #[non_exhaustive]
    Program {
        /// Its name.
        program: String,
        /// What it said.
        output: String,
    },
    /// A file could not be read or written.
    #[error("cannot use {path}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
}

/// A build script that returns the error prints it this way.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<wavesmith_codegen::Error> for Error {
    fn from(error: wavesmith_codegen::Error) -> Self {
        use wavesmith_codegen::Error as Codegen;
        match error {
            Codegen::Toolchain(error) => Self::Toolchain(error),
            Codegen::Object(error) => Self::Object(error),
            Codegen::Program { program, output } => {
                Self::Program { program: program.into(), output }
            }
            Codegen::Io { path, cause } => Self::Io { path, cause },
        }
    }
}

impl Error {
    pub(crate) fn kernel(kernel: &str, arch: Arch, problem: impl Into<String>) -> Self {
        let (kernel, problem) = (kernel.to_owned(), problem.into());
        Self::Kernel { kernel, arch, problem, place: None, others: Vec::new() }
    }

    /// Gives a refusal a place, unless it has one.
    pub(crate) fn at(mut self, line: Option<String>) -> Self {
        if let Self::Kernel { place: place @ None, .. } = &mut self {
            *place = line;
        }
        self
    }

    pub(crate) fn kernel_name(&self) -> Option<&String> {
        if let Self::Kernel { kernel, .. } = self { Some(kernel) } else { None }
    }

    /// One error for each refused kernel.
    pub(crate) fn into_parts(mut self) -> Vec<Self> {
        let rest = match &mut self {
            Self::Kernel { others, .. } => std::mem::take(others),
            _ => Vec::new(),
        };
        [self].into_iter().chain(rest).collect()
    }

    /// Fails with the first. If that is a refusal, it holds all the others that are.
    pub(crate) fn of_all(errors: Vec<Self>) -> Result<()> {
        let mut parts = errors.into_iter().flat_map(Self::into_parts);
        let Some(mut first) = parts.next() else { return Ok(()) };
        if let Self::Kernel { others, .. } = &mut first {
            others.extend(parts.filter(|part| part.kernel_name().is_some()));
        }
        Err(first)
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Adds the path to an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}
