//! Fused attention, forward: `softmax(scale × q kᵀ) v`, whose scores never leave the registers.
//!
//! A workgroup takes a tile of one head's queries through the keys, keeping a running softmax.
//!
//! ```
//! use wavesmith_algorithms::attention::{self, Plan};
//! use wavesmith_device::prelude::*;
//!
//! #[kernel(workgroup = attention::WORKGROUP)]
//! pub fn attend(plan: Plan, q: &[bf16], k: &[bf16], v: &[bf16], out: &[Slot<bf16>]) {
//!     attention::forward::<_, 128>(&plan, [q, k, v], out);
//! }
//! ```

use core::f32::consts::LOG2_E;
use wavesmith_device::bytemuck::Zeroable;
use wavesmith_device::launch::Launcher;
use wavesmith_device::matrix::SIZE;
use wavesmith_device::prelude::*;
use wavesmith_device::tile::{
    self, Chunk, ColumnMajor, Left, Matrix, Pipeline, RowMajor, Rows, Sums, Tile, TileElement,
};

const NVIDIA: bool = cfg!(wavesmith_family = "nvidia");
const ON_CORES: bool = f16::USES_MATRIX_CORES;

/// The work-items in a workgroup, on the GPU being compiled for.
pub const WORKGROUP: usize = WAVES * WAVE_SIZE;
const WAVES: usize = if WAVE_SIZE == 32 && !NVIDIA { 8 } else { 4 };
/// The blocks of queries in a wave.
const DOWN: usize = if NVIDIA || cfg!(wavesmith_matrix = "mfma") { 2 } else { 1 };
const QUERIES: usize = WAVES * DOWN * SIZE;
/// The keys of a step for heads of 64. It is 64 for heads of 128.
const MORE_KEYS: usize = if NVIDIA { 128 } else { 64 };
const STAGES: usize = if NVIDIA || cfg!(wavesmith_family = "cdna4") { 2 } else { 1 };

/// A row's greatest weight may grow to 2 to this power, so that its sums seldom need rescaling.
const SLACK: f32 = 8.0;
/// The peak before any key is seen. It is finite so that a masked score's weight is 0 and not NaN.
const NO_PEAK: f32 = f32::MIN;

const QUERIES_NAME: &str = "attention.queries";
wavesmith_device::__record!("wavesmith.sizes.attention", &[], &[(QUERIES_NAME, QUERIES)]);

/// `f16` or `bf16`.
pub trait Half: TileElement<Sum = f32> + Float + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! halves {
    ($($type:ty),*) => {$(
        impl Half for $type {}
        impl sealed::Sealed for $type {}
    )*};
}
halves!(f16, bf16);

/// The elements from one sequence of a batch, one head and one position to the next.
pub type Strides = [usize; 3];

/// What one launch computes. Each position's elements follow one another.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "wavesmith_device::bytemuck")]
#[repr(C)]
pub struct Plan {
    /// Those of the queries, the keys, the values and the output.
    pub strides: [Strides; 4],
    /// The sequences in the batch.
    pub batch: u32,
    /// The heads of queries.
    pub heads: u32,
    /// The neighbouring heads of queries that share a head of keys and values.
    pub group: u32,
    /// The queries of each head.
    pub queries: u32,
    /// The keys of each head.
    pub keys: u32,
    /// Unless it is 0, the last query sees every key, and each before it one fewer. One that sees none gives zeros.
    pub is_causal: u32,
    /// What the scores are multiplied by. It is above 0.
    pub scale: f32,
    /// Unused.
    pub padding: u32,
}

impl Plan {
    /// The workgroups to launch, of a module that has the kernel.
    pub fn workgroups(&self, module: &impl Launcher) -> usize {
        let tiles =
            (self.queries as usize).div_ceil(module.size(None, QUERIES_NAME).unwrap_or(QUERIES));
        self.batch as usize * self.heads as usize * tiles
    }
}

/// The calling workgroup's part of a plan, for heads of 64 or 128 elements. The inputs are the
/// queries, keys and values.
///
/// # Panics
/// If the plan reaches past a slice, or the grid is not of [`Plan::workgroups`].
#[inline]
pub fn forward<T: Half, const HEAD: usize>(plan: &Plan, [q, k, v]: [&[T]; 3], out: &[Slot<T>]) {
    const { assert!(HEAD == 64 || HEAD == 128, "a head has 64 or 128 elements") };
    let (tiles, heads) = (plan.queries.div_ceil(QUERIES as u32), plan.batch * plan.heads);
    // A die keeps to few heads, and starts each with the queries that see the most keys.
    let index = tile::by_die(workgroup::id().x as u32, tiles * heads);
    let (sequence, head, first) = (
        index / tiles / plan.heads,
        index / tiles % plan.heads,
        (tiles - 1 - index % tiles) as usize * QUERIES,
    );
    let start = |[to_sequence, to_head, _]: Strides, head: u32| {
        sequence as usize * to_sequence + head as usize * to_head
    };
    let ([of_q, of_k, of_v, of_out], shared) = (plan.strides, head / plan.group);
    let (queries, keys) = (plan.queries as usize, plan.keys as usize);
    let part = Part::<T> {
        q: Matrix::new(&q[start(of_q, head)..], queries, HEAD, of_q[2]).skip(first, 0),
        k: Matrix::new(&k[start(of_k, shared)..], keys, HEAD, of_k[2]),
        v: Matrix::new(&v[start(of_v, shared)..], keys, HEAD, of_v[2]),
        out: Matrix::new(&out[start(of_out, head)..], queries, HEAD, of_out[2]).skip(first, 0),
        seen: if plan.is_causal != 0 {
            (first + 1 + keys) as i64 - queries as i64
        } else {
            keys as i64
        },
        scale: plan.scale * LOG2_E,
    };
    if const { HEAD == 64 } {
        part.run::<64, 4, MORE_KEYS, { MORE_KEYS / SIZE }>()
    } else {
        part.run::<128, 8, 64, 4>()
    }
}

type Stages<T, const HEAD: usize, const KEYS: usize> =
    Pipeline<Tile<T, KEYS, HEAD, RowMajor>, Tile<T, HEAD, KEYS, ColumnMajor>, WORKGROUP, STAGES>;
type Queries<T, const HEAD: usize> = Tile<T, QUERIES, HEAD, RowMajor>;

/// A workgroup's queries and results, and its head's keys and values.
struct Part<'a, T> {
    q: Matrix<'a, T>,
    k: Matrix<'a, T>,
    v: Matrix<'a, T>,
    out: Matrix<'a, Slot<T>>,
    /// The keys that its first query sees. Each later one sees one more, if there is one.
    seen: i64,
    /// For powers of 2, which is what the hardware computes.
    scale: f32,
}

/// Whether the queries stay in registers. If not, they have LDS of their own.
const fn holds_queries(head: usize) -> bool {
    ON_CORES && !(head == 128 && (NVIDIA || cfg!(wavesmith_family = "rdna3")))
}

const fn lds_len<T: Half, const HEAD: usize, const BLOCKS: usize, const KEYS: usize>() -> usize {
    let (stages, queries) = (Stages::<T, HEAD, KEYS>::LDS_LEN, Queries::<T, HEAD>::LDS_LEN);
    let tiles = if !holds_queries(HEAD) {
        stages + queries
    } else if stages > queries {
        stages
    } else {
        queries
    };
    Sums::<f32, DOWN, BLOCKS, 1>::lds_len(WORKGROUP, tiles)
}

impl<T: Half> Part<'_, T> {
    /// `BLOCKS` and `KEY_BLOCKS` are `HEAD` and `KEYS` in blocks of 16.
    #[inline]
    fn run<const HEAD: usize, const BLOCKS: usize, const KEYS: usize, const KEY_BLOCKS: usize>(
        &self,
    ) {
        let lds = lds!(Chunk; lds_len::<T, HEAD, BLOCKS, KEYS>());
        let zeros = Sums::<f32, DOWN, BLOCKS, 1>::zero();
        let results = if const { holds_queries(HEAD) } {
            let queries = zeros
                .hold::<T, BLOCKS, _, _, _>(&Queries::<T, HEAD>::load::<WORKGROUP>(lds, self.q));
            self.attend::<HEAD, BLOCKS, KEYS, KEY_BLOCKS>(lds, &queries, zeros)
        } else {
            let queries = Queries::<T, HEAD>::load::<WORKGROUP>(
                &lds[Stages::<T, HEAD, KEYS>::LDS_LEN..],
                self.q,
            );
            self.attend::<HEAD, BLOCKS, KEYS, KEY_BLOCKS>(lds, &queries, zeros)
        };
        // With no keys to see, other waves may still be reading the queries.
        workgroup::barrier();
        results.store(lds, self.out, |_, _, result| result.cast());
    }

    #[inline]
    fn attend<
        const HEAD: usize,
        const BLOCKS: usize,
        const KEYS: usize,
        const KEY_BLOCKS: usize,
    >(
        &self,
        lds: &'static [Lds<Chunk>],
        queries: &impl Left<T, DOWN>,
        mut results: Sums<f32, DOWN, BLOCKS, 1>,
    ) -> Sums<f32, DOWN, BLOCKS, 1> {
        let seen_by =
            |query: usize| (self.seen + query as i64).clamp(0, self.k.rows() as i64) as u32;
        let seen_by_all = seen_by(results.corner().0);
        let (mut peaks, mut totals) = (Rows::splat(NO_PEAK), Rows::splat(0.0));
        let steps = (seen_by(QUERIES - 1) as usize).div_ceil(KEYS);
        let sources = |step| (self.k.skip(step * KEYS, 0), self.v.skip(step * KEYS, 0).t());
        Stages::<T, HEAD, KEYS>::run(lds, steps, sources, |step, keys, values| {
            let mut scores = results.zero_beside::<KEY_BLOCKS>();
            scores.add_product(queries, &keys);
            let first_key = (step * KEYS) as u32;
            if seen_by_all.saturating_sub(first_key) < KEYS as u32 {
                scores = scores.truncate_rows(f32::NEG_INFINITY, |query| {
                    seen_by(query).saturating_sub(first_key)
                });
            }

            // While a peak is below `-SLACK`, its bound of 0 makes every step rescale.
            let bounds = scores.bound_rows().map(|score| score * self.scale);
            if bounds.zip_map(&peaks, |bound, peak| bound - peak).any(|excess| excess > SLACK) {
                let greatest = scores.fold_rows(f32::max).map(|score| score * self.scale);
                let new = greatest.join(f32::max).zip_map(&peaks, f32::max);
                let shrink = peaks.zip_map(&new, |old, new| (old - new).fast_exp2());
                totals = totals.zip_map(&shrink, |total, shrink| total * shrink);
                (results, peaks) = (results.zip_rows(&shrink, |sum, shrink| sum * shrink), new);
            }
            let weights = scores.zip_rows(&peaks, |score, peak| {
                Number::mul_add(score, self.scale, -peak).fast_exp2()
            });
            totals = totals.zip_map(&weights.sum_rows(), |total, more| total + more);
            results.add_product(&weights.to_left::<T>(), &values);
        });
        let shares =
            totals.join(|a, b| a + b).map(|total| if total == 0.0 { 0.0 } else { 1.0 / total });
        results.zip_rows(&shares, |sum, share| sum * share)
    }
}
