//! Attention of one new position over a cache, split along the sequence.
//!
//! A workgroup takes [`KEYS`] keys of one head, for all the queries that share it, and leaves a part of
//! each one's softmax. A second launch joins the parts. Heads are padded with zeros to `HEAD`, 64 or 128.

use crate::{Pairing, rotate};
use core::f32::consts::LOG2_E;
use wavesmith_device::prelude::*;

/// The work-items in a workgroup.
pub const WORKGROUP: usize = 256;
/// The keys of a workgroup.
pub const KEYS: usize = 64;
/// The most heads of queries that share a head of keys.
pub const MOST_SHARING: usize = 16;
/// The work-items that share a key's score.
const PER_KEY: usize = WORKGROUP / KEYS;

/// The floats of a part: its weighted values, and a chunk with its greatest score and its total weight.
pub const fn part_len(head: usize) -> usize {
    head + 4
}

/// The shape of a layer's attention.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Heads {
    /// The heads of keys, and of values.
    pub keys: u32,
    /// The heads of queries for each.
    pub sharing: u32,
    /// The elements of a head, without padding.
    pub size: u32,
    /// The positions of the cache.
    pub capacity: u32,
    /// 1 for [`Pairing::Neighbours`].
    pub pairs_neighbours: u32,
    /// What scores are multiplied by.
    pub scale: f32,
}

impl Heads {
    /// The heads of queries.
    #[inline]
    pub fn queries(&self) -> usize {
        (self.keys * self.sharing) as usize
    }

    /// The heads of a row, which has the queries, then the keys, then the values.
    #[inline]
    pub fn all(&self) -> usize {
        self.queries() + 2 * self.keys as usize
    }

    /// The parts of each query.
    #[inline]
    pub fn parts(&self) -> usize {
        (self.capacity as usize).div_ceil(KEYS)
    }

    /// An element of one of a row's padded heads, turned for its position unless it is a value.
    #[inline]
    pub fn element(
        &self,
        (row, turns): (&[f32], &[[f32; 2]]),
        position: usize,
        head: usize,
        at: usize,
    ) -> f32 {
        let size = self.size as usize;
        if at >= size {
            return 0.0;
        }
        let (own, turns) = (&row[head * size..][..size], &turns[position * (size / 2)..]);
        let pairing =
            if self.pairs_neighbours != 0 { Pairing::Neighbours } else { Pairing::Halves };
        if head < self.all() - self.keys as usize {
            rotate(own, turns, pairing, at)
        } else {
            own[at]
        }
    }

    /// Where a position starts in the cache. The heads of values come after those of keys.
    #[inline]
    pub fn place<const HEAD: usize>(&self, head: usize, position: usize) -> usize {
        (head * self.capacity as usize + position) * HEAD
    }
}

/// The chunks of a key for one of the lanes that share its score.
#[inline]
fn chunks_of<const HEAD: usize, Space>(key: &[Slot<f16, Space>], lane: usize) -> [Wide<f16>; 4] {
    let key = Slot::cast_slice::<Wide<f16>>(&key[..HEAD]);
    tuning::array(|at| key[(at * PER_KEY + lane) % (HEAD / 8)].get())
}

/// Stores a row's key and value at `position`, and leaves the parts of its queries. The grid is of
/// [`Heads::parts`] by the heads of keys.
#[inline]
pub fn attend<const HEAD: usize>(
    heads: &Heads,
    (source, position): ((&[f32], &[[f32; 2]]), usize),
    cache: &[Slot<f16>],
    parts: &[Slot<f32>],
) {
    assert!(position < heads.capacity as usize, "the cache is full; make a longer one");
    let (part, head, rank) = (workgroup::id().x, workgroup::id().y, work_item::rank());
    let Some(last) = position.checked_sub(part * KEYS) else { return };
    let (sharing, cached) = (heads.sharing as usize, [head, heads.keys as usize + head]);
    let (is_newest, last) = (last < KEYS, last.min(KEYS - 1));
    // Past the last key, it is read again, and weighs nothing.
    let [keys, values] = cached.map(|head| &cache[heads.place::<HEAD>(head, part * KEYS)..]);
    let (key, lane) = (rank / PER_KEY, rank % PER_KEY);
    let mut own_key = chunks_of::<HEAD, _>(&keys[key.min(last) * HEAD..], lane);
    // A work-item has two neighbouring elements of some neighbouring values.
    let (runs, values) =
        (2 * WORKGROUP / HEAD, Slot::cast_slice::<u32>(&values[..(last + 1) * HEAD]));
    let (pair, run, run_len) = (rank / runs, rank % runs, KEYS / runs);
    let mut own_values: [u32; 16] = tuning::array(|at| match at < run_len {
        true => values[(run * run_len + at).min(last) * (HEAD / 2) + pair].get(),
        false => 0,
    });

    let (queries, weights) = (lds!([f32; HEAD]; MOST_SHARING), lds!([f32; KEYS]; MOST_SHARING));
    // The new key and value come through LDS, so that the loads of the others need not wait for them.
    let (newest, mut own_newest) = (lds!(f16; 2 * HEAD), None);
    if is_newest && rank < 2 * HEAD {
        let (head, at) = (if rank < HEAD { cached[0] } else { cached[1] }, rank % HEAD);
        let element = heads.element(source, position, heads.queries() + head, at).cast();
        newest[rank].set(element);
        own_newest = Some((&cache[heads.place::<HEAD>(head, position) + at], element));
    }
    for index in workgroup::stride(sharing * HEAD) {
        let element = heads.element(source, position, head * sharing + index / HEAD, index % HEAD);
        queries[index / HEAD][index % HEAD].set(element * (heads.scale * LOG2_E));
    }
    workgroup::barrier();
    if let Some((slot, element)) = own_newest {
        slot.set(element);
    }
    if is_newest {
        if key >= last {
            own_key = chunks_of::<HEAD, _>(newest, lane);
        }
        let value = Slot::cast_slice::<u32>(newest)[HEAD / 2 + pair].get();
        own_values =
            tuning::array(|at| if run * run_len + at >= last { value } else { own_values[at] });
    }
    for (query, scores) in queries.iter().zip(weights).take(sharing) {
        tuning::unroll_by::<1>();
        let (query, mut sums) = (Slot::cast_slice::<Wide<f32>>(&query[..]), [0.0; 2]);
        tuning::repeat::<8>(|quad| {
            if quad < HEAD / 16 {
                let query = query[2 * (quad / 2 * PER_KEY + lane) + quad % 2].get();
                tuning::repeat::<4>(|at| {
                    let key = own_key[quad / 2][quad % 2 * 4 + at].to_f32();
                    sums[at % 2] = Number::mul_add(key, query[at], sums[at % 2]);
                });
            }
        });
        let score = wave::segments::<PER_KEY>().reduce(sums[0] + sums[1], op::Sum);
        if lane == 0 {
            scores[key].set(if key <= last { score } else { f32::NEG_INFINITY });
        }
    }
    let part_of = |query: usize| {
        &parts[((head * sharing + query) * heads.parts() + part) * part_len(HEAD)..]
            [..part_len(HEAD)]
    };
    workgroup::barrier();
    for query in (wave::id()..sharing).step_by(WORKGROUP / WAVE_SIZE) {
        let slot = |turn: usize| &weights[query][turn * WAVE_SIZE + wave::lane()];
        let scores: [_; KEYS / WAVE_SIZE] = tuning::array(|turn| slot(turn).get());
        let peak = wave::reduce(scores.into_iter().fold(f32::MIN, f32::max), op::Max);
        let shares = scores.map(|score| (score - peak).fast_exp2());
        tuning::repeat::<{ KEYS / WAVE_SIZE }>(|turn| slot(turn).set(shares[turn]));
        let total = wave::sum(shares.into_iter().sum::<f32>());
        if wave::is_first() {
            Slot::cast_slice(&part_of(query)[HEAD..])[0].set([peak, total]);
        }
    }
    workgroup::barrier();
    for (query, weights) in weights.iter().enumerate().take(sharing) {
        tuning::unroll_by::<1>();
        let (weights, mut sums) = (Slot::cast_slice::<Wide<f32>>(&weights[..]), [0.0; 2]);
        tuning::repeat::<4>(|quad| {
            if 4 * quad < run_len {
                let weights = weights[run * run_len / 4 + quad].get();
                tuning::repeat::<4>(|at| {
                    let both: [f16; 2] =
                        wavesmith_device::bytemuck::cast(own_values[4 * quad + at]);
                    sums = tuning::array(|odd| {
                        Number::mul_add(both[odd].to_f32(), weights[at], sums[odd])
                    });
                });
            }
        });
        let sums = sums.map(|sum| match runs {
            4 => wave::segments::<4>().reduce(sum, op::Sum),
            _ => wave::segments::<8>().reduce(sum, op::Sum),
        });
        if run == 0 {
            Slot::cast_slice(part_of(query))[pair].set(sums);
        }
    }
}

/// Some of a query's parts, joined, for one chunk of its head.
#[derive(Clone, Copy)]
struct Joined {
    values: Wide<f32>,
    peak: f32,
    total: f32,
}

impl Joined {
    #[inline]
    fn and(self, other: Self) -> Self {
        let peak = self.peak.max(other.peak);
        let [own, others] = [self.peak, other.peak].map(|it| (it - peak).fast_exp2());
        let mix = |first: f32, second: f32| Number::mul_add(first, own, second * others);
        let values = Wide::from_fn(|at| mix(self.values[at], other.values[at]));
        Self { values, peak, total: mix(self.total, other.total) }
    }
}

/// Joins the parts of the query that the workgroup's number names, and calls `store` with each chunk
/// of the head that is not padding, and its place there. Neighbouring lanes get neighbouring chunks.
#[inline]
pub fn join<const HEAD: usize>(
    heads: &Heads,
    position: usize,
    parts: &[Wide<f32>],
    store: impl FnOnce(usize, Wide<f32>),
) {
    let (chunks, len, count) =
        (HEAD / 4, part_len(HEAD) / 4, (position / KEYS + 1).min(heads.parts()));
    let (rank, parts) = (work_item::rank(), &parts[workgroup::id().x * heads.parts() * len..]);
    let (chunk, turn, turns) = (rank % chunks, rank / chunks, WORKGROUP / chunks);
    let mut joined = Joined { values: Wide::zeroed(), peak: f32::MIN, total: 0.0 };
    let parts = &parts[..count * len];
    let read = |part: usize| {
        let own = &parts[part.min(count - 1) * len..][..len];
        (own[chunk].load(), [own[chunks][0], own[chunks][1]])
    };
    let mut add = |part: usize, (values, [peak, total]): (Wide<f32>, [f32; 2])| {
        if part < count {
            joined = joined.and(Joined { values, peak, total });
        }
    };
    if count <= turns {
        add(turn, read(turn));
    }
    // With more parts, several are in flight.
    for first in (turn..if count > turns { count } else { 0 }).step_by(4 * turns) {
        let batch: [_; 4] = tuning::array(|step| read(first + step * turns));
        tuning::repeat::<4>(|step| add(first + step * turns, batch[step]));
    }
    let (values, scales) = (lds!(Wide<f32>; WORKGROUP), lds!([f32; 2]; WORKGROUP));
    values[rank].set(joined.values);
    scales[rank].set([joined.peak, joined.total]);
    workgroup::barrier();
    if rank < (heads.size as usize / 4).min(chunks) {
        for other in (1..turns.min(count)).map(|turn| turn * chunks + rank) {
            let [peak, total] = scales[other].get();
            joined = joined.and(Joined { values: values[other].get(), peak, total });
        }
        let share = 1.0 / joined.total;
        store(rank, joined.values.map(|value| value * share));
    }
}
