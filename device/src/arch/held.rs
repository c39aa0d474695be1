//! What each side knows of the data in a parameter, for the launch to compare.

use super::TypeName;

/// The type of a parameter's value, or of its elements.
#[derive(Debug, Clone, Copy)]
pub struct Held {
    pub(crate) name: TypeName,
    /// Its size.
    pub bytes: usize,
    /// Its alignment.
    pub align: usize,
    /// Its scalars as `#[kernel]` lists them, or nothing if the name says all that is known.
    pub fields: &'static str,
}

impl Held {
    /// All but the fields.
    pub const fn of<T>() -> Self {
        Self {
            name: TypeName::of::<T>(),
            bytes: size_of::<T>(),
            align: align_of::<T>(),
            fields: "",
        }
    }

    /// The same, with its fields.
    pub const fn with_fields(self, fields: &'static str) -> Self {
        Self { fields, ..self }
    }

    /// Its `core::any::type_name`.
    pub fn name(&self) -> &'static str {
        self.name.get()
    }
}
