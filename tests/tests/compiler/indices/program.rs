//! Small kernels that index two slices, as Rust source and as what that source means.

use std::fmt::{self, Display, Write};

/// The type of every number in a kernel.
#[derive(Debug, Clone, Copy)]
pub(super) enum Integer {
    Usize,
    U32,
    I32,
}

impl Integer {
    pub(super) fn wrap(self, value: i128) -> i128 {
        match self {
            Self::Usize => (value as u64).into(),
            Self::U32 => (value as u32).into(),
            Self::I32 => (value as i32).into(),
        }
    }

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The arguments, the position, two counters, and a number that has been loaded.
pub(super) const NAMES: [&str; 8] = ["w", "h", "n", "x", "y", "j", "k", "v"];

#[derive(Clone)]
pub(super) enum Expression {
    Name(&'static str),
    Number(u32),
    Binary(Box<Self>, &'static str, Box<Self>),
}

pub(super) enum Statement {
    /// Mixes an element of slice 0 or 1 into the sum, and leaves three of its bits in `v`.
    Read(usize, Expression),
    If(Expression, Vec<Self>, Vec<Self>),
    /// A counter, its start, its end and its step.
    Loop(&'static str, [Expression; 3], Vec<Self>),
}

pub(super) struct Kernel {
    pub(super) integer: Integer,
    /// Whether it loops over a view of `h` by `w`, or has one sum for each work-item.
    pub(super) has_view: bool,
    pub(super) body: Vec<Statement>,
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "{name}"),
            Self::Number(number) => write!(f, "number({number})"),
            Self::Binary(a, "min", b) => write!(f, "{a}.min({b})"),
            Self::Binary(a, operator, b) => write!(f, "({a} {operator} {b})"),
        }
    }
}

fn write_block(to: &mut String, body: &[Statement], integer: &str) -> fmt::Result {
    for statement in body {
        match statement {
            Statement::Read(slice, index) => {
                let mix = format!("sum = sum * 31 + e; v = (e & 7) as {integer};");
                writeln!(to, "let e = s{slice}[{index} as usize]; {mix}")?;
            }
            Statement::If(condition, yes, no) => {
                writeln!(to, "if {condition} {{")?;
                write_block(to, yes, integer)?;
                writeln!(to, "}} else {{")?;
                write_block(to, no, integer)?;
                writeln!(to, "}}")?;
            }
            Statement::Loop(i, [start, end, step], body) => {
                writeln!(to, "let (mut {i}, end) = ({start}, {end}); while {i} < end {{")?;
                write_block(to, body, integer)?;
                writeln!(to, "{i} += {step}; }}")?;
            }
        }
    }
    Ok(())
}

impl Kernel {
    /// Each read has a line of its own.
    pub(super) fn source(&self, name: &str) -> String {
        let t = self.integer.name();
        let (out, start, end) = match self.has_view {
            true => (
                "Disjoint2d<u32>",
                "let (h, w) = out.shape(); for ((y, x), out) in out {",
                "*out = sum; }",
            ),
            false => (
                "&[Slot<u32>]",
                "let (x, y) = (work_item::global_id().x, work_item::global_id().y);",
                "out[work_item::global_id().y * 16 + work_item::global_id().x].set(sum);",
            ),
        };
        let mut source = format!(
            "#[kernel(workgroup = (8, 4))]
            pub fn {name}(w: {t}, h: {t}, n: {t}, s0: &[u32], s1: &[u32], out: {out}) {{
            {start} let (w, h, x, y) = (w as {t}, h as {t}, x as {t}, y as {t});
            let (number, mut sum, mut v) = (|it: {t}| it, 0_u32, 0 as {t});\n"
        );
        write_block(&mut source, &self.body, &t).unwrap();
        source + end + "}\n"
    }
}

pub(super) enum Stop {
    /// A slice, and an index that is out of its bounds in this read.
    Panic { slice: usize, index: u64, read: String },
    /// The work-item divides by zero, or takes too long.
    Unsuitable,
}

/// What both slices hold.
pub(super) fn element(slice: usize, index: u64) -> u32 {
    ((index + 1 + 999 * slice as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// One work-item on the CPU.
pub(super) struct Run<'a> {
    pub(super) integer: Integer,
    /// In the order of [`NAMES`].
    pub(super) values: [i128; 8],
    pub(super) lens: [u64; 2],
    pub(super) sum: u32,
    pub(super) rounds: u32,
    /// The indices that have been read in each slice.
    pub(super) reads: &'a mut [Vec<u64>; 2],
}

impl Run<'_> {
    fn variable(&mut self, name: &str) -> &mut i128 {
        &mut self.values[NAMES.iter().position(|&it| it == name).unwrap()]
    }

    fn value(&mut self, expression: &Expression) -> Result<i128, Stop> {
        let (a, operator, b) = match expression {
            Expression::Name(name) => return Ok(*self.variable(name)),
            Expression::Number(number) => return Ok((*number).into()),
            Expression::Binary(a, operator, b) => (self.value(a)?, *operator, self.value(b)?),
        };
        Ok(self.integer.wrap(match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a.wrapping_mul(b),
            "/" | "%" if b <= 0 => return Err(Stop::Unsuitable),
            "/" => a / b,
            "%" => a % b,
            "&" | "&&" => a & b,
            "|" | "||" => a | b,
            ">>" => a >> b,
            "min" => a.min(b),
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            "==" => (a == b).into(),
            "!=" => (a != b).into(),
            _ => panic!("`{operator}` has no meaning"),
        }))
    }

    pub(super) fn block(&mut self, body: &[Statement]) -> Result<(), Stop> {
        for statement in body {
            match statement {
                &Statement::Read(slice, ref expression) => {
                    let index = self.value(expression)? as u64;
                    if index >= self.lens[slice] {
                        let read = format!("s{slice}[{expression} as usize]");
                        return Err(Stop::Panic { slice, index, read });
                    }
                    self.reads[slice].push(index);
                    self.sum = self.sum.wrapping_mul(31).wrapping_add(element(slice, index));
                    *self.variable("v") = (element(slice, index) & 7).into();
                }
                Statement::If(condition, yes, no) => {
                    let holds = self.value(condition)? != 0;
                    self.block(if holds { yes } else { no })?;
                }
                Statement::Loop(counter, [start, end, step], body) => {
                    let (mut next, end) = (self.value(start)?, self.value(end)?);
                    while next < end {
                        self.rounds += 1;
                        if self.rounds > 60 {
                            return Err(Stop::Unsuitable);
                        }
                        *self.variable(counter) = next;
                        self.block(body)?;
                        next += self.value(step)?;
                        next = self.integer.wrap(next);
                    }
                }
            }
        }
        Ok(())
    }
}
