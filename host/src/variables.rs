//! Reading the `WAVESMITH_*` variables.

use crate::error::{Error, Result};

/// Reads an environment variable. An empty one counts as unset.
pub(crate) fn variable<T>(
    name: &str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    let invalid = || Error::Invalid(format!("{name} is {value:?}; set it to {expected}"));
    parse(&value.to_string_lossy()).map(Some).ok_or_else(invalid)
}

/// Reads a variable that is 0 or 1.
pub(crate) fn switch(name: &str) -> Result<Option<bool>> {
    variable(name, "0 or 1", |value| ["0", "1"].contains(&value).then_some(value == "1"))
}

/// Whether the user asks for launches to be compared with literal builds.
pub(crate) fn verifies() -> Result<bool> {
    Ok(switch("WAVESMITH_VERIFY")?.unwrap_or(false))
}
