//! Launching a kernel, and comparing what it does with what is expected.

use super::data::Data;
use super::reference::{Expected, Outcome};
use crate::program::{Kernel, Type};
use anyhow::Result;
use wavesmith::{Argument, Buffer, Grid, Module};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Symptom {
    WrongValue,
    MissingPanic,
    /// A panic that the host does not have, or a finding of the sanitizer.
    Stopped,
    NotBuilt,
}

#[derive(Debug, Clone)]
pub(crate) struct Difference {
    pub(crate) symptom: Symptom,
    /// The case at fault, if the symptom tells.
    pub(crate) case: Option<usize>,
    pub(crate) details: String,
}

/// A kernel of a loaded module.
pub(crate) struct Trial<'a> {
    pub(crate) module: &'a Module,
    pub(crate) name: String,
    pub(crate) kernel: &'a Kernel,
    pub(crate) data: Data,
    pub(crate) expected: &'a Expected,
}

impl Trial<'_> {
    /// At most one difference for each case.
    pub(crate) fn run(mut self) -> Result<Vec<Difference>> {
        let (shape, device) = (self.kernel.shape, self.module.device());
        for (c, columns) in self.data.layout.cases.iter().enumerate() {
            let Some(switch) = columns.switch else { continue };
            for round in 0..shape.rounds {
                for (lane, &outcome) in self.expected.lanes(shape, c, round).iter().enumerate() {
                    switch.set(
                        self.data.inputs.round_mut(round),
                        lane,
                        0,
                        (outcome == Outcome::Returns).into(),
                    );
                }
            }
        }
        let mut differences: Vec<Option<Difference>> = vec![None; self.kernel.cases.len()];
        let mut x = device.zeros(self.data.inputs.round(0).len())?;
        let mut y = device.zeros(self.data.outputs.round(0).len())?;
        for round in 0..shape.rounds {
            x.copy_from_host(self.data.inputs.round(round))?;
            match self.launch(round, &x, &mut y) {
                Ok(found) if found == self.expected.outputs.round(round) => {}
                Ok(found) => {
                    for (c, known) in differences.iter_mut().enumerate() {
                        *known = known.take().or_else(|| self.compare(c, round, &found));
                    }
                }
                Err(error) => return Ok(vec![self.stopped(round, &error)]),
            }
        }
        for (c, known) in differences.iter_mut().enumerate().filter(|(_, known)| known.is_none()) {
            *known = self.check_panic(c, &mut x, &mut y)?;
        }
        Ok(differences.into_iter().flatten().collect())
    }

    fn launch(
        &self,
        round: usize,
        x: &Buffer<u8>,
        y: &mut Buffer<u8>,
    ) -> wavesmith::Result<Vec<u8>> {
        y.copy_from_host(self.data.outputs.round(round))?;
        let mut arguments = vec![Argument::memory(x), Argument::memory_mut(y)];
        for (case, columns) in self.kernel.cases.iter().zip(&self.data.layout.cases) {
            let bytes =
                case.arguments().map(|n| &self.data.inputs.round(round)[columns.inputs[n].of(0)]);
            arguments.extend(bytes.map(Argument::bytes));
        }
        // SAFETY: the kernel was written for this layout and these arguments.
        unsafe { self.module.launch_by_name(&self.name, Grid::workgroups(1), &arguments)? };
        y.download()
    }

    fn compare(&self, c: usize, round: usize, found: &[u8]) -> Option<Difference> {
        let (shape, columns) = (self.kernel.shape, &self.data.layout.cases[c]);
        let (expected, outcomes) =
            (self.expected.outputs.round(round), self.expected.lanes(shape, c, round));
        for (n, column) in columns.outputs.iter().enumerate() {
            let differs = |&lane: &usize| {
                let same =
                    |e| column.ty.same(column.get(expected, lane, e), column.get(found, lane, e));
                let counts = columns.switch.is_some() || outcomes[lane] != Outcome::Open;
                counts
                    && expected[column.of(lane)] != found[column.of(lane)]
                    && !(0..column.len).all(same)
            };
            let mut wrong = (0..shape.lanes).filter(differs);
            let Some(lane) = wrong.next() else { continue };
            let [expected, found] =
                [expected, found].map(|y| show(column.ty, column.len, |e| column.get(y, lane, e)));
            let before = if column.per_lane {
                format!("{} of {} work-items are wrong", 1 + wrong.count(), shape.lanes)
            } else {
                let start = show(column.ty, column.len, |e| {
                    column.get(self.data.outputs.round(round), 0, e)
                });
                let count = outcomes.iter().filter(|&&it| it == Outcome::Returns).count();
                format!("y{n} starts as {start}, and {count} work-items take part")
            };
            let inputs = self.inputs(c, round, lane);
            let details =
                format!("{before}\n{inputs}\nexpected y{n} = {expected}\nfound    y{n} = {found}");
            return Some(Difference { symptom: Symptom::WrongValue, case: Some(c), details });
        }
        None
    }

    /// A panic ends its whole wave, so just one of the work-items that panic is switched on.
    fn check_panic(
        &self,
        c: usize,
        x: &mut Buffer<u8>,
        y: &mut Buffer<u8>,
    ) -> Result<Option<Difference>> {
        let shape = self.kernel.shape;
        let all =
            (0..shape.rounds).flat_map(|round| (0..shape.lanes).map(move |lane| (round, lane)));
        let Some(switch) = self.data.layout.cases[c].switch else { return Ok(None) };
        let panics = all
            .filter(|&(round, lane)| self.expected.lanes(shape, c, round)[lane] == Outcome::Panics);
        let mut rng = fastrand::Rng::with_seed(self.kernel.cases[c].seed);
        let Some((round, lane)) = rng.choice(Vec::from_iter(panics)) else { return Ok(None) };
        let mut inputs = self.data.inputs.round(round).to_vec();
        switch.set(&mut inputs, lane, 0, 1);
        x.copy_from_host(&inputs)?;
        Ok(match self.launch(round, x, y) {
            Err(error) if error.as_panic().is_some_and(|it| it.work_item()[0] as usize == lane) => {
                None
            }
            Err(error) => Some(self.stopped(round, &error)),
            Ok(_) => {
                let details =
                    format!("{}\nexpected a panic, and found none", self.inputs(c, round, lane));
                Some(Difference { symptom: Symptom::MissingPanic, case: Some(c), details })
            }
        })
    }

    fn stopped(&self, round: usize, error: &wavesmith::Error) -> Difference {
        let mut details = error.to_string();
        if let (Some(panic), 1) = (error.as_panic(), self.kernel.cases.len()) {
            details =
                format!("{}\n{details}", self.inputs(0, round, panic.work_item()[0] as usize));
        }
        Difference { symptom: Symptom::Stopped, case: None, details }
    }

    fn inputs(&self, c: usize, round: usize, lane: usize) -> String {
        let values = self.kernel.cases[c].used_inputs().into_iter().map(|n| {
            let column = self.data.layout.cases[c].inputs[n];
            let get = |e| column.get(self.data.inputs.round(round), lane, e);
            format!(", x{n} = {}", show(column.ty, column.len, get))
        });
        format!("id = {lane}{}", String::from_iter(values))
    }
}

fn show(ty: Type, len: usize, element: impl Fn(usize) -> u128) -> String {
    let one = |bits| match ty {
        Type::F16 | Type::Bf16 => {
            format!("{} /* {:?} */", ty.literal(bits), ty.decode(bits) as f32)
        }
        _ => ty.literal(bits),
    };
    let list = Vec::from_iter((0..len).map(element).map(one)).join(", ");
    if len == 1 { list } else { format!("[{list}]") }
}
