//! From the numbers that a kernel leaves behind to names, places and messages.

use crate::driver::{Driver, Program};
use crate::{CodeObject, Panic, print};
use parking_lot::Mutex;
use std::{collections::BTreeMap, sync::Arc};
use wavesmith_device::abi::{ANCHOR_SYMBOL, Fault, Location};

const LEFT_OUT: &str = "panicked with a message that the code object leaves out";

/// `words` are those of a formatted message.
pub(crate) fn panic(fault: &Fault, words: &[u64], driver: &dyn Driver) -> Panic {
    let found = Source::of(fault.tag);
    let kernel = found.as_ref().map_or("?", |(source, index)| source.kernel_name(*index));
    let image = found.as_ref().and_then(|(source, _)| source.image(driver));
    let [first, second] = fault.details;
    let message = match fault.kind {
        Fault::PANIC => (image.as_ref().filter(|_| second > 0))
            .and_then(|image| image.text(first, second))
            .unwrap_or(LEFT_OUT.into()),
        Fault::FORMATTED => {
            let text = print::text(words, &mut templates(fault.tag, driver));
            if second == 0 || text.contains(print::UNREADABLE) {
                text
            } else {
                text + print::UNREADABLE
            }
        }
        Fault::INDEX => format!("index {first} is out of bounds for length {second}"),
        Fault::RANGE => format!("range bound {first} is out of bounds for length {second}"),
        Fault::RANGE_ORDER => format!("range starts at {first} but ends at {second}"),
        _ => "aborted".into(),
    };
    Panic {
        kernel: kernel.into(),
        location: image.and_then(|image| image.location(fault.location)),
        workgroup: fault.workgroup,
        work_item: [0, 10, 20].map(|shift| fault.work_item >> shift & 0x3ff),
        message,
    }
}

/// The text of a log, and a last line if `dropped` messages did not fit in it.
pub(crate) fn log(mut words: &[u64], dropped: u64, driver: &dyn Driver) -> String {
    let (mut output, mut kernels) = (String::new(), BTreeMap::new());
    while let Some(&header) = words.first() {
        let entry = words.split_off(..header as u32 as usize);
        let Some([_, values @ ..]) = entry else { break };
        let tag = (header >> 32) as u32;
        output +=
            &print::text(values, kernels.entry(tag).or_insert_with(|| templates(tag, driver)));
    }
    if dropped > 0 {
        output += &format!(
            "wavesmith: the stream's print buffer was full, so {dropped} more messages were \
             dropped; print less, or wait for the stream between launches\n"
        );
    }
    output
}

/// Reads the format strings of the kernel with this tag by address and length, each only once.
fn templates(tag: u32, driver: &dyn Driver) -> impl FnMut(u64, u64) -> Option<String> {
    let (source, mut known) = (Source::of(tag), BTreeMap::new());
    move |address, len| {
        let read = || source.as_ref()?.0.image(driver)?.text(address, len);
        known.entry((address, len)).or_insert_with(read).clone()
    }
}

/// The loaded modules by their first tag. A kernel's tag is that plus its index.
static SOURCES: Mutex<BTreeMap<u32, Source>> = Mutex::new(BTreeMap::new());

#[derive(Clone)]
struct Source {
    object: Arc<CodeObject>,
    program: Arc<dyn Program>,
}

impl Source {
    fn of(tag: u32) -> Option<(Self, usize)> {
        let sources = SOURCES.lock();
        let (first, source) = sources.range(..=tag).next_back()?;
        Some((source.clone(), (tag - first) as usize))
    }

    fn tags(&self) -> u32 {
        self.object.kernels().len().max(1) as u32
    }

    fn kernel_name(&self, index: usize) -> &str {
        self.object.kernels().get(index).map_or("?", |kernel| &kernel.name)
    }

    fn image<'a>(&'a self, driver: &'a dyn Driver) -> Option<Image<'a>> {
        if self.object.arch().is_nvidia() {
            return Some(Image::OnDevice(driver));
        }
        let offset = self.object.image().symbol(ANCHOR_SYMBOL)?.address;
        let base = self.program.global(ANCHOR_SYMBOL).ok()?.start.wrapping_sub(offset);
        Some(Image::Copy { object: &self.object, base })
    }
}

/// A module's constants, by their device addresses.
enum Image<'a> {
    /// Our copy of a code object, and where the device has it.
    Copy { object: &'a CodeObject, base: u64 },
    /// Only the driver knows how it laid PTX out.
    OnDevice(&'a dyn Driver),
}

impl Image<'_> {
    fn read(&self, address: u64, len: u64) -> Option<Vec<u8>> {
        const LONGEST: u64 = 1 << 16;
        match *self {
            Self::Copy { object, base } => {
                Some(object.read(address.checked_sub(base)?, len)?.into())
            }
            Self::OnDevice(_) if address == 0 || len == 0 => None,
            Self::OnDevice(driver) => {
                let mut bytes = vec![0; len.min(LONGEST) as usize];
                // SAFETY: the kernel named a constant of its module, which is still loaded.
                unsafe { driver.read(None, address, &mut bytes) }.ok().map(|()| bytes)
            }
        }
    }

    fn text(&self, address: u64, len: u64) -> Option<String> {
        Some(String::from_utf8_lossy(&self.read(address, len)?).into_owned())
    }

    fn location(&self, address: u64) -> Option<(String, u32, u32)> {
        let bytes = self.read(address, size_of::<Location>() as u64)?;
        let Location { mut file, file_len, line, column } = bytemuck::pod_read_unaligned(&bytes);
        if let Self::Copy { object, base } = *self {
            file = base.wrapping_add(object.read_pointer(address - base)?);
        }
        Some((self.text(file, file_len)?, line, column))
    }
}

/// Keeps a module loaded, and its kernels' tags taken.
pub(crate) struct Registration {
    pub(crate) first_tag: u32,
}

impl Registration {
    pub(crate) fn new(object: &Arc<CodeObject>, program: &Arc<dyn Program>) -> Self {
        let source = Source { object: object.clone(), program: program.clone() };
        let mut sources = SOURCES.lock();
        let mut first_tag = 0;
        for (&start, other) in sources.iter() {
            if start - first_tag >= source.tags() {
                break;
            }
            first_tag = start + other.tags();
        }
        sources.insert(first_tag, source);
        Self { first_tag }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let source = SOURCES.lock().remove(&self.first_tag);
        // Unloading waits for the device, so it happens outside the lock.
        drop(source);
    }
}
