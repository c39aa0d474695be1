//! Calls whose target differs from lane to lane. None of them recurses.

use crate::mix;
use core::any::Any;
use core::cell::Cell;

cases!(
    chosen_function,
    table,
    table_of_structs,
    returned_function,
    compared_pointers,
    shapes,
    upcast,
    closures,
    any_iterator,
    destructors,
    downcast,
    constant_nesting
);

fn chosen_function(x: u64) -> u64 {
    let pick: fn(u64, u64) -> u64 = if x & 1 == 0 { u64::min } else { u64::max };
    pick(x, 1 << 63)
}

fn table(x: u64) -> u64 {
    static STEPS: [fn(u64) -> u64; 4] = [|x| x ^ 5, |x| x.wrapping_mul(3), |x| x / 7, |x| !x];
    (0..5).fold(x, |value, step| STEPS[(x >> (2 * step)) as usize % 4](value))
}

fn table_of_structs(x: u64) -> u64 {
    type Unary = fn(u32) -> u32;
    static ROWS: [(u8, Option<Unary>, Unary); 3] = [
        (1, Some(u32::swap_bytes), u32::count_ones),
        (2, None, u32::reverse_bits),
        (3, Some(u32::isqrt), u32::leading_zeros),
    ];
    let (tag, first, second) = &ROWS[(x % 3) as usize];
    u64::from(second(first.map_or(x as u32, |first| first(x as u32)))) << 8 | u64::from(*tag)
}

fn returned_function(x: u64) -> u64 {
    struct State(fn(&mut u64) -> Option<State>);
    fn even(x: &mut u64) -> Option<State> {
        *x /= 2;
        (*x > 1).then_some(State(if *x & 1 == 0 { even } else { odd }))
    }
    fn odd(x: &mut u64) -> Option<State> {
        *x = *x * 3 + 1;
        Some(State(even))
    }
    let (mut value, mut state, mut steps) = ((x % 100) | 1, Some(State(odd)), 0);
    while let Some(State(step)) = state {
        (state, steps) = (step(&mut value), steps + 1);
    }
    steps
}

fn compared_pointers(x: u64) -> u64 {
    static ALL: [fn(u64) -> u32; 3] = [u64::count_ones, u64::leading_ones, u64::trailing_zeros];
    let [first, second] = [x % 3, x / 3 % 3].map(|index| ALL[index as usize]);
    u64::from(core::ptr::fn_addr_eq(first, second)) << 32 | u64::from(first(x) + second(x))
}

trait Named {
    fn code(&self) -> u64;
}

trait Shape: Named {
    fn area(&self) -> u64;
    fn edge(&self) -> u64;
    fn grown(&mut self, by: u64) -> [u64; 3] {
        [self.area(), by, self.edge()]
    }
}

struct Square(u64);
struct Oblong(u32, u16);
struct Point;

macro_rules! shape {
    ($type:ty, $code:expr, |$it:pat_param| $area:expr, $edge:expr) => {
        impl Named for $type {
            fn code(&self) -> u64 {
                $code
            }
        }
        impl Shape for $type {
            fn area(&self) -> u64 {
                let $it = self;
                $area
            }
            fn edge(&self) -> u64 {
                let $it = self;
                $edge
            }
        }
    };
}
shape!(Square, 4, |Self(side)| side.wrapping_mul(*side), side.wrapping_mul(4));
shape!(Oblong, 7, |&Self(a, b)| u64::from(a) * u64::from(b), 2 * (u64::from(a) + u64::from(b)));
shape!(Point, 1, |_| 0, 0);

fn shapes(x: u64) -> u64 {
    let all: [&mut dyn Shape; 3] = [&mut Square(x), &mut Oblong(x as u32, 9), &mut Point];
    let shape = &mut *all[(x % 3) as usize];
    shape.grown(x).into_iter().fold(size_of_val(shape) as u64, mix)
}

fn upcast(x: u64) -> u64 {
    let shape: &dyn Shape = if x & 2 == 0 { &Square(x) } else { &Oblong(3, x as u16) };
    let named: &dyn Named = shape;
    mix(named.code(), shape.edge())
}

fn closures(x: u64) -> u64 {
    let (mut sum, mut product) = (0_u64, 1_u64);
    let steps: [&mut dyn FnMut(u64); 2] =
        [&mut |it| sum = sum.wrapping_add(it), &mut |it| product = product.wrapping_mul(it | 1)];
    for bit in 0..9 {
        steps[(x >> bit) as usize & 1](x >> bit);
    }
    mix(sum, product)
}

fn any_iterator(x: u64) -> u64 {
    let (mut up, mut bytes) =
        ((0..x % 9).map(|it| it * it), x.to_le_bytes().into_iter().map(u64::from));
    let items: &mut dyn Iterator<Item = u64> = if x & 16 == 0 { &mut up } else { &mut bytes };
    items.fold(1, mix)
}

fn destructors(x: u64) -> u64 {
    struct Adds<'a>(&'a Cell<u64>, u64);
    impl Drop for Adds<'_> {
        fn drop(&mut self) {
            self.0.set(mix(self.0.get(), self.1));
        }
    }
    trait Anything {}
    impl<T> Anything for T {}
    use core::mem::ManuallyDrop;

    let log = Cell::new(x);
    let all: [&mut ManuallyDrop<dyn Anything + '_>; 3] = [
        &mut ManuallyDrop::new(Adds(&log, 1)),
        &mut ManuallyDrop::new((Adds(&log, 2), Adds(&log, 3))),
        &mut ManuallyDrop::new(7_u8),
    ];
    // SAFETY: nothing uses the value afterwards.
    unsafe { ManuallyDrop::drop(all[(x % 3) as usize]) };
    log.get()
}

fn downcast(x: u64) -> u64 {
    let value: &dyn Any = if x & 4 == 0 { &(x as u32) } else { &(x as i8) };
    value.downcast_ref::<u32>().map_or(1 << 40, |&it| it.into())
}

/// By its types this could recurse. Every target is a constant, though.
fn constant_nesting(x: u64) -> u64 {
    fn twice(step: &dyn Fn(u64) -> u64, x: u64) -> u64 {
        step(step(x))
    }
    twice(&|x| twice(&|x| twice(&|x| mix(x, 1), x), x), x)
}
