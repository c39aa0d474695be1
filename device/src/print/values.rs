//! Values as the words of [`crate::abi::value`].

use crate::Dim3;
use crate::abi::value::{self, header};
use crate::number::{Complex, bf16, f16};

/// A value that the host can format for a kernel: a number, `bool`, `char`, string, pointer or [`Dim3`], or an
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

/// A number of `size` bytes.
#[inline]
fn scalar(kind: u16, size: usize, bits: u128, word: &mut impl FnMut(u64)) {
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
fn counted(kind: u16, len: usize) -> u64 {
    header(kind, len.min(u32::MAX as usize) as u32)
}

#[inline]
fn text(text: &str, word: &mut impl FnMut(u64)) {
    word(counted(value::TEXT, text.len()));
    for chunk in text.as_bytes().chunks(8) {
        word(chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    }
}

#[inline]
fn list<T: Printable>(items: &[T], word: &mut impl FnMut(u64)) {
    word(counted(value::LIST, items.len()));
    items.iter().for_each(|item| item.encode(word));
}

#[inline]
fn group<Fields: List>(kind: u16, fields: Fields, word: &mut impl FnMut(u64)) {
    word(header(kind, Fields::LEN));
    fields.encode_all(word);
}

printable! {
    [] f16: |x, word| x.to_f32().encode(word);
    [] bf16: |x, word| x.to_f32().encode(word);
    [] f32: |x, word| scalar(value::FLOAT, 4, x.to_bits().into(), word);
    [] f64: |x, word| scalar(value::FLOAT, 8, x.to_bits().into(), word);
    [] str: |x, word| text(x, word);
    [T] *const T: |x, word| scalar(value::POINTER, 8, x.addr() as u128, word);
    [T] *mut T: |x, word| x.cast_const().encode(word);
    [T: Printable + ?Sized] &T: |x, word| (**x).encode(word);
    [T: Printable + ?Sized] &mut T: |x, word| (**x).encode(word);
    [T: Printable] [T]: |items, word| list(items, word);
    [T: Printable, const N: usize] [T; N]: |items, word| {
        word(counted(value::LIST, N));
        crate::tuning::repeat::<N>(|index| items[index].encode(word));
    };
    [T: Printable] Option<T>: |option, word| match option {
        Some(inner) => group(value::OPTION, (inner, ()), word),
        None => group(value::OPTION, (), word),
    };
    [T: Printable] core::ops::Range<T>: |x, word| group(value::RANGE, (&x.start, (&x.end, ())), word);
    [T: Printable] Complex<T>: |z, word| group(value::COMPLEX, (&z.re, (&z.im, ())), word);
    [] Dim3: |Dim3 { x, y, z }, word| group(value::DIM3, (x, (y, (z, ()))), word);
    [A: Printable, B: Printable] (A, B): |(a, b), word| group(value::TUPLE, (a, (b, ())), word);
    [A: Printable, B: Printable, C: Printable] (A, B, C):
        |(a, b, c), word| group(value::TUPLE, (a, (b, (c, ()))), word);
    [A: Printable, B: Printable, C: Printable, D: Printable] (A, B, C, D):
        |(a, b, c, d), word| group(value::TUPLE, (a, (b, (c, (d, ())))), word);
}
