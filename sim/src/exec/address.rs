//! Works out each lane's address, and which space it is in.

use crate::code::Address;
use crate::dispatch::SCRATCH_BUFFER;
use crate::isa::registers::{M0, Registers, lanes};
use crate::isa::syntax::{LDS_APERTURE, SCRATCH_APERTURE};
use wavesmith_object::Family;

/// The lanes of an access that go to each space. Those that a buffer's range cuts off are in none.
#[derive(Default)]
pub(super) struct Routes {
    pub(super) global: u64,
    pub(super) lds: u64,
    pub(super) scratch: u64,
}

/// A buffer resource descriptor.
pub(super) struct Buffer {
    pub(super) base: u64,
    pub(super) stride: u64,
    pub(super) records: u64,
    swizzled: bool,
    /// RDNA's `OOB_SELECT`.
    range_check: u32,
}

impl Buffer {
    pub(super) fn read(registers: &Registers, first: u8) -> Self {
        let (words, last) = (registers.pair(first), registers.scalar(first + 3));
        Self {
            base: words & 0xffff_ffff_ffff,
            stride: words >> 48 & 0x3fff,
            records: registers.scalar(first + 2).into(),
            swizzled: words >> 63 != 0 || last & 1 << 23 != 0,
            range_check: last >> 28 & 3,
        }
    }
}

impl Address {
    /// Fills `out` with the address of `bytes` bytes at `offset`, within each lane's space. The
    /// instruction's first bytes are at `first_offset`.
    #[inline(always)]
    pub(super) fn resolve(
        self,
        registers: &Registers,
        (offset, bytes): (i64, u32),
        first_offset: i64,
        family: Family,
        out: &mut [u64; 64],
    ) -> Result<Routes, &'static str> {
        let exec = registers.exec();
        let mut routes = Routes::default();
        match self {
            Self::Pointer { row, flat } => {
                let (low, high) = (registers.read(row), registers.read(row + 1));
                for lane in 0..64 {
                    let pointer = u64::from(low[lane]) | u64::from(high[lane]) << 32;
                    out[lane] = pointer.wrapping_add_signed(offset);
                }
                if flat && high.iter().fold(0, |all, word| all | word) >> 16 != 0 {
                    route_flat(&high, exec, out, &mut routes);
                }
                routes.global = exec & !routes.lds & !routes.scratch;
            }
            Self::Based { base, row } => {
                let base = registers.pair(base).wrapping_add_signed(offset);
                for (out, own) in out.iter_mut().zip(registers.read(row)) {
                    *out = base.wrapping_add(own.into());
                }
                routes.global = exec;
            }
            Self::Lds { row } => {
                wrap(&registers.read(row), offset as u32, out);
                routes.lds = exec;
            }
            Self::LdsByLane { mask, stride } => {
                let own = std::array::from_fn(|lane| lane as u32 * stride);
                wrap(&own, (registers.scalar(M0) & mask).wrapping_add(offset as u32), out);
                routes.lds = exec;
            }
            Self::ByLane { base } => {
                let base = registers.pair(base).wrapping_add_signed(offset);
                *out = std::array::from_fn(|lane| base.wrapping_add(4 * lane as u64));
                routes.global = exec;
            }
            Self::Scratch { base, row } => {
                let own = row.map_or([0; 64], |row| registers.read(row));
                wrap(&own, base.read_word(registers).wrapping_add(offset as u32), out);
                routes.scratch = exec;
            }
            Self::Buffer { descriptor, base, index, offset: own } => {
                let (buffer, base) =
                    (Buffer::read(registers, descriptor), base.read_word(registers));
                let own = own.map_or([0; 64], |row| registers.read(row));
                let moved = buffer.base.wrapping_sub(SCRATCH_BUFFER);
                if moved >> 32 == 0 && buffer.swizzled && index.is_none() {
                    // The scalar offset counts bytes of the whole wave's interleaved scratch.
                    let frame = base.wrapping_add(moved as u32) / registers.wave_size;
                    wrap(&own, frame.wrapping_add(offset as u32), out);
                    routes.scratch = exec;
                } else if buffer.swizzled {
                    return Err("swizzled buffers other than scratch");
                } else {
                    // The later words of an access that starts at -1 do not come round to 3.
                    wrap(&own, first_offset as u32, out);
                    out.iter_mut().for_each(|out| *out += (offset - first_offset) as u64);
                    let indices = index.map(|row| registers.read(row));
                    routes.global =
                        buffer.locate(indices, base, bytes, family.generation() == 9, out) & exec;
                }
            }
        }
        Ok(routes)
    }
}

#[inline(always)]
fn wrap(own: &[u32; 64], common: u32, out: &mut [u64; 64]) {
    for (out, own) in out.iter_mut().zip(own) {
        *out = own.wrapping_add(common).into();
    }
}

#[inline(never)]
fn route_flat(high: &[u32; 64], exec: u64, out: &mut [u64; 64], routes: &mut Routes) {
    for lane in lanes(exec) {
        match u64::from(high[lane as usize]) << 32 {
            LDS_APERTURE => routes.lds |= 1 << lane,
            SCRATCH_APERTURE => routes.scratch |= 1 << lane,
            _ => continue,
        }
        out[lane as usize] &= u64::from(u32::MAX);
    }
}

impl Buffer {
    /// Turns offsets into addresses, and returns the lanes that are in range.
    #[inline(never)]
    fn locate(
        &self,
        indices: Option<[u32; 64]>,
        base: u32,
        bytes: u32,
        is_gfx9: bool,
        offsets: &mut [u64; 64],
    ) -> u64 {
        let mut in_range = 0;
        for (lane, offset) in offsets.iter_mut().enumerate() {
            let index = indices.as_ref().map_or(0, |indices| u64::from(indices[lane]));
            let end = *offset + u64::from(bytes);
            let inside = match self.range_check {
                _ if is_gfx9 && indices.is_some() && self.stride != 0 => index < self.records,
                // The scalar offset counts, as measured on gfx950, though the manuals leave it out.
                _ if is_gfx9 => end + u64::from(base) <= self.records,
                0 => index < self.records && end <= self.stride,
                1 => index < self.records,
                2 => self.records != 0,
                _ => end + u64::from(base) <= self.records,
            };
            in_range |= u64::from(inside) << lane;
            *offset += self.base + u64::from(base) + index * self.stride;
        }
        in_range
    }
}
