//! `println!` and the panics that carry values.

use wavesmith_device::prelude::*;
use wavesmith_device::{assert, assert_eq, assert_ne, dbg, panic, print, println};

/// Calls `$print!` with many formats, so that the host can give the same ones to `std`.
#[macro_export]
macro_rules! many_formats {
    ($print:ident, $integer:expr, $float:expr, $list:expr) => {{
        let (n, x, list): (i32, f64, &[u16]) = ($integer, $float, $list);
        let (width, digits, small) = (list.len() + 6, list.len(), x as f32);
        let huge = i128::from(n) << 70;
        $print!("plain {{text}} é");
        $print!(
            "{n} {n:5} {n:<5}|{n:*^+8} {n:#06x} {n:b} {:#o} {:02X} {huge} {n:e}",
            n as u64,
            n as i8
        );
        $print!("{x} {x:?} {x:8.2} {x:+09.1} {x:e} {x:>12.3E} {small} {small:?} {small:#<9.0}");
        $print!("{x:width$.digits$} {:.*} {1:02$} {named:}>4}", digits, x, width, named = n as u8);
        $print!(
            "{:5} {:>3} {1:?} {:6.2}|{2:?} {:p}",
            n > 0,
            'é',
            "a \"long\" text",
            n as usize as *const u8
        );
        $print!("{list:?} {list:4x?} {:.1?} {:?}", [[x, 1.0]; 2], (n, list.first(), 1..digits));
        $print!("{:#?} {:?}", (list, Some(x)), wavesmith_device::Dim3::from((digits, 2)));
        let z = wavesmith_device::Complex::new(small, -small);
        $print!("{z} {z:.2} {z:?} {}", wavesmith_device::f16::from_f32(small));
    }};
}

/// [`many_formats!`], once.
#[kernel(workgroup = 1)]
pub fn formats(integer: i32, float: f64, list: &[u16]) {
    many_formats!(println, integer, float, list);
}

/// Each work-item whose number is a multiple of `step` prints it.
#[kernel(workgroup = 96)]
pub fn roll_call(step: usize, padding: &[u8]) {
    let me = work_item::global_rank();
    if me.is_multiple_of(step) {
        println!("{me} {padding:?}");
    }
}

/// The line of the `dbg!` in [`pieces`].
pub const DBG_LINE: u32 = line!() + 8;

/// Prints a line in parts.
#[kernel(workgroup = 1)]
pub fn pieces(x: u32) {
    print!("a");
    print!("{}", x + 1);
    println!();
    dbg!(x * 2);
}

/// The line of the first arm in [`fail`].
pub const FIRST_FAILURE_LINE: u32 = line!() + 10;

/// Prints, then fails in one of several ways in the work-items whose element is not zero.
#[kernel(workgroup = 128)]
pub fn fail(how: u32, x: &[i32], out: Disjoint<i32>) {
    for (i, out) in out {
        if i == 0 {
            println!("before");
        }
        match how {
            0 => assert!(x[i] == 0, "element {i} is {:+}", x[i]),
            1 => assert_eq!(x[i], 0),
            2 => assert_ne!((x[i] != 0, 1.5), (true, 1.5), "at {i}"),
            3 if x[i] != 0 => panic!("no {{values}}"),
            4 if x[i] != 0 => panic!("all of {x:?}"),
            5 => assert!(x[i] == 0),
            6 => core::assert_eq!(x[i], 0),
            _ => {}
        }
        *out = 1;
    }
}
