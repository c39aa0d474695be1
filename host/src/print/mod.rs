//! Turning what kernels print into text.

mod built;
mod spec;
mod value;

pub(crate) use value::{UNREADABLE, text};

use crate::driver::Driver;
use crate::panic::templates;
use crate::{Result, Stream};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::io::{Write, stdout};

/// The text of a log, and a last line if `dropped` messages did not fit in it.
pub(crate) fn log(mut words: &[u64], dropped: u64, driver: &dyn Driver) -> String {
    let (mut output, mut kernels) = (String::new(), BTreeMap::new());
    while let Some(&header) = words.first() {
        let entry = words.split_off(..header as u32 as usize);
        let Some([_, values @ ..]) = entry else { break };
        let tag = (header >> 32) as u32;
        output += &text(values, kernels.entry(tag).or_insert_with(|| templates(tag, driver)));
    }
    if dropped > 0 {
        output += &format!(
            "wavesmith: the stream's print buffer was full, so {dropped} more messages were \
             dropped; print less, or wait for the stream between launches\n"
        );
    }
    output
}

/// Where a stream's text goes: to the string if there is one, else to standard output.
#[derive(Default)]
pub(crate) struct Output(Mutex<Option<String>>);

impl Output {
    pub(crate) fn write(&self, text: &str) {
        match &mut *self.0.lock() {
            Some(collected) => *collected += text,
            // A closed pipe is no failure of the kernel's.
            None => drop(stdout().write_all(text.as_bytes()).and_then(|()| stdout().flush())),
        }
    }
}

/// Sends the output back to where it went before, even on a panic.
struct Redirection<'a> {
    output: &'a Output,
    previous: Option<String>,
}

impl Drop for Redirection<'_> {
    fn drop(&mut self) {
        *self.output.0.lock() = self.previous.take();
    }
}

impl Stream {
    /// Runs `work`, waits for the stream, and gives what its kernels printed meanwhile instead of
    /// writing that to standard output. The text comes back even if a kernel failed.
    ///
    /// ```
    /// let stream = wavesmith::Device::open()?.default_stream();
    /// let (result, text) = stream.collect_output(|| Ok(/* launch kernels */ ()));
    /// assert_eq!((result?, text.as_str()), ((), ""));
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn collect_output<T>(&self, work: impl FnOnce() -> Result<T>) -> (Result<T>, String) {
        if let Err(earlier) = self.synchronize() {
            return (Err(earlier), String::new());
        }
        let output = self.queue().record().output();
        let previous = output.0.lock().replace(String::new());
        let _redirection = Redirection { output, previous };
        let result = work();
        let result = self.synchronize().and(result);
        let text = output.0.lock().take().unwrap_or_default();
        (result, text)
    }
}
