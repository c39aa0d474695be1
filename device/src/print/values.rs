//! Compound values as the words of [`crate::abi::value`].

use crate::Dim3;
use crate::abi::value::{self, header};
use crate::number::{Complex, bf16, f16};
use crate::printable::{Encode, List, Printable, counted, printable, scalar};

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
