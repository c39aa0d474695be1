//! Runs of neighbouring elements that a work-item moves with one access.

use crate::MAX_INPUTS;
use bytemuck::Zeroable;
use core::hint::select_unpredictable;
use wavesmith_device::memory::load_nontemporal;
use wavesmith_device::prelude::*;

/// The most elements in a chunk, if the largest of them has `size` bytes.
pub(crate) const fn width(size: usize, limit: usize) -> usize {
    assert!(matches!(size, 1 | 2 | 4 | 8 | 16), "an array's elements have 1, 2, 4, 8 or 16 bytes");
    if 16 / size < limit { 16 / size } else { limit }
}

/// How the chunks of an operand lie in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Mode {
    /// Not at all: the chunk that the work-item holds is right already.
    Held,
    /// Aligned to their size.
    Aligned,
    /// Aligned only as their elements are.
    Unaligned,
    /// As one element, which stands for all.
    Repeated,
    /// As elements that lie evenly apart, of which some may be missing.
    Spaced,
}

/// Whether the GPU moves an [`Unaligned`](Mode::Unaligned) chunk with one access.
pub(crate) const JOINS_UNALIGNED: bool = !cfg!(target_arch = "nvptx64");

/// A chunk of one input.
#[derive(Clone, Copy)]
pub struct Source {
    pub(crate) start: *const u8,
    pub(crate) offset: isize,
    pub(crate) mode: Mode,
    /// Whether an aligned chunk is loaded non-temporally.
    pub(crate) is_streamed: bool,
    /// The distance between elements that are not neighbours, and how many there are. The last
    /// stands in for those that are missing.
    pub(crate) step: isize,
    pub(crate) count: u32,
}

impl Source {
    #[inline]
    pub(crate) fn aligned(start: *const u8, offset: isize) -> Self {
        Self { start, offset, mode: Mode::Aligned, is_streamed: false, step: 1, count: u32::MAX }
    }
}

/// Calls `body` for each place in a chunk, with a copy of its code for each.
#[inline]
pub(crate) fn each_place(width: usize, mut body: impl FnMut(usize)) {
    let mut place = 0;
    while place < width {
        tuning::unroll();
        body(place);
        place += 1;
    }
}

/// Which side of a copy is non-temporal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Streamed {
    Neither,
    Load,
    Store,
}

/// A whole chunk.
#[inline]
pub(crate) fn load<T: Element>(from: &Wide<T>, is_streamed: bool) -> Wide<T> {
    if !is_streamed {
        return from.load();
    }
    // SAFETY: every `Wide` has the same layout, and the bytes are those of `T`s.
    unsafe {
        let bits = load_nontemporal(&*core::ptr::from_ref(from).cast::<Wide<u32>>());
        (&raw const bits).cast::<Wide<T>>().read()
    }
}

/// Copies `bytes`, a power of two up to 16, with one access.
///
/// # Safety
/// Both addresses are valid for that many bytes, and aligned to it.
#[inline]
unsafe fn copy_aligned(bytes: usize, from: *const u8, to: *mut u8, streamed: Streamed) {
    #[inline]
    unsafe fn stream<T: Element + Pod>(from: *const u8, to: *mut u8, streamed: Streamed) {
        // SAFETY: the caller's promise.
        unsafe {
            match streamed {
                Streamed::Load => to.cast::<T>().write(load_nontemporal(&*from.cast::<T>())),
                _ => (*to.cast::<Slot<T>>()).set_nontemporal(from.cast::<T>().read()),
            }
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            // Narrower chunks share their lines with other accesses.
            4 if streamed != Streamed::Neither => stream::<u32>(from, to, streamed),
            8 if streamed != Streamed::Neither => stream::<u64>(from, to, streamed),
            16 if streamed != Streamed::Neither => stream::<Wide<u32>>(from, to, streamed),
            1 => to.write(from.read()),
            2 => to.cast::<u16>().write(from.cast::<u16>().read()),
            4 => to.cast::<u32>().write(from.cast::<u32>().read()),
            8 => to.cast::<u64>().write(from.cast::<u64>().read()),
            _ => (*to.cast::<Wide<u32>>()).store((*from.cast::<Wide<u32>>()).load()),
        }
    }
}

/// Copies elements one by one. The compiler joins the accesses where the hardware allows it.
///
/// # Safety
/// `to` is valid for `width` elements, and `from` for as many `step` apart.
#[inline]
unsafe fn copy_each<T: Copy>(width: usize, from: *const T, step: usize, to: *mut T) {
    // SAFETY: the caller's promise.
    each_place(width, |place| unsafe { to.add(place).write(from.add(place * step).read()) });
}

/// Replaces the first `width` elements of `chunk`.
///
/// # Safety
/// `source` truly describes that many `T`s.
#[inline]
pub(crate) unsafe fn read<T: Element>(chunk: &mut Wide<T>, source: Source, width: usize) {
    let from = source.start.cast::<T>().wrapping_offset(source.offset);
    let to = core::ptr::from_mut(chunk).cast::<T>();
    let streamed = if source.is_streamed { Streamed::Load } else { Streamed::Neither };
    // SAFETY: the caller's promise.
    unsafe {
        match source.mode {
            Mode::Held => {}
            Mode::Aligned => copy_aligned(width * size_of::<T>(), from.cast(), to.cast(), streamed),
            Mode::Unaligned if JOINS_UNALIGNED => copy_each(width, from, 1, to),
            Mode::Repeated => copy_each(width, from, 0, to),
            // With no branches, the loads overlap.
            Mode::Unaligned | Mode::Spaced => each_place(width, |place| {
                let steps = (place as u32).min(source.count.wrapping_sub(1)) as isize;
                to.add(place).write(from.offset(steps.wrapping_mul(source.step)).read());
            }),
        }
    }
}

/// Stores the first `width` elements of `chunk`.
///
/// # Safety
/// `to` is valid for them, and aligned to their total size.
#[inline]
pub(crate) unsafe fn write<T: Element>(chunk: Wide<T>, to: *mut T, width: usize) {
    let from = (&raw const chunk).cast();
    // SAFETY: the caller's promise.
    unsafe { copy_aligned(width * size_of::<T>(), from, to.cast(), Streamed::Neither) }
}

/// Stores the first `count` elements of `chunk`, `step` apart.
///
/// # Safety
/// `to` is valid for them, and they lie as `mode` says.
#[inline]
pub(crate) unsafe fn write_as<T: Element>(
    mode: Mode,
    chunk: Wide<T>,
    (to, step): (*mut T, isize),
    count: u32,
    width: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        match mode {
            Mode::Aligned => write(chunk, to, width),
            Mode::Unaligned if JOINS_UNALIGNED => {
                copy_each(width, (&raw const chunk).cast(), 1, to)
            }
            _ if count as usize == width => each_place(width, |place| {
                to.offset(place as isize * step).write(get(&chunk, place));
            }),
            _ => each_place(width - 1, |place| {
                if (place as u32) < count {
                    to.offset(place as isize * step).write(get(&chunk, place));
                }
            }),
        }
    }
}

/// [`write`], non-temporally.
///
/// # Safety
/// As for [`write`].
#[inline]
pub(crate) unsafe fn stream<T: Element>(chunk: Wide<T>, to: *mut T, width: usize) {
    let from = (&raw const chunk).cast();
    // SAFETY: the caller's promise.
    unsafe { copy_aligned(width * size_of::<T>(), from, to.cast(), Streamed::Store) }
}

/// One element, without the bounds check that would have to be compiled and then removed.
#[inline]
pub(crate) fn get<T: Element>(chunk: &Wide<T>, index: usize) -> T {
    // SAFETY: a `Wide` is `LEN` elements.
    unsafe { core::ptr::from_ref(chunk).cast::<T>().add(index % Wide::<T>::LEN).read() }
}

/// The counterpart of [`get`].
#[inline]
pub(crate) fn set<T: Element>(chunk: &mut Wide<T>, index: usize, value: T) {
    // SAFETY: a `Wide` is `LEN` elements.
    unsafe { core::ptr::from_mut(chunk).cast::<T>().add(index % Wide::<T>::LEN).write(value) }
}

/// Moves each of the first `width` elements down by one place, and puts `last` after them.
#[inline]
pub(crate) fn shift<T: Element>(chunk: &mut Wide<T>, last: T, width: usize) {
    for index in 1..width {
        tuning::unroll();
        set(chunk, index - 1, get(chunk, index));
    }
    set(chunk, width - 1, last);
}

/// Word by word, as a choice between whole chunks may be made between their addresses.
#[inline]
fn choose<T: Element>(is_first: bool, first: Wide<T>, second: Wide<T>) -> Wide<T> {
    // SAFETY: every `Wide` is four words, and the result has all the words of one of the two.
    unsafe {
        let words = |chunk: Wide<T>| (&raw const chunk).cast::<[u32; 4]>().read();
        let ([a, b, c, d], [e, f, g, h]) = (words(first), words(second));
        let pick = |first, second| select_unpredictable(is_first, first, second);
        core::mem::transmute_copy::<[u32; 4], _>(&[pick(a, e), pick(b, f), pick(c, g), pick(d, h)])
    }
}

/// A tuple of one to four elements: what a map or a map-reduce is given at each position.
pub trait Inputs: sealed::Tuple {}

impl<T: sealed::Tuple> Inputs for T {}

pub(crate) mod sealed {
    use super::{MAX_INPUTS, Source, Wide};

    pub trait Tuple: Copy {
        /// A chunk of each input.
        type Chunks: Copy;
        /// The same, filled up to four with `()`.
        type Padded;
        /// The sizes of the first input's elements, and of the largest.
        const FIRST: usize;
        const LARGEST: usize;

        fn zeros() -> Self::Chunks;
        /// # Safety
        /// The bytes must be valid elements.
        unsafe fn from_bits(bits: &[Wide<u32>; MAX_INPUTS]) -> Self::Chunks;
        /// # Safety
        /// As for [`super::read`].
        unsafe fn read(chunks: &mut Self::Chunks, source: impl Fn(usize) -> Source, width: usize);
        fn get(chunks: &Self::Chunks, index: usize) -> Self;
        fn shift(chunks: &mut Self::Chunks, width: usize);
        /// The chunks of `new` for the inputs that `change`, and else those of `old`.
        fn update(
            old: Self::Chunks,
            new: Self::Chunks,
            change: impl Fn(usize) -> bool,
        ) -> Self::Chunks;
    }
}

macro_rules! tuple {
    ($($type:ident $field:tt),*; $($filler:ty),*) => {
        impl<$($type: Element),*> sealed::Tuple for ($($type,)*) {
            type Chunks = ($(Wide<$type>,)*);
            type Padded = ($($type,)* $($filler,)*);
            const FIRST: usize = size_of::<A>();
            const LARGEST: usize = 1 << (0 $(| size_of::<$type>())*).ilog2();

            #[inline]
            fn zeros() -> Self::Chunks {
                ($(Wide::<$type>::zeroed(),)*)
            }

            #[inline]
            unsafe fn from_bits(bits: &[Wide<u32>; MAX_INPUTS]) -> Self::Chunks {
                // SAFETY: every `Wide` has the same layout, and the caller vouches for the bytes.
                unsafe { ($((&raw const bits[$field]).cast::<Wide<$type>>().read(),)*) }
            }

            #[inline]
            unsafe fn read(
                chunks: &mut Self::Chunks,
                source: impl Fn(usize) -> Source,
                width: usize,
            ) {
                // SAFETY: the caller's promise.
                unsafe { $(read(&mut chunks.$field, source($field), width);)* }
            }

            #[inline]
            fn get(chunks: &Self::Chunks, index: usize) -> Self {
                ($(get(&chunks.$field, index),)*)
            }

            #[inline]
            fn shift(chunks: &mut Self::Chunks, width: usize) {
                $(shift(&mut chunks.$field, $type::zeroed(), width);)*
            }

            #[inline]
            fn update(
                old: Self::Chunks,
                new: Self::Chunks,
                change: impl Fn(usize) -> bool,
            ) -> Self::Chunks {
                ($(choose(change($field), new.$field, old.$field),)*)
            }
        }
    };
}
tuple!(A 0; (), (), ());
tuple!(A 0, B 1; (), ());
tuple!(A 0, B 1, C 2; ());
tuple!(A 0, B 1, C 2, D 3;);
