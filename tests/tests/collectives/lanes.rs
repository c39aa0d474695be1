use crate::on_every_architecture;
use collectives_kernels::lanes::*;
use wavesmith::Grid;
use wavesmith::sim::FindingKind;

#[test]
fn the_active_lanes_vote() {
    on_every_architecture(|gpu| {
        for (len, peer_bits, odd) in [(31, 0, 1), (33, 3, 0), (64, 32, 0), (65, 40, 0), (100, 2, 0)]
        {
            for sides in gpu.sides(len) {
                let x = gpu.generate(len, |random| random.u32(..) & 0x8000_0007 | odd);
                let (grid, mut out) = (Grid::workgroups(1).with_workgroup(100), gpu.zeros(len));
                votes(&gpu.module, grid, &gpu.upload(&x), &gpu.upload(&sides), peer_bits, &mut out)
                    .unwrap();
                for (i, got) in
                    out.download().unwrap().into_iter().enumerate().filter(|v| sides[v.0])
                {
                    let wave = (0..len).filter(|&j| sides[j] && j / gpu.wave == i / gpu.wave);
                    let mask = |is_in: &dyn Fn(usize) -> bool| {
                        wave.clone().filter(|&j| is_in(j)).map(|j| 1 << (j % gpu.wave)).sum::<u64>()
                    };
                    let (active, ballot) = (mask(&|_| true), mask(&|j| x[j] & 1 == 1));
                    let below = mask(&|j| j < i);
                    let expected = Votes {
                        active,
                        ballot,
                        peers: mask(&|j| u64::from(x[j] ^ x[i]) % (1 << peer_bits) == 0),
                        any: (ballot != 0).into(),
                        all: (ballot == active).into(),
                        rank: below.count_ones() as usize,
                        rank_in_ballot: (below & ballot).count_ones() as usize,
                        is_first: (below == 0).into(),
                    };
                    assert_eq!(got, expected, "lane {i} of {sides:?}");
                }
            }
        }
    });
}

#[test]
fn work_items_fill_waves_in_order_of_rank() {
    on_every_architecture(|gpu| {
        for (x, y, z) in [(1, 1, 1), (65, 1, 1), (1024, 1, 1), (7, 5, 3), (1, 96, 1)] {
            let (len, wave) = (x * y * z, gpu.wave);
            let mut out = gpu.zeros(len);
            places(&gpu.module, Grid::workgroups(1).with_workgroup((x, y, z)), &mut out).unwrap();
            let expected = (0..len)
                .map(|i| [i % wave, i / wave, wave.min(len - i / wave * wave), len.div_ceil(wave)]);
            assert_eq!(out.download().unwrap(), expected.collect::<Vec<_>>());
        }
    });
}

#[test]
fn shuffles_move_any_value_within_their_width() {
    on_every_architecture(|gpu| {
        let x = gpu.generate(64, |random| std::array::from_fn(|_| random.u8(..)));
        let mut cases = [0, 1, 7, 8, 31, 32, 63, 64, usize::MAX].map(|n| vec![n; 64]).to_vec();
        cases.push(gpu.generate(64, |random| random.usize(..70)));
        for arguments in cases {
            let (grid, mut out) = (Grid::workgroups(1), gpu.zeros(64));
            shuffles(&gpu.module, grid, &gpu.upload(&x), &gpu.upload(&arguments), &mut out)
                .unwrap();
            for (i, got) in out.download().unwrap().into_iter().enumerate() {
                let expected = [gpu.wave, 8].map(|width| {
                    let (lane, n) = (i % width, arguments[i]);
                    [Some(n % width), lane.checked_sub(n), lane.checked_add(n), Some(lane ^ n)]
                        .map(|source| source.filter(|&source| source < width).unwrap_or(lane))
                        .map(|source| x[i - lane + source])
                });
                assert_eq!(got, expected, "lane {i} with {}", arguments[i]);
            }
        }
    });
}

#[test]
fn single_lanes_are_read_and_written() {
    on_every_architecture(|gpu| {
        let x = gpu.generate(64, |random| random.u64(..));
        let sides: Vec<_> = (0..64).map(|i| i % 32 >= 5).collect();
        // Lane 2 sits out, and lanes beyond the wave wrap.
        for (read, written) in [(5, 31), (63, 2), (64 + 9, 64 + 40)] {
            let (values, active, mut out) = (gpu.upload(&x), gpu.upload(&sides), gpu.zeros(64));
            single_lanes(
                &gpu.module,
                Grid::workgroups(1),
                &values,
                &active,
                read,
                written,
                &mut out,
            )
            .unwrap();
            for (i, got) in out.download().unwrap().into_iter().enumerate() {
                let lane = |lane: usize| i / gpu.wave * gpu.wave + lane % gpu.wave;
                let after_write = if i == lane(written) { !x[lane(5)] } else { x[i] };
                let expected = [x[lane(read)], x[lane(5)], after_write];
                assert_eq!(got, if sides[i] { expected } else { [x[i]; 3] }, "lane {i}");
            }
        }
    });
}

#[test]
fn a_wave_barrier_orders_its_lanes() {
    on_every_architecture(|gpu| {
        let mut x = gpu.generate(384, |random| random.u32(..));
        let mut out = gpu.zeros(384);
        rotate_through_lds(&gpu.module, Grid::workgroups(1), &gpu.upload(&x), &mut out).unwrap();
        x.chunks_mut(gpu.wave).for_each(|wave| wave.rotate_right(1));
        assert_eq!(out.download().unwrap(), x);
    });
}

/// The lane that each of the kernel's controls reads, by the ISA manuals.
fn sources(lane: usize, wave: usize, has_row_share: bool) -> Vec<Option<usize>> {
    let (row, in_row) = (lane / 16 * 16, lane % 16);
    let mut sources = vec![
        Some(lane / 4 * 4 + [3, 0, 0, 2][lane % 4]),
        (in_row + 3 < 16).then_some(lane + 3),
        (in_row == 15).then_some(row),
        Some(row + (in_row + 11) % 16),
        Some(row + 15 - in_row),
        Some(lane / 8 * 8 + 7 - lane % 8),
        Some(if has_row_share { row + 9 } else { lane / 4 * 4 + 1 }),
        (matches!(row, 16 | 32) && !(4..12).contains(&in_row)).then_some(row + 15 - in_row),
    ];
    if wave == 32 {
        sources.push(Some(lane ^ 6));
    } else {
        sources.extend([
            (lane < 63).then_some(lane + 1),
            Some((lane + 1) % 64),
            lane.checked_sub(1),
            Some((lane + 63) % 64),
            row.checked_sub(1),
            (lane >= 32).then_some(31),
        ]);
    }
    sources
}

#[test]
fn dpp_controls_read_the_lanes_that_they_name() {
    on_every_architecture(|gpu| {
        let family = gpu.module.device().arch().family();
        let has_row_share =
            !matches!(family, wavesmith_object::Family::Vega | wavesmith_object::Family::Cdna1);
        for sides in gpu.sides(gpu.wave) {
            let mut out = gpu.zeros(gpu.wave);
            dpp_sources(&gpu.module, Grid::workgroups(1), &gpu.upload(&sides), &mut out).unwrap();
            for (lane, got) in out.download().unwrap().iter().enumerate().filter(|v| sides[v.0]) {
                let expected: Vec<_> = (sources(lane, gpu.wave, has_row_share).iter())
                    .map(|source| source.filter(|&i| sides[i]).map_or(NO_SOURCE, |i| i as u32))
                    .collect();
                assert_eq!(got[..expected.len()], expected, "lane {lane} of {sides:?}");
            }
        }
        assert!(gpu.findings().iter().all(|&kind| kind == FindingKind::InactiveLane));
    });
}

#[test]
fn a_dpp_control_that_the_architecture_lacks_fails_the_build() {
    let kernels = wavesmith_tests::kernels::Scratch::new(
        "#![no_std]
        use wavesmith_device::{prelude::*, wave::dpp::{Control, WaveShiftRight}};
        #[kernel]
        pub fn shift(x: Disjoint<u32>) {
            x.into_iter().for_each(|(_, x)| *x = WaveShiftRight.read(*x, 0));
        }",
    );
    let message = kernels.build(wavesmith::Arch::GFX1100).unwrap_err().to_string();
    assert!(message.contains("`shift`") && message.contains("only on CDNA"), "{message}");
}
