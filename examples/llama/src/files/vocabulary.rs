//! The tokenizer that a GGUF file describes, written as a `tokenizer.json`.

use crate::Text;
use anyhow::{Context, Error, Result, bail};
use gguf_rs_lib::format::{Metadata, MetadataValue};
use serde_json::{Value, json};
use std::collections::HashMap;
use tokenizers::{AddedToken, Tokenizer};

/// GGUF's kinds of token that are matched whole.
const CONTROL: i64 = 3;
const USER_DEFINED: i64 = 4;
/// Tokens that end a turn, which a file need not say.
const ENDS: [&str; 4] = ["<|eot_id|>", "<|im_end|>", "<|endoftext|>", "<|end_of_text|>"];

pub(super) fn read(metadata: &Metadata) -> Result<Text> {
    let get = |name: &str| metadata.get(&format!("tokenizer.ggml.{name}"));
    let list = |name: &str| match get(name) {
        Some(MetadataValue::Array(array)) => &array.values[..],
        _ => &[],
    };
    let tokens =
        Vec::from_iter(list("tokens").iter().map(|token| token.as_str().unwrap_or_default()));
    let numbers: HashMap<&str, u32> = tokens.iter().copied().zip(0..).collect();
    let special = |name: &str| {
        let number = get(&format!("{name}_token_id"))?.as_u64()?;
        Some((number as u32, *tokens.get(number as usize)?))
    };

    let splitting = get("pre").and_then(MetadataValue::as_str).unwrap_or("default");
    let (mut description, starts) = match get("model")
        .and_then(MetadataValue::as_str)
        .unwrap_or("none")
    {
        "gpt2" => {
            let merges = list("merges").iter().filter_map(|merge| merge.as_str()?.split_once(' '));
            (of_bytes(splitting, merges.collect())?, splitting.starts_with("llama"))
        }
        "llama" => {
            let adds_space =
                get("add_space_prefix").and_then(MetadataValue::as_bool).unwrap_or(true);
            (of_pieces(&tokens, &numbers, list("scores"), adds_space), true)
        }
        other => bail!(
            "its tokenizer is of the kind `{other}`; use the model's safetensors, which come with theirs"
        ),
    };
    description["model"]["vocab"] = json!(numbers);
    let starts = get("add_bos_token").and_then(MetadataValue::as_bool).unwrap_or(starts);
    if let Some((number, token)) = special("bos").filter(|_| starts) {
        let parts = json!([{"SpecialToken": {"id": token, "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]);
        description["post_processor"] = json!({
            "type": "TemplateProcessing", "single": parts, "pair": parts,
            "special_tokens": {token: {"id": token, "ids": [number], "tokens": [token]}},
        });
    }
    let tokenizer = Tokenizer::from_bytes(description.to_string()).map_err(Error::from_boxed);
    let mut tokenizer = tokenizer.context("its tokenizer is damaged; download the file again")?;
    let whole =
        tokens.iter().zip(list("token_type")).filter_map(|(&token, kind)| match kind.as_i64()? {
            kind @ (CONTROL | USER_DEFINED) => {
                Some(AddedToken::from(token, kind == CONTROL).normalized(false))
            }
            _ => None,
        });
    tokenizer.add_tokens(&Vec::from_iter(whole));

    let named = ["eos", "eot", "eom"].into_iter().filter_map(|name| Some(special(name)?.0));
    Ok(Text {
        tokenizer,
        template: metadata.get_string("tokenizer.chat_template").map(Into::into),
        marks: ["bos", "eos"].map(|name| special(name).map_or("", |(_, token)| token).into()),
        ends: named.chain(ENDS.iter().filter_map(|token| numbers.get(token).copied())).collect(),
    })
}

/// Byte pairs over bytes. The file only names how the text is first cut into words.
fn of_bytes(splitting: &str, merges: Vec<(&str, &str)>) -> Result<Value> {
    let bytes = |splits: bool| json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": splits});
    let words = |digits: &str| {
        let pattern = format!(
            r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|\p{{N}}{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
        );
        json!({"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": false})
    };
    let steps = match splitting {
        "default" | "gpt-2" => json!([bytes(true)]),
        "smollm" => json!([{"type": "Digits", "individual_digits": true}, bytes(true)]),
        "llama3" | "llama-v3" | "llama-bpe" => json!([words("{1,3}"), bytes(false)]),
        "qwen2" | "deepseek-r1-qwen" => json!([words(""), bytes(false)]),
        other => bail!(
            "its tokenizer splits as `{other}`; use the model's safetensors, which come with theirs"
        ),
    };
    Ok(json!({
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "model": {"type": "BPE", "merges": merges, "ignore_merges": splitting.starts_with("llama")},
        "decoder": bytes(true),
    }))
}

/// SentencePiece, which joins any two neighbours that make a token, those with the best score first.
fn of_pieces(
    tokens: &[&str],
    numbers: &HashMap<&str, u32>,
    scores: &[MetadataValue],
    adds_space: bool,
) -> Value {
    let mut merges = Vec::new();
    for (token, score) in tokens.iter().zip(scores) {
        let cuts = token.char_indices().skip(1).map(|(at, _)| token.split_at(at));
        let known =
            cuts.filter(|(left, right)| numbers.contains_key(left) && numbers.contains_key(right));
        merges.extend(known.map(|pair| (score.as_f64().unwrap_or(0.0), pair)));
    }
    merges.sort_by(|one, other| other.0.total_cmp(&one.0));
    let replace = |from, to| json!({"type": "Replace", "pattern": {"String": from}, "content": to});
    let space = json!({"type": "Prepend", "prepend": if adds_space { "▁" } else { "" }});
    json!({
        "normalizer": {"type": "Sequence", "normalizers": [space, replace(" ", "▁")]},
        "model": {"type": "BPE", "merges": Vec::from_iter(merges.iter().map(|it| it.1)), "byte_fallback": true},
        "decoder": {"type": "Sequence", "decoders": [replace("▁", " "), {"type": "ByteFallback"}, {"type": "Fuse"}]},
    })
}
