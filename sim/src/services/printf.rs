//! Formats a device `printf`. The message is the format, then a word for each number, and each
//! string in place, all padded to whole words.

use std::ffi::{CString, c_char, c_int, c_longlong};

/// The most that one conversion of a number gives.
const MOST_BYTES: usize = 4096;

struct Words<'a>(&'a [u64]);

impl<'a> Words<'a> {
    fn number(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn string(&mut self) -> &'a [u8] {
        let bytes: &[u8] = bytemuck::cast_slice(self.0);
        let len = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
        self.0 = self.0.get(len / 8 + 1..).unwrap_or_default();
        &bytes[..len]
    }
}

pub(super) fn format(message: &[u64]) -> Vec<u8> {
    let (mut words, mut out) = (Words(message), Vec::new());
    let mut rest = words.string();
    while let Some((&byte, after)) = rest.split_first() {
        let len = after.iter().position(|byte| !b"-+ #0123456789.*hlLzjt".contains(byte));
        rest = after;
        match len.filter(|_| byte == b'%') {
            Some(len) => {
                convert(&after[..len], after[len], &mut words, &mut out);
                rest = &after[len + 1..];
            }
            None => out.push(byte),
        }
    }
    out
}

fn convert(options: &[u8], letter: u8, words: &mut Words<'_>, out: &mut Vec<u8>) {
    let mut spec = String::from("%");
    for &byte in options.iter().filter(|byte| !byte.is_ascii_alphabetic()) {
        match byte {
            b'*' => match words.number() as i32 {
                ..0 if spec.ends_with('.') => _ = spec.pop(),
                number => spec += &number.to_string(),
            },
            byte => spec.push(byte.into()),
        }
    }
    let bits = match options {
        [.., b'h', b'h'] => 8,
        [.., b'h'] => 16,
        [.., b'l' | b'L' | b'z' | b'j' | b't'] => 64,
        _ => 32,
    };
    let length = if b"diouxX".contains(&letter) { "ll" } else { "" };
    let spec = CString::new(format!("{spec}{length}{}", char::from(letter))).unwrap_or_default();
    let text = (letter == b's').then(|| CString::new(words.string()).unwrap_or_default());
    let mut buffer = vec![0u8; MOST_BYTES + text.as_ref().map_or(0, |text| text.count_bytes())];
    let (to, room, spec) = (buffer.as_mut_ptr().cast::<c_char>(), buffer.len(), spec.as_ptr());
    // SAFETY: the format is one conversion with neither `*` nor `$`, and its argument has the type
    // that the letter asks for. The buffer is passed with its length.
    let len = unsafe {
        match (letter, &text) {
            (_, Some(text)) => libc::snprintf(to, room, spec, text.as_ptr()),
            (b'd' | b'i', _) => libc::snprintf(
                to,
                room,
                spec,
                (words.number() as c_longlong) << (64 - bits) >> (64 - bits),
            ),
            (b'o' | b'u' | b'x' | b'X', _) => {
                libc::snprintf(to, room, spec, words.number() << (64 - bits) >> (64 - bits))
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A', _) => {
                libc::snprintf(to, room, spec, f64::from_bits(words.number()))
            }
            (b'c', _) => libc::snprintf(to, room, spec, words.number() as c_int),
            (b'p', _) => libc::snprintf(to, room, spec, words.number() as usize as *const c_char),
            _ => return out.push(letter),
        }
    };
    out.extend(&buffer[..usize::try_from(len).unwrap_or(0).min(room - 1)]);
}
