//! Instructions that fit no table: modes, clocks, indexed registers and a few moves.

use super::registers::{A0, FLAT_SCRATCH, M0, Registers, V0, VCC, lanes};
use super::scalar::ScalarSource;
use super::syntax::{Operand, Place, Statement, bad, number};
use super::value::Type;
use super::{Compute, Context, Decoded, Hazard};

pub(super) fn decode(text: &mut Statement<'_>, context: &mut Context) -> Decoded<Option<Compute>> {
    if let Some((source, destination)) = context.indexing.filter(|_| text.name.starts_with("v_")) {
        if text.name != "v_mov_b32" {
            return Err("the simulator indexes the registers of `v_mov_b32` only".into());
        }
        return move_relative(text, source, destination, 0xff).map(Some);
    }
    Ok(Some(match text.name {
        "s_set_gpr_idx_on" => {
            let [index] = text.exactly()?;
            let index = ScalarSource::word(&index)?;
            let modes = text.take("gpr_idx").unwrap_or_default();
            context.indexing = Some((modes.contains("SRC0"), modes.contains("DST")));
            effect(move |r| r.set_scalar(M0, r.scalar(M0) & !0xff | index.read_word(r) & 0xff))
        }
        "s_set_gpr_idx_off" => {
            context.indexing = None;
            effect(|_| {})
        }
        "v_movrels_b32" => move_relative(text, true, false, u32::MAX)?,
        "v_movreld_b32" => move_relative(text, false, true, u32::MAX)?,
        "v_movrelsd_b32" => move_relative(text, true, true, u32::MAX)?,
        "s_movrels_b32" | "s_movrels_b64" | "s_movreld_b32" | "s_movreld_b64" => {
            move_relative_scalar(text)?
        }
        "v_swap_b32" => {
            let [a, b] = text.exactly()?;
            let (a, b) = (a.vector(1)?, b.vector(1)?);
            effect(move |r| {
                let (first, second) = (r.read(a), r.read(b));
                r.write(a, &second, r.exec());
                r.write(b, &first, r.exec());
            })
        }
        "v_swap_b16" => {
            let [a, b] = text.exactly()?.map(|operand| match operand.place {
                Place::Vector { row, count: 1, high } => Ok((row, 16 * u32::from(high))),
                _ => Err("expected half of a vector register"),
            });
            let halves = [a?, b?];
            effect(move |r| {
                for lane in lanes(r.exec()) {
                    let [a, b] = halves.map(|(row, shift)| r.lane(row, lane) >> shift);
                    for (row, shift) in halves {
                        r.set_lane(row, lane, r.lane(row, lane) ^ ((a ^ b) & 0xffff) << shift);
                    }
                }
            })
        }
        "v_pk_mov_b32" => {
            let [to, low, high] = text.exactly()?;
            let picks = text.bits("op_sel")?.unwrap_or(0);
            text.bits("op_sel_hi")?;
            let to = to.vector(2)?;
            let (low, high) = (Word::of(&low, picks & 1)?, Word::of(&high, picks >> 1 & 1)?);
            effect(move |r| {
                let (low, high) = (low.read(r), high.read(r));
                r.write(to, &low, r.exec());
                r.write(to + 1, &high, r.exec());
            })
        }
        "s_denorm_mode" | "s_round_mode" => {
            let [bits] = text.exactly()?;
            let shift = if text.name == "s_denorm_mode" { 4 } else { 0 };
            let bits = (bits.immediate()? as u32 & 15) << shift;
            effect(move |r| r.mode = r.mode & !(15 << shift) | bits)
        }
        "s_setreg_b32" | "s_setreg_imm32_b32" | "s_getreg_b32" => hardware_register(text)?,
        "s_memtime" | "s_memrealtime" => clock(text, true)?,
        "s_sendmsg_rtn_b32" | "s_sendmsg_rtn_b64" => match text.take("sendmsg") {
            Some("MSG_RTN_GET_REALTIME") => clock(text, text.name.ends_with("64"))?,
            other => return Err(bad("sendmsg", other.unwrap_or_default())),
        },
        _ => return Ok(None),
    }))
}

fn effect(run: impl Fn(&mut Registers) + Send + Sync + 'static) -> Compute {
    Compute::wave(move |registers| {
        run(registers);
        None
    })
}

/// One 32-bit word of an operand, in every lane.
#[derive(Clone, Copy)]
enum Word {
    Row(u16),
    Uniform(ScalarSource, u32),
}

impl Word {
    fn of(operand: &Operand, word: u32) -> Decoded<Self> {
        match operand.plain()? {
            Place::Vector { row, count, .. } if word < count.into() => {
                Ok(Self::Row(row + word as u16))
            }
            place => Ok(Self::Uniform(ScalarSource::of(place, Type::B32)?, word)),
        }
    }

    fn read(self, registers: &Registers) -> [u32; 64] {
        match self {
            Self::Row(row) => registers.read(row),
            Self::Uniform(source, word) => [(source.read(registers) >> (32 * word)) as u32; 64],
        }
    }
}

/// A move whose source or destination register is M0 further on. As on the hardware, a source
/// past the last register reads `v0`, and a write past it is dropped.
fn move_relative(text: &Statement<'_>, source: bool, target: bool, bits: u32) -> Decoded<Compute> {
    let [to, from] = text.exactly()?;
    let (to, from) = (to.vector(1)?, Word::of(&from, 0)?);
    Ok(effect(move |r| {
        let end = r.halves[0].len().min(A0.into()) as u64;
        let step = u64::from(r.scalar(M0) & bits);
        let moved =
            |row: u16| Some(u64::from(row) + step).filter(|&row| row < end).map(|row| row as u16);
        let values = match from {
            Word::Row(row) if source => r.read(moved(row).unwrap_or(V0)),
            from => from.read(r),
        };
        if let Some(to) = if target { moved(to) } else { Some(to) } {
            r.write(to, &values, r.exec());
        }
    }))
}

fn move_relative_scalar(text: &Statement<'_>) -> Decoded<Compute> {
    let [to, from] = text.exactly()?;
    let (wide, source) = (text.name.ends_with("64"), text.name.starts_with("s_movrels"));
    let value = ScalarSource::of(from.plain()?, if wide { Type::B64 } else { Type::B32 })?;
    let (to, from) = (to.scalar_destination()?, if source { from.scalar()? } else { 0 });
    Ok(effect(move |r| {
        let step = r.scalar(M0);
        let moved = |index: u8| u8::try_from(step).ok()?.checked_add(index).filter(|&i| i < VCC);
        let value = if source { r.pair(moved(from).unwrap_or(0)) } else { value.read(r) };
        match if source { Some(to) } else { moved(to) } {
            Some(to) if wide => r.set_pair(to, value),
            Some(to) => r.set_scalar(to, value as u32),
            None => {}
        }
    }))
}

fn clock(text: &Statement<'_>, wide: bool) -> Decoded<Compute> {
    let [to] = text.exactly()?;
    let to = to.scalar_destination()?;
    Ok(effect(move |r| {
        let now = tick(r);
        if wide { r.set_pair(to, now) } else { r.set_scalar(to, now as u32) }
    }))
}

/// Clocks say nothing about time. They advance at each reading, so that timed waits end.
fn tick(registers: &mut Registers) -> u64 {
    registers.ticks += 1000;
    registers.ticks
}

fn hardware_register(text: &mut Statement<'_>) -> Decoded<Compute> {
    let [operand] = text.exactly()?;
    let field = text.take("hwreg").unwrap_or_default();
    let mut items = field.split(',').map(str::trim);
    let name = items.next().unwrap_or_default().replace("HW_REG_WAVE_", "HW_REG_");
    let shift = items.next().and_then(number).unwrap_or(0) as u32 % 32;
    let mask = u32::MAX >> (32 - items.next().and_then(number).unwrap_or(32).clamp(1, 32)) << shift;
    if text.name == "s_getreg_b32" {
        let to = operand.scalar_destination()?;
        let read: fn(&mut Registers) -> u32 = match name.as_str() {
            "HW_REG_MODE" => |r| r.mode,
            "HW_REG_SHADER_CYCLES" | "HW_REG_SHADER_CYCLES_LO" => |r| tick(r) as u32,
            "HW_REG_SHADER_CYCLES_HI" => |r| (r.ticks >> 32) as u32,
            _ => return Err(bad("hwreg", field)),
        };
        return Ok(effect(move |r| {
            let value = (read(r) & mask) >> shift;
            r.set_scalar(to, value);
        }));
    }
    let value = ScalarSource::word(&operand)?;
    Ok(match name.as_str() {
        "HW_REG_MODE" => Compute::wave(move |r| {
            const FP16_OVERFLOW: u32 = 1 << 23;
            r.mode = r.mode & !mask | value.read_word(r) << shift & mask;
            (r.mode & FP16_OVERFLOW != 0).then_some(Hazard::Unsupported("the FP16_OVFL mode"))
        }),
        "HW_REG_FLAT_SCR_LO" => effect(move |r| r.set_scalar(FLAT_SCRATCH, value.read_word(r))),
        "HW_REG_FLAT_SCR_HI" => effect(move |r| r.set_scalar(FLAT_SCRATCH + 1, value.read_word(r))),
        _ => return Err(bad("hwreg", field)),
    })
}
