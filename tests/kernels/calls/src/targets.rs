//! Pointers that travel through memory, where only the flow of values tells their targets.

use crate::mix;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use wavesmith_device::prelude::*;

cases!(shuffled_roots, shuffled_bits, in_an_enum, as_an_integer, many_kinds_of_node);

type Step = fn(u64) -> u64;

fn shuffled(mut steps: [Step; 3], x: u64) -> u64 {
    steps.swap(x as usize % 3, 1);
    steps[(x >> 2) as usize & 1](x)
}

fn shuffled_roots(x: u64) -> u64 {
    shuffled([|x| Float::sqrt((x % 4096 * (x % 4096)) as f32) as u64, |x| x + 1, |x| x / 3], x >> 1)
}

/// It has no square root, unless it is given the targets of [`shuffled_roots`].
fn shuffled_bits(x: u64) -> u64 {
    shuffled([u64::reverse_bits, u64::swap_bytes, |x| !x], x)
}

/// The variants overlap, so a copy can move the pointer as two other fields.
fn in_an_enum(x: u64) -> u64 {
    #[derive(Clone, Copy)]
    enum Action {
        Call(Step),
        Mix(u32, u32, f32),
    }
    let mut actions =
        [Action::Call(|x| x >> 3), Action::Mix(1, x as u32, 2.0), Action::Call(|x| x << 5)];
    actions.rotate_left(x as usize % 3);
    match actions[0] {
        Action::Call(step) => step(x),
        Action::Mix(a, b, c) => mix(u64::from(a ^ b), c as u64),
    }
}

fn as_an_integer(x: u64) -> u64 {
    let steps: [Step; 2] = [|x| x ^ 77, |x| x.rotate_left(9)];
    let hidden = steps.map(|step| step as usize ^ x as usize);
    let address = core::hint::black_box(hidden[x as usize & 1]) ^ x as usize;
    // SAFETY: it is the address of one of `steps` again.
    unsafe { core::mem::transmute::<*const (), Step>(address as *const ())(x) }
}

static CHOSEN: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];

pub const LEFT_BEHIND: [Step; 2] = [|x| mix(x, 3), |x| x % 1000];

#[kernel(workgroup = 1)]
pub fn leave_a_pointer(which: u32) {
    let address = LEFT_BEHIND[which as usize] as usize;
    CHOSEN[0].store(address as u32, Relaxed);
    CHOSEN[1].store((address >> 32) as u32, Relaxed);
}

/// # Safety
/// [`leave_a_pointer`] has run.
#[kernel(workgroup = 64)]
pub unsafe fn call_what_was_left(values: Disjoint<u64>) {
    let address = CHOSEN[0].load(Relaxed) as usize | (CHOSEN[1].load(Relaxed) as usize) << 32;
    // SAFETY: the caller's promise.
    let step = unsafe { core::mem::transmute::<*const (), Step>(address as *const ()) };
    for (_, value) in values {
        *value = step(*value);
    }
}

pub trait Node: Sync {
    fn value(&self, x: u64, depth: u32) -> u64;
}

struct Kind<const N: u64>;

impl<const N: u64> Node for Kind<N> {
    fn value(&self, x: u64, depth: u32) -> u64 {
        let Some(depth) = depth.checked_sub(1) else { return mix(x, N) };
        let left = node(x).value(mix(x, N), depth); // overflows
        mix(left, node(left).value(x ^ N, depth / 2))
    }
}

macro_rules! kinds {
    ($($n:literal)*) => { [$(&Kind::<$n>),*] };
}

pub fn node(x: u64) -> &'static dyn Node {
    static ALL: [&dyn Node; 24] =
        kinds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
    ALL[(x % 24) as usize]
}

/// Each of 24 functions calls any of the 24 twice.
fn many_kinds_of_node(x: u64) -> u64 {
    node(x).value(x, x as u32 % 4)
}

#[kernel(workgroup = 64, stack = 256)]
pub fn nodes_too_deep(values: Disjoint<u64>) {
    for (_, value) in values {
        *value = node(*value).value(*value, 1000);
    }
}
