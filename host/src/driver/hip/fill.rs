//! Filling memory with a pattern of any length. HIP itself knows 1, 2 and 4 bytes.

use super::sys::{hipMemcpyDefault, hipStream_t};
use super::{Library, call, pointer};
use crate::Result;

/// # Safety
/// `count` patterns at `to` may be written in the order of `stream`, whose device is current.
pub(super) unsafe fn fill(
    library: &Library,
    stream: hipStream_t,
    to: u64,
    pattern: &[u8],
    count: u64,
) -> Result<()> {
    let set = |to, unit: &[u8], count: u64| {
        let (to, count) = (pointer(to), count as usize);
        // SAFETY: the callers below stay within the range, at addresses aligned for the unit.
        unsafe {
            match *unit {
                [a, b, c, d] => {
                    let value = i32::from_le_bytes([a, b, c, d]);
                    call!(library, hipMemsetD32Async(to, value, count, stream))
                }
                [a, b] => {
                    call!(library, hipMemsetD16Async(to, u16::from_le_bytes([a, b]), count, stream))
                }
                _ => call!(library, hipMemsetD8Async(to, unit[0], count, stream)),
            }
        }
    };
    let (size, bytes) = (pattern.len() as u64, pattern.len() as u64 * count);
    let widths = [1, 2, 4].into_iter().filter(|&width| (to | size).is_multiple_of(width));
    let repeats = |width: &u64| pattern.chunks(*width as usize).all(|it| pattern.starts_with(it));
    if let Some(width) = widths.clone().find(repeats) {
        return set(to, &pattern[..width as usize], bytes / width);
    }

    // Write one element, then double what is there.
    let width = widths.max().unwrap_or(1) as usize;
    for (address, unit) in (to..).step_by(width).zip(pattern.chunks(width)) {
        set(address, unit, 1)?;
    }
    let mut done = size;
    while done < bytes {
        let (end, more) = (pointer(to + done), done.min(bytes - done));
        // SAFETY: both ranges are within the one given, and do not overlap.
        unsafe {
            call!(
                library,
                hipMemcpyAsync(end, pointer(to), more as usize, hipMemcpyDefault, stream)
            )?
        };
        done += more;
    }
    Ok(())
}
