//! The results as an SVG bar chart. Each operation is scaled to its fastest bar.

use super::report::Report;
use super::{OURS, Operation};

const WIDTH: usize = 720;
const BARS_START: f64 = 110.0;
const LONGEST_BAR: f64 = 430.0;
const ROW: usize = 16;

pub(super) fn svg(report: &Report<'_>, device: &str) -> String {
    let device = device.replace('&', "&amp;").replace('<', "&lt;");
    let mut body =
        format!("<text x='10' y='22' font-weight='bold'>{device}: longer is faster</text>\n");
    let mut y = 40;
    for ours in report.ours().filter(|it| it.operation != Operation::Copy) {
        let bars = [vec![ours], report.peers(ours.operation)].concat();
        let fastest = bars.iter().map(|bar| report.rate(bar)).fold(0.0, f64::max);
        let (name, unit) = (ours.operation.name(), ours.operation.work(report.inputs).1);
        body += &format!("<text x='10' y='{}'>{name}</text>\n", y + 11);
        for bar in bars {
            let (rate, by) = (report.rate(bar), &bar.by);
            let (len, colour) =
                (LONGEST_BAR * rate / fastest, if by == OURS { "#c8452c" } else { "#9aa3ad" });
            body += &format!(
                "<rect x='{BARS_START}' y='{y}' width='{len:.1}' height='13' fill='{colour}'/>\
                 <text x='{:.1}' y='{}'>{by} {rate:.0} {unit}</text>\n",
                BARS_START + len + 6.0,
                y + 11
            );
            y += ROW;
        }
        y += ROW / 2;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{y}' \
         font-family='sans-serif' font-size='12' fill='#1c2128'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}
