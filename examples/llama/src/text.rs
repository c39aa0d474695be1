//! From text to tokens, and back.

use anyhow::{Context, Error, Result};
use minijinja::{Environment, ErrorKind, context};
use tokenizers::Tokenizer;

/// A model's tokenizer and chat template.
pub struct Text {
    pub(crate) tokenizer: Tokenizer,
    pub(crate) template: Option<String>,
    /// The texts that a template calls `bos_token` and `eos_token`.
    pub(crate) marks: [String; 2],
    /// The tokens that end an answer.
    pub(crate) ends: Vec<u32>,
}

impl Text {
    /// The tokens of a prompt, after any that the model always starts with.
    pub fn encode(&self, prompt: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode(prompt, true).map_err(Error::from_boxed)?.get_ids().into())
    }

    /// The tokens of a chat in which the user has said `message`, up to where the answer starts.
    pub fn encode_chat(&self, message: &str) -> Result<Vec<u32>> {
        let template =
            self.template.as_ref().context("the model has no chat template; leave out --chat")?;
        let mut jinja = Environment::new();
        jinja.set_trim_blocks(true);
        jinja.set_lstrip_blocks(true);
        jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        jinja.add_function("raise_exception", |message: String| {
            Err::<(), _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        let ([bos_token, eos_token], messages) =
            (&self.marks, [context! { role => "user", content => message }]);
        let chat = jinja.render_str(
            template,
            context! { messages, bos_token, eos_token, add_generation_prompt => true },
        );
        let chat = chat
            .context("cannot apply the chat template; write the chat out, and leave out --chat")?;
        Ok(self.tokenizer.encode(chat, false).map_err(Error::from_boxed)?.get_ids().into())
    }

    /// Whether a token ends an answer.
    pub fn is_end(&self, token: u32) -> bool {
        self.ends.contains(&token)
    }

    /// Gives the text that each token after `prompt` adds. That is none until a character is whole.
    pub fn decoder(&self, prompt: &[u32]) -> Result<impl FnMut(u32) -> Result<String> + use<'_>> {
        let mut stream = self.tokenizer.decode_stream(true);
        let mut step =
            move |token| Ok(stream.step(token).map_err(Error::from_boxed)?.unwrap_or_default());
        // Some tokenizers drop the space before a text's first word.
        prompt[prompt.len().saturating_sub(8)..]
            .iter()
            .try_for_each(|&token| step(token).map(drop))?;
        Ok(step)
    }
}
