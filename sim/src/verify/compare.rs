//! The ways in which two outcomes differ, less those that Rust allows.

use super::outcome::Outcome;
use super::regions::Regions;
use super::values::mask;
use crate::isa::syntax::SCRATCH_APERTURE;
use crate::memory::{self, Allocation, Overlay, PAGE_BYTES};
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

/// The most values of one allocation that are followed up.
const MOST_VALUES: usize = 1 << 14;

/// Something that two outcomes can disagree about.
pub(super) enum Symptom {
    Ending,
    Value(Place),
    /// The values that an allocation holds, wherever they are in it, so that an append is checked
    /// although its order is open. The place is the first that differs.
    Contents(Place),
}

#[derive(Clone)]
pub(super) struct Place {
    allocation: Arc<Allocation>,
    address: u64,
}

pub(super) struct Comparison {
    pub(super) regions: Regions,
    /// The addresses of the module's own image, then of the other builds'.
    pub(super) images: Vec<Range<u64>>,
    /// Whether the kernel has a `min` or a `max` of floats.
    pub(super) zeros_are_open: bool,
}

/// The words of a page, with their addresses.
fn words(address: u64, page: &[u8; PAGE_BYTES]) -> impl Iterator<Item = (u64, u64)> {
    (address..).step_by(8).zip(page.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)))
}

impl Place {
    /// The aligned word that it is in.
    fn word(&self, outcome: &Outcome) -> u64 {
        let (mut word, offset) = ([0; 8], (self.address & !7) - self.allocation.address);
        outcome.writes.read(&self.allocation, offset, &mut word);
        u64::from_le_bytes(word)
    }
}

impl Comparison {
    /// Every symptom, the plainest first. What a kernel writes before it fails is not promised.
    pub(super) fn symptoms(&self, a: &Outcome, b: &Outcome) -> Vec<Symptom> {
        if a.ending.differs_from(&b.ending) {
            return vec![Symptom::Ending];
        }
        if !a.ending.has_returned() {
            return Vec::new();
        }
        let pages = [a, b].into_iter().flat_map(|outcome| outcome.writes.written(0..u64::MAX));
        let mut places = Vec::<Vec<Place>>::new();
        for page in pages.collect::<BTreeSet<_>>() {
            let is_a_copy = self.images[1..].iter().any(|image| image.contains(&page));
            let allocation = memory::find(page).filter(|it| it.offset_of(page, 1).is_some());
            let Some(allocation) = allocation.filter(|_| !is_a_copy) else { continue };
            for address in self.differences(&allocation, page, a, b) {
                let place = Place { allocation: allocation.clone(), address };
                match places.last_mut().filter(|it| Arc::ptr_eq(&it[0].allocation, &allocation)) {
                    Some(known) if known.len() == MOST_VALUES => break,
                    Some(known) => known.push(place),
                    None => places.push(vec![place]),
                }
            }
        }
        let contents = places.iter().map(|places| Symptom::Contents(places[0].clone()));
        let contents: Vec<_> = contents.filter(|symptom| self.shows(symptom, a, b)).collect();
        places.into_iter().flatten().map(Symptom::Value).chain(contents).collect()
    }

    /// Whether two outcomes disagree about this.
    pub(super) fn shows(&self, symptom: &Symptom, a: &Outcome, b: &Outcome) -> bool {
        match symptom {
            _ if a.ending.differs_from(&b.ending) => true,
            Symptom::Ending => false,
            Symptom::Value(place) => {
                let wrong = self.wrong_bits(place.address, [place.word(a), place.word(b)]);
                self.value(place.address, wrong) != 0
            }
            Symptom::Contents(place) => self.contents(place, a) != self.contents(place, b),
        }
    }

    pub(super) fn describe(&self, symptom: &Symptom, real: &Outcome, literal: &Outcome) -> String {
        let (place, remark) = match symptom {
            Symptom::Ending => {
                return format!("it {}, and its literal build {}", real.ending, literal.ending);
            }
            Symptom::Value(place) => (place, ""),
            Symptom::Contents(place) => (place, "; the values differ, and not only their order"),
        };
        let region = self.regions.at(place.address);
        let [real, literal] = [real, literal].map(|outcome| {
            region.number.show(self.value(place.address, place.word(outcome)), region.unit())
        });
        let name = region.describe(place.address);
        format!("{name} is {real}, and its literal build gives {literal}{remark}")
    }

    /// The part of a word that the value at `address` takes.
    fn value(&self, address: u64, word: u64) -> u64 {
        word >> (address % 8 * 8) & mask(self.regions.at(address).unit())
    }

    /// The addresses of the values that differ in a page.
    fn differences(
        &self,
        allocation: &Allocation,
        page: u64,
        a: &Outcome,
        b: &Outcome,
    ) -> Vec<u64> {
        let [a, b] = [a, b].map(|outcome| outcome.writes.page(allocation, page));
        let mut found = Vec::new();
        let pairs = words(page, &a).zip(words(page, &b));
        for ((start, a), (_, b)) in pairs.filter(|(a, b)| a != b) {
            let bytes = (0..8).filter(|byte| (a ^ b) >> (8 * byte) & 0xff != 0);
            let wrong = bytes
                .filter(|byte| self.wrong_bits(start + byte, [a, b]) >> (8 * byte) & 0xff != 0);
            let align = |address: u64| address & !u64::from(self.regions.at(address).unit() - 1);
            found.extend(wrong.map(|byte| align(start + byte)));
        }
        found.dedup();
        found
    }

    /// Each build has its constants and its locals at addresses of its own.
    fn is_own_pointer(&self, word: u64) -> bool {
        const MOST_SCRATCH: u64 = 256 << 10;
        self.images.iter().any(|image| (image.start..=image.end).contains(&word))
            || (SCRATCH_APERTURE..SCRATCH_APERTURE + MOST_SCRATCH).contains(&word)
    }

    fn wrong_bits(&self, address: u64, words: [u64; 2]) -> u64 {
        if words.iter().all(|&word| self.is_own_pointer(word)) {
            return 0;
        }
        (words[0] ^ words[1])
            & !self.regions.at(address).number.open_bits(words, self.zeros_are_open)
    }

    /// A hash of how an allocation's values have changed, that does not depend on their order.
    fn contents(&self, place: &Place, outcome: &Outcome) -> u64 {
        let (allocation, region) = (&*place.allocation, self.regions.at(place.address));
        let sum = |writes: &Overlay, page: u64| {
            let mut sum = 0_u64;
            for (address, word) in words(page, &writes.page(allocation, page)) {
                let number = self.regions.at(address).number;
                let doubtful = number.doubtful_bits(word, self.zeros_are_open);
                let word = if self.is_own_pointer(word) { 0 } else { word & !doubtful };
                for shift in (0..64).step_by(8 * region.unit() as usize) {
                    let mut hasher = DefaultHasher::new();
                    (word >> shift & mask(region.unit())).hash(&mut hasher);
                    sum = sum.wrapping_add(hasher.finish());
                }
            }
            sum
        };
        let pages = outcome.writes.written(allocation.address..allocation.address + allocation.len);
        let change = |page| sum(&outcome.writes, page).wrapping_sub(sum(&Overlay::default(), page));
        pages.map(change).fold(0, u64::wrapping_add)
    }
}
