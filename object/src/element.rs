//! The type of the data in a kernel's parameter.

use serde::{Deserialize, Serialize};

/// The type of a parameter's value or elements, behind any alias or generic parameter.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ElementType {
    /// Its `core::any::type_name`.
    pub name: String,
    /// Its size.
    pub bytes: u64,
    /// The alignment that its buffer must have. It is 1 for a value, which is copied.
    pub align: u64,
    /// Its scalars, for [`Field::all`]. It may be empty if the type is a scalar or an array of one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fields: String,
}

/// One scalar within a type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field<'a> {
    /// The bytes before it.
    pub offset: u64,
    /// The way to it, such as `.corners[1].x`. It is empty if the type is the scalar.
    pub path: &'a str,
    /// A primitive type. An enum's variants follow it, as does the length of a long array.
    pub kind: &'a str,
}

impl<'a> Field<'a> {
    /// Reads [`ElementType::fields`]: a line for each, by offset, with spaces between its parts.
    pub fn all(fields: &'a str) -> impl Iterator<Item = Self> {
        fields.lines().filter_map(|line| {
            let (offset, rest) = line.split_once(' ')?;
            let (path, kind) = rest.split_once(' ')?;
            Some(Self { offset: offset.parse().ok()?, path, kind })
        })
    }
}
