use super::covering;
use crate::pair::{Counts, Pair};
use std::collections::{BTreeMap, HashMap};
use twins_kernels::tables::{self as rust, EMPTY, hash};
use wavesmith::Grid;

const CAPACITY: usize = 1 << 12;
const KEYS: usize = 2000;

/// Each work-item counts about 16 bytes.
pub(super) fn histogram(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let (mut bytes, mut expected) = (vec![0; 32_000], [0_u32; 256]);
    fastrand::Rng::with_seed(12).fill(&mut bytes);
    bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);

    let mut ours = gpu.zeros(256)?;
    rust::histogram(&pair.rust, Grid::workgroups(8), &gpu.upload(&bytes)?, &mut ours)?;
    let (len, theirs) = (bytes.len() as i32, hip.upload(&[0; 256]));
    let report = hip.run("histogram", [8], [256], &[&hip.upload(&bytes), &theirs, &len]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}

/// Distinct keys, in rising order, and their values.
fn pairs() -> (Vec<u32>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(13);
    (0..KEYS as u32).map(|i| (i << 20 | random.u32(..1 << 20), random.u32(..EMPTY))).unzip()
}

fn probe(table: &[u32], key: u32) -> usize {
    let mut slots = (hash(key) as usize..).map(|slot| slot % CAPACITY).take(CAPACITY);
    slots.find(|&slot| [key, EMPTY].contains(&table[slot])).expect("the table is half empty")
}

/// Slots depend on the order of insertion, so what is compared is what probing finds.
pub(super) fn hash_insert(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let ((keys, values), empty) = (pairs(), vec![EMPTY; CAPACITY]);
    let expected = Vec::from_iter(BTreeMap::from_iter(keys.iter().copied().zip(values.clone())));
    let contents = |table: Vec<u32>, stored: Vec<u32>| {
        let held = table.iter().filter(|&&key| key != EMPTY);
        let mut found = Vec::from_iter(held.map(|&key| (key, stored[probe(&table, key)])));
        found.sort_unstable();
        found
    };

    let (mut table, mut stored) = (gpu.upload(&empty)?, gpu.upload(&empty)?);
    let (a, b) = (gpu.upload(&keys)?, gpu.upload(&values)?);
    rust::hash_insert(&pair.rust, Grid::covering(KEYS), &a, &b, &mut table, &mut stored)?;
    let ours = contents(table.download()?, stored.download()?);
    let [a, b, table, stored] = [&keys, &values, &empty, &empty].map(|data| hip.upload(data));
    let (grid, len, capacity) = (covering([KEYS], [256]), KEYS as i32, CAPACITY as i32);
    let report = hip.run("hash_insert", grid, [256], &[&a, &b, &table, &stored, &len, &capacity]);
    pair.counts(&report, [ours, contents(hip.download(&table), hip.download(&stored))], &expected)
}

/// Half of the keys are in the table.
pub(super) fn hash_find(pair @ Pair { gpu, hip, .. }: &Pair) -> Counts {
    let ((mut keys, values), mut table) = (pairs(), vec![EMPTY; CAPACITY]);
    let map: HashMap<_, _> = keys.iter().copied().zip(values.iter().copied()).collect();
    let mut stored = table.clone();
    for (&key, &value) in keys.iter().zip(&values) {
        let slot = probe(&table, key);
        (table[slot], stored[slot]) = (key, value);
    }
    keys.iter_mut().step_by(2).for_each(|key| *key ^= 1);
    let expected = Vec::from_iter(keys.iter().map(|key| map.get(key).copied().unwrap_or(EMPTY)));

    let (a, b, c) = (gpu.upload(&keys)?, gpu.upload(&table)?, gpu.upload(&stored)?);
    let mut ours = gpu.zeros(KEYS)?;
    rust::hash_find(&pair.rust, Grid::covering(KEYS), &a, &b, &c, &mut ours)?;
    let ([a, b, c], theirs) =
        ([&keys, &table, &stored].map(|it| hip.upload(it)), hip.allocate(KEYS));
    let (grid, len, capacity) = (covering([KEYS], [256]), KEYS as i32, CAPACITY as i32);
    let report = hip.run("hash_find", grid, [256], &[&a, &b, &c, &theirs, &len, &capacity]);
    pair.counts(&report, [ours.download()?, hip.download(&theirs)], &expected)
}
