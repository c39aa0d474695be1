//! SmolLM2 from Hugging Face, against NumPy and llama.cpp.

use crate::gguf::{AWKWARD, Converted};
use crate::support::{assert_agree, leader, logits};
use llama::{Model, Sequence};
use std::path::Path;
use wavesmith::{Arch, Device, sim::Options};
use wavesmith_nn::Sampling;
use wavesmith_nn::array::Context;
use wavesmith_tests::{full, on_hardware, tools};

const NAME: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const PROMPT: &str = "Monday, Tuesday, Wednesday, Thursday";
/// The most that a logit may be off with float weights, and with activations that are rounded to 8 bits.
const TOLERANCES: [f64; 2] = [0.05, 1.5];
/// The leads that such rounding, ours or llama.cpp's, might overturn.
const NEAR_TIES: [f64; 2] = [0.1, 0.5];
/// The wave instructions of a token in Q8_0 on gfx942.
const MOST_INSTRUCTIONS: u64 = 3_000_000;

fn simulator(arch: Arch, is_checked: bool) -> Device {
    let mut options = Options::default();
    (options.checks, options.verify) = (is_checked, is_checked);
    Device::simulator_with(arch, options).unwrap()
}

#[test]
fn smollm2_has_numpys_logits_and_llama_cpps_text() {
    if std::env::var_os("WAVESMITH_TEST_HUB").is_none() {
        tools::skip::<()>(NAME, "set WAVESMITH_TEST_HUB=1 to download its 270 MB");
        return;
    }
    let (safetensors, text) = llama::open(Path::new(NAME)).unwrap();
    let settings = hf_hub::Cache::from_env().model(NAME.into()).get("config.json").unwrap();
    let Some(converted) = Converted::new(settings.parent().unwrap(), "smollm") else { return };
    let (prompt, more) = (text.encode(PROMPT).unwrap(), if full() { 16 } else { 3 });
    let devices = match on_hardware() {
        true => vec![Device::open().unwrap()],
        false => [Arch::GFX942, Arch::GFX1100].map(|arch| simulator(arch, false)).into(),
    };

    for (number, quantization) in ["BF16", "Q8_0", "Q4_K_M"].into_iter().enumerate() {
        let file = converted.file(quantization);
        let (checkpoint, own_text) = llama::open(&file).unwrap();
        let mut completion = converted.program("completion");
        completion.args([
            "-no-cnv",
            "--temp",
            "0",
            "--no-display-prompt",
            "-p",
            PROMPT,
            "-n",
            &more.to_string(),
            "-m",
        ]);
        let theirs = tools::output(completion.arg(&file));
        let tokens = &text.encode(&format!("{PROMPT}{theirs}")).unwrap()[..prompt.len() + more];
        let expected = converted.logits(&file, &tokens[..tokens.len() - 1]);
        let leads = expected[prompt.len() - 1..].iter().map(|logits| leader(logits).1);
        let clear = leads.take_while(|&lead| lead > NEAR_TIES[number.min(1)]).count();
        println!(
            "{quantization}: `{}`, of which {clear} tokens are before a near tie",
            theirs.trim_end()
        );
        assert!(clear >= 3, "the prompt shows too little");

        // Each file is run on one wave size, or on both in a full run.
        let chosen =
            devices.iter().cycle().skip(number).take(if full() { devices.len() } else { 1 });
        let others = (number == 0).then_some((&devices[devices.len() - 1], &safetensors));
        for (device, checkpoint) in chosen.map(|device| (device, &checkpoint)).chain(others) {
            let got = logits(device, checkpoint, &tokens[..tokens.len() - 1], prompt.len());
            assert_agree(
                &got,
                &expected,
                TOLERANCES[number.min(1)],
                &format!("{quantization} on {device}"),
            );
            let greedy = got
                .iter()
                .map(|it| leader(&Vec::from_iter(it.iter().map(|&logit| logit.into()))).0);
            assert_eq!(Vec::from_iter(greedy)[..clear], tokens[prompt.len()..][..clear]);
        }
        assert_eq!(own_text.encode(AWKWARD).unwrap(), converted.tokens(&file, AWKWARD));
        assert_eq!(own_text.encode_chat(AWKWARD).unwrap(), text.encode_chat(AWKWARD).unwrap());
    }
    if !on_hardware() {
        check_and_count_a_token(&converted.file("Q8_0"));
    }
}

fn check_and_count_a_token(file: &Path) {
    let (checkpoint, _) = llama::open(file).unwrap();
    for arch in [Arch::GFX942].into_iter().chain(full().then_some(Arch::GFX1100)) {
        let device = simulator(arch, true);
        let model =
            Model::load(&Context::new(&device.default_stream()), &checkpoint, &|_| ()).unwrap();
        let (mut sequence, simulation) =
            (Sequence::new(&model, 64, Sampling::GREEDY).unwrap(), device.simulation().unwrap());
        simulation.take_counters();
        sequence.advance().unwrap();
        let (count, warnings) =
            (simulation.take_counters().instructions.total(), simulation.take_warnings());
        println!("{count} wave instructions on {arch}");
        assert!(warnings.is_empty(), "{}", warnings[0]);
        assert!(simulation.last_report().unwrap().verified);
        assert!(arch != Arch::GFX942 || count <= MOST_INSTRUCTIONS, "{count} wave instructions");
    }
}
