//! Operations that a kernel chooses among at run time.

/// Declares an enum that travels to a kernel as its `u32`. There `of` gives it back, so that a `match`
/// on it must be exhaustive.
#[doc(hidden)]
#[macro_export]
macro_rules! choices {
    ($(#[$attribute:meta])* pub enum $name:ident { $($variant:ident),+ $(,)? }) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[repr(u32)]
        #[allow(missing_docs, reason = "each is named after the method that asks for it")]
        pub enum $name {
            $($variant),+
        }

        impl $name {
            /// The one with this number.
            #[inline]
            fn of(number: u32) -> Self {
                const LAST: u32 = [$($name::$variant),+].len() as u32 - 1;
                // SAFETY: the variants are numbered from 0 to `LAST`.
                unsafe { ::core::mem::transmute::<u32, Self>(Ord::min(number, LAST)) }
            }
        }
    };
}
