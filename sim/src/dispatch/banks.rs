//! The passes that an access to LDS takes.
//!
//! Lanes are served in groups. A group takes as many passes as the most different words that it
//! wants from one bank. Lanes that read or write one word share a pass; those that update it
//! atomically do not.

use super::Access;
use crate::code::Effect;
use crate::isa::registers::lanes;
use wavesmith_object::Family;

#[derive(Clone, Copy)]
pub(crate) struct LdsPasses {
    pub(crate) all: u64,
    /// Those beyond one for each group.
    pub(crate) conflicts: u64,
}

/// The groups of a half wave that read 12 or 16 bytes on CDNA, with 32 banks and with 64. They are
/// from Composable Kernel's documentation, and table 5 of the HipKittens paper.
const WIDE_READS: [&[u64]; 2] =
    [&[0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000], &[0x0ff0_f00f, 0xf00f_0ff0]];

/// `banks` is how many the architecture has.
pub(crate) fn lds_passes(
    access: &Access<'_>,
    effect: &Effect,
    family: Family,
    banks: u32,
) -> LdsPasses {
    let (words, is_read) = (access.bytes.div_ceil(4), matches!(effect, Effect::Load { .. }));
    let is_atomic = matches!(effect, Effect::Atomic { .. });
    // On CDNA 4, reads of 12 bytes and wide writes reach only 32 banks.
    let banks = if words == 3 || words > 1 && !is_read { 32 } else { banks };
    let size = banks / words.next_power_of_two();
    let is_plain = access.runs.len() == 1
        && access.bytes.is_power_of_two()
        && (!is_atomic || access.bytes >= 4);
    let mut passes = LdsPasses { all: 0, conflicts: 0 };
    let mut serve = |group: u64| {
        let mask = access.lanes & group;
        if mask != 0 {
            let is_free = is_plain || !is_atomic && is_spread(access, mask, size);
            let conflicts =
                if is_free { 0 } else { most_in_one_bank(access, mask, banks, is_atomic) - 1 };
            (passes.all, passes.conflicts) =
                (passes.all + 1 + conflicts, passes.conflicts + conflicts);
        }
    };
    if is_read && words >= 3 && family.is_cdna() {
        let groups = WIDE_READS[usize::from(banks == 64)];
        groups.iter().flat_map(|&group| [group, group << 32]).for_each(serve);
    } else {
        (0..64).step_by(size as usize).for_each(|first| serve(u64::MAX >> (64 - size) << first));
    }
    passes
}

fn most_in_one_bank(access: &Access<'_>, mask: u64, banks: u32, is_atomic: bool) -> u64 {
    let (mut passes, mut latest, mut most) = ([0u8; 64], [0u8; 64], 1);
    // The words seen, each linked to the one before it in the same bank; entry 0 ends a chain.
    let (mut seen, mut count) = ([(0, 0u8); 65], 0);
    for lane in lanes(mask) {
        let start = (access.addresses[lane as usize] / 4) as u32;
        for word in start..start + access.bytes.div_ceil(4) {
            let bank = (word & (banks - 1)) as usize % 64;
            let mut link = if is_atomic { 0 } else { usize::from(latest[bank]) };
            while link != 0 && seen[link].0 != word {
                link = seen[link].1.into();
            }
            if link == 0 {
                count += 1;
                seen[usize::from(count)] = (word, latest[bank]);
                (latest[bank], passes[bank]) = (count, passes[bank] + 1);
                most = most.max(passes[bank]);
            }
        }
    }
    most.into()
}

/// A quick proof that some lanes have no conflict: they are aligned, and no two want different
/// addresses from the same one of `slots` sets of banks.
#[inline]
fn is_spread(access: &Access<'_>, mask: u64, slots: u32) -> bool {
    let shift = access.bytes.next_power_of_two().max(4).trailing_zeros();
    let misaligned = if shift == 2 { 0 } else { (1 << shift) - 1 };
    let (mut wanted, mut clashes) = ([u32::MAX; 64], false);
    for lane in lanes(mask) {
        let address = access.addresses[lane as usize % 64] as u32;
        let unit = address >> shift;
        let earlier = std::mem::replace(&mut wanted[(unit & (slots - 1)) as usize % 64], unit);
        clashes |= (earlier != unit) & (earlier != u32::MAX) | (address & misaligned != 0);
    }
    !clashes
}
