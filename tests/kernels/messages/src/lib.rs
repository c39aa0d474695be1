//! Kernels that panic through `core`'s own macros and methods, with values of many types.

#![no_std]
#![allow(missing_docs, dead_code)]

mod types;

use core::fmt::{Debug, Display};
use types::*;

/// A kernel's name, and what each of its work-items does. That panics unless the number is 0.
pub type Case = (&'static str, fn(u32, &[u16]));

macro_rules! cases {
    ($list:ident: $($name:ident: |$n:ident, $items:pat_param| $body:expr;)*) => {
        $(pub mod $name {
            #[allow(unused_imports)]
            use super::*;
            use wavesmith_device::prelude::*;

            pub fn run($n: u32, $items: &[u16]) {
                _ = $body;
            }

            #[kernel(workgroup = 64)]
            pub fn $name(numbers: &[u32], items: &[u16]) {
                grid::stride(numbers.len()).for_each(|i| run(numbers[i], items));
            }
        })*
        pub const $list: &[Case] = &[$((stringify!($name), $name::run)),*];
    };
}

cases! { WHOLE:
    numbers: |n, _| assert!(n == 0, "{n} {n:>+9} {:#06x} {:08.3} {:e} {:?}", n as i8, n as f32 / 7.0, i128::from(n) << 70, f64::from(n));
    counts: |n, items| assert!(n == 0, "{:w$.p$}|{n:é^w$x?}|{0:.*}", f64::from(n).recip(), 2, w = items.len() + 4, p = n as usize % 5);
    texts: |n, _| assert!(n == 0, "{:?} {:>7.3} {} {:3} {:?}", NAMES[n as usize % 3], NAMES[n as usize % 2], n > 9, 'é', char::from(n as u8));
    equal: |n, _| assert_eq!(n, 0);
    unequal: |n, items| assert_ne!((n != 0, 1.5), (true, 1.5), "of {} at {n}", items.len());
    unwrapped: |n, _| u8::try_from(u64::from(n) << 8).unwrap();
    expected: |n, _| (n == 0).then_some(()).expect(NAMES[n as usize % 3]);
    failed: |n, _| Shape::check(n).expect("a shape");
    not_failed: |n, _| if n == 0 { Err(()) } else { Ok(Point::new(n)) }.unwrap_err();
    structs: |n, _| assert!(n == 0, "{:?} {:5.1?}", Many::new(n), Some((Point::new(n), Unit)));
    pretty: |n, _| assert!(n == 0, "{:#?} {:#x?}", Many::new(n), Table(n));
    builders: |n, _| assert!(n == 0, "{:?}", Table(n));
    displayed: |n, _| assert!(n == 0, "{0} {0:#} {0:>3}", Point::new(n));
    nested: |n, _| assert!(n == 0, "<{}>", format_args!("{n}: {}", format_args!("{:?}", n..=n + 1)));
    slices: |n, items| assert_eq!(&items[..n as usize % 4], &[][..], "{:x?}", items.first());
    short_arrays: |n, _| assert_eq!([n, n * 2, n / 3], [0; 3]);
    long_arrays: |n, _| assert!(n == 0, "{:?}", core::array::from_fn::<_, 40, _>(|i| n * i as u32));
    digests: |n, _| assert!(n == 0, "{}", Digest(core::array::from_fn(|i| (n >> (i % 24)) as u8)));
    local_text: |n, _| assert!(n == 0, "{}", Letters(core::array::from_fn(|i| b'a' + (n >> i & 15) as u8)));
    trait_objects: |n, _| assert!(n == 0, "{:?} {}", &Point::new(n) as &dyn Debug, &n as &dyn Display);
    from_core: |n, items| [0; 3][..n as usize % 3].copy_from_slice(&items[..0]);
    text_from: |n, _| NAMES[0][if n % 2 == 1 { 3 + n as usize % 3 * 4 } else { n as usize }..].len();
    text_between: |n, _| NAMES[0][n.min(4) as usize..if n > 99 { 7 } else { 3 * n.min(1) as usize }].len();
    through_a_helper: |n, _| if n != 0 { fail(format_args!("{n:#b}")) };
    not_reached: |n, _| match n { 0 => {} _ => unreachable!("{n} is {:?}", Shape::new(n)) };
    ours: |n, _| wavesmith_device::assert_eq!(Point::new(n), Point::new(0), "{:?}", Shape::new(n));
}

cases! { CUT:
    chosen_at_run_time: |n, _| assert!(n == 0, "{n} is {:?}", [&Unit as &dyn Debug, &1.5][n as usize % 2]);
    failing: |n, _| assert!(n == 0, "{n} is {} and more", Failing(n));
    endless: |n, _| assert!(n == 0, "{n} is {}", Countdown(n));
}

const NAMES: [&str; 3] = ["naïve", "a \"b\"\n", ""];

#[cold]
#[inline(never)]
fn fail(message: core::fmt::Arguments<'_>) -> ! {
    panic!("helper: {message}")
}

/// Panics in every work-item.
#[wavesmith_device::kernel(workgroup = 64)]
pub fn always(items: &[u16]) {
    panic!("{} has {items:?}", wavesmith_device::work_item::global_rank());
}
