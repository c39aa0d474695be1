//! What a kernel gave to `Formatter::debug_struct` and its kin, put through the real ones.

use super::spec::Spec;
use super::value::{Templates, UNREADABLE, read};
use std::fmt::{self, Debug, Formatter};
use wavesmith_device::abi::value::{self as kind, shape};

pub(super) struct Built {
    shape: u32,
    name: String,
    /// Each field's name, or nothing, with the text of its value.
    parts: Vec<(String, Verbatim)>,
    has_more: bool,
}

struct Verbatim(String);

impl Debug for Verbatim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Built {
    /// Reads what follows an `OPEN`. If the words end early, the last part says so.
    pub(super) fn read(
        shape: u32,
        words: &mut &[u64],
        templates: Templates<'_>,
        depth: usize,
    ) -> Option<Self> {
        let mut text = |words: &mut &[u64]| {
            read(words, templates, depth + 1).map(|value| value.format(Spec::default()))
        };
        let is_named = matches!(shape & !shape::PRETTY, shape::STRUCT | shape::TUPLE);
        let name = if is_named { text(words)? } else { String::new() };
        let mut built = Self { shape, name, parts: Vec::new(), has_more: false };
        while let Some(&header) = words.first() {
            let (kind, flag) = (header as u16, header >> 32 != 0);
            if kind == kind::CLOSE {
                *words = &words[1..];
                return Some(Self { has_more: flag, ..built });
            } else if kind == kind::PART {
                *words = &words[1..];
                let name = flag.then(|| text(words)).flatten().unwrap_or_default();
                built.parts.push((name, Verbatim(String::new())));
            } else if let Some((text, (_, part))) = text(words).zip(built.parts.last_mut()) {
                part.0 += &text;
            } else {
                break;
            }
        }
        *words = &[];
        match built.parts.last_mut() {
            Some((_, last)) if last.0.contains(UNREADABLE) => {}
            Some((_, last)) => last.0 += UNREADABLE,
            None => built.parts.push((String::new(), Verbatim(UNREADABLE.into()))),
        }
        Some(built)
    }

    pub(super) fn text(&self) -> String {
        if self.shape & shape::PRETTY == 0 { format!("{self:?}") } else { format!("{self:#?}") }
    }
}

impl Debug for Built {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        macro_rules! finish {
            ($builder:expr) => {
                if self.has_more { $builder.finish_non_exhaustive() } else { $builder.finish() }
            };
        }
        let (parts, missing) = (self.parts.iter(), Verbatim(UNREADABLE.into()));
        let values = self.parts.iter().map(|(_, value)| value);
        match self.shape & !shape::PRETTY {
            shape::STRUCT => {
                finish!(
                    parts.fold(&mut f.debug_struct(&self.name), |all, it| all.field(&it.0, &it.1))
                )
            }
            shape::TUPLE => {
                finish!(values.fold(&mut f.debug_tuple(&self.name), |all, it| all.field(it)))
            }
            shape::SET => finish!(f.debug_set().entries(values)),
            shape::MAP => {
                let pairs = self.parts.chunks(2);
                let pairs = pairs.map(|it| (&it[0].1, it.get(1).map_or(&missing, |it| &it.1)));
                finish!(f.debug_map().entries(pairs))
            }
            _ => finish!(f.debug_list().entries(values)),
        }
    }
}
