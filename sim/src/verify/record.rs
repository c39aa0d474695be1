//! The stream's record, in which a `#[kernel]` leaves its panic and what it prints.

use crate::memory::{self, Allocation, Overlay};
use crate::{Launch, Module};
use bytemuck::Pod;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;
use wavesmith_device::abi::{Context, Location, StreamRecord};

pub(super) struct Record {
    allocation: Arc<Allocation>,
    offset: u64,
}

fn read_bytes(overlay: &Overlay, address: u64, len: u64) -> Option<Vec<u8>> {
    let allocation = memory::find(address)?;
    let offset = allocation.offset_of(address, len)?;
    let mut bytes = vec![0; len as usize];
    overlay.read(&allocation, offset, &mut bytes);
    Some(bytes)
}

fn read<T: Pod>(overlay: &Overlay, address: u64) -> Option<T> {
    Some(bytemuck::pod_read_unaligned(&read_bytes(overlay, address, size_of::<T>() as u64)?))
}

impl Record {
    /// The record that a launch's hidden first argument points at.
    pub(super) fn of(module: &Module, launch: &Launch<'_>) -> Option<Self> {
        module.object().signature(launch.kernel)?;
        let context = launch.arguments.get(..size_of::<Context>())?;
        let address = bytemuck::pod_read_unaligned::<Context>(context).record;
        let allocation = memory::find(address)?;
        let offset = allocation.offset_of(address, size_of::<StreamRecord>() as u64)?;
        Some(Self { allocation, offset })
    }

    /// The record and the log after it.
    pub(super) fn addresses(&self) -> Range<u64> {
        self.allocation.address + self.offset..self.allocation.address + self.allocation.len
    }

    pub(super) fn has_panic(&self) -> bool {
        self.panic(&Overlay::default()).is_some()
    }

    pub(super) fn forget_panic(&self) {
        self.allocation.write(self.offset + offset_of!(StreamRecord, faulted) as u64, &[0; 4]);
    }

    /// The file and line of the panic that it holds after a rehearsal's writes.
    pub(super) fn panic(&self, overlay: &Overlay) -> Option<String> {
        let record: StreamRecord = read(overlay, self.addresses().start)?;
        let place = || {
            let Location { file, file_len, line, .. } = read(overlay, record.fault.location)?;
            let file = read_bytes(overlay, file, file_len)?;
            Some(format!("{}:{line}", String::from_utf8_lossy(&file)))
        };
        (record.faulted != 0).then(|| place().unwrap_or("an unknown line".into()))
    }
}
