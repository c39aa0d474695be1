use crate::Arch;

/// Why a name or a file was refused.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is not in the table of architectures.
    #[error("unknown GPU architecture `{0}`; choose one of {known}", known = Arch::names())]
    UnknownArch(String),
    /// The bytes are some other kind of file.
    #[error("not an AMD GPU code object: {0}; expected a linked `.hsaco` file")]
    Foreign(String),
    /// The file starts as a code object, but its parts do not fit together.
    #[error("the code object is truncated or damaged: {0}; build or copy it again")]
    Damaged(String),
    /// The file is sound, but uses something that this release cannot load.
    #[error("unsupported code object: {0}")]
    Unsupported(String),
    /// The code object has no kernel of that name.
    #[error("no kernel named `{name}`; the code object has: {available}")]
    UnknownKernel {
        /// The name asked for.
        name: String,
        /// The kernels that it does have.
        available: String,
    },
}

impl Error {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
