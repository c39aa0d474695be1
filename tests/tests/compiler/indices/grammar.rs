//! Random kernels in the manner of stencils, whose conditions keep their indices just in bounds, or
//! just fail to.

use super::program::Expression::{self, Name, Number};
use super::program::{Integer, Kernel, Statement};
use fastrand::Rng;

fn binary(a: Expression, operator: &'static str, b: Expression) -> Expression {
    Expression::Binary(a.into(), operator, b.into())
}

struct Writer<'r> {
    random: &'r mut Rng,
    counters: Vec<&'static str>,
}

pub(super) fn kernel(random: &mut Rng) -> Kernel {
    let integers = [Integer::Usize, Integer::Usize, Integer::U32, Integer::I32];
    let (integer, has_view) = (random.choice(integers).unwrap(), random.u8(..3) == 0);
    let mut writer = Writer { random, counters: Vec::new() };
    let inside = binary(writer.inside("x", "w"), "&&", writer.inside("y", "h"));
    Kernel { integer, has_view, body: vec![Statement::If(inside, writer.block(2), vec![])] }
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn small(&mut self) -> Expression {
        Number(self.pick(&[0, 1, 1, 1, 2, 2, 3, 4]))
    }

    fn size(&mut self) -> Expression {
        let name = Name(self.pick(&["w", "h", "n"]));
        self.near(name)
    }

    fn variable(&mut self) -> Expression {
        let names = [&["x", "x", "y", "y", "v"][..], &self.counters, &self.counters].concat();
        Name(self.pick(&names))
    }

    fn near(&mut self, value: Expression) -> Expression {
        match self.random.u8(..6) {
            0 => binary(value, "-", self.small()),
            1 | 2 => binary(value, "+", self.small()),
            _ => value,
        }
    }

    fn inside(&mut self, place: &'static str, size: &'static str) -> Expression {
        let (at, end, margin) = (Name(place), Name(size), self.small());
        let below = match self.random.u8(..6) {
            0 => binary(at.clone(), "<", binary(end, "-", self.small())),
            1 => binary(binary(at.clone(), "+", self.small()), self.pick(&["<", "<="]), end),
            2 => binary(binary(at.clone(), "-", margin.clone()), "<", self.near(end)),
            3 => {
                let not_last = binary(at.clone(), "!=", binary(end.clone(), "-", Number(1)));
                binary(binary(at.clone(), "<", end), "&&", not_last)
            }
            _ => binary(at.clone(), "<", end),
        };
        match self.random.u8(..4) {
            0 => below,
            1 => binary(binary(at, "!=", Number(0)), "&&", below),
            _ => binary(binary(margin, self.pick(&["<", "<="]), at), "&&", below),
        }
    }

    fn condition(&mut self) -> Expression {
        let (left, operator) = (self.variable(), self.pick(&["<", "<", "<=", "==", "!="]));
        match self.random.u8(..7) {
            0 => binary(self.condition(), self.pick(&["&&", "||"]), self.condition()),
            1 => binary(self.near(left), operator, self.variable()),
            2 => binary(self.small(), operator, left),
            3 => binary(self.index(), operator, self.size()),
            _ => binary(self.near(left), operator, self.size()),
        }
    }

    fn index(&mut self) -> Expression {
        let place = binary(binary(self.near(Name("y")), "*", Name("w")), "+", self.near(Name("x")));
        match self.random.u8(..16) {
            0 => binary(place, self.pick(&["+", "-"]), self.size()),
            1 | 2 => binary(place, self.pick(&["+", "+", "-"]), self.variable()),
            3 => binary(binary(place, "*", self.size()), "+", self.variable()),
            4 => binary(place, self.pick(&["&", "%", "min", "/"]), self.size()),
            5 => binary(binary(place, "*", self.small()), self.pick(&["|", ">>"]), self.small()),
            6 => binary(binary(self.variable(), "*", self.size()), "+", self.variable()),
            7 => binary(self.size(), "-", self.variable()),
            8 => binary(self.variable(), "+", self.size()),
            9 => self.variable(),
            10 => self.small(),
            _ => place,
        }
    }

    fn block(&mut self, depth: u32) -> Vec<Statement> {
        let len = self.random.usize(2..=2 + 2 * depth as usize);
        (0..len).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> Statement {
        match self.random.u8(..8) {
            0 if depth > 0 => {
                let no = if self.random.bool() { self.block(0) } else { vec![] };
                Statement::If(self.condition(), self.block(depth - 1), no)
            }
            1 | 2 if depth > 0 => {
                let start = if self.random.bool() { self.small() } else { self.variable() };
                let end = if self.random.u8(..4) > 0 { self.size() } else { self.variable() };
                let step = match self.random.u8(..6) {
                    0 => self.size(),
                    1 => Number(3),
                    _ => Number(1),
                };
                let counter = ["j", "k"][self.counters.len()];
                self.counters.push(counter);
                let body = self.block(depth - 1);
                self.counters.pop();
                Statement::Loop(counter, [start, end, step], body)
            }
            _ => Statement::Read(self.random.usize(..2), self.index()),
        }
    }
}
