use bytemuck::Zeroable;
use wavesmith_device::prelude::*;

#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Votes {
    pub active: u64,
    pub ballot: u64,
    pub peers: u64,
    pub any: u64,
    pub all: u64,
    pub rank: usize,
    pub rank_in_ballot: usize,
    pub is_first: u64,
}

/// The active lanes vote on their value's lowest bit.
#[kernel(max_workgroup = 128)]
pub fn votes(x: &[u32], sides: &[bool], peer_bits: u32, out: Disjoint<Votes>) {
    for (i, out) in out.into_iter().filter(|&(i, _)| sides[i]) {
        let odd = x[i] & 1 == 1;
        *out = Votes {
            active: wave::active().bits(),
            ballot: wave::ballot(odd).bits(),
            peers: wave::peers(x[i], peer_bits).bits(),
            any: wave::any(odd).into(),
            all: wave::all(odd).into(),
            rank: wave::rank(),
            rank_in_ballot: wave::ballot(odd).rank(),
            is_first: wave::is_first().into(),
        };
    }
}

#[kernel(max_workgroup = 1024)]
pub fn places(out: Disjoint<[usize; 4]>) {
    for (_, out) in out {
        *out = [wave::lane(), wave::id(), wave::len(), workgroup::waves()];
    }
}

/// Two words and a piece.
pub type Odd = [u8; 11];

#[kernel(workgroup = 64)]
pub fn shuffles(x: &[Odd], arguments: &[usize], out: Disjoint<[[Odd; 4]; 2]>) {
    for (i, out) in out {
        let (x, n, eights) = (x[i], arguments[i], wave::segments::<8>());
        out[0] = [
            wave::shuffle(x, n),
            wave::shuffle_up(x, n),
            wave::shuffle_down(x, n),
            wave::shuffle_xor(x, n),
        ];
        out[1] = [
            eights.shuffle(x, n),
            eights.shuffle_up(x, n),
            eights.shuffle_down(x, n),
            eights.shuffle_xor(x, n),
        ];
    }
}

/// The lanes that sit out keep their own value, which must come to no harm.
#[kernel(workgroup = 64)]
pub fn single_lanes(
    x: &[u64],
    sides: &[bool],
    read: usize,
    written: usize,
    out: Disjoint<[u64; 3]>,
) {
    for (i, out) in out {
        let x = x[i];
        *out = match sides[i] {
            true => [
                wave::read_lane(x, read),
                wave::read_first_lane(x),
                wave::write_lane(!x, written, x),
            ],
            false => [x; 3],
        };
    }
}

/// Each lane hands its value to the next through LDS.
#[kernel(workgroup = 128)]
pub fn rotate_through_lds(x: &[u32], out: Disjoint<u32>) {
    let slots = &lds!([[u32; WAVE_SIZE]; 128 / WAVE_SIZE])[wave::id()];
    for (i, out) in out {
        slots[(wave::lane() + 1) % WAVE_SIZE].set(x[i]);
        wave::barrier();
        *out = slots[wave::lane()].get();
        wave::barrier();
    }
}

pub const NO_SOURCE: u32 = 999;

/// Which lane each control reads: first those of every architecture, then this one's own.
#[cfg(not(wavesmith_family = "nvidia"))]
#[kernel(workgroup = WAVE_SIZE)]
pub fn dpp_sources(sides: &[bool], out: Disjoint<[u32; 14]>) {
    use wave::dpp::{self, Control};

    fn source(control: impl Control) -> u32 {
        control.read(wave::lane() as u32, NO_SOURCE)
    }
    for (_, out) in out.into_iter().filter(|&(i, _)| sides[i]) {
        out[..8].copy_from_slice(&[
            source(dpp::QuadPermute::<3, 0, 0, 2>),
            source(dpp::RowShiftLeft::<3>),
            source(dpp::RowShiftRight::<15>),
            source(dpp::RowRotateRight::<5>),
            source(dpp::RowMirror),
            source(dpp::RowHalfMirror),
            #[cfg(not(any(wavesmith_family = "vega", wavesmith_family = "cdna1")))]
            source(dpp::RowShare::<9>),
            #[cfg(any(wavesmith_family = "vega", wavesmith_family = "cdna1"))]
            source(dpp::QuadPermute::<1, 1, 1, 1>),
            source(dpp::RowMirror.masked::<0b0110, 0b1001>()),
        ]);
        if WAVE_SIZE == 32 {
            out[8] = source(dpp::RowXor::<6>);
        } else {
            out[8..].copy_from_slice(&[
                source(dpp::WaveShiftLeft),
                source(dpp::WaveRotateLeft),
                source(dpp::WaveShiftRight),
                source(dpp::WaveRotateRight),
                source(dpp::RowBroadcast15.masked::<0b1110, 0xf>()),
                source(dpp::RowBroadcast31.masked::<0b1100, 0xf>()),
            ]);
        }
    }
}
