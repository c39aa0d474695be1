//! Numbers that the hardware cannot encode are refused when the kernel is compiled.

// error-pattern: a row shifts or rotates by 1 to 15 lanes
// error-pattern: a quad has the lanes 0 to 3
// error-pattern: a DPP row mask has four bits
// error-pattern: a segment's width must be a power of two

use wavesmith_device::wave::dpp::{Control, QuadPermute, RowMirror, RowShiftRight};
use wavesmith_device::wave::segments;

pub fn out_of_range() {
    RowShiftRight::<16>.read(1, 0);
    QuadPermute::<0, 1, 2, 4>.read(1, 0);
    RowMirror.masked::<16, 1>().read(1, 0);
    segments::<24>();
}
