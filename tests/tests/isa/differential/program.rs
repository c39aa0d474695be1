//! Generates one program from a seed.
//!
//! A program declares variables, some the same in every lane so that the scalar unit has work,
//! changes them under divergent control flow, and stores them all.

use super::templates::{self, CONDITIONS};
use super::types::{POOL, TYPES, Type};
use fastrand::Rng;
use std::collections::HashMap;

const STATEMENTS: usize = 6;

pub(super) struct Program {
    pub(super) name: String,
    pub(super) source: String,
    /// The type of each variable that it stores.
    pub(super) results: Vec<Type>,
}

impl Program {
    pub(super) fn generate(seed: u64) -> Self {
        let name = format!("p{seed}");
        let mut rng = Rng::with_seed(seed);
        let mut pick = |range| TYPES[rng.usize(range)];
        let types = [pick(0..8), pick(4..6), pick(8..11), pick(0..TYPES.len())];
        let mut writer = Writer {
            rng,
            name: name.clone(),
            types,
            variables: Vec::new(),
            uniform: false,
            before: String::new(),
        };
        let body: String = (0..STATEMENTS).map(|_| writer.top_level()).collect();
        let results: Vec<_> = writer.variables.iter().map(|variable| variable.0).collect();
        let store = |(n, t): (usize, &Type)| format!("SLOT({}, {n}) = v{n};\n", t.name);
        let stores: String = results.iter().enumerate().map(store).collect();
        let source = format!(
            "{}INLINE void {name}_body(const u64 *in, u64 *out, u32 id) {{\n{body}{stores}}}\nPROGRAM({name})\n\n",
            writer.before
        );
        Self { name, source, results }
    }
}

struct Writer {
    rng: Rng,
    name: String,
    /// The few types of this program's variables, so that results feed one another.
    types: [Type; 4],
    /// Each variable's type, and whether it is the same in every lane.
    variables: Vec<(Type, bool)>,
    /// Whether the expression being written is to be the same in every lane.
    uniform: bool,
    /// Functions and LDS arrays that the body uses.
    before: String,
}

impl Writer {
    fn any_type(&mut self) -> Type {
        self.rng.choice(self.types).unwrap()
    }

    fn leaf(&mut self, t: Type) -> String {
        let fits = |&(_, &(of, uniform)): &(usize, _)| of == t && (uniform || !self.uniform);
        let variables: Vec<_> =
            self.variables.iter().enumerate().filter(fits).map(|v| v.0).collect();
        let (name, pool) = (t.name, TYPES.iter().position(|&other| other == t).unwrap());
        let offset = self.rng.usize(..POOL);
        match self.rng.u32(..12) {
            0..5 if !variables.is_empty() => format!("v{}", self.rng.choice(variables).unwrap()),
            5 if t.is_float() => {
                format!("(({name}){})", self.rng.choice(["0.5", "-1", "4", "0.1", "-1e3"]).unwrap())
            }
            5 => format!("(({name}){})", self.rng.i64(..) >> self.rng.u32(64 - t.bits..64)),
            roll if roll == 6 || self.uniform => format!("IN({name}, {pool}, {offset})"),
            _ => format!("IN({name}, {pool}, id + {})", offset % 48),
        }
    }

    fn value(&mut self, t: Type, depth: u32) -> String {
        if depth == 0 {
            return self.leaf(t);
        }
        let template = self.rng.choice(templates::of(t)).unwrap();
        format!("(({})({}))", t.name, self.fill(template, t, depth - 1))
    }

    fn condition(&mut self) -> String {
        let template = self.rng.choice(CONDITIONS).unwrap();
        format!("({})", self.fill(template, TYPES[0], 0))
    }

    /// Fills the holes of a template. A letter that repeats gets the same text.
    fn fill(&mut self, template: &str, t: Type, depth: u32) -> String {
        let integer = if self.rng.bool() { self.types[0] } else { TYPES[self.rng.usize(..8)] };
        let float = if self.rng.bool() { self.types[2] } else { TYPES[self.rng.usize(8..11)] };
        let mut filled = HashMap::new();
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let end = if piece.starts_with('<') { piece.find('>').unwrap() + 1 } else { 1 };
            let (hole, rest) = piece.split_at(end);
            let depth = if self.rng.u32(..3) == 0 { depth } else { 0 };
            text += filled.entry(hole).or_insert_with(|| match hole {
                "a" | "b" | "c" => self.value(t, depth),
                "x" | "y" => self.value(integer, depth),
                "f" | "g" => self.value(float, depth),
                "e" | "d" => self.value(t.element(), depth),
                "p" => self.condition(),
                "T" => t.name.to_owned(),
                "U" => format!("u{}", t.bits),
                "n" => t.bits.to_string(),
                "k" => self.rng.u32(..t.bits).to_string(),
                "w" => if t.elements == 4 { "wz" } else { "" }.to_owned(),
                _ => self.value(Type::named(&hole[1..end - 1]), depth),
            });
            text += rest;
        }
        text
    }

    fn assignment(&mut self) -> String {
        let n = self.rng.usize(..self.variables.len());
        self.variables[n].1 &= self.uniform;
        format!("v{n} = {};", self.value(self.variables[n].0, 1))
    }

    fn control(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.assignment();
        }
        let depth = self.rng.u32(..depth);
        let (first, second) = (self.control(depth), self.assignment());
        let (p, x) = (self.condition(), self.leaf(self.types[1]));
        let repeat = format!("_Pragma(\"nounroll\") for (u32 i = 0, n = {x} & 7; i < n; i++)");
        match self.rng.u32(..6) {
            0 => format!("if ({p}) {{ {first} }}"),
            1 => format!("if ({p}) {{ {first} }} else {{ {second} }}"),
            2 => format!("{repeat} {{ {first} }}"),
            3 => format!("{repeat} {{ {first} if ({p}) break; {second} }}"),
            4 => format!(
                "switch ({x} & 7) {{ case 1: {first} case 2: case 5: {second} break; case 6: return; }}"
            ),
            _ => format!("if ({p} && id % 3 == 0) return; {first}"),
        }
    }

    /// A call to a function of two arguments that is not inlined.
    fn call(&mut self, t: Type) -> String {
        let function = format!("{}_f{}", self.name, self.variables.len());
        let other = self.any_type();
        let (a, b) = (self.leaf(t), self.leaf(other));
        let outer = std::mem::replace(&mut self.variables, vec![(t, false), (other, false)]);
        let (body, result) = (self.assignment(), self.value(t, 1));
        self.variables = outer;
        self.before += &format!(
            "CALLED {0} {function}({0} v0, {1} v1, const u64 *in, u32 id) {{ {body} return {result}; }}\n",
            t.name, other.name
        );
        format!("{function}({a}, {b}, in, id)")
    }

    /// A read of a small array, in scratch, registers or LDS, after a write to any of its elements.
    fn indexed(&mut self, t: Type) -> String {
        let [a, b, c] = [(); 3].map(|()| self.leaf(t));
        let [i, j] = [(); 2].map(|()| self.leaf(self.types[1]));
        let name = t.name;
        let (declaration, array) = if self.rng.u32(..3) == 0 {
            let lds = format!("{}_lds{}", self.name, self.variables.len());
            self.before += &format!("LDS {name} {lds}[WORK_ITEMS][8];\n");
            (String::new(), format!("{lds}[id]"))
        } else {
            (format!("{name} array[8];"), "array".to_owned())
        };
        format!(
            "({{ {declaration} for (u32 k = 0; k < 8; k++) {array}[k] = k % 3 ? {a} : {b}; \
             {array}[{i} & 7] = {c}; {array}[{j} & 7]; }})"
        )
    }

    /// An atomic on a cell of the work-item's own, in global memory, LDS, or either by a flat address.
    fn atomic(&mut self, t: Type) -> String {
        let (name, slot) = (t.name, self.variables.len());
        let lds = format!("{}_cell{slot}", self.name);
        self.before += &format!("LDS {name} {lds}[WORK_ITEMS];\n");
        let (global, lds) = (format!("&SLOT({name}, {slot})"), format!("({name} *)&{lds}[id]"));
        let cell = self.rng.choice([format!("id & 4 ? {global} : {lds}"), global, lds]).unwrap();
        let names = ["add", "sub", "and", "or", "xor", "nand", "min", "max"];
        let fetch = names[self.rng.usize(..if t.is_float() { 2 } else { names.len() })];
        let (a, b) = (self.leaf(t), self.leaf(t));
        let operation = match self.rng.u32(..8) {
            0 if !t.is_float() => format!("__atomic_exchange_n(cell, {b}, 0)"),
            1 if !t.is_float() => {
                format!("__sync_val_compare_and_swap(cell, id & 1 ? {a} : 0, {b})")
            }
            _ => format!("__atomic_fetch_{fetch}(cell, {b}, 0)"),
        };
        let old = if self.rng.bool() { "old * 3 +" } else { "" };
        format!(
            "({{ {name} *cell = {cell}; *cell = {a}; {name} old = {operation}; {old} *cell; }})"
        )
    }

    fn top_level(&mut self) -> String {
        self.uniform = self.rng.u32(..4) == 0;
        let t = self.any_type();
        let value = match self.rng.u32(..24) {
            0..5 if self.variables.len() > 1 => return self.control(2) + "\n",
            5 => self.call(t),
            6 => self.indexed(t),
            7 | 8 if t.elements == 1 && t.bits >= 32 => self.atomic(t),
            _ => self.value(t, 2),
        };
        self.variables.push((t, self.uniform));
        format!("{} v{} = {value};\n", t.name, self.variables.len() - 1)
    }
}
