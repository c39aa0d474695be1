//! The algorithms of `core` on slices and strings.

use crate::{digest, mix};
use core::array::from_fn;

cases!(sort_25, sort_by_key, sort_repeats, median, tails, searches, pieces, parsed, decoded);

fn sort_25(x: u64) -> u64 {
    let mut items: [u32; 25] = from_fn(|i| mix(x, i as u64) as u32);
    items.sort_unstable();
    digest(items)
}

fn sort_by_key(x: u64) -> u64 {
    let mut items: [[u32; 3]; 70] = from_fn(|i| [i as u32, mix(x, i as u64) as u32, 1]);
    items[..(x % 71) as usize].sort_unstable_by_key(|item| core::cmp::Reverse((item[1], item[0])));
    digest(items.map(|item| item[0]))
}

fn sort_repeats(x: u64) -> u64 {
    let mut items: [u32; 150] = from_fn(|i| mix(x, i as u64) as u32 % (1 + x as u32 % 9));
    items.sort_unstable();
    digest(items)
}

fn median(x: u64) -> u64 {
    let mut items: [f32; 90] = from_fn(|i| mix(x, i as u64) as i16 as f32);
    items.select_nth_unstable_by((x % 90) as usize, f32::total_cmp).1.to_bits().into()
}

const TEXT: &str = " Grüße aus Köln, 12 und -7.5e3; naïve café ☕ und so weiter, und so fort\n";

fn from(x: u64) -> &'static str {
    &TEXT[TEXT.floor_char_boundary(x as usize % TEXT.len())..]
}

fn tails(x: u64) -> u64 {
    let (head, tail) = from(x).split_at(from(x).ceil_char_boundary((x >> 8) as usize % 9));
    mix(head.chars().count() as u64, digest(tail.trim().chars().rev()))
}

fn searches(x: u64) -> u64 {
    let (text, word) = (from(x), ["und", "é", "so f", "", "nirgends"][(x >> 8) as usize % 5]);
    let places = [text.find(word), text.rfind(word), text.find('ï'), text.find(char::is_numeric)];
    let counts =
        [text.matches(word).count(), text.contains(word).into(), text.ends_with(word).into()];
    digest(places.map(|place| place.unwrap_or(999)).into_iter().chain(counts).map(|it| it as u64))
}

fn pieces(x: u64) -> u64 {
    let words = from(x).split_whitespace().chain(from(x).rsplit(", ")).chain(from(x).lines());
    digest(words.map(|word| digest(word.chars().flat_map(char::to_uppercase))))
}

fn parsed(x: u64) -> u64 {
    let texts =
        ["12", "-7.5e3", "0.1", "1e400", "x", "2.2250738585072011e-308", "+9007199254740993"];
    let text = texts[x as usize % texts.len()];
    mix(text.parse::<f64>().map_or(1, f64::to_bits), text.parse::<i64>().unwrap_or(-1) as u64)
}

fn decoded(x: u64) -> u64 {
    let bytes = &TEXT.as_bytes()[x as usize % 50..][..(x >> 8) as usize % 20];
    str::from_utf8(bytes)
        .map_or_else(|error| error.valid_up_to() as u64, |text| digest(text.chars()))
}
