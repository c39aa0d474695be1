//! Instructions that fit no table: modes, clocks and a few moves.

use super::registers::{FLAT_SCRATCH, Registers, lanes};
use super::scalar::ScalarSource;
use super::syntax::{LDS_APERTURE, Place, SCRATCH_APERTURE, Statement, bad, number};
use super::tables::sum_of_differences;
use super::value::Type;
use super::word::Word;
use super::{Compute, Decoded};

pub(super) fn decode(text: &mut Statement<'_>) -> Decoded<Option<Compute>> {
    Ok(Some(match text.name {
        "v_swap_b32" => {
            let [a, b] = text.exactly()?;
            let (a, b) = (a.vector(1)?, b.vector(1)?);
            Compute::effect(move |r| {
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
            Compute::effect(move |r| {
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
            let low = Word::of(low.plain()?, picks & 1, Type::B32)?;
            let high = Word::of(high.plain()?, picks >> 1 & 1, Type::B32)?;
            Compute::effect(move |r| {
                let (low, high) = (low.read(r), high.read(r));
                r.write(to, &low, r.exec());
                r.write(to + 1, &high, r.exec());
            })
        }
        "v_mqsad_u32_u8" => four_sums_of_differences(text)?,
        "s_denorm_mode" | "s_round_mode" => {
            let [bits] = text.exactly()?;
            let shift = if text.name == "s_denorm_mode" { 4 } else { 0 };
            let bits = (bits.immediate()? as u32 & 15) << shift;
            Compute::effect(move |r| r.mode = r.mode & !(15 << shift) | bits)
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

fn four_sums_of_differences(text: &Statement<'_>) -> Decoded<Compute> {
    let [to, window, reference, sums] = text.exactly()?;
    let (to, sums) = (to.vector(4)?, sums.vector(4)?);
    let window = [Word::of(window.plain()?, 0, Type::B64)?, Word::of(window.place, 1, Type::B64)?];
    let reference = Word::of(reference.plain()?, 0, Type::B32)?;
    Ok(Compute::effect(move |r| {
        let ([low, high], reference) = (window.map(|word| word.read(r)), reference.read(r));
        for (n, mut sums) in (0..).zip([0, 1, 2, 3].map(|n| r.read(sums + n))) {
            for (lane, sum) in sums.iter_mut().enumerate() {
                let bytes = (u64::from(high[lane]) << 32 | u64::from(low[lane])) >> (8 * n);
                *sum = sum.wrapping_add(sum_of_differences(bytes as u32, reference[lane], 8, true));
            }
            r.write(to + n, &sums, r.exec());
        }
    }))
}

fn clock(text: &Statement<'_>, wide: bool) -> Decoded<Compute> {
    let [to] = text.exactly()?;
    let to = to.scalar_destination()?;
    Ok(Compute::effect(move |r| {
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
            "HW_REG_SH_MEM_BASES" => |_| (LDS_APERTURE >> 32 | SCRATCH_APERTURE >> 48) as u32,
            // Every wave says that it is in the first slot of the first compute unit.
            "HW_REG_HW_ID" | "HW_REG_HW_ID1" | "HW_REG_HW_ID2" | "HW_REG_XCC_ID" => |_| 0,
            _ => return Err(bad("hwreg", field)),
        };
        return Ok(Compute::effect(move |r| {
            let value = (read(r) & mask) >> shift;
            r.set_scalar(to, value);
        }));
    }
    let value = ScalarSource::word(&operand)?;
    Ok(match name.as_str() {
        "HW_REG_MODE" => {
            Compute::effect(move |r| r.mode = r.mode & !mask | value.read_word(r) << shift & mask)
        }
        // gfx12's mode for hazards, which are not modelled.
        "HW_REG_SCHED_MODE" => Compute::effect(|_| {}),
        "HW_REG_FLAT_SCR_LO" => {
            Compute::effect(move |r| r.set_scalar(FLAT_SCRATCH, value.read_word(r)))
        }
        "HW_REG_FLAT_SCR_HI" => {
            Compute::effect(move |r| r.set_scalar(FLAT_SCRATCH + 1, value.read_word(r)))
        }
        _ => return Err(bad("hwreg", field)),
    })
}
