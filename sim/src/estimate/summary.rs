//! The table by kernel that `WAVESMITH_PROFILE` prints when the process ends.

use super::{Estimate, Resource};
use std::collections::BTreeMap;
use std::io::Write;
use std::sync::{Mutex, Once, PoisonError};
use wavesmith_object::Demangled;

#[derive(Default)]
struct Total {
    launches: u64,
    seconds: f64,
    /// The time of the launches that each resource limited.
    limited: BTreeMap<Resource, f64>,
}

/// By GPU and kernel.
static TOTALS: Mutex<BTreeMap<(&str, String), Total>> = Mutex::new(BTreeMap::new());

pub(crate) fn add_to_summary(kernel: &str, estimate: &Estimate) {
    static AT_EXIT: Once = Once::new();
    // SAFETY: `print` takes no arguments and does not unwind.
    AT_EXIT.call_once(|| _ = unsafe { libc::atexit(print) });
    let mut totals = TOTALS.lock().unwrap_or_else(PoisonError::into_inner);
    let total = totals.entry((estimate.gpu.name(), kernel.into())).or_default();
    total.launches += 1;
    total.seconds += estimate.seconds;
    *total.limited.entry(estimate.limit).or_default() += estimate.seconds;
}

extern "C" fn print() {
    let totals = TOTALS.lock().unwrap_or_else(PoisonError::into_inner);
    let mut rows = Vec::from_iter(totals.iter());
    rows.sort_by(|a, b| a.0.0.cmp(b.0.0).then(b.1.seconds.total_cmp(&a.1.seconds)));
    let mut text = String::new();
    for rows in rows.chunk_by(|a, b| a.0.0 == b.0.0) {
        let (gpu, all) = (rows[0].0.0, rows.iter().map(|row| row.1.seconds).sum::<f64>());
        text += &format!(
            "\nwavesmith: kernels would take an estimated {} on the {gpu}\n",
            Estimate::show(all)
        );
        text += "  share  estimate  launches  limit           kernel\n";
        for ((_, kernel), Total { launches, seconds, limited }) in rows {
            let limit = limited
                .iter()
                .max_by(|a, b| a.1.total_cmp(b.1))
                .map_or(Resource::Launch, |it| *it.0);
            let (share, time) = (100.0 * seconds / all, Estimate::show(*seconds));
            text += &format!(
                "  {share:4.0}%  {time:>8}  {launches:8}  {limit:14}  {}\n",
                Demangled(kernel)
            );
        }
    }
    let _ = std::io::stderr().write_all(text.as_bytes());
}
