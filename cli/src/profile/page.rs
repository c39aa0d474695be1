//! The profile as one page of HTML, with no script and nothing to fetch. `maud` escapes all text.

use super::{Profile, causes, place, roofline};
use crate::sources::Sources;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::collections::{BTreeMap, BTreeSet};
use wavesmith::sim::{Cost, Estimate, LineCost};
use wavesmith_object::Demangled;

/// The lines shown around each one that ran.
const CONTEXT: u32 = 2;

fn bar(share: f64) -> String {
    format!("--share:{:.1}%", 100.0 * share.clamp(0.0, 1.0))
}

/// A count in at most five digits.
fn short(count: u64) -> String {
    let mut units = [(1, ""), (1_000, " k"), (1_000_000, " M")].into_iter();
    let (scale, unit) = units.find(|it| count / it.0 < 100_000).unwrap_or((1_000_000_000, " G"));
    format!("{}{unit}", count / scale)
}

impl Profile<'_> {
    pub(crate) fn page(&self, sources: &mut Sources) -> String {
        let (estimate, report) = (self.estimate, self.report);
        let (name, occupancy) = (Demangled(&report.kernel).to_string(), report.resources.occupancy);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width";
                    title { (name) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { code { (name) } }
                    p.lead { "It takes " (estimate) "." }
                    p.note {
                        "This is a model's estimate, not a measurement. "
                        (format!("{:?} workgroups of {:?}, with {} of {} waves on a SIMD.", report.workgroups, report.workgroup_size, occupancy.waves_per_simd, occupancy.max_waves_per_simd))
                        @if let Some(notice) = self.sample_notice() { " Only " (notice) "." }
                    }
                    div.columns {
                        section { h2 { "Resources" } (self.resources()) }
                        section { h2 { "Roofline" } (roofline::chart(estimate)) }
                    }
                    h2 { "What costs most" }
                    (self.remedies())
                    h2 { "Source" }
                    (self.source(sources))
                    h2 { "Machine code" }
                    (self.machine_code())
                }
            }
        };
        page.into_string()
    }

    fn resources(&self) -> Markup {
        let Estimate { resources, seconds, limit, .. } = self.estimate;
        html! {
            table.resources {
                @for time in resources.iter().filter(|it| it.seconds > 0.0) {
                    tr.limit[time.resource == *limit] {
                        th { (time.resource) }
                        td.number { (Estimate::show(time.seconds)) }
                        td.bar style=(bar(time.seconds / seconds)) {}
                    }
                }
            }
            p.note { "The limit is " (limit) ": " (limit.remedy()) "." }
        }
    }

    fn anchor(&self, file: &str, line: u32) -> String {
        let rank = self.lines.iter().position(|it| it.line == line && it.file == file);
        format!("line-{}", rank.unwrap_or_default())
    }

    fn remedies(&self) -> Markup {
        html! {
            table.remedies {
                @for line in self.costliest() {
                    tr {
                        td.number { (format!("{:.0}%", 100.0 * self.share(&line.cost))) }
                        td { a href={ "#" (self.anchor(&line.file, line.line)) } { (place(line)) } }
                        td { b { (causes(&line.cost)) } ": " (line.cost.remedy()) }
                    }
                }
            }
        }
    }

    fn headings(first: &str, last: &str) -> Markup {
        html! {
            tr {
                @for heading in [first, "time", "instructions", "conflicts", "wasted lines"] { th.number { (heading) } }
                th { (last) }
            }
        }
    }

    fn cells(&self, cost: Option<&Cost>) -> Markup {
        let share = cost.map_or(0.0, |cost| self.share(cost));
        let counts =
            cost.map_or([0; 3], |it| [it.instructions, it.bank_conflicts, it.wasted_lines]);
        html! {
            td.number.bar style=(bar(share)) { @if share >= 0.0005 { (format!("{:.1}%", 100.0 * share)) } }
            @for count in counts { td.number { @if count != 0 { (short(count)) } } }
        }
    }

    fn source(&self, sources: &mut Sources) -> Markup {
        let mut files = BTreeMap::<&str, BTreeMap<u32, &LineCost>>::new();
        for line in self.lines.iter().filter(|line| line.line != 0) {
            files.entry(&line.file).or_default().insert(line.line, line);
        }
        let around =
            |&line: &u32| line.saturating_sub(CONTEXT).max(1)..=line.saturating_add(CONTEXT);
        html! {
            @if files.is_empty() { p { "The code object has no line numbers." } }
            @for (file, lines) in files {
                table.listing {
                    (Self::headings("line", file))
                    @let shown = BTreeSet::from_iter(lines.keys().flat_map(around));
                    @for &number in &shown {
                        @let line = lines.get(&number);
                        tr.gap[!shown.contains(&(number - 1))] id=[line.map(|_| self.anchor(file, number))] {
                            td.number { (number) }
                            (self.cells(line.map(|line| &line.cost)))
                            td { code { (sources.line(file, number)) } }
                        }
                    }
                }
            }
        }
    }

    fn machine_code(&self) -> Markup {
        let places = self.object.lines();
        html! {
            table.listing {
                (Self::headings("address", "the instructions that ran"))
                @for instruction in &self.estimate.instructions {
                    tr {
                        td.number { (format!("{:x}", instruction.address)) }
                        (self.cells(Some(&instruction.cost)))
                        td {
                            code { (instruction.text) }
                            @if let Some(frame) = places.user_frame(instruction.address).filter(|it| it.line != 0) {
                                a.place href={ "#" (self.anchor(&frame.file, frame.line)) } title=(frame) { (frame.line) }
                            }
                        }
                    }
                }
            }
        }
    }
}
