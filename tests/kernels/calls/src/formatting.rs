//! `core::fmt` itself, writing into a buffer.

use crate::{digest, mix};
use core::fmt::{self, Write};
use wavesmith_device::{kernel, println, work_item};

cases!(integers, floats, derived, pretty, recursive_type, cut_short);

struct Buffer<const N: usize>([u8; N], usize);

impl<const N: usize> Write for Buffer<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.0.get_mut(self.1..self.1 + text.len()).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.1 += text.len();
        Ok(())
    }
}

fn written<const N: usize>(text: fmt::Arguments<'_>) -> u64 {
    let mut buffer = Buffer([0; N], 0);
    let fits = buffer.write_fmt(text).is_ok();
    mix(digest(buffer.0[..buffer.1].iter().copied()), fits.into())
}

fn integers(x: u64) -> u64 {
    let (small, wide, width) = (x as i8, u128::from(x) * u128::from(x), x as usize % 12);
    written::<200>(format_args!("{x} {small:+05} {wide:é^44} {x:#x} {small:>width$b}"))
}

fn floats(x: u64) -> u64 {
    let (any, small) = (f64::from_bits(x), x as i16 as f32 / 64.0);
    written::<200>(format_args!("{any:e} {small} {small:8.2} {:?}", f32::from_bits(x as u32)))
}

#[derive(Debug)]
#[allow(dead_code)]
pub enum Kind {
    Plain,
    Pair(i16, char),
    Named { text: &'static str, flag: Option<bool> },
}

#[derive(Debug)]
#[allow(dead_code)]
pub struct Particle {
    id: u32,
    place: [i8; 2],
    kind: Kind,
}

pub fn particle(x: u64) -> Particle {
    let kind = match x % 3 {
        0 => Kind::Plain,
        1 => Kind::Pair(x as i16, ['\n', 'ß', '\u{301}'][(x >> 8) as usize % 3]),
        _ => Kind::Named { text: "a \"b\"\t☕", flag: (x & 8 == 0).then_some(x & 16 == 0) },
    };
    Particle { id: x as u32, place: [x as i8, -3], kind }
}

fn derived(x: u64) -> u64 {
    written::<200>(format_args!("{:?}", particle(x)))
}

fn pretty(x: u64) -> u64 {
    written::<400>(format_args!("{:#x?}", (particle(x), 1..x % 5)))
}

fn recursive_type(x: u64) -> u64 {
    #[derive(Debug)]
    #[allow(dead_code)]
    struct Chain<'a>(u8, Option<&'a Chain<'a>>);
    let first = Chain(x as u8, None);
    let second = Chain(2, (x & 1 == 0).then_some(&first));
    written::<200>(format_args!("{:?}", Chain(3, (x & 6 != 0).then_some(&second))))
}

fn cut_short(x: u64) -> u64 {
    written::<40>(format_args!("{:?} and {:?}", x % 1000, particle(x).kind))
}

/// Calls itself, so its message is made in recursive code.
pub fn descend(x: u64, depth: u32) -> u64 {
    assert!(depth < 3, "{:?} is at depth {depth}", particle(x));
    if x.is_multiple_of(2) { x } else { descend(x / 2, depth + 1) ^ descend(x / 4, depth) }
}

#[kernel(workgroup = 64)]
pub fn print_any_type(seeds: &[u64]) {
    if let Some(&x) = seeds.get(work_item::rank()) {
        println!("{:?} {:>9} {}", particle(x), core::net::Ipv4Addr::from(x as u32), descend(x, 0));
    }
}
