//! Choosing a shape of tile, and how many pieces to cut the depth into, by a rough count of clocks.

/// The bytes that a compute unit gets from the L2 in a clock, and from memory.
const NEAR_BYTES: f64 = 48.0;
const FAR_BYTES: f64 = 12.0;
/// The clocks of a step of the depth that nothing hides, and of a second launch.
const LATENCY: f64 = 1200.0;
const LAUNCH: f64 = 6000.0;
/// The share of the shorter of working and waiting that does not overlap the longer.
const UNHIDDEN: f64 = 0.25;
/// The sums that a compute unit holds at once.
const RESIDENT_SUMS: usize = 48 << 10;
const MOST_RESIDENT: usize = 16;
/// A pipeline has fewer than 2^23 steps, of 16 elements or more.
const DEEPEST_PIECE: usize = 1 << 26;

/// A kernel's sizes, as it was built.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) depth: usize,
    pub(super) rate: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Problem {
    pub(super) batch: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) depth: usize,
    /// Of a factor's elements, and of sums.
    pub(super) sizes: [usize; 2],
    pub(super) compute_units: usize,
}

impl Problem {
    /// The index of the best candidate, and the depth of its pieces.
    pub(super) fn choose(&self, candidates: &[Candidate]) -> (usize, usize) {
        let existing = candidates.iter().enumerate().filter(|(_, it)| it.rate != 0);
        let options = existing.flat_map(|(index, it)| {
            // Each count of pieces is about a quarter more than the last.
            let counts =
                core::iter::successors(Some(1_usize), |count| Some(count + count.div_ceil(4)));
            counts
                .take_while(|&count| {
                    count == 1
                        || count * it.depth <= self.depth
                            && count <= MOST_RESIDENT * self.compute_units
                })
                .flat_map(|count| [count, self.filling_its_rounds(it, count)])
                .map(move |count| {
                    let piece =
                        self.depth.div_ceil(count).next_multiple_of(it.depth).min(DEEPEST_PIECE);
                    (self.clocks(it, piece), index, piece)
                })
        });
        options
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or((0, self.depth), |(_, index, piece)| (index, piece))
    }

    fn tiles(&self, it: &Candidate) -> usize {
        self.batch * self.rows.div_ceil(it.rows) * self.columns.div_ceil(it.columns)
    }

    /// The most pieces that give no compute unit more workgroups than `count` gives the busiest.
    fn filling_its_rounds(&self, it: &Candidate, count: usize) -> usize {
        let tiles = self.tiles(it);
        tiles.saturating_mul(count).div_ceil(self.compute_units) * self.compute_units / tiles
    }

    fn clocks(&self, it: &Candidate, piece: usize) -> f64 {
        let (area, [size, sum_size]) = (it.rows * it.columns, self.sizes);
        let pieces = self.depth.div_ceil(piece);
        let rounds = self.tiles(it).saturating_mul(pieces).div_ceil(self.compute_units);
        let loaded = (it.rows.min(self.rows) + it.columns.min(self.columns)) * it.depth * size;
        let step = (area * it.depth) as f64 / it.rate as f64 + loaded as f64 / NEAR_BYTES;
        let (steps, resident) =
            (piece.div_ceil(it.depth) as f64, (RESIDENT_SUMS / area).clamp(1, MOST_RESIDENT));
        let busy = rounds as f64 * (steps * step + (area * sum_size) as f64 / NEAR_BYTES);
        let waiting = rounds.div_ceil(resident) as f64 * (steps + 2.0) * LATENCY;
        let partials = pieces as f64 * (self.batch * self.rows * self.columns * sum_size) as f64;
        let adding = LAUNCH + 2.0 * partials / FAR_BYTES / self.compute_units as f64;
        busy.max(waiting) + UNHIDDEN * busy.min(waiting) + if pieces > 1 { adding } else { 0.0 }
    }
}
