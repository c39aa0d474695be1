//! The host keeps its types' descriptions in each `KernelId`, and exports nothing.

/// Stable Rust has a type's name only at run time.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TypeName(fn() -> &'static str);

impl TypeName {
    pub(crate) const fn of<T>() -> Self {
        Self(core::any::type_name::<T>)
    }

    pub(crate) fn get(self) -> &'static str {
        self.0()
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    ($symbol:expr, $types:expr, $sizes:expr) => {
        const _: &[(&str, usize)] = $sizes;
    };
}
