//! The table of results, and the verdict on each target.

use super::operation::Rival;
use super::{Inputs, Measurement, OURS, Operation};

pub(super) struct Report<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) measurements: Vec<Measurement>,
}

impl Report<'_> {
    pub(super) fn ours(&self) -> impl Iterator<Item = &Measurement> {
        self.measurements.iter().filter(|it| it.by == OURS)
    }

    /// The peers' measurements of an operation, fastest first.
    pub(super) fn peers(&self, operation: Operation) -> Vec<&Measurement> {
        let all = self.measurements.iter();
        let mut peers: Vec<_> =
            all.filter(|it| it.operation == operation && it.by != OURS).collect();
        peers.sort_by(|a, b| a.times.median().total_cmp(&b.times.median()));
        peers
    }

    pub(super) fn rate(&self, measurement: &Measurement) -> f64 {
        measurement.operation.work(self.inputs).0 / measurement.times.median()
    }

    fn figure(&self, measurement: &Measurement) -> String {
        format!("{:.0} ±{:.1}%", self.rate(measurement), 50.0 * measurement.times.spread())
    }

    fn copy(&self) -> Option<&Measurement> {
        self.ours().find(|it| it.operation == Operation::Copy)
    }

    /// What was reached against the target, and whether that meets it. `None` without its rival.
    fn verdict(&self, ours: &Measurement) -> Option<(String, bool)> {
        let ((least, rival), peers) = (ours.operation.target()?, self.peers(ours.operation));
        let (name, rival) = match rival {
            Rival::Fastest => peers.first().map(|&peer| (peer.by.as_str(), peer))?,
            Rival::Peer(name) => (name, *peers.iter().find(|peer| peer.by == name)?),
            Rival::Copy => ("copy", self.copy()?),
        };
        let ratio = self.rate(ours) / self.rate(rival);
        let spread = (ours.times.spread() + rival.times.spread()) / 2.0;
        let (word, is_met) = match ratio {
            _ if ratio >= least => ("met", true),
            _ if ratio * (1.0 + spread) >= least => ("met within the spread", true),
            _ => ("**missed**", false),
        };
        Some((format!("{ratio:.3} × {name} | {least}: {word}"), is_met))
    }

    /// Prints a Markdown table, and says whether no target was missed.
    pub(super) fn print(&self) -> bool {
        println!("| Operation | Unit | {OURS} | Of the copy | Peers | Reached | Target |");
        println!("| --- | --- | --- | --- | --- | --- | --- |");
        let mut all_met = true;
        for ours in self.ours() {
            let (name, unit) = (ours.operation.name(), ours.operation.work(self.inputs).1);
            let copy = self.copy().filter(|_| ours.operation != Operation::Multiply);
            let share =
                copy.map(|copy| format!("{:.0}%", 100.0 * self.rate(ours) / self.rate(copy)));
            let peers = self.peers(ours.operation).into_iter();
            let peers: Vec<_> = peers.map(|it| format!("{} {}", it.by, self.figure(it))).collect();
            let (verdict, is_met) = self.verdict(ours).unwrap_or(("|".into(), true));
            all_met &= is_met;
            let (figure, share) = (self.figure(ours), share.unwrap_or_default());
            println!("| {name} | {unit} | {figure} | {share} | {} | {verdict} |", peers.join(", "));
        }
        all_met
    }
}
