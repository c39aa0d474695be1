//! The sizes that format 1 left unsaid.

use crate::Arch;

/// What every object of format 1 was built with. These never change, whatever is tuned later.
pub(crate) fn of_format_1(arch: Arch, name: &str) -> Option<u64> {
    Some(match name {
        "strided.workgroup" | "scan.workgroup" => 256,
        "map.chunks" => 2,
        "transpose.side.1" => 128,
        "transpose.side.2" | "transpose.side.4" => 64,
        "transpose.side.8" | "transpose.side.16" => 32,
        "scan.words" => 32,
        "sort.workgroup" => 512,
        "sort.words" if arch.is_nvidia() => 16,
        "sort.words" => 12,
        "multiply.side" => 128,
        "multiply.side.8" => 64,
        _ => return None,
    })
}
