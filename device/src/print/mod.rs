//! `println!`, and panics whose messages hold values.
//!
//! A GPU cannot run `core::fmt`, so these macros send the values to the host, which formats them.
//! They take what their namesakes in `std` do. Import them by name; in a prelude they would clash.
//!
//! ```
//! use wavesmith_device::prelude::*;
//! use wavesmith_device::{assert_eq, println};
//!
//! #[kernel(workgroup = 64)]
//! pub fn inspect(x: &[f32], y: &[f32]) {
//!     assert_eq!(x.len(), y.len());
//!     for i in grid::stride(x.len()).filter(|&i| x[i] != y[i]) {
//!         println!("{i:>6}: {:.3} and {:.3}", x[i], y[i]);
//!     }
//! }
//! ```
//!
//! The text appears on standard output when the host next waits for the stream.

mod macros;
mod values;

pub(crate) use values::List;
pub use values::Printable;

use crate::abi::value;
use crate::arch;
use core::fmt;
use core::panic::Location;
use values::Encode;

/// A format and its values.
#[doc(hidden)]
pub struct Message<'a, Values> {
    arguments: fmt::Arguments<'a>,
    template: &'static str,
    values: Values,
}

impl<'a, Values: List> Message<'a, Values> {
    #[inline]
    pub fn new(arguments: fmt::Arguments<'a>, template: &'static str, values: Values) -> Self {
        Self { arguments, template, values }
    }

    #[inline]
    pub fn print(&self) {
        arch::print(self.arguments, &(self, ()));
    }

    #[inline]
    pub fn print_line(&self) {
        arch::print(format_args!("{self}\n"), &(self, (&'\n', ())));
    }

    #[inline]
    #[track_caller]
    pub fn panic(&self) -> ! {
        arch::panic(self.arguments, &(self, ()), Location::caller())
    }
}

impl<Values> fmt::Display for Message<'_, Values> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.arguments.fmt(formatter)
    }
}

impl<Values: List> Printable for Message<'_, Values> {}

impl<Values: List> Encode for Message<'_, Values> {
    #[inline]
    fn encode(&self, word: &mut impl FnMut(u64)) {
        word(value::header(value::MESSAGE, Values::LEN));
        word(self.template.as_ptr() as u64);
        word(self.template.len() as u64);
        self.values.encode_all(word);
    }
}
