//! Operations as a user of `wavesmith-array` writes them.

#![no_std]

pub mod maps;
pub mod plain;
pub mod predicates;
pub mod products;
pub mod tiled;
