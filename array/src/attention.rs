//! Fused attention.

use crate::element::by_half;
use crate::storage::Storage;
use crate::{Array, Element, Error, Result, View, family};
use wavesmith::Grid;
use wavesmith_algorithms::attention::{Half, Plan, Strides};
use wavesmith_array_attention::attend;

/// The most positions of a sequence, and the most queries of one call.
const MOST: usize = i32::MAX as usize;

/// The options of [`Array::attention`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Attention {
    /// Whether a query sees no later key. The last query is in the place of the last key, as when
    /// earlier keys come from a cache. A query that sees no key gives zeros.
    pub is_causal: bool,
    /// What the scores are multiplied by, above 0. The default is 1 over the square root of a head's size.
    pub scale: Option<f32>,
}

impl Attention {
    /// Every query sees every key.
    pub const FULL: Self = Self { is_causal: false, scale: None };
    /// A query sees no later key.
    pub const CAUSAL: Self = Self { is_causal: true, scale: None };

    /// The same with this scale.
    pub const fn scaled(self, scale: f32) -> Self {
        Self { scale: Some(scale), ..self }
    }
}

impl<T: Element + Half, S: Storage<T>> Array<T, S> {
    /// `softmax(scale × self × keysᵀ) × values`, in one pass, for `f16` and `bf16`.
    ///
    /// The axes are the batch, the heads, the positions and a head's 64 or 128 elements. The first one or
    /// two may be left out. With fewer heads of keys and values, each serves neighbouring heads of queries.
    /// Views are read in place if their last axis is contiguous.
    ///
    /// ```
    /// # use wavesmith_array::{Array, Attention, Context, f16};
    /// let gpu = Context::open()?;
    /// let queries = Array::full(&gpu, [4, 3, 64], f16::ONE)?;
    /// let cache = Array::full(&gpu, [2, 10, 64], f16::from_f32(0.5))?;
    /// let mixed = queries.attention(&cache, &cache, Attention::CAUSAL)?;
    /// assert_eq!((mixed.shape(), mixed.get([3, 2, 63])?.to_f32()), (&[4, 3, 64][..], 0.5));
    /// # Ok::<(), wavesmith_array::Error>(())
    /// ```
    #[doc(alias("scaled_dot_product_attention", "flash_attention", "sdpa"))]
    pub fn attention(
        &self,
        keys: &Array<T, impl Storage<T>>,
        values: &Array<T, impl Storage<T>>,
        options: Attention,
    ) -> Result<Array<T>> {
        attention([self.view(), keys.view(), values.view()], options)
    }
}

fn attention<T: Element>(inputs: [View<'_, T>; 3], options: Attention) -> Result<Array<T>> {
    let ([batch, heads, queries, head], [_, key_heads, keys, _]) = lengths(&inputs)?;
    let scale = options.scale.unwrap_or(1.0 / (head as f32).sqrt());
    if !(scale > 0.0 && scale.is_finite()) {
        return Err(Error::Invalid(format!(
            "cannot attend with a scale of {scale}; it must be finite and above 0"
        )));
    }
    let (context, shape) = (inputs[0].context(), inputs[0].shape());
    if inputs[0].is_empty() || keys == 0 {
        return Array::zeros(context, shape);
    }
    if keys > MOST || inputs[0].len() / head > MOST {
        return Err(Error::Invalid(format!(
            "cannot attend with 2^31 keys, or queries in all, as in {shape:?}; split the batch"
        )));
    }
    let copy = |input: &View<'_, T>| (!is_readable(input)).then(|| input.to_owned()).transpose();
    let copies = [copy(&inputs[0])?, copy(&inputs[1])?, copy(&inputs[2])?];
    let [q, k, v] =
        [0, 1, 2].map(|index| copies[index].as_ref().map_or(inputs[index].view(), Array::view));
    let mut out = Array::unwritten(context, shape)?;
    let plan = Plan {
        strides: [&q, &k, &v, &out.view()].map(strides),
        batch: batch as u32,
        heads: heads as u32,
        group: (heads / key_heads) as u32,
        queries: queries as u32,
        keys: keys as u32,
        is_causal: options.is_causal.into(),
        scale,
        padding: 0,
    };
    let module = context.module(family::attention()?)?;
    let grid = Grid::workgroups(plan.workgroups(&module));
    by_half!(T, U, {
        let (q, k, v, out) = (&q.span(), &k.span(), &v.span(), &mut out.span_mut());
        match head {
            64 => attend::<U, 64, _>(&module, grid, plan, q, k, v, out),
            _ => attend::<U, 128, _>(&module, grid, plan, q, k, v, out),
        }
    })?;
    Ok(out)
}

/// The four lengths of the queries and of the keys, if the three inputs fit together.
fn lengths<T: Element>([q, k, v]: &[View<'_, T>; 3]) -> Result<([usize; 4], [usize; 4])> {
    let mismatch = |rule| Err(Error::mismatch("attend between", q.shape(), k.shape(), rule));
    if k.shape() != v.shape() {
        return Err(Error::mismatch(
            "attend between",
            k.shape(),
            v.shape(),
            "keys and values must have one shape",
        ));
    }
    if !(2..=4).contains(&q.ndim()) || q.ndim() != k.ndim() {
        return mismatch("queries and keys must both have 2, 3 or 4 axes");
    }
    let [of_q, of_k] = [q, k].map(|input| {
        let mut lengths = [1; 4];
        lengths[4 - input.ndim()..].copy_from_slice(input.shape());
        lengths
    });
    match (of_q, of_k) {
        ([.., head], [.., other]) if head != other || !matches!(head, 64 | 128) => mismatch(
            "the last axis of both must be 64 or 128; pad a smaller head with zeros, and give its scale",
        ),
        ([batch, ..], [other, ..]) if batch != other => {
            mismatch("the batches must be equal; `broadcast` shares one")
        }
        ([_, heads, ..], [_, shared, ..]) if !heads.is_multiple_of(shared) => {
            mismatch("the heads of queries must be a multiple of those of keys")
        }
        lengths => Ok(lengths),
    }
}

/// Whether the kernel can copy its rows in chunks.
fn is_readable<T: Element>(input: &View<'_, T>) -> bool {
    let [outer @ .., last] = input.strides() else { return false };
    let is_aligned = |elements: isize| elements >= 0 && elements % 8 == 0;
    let mut strides = outer.iter().zip(input.shape()).filter(|(_, len)| **len > 1);
    *last == 1
        && is_aligned(input.layout.origin() as isize)
        && strides.all(|(&stride, _)| is_aligned(stride))
}

fn strides<T: Element>(input: &View<'_, T>) -> Strides {
    let (mut strides, outer) = ([0; 3], input.ndim() - 1);
    for (axis, stride) in strides[3 - outer..].iter_mut().enumerate() {
        *stride = if input.shape()[axis] > 1 { input.strides()[axis] as usize } else { 0 };
    }
    strides
}
