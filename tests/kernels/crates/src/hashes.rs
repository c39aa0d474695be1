//! Hashes and checksums, of messages whose length differs between work-items.

use crate::data::{Data, digest, mix};
use core::hash::{Hash, Hasher};
use sha2::{Digest, Sha256};

cases!(sha2_256, sha3_256, blake3_tree, crc_tables, siphasher_keys, xxhash_rust_lengths);

fn sha2_256(seed: u64) -> u64 {
    let mut data = Data(seed);
    let message = data.bytes::<150>();
    digest(Sha256::new().chain_update(b"salt").chain_update(&message[..data.below(151)]).finalize())
}

fn sha3_256(seed: u64) -> u64 {
    let mut data = Data(seed);
    digest(sha3::Sha3_256::digest(&data.bytes::<150>()[..data.below(151)]))
}

/// More than a chunk of 1,024 bytes makes a tree, which the crate walks by recursion.
fn blake3_tree(seed: u64) -> u64 {
    let mut data = Data(seed);
    let (key, message) = (data.bytes(), data.bytes::<3100>());
    digest(*blake3::keyed_hash(&key, &message[..data.below(3101)]).as_bytes())
}

fn crc_tables(seed: u64) -> u64 {
    static SHORT: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    static LONG: crc::Crc<u64, crc::Table<16>> =
        crc::Crc::<u64, crc::Table<16>>::new(&crc::CRC_64_XZ);
    let mut data = Data(seed);
    let message = &data.bytes::<60>()[..data.below(61)];
    mix(SHORT.checksum(message).into(), LONG.checksum(message))
}

fn siphasher_keys(seed: u64) -> u64 {
    let mut data = Data(seed);
    let mut hasher = siphasher::sip::SipHasher13::new_with_keys(data.word(), 7);
    (seed as u16, "name", &data.bytes::<30>()[..data.below(31)]).hash(&mut hasher);
    hasher.finish()
}

/// XXH3 has a way of its own for each of six ranges of lengths.
fn xxhash_rust_lengths(seed: u64) -> u64 {
    let mut data = Data(seed);
    let message = &data.bytes::<400>()[..data.below(401) >> (data.below(3) * 3)];
    let short = xxhash_rust::xxh32::xxh32(message, seed as u32);
    mix(xxhash_rust::xxh3::xxh3_64_with_seed(message, seed), short.into())
}
