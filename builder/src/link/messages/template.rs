//! Doing the work of `fmt::write` on a constant format, whose encoding `core::fmt` describes.

use super::{call, is_vtable_of_sink};
use wavesmith_toolchain::llvm::{Builder, Instruction, Module, Opcode, Value};

/// A space to fill with, and no alignment.
const DEFAULT_FLAGS: u64 = 0x20 | 3 << 29;

enum Part {
    /// So many of the format's own bytes.
    Piece {
        start: u64,
        len: u64,
    },
    Placeholder {
        index: u64,
        flags: u64,
        width: Count,
        precision: Count,
    },
}

#[derive(Clone, Copy)]
enum Count {
    Literal(u64),
    Argument(u64),
}

/// Replaces the call if its writer is known to be a message's and its format is known.
pub(super) fn expand<'m>(module: &'m Module, write: Instruction<'m>) -> bool {
    let [sink, vtable, template, arguments] = write.arguments()[..] else { return false };
    if !vtable.base().as_global().is_some_and(is_vtable_of_sink) {
        return false;
    }
    let number = |number| module.int(64, number);
    if is_tag(arguments) {
        let builder = Builder::before(write);
        let len = builder.binary(builder.address(arguments, 64), Opcode::ShiftRight, number(1));
        call(module, write, "piece", &[sink, template, number(0), len]);
    } else {
        let bytes = template.base().as_global().filter(|_| !template.is_past_its_base());
        let Some(parts) = bytes.and_then(|it| parse(&it.bytes()?)) else { return false };
        let count = |count| match count {
            Count::Literal(count) => module.int(16, count),
            Count::Argument(index) => call(module, write, "count", &[arguments, number(index)]),
        };
        for part in parts {
            match part {
                Part::Piece { start, len } => {
                    call(module, write, "piece", &[sink, template, number(start), number(len)])
                }
                Part::Placeholder { index, flags, width, precision } => {
                    let options = [module.int(32, flags), count(width), count(precision)];
                    let value = [sink, arguments, number(index)];
                    call(module, write, "argument", &[value, options].concat())
                }
            };
        }
    }
    write.replace_with(module.int(1, 0));
    true
}

/// A format with no placeholder is plain text, and has its length in place of the arguments.
fn is_tag(arguments: Value<'_>) -> bool {
    arguments.base().as_int().is_some()
}

fn parse(format: &[u8]) -> Option<Vec<Part>> {
    let (mut rest, mut parts, mut next) = (format, Vec::new(), 0);
    let take = |rest: &mut &[u8], bytes| {
        Some(rest.split_off(..bytes)?.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    };
    loop {
        let first = take(&mut rest, 1)?;
        if first == 0 {
            return Some(parts);
        } else if first <= 0x80 {
            let len = if first < 0x80 { first } else { take(&mut rest, 2)? };
            parts.push(Part::Piece { start: (format.len() - rest.len()) as u64, len });
            rest.split_off(..len as usize)?;
        } else {
            let mut field = |bit: u64, bytes, default| match first & bit {
                0 => Some(default),
                _ => take(&mut rest, bytes),
            };
            let (flags, width) = (field(1, 4, DEFAULT_FLAGS)?, field(2, 2, 0)?);
            let (precision, index) = (field(4, 2, 0)?, field(8, 2, next)?);
            let count =
                |bit: u64, n| if first & bit == 0 { Count::Literal(n) } else { Count::Argument(n) };
            let (width, precision) = (count(16, width), count(32, precision));
            parts.push(Part::Placeholder { index, flags, width, precision });
            next = index + 1;
        }
    }
}
