//! Numbers as text.

use crate::data::{Data, digest, mix};

cases!(itoa_digits, ryu_shortest);

fn itoa_digits(seed: u64) -> u64 {
    let (mut data, mut buffer) = (Data(seed), itoa::Buffer::new());
    let signed = data.word() as i64 >> data.below(64);
    let wide = u128::from(data.word()) << data.below(65);
    mix(digest(buffer.format(signed).bytes()), digest(buffer.format(wide).bytes()))
}

fn ryu_shortest(seed: u64) -> u64 {
    let (mut data, mut buffer) = (Data(seed), ryu::Buffer::new());
    let (any, plain) = (f64::from_bits(data.word()), data.float() * 1e4);
    mix(digest(buffer.format(any).bytes()), digest(buffer.format(plain).bytes()))
}
