//! Numbers and text as the words of [`crate::abi::value`]. `print` adds the other types.

use crate::abi::value::{self, header};

/// A value that the host can format for a kernel: a number, `bool`, `char`, string, pointer or [`Dim3`](crate::Dim3), or an
/// array, slice, tuple, `Option` or range of such.
pub trait Printable: Encode {}

pub trait Encode {
    /// Gives the same number of words each time.
    fn encode(&self, word: &mut impl FnMut(u64));
}

/// Borrowed values, nested as `(first, (second, ()))`.
pub trait List {
    const LEN: u32;

    fn encode_all(&self, word: &mut impl FnMut(u64));
}

impl List for () {
    const LEN: u32 = 0;

    #[inline]
    fn encode_all(&self, _: &mut impl FnMut(u64)) {}
}

impl<T: Printable + ?Sized, Rest: List> List for (&T, Rest) {
    const LEN: u32 = 1 + Rest::LEN;

    #[inline]
    fn encode_all(&self, word: &mut impl FnMut(u64)) {
        self.0.encode(word);
        self.1.encode_all(word);
    }
}

macro_rules! printable {
    ($([$($generics:tt)*] $type:ty: |$value:pat_param, $word:ident| $encode:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Printable for $type {}

        impl<$($generics)*> Encode for $type {
            #[inline]
            fn encode(&self, $word: &mut impl FnMut(u64)) {
                let $value = self;
                $encode
            }
        }
    )*};
}

pub(crate) use printable;

/// A number of `size` bytes.
#[inline]
pub(crate) fn scalar(kind: u16, size: usize, bits: u128, word: &mut impl FnMut(u64)) {
    word(header(kind, if size <= 4 { bits as u32 } else { 0 }) | (size as u64) << 16);
    if size > 4 {
        word(bits as u64);
    }
    if size > 8 {
        word((bits >> 64) as u64);
    }
}

macro_rules! scalars {
    ($kind:ident: $($type:ty),*) => {
        printable!($([] $type: |x, word| scalar(value::$kind, size_of::<Self>(), *x as u128, word);)*);
    };
}
scalars!(UNSIGNED: u8, u16, u32, u64, u128, usize);
scalars!(SIGNED: i8, i16, i32, i64, i128, isize);
scalars!(BOOL: bool);
scalars!(CHAR: char);

/// No log is as long as the count can say, so a longer value is dropped or cut anyway.
#[inline]
pub(crate) fn counted(kind: u16, len: usize) -> u64 {
    header(kind, len.min(u32::MAX as usize) as u32)
}

#[inline]
fn text(text: &str, word: &mut impl FnMut(u64)) {
    word(counted(value::TEXT, text.len()));
    for chunk in text.as_bytes().chunks(8) {
        word(chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }
}

printable! {
    [] f32: |x, word| scalar(value::FLOAT, 4, x.to_bits().into(), word);
    [] f64: |x, word| scalar(value::FLOAT, 8, x.to_bits().into(), word);
    [] str: |x, word| text(x, word);
}
