//! A case is one Rust function, which each work-item calls. A kernel holds several.

use super::Type;
use std::collections::HashSet;

/// An operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Constant(Type, u128),
    /// The work-item's id.
    Id(Type),
    /// An input by its number, or one element of it.
    Input(Type, usize, Option<usize>),
    /// The result of a line.
    Local(Type, usize),
}

impl Value {
    pub(crate) fn ty(self) -> Type {
        match self {
            Self::Constant(ty, _) | Self::Id(ty) | Self::Input(ty, ..) | Self::Local(ty, _) => ty,
        }
    }
}

/// A statement, or with a `result` the expression of a `let`.
///
/// In `text`, `$0` to `$9` are the operands and `$A` to `$D` the blocks. `#` marks a line that can
/// panic, and `@` a method whose result Rust leaves open for some operands. Outputs (`y0`) and
/// what lines declare (`m1`) or define (`g2`) are named in the text itself.
///
/// `$+` stands for `#`, and `$$` for `$`. Inner functions take the inputs as `x: &X`, and `$X` takes
/// that apart.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    pub(crate) result: Option<Value>,
    pub(crate) text: String,
    pub(crate) operands: Vec<Value>,
    pub(crate) blocks: Vec<Vec<Line>>,
    /// Variables, or a loop's label. A line with blocks declares them for those alone.
    pub(crate) declares: Vec<String>,
    /// The name of an inner function or type, which the whole case can use.
    pub(crate) defines: Option<String>,
}

impl Line {
    /// This line, and then all those in its blocks.
    pub(crate) fn and_inner(&self) -> Vec<&Self> {
        let inner = self.blocks.iter().flatten().flat_map(Self::and_inner);
        [self].into_iter().chain(inner).collect()
    }

    /// The words of its text that are a letter and a number, such as `y0`.
    pub(crate) fn names(&self, letter: char) -> impl Iterator<Item = &str> {
        let words = self.text.split(|c: char| !c.is_ascii_alphanumeric());
        words
            .filter(move |word| word.strip_prefix(letter).is_some_and(|n| n.parse::<u32>().is_ok()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// Each work-item loads its own.
    Lane,
    /// All load the same.
    Uniform,
    Argument,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Input {
    pub(crate) ty: Type,
    /// More than 1 makes it an array.
    pub(crate) len: usize,
    pub(crate) source: Source,
}

impl Input {
    /// The length of the arrays that a case does not copy, but reads where they are.
    pub(crate) const TABLE: usize = 40;

    /// What goes before its type, and before its place.
    pub(super) fn borrow(self) -> &'static str {
        if self.len == Self::TABLE { "&" } else { "" }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Output {
    pub(crate) ty: Type,
    pub(crate) len: usize,
    /// Whether it is one array of atomics for all, and not each work-item's own.
    pub(crate) shared: bool,
    /// Whether it starts as zeros, and not as random values.
    pub(crate) zeroed: bool,
}

impl Output {
    pub(crate) fn own(ty: Type, len: usize) -> Self {
        Self { ty, len, shared: false, zeroed: false }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Case {
    /// Decides the values of the inputs.
    pub(crate) seed: u64,
    /// Those that shrinking leaves unused stay, so that the others keep their values.
    pub(crate) inputs: Vec<Input>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) body: Vec<Line>,
    /// The constants that it was written with, which inputs favour.
    pub(crate) constants: Vec<(Type, u128)>,
}

impl Case {
    /// Every line, each before those in its blocks.
    pub(crate) fn lines(&self) -> Vec<&Line> {
        self.body.iter().flat_map(Line::and_inner).collect()
    }

    pub(crate) fn each_block(&mut self, mut visit: impl FnMut(&mut Vec<Line>)) {
        fn walk(block: &mut Vec<Line>, visit: &mut impl FnMut(&mut Vec<Line>)) {
            visit(block);
            block.iter_mut().flat_map(|line| &mut line.blocks).for_each(|inner| walk(inner, visit));
        }
        walk(&mut self.body, &mut visit);
    }

    /// Drops the results and the definitions that nothing uses.
    pub(crate) fn prune(&mut self) {
        loop {
            let (used, count) = (Vec::from_iter(self.operands()), self.lines().len());
            self.each_block(|block| {
                block.retain(|line| line.result.is_none_or(|it| used.contains(&it)))
            });
            let needed = self.needed_definitions();
            self.body.retain(|line| line.defines.as_ref().is_none_or(|it| needed.contains(it)));
            if self.lines().len() == count {
                return;
            }
        }
    }

    fn needed_definitions(&self) -> HashSet<String> {
        let mut pending = Vec::from_iter(self.body.iter().filter(|line| line.defines.is_none()));
        let mut needed = HashSet::new();
        while let Some(line) = pending.pop() {
            for name in line.and_inner().into_iter().flat_map(|line| line.names('g')) {
                if needed.insert(name.to_owned()) {
                    pending.extend(self.definition(name));
                }
            }
        }
        needed
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Line> {
        self.body.iter().find(|line| line.defines.as_deref() == Some(name))
    }

    pub(crate) fn has_inner_functions(&self) -> bool {
        self.body.iter().any(|line| line.text.contains("$X"))
    }

    pub(crate) fn operands(&self) -> impl Iterator<Item = Value> {
        self.lines().into_iter().flat_map(|line| line.operands.iter().copied())
    }

    pub(crate) fn used_inputs(&self) -> Vec<usize> {
        let operands = Vec::from_iter(self.operands());
        let is_used =
            |&n: &usize| operands.iter().any(|v| matches!(*v, Value::Input(_, m, _) if m == n));
        (0..self.inputs.len()).filter(is_used).collect()
    }

    /// The inputs that are arguments of the kernel.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = usize> {
        self.used_inputs().into_iter().filter(|&n| self.inputs[n].source == Source::Argument)
    }

    pub(crate) fn used_outputs(&self) -> Vec<usize> {
        let names = Vec::from_iter(self.lines().into_iter().flat_map(|line| line.names('y')));
        (0..self.outputs.len()).filter(|n| names.contains(&format!("y{n}").as_str())).collect()
    }

    pub(crate) fn uses_id(&self) -> bool {
        self.operands().any(|value| matches!(value, Value::Id(_)))
    }

    pub(crate) fn has_atomics(&self) -> bool {
        self.used_outputs().iter().any(|&n| self.outputs[n].shared)
    }

    /// Whether work-items can be switched off, since one could spoil the results of the others.
    pub(crate) fn has_switch(&self) -> bool {
        let has = |mark| self.lines().iter().any(|line| line.text.contains(mark));
        has('#') || has('@') && self.has_atomics()
    }
}

/// A kernel runs as one workgroup, once per round, with new inputs each time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub(crate) lanes: usize,
    pub(crate) rounds: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    /// What it was generated from, before any shrinking.
    pub(crate) seed: u64,
    pub(crate) shape: Shape,
    pub(crate) cases: Vec<Case>,
}

impl Kernel {
    pub(crate) fn with(&self, cases: Vec<Case>) -> Self {
        Self { seed: self.seed, shape: self.shape, cases }
    }
}
