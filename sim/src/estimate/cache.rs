//! A cache that forgets the line which was used longest ago.

const WAYS: usize = 8;
const EMPTY: u64 = u64::MAX;

/// Each line carries a `T`. Lines are spread over the sets by a hash, so no stride is unlucky.
pub(super) struct Cache<T> {
    /// Each in the order of use, latest first.
    sets: Vec<[(u64, T); WAYS]>,
}

impl<T: Copy + Default> Cache<T> {
    pub(super) fn new(lines: u64) -> Self {
        Self { sets: vec![[(EMPTY, T::default()); WAYS]; (lines as usize / WAYS).max(1)] }
    }

    pub(super) fn clear(&mut self) {
        self.sets.fill([(EMPTY, T::default()); WAYS]);
    }

    /// What a line carries if it is here. If not, it is put here with `fresh`.
    #[inline]
    pub(super) fn touch(&mut self, line: u64, fresh: T) -> Option<T> {
        let hash = line.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let index = (hash * self.sets.len() as u64) >> 32;
        let set = &mut self.sets[index as usize];
        let found = set.iter().position(|way| way.0 == line);
        let mut moving = found.map_or((line, fresh), |way| set[way]);
        for way in &mut set[..=found.unwrap_or(WAYS - 1)] {
            moving = std::mem::replace(way, moving);
        }
        found.map(|_| set[0].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_fits_stays_and_what_does_not_goes() {
        let misses = |lines: u64| {
            let mut cache = Cache::new(1024);
            (0..2 * lines).filter(|line| cache.touch(line % lines, ()).is_none()).count() as u64
        };
        assert_eq!((misses(700), misses(2000)), (700, 4000));
    }
}
