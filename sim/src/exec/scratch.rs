//! A wave's scratch memory. It grows as it is used, so a large stack costs nothing until then.

use crate::memory::GARBAGE;

pub(super) struct Scratch {
    /// The first word of every lane, then the second, and so on.
    words: Vec<u32>,
    wave_size: usize,
}

impl Scratch {
    pub(super) fn new(wave_size: u32) -> Self {
        Self { words: Vec::new(), wave_size: wave_size as usize }
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
    }

    /// Calls `visit` with each piece of a lane's bytes, and its position among them.
    #[inline]
    pub(super) fn pieces(
        &mut self,
        lane: u32,
        address: usize,
        len: usize,
        mut visit: impl FnMut(usize, &mut [u8]),
    ) {
        let needed = (address + len).div_ceil(4) * self.wave_size;
        if self.words.len() < needed {
            self.words.resize(needed, GARBAGE);
        }
        let mut done = 0;
        while done < len {
            let (word, byte) = ((address + done) / 4, (address + done) % 4);
            let bytes =
                bytemuck::bytes_of_mut(&mut self.words[word * self.wave_size + lane as usize]);
            let count = (4 - byte).min(len - done);
            if count == 4 {
                visit(done, bytes)
            } else {
                visit(done, &mut bytes[byte..byte + count])
            }
            done += count;
        }
    }
}
