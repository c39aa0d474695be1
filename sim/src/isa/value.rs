//! The types that instruction closures take and return, and the loop that runs one over 32 lanes.

use super::mode::Mode;
use super::registers::{FLAG_ROW, Row};
use half::f16;
use std::marker::PhantomData;

/// How an operand is read or written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    B16,
    F16,
    B32,
    F32,
    B64,
    /// Like `B64`, but a 32-bit literal is sign-extended.
    I64,
    F64,
    /// The lane's bit of a mask; SCC in a scalar instruction.
    Flag,
    /// The lane's number. It is no operand in the text.
    Lane,
    /// See [`Controls`]. They are no operand either.
    Controls,
}

impl Type {
    #[inline(always)]
    pub(crate) const fn bits(self) -> u32 {
        match self {
            Self::B16 | Self::F16 => 16,
            Self::B64 | Self::I64 | Self::F64 => 64,
            Self::B32 | Self::F32 | Self::Flag | Self::Lane | Self::Controls => 32,
        }
    }

    #[inline(always)]
    pub(crate) const fn is_wide(self) -> bool {
        self.bits() == 64
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

/// The number of the lane that a closure is running for.
#[derive(Clone, Copy)]
pub(crate) struct Lane(pub(crate) u32);

/// The modifiers of an instruction that applies them itself: the truth table of `bitop3`, or three
/// bits each for `neg_lo`, `neg_hi`, `op_sel` and the inverse of `op_sel_hi`, and then the seed.
#[derive(Clone, Copy)]
pub(crate) struct Controls(pub(crate) u32);

impl Controls {
    #[inline(always)]
    pub(crate) fn negates(self, source: u32, half: u32) -> bool {
        self.0 >> (3 * half + source) & 1 != 0
    }

    pub(crate) fn seed(self) -> u32 {
        self.0 >> 12
    }

    /// A packed source with its halves chosen.
    #[inline(always)]
    pub(crate) fn select(self, source: u32, word: u32) -> u32 {
        let moved = |first: u32| word.rotate_left(16 * (self.0 >> (first + source) & 1));
        moved(6) & 0xffff | moved(9) & !0xffff
    }
}

/// A type that a closure can take.
pub(crate) trait Value: Copy + 'static {
    const TYPE: Type;
    fn decode(bits: u64) -> Self;
}

/// A type that a closure can return: a value, a flag, or both.
pub(crate) trait Outcome: 'static {
    const VALUE: Option<Type>;
    const FLAG: bool;
    fn encode(self) -> (u64, bool);
}

macro_rules! values {
    ($($type:ty: $kind:ident, $decode:expr, $encode:expr;)*) => {$(
        impl Value for $type {
            const TYPE: Type = Type::$kind;
            #[inline(always)]
            fn decode(bits: u64) -> Self {
                $decode(bits as _)
            }
        }

        impl Outcome for $type {
            const VALUE: Option<Type> = Some(Type::$kind);
            const FLAG: bool = false;
            #[inline(always)]
            fn encode(self) -> (u64, bool) {
                ($encode(self).into(), false)
            }
        }
    )*};
}

values! {
    u16: B16, std::convert::identity::<u16>, u64::from;
    i16: B16, u16::cast_signed, i16::cast_unsigned;
    f16: F16, f16::from_bits, f16::to_bits;
    u32: B32, std::convert::identity::<u32>, u64::from;
    i32: B32, u32::cast_signed, i32::cast_unsigned;
    f32: F32, f32::from_bits, f32::to_bits;
    u64: B64, std::convert::identity::<u64>, u64::from;
    i64: I64, u64::cast_signed, i64::cast_unsigned;
    f64: F64, f64::from_bits, f64::to_bits;
}

impl Value for bool {
    const TYPE: Type = Type::Flag;
    #[inline(always)]
    fn decode(bits: u64) -> Self {
        bits as u32 != 0
    }
}

impl Value for Lane {
    const TYPE: Type = Type::Lane;
    #[inline(always)]
    fn decode(bits: u64) -> Self {
        Self(bits as u32)
    }
}

impl Value for Controls {
    const TYPE: Type = Type::Controls;
    #[inline(always)]
    fn decode(bits: u64) -> Self {
        Self(bits as u32)
    }
}

impl Value for Mode {
    const TYPE: Type = Type::Controls;
    fn decode(bits: u64) -> Self {
        Self(bits as u32)
    }
}

impl Outcome for bool {
    const VALUE: Option<Type> = None;
    const FLAG: bool = true;
    #[inline(always)]
    fn encode(self) -> (u64, bool) {
        (0, self)
    }
}

impl<T: Outcome> Outcome for (T, bool) {
    const VALUE: Option<Type> = T::VALUE;
    const FLAG: bool = true;
    #[inline(always)]
    fn encode(self) -> (u64, bool) {
        (self.0.encode().0, self.1)
    }
}

/// The types of a closure's arguments and results.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Signature {
    pub(crate) sources: &'static [Type],
    pub(crate) result: Option<Type>,
    pub(crate) flag: bool,
}

/// A closure of one to four [`Value`]s that returns an [`Outcome`].
pub(crate) trait Closure<Arguments>: Send + Sync + 'static {
    const SIGNATURE: Signature;
    fn call(&self, sources: [u64; 4]) -> (u64, bool);
}

macro_rules! closures {
    ($(($($argument:ident $index:tt),*))*) => {$(
        impl<F, R: Outcome, $($argument: Value),*> Closure<($($argument,)*)> for F
        where
            F: Fn($($argument),*) -> R + Send + Sync + 'static,
        {
            const SIGNATURE: Signature =
                Signature { sources: &[$($argument::TYPE),*], result: R::VALUE, flag: R::FLAG };

            #[inline(always)]
            fn call(&self, sources: [u64; 4]) -> (u64, bool) {
                self($($argument::decode(sources[$index])),*).encode()
            }
        }
    )*};
}

closures!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// A closure applied to one lane.
pub(crate) type LaneFn = dyn Fn(u64, u64, u64, u64) -> (u64, bool) + Send + Sync;

pub(crate) fn lane_fn<A>(closure: impl Closure<A>) -> Box<LaneFn> {
    Box::new(move |a, b, c, d| closure.call([a, b, c, d]))
}

/// A closure applied to 32 lanes: it reads the rows `sources`, and writes `result` and the flag row.
pub(crate) trait RowFn: Send + Sync {
    fn apply(&self, rows: &mut [Row], sources: &[u16; 4], result: u16);
}

pub(crate) fn row_fn<A: 'static, F: Closure<A>>(closure: F) -> Box<dyn RowFn> {
    if crate::simd::is_wide() {
        Box::new(Wide(closure, PhantomData))
    } else {
        Box::new(Narrow(lane_fn(closure), F::SIGNATURE))
    }
}

/// The closure inlined into a loop that the compiler vectorises. Only made if the CPU can run it.
struct Wide<F, A>(F, PhantomData<fn(A)>);

impl<A, F: Closure<A>> RowFn for Wide<F, A> {
    fn apply(&self, rows: &mut [Row], sources: &[u16; 4], result: u16) {
        // SAFETY: `row_fn` checked the CPU.
        unsafe { self.apply_wide(rows, sources, result) }
    }
}

impl<A, F: Closure<A>> Wide<F, A> {
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi2,lzcnt,popcnt"))]
    unsafe fn apply_wide(&self, rows: &mut [Row], sources: &[u16; 4], result: u16) {
        let (a, b) = (Input::new::<A, F, 0>(rows, sources), Input::new::<A, F, 1>(rows, sources));
        let (c, d) = (Input::new::<A, F, 2>(rows, sources), Input::new::<A, F, 3>(rows, sources));
        let (mut low, mut high, mut flags) = ([0; 32], [0; 32], [0; 32]);
        let mut lane = 0;
        while lane < 32 {
            let (value, flag) = self.0.call([a.get(lane), b.get(lane), c.get(lane), d.get(lane)]);
            (low[lane], high[lane]) = (value as u32, (value >> 32) as u32);
            flags[lane] = if flag { u32::MAX } else { 0 };
            lane += 1;
        }
        if const { F::SIGNATURE.result.is_some() } {
            rows[usize::from(result)].0 = low;
        }
        if const { matches!(F::SIGNATURE.result, Some(kind) if kind.is_wide()) } {
            rows[usize::from(result) + 1].0 = high;
        }
        if const { F::SIGNATURE.flag } {
            rows[usize::from(FLAG_ROW)].0 = flags;
        }
    }
}

/// The low and high words of one source.
struct Input<'a>(&'a [u32; 32], &'a [u32; 32]);

impl<'a> Input<'a> {
    #[inline(always)]
    fn new<A, F: Closure<A>, const N: usize>(rows: &'a [Row], sources: &[u16; 4]) -> Self {
        let row = usize::from(sources[N]);
        if const { N >= F::SIGNATURE.sources.len() } {
            Self(&[0; 32], &[0; 32])
        } else if const { N < F::SIGNATURE.sources.len() && F::SIGNATURE.sources[N].is_wide() } {
            Self(&rows[row].0, &rows[row + 1].0)
        } else {
            Self(&rows[row].0, &[0; 32])
        }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> u64 {
        self.0[lane] as u64 | (self.1[lane] as u64) << 32
    }
}

/// One shared loop for older CPUs, which keeps the crate quick to compile.
struct Narrow(Box<LaneFn>, Signature);

impl RowFn for Narrow {
    fn apply(&self, rows: &mut [Row], sources: &[u16; 4], result: u16) {
        apply_by_lane(&*self.0, self.1, rows, sources, result, 0);
    }
}

/// As [`RowFn::apply`]. A closure with an argument more than its signature gets `mode` there.
#[inline(never)]
#[expect(clippy::needless_range_loop, reason = "a lane is a column of several rows")]
pub(crate) fn apply_by_lane(
    run: &LaneFn,
    signature: Signature,
    rows: &mut [Row],
    sources: &[u16; 4],
    result: u16,
    mode: u32,
) {
    for lane in 0..32 {
        let mut values = [mode.into(); 4];
        for ((value, kind), &row) in values.iter_mut().zip(signature.sources).zip(sources) {
            let high = if kind.is_wide() { rows[usize::from(row) + 1][lane] } else { 0 };
            *value = u64::from(rows[usize::from(row)][lane]) | u64::from(high) << 32;
        }
        let (value, flag) = run(values[0], values[1], values[2], values[3]);
        for word in 0..signature.result.map_or(0, |kind| 1 + usize::from(kind.is_wide())) {
            rows[usize::from(result) + word][lane] = (value >> (32 * word)) as u32;
        }
        rows[usize::from(FLAG_ROW)][lane] = if flag { u32::MAX } else { 0 };
    }
}
