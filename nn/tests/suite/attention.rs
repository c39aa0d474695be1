//! Rotary embedding, and attention over a cache.

use crate::support::{assert_near, assert_says, dot, drawn, on_each_device, softmax};
use wavesmith_nn::array::Array;
use wavesmith_nn::{Activations, Cache, Cursor, Heads, Pairing, Rotary};

const BASE: f64 = 500.0;

fn turned(head: &[f64], position: usize, pairing: Pairing) -> Vec<f64> {
    let (mut out, half) = (head.to_vec(), head.len() / 2);
    for pair in 0..half {
        let (a, b) =
            if pairing == Pairing::Halves { (pair, pair + half) } else { (2 * pair, 2 * pair + 1) };
        let (sin, cos) = (position as f64 / BASE.powf(pair as f64 / half as f64)).sin_cos();
        (out[a], out[b]) = (head[a] * cos - head[b] * sin, head[a] * sin + head[b] * cos);
    }
    out
}

#[test]
fn heads_are_turned_by_their_positions() {
    on_each_device(|gpu, rng| {
        for pairing in [Pairing::Halves, Pairing::Neighbours] {
            let rotary =
                Rotary::new(gpu, &Vec::from_iter(Rotary::frequencies(10, BASE)), 905, pairing)
                    .unwrap();
            let (x, values) = drawn(gpu, rng, &[5, 3, 10], 1.0);
            let expected = values
                .chunks(10)
                .enumerate()
                .flat_map(|(at, head)| turned(head, 900 + at / 3, pairing));
            assert_near(
                &rotary.apply(&x, 900).unwrap(),
                &Vec::from_iter(expected),
                1e-6,
                "turned heads",
            );
            assert_says(
                rotary.apply(&x, 901),
                "for 905 positions and heads of 10, and not for 906",
            );
        }
    });
}

#[test]
fn a_prompt_in_parts_and_then_single_rows_attend_to_all_before_them() {
    on_each_device(|gpu, rng| {
        // Single rows cross from one workgroup's keys to the next, and in the last case are joined in two turns.
        for (queries, keys, size, prompt) in
            [(3, 3, 64, 0), (6, 2, 64, 62), (7, 1, 24, 130), (16, 1, 96, 5), (2, 1, 128, 575)]
        {
            let (heads, len) = (Heads::new(queries, keys, size).unwrap(), prompt + 3);
            let (pairing, width) = (
                [Pairing::Halves, Pairing::Neighbours][rng.usize(..2)],
                (queries + 2 * keys) * size,
            );
            let rotary =
                Rotary::new(gpu, &Vec::from_iter(Rotary::frequencies(size, BASE)), 700, pairing)
                    .unwrap();
            let (mut cache, mut cursor) =
                (Cache::new(gpu, heads, len + rng.usize(..70)).unwrap(), Cursor::new(gpu).unwrap());
            let (inputs, values) = drawn(gpu, rng, &[len, width], 2.0);
            let head = |row: usize, head: usize| &values[row * width + head * size..][..size];
            let attended = |row: usize, query: usize| {
                let (own, shared) =
                    (turned(head(row, query), row, pairing), queries + query / (queries / keys));
                let score =
                    |at| dot(&own, &turned(head(at, shared), at, pairing)) / (size as f64).sqrt();
                let shares = softmax(&Vec::from_iter((0..=row).map(score)));
                (0..size).map(move |at| {
                    (0..=row).map(|from| shares[from] * head(from, shared + keys)[at]).sum::<f64>()
                })
            };

            let singles = (prompt..len).map(|row| row..row + 1);
            for rows in [0..prompt / 3, prompt / 3..prompt]
                .into_iter()
                .chain(singles)
                .filter(|it| !it.is_empty())
            {
                let part = inputs.slice(0, rows.clone()).unwrap().to_owned().unwrap();
                let mut out = Activations::new(gpu, [rows.len(), queries * size]).unwrap();
                cursor.set(0, rows.start as u32).unwrap();
                match rows.start < prompt {
                    true => cache.attend(rows.start, &part, &rotary, &mut out).unwrap(),
                    false => cache.attend_next(&cursor, &part, &rotary, &mut out).unwrap(),
                }
                for row in [rows.start, rows.end - 1] {
                    let expected =
                        Vec::from_iter((0..queries).flat_map(|query| attended(row, query)));
                    let got = out.values().row(row - rows.start).unwrap().to_owned().unwrap();
                    assert_near(&got, &expected, 4e-3, &format!("row {row} of {heads:?}"));
                }
            }
            let [_, stored] = cache.keys_and_values().unwrap();
            let last =
                stored.index_axis(0, keys - 1).unwrap().row(len - 1).unwrap().cast().unwrap();
            assert_near(&last, head(len - 1, queries + 2 * keys - 1), 1e-3, "the last value");
        }
    });
}

#[test]
fn a_full_cache_is_an_error() {
    on_each_device(|gpu, _| {
        assert_says(Heads::new(9, 2, 64), "9 heads of queries and 2 of keys");
        assert_says(Heads::new(9, 0, 256), "cannot attend");
        let rotary = Rotary::new(gpu, &[1.0; 4], 2, Pairing::Halves).unwrap();
        let (mut cache, mut cursor) =
            (Cache::new(gpu, Heads::new(1, 1, 8).unwrap(), 2).unwrap(), Cursor::new(gpu).unwrap());
        let (row, mut out) =
            (Array::zeros(gpu, [1, 24]).unwrap(), Activations::new(gpu, [1, 8]).unwrap());
        assert_says(
            cache.attend(2, &row, &rotary, &mut out),
            "3 positions do not fit a cache of 2",
        );
        cursor.set(0, 2).unwrap();
        cache.attend_next(&cursor, &row, &rotary, &mut out).unwrap();
        assert_says(gpu.synchronize(), "the cache is full");
    });
}
