//! GGUF files, as llama.cpp quantises them, against NumPy.

use crate::support::{assert_agree, assert_refused, logits, on_each_device};
use crate::tiny::Tiny;
use safetensors::Dtype;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};
use tempfile::TempDir;
use wavesmith_tests::{repository, tools};

/// A model as a GGUF file in `bf16`, and the tools that work on that.
pub(crate) struct Converted {
    python: PathBuf,
    programs: PathBuf,
    folder: TempDir,
}

impl Converted {
    pub(crate) fn new(model: &Path, splitting: &str) -> Option<Self> {
        let (python, programs) =
            (tools::python_with("gguf")?, tools::file(tools::cache().join("llama.cpp/bin"))?);
        let converted = Self { python, programs, folder: tempfile::tempdir().unwrap() };
        tools::output(
            converted.script("to_gguf").arg(model).arg(converted.file("BF16")).arg(splitting),
        );
        Some(converted)
    }

    fn script(&self, name: &str) -> Command {
        let mut python = Command::new(&self.python);
        python.arg("-P").arg(repository(&format!("examples/llama/tests/{name}.py")));
        python
    }

    pub(crate) fn program(&self, name: &str) -> Command {
        Command::new(self.programs.join(format!("llama-{name}")))
    }

    /// The file in a quantisation, after any of `llama-quantize`'s options.
    pub(crate) fn file(&self, quantization: &str) -> PathBuf {
        let (options, name) = quantization.rsplit_once(' ').unwrap_or(("", quantization));
        let path = self.folder.path().join(format!("{name}.gguf"));
        if name != "BF16" && !path.exists() {
            tools::output(
                self.program("quantize")
                    .args(options.split_whitespace())
                    .arg(self.file("BF16"))
                    .arg(&path)
                    .arg(name),
            );
        }
        path
    }

    /// The logits after each token.
    pub(crate) fn logits(&self, file: &Path, tokens: &[u32]) -> Vec<Vec<f64>> {
        let out = self.folder.path().join("logits");
        tools::output(
            self.script("logits").arg(file).arg(&out).args(tokens.iter().map(u32::to_string)),
        );
        let all: Vec<f64> = bytemuck::pod_collect_to_vec(&fs::read(out).unwrap());
        all.chunks(all.len() / tokens.len()).map(Vec::from).collect()
    }

    /// llama.cpp's tokens for a text.
    pub(crate) fn tokens(&self, file: &Path, text: &str) -> Vec<u32> {
        let listed = tools::output(
            self.program("tokenize").args(["--ids", "--no-escape", "-p", text, "-m"]).arg(file),
        );
        serde_json::from_str(&listed).unwrap()
    }
}

/// Text at which tokenizers differ.
pub(crate) const AWKWARD: &str = "It's the 12345th  café,\n\n\tISN'T it? 😀 x=1.5;   日本語";

#[test]
fn quantised_models_have_numpys_logits() {
    // The last has a gate and what it lets through in different formats.
    for (kind, splitting, quantization, prompt) in [
        ("llama", "llama-bpe", "Q4_K_M", 2),
        ("qwen2", "qwen2", "--tensor-type ffn_up=q4_0 Q5_K_M", 10),
    ] {
        let tiny = Tiny::new(kind, 256, Dtype::BF16, 1);
        let Some(converted) = Converted::new(tiny.path(), splitting) else { return };
        let (file, tokens) = (
            converted.file(quantization),
            Vec::from_iter((0..prompt as u32 + 2).map(|at| at * 71 % 259)),
        );
        let (expected, (checkpoint, text)) =
            (converted.logits(&file, &tokens), llama::open(&file).unwrap());
        on_each_device(|device| {
            assert_agree(
                &logits(device, &checkpoint, &tokens, prompt),
                &expected,
                0.12,
                quantization,
            )
        });
        assert_eq!(text.encode(AWKWARD).unwrap(), converted.tokens(&file, AWKWARD));
    }
}

#[test]
fn another_quantisation_and_a_short_file_are_refused() {
    let Some(converted) = Converted::new(Tiny::new("llama", 256, Dtype::BF16, 1).path(), "smollm")
    else {
        return;
    };
    assert_refused(&converted.file("Q3_K_S"), "a", "", "is in Q3_K, and only");
    let file = converted.file("Q8_0");
    let whole = fs::read(&file).unwrap();
    for len in [0, 20, 3000, whole.len() / 2, whole.len() - 40] {
        fs::write(&file, &whole[..len]).unwrap();
        assert_refused(&file, "a", "", "the file is cut short");
    }
}
