//! Attention over a cache of keys and values.

use crate::support::{LONGEST, fresh, module, require, require_shape};
use crate::{Activations, Cursor, Pairing, Result, Rotary};
use wavesmith::Grid;
use wavesmith_array::{Array, Attention, Context, View, f16};
use wavesmith_nn_device::attention::{self, KEYS, MOST_SHARING, part_len};
use wavesmith_nn_device::blocks::GROUP;
use wavesmith_nn_kernels::attention::{attend, collect, distribute, join};

/// The most heads of queries.
const MOST_HEADS: usize = 1024;

/// The heads of a layer's attention.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Heads {
    queries: usize,
    keys: usize,
    size: usize,
}

impl Heads {
    /// Up to 1,024 heads of queries, of which up to 16 neighbours share a head of keys and values. A head has a
    /// multiple of 8 elements, up to 128.
    pub fn new(queries: usize, keys: usize, size: usize) -> Result<Self> {
        require!(
            (1..=MOST_HEADS).contains(&queries)
                && queries.is_multiple_of(keys)
                && queries / keys <= MOST_SHARING
                && (8..=128).contains(&size)
                && size.is_multiple_of(8),
            "cannot attend with {queries} heads of queries and {keys} of keys, of {size} elements: it takes up \
             to {MOST_HEADS} of queries, from 1 to {MOST_SHARING} for each of keys, and a multiple of 8 elements up to 128"
        );
        Ok(Self { queries, keys, size })
    }

    /// The elements of all the queries, of all the keys, and of all the values. A row of inputs has them in this order.
    pub fn widths(self) -> [usize; 3] {
        [self.queries, self.keys, self.keys].map(|heads| heads * self.size)
    }

    /// The elements of a head.
    pub fn size(self) -> usize {
        self.size
    }

    /// The bytes of a [`Cache`] for so many positions.
    pub fn cache_bytes(self, capacity: usize) -> usize {
        size_of::<f16>() * 2 * self.keys * capacity * self.padded()
            + size_of::<f32>() * self.parts_len(capacity)
    }

    fn padded(self) -> usize {
        self.size.next_multiple_of(64)
    }

    fn parts_len(self, capacity: usize) -> usize {
        self.queries * capacity.div_ceil(KEYS) * part_len(self.padded())
    }
}

/// Evaluates `$body` with `$head` as the padded size of a head.
macro_rules! by_head {
    ($heads:expr, $head:ident, $body:expr) => {
        if $heads.padded() == 64 {
            const $head: usize = 64;
            $body
        } else {
            const $head: usize = 128;
            $body
        }
    };
}

/// One layer's keys and values for one sequence, in `f16`.
///
/// Both methods take rows of [`Heads::widths`], turn the queries and keys, store the keys and values, and give each
/// query's attention to the positions up to its own. Scores are divided by the square root of a head's size.
#[derive(Debug)]
#[doc(alias = "KvCache")]
pub struct Cache {
    heads: Heads,
    /// Keys and values, by heads, by positions, by padded elements.
    stored: Array<f16>,
    parts: Array<f32>,
}

impl Cache {
    /// Zeros for `capacity` positions, from 1 to 2^19.
    pub fn new(context: &Context, heads: Heads, capacity: usize) -> Result<Self> {
        require!(
            (1..=LONGEST).contains(&capacity),
            "a cache has from 1 to {LONGEST} positions, and not {capacity}"
        );
        let stored = Array::zeros(context, [2, heads.keys, capacity, heads.padded()])?;
        Ok(Self { heads, stored, parts: Array::zeros(context, [heads.parts_len(capacity)])? })
    }

    /// Its positions.
    pub fn capacity(&self) -> usize {
        self.stored.shape()[2]
    }

    /// The turned keys and the values, each by heads, by positions, by elements.
    pub fn keys_and_values(&self) -> Result<[View<'_, f16>; 2]> {
        let part = |index| self.stored.index_axis(0, index)?.slice(2, ..self.heads.size);
        Ok([part(0)?, part(1)?])
    }

    fn plan(
        &self,
        rows: usize,
        inputs: &Array<f32>,
        rotary: &Rotary,
        out: &Activations,
    ) -> Result<attention::Heads> {
        let (Heads { queries, keys, size }, widths) = (self.heads, self.heads.widths());
        require_shape(
            "the queries, keys and values",
            inputs.shape(),
            &[rows, widths.iter().sum()],
        )?;
        require_shape("the attention's output", out.values().shape(), &[rows, widths[0]])?;
        rotary.require(size, self.capacity())?;
        Ok(attention::Heads {
            keys: keys as u32,
            sharing: (queries / keys) as u32,
            size: size as u32,
            capacity: self.capacity() as u32,
            pairs_neighbours: (rotary.pairing() == Pairing::Neighbours).into(),
            scale: (size as f32).sqrt().recip(),
        })
    }

    /// Queues one row, at the cursor's position. It takes two launches and allocates nothing. A position past the
    /// capacity is an error at the next wait.
    pub fn attend_next(
        &mut self,
        cursor: &Cursor,
        inputs: &Array<f32>,
        rotary: &Rotary,
        out: &mut Activations,
    ) -> Result<()> {
        let (plan, module) = (self.plan(1, inputs, rotary, out)?, module(self.stored.context())?);
        let (Self { heads, stored, parts }, position) = (self, cursor.position());
        let (split, joined) =
            (Grid::workgroups((plan.parts(), heads.keys)), Grid::workgroups(heads.queries));
        by_head!(heads, HEAD, {
            attend::<HEAD, _>(
                &module,
                split,
                plan,
                inputs,
                rotary.turns(),
                position,
                stored,
                parts,
            )?;
            let parts = &parts.as_buffer_of()?;
            out.write(heads.size.is_multiple_of(GROUP), |values, digits| {
                join::<HEAD, _>(&module, joined, plan, position, parts, values, digits)
            })
        })
    }

    /// Queues any rows, of which the first is at position `first`. The queries and the results pass through `f16`.
    #[doc(alias = "prefill")]
    pub fn attend(
        &mut self,
        first: usize,
        inputs: &Array<f32>,
        rotary: &Rotary,
        out: &mut Activations,
    ) -> Result<()> {
        let (rows, capacity, heads) = (out.values().shape()[0], self.capacity(), self.heads);
        let (plan, module) =
            (self.plan(rows, inputs, rotary, out)?, module(self.stored.context())?);
        let end = first.saturating_add(rows);
        require!(
            end <= capacity,
            "{end} positions do not fit a cache of {capacity}; make a longer one"
        );
        let mut queries = fresh(self.stored.context(), &[heads.queries, rows, heads.padded()])?;
        let grid = |count: usize| Grid::covering((rows, count * heads.padded()));
        by_head!(heads, HEAD, {
            let (turns, stored) = (rotary.turns(), &mut self.stored);
            distribute::<HEAD, _>(
                &module,
                grid(plan.all()),
                plan,
                first,
                inputs,
                turns,
                stored,
                &mut queries,
            )?;
            let (seen, options) = (stored.slice(2, ..end)?, Attention::CAUSAL.scaled(plan.scale));
            let results =
                queries.attention(&seen.index_axis(0, 0)?, &seen.index_axis(0, 1)?, options)?;
            collect::<HEAD, _>(
                &module,
                grid(heads.queries),
                plan,
                &results,
                &mut out.values_mut().as_buffer_mut()?,
            )?;
        });
        Ok(())
    }
}
