//! Memory instructions that are more than a load, a store or an atomic for each lane.

use super::machine::Machine;
use super::segment::Buffers;
use crate::code::{Address, Effect, Form, MemoryOp, Transposition};
use crate::dispatch::Step;
use crate::isa::registers::{EXEC, M0, Registers, lanes};

impl Machine<'_, '_> {
    #[inline(never)]
    pub(super) fn in_form(&mut self, op: &MemoryOp, form: &Form, buffers: &mut Buffers) -> Step {
        let registers = &mut self.wave.registers;
        let exec = registers.exec();
        match *form {
            Form::IntoLds(ref store) => {
                self.plain_memory(op, buffers)?;
                self.plain_memory(store, buffers)?;
                if let (Some(checker), Address::LdsByLane { mask, stride }) =
                    (&mut self.checker, store.address)
                {
                    let start = self.wave.registers.scalar(M0) & mask;
                    checker.arriving(start.wrapping_add(store.parts[0].0 as u32), stride, exec);
                }
            }
            Form::Transposed(_, _) | Form::Count { .. } if exec == 0 => {}
            Form::Transposed(Transposition::Lds(_), _) if !registers.is_full() => {
                return Err(self.unsupported("a transposing read of LDS while lanes are off"));
            }
            Form::Transposed(how, row) => {
                let readers =
                    if matches!(how, Transposition::Lds(_)) { !0 } else { u32::MAX.into() };
                self.as_lanes(readers, op, buffers)?;
                transpose(&mut self.wave.registers, how, op.bytes, row);
            }
            Form::Scalar { data, words, offset, scale } => {
                registers.set_lane(
                    Form::OFFSET_ROW,
                    0,
                    offset.read_word(registers).wrapping_mul(scale) & !3,
                );
                (0..words)
                    .for_each(|n| registers.set_lane(n.into(), 0, registers.scalar(data + n)));
                self.as_lanes(1, op, buffers)?;
                let registers = &mut self.wave.registers;
                (0..words)
                    .for_each(|n| registers.set_scalar(data + n, registers.lane(n.into(), 0)));
                if let Some(checker) = &mut self.checker
                    && matches!(op.parts[0].1, Effect::Store { .. })
                {
                    checker.scalar_store();
                }
            }
            Form::Count { result } => {
                registers.set_lane(0, 0, exec.count_ones());
                self.as_lanes(1, op, buffers)?;
                let registers = &mut self.wave.registers;
                registers.write(result, &[registers.lane(0, 0); 64], exec);
            }
            Form::Block => {
                let (offset, effect) = op.parts[0];
                for word in lanes(registers.scalar(M0).into()) {
                    let parts = vec![(offset + 4 * i64::from(word), effect.moved(word as u16))];
                    self.plain_memory(&MemoryOp { parts, form: None, ..*op }, buffers)?;
                }
            }
        }
        Ok(())
    }

    /// Makes the access with these lanes on, whatever EXEC is.
    fn as_lanes(&mut self, mask: u64, op: &MemoryOp, buffers: &mut Buffers) -> Step {
        let exec = self.wave.registers.exec();
        self.wave.registers.set_mask(EXEC, mask);
        let outcome = self.plain_memory(op, buffers);
        self.wave.registers.set_mask(EXEC, exec);
        outcome
    }
}

/// The lane that read element `item` of `lane`'s result, and which of its elements that is.
fn source(how: Transposition, lane: u32, item: u32) -> (u32, u32) {
    let (group, column) = (lane & !15, lane % 16);
    match how {
        Transposition::Lds(6) => (lane & 32 | (item / 4 * 8 + (lane & 16) / 4 + item % 4), column),
        Transposition::Lds(bits) => {
            let (items, lanes_per_row) = (64 / bits, bits / 4);
            (group + item * lanes_per_row + column / items, column % items)
        }
        Transposition::Global(8) => (group + item / 4 * 8 + column / 8 * 4 + item % 4, lane % 8),
        Transposition::Global(_) => (lane & !7 | item, lane % 8),
    }
}

/// Deals out the `bytes` that each lane has from row 0 on.
fn transpose(registers: &mut Registers, how: Transposition, bytes: u32, first_row: u16) {
    let (bits, readers) = match how {
        Transposition::Lds(bits) => (bits, registers.wave_size),
        Transposition::Global(bits) => (bits, 32),
    };
    let whole =
        |lane| (0..bytes / 4).map(|n| u128::from(registers.lane(n as u16, lane)) << (32 * n)).sum();
    let read: Vec<u128> = (0..readers).map(whole).collect();
    // With twice as many lanes as readers, the upper lanes hold the later half of each result.
    let items = bytes * 8 / bits * readers / registers.wave_size;
    for lane in 0..registers.wave_size {
        let mut result = 0;
        for item in 0..items {
            let (from, element) = source(how, lane % readers, item + lane / readers * items);
            result |=
                (read[from as usize] >> (element * bits) & ((1 << bits) - 1)) << (item * bits);
        }
        for word in 0..items * bits / 32 {
            registers.set_lane(first_row + word as u16, lane, (result >> (32 * word)) as u32);
        }
    }
}
