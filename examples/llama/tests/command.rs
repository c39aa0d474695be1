//! The program, as it is run.

use crate::support::{assert_refused, leader, run};
use crate::tiny::Tiny;
use llama::Sequence;
use safetensors::Dtype;
use serde_json::json;
use std::{fs, path::Path};
use wavesmith::{Arch, Device, sim::Options};

fn printed(model: &Path, prompt: &str, options: &str) -> [String; 2] {
    let output = run(model, prompt, options);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn a_prompt_is_continued_greedily_or_by_a_seed() {
    let mut tiny = Tiny::new("llama", 32, Dtype::F32, 1);
    let (_, text) = llama::open(tiny.path()).unwrap();
    let mut tokens = text.encode("-the é").unwrap();
    let mut decode = text.decoder(&tokens).unwrap();
    let pieces = [(); 6].map(|()| {
        tokens.push(leader(&tiny.logits(&tokens).pop().unwrap()).0);
        decode(tokens[tokens.len() - 1]).unwrap()
    });
    let [answer, notes] = printed(tiny.path(), "-the é", "--tokens 6");
    assert_eq!(answer, pieces.concat() + "\n");
    assert!(
        notes.contains("prompt: 5 tokens") && notes.contains("decoding: 5 tokens after"),
        "{notes}"
    );

    let drawn = |seed| {
        printed(tiny.path(), "-the é", &format!("--tokens 6 --top-p 0.9 --seed {seed}"))[0].clone()
    };
    assert!(drawn(1) == drawn(1) && drawn(1) != drawn(2));
    assert!(
        printed(tiny.path(), &"a".repeat(47), "")[1].contains("the end of the model's context")
    );
    tiny.set("eos_token_id", json!([tokens[5]]));
    assert_eq!(printed(tiny.path(), "-the é", "--tokens 6")[0], "\n");
}

#[test]
fn a_chat_is_in_the_template_and_its_message_stays_text() {
    let (_, text) = llama::open(Tiny::new("llama", 32, Dtype::F32, 1).path()).unwrap();
    assert_eq!(
        text.encode_chat(" {{ 1 + 1 }} ").unwrap(),
        text.encode("<user>{{ 1 + 1 }}<|end|><bot>").unwrap()
    );
    let (tokens, mut decode) = (text.encode("a€").unwrap(), text.decoder(&[]).unwrap());
    assert_eq!(
        Vec::from_iter(tokens.into_iter().map(|token| decode(token).unwrap())),
        ["a", "", "", "€"]
    );
}

#[test]
fn what_cannot_run_is_refused_before_any_work() {
    let mut tiny = Tiny::new("llama", 32, Dtype::BF16, 2);
    let folder = tiny.path().to_owned();
    assert_refused(&folder, &"a".repeat(49), "", "49 tokens, and the model's context is 48");
    assert_refused(&folder, "", "", "the prompt has no tokens");
    assert_refused(&folder, "a", "--top-p 2", "--top-p from 0 to 1");
    assert_refused(&folder.join("none"), "a", "", "there is no such file or folder");
    assert_refused(&folder.join("config.json"), "a", "", "is no GGUF file");
    for (name, value, words) in [
        ("model_type", json!("gpt2"), "of the kind `gpt2`"),
        ("num_hidden_layers", json!(3), "lacks the tensor `blk.2."),
        ("num_hidden_layers", json!(u64::MAX), "the limits are"),
        ("num_attention_heads", json!(0), "cannot attend"),
        ("intermediate_size", json!(128), "settings say [128, 32]"),
        ("rope_scaling", json!({"type": "yarn"}), "rotary scaling is `yarn`"),
        ("quantization_config", json!({"quant_method": "gptq"}), "take a GGUF file"),
    ] {
        let old = tiny.config[name].clone();
        tiny.set(name, value);
        assert_refused(&folder, "a", "", words);
        tiny.set(name, old);
    }

    let mut options = Options::default();
    options.memory_bytes = 2 << 20;
    let (device, (checkpoint, _)) =
        (Device::simulator_with(Arch::GFX942, options).unwrap(), llama::open(&folder).unwrap());
    Sequence::check_room(&device, &checkpoint, 1, 48).unwrap();
    let message = Sequence::check_room(&device, &checkpoint, 1, 4800).unwrap_err().to_string();
    assert!(message.contains("needs 6 MiB") && message.contains("fewer tokens"), "{message}");

    let shard = folder.join("model-1.safetensors");
    let whole = fs::read(&shard).unwrap();
    for len in [0, 7, 100, whole.len() - 1] {
        fs::write(&shard, &whole[..len]).unwrap();
        assert_refused(&folder, "a", "", "in model-1.safetensors: the file is cut short");
    }
}
