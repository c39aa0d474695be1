//! Moves a memory instruction's data between registers and a buffer that is laid out by lane.

use crate::code::Extension;
use crate::isa::registers::{Registers, lanes};

/// The data of one access: lane `n` has the `bytes` bytes from `n * bytes`.
#[repr(align(64))]
pub(super) struct Staging(pub(super) [u32; 256]);

impl Staging {
    /// The data of some neighbouring lanes.
    #[inline(always)]
    pub(super) fn of(&mut self, lane: u32, lanes: u32, bytes: u32) -> &mut [u8] {
        let all: &mut [u8] = bytemuck::cast_slice_mut(&mut self.0);
        &mut all[(lane * bytes) as usize..][..(lanes * bytes) as usize]
    }

    #[inline(always)]
    pub(super) fn take_from(&mut self, registers: &Registers, row: u16, bytes: u32, high: bool) {
        let (values, shift) = (registers.read(row), 16 * u32::from(high));
        match bytes {
            1 => self.of(0, 64, 1).copy_from_slice(&values.map(|value| (value >> shift) as u8)),
            2 => {
                let halves = values.map(|value| (value >> shift) as u16);
                self.of(0, 64, 2).copy_from_slice(bytemuck::cast_slice(&halves));
            }
            4 => self.0[..64].copy_from_slice(&values),
            _ => {
                let words = bytes as usize / 4;
                for word in 0..words {
                    let values = registers.read(row + word as u16);
                    for (lane, value) in values[..registers.wave_size as usize].iter().enumerate() {
                        self.0[(lane * words + word) % 256] = *value;
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn give_to(&self, registers: &mut Registers, row: u16, bytes: u32, how: Extension) {
        let (exec, mut values) = (registers.exec(), [0; 64]);
        match bytes {
            1 => widen::<u8>(&self.0, &mut values),
            2 => widen::<u16>(&self.0, &mut values),
            4 => values.copy_from_slice(&self.0[..64]),
            _ => {
                let words = bytes as usize / 4;
                for word in 0..words {
                    for (lane, value) in
                        values[..registers.wave_size as usize].iter_mut().enumerate()
                    {
                        *value = self.0[(lane * words + word) % 256];
                    }
                    registers.write(row + word as u16, &values, exec);
                }
                return;
            }
        }
        if how.signed {
            let unused = 32 - 8 * bytes;
            values
                .iter_mut()
                .for_each(|value| *value = ((*value << unused) as i32 >> unused) as u32);
        }
        if let Some(high) = how.half {
            let shift = 16 * u32::from(high);
            let keep = if how.clears { 0 } else { !(0xffff << shift) };
            for lane in lanes(exec) {
                let value = &mut values[lane as usize];
                *value = (*value & 0xffff) << shift | registers.lane(row, lane) & keep;
            }
        }
        registers.write(row, &values, exec);
    }
}

#[inline(always)]
fn widen<T: bytemuck::Pod + Into<u32>>(packed: &[u32; 256], values: &mut [u32; 64]) {
    let narrow: &[T] = bytemuck::cast_slice(packed);
    values.iter_mut().zip(narrow).for_each(|(value, narrow)| *value = (*narrow).into());
}
