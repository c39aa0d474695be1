//! The form of the instruction tables.
//!
//! A closure's arguments are the instruction's sources in the order of the text. A `bool` argument
//! is a lane mask (VCC where the text leaves it out) or SCC; a `bool` result is the same, written.
//! An entry's names are separated by spaces.

use super::value::{Closure, LaneFn, RowFn, Signature, lane_fn, row_fn};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Every ALU instruction, by mnemonic.
pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    super::tables::fill(&mut table);
    table
});

#[derive(Default)]
pub(super) struct Table {
    scalars: Vec<ScalarEntry>,
    vectors: Vec<VectorEntry>,
    names: HashMap<String, Index>,
}

#[derive(Clone, Copy)]
enum Index {
    Scalar(usize),
    Vector(usize),
    Packed(usize),
}

pub(super) struct ScalarEntry {
    pub(super) run: Box<LaneFn>,
    pub(super) signature: Signature,
    pub(super) form: ScalarForm,
    pub(super) in_modes: Option<Box<LaneFn>>,
}

/// Where a scalar instruction's unwritten operands are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScalarForm {
    Plain,
    /// The last source is the destination.
    Accumulates,
    /// The last source and the result are EXEC; the destination gets the old EXEC.
    SavesExec,
    /// The last source is EXEC, which gets the result too.
    WritesExec,
}

pub(super) struct VectorEntry {
    pub(super) run: Box<dyn RowFn>,
    pub(super) signature: Signature,
    /// What an integer instruction computes when it has `clamp`.
    pub(super) clamped: Option<Box<dyn RowFn>>,
    /// What it computes in modes other than the plain one, if they make a difference.
    pub(super) in_modes: Option<Box<LaneFn>>,
    /// The name of what it computes outside the IEEE mode, if that differs.
    pub(super) outside_ieee: Option<String>,
    pub(super) needs_nearest: bool,
    pub(super) accumulates: bool,
    pub(super) keeps_high_half: bool,
    pub(super) ignores_mode: bool,
    pub(super) mixed: Option<Mixed>,
}

/// The destination of a `v_fma_mix*`, whose f32 sources may each be an f16.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mixed {
    Low,
    High,
}

impl Table {
    /// Adds a scalar instruction.
    pub(super) fn s<A, F: Closure<A>>(&mut self, names: &str, closure: F) -> &mut ScalarEntry {
        self.add_scalar(names, lane_fn(closure), F::SIGNATURE)
    }

    /// Adds a vector instruction.
    pub(super) fn v<A: 'static, F: Closure<A>>(&mut self, names: &str, f: F) -> &mut VectorEntry {
        self.add_vector(names, row_fn(f), F::SIGNATURE)
    }

    /// Adds a packed instruction that applies an earlier vector instruction to each half.
    pub(super) fn packed(&mut self, names: &str, element: &str) {
        let Some(&Index::Vector(index)) = self.names.get(element) else {
            unreachable!("`{element}` is not in the table yet");
        };
        self.name(names, Index::Packed(index));
    }

    /// Says what earlier instructions compute in any [`Mode`](super::mode::Mode), which the closure
    /// takes after their sources. Other names of the same entries share it.
    pub(super) fn in_modes<A>(&mut self, names: &str, closure: impl Closure<A> + Copy) {
        for name in names.split(' ') {
            let run = Some(lane_fn(closure));
            match self.names[name] {
                Index::Scalar(index) => self.scalars[index].in_modes = run,
                Index::Vector(index) | Index::Packed(index) => self.vectors[index].in_modes = run,
            }
        }
    }

    /// Says that outside the IEEE mode, one earlier vector instruction acts as another.
    pub(super) fn outside_ieee(&mut self, name: &str, other: &str) {
        if let Index::Vector(index) = self.names[name] {
            self.vectors[index].outside_ieee = Some(other.to_owned());
        }
    }

    #[inline(never)]
    fn add_scalar(&mut self, names: &str, run: Box<LaneFn>, types: Signature) -> &mut ScalarEntry {
        self.name(names, Index::Scalar(self.scalars.len()));
        self.scalars.push_mut(ScalarEntry {
            run,
            signature: types,
            form: ScalarForm::Plain,
            in_modes: None,
        })
    }

    #[inline(never)]
    fn add_vector(
        &mut self,
        names: &str,
        run: Box<dyn RowFn>,
        types: Signature,
    ) -> &mut VectorEntry {
        self.name(names, Index::Vector(self.vectors.len()));
        self.vectors.push_mut(VectorEntry {
            run,
            signature: types,
            clamped: None,
            in_modes: None,
            outside_ieee: None,
            needs_nearest: false,
            accumulates: false,
            keeps_high_half: false,
            ignores_mode: false,
            mixed: None,
        })
    }

    fn name(&mut self, names: &str, index: Index) {
        for name in names.split(' ') {
            let earlier = self.names.insert(name.to_owned(), index);
            assert!(earlier.is_none(), "`{name}` is in the table twice");
        }
    }

    pub(super) fn scalar(&self, name: &str) -> Option<&ScalarEntry> {
        match self.names.get(name)? {
            Index::Scalar(index) => Some(&self.scalars[*index]),
            _ => None,
        }
    }

    /// The entry of a vector instruction, and whether it is applied to packed halves.
    pub(super) fn vector(&self, name: &str) -> Option<(&VectorEntry, bool)> {
        match self.names.get(name)? {
            Index::Vector(index) => Some((&self.vectors[*index], false)),
            Index::Packed(index) => Some((&self.vectors[*index], true)),
            Index::Scalar(_) => None,
        }
    }
}

impl ScalarEntry {
    pub(super) fn accumulates(&mut self) {
        self.form = ScalarForm::Accumulates;
    }

    pub(super) fn saves_exec(&mut self) {
        self.form = ScalarForm::SavesExec;
    }

    pub(super) fn writes_exec(&mut self) {
        self.form = ScalarForm::WritesExec;
    }
}

impl VectorEntry {
    /// Gives the result with `clamp`, from a closure of the same types. Floats need none.
    pub(super) fn clamped<A: 'static>(&mut self, closure: impl Closure<A>) -> &mut Self {
        self.clamped = Some(row_fn(closure));
        self
    }

    /// Where the text is one source short, the last source is the destination.
    pub(super) fn accumulates(&mut self) -> &mut Self {
        self.accumulates = true;
        self
    }

    /// On gfx9 too, a 16-bit result leaves the other half of its register as it was.
    pub(super) fn keeps_high_half(&mut self) -> &mut Self {
        self.keeps_high_half = true;
        self
    }

    /// Denormals pass through whatever the mode says.
    pub(super) fn ignores_mode(&mut self) -> &mut Self {
        self.ignores_mode = true;
        self
    }

    /// It is modelled only for rounding to nearest.
    pub(super) fn needs_nearest(&mut self) -> &mut Self {
        self.needs_nearest = true;
        self
    }

    pub(super) fn mixed(&mut self, half: Mixed) -> &mut Self {
        self.mixed = Some(half);
        self.keeps_high_half()
    }
}
