//! Timing with device events.

use wavesmith::Stream;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(crate) const WARM_UPS: usize = 5;
pub(crate) const SAMPLES: usize = 31;

/// The seconds that each run of an operation took, in ascending order.
pub(crate) struct Times(Vec<f64>);

impl Times {
    /// `None` if there are no samples.
    pub(crate) fn from_seconds(mut seconds: Vec<f64>) -> Option<Self> {
        seconds.sort_by(f64::total_cmp);
        (!seconds.is_empty()).then_some(Self(seconds))
    }

    fn quartile(&self, which: usize) -> f64 {
        self.0[(self.0.len() - 1) * which / 4]
    }

    pub(crate) fn median(&self) -> f64 {
        self.quartile(2)
    }

    /// The range of the middle half, as a share of the median.
    pub(crate) fn spread(&self) -> f64 {
        (self.quartile(3) - self.quartile(1)) / self.median()
    }
}

pub(crate) fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Queues `work` again and again with an event after each run, and gives the last run's result.
pub(crate) fn time<R>(stream: &Stream, mut work: impl FnMut() -> Result<R>) -> Result<(Times, R)> {
    for _ in 0..WARM_UPS {
        work()?;
    }
    let mut events = vec![stream.record_event()?];
    for _ in 1..SAMPLES {
        work()?;
        events.push(stream.record_event()?);
    }
    let last = work()?;
    events.push(stream.record_event()?);
    let seconds = events.array_windows().map(|[start, end]| end.elapsed_since(start));
    let seconds = seconds.map(|time| Ok(time?.as_secs_f64())).collect::<Result<_>>()?;
    Ok((Times::from_seconds(seconds).ok_or("no samples were taken")?, last))
}
