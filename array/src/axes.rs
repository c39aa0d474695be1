//! Reducing along several axes at once.

use crate::layout::Layout;
use crate::storage::Storage;
use crate::{Array, Element, Error, Result, View};
use std::cmp::Reverse;
use std::ops::RangeFull;

/// The axes to reduce, which the result lacks: one, an array or a slice of them, or `..` for all.
pub trait Axes {
    #[doc(hidden)]
    fn list(&self, ndim: usize) -> Vec<usize>;
}

impl Axes for usize {
    fn list(&self, _: usize) -> Vec<usize> {
        vec![*self]
    }
}

impl Axes for RangeFull {
    fn list(&self, ndim: usize) -> Vec<usize> {
        (0..ndim).collect()
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Axes for $type {
            fn list(&self, _: usize) -> Vec<usize> {
                self.to_vec()
            }
        }
    )*};
}
lists!([const N: usize] [usize; N], [const N: usize] &[usize; N], [] &[usize], [] Vec<usize>, [] &Vec<usize>);

/// An array with the axes to reduce last. As many of those as can be are merged into the very last.
pub(crate) struct Grouped<'a, T: Element> {
    pub(crate) view: View<'a, T>,
    /// The axes that the result has.
    pub(crate) kept: usize,
}

impl<T: Element, S: Storage<T>> Array<T, S> {
    pub(crate) fn grouped(&self, axes: impl Axes) -> Result<Grouped<'_, T>> {
        let mut reduced = axes.list(self.ndim());
        for (place, axis) in reduced.iter().enumerate() {
            self.layout.len_of(*axis)?;
            if reduced[..place].contains(axis) {
                return Err(Error::Invalid(format!("{reduced:?} names axis {axis} twice")));
            }
        }
        reduced.sort_by_key(|&axis| Reverse(self.strides()[axis].unsigned_abs()));
        let mut order = Vec::from_iter((0..self.ndim()).filter(|axis| !reduced.contains(axis)));
        let kept = order.len();
        order.extend(reduced);
        let layout = self.layout.permute(&order)?;
        let merged = (kept..order.len()).find_map(|first| merged_from(layout, first).ok());
        let mut view = self.view();
        view.layout = merged.map_or_else(|| merged_from(layout, order.len()), Ok)?;
        Ok(Grouped { view, kept })
    }
}

fn merged_from(layout: Layout, first: usize) -> Result<Layout> {
    let (before, merged) = layout.shape().split_at(first);
    layout.reshape(&[before, &[merged.iter().product()]].concat())
}

impl<T: Element> Grouped<'_, T> {
    /// The elements that each result is made from.
    pub(crate) fn count(&self) -> usize {
        self.view.shape()[self.kept..].iter().product()
    }

    pub(crate) fn is_one_axis(&self) -> bool {
        self.view.ndim() == self.kept + 1
    }

    /// Reduces the last axis with `first`, and then any others with `rest`. Each is given its axis.
    pub(crate) fn reduce<W: Element>(
        &self,
        first: impl FnOnce(&View<'_, T>, usize) -> Result<Array<W>>,
        rest: impl FnOnce(&View<'_, W>, usize) -> Result<Array<W>>,
    ) -> Result<Array<W>> {
        let partial = first(&self.view, self.view.ndim() - 1)?;
        if partial.ndim() == self.kept {
            return Ok(partial);
        }
        rest(&partial.lend(merged_from(partial.layout, self.kept)?), self.kept)
    }
}
