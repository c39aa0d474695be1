//! Records as bytes and as JSON.

use crate::data::{Data, digest, mix};
use serde::{Deserialize, Serialize};

cases!(postcard_round_trip, serde_json_core_round_trip);

#[derive(Serialize, Deserialize, PartialEq)]
enum Event {
    Idle,
    Moved(i16),
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Reading<'a> {
    sensor: &'a str,
    time: u64,
    limit: Option<u8>,
    event: Event,
}

fn reading(data: &mut Data) -> Reading<'static> {
    Reading {
        sensor: ["inlet", "Düse", ""][data.below(3)],
        time: data.word() >> data.below(64),
        limit: data.below(400).try_into().ok(),
        event: if data.below(3) == 0 { Event::Idle } else { Event::Moved(data.word() as i16) },
    }
}

fn postcard_round_trip(seed: u64) -> u64 {
    let (mut data, mut buffer) = (Data(seed), [0; 32]);
    let sent = reading(&mut data);
    let bytes = postcard::to_slice(&sent, &mut buffer).unwrap();
    // Some messages are cut short.
    let received = postcard::from_bytes::<Reading>(&bytes[..bytes.len() - data.below(2)]);
    mix(digest(bytes.iter().copied()), received.map_or(2, |it| u64::from(it == sent)))
}

fn serde_json_core_round_trip(seed: u64) -> u64 {
    let (mut data, mut buffer) = (Data(seed), [0; 100]);
    let sent = reading(&mut data);
    let len = serde_json_core::to_slice(&sent, &mut buffer).unwrap();
    let received = serde_json_core::from_slice::<Reading>(&buffer[..len - data.below(2)]);
    mix(digest(buffer[..len].iter().copied()), received.map_or(2, |it| u64::from(it.0 == sent)))
}
