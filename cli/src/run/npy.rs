//! `.npy` files as the bytes that a kernel expects: little-endian, last axis fastest.

use super::element::Element;
use anyhow::{Context, Result};
use std::io::Write;
use wavesmith_npy::{Npy, Type};

#[derive(Clone)]
pub(super) struct Layout {
    pub(super) element: Element,
    pub(super) shape: Vec<u64>,
}

pub(super) struct Array {
    pub(super) layout: Layout,
    pub(super) bytes: Vec<u8>,
}

impl Array {
    pub(super) fn parse(file: &mut [u8]) -> Result<Self> {
        let Npy { element: ty, shape, is_fortran, bytes } = Npy::parse(file)?;
        let element =
            Element::from_numpy(&ty.kind.to_string(), ty.size as u64).with_context(|| {
                format!("its type {ty} is not a plain number; convert it with `astype` or `view`")
            })?;
        let layout = Layout { element, shape: shape.iter().map(|&len| len as u64).collect() };
        let bytes = if is_fortran { layout.last_axis_fastest(bytes) } else { bytes.to_vec() };
        Ok(Self { layout, bytes })
    }
}

impl Layout {
    pub(super) fn bytes(&self) -> Result<usize> {
        let product = self
            .shape
            .iter()
            .try_fold(self.element.size, |n, &side| n.checked_mul(side.try_into().ok()?));
        product.with_context(|| format!("the shape {:?} is larger than any memory", self.shape))
    }

    fn last_axis_fastest(&self, first_axis_fastest: &[u8]) -> Vec<u8> {
        let size = self.element.size;
        let source = |mut rank: usize| {
            // Digits come off the last axis first, and go back on with it as the slowest.
            self.shape.iter().rev().fold(0, |source, &side| {
                let digit = rank % side as usize;
                rank /= side as usize;
                source * side as usize + digit
            })
        };
        let ranks = 0..first_axis_fastest.len() / size;
        ranks.flat_map(|rank| &first_axis_fastest[source(rank) * size..][..size]).copied().collect()
    }

    pub(super) fn write(&self, bytes: &[u8], file: impl Write) -> Result<()> {
        let element = Type { kind: self.element.kind.parse()?, size: self.element.size };
        let shape = Vec::from_iter(self.shape.iter().map(|&len| len as usize));
        Ok(wavesmith_npy::write(file, element, &shape, bytes)?)
    }
}
