//! Ciphers, a long hash, and modular powers.

use crate::data::{Data, digest, mix};
use aes::Aes128;
use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use core::array::from_fn;
use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{Odd, U64, U256};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha512};

cases!(aes_blocks, rand_chacha_stream, sha2_512, crypto_bigint_power);

fn aes_blocks(seed: u64) -> u64 {
    let mut data = Data(seed);
    let cipher = Aes128::new(&data.bytes::<16>().into());
    let [mut plain, mut secret] = [(); 2].map(|()| data.bytes::<16>().into());
    cipher.encrypt_block(&mut plain);
    cipher.decrypt_block(&mut secret);
    mix(digest(plain), digest(secret))
}

fn rand_chacha_stream(seed: u64) -> u64 {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(seed >> 7);
    let count = rng.random_range(20..50);
    digest(rng.random_iter::<u64>().take(count))
}

fn sha2_512(seed: u64) -> u64 {
    let mut data = Data(seed);
    digest(Sha512::digest(&data.bytes::<150>()[..data.below(151)]))
}

fn crypto_bigint_power(seed: u64) -> u64 {
    let mut data = Data(seed);
    let modulus = FixedMontyParams::new(
        Odd::new(U256::from_words(from_fn(|_| data.word())) | U256::ONE).unwrap(),
    );
    let power = FixedMontyForm::new(&U256::from_words(from_fn(|_| data.word())), &modulus)
        .pow(&U64::from_u64(data.word()));
    digest(power.retrieve().to_words())
}
