//! Declaring a C library's interface, with tables by which the tests check it against the headers.

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal;)*) => {
        $(pub(crate) const $name: $type = $value;)*

        #[cfg(test)]
        #[allow(dead_code)]
        pub(crate) const CONSTANTS: &[(&str, i64)] = &[$((stringify!($name), $name as i64)),*];
    };
}

macro_rules! functions {
    ($(fn $name:ident($($argument:ty),*) -> $result:ty;)*) => {
        pub(crate) struct Functions {
            $(pub(crate) $name: unsafe extern "C" fn($($argument),*) -> $result,)*
        }

        impl Functions {
            /// # Safety
            /// `library` is the one that declares these, and stays loaded.
            pub(crate) unsafe fn resolve(
                library: &libloading::Library,
            ) -> Result<Self, libloading::Error> {
                // SAFETY: the signatures are those of its headers.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* }) }
            }
        }

        /// Each function's name, argument types and result type.
        #[cfg(test)]
        #[allow(dead_code)]
        pub(crate) const SIGNATURES: &[(&str, &[&str], &str)] =
            &[$((stringify!($name), &[$(stringify!($argument)),*], stringify!($result))),*];
    };
}

pub(crate) use {constants, functions};
