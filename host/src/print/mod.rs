//! Turning what kernels print into text.

mod built;
mod spec;
mod value;

pub(crate) use value::{UNREADABLE, text};

use parking_lot::Mutex;
use std::io::{Write, stdout};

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

    /// Gives what is written during `work`, which then goes nowhere else.
    pub(crate) fn collect<T>(&self, work: impl FnOnce() -> T) -> (T, String) {
        let previous = self.0.lock().replace(String::new());
        let _redirection = Redirection { output: self, previous };
        let result = work();
        let text = self.0.lock().take().unwrap_or_default();
        (result, text)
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
