//! Data-parallel primitives: fixed patterns in which lanes read each other's registers, usually as
//! part of the instruction that uses the value. AMD only.
//!
//! A *row* is 16 lanes, and a *bank* is 4 lanes of a row. A control with a number out of range
//! fails to compile, and one that the architecture lacks fails the build.
//!
//! ```
//! use wavesmith_device::wave::dpp::{Control, QuadPermute, RowShiftRight};
//!
//! fn with_neighbours(x: f32) -> f32 {
//!     x + RowShiftRight::<1>.read(x, 0.0) + QuadPermute::<1, 0, 3, 2>.read(x, 0.0)
//! }
//! ```

use crate::{arch, words};
use bytemuck::Pod;
pub(crate) use private::{Encoding, Needs};

mod private {
    /// The architectures that have a control.
    #[derive(Clone, Copy)]
    pub enum Needs {
        Nothing,
        Gfx9,
        Rdna,
        NewerThanCdna1,
    }

    /// The fields of the instruction.
    pub trait Encoding {
        const CONTROL: u32;
        const NEEDS: Needs;
        const ROWS: u32 = 0xf;
        const BANKS: u32 = 0xf;
    }
}

/// Says which lane each lane reads.
pub trait Control: Encoding + Copy {
    /// The `value` of this lane's source. A lane gets its own `fallback` if it has no source, its
    /// source is inactive, or it is masked out.
    #[inline]
    #[doc(alias("__builtin_amdgcn_update_dpp", "__builtin_amdgcn_mov_dpp"))]
    fn read<T: Pod>(self, value: T, fallback: T) -> T {
        // Checked here, a bad number is reported at the caller's line.
        let _ = (Self::CONTROL, Self::ROWS, Self::BANKS);
        words::zip(value, fallback, arch::read_dpp::<Self>)
    }

    /// Limits the control to the lanes whose row and bank have their bits set.
    #[inline]
    fn masked<const ROWS: u32, const BANKS: u32>(self) -> Masked<Self, ROWS, BANKS> {
        Masked(self)
    }
}

impl<C: Encoding + Copy> Control for C {}

/// A control limited to some rows and banks; see [`Control::masked`].
#[derive(Debug, Clone, Copy)]
pub struct Masked<C, const ROWS: u32, const BANKS: u32>(C);

impl<C: Encoding, const ROWS: u32, const BANKS: u32> Encoding for Masked<C, ROWS, BANKS> {
    const CONTROL: u32 = C::CONTROL;
    const NEEDS: Needs = C::NEEDS;
    const ROWS: u32 = C::ROWS & within(ROWS, 0, 15, "a DPP row mask has four bits");
    const BANKS: u32 = C::BANKS & within(BANKS, 0, 15, "a DPP bank mask has four bits");
}

const fn within(number: u32, least: u32, most: u32, rule: &'static str) -> u32 {
    assert!(least <= number && number <= most, "{}", rule);
    number
}

const fn in_quad(lane: u32) -> u32 {
    within(lane, 0, 3, "a quad has the lanes 0 to 3")
}

const fn in_row(lane: u32) -> u32 {
    within(lane, 0, 15, "a row has the lanes 0 to 15")
}

const fn distance(lanes: u32) -> u32 {
    within(lanes, 1, 15, "a row shifts or rotates by 1 to 15 lanes")
}

macro_rules! controls {
    ($($(#[$doc:meta])* $name:ident $(<$($number:ident),*>)? = $control:expr, $needs:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy)]
        pub struct $name $(<$(const $number: u32),*>)?;

        impl $(<$(const $number: u32),*>)? Encoding for $name $(<$($number),*>)? {
            const CONTROL: u32 = $control;
            const NEEDS: Needs = Needs::$needs;
        }
    )*};
}

controls! {
    /// In each four lanes, the first reads lane `A` of the four, the second `B`, and so on.
    #[doc(alias = "quad_perm")]
    QuadPermute<A, B, C, D> =
        in_quad(A) | in_quad(B) << 2 | in_quad(C) << 4 | in_quad(D) << 6, Nothing;
    /// Reads the lane `N` above, in the same row.
    #[doc(alias = "row_shl")]
    RowShiftLeft<N> = 0x100 | distance(N), Nothing;
    /// Reads the lane `N` below, in the same row.
    #[doc(alias = "row_shr")]
    RowShiftRight<N> = 0x110 | distance(N), Nothing;
    /// Reads the lane `N` below, wrapping around the row.
    #[doc(alias = "row_ror")]
    RowRotateRight<N> = 0x120 | distance(N), Nothing;
    /// Reverses each row.
    RowMirror = 0x140, Nothing;
    /// Reverses each half of a row.
    RowHalfMirror = 0x141, Nothing;
    /// Reads lane `N` of the row. Not on gfx906, gfx90c and gfx908.
    #[doc(alias = "row_newbcast")]
    RowShare<N> = 0x150 | in_row(N), NewerThanCdna1;
    /// Reads the lane whose number differs in the bits of `N`. RDNA only.
    #[doc(alias = "row_xmask")]
    RowXor<N> = 0x160 | in_row(N), Rdna;
    /// Reads the lane above. CDNA and Vega only.
    #[doc(alias = "wave_shl")]
    WaveShiftLeft = 0x130, Gfx9;
    /// Reads the lane above, wrapping around the wave. CDNA and Vega only.
    #[doc(alias = "wave_rol")]
    WaveRotateLeft = 0x134, Gfx9;
    /// Reads the lane below. CDNA and Vega only.
    #[doc(alias = "wave_shr")]
    WaveShiftRight = 0x138, Gfx9;
    /// Reads the lane below, wrapping around the wave. CDNA and Vega only.
    #[doc(alias = "wave_ror")]
    WaveRotateRight = 0x13c, Gfx9;
    /// Reads the last lane of the row before. Mask out row 0. CDNA and Vega only.
    #[doc(alias = "row_bcast")]
    RowBroadcast15 = 0x142, Gfx9;
    /// Rows 2 and 3 read lane 31. Mask out the others. CDNA and Vega only.
    RowBroadcast31 = 0x143, Gfx9;
}
