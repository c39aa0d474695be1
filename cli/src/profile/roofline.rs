//! The roofline, as SVG. Both axes are logarithmic.

use maud::{Markup, html};
use wavesmith::sim::Estimate;

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 260.0;
const LEFT: f64 = 56.0;
const BOTTOM: f64 = 40.0;
const MARGIN: f64 = 20.0;

/// The powers of ten around some values.
fn decades(values: &[f64]) -> [i32; 2] {
    let logarithms = || values.iter().map(|value| value.log10());
    let (low, high) =
        (logarithms().fold(f64::MAX, f64::min), logarithms().fold(f64::MIN, f64::max));
    [(low - 0.2).floor() as i32, (high + 0.2).ceil() as i32]
}

fn label(power: i32) -> String {
    if (-3..=4).contains(&power) {
        format!("{:.*}", (-power).max(0) as usize, 10_f64.powi(power))
    } else {
        format!("1e{power}")
    }
}

pub(super) fn chart(estimate: &Estimate) -> Markup {
    let roof = estimate.roofline;
    if roof.operations == 0.0 || roof.bytes == 0.0 {
        return html! { p { "There is no roofline, as the kernel has no arithmetic on floats or matrices, or no traffic to memory." } };
    }
    let (peak, bandwidth) = (roof.operations_per_second / 1e12, roof.bytes_per_second / 1e12);
    let (intensity, rate, ridge) =
        (roof.operations / roof.bytes, roof.operations / estimate.seconds / 1e12, peak / bandwidth);
    let across = decades(&[intensity, ridge / 10.0, ridge * 2.0]);
    let [first, last] = across.map(|power| 10_f64.powi(power));
    let up = decades(&[rate, peak, first * bandwidth]);
    let along = |value: f64, [low, high]: [i32; 2]| {
        (value.log10() - f64::from(low)) / f64::from(high - low)
    };
    let x = |value: f64| (LEFT + along(value, across) * (WIDTH - LEFT - MARGIN)).round();
    let y = |value: f64| (HEIGHT - BOTTOM - along(value, up) * (HEIGHT - BOTTOM - MARGIN)).round();
    let corners = [(first, first * bandwidth), (ridge, peak), (last, peak)];
    html! {
        svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label="Roofline" {
            @for power in across[0]..=across[1] {
                @let at = x(10_f64.powi(power));
                line.grid x1=(at) x2=(at) y1=(MARGIN) y2=(HEIGHT - BOTTOM) {}
                text x=(at) y=(HEIGHT - BOTTOM + 15.0) text-anchor="middle" { (label(power)) }
            }
            @for power in up[0]..=up[1] {
                @let at = y(10_f64.powi(power));
                line.grid x1=(LEFT) x2=(WIDTH - MARGIN) y1=(at) y2=(at) {}
                text x=(LEFT - 6.0) y=(at + 4.0) text-anchor="end" { (label(power)) }
            }
            text x=((WIDTH + LEFT) / 2.0) y=(HEIGHT - 4.0) text-anchor="middle" { "operations for each byte of memory" }
            text transform=(format!("translate(11 {}) rotate(-90)", (HEIGHT - BOTTOM) / 2.0)) text-anchor="middle" { "10¹² operations a second" }
            polyline.roof points=(corners.map(|(a, b)| format!("{},{}", x(a), y(b))).join(" ")) {}
            circle cx=(x(intensity)) cy=(y(rate)) r="5" {}
        }
        p.note { (format!("An estimated {:.0}% of the roof, at {intensity:.1} operations a byte.", 100.0 * roof.seconds() / estimate.seconds)) }
    }
}
