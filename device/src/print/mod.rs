//! `println!` and its kin.
//!
//! They take what their namesakes in `std` do. Import them by name; in a prelude they would clash.
//! If every value of a message is [`Printable`], the kernel only sends the values, and the host
//! formats them. With any other `Debug` or `Display` type the kernel runs `core::fmt`, which takes
//! scratch and a longer build.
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

pub use crate::printable::Printable;
use crate::printable::{Encode, List};

use crate::abi::value;
use crate::arch;
use core::fmt;
use core::panic::Location;

/// A format and its values.
#[doc(hidden)]
pub struct Message<'a, Values> {
    text: Text<'a>,
    template: &'static str,
    values: Values,
}

impl<'a, Values> Message<'a, Values> {
    #[inline]
    pub fn new(arguments: fmt::Arguments<'a>, template: &'static str, values: Values) -> Self {
        Self { text: Text(arguments), template, values }
    }
}

impl<Values: List> Message<'_, Values> {
    #[inline]
    pub fn print(&self) {
        arch::print(self.text.0, &(self, ()));
    }

    #[inline]
    pub fn print_line(&self) {
        arch::print(format_args!("{self}\n"), &(self, (&'\n', ())));
    }

    #[inline]
    #[track_caller]
    pub fn panic(&self) -> ! {
        arch::panic(self.text.0, &(self, ()), Location::caller())
    }
}

/// Where a value is not [`Printable`], a call of the methods above finds those of [`Text`].
impl<'a, Values> core::ops::Deref for Message<'a, Values> {
    type Target = Text<'a>;

    #[inline]
    fn deref(&self) -> &Text<'a> {
        &self.text
    }
}

/// A message for `core::fmt` to format.
#[doc(hidden)]
pub struct Text<'a>(fmt::Arguments<'a>);

impl Text<'_> {
    #[inline]
    pub fn print(&self) {
        arch::print_text(self.0);
    }

    #[inline]
    pub fn print_line(&self) {
        arch::print_text(format_args!("{}\n", self.0));
    }

    #[inline]
    #[track_caller]
    pub fn panic(&self) -> ! {
        core::panic!("{}", self.0)
    }
}

impl<Values> fmt::Display for Message<'_, Values> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.0.fmt(formatter)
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
