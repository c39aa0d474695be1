//! The buffer through which a wave calls the host: it takes a packet from one stack, fills in eight
//! words for each lane, pushes it on another, and waits for the packet's flag to clear.

use super::{Block, Heap, printf};
use crate::isa::registers::lanes;
use std::collections::HashMap;

const READY_STACK: u64 = 32;
/// A signal with no mailbox, so that ringing it only adds to a word.
const DOORBELL: u64 = 64;
const HEADERS: u64 = 128;
const HEADER_BYTES: u64 = 24;
const PAYLOAD_BYTES: u64 = 4096;

const PRINTF: u32 = 2;
const DEVICE_MEMORY: u32 = 3;

pub(super) struct Hostcall {
    block: Block,
    packets: u64,
    /// The words so far of each `printf` that takes several calls.
    messages: HashMap<u64, Vec<u64>>,
    last_message: u64,
    /// For standard output and for standard error.
    pub(super) printed: [Vec<u8>; 2],
}

impl Hostcall {
    pub(super) fn new(waves: u64) -> Option<Self> {
        let packets = (waves + 1).next_power_of_two();
        let block = Block::new(HEADERS + packets * (HEADER_BYTES + PAYLOAD_BYTES))?;
        let this = Self {
            block,
            packets,
            messages: HashMap::new(),
            last_message: 0,
            printed: Default::default(),
        };
        // A link of zero ends a stack, so the first packet goes unused.
        (1..packets)
            .for_each(|packet| this.block.set(this.header(packet), &[(packet + 1) % packets]));
        let at = |offset| this.address() + offset;
        this.block.set(0, &[at(HEADERS), at(this.payload(0)), at(DOORBELL), 1, 0, packets - 1]);
        Some(this)
    }

    pub(super) fn address(&self) -> u64 {
        self.block.0.address
    }

    /// The bits of a link above its packet's number count its uses.
    fn header(&self, link: u64) -> u64 {
        HEADERS + link % self.packets * HEADER_BYTES
    }

    fn payload(&self, link: u64) -> u64 {
        HEADERS + self.packets * HEADER_BYTES + link % self.packets * PAYLOAD_BYTES
    }

    pub(super) fn serve(&mut self, heap: &Heap) {
        let top = self.block.0.update(READY_STACK, 8, |_| 0);
        let links =
            std::iter::successors(Some(top), |&link| Some(self.block.get(self.header(link))));
        let links: Vec<_> =
            links.take_while(|&link| link != 0).take(self.packets as usize).collect();
        for link in links.into_iter().rev() {
            let header = self.header(link);
            let service = self.block.get(header + 16) as u32;
            for lane in lanes(self.block.get(header + 8)) {
                let at = self.payload(link) + 64 * u64::from(lane);
                let words: [u64; 8] = std::array::from_fn(|n| self.block.get(at + 8 * n as u64));
                let answer = match service {
                    PRINTF => self.append(words),
                    DEVICE_MEMORY => heap.request(words[0], words[1]),
                    _ => 0,
                };
                self.block.set(at, &[answer]);
            }
            self.block.0.update(header + 20, 4, |control| control & !1);
        }
    }

    /// The first word has the flags for a message's start and end, a length, and the message's number.
    fn append(&mut self, [head, words @ ..]: [u64; 8]) -> u64 {
        let (begins, ends, len) = (head & 1 != 0, head & 2 != 0, head as usize >> 5 & 7);
        self.last_message += u64::from(begins);
        let number = if begins { self.last_message } else { head >> 8 };
        self.messages.entry(number).or_default().extend(&words[..len]);
        let whole = if ends { self.messages.remove(&number) } else { None };
        let Some([stream, message @ ..]) = whole.as_deref() else {
            return number << 8 | head & 0xfe;
        };
        let text = printf::format(message);
        self.printed[*stream as usize & 1].extend(&text);
        text.len() as u64
    }
}
