//! Without the cures, the users' check names the line of each sample that the back end gets wrong.

use crate::samples::{SAMPLES, built};
use wavesmith::{Device, sim::Options};
use wavesmith_object::Arch;

/// Each sample, and part of the line at fault.
const LINES: [(&str, &str); 15] = [
    ("blend", "t + (t >> 8)"),
    ("divide", "x / n"),
    ("bucket", "% table.len()"),
    ("widened", "/ b[i]"),
    ("carry_out", "overflowing_add"),
    ("shift_i16", "a >> 8"),
    ("or_ones", "b | (a | i64::MIN)"),
    ("shift_pack", "byte(a) | byte(b)"),
    ("narrow_count", "leading_zeros"),
    ("masked_id", "i as u32 & (masks"),
    ("clamp_abs", "x.abs().max(x)"),
    ("select_nan", "a < 2.7"),
    ("f16_negative_zero", "from_f32(a * b)"),
    ("fma_to_f16", "mul_add"),
    ("atomic_add_f32", "fetch_add"),
];

/// The text of the line that a report names.
fn blamed_line(report: &str) -> Option<String> {
    let (_, place) = report.split_once("is miscompiled at ")?;
    let [file, line, _] = place.splitn(3, ':').collect::<Vec<_>>()[..] else { return None };
    let source = std::fs::read_to_string(wavesmith_tests::repository(file)).ok()?;
    Some(source.lines().nth(line.parse::<usize>().ok()? - 1)?.to_owned())
}

#[test]
fn each_miscompiled_sample_has_its_line_named() {
    let object = built(Arch::GFX950, |builder| builder.without_cures(["all"]));
    let mut options = Options::default();
    options.verify = true;
    let miss = |(name, text): (&str, &str)| {
        let gpu = Device::simulator_with(object.arch(), options.clone()).unwrap();
        // SAFETY: the simulator checks every access, whatever the code does.
        let module = unsafe { gpu.load_object(object.clone()) }.unwrap();
        let (_, check) = SAMPLES.iter().find(|sample| sample.0 == name).unwrap();
        let report = check(&module).err().unwrap_or_default();
        let is_named = blamed_line(&report).is_some_and(|line| line.contains(text));
        (!is_named).then(|| format!("{name}: {report}"))
    };
    let misses: Vec<_> = LINES.into_iter().filter_map(miss).collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
