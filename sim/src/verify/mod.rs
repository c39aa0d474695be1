//! Checks the compiler: rehearses a launch on the kernel and on a literal build of it, and compares.
//!
//! Rehearsals leave memory alone, so each starts from the same state, and so does the launch itself.

mod builds;
mod compare;
mod outcome;
mod record;
mod regions;
mod search;
mod trial;
mod values;

use crate::dispatch::Dispatch;
use crate::error::{Error, Result};
use crate::exec;
use crate::memory::Overlay;
use crate::{Launch, Module, Report};
use record::Record;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use trial::Trial;

/// Why a launch cannot be verified.
type Verifiable<T> = std::result::Result<T, String>;

/// Runs a launch once, and fails if a literal build would have done something else.
pub(crate) fn run(module: &Module, launch: &Launch<'_>, dispatch: &Dispatch<'_>) -> Result<Report> {
    let record = Record::of(module, launch);
    // The stream is about to report an earlier panic, and has no room to record this launch's.
    if record.as_ref().is_some_and(Record::has_panic) {
        return exec::run(dispatch);
    }
    let trial = Trial { module, launch, options: dispatch.options, record: record.as_ref() };
    let verdict = search::miscompilation(&trial).inspect_err(|why| warn_once(why));
    let (verified, report) = (verdict.is_ok(), exec::run(dispatch));
    let Ok(Some(miscompilation)) = verdict else {
        return report.map(|report| Report { verified, ..report });
    };
    // The host would report the symptom in place of the cause.
    record.iter().for_each(Record::forget_panic);
    Err(Error::Miscompiled(Box::new(miscompilation)))
}

/// The file and line at which a launch panicked whose writes went to `overlay`.
pub(crate) fn panic_in(module: &Module, launch: &Launch<'_>, overlay: &Overlay) -> Option<String> {
    Record::of(module, launch).filter(|record| !record.has_panic())?.panic(overlay)
}

fn warn_once(warning: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().unwrap_or_else(PoisonError::into_inner).insert(warning.into()) {
        eprintln!("wavesmith: warning: {warning}");
    }
}
