//! The data that every contestant gets.

use super::Result;
use fastrand::Rng;
use std::{fs, path::Path, thread};
use wavesmith::bytemuck::cast_slice;

/// Seeded random values. The floats are uniform from -1 to 1.
pub(super) struct Inputs {
    /// The side of the square that they fill.
    pub(super) side: usize,
    pub(super) x: Vec<f32>,
    pub(super) y: Vec<f32>,
    pub(super) z: Vec<f32>,
    pub(super) keys: Vec<u32>,
}

fn random<T>(mut random: Rng, len: usize, make: impl Fn(u32) -> T) -> Vec<T> {
    (0..len).map(|_| make(random.u32(..))).collect()
}

impl Inputs {
    pub(super) fn new(side: usize) -> Self {
        let float = |bits: u32| (bits >> 8) as f32 / (1 << 23) as f32 - 1.0;
        let (mut floats, mut keys) = ([const { Vec::new() }; 3], Vec::new());
        thread::scope(|scope| {
            // Neighbouring seeds would give correlated values.
            let mut seeds = Rng::with_seed(0);
            for values in &mut floats {
                let own = seeds.fork();
                scope.spawn(move || *values = random(own, side * side, float));
            }
            keys = random(seeds.fork(), side * side, |bits| bits);
        });
        let [x, y, z] = floats;
        Self { side, x, y, z, keys }
    }

    /// The side of the matrices that are multiplied, which are the starts of `x` and `y`.
    pub(super) fn factor_side(&self) -> usize {
        self.side / 4
    }

    /// Writes each as a file of its name.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        for (name, values) in [("x", &self.x), ("y", &self.y), ("z", &self.z)] {
            fs::write(folder.join(name), cast_slice(values))?;
        }
        Ok(fs::write(folder.join("keys"), cast_slice(&self.keys))?)
    }
}
