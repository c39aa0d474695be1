//! Llama, Qwen2 and SmolLM2 on `wavesmith-nn`. To try a kernel of your own in a real model, call it in
//! `Layer::run`, in `model.rs`.

mod checkpoint;
mod config;
mod files;
mod model;
mod sequence;
mod text;

pub use checkpoint::{Checkpoint, Tensor};
pub use config::Config;
pub use files::open;
pub use model::Model;
pub use sequence::Sequence;
pub use text::Text;
