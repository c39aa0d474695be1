//! Instructions that move values between lanes, other than by DPP.

use super::registers::{Registers, lanes};
use super::scalar::ScalarSource;
use super::syntax::{Operand, Statement};
use super::{Compute, Context, Decoded, Hazard};

pub(super) fn decode(text: &mut Statement<'_>, context: &Context) -> Decoded<Option<Compute>> {
    // A wave64 on RDNA2 and RDNA3 permutes within each half.
    let span = if matches!(context.generation(), 10 | 11) { 32 } else { context.wave_size };
    Ok(Some(match text.name {
        "v_readfirstlane_b32" => {
            let [to, from] = text.exactly()?;
            let (to, row) = (to.scalar_destination()?, from.vector(1)?);
            Compute::wave(move |r| {
                r.set_scalar(to, r.lane(row, lanes(r.exec()).next().unwrap_or(0)));
                None
            })
        }
        "v_readlane_b32" => {
            let [to, from, lane] = text.exactly()?;
            let (to, row) = (to.scalar_destination()?, from.vector(1)?);
            let lane = ScalarSource::word(&lane)?;
            Compute::wave(move |r| {
                let (source, exec) = (lane.read_word(r) % r.wave_size, r.exec());
                r.set_scalar(to, r.lane(row, source));
                (exec >> source & 1 == 0 && exec != 0).then_some(Hazard::Leftover { row, source })
            })
        }
        "v_writelane_b32" => {
            let [to, value, lane] = text.exactly()?;
            let (value, lane) = (ScalarSource::word(&value)?, ScalarSource::word(&lane)?);
            let row = to.vector(1)?;
            Compute::wave(move |r| {
                r.set_lane(row, lane.read_word(r) % r.wave_size, value.read_word(r));
                None
            })
        }
        "v_permlane16_b32" | "v_permlanex16_b32" => {
            let [to, from, low, high] = text.exactly()?;
            let words = [ScalarSource::word(&low)?, ScalarSource::word(&high)?];
            permlane16(text, [to, from], move |r| {
                let words = words.map(|word| word.read_word(r));
                std::array::from_fn(|lane| words[lane / 8 % 2] >> (lane % 8 * 4))
            })?
        }
        "v_permlane16_var_b32" | "v_permlanex16_var_b32" => {
            let [to, from, picks] = text.exactly()?;
            let picks = picks.vector(1)?;
            permlane16(text, [to, from], move |r| r.read(picks))?
        }
        "v_permlane16_swap_b32" => swap_rows(text, 16)?,
        "v_permlane32_swap_b32" => swap_rows(text, 32)?,
        "v_permlane64_b32" => {
            let [to, from] = text.exactly()?;
            let (to, from) = (to.vector(1)?, from.vector(1)?);
            Compute::wave(move |r| {
                if r.wave_size == 64 {
                    let mut values = r.read(from);
                    values.rotate_left(32);
                    r.write(to, &values, r.exec());
                }
                None
            })
        }
        "ds_swizzle_b32" => {
            let [to, from] = text.exactly()?;
            let (to, from) = (to.vector(1)?, from.vector(1)?);
            // LLVM's text for a rotation leaves out its mask.
            text.take("offset");
            let sources = swizzle(context.low_bits.into());
            Compute::wave(move |r| {
                gather(r, to, from, |lane| lane & 32 | sources[lane as usize % 32])
            })
        }
        "ds_bpermute_b32" | "ds_bpermute_fi_b32" | "ds_permute_b32" => {
            let [to, address, from] = text.exactly()?;
            let (to, address, from) = (to.vector(1)?, address.vector(1)?, from.vector(1)?);
            let offset = text.number("offset")?.unwrap_or(0) as u32;
            let (backward, fetches_inactive) =
                (text.name != "ds_permute_b32", text.name.contains("_fi"));
            Compute::wave(move |r| {
                let addresses = r.read(address);
                let other = |lane: u32| {
                    lane & !(span - 1) | (addresses[lane as usize].wrapping_add(offset) / 4 % span)
                };
                if backward && !fetches_inactive {
                    return gather(r, to, from, other);
                }
                let mut values = [0; 64];
                for lane in lanes(r.exec()) {
                    let (to, source) =
                        if backward { (lane, other(lane)) } else { (other(lane), lane) };
                    values[to as usize] = r.lane(from, source);
                }
                r.write(to, &values, r.exec());
                None
            })
        }
        _ => return Ok(None),
    }))
}

/// Each lane that is on reads the lane that `source` names, or zero if that one is off.
fn gather(r: &mut Registers, to: u16, from: u16, source: impl Fn(u32) -> u32) -> Option<Hazard> {
    let (exec, values) = (r.exec(), r.read(from));
    let (mut gathered, mut hazard) = ([0; 64], None);
    for reader in lanes(exec) {
        let source = source(reader) % 64;
        if exec >> source & 1 != 0 {
            gathered[reader as usize] = values[source as usize];
        } else {
            hazard = hazard.or(Some(Hazard::Filler { reader, source }));
        }
    }
    r.write(to, &gathered, exec);
    hazard
}

/// Swaps the odd groups of `span` lanes in one register with the even groups in another.
fn swap_rows(text: &mut Statement<'_>, span: usize) -> Decoded<Compute> {
    let [first, second] = text.exactly()?;
    let (first, second) = (first.vector(1)?, second.vector(1)?);
    // These say what becomes of lanes that are off.
    text.take("bound_ctrl");
    text.take("fi");
    Ok(Compute::wave(move |r| {
        if !matches!(r.exec(), 0 | u64::MAX) {
            return Some(Hazard::Unsupported("a swap of rows while lanes are off"));
        }
        let (mut a, mut b) = (r.read(first), r.read(second));
        for even in (0..64).filter(|lane| lane & span == 0) {
            std::mem::swap(&mut a[even + span], &mut b[even]);
        }
        r.write(first, &a, r.exec());
        r.write(second, &b, r.exec());
        None
    }))
}

/// Each lane reads the lane that `picks` gives it, in its own row or in the one beside it.
fn permlane16(
    text: &mut Statement<'_>,
    [to, from]: [Operand; 2],
    picks: impl Fn(&Registers) -> [u32; 64] + Send + Sync + 'static,
) -> Decoded<Compute> {
    let (to, from) = (to.vector(1)?, from.vector(1)?);
    let cross = if text.name.starts_with("v_permlanex") { 16 } else { 0 };
    let controls = text.bits("op_sel")?.unwrap_or(0);
    let (fetch_inactive, zero_fill) = (controls & 1 != 0, controls & 2 != 0);
    Ok(Compute::wave(move |r| {
        let picks = picks(r);
        let (exec, values) = (r.exec(), r.read(from));
        for lane in lanes(exec) {
            let source = (lane & !15 ^ cross) | picks[lane as usize] & 15;
            if fetch_inactive || exec >> source & 1 != 0 {
                r.set_lane(to, lane, values[source as usize]);
            } else if zero_fill {
                r.set_lane(to, lane, 0);
            }
        }
        None
    }))
}

/// The source of each of 32 lanes, from the offset field of `ds_swizzle_b32`.
fn swizzle(offset: u32) -> [u32; 32] {
    let (mask, middle, top) = (offset & 31, offset >> 5 & 31, offset >> 10 & 31);
    let source = |lane: u32| match offset {
        0xe000.. => lane.reverse_bits() >> 27 >> mask.count_ones() | lane & mask,
        0xc000.. if top & 1 == 0 => lane & mask | (lane + middle) & !mask,
        0xc000.. => lane & mask | (lane + 32 - middle) & !mask,
        0x8000.. => lane & !3 | offset >> (lane % 4 * 2) & 3,
        _ => (lane & mask | middle) ^ top,
    };
    std::array::from_fn(|lane| source(lane as u32) % 32)
}
