//! The table of GPU architectures, and reading a code object.
