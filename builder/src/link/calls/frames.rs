//! Making a recursive function keep on the stack all that it needs after its recursive calls.
//!
//! A frame holds the local variables that outlast a call. While a call runs, the values that its
//! caller needs afterwards follow, and last the state in which the caller goes on.

use super::liveness::{is_lifetime_mark, is_live_in, is_touched_before, live_results, uses};
use super::machine::{Machine, WORD};
use super::pointers::is_dispatcher;
use super::stack;
use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::flow::Predecessors;
use wavesmith_toolchain::llvm::{Block, Builder, Function, Instruction, Opcode, Value};

/// The flag of a local variable that is first used after the last recursive call, so that one copy
/// serves every depth. Its life must not end when an inner call returns.
pub(super) const SHARED: &str = "wavesmith.shared";

/// A call that stays within the cycle.
struct Site<'m> {
    /// It is the first instruction of its block.
    call: Instruction<'m>,
    callee: Function<'m>,
}

pub(super) struct Frame<'m> {
    pub(super) function: Function<'m>,
    sites: Vec<Site<'m>>,
    variables: Vec<(Instruction<'m>, u64)>,
    /// The bytes of `variables`.
    pub(super) bytes: u64,
    pub(super) align: u64,
}

impl<'m> Frame<'m> {
    pub(super) fn lay_out(function: Function<'m>, cycle: &[Function<'m>]) -> Self {
        let mut frame =
            Self { function, sites: Vec::new(), variables: Vec::new(), bytes: 0, align: WORD };
        for call in Vec::from_iter(function.instructions()) {
            if let Some(callee) = call.called_function().filter(|it| cycle.contains(it)) {
                Builder::at_end(call.split_off_head(), call).jump(call.block());
                frame.sites.push(Site { call, callee });
            }
        }
        let resumptions = frame.resumptions();
        for variable in function.instructions() {
            let Some(ty) = variable.allocated_type().filter(|_| is_live_in(variable, &resumptions))
            else {
                continue;
            };
            if !is_touched_before(variable, &resumptions) {
                variable.set_flag(SHARED, true);
            } else {
                let align = u64::from(variable.align());
                let offset = frame.bytes.next_multiple_of(align);
                frame.variables.push((variable, offset));
                frame.bytes = (offset + ty.bytes()).next_multiple_of(WORD);
                frame.align = frame.align.max(align);
            }
        }
        frame
    }

    /// The bytes that must be free when it is called. A dispatcher's target runs in its place, and
    /// so an overflow has the line of the call.
    pub(super) fn room(&self, cycle: &[Self]) -> u64 {
        let takes_over = |frame: &&Self| {
            is_dispatcher(self.function) && self.sites.iter().any(|it| it.callee == frame.function)
        };
        cycle.iter().filter(takes_over).map(|frame| frame.bytes).fold(self.bytes, u64::max)
    }

    fn resumptions(&self) -> Vec<Block<'m>> {
        self.sites.iter().map(|site| site.call.block()).collect()
    }

    /// Replaces the recursive calls by [`Machine::suspend`], and gives the most bytes that one of
    /// them adds to the stack. No value is used across such a point afterwards.
    pub(super) fn rewrite(&self, machine: &Machine<'m>) -> u64 {
        self.lend_the_rest_of_the_stack(machine);
        let departures = self.pass_through_variables(machine);
        let live = live_results(self.function, &self.resumptions());
        let mut homes = HashMap::new();
        for &result in live.iter().flatten() {
            homes.entry(result).or_insert_with(|| demote(result, machine));
        }
        self.move_variables(machine);
        if is_dispatcher(self.function) {
            for (site, departure) in self.sites.iter().zip(departures) {
                machine.check_lanes(departure);
                machine.hand_over(&Builder::before(departure), site.callee);
            }
            return 0;
        }

        let mut largest = 0;
        for ((site, departure), live) in self.sites.iter().zip(departures).zip(live) {
            let mut end = self.bytes;
            let saved = Vec::from_iter(live.into_iter().map(|result| {
                let (ty, offset) = (result.value().ty(), end);
                end += ty.bytes().next_multiple_of(WORD);
                (ty, homes[&result], offset)
            }));
            let bytes = (end + WORD).next_multiple_of(machine.align);
            largest = largest.max(bytes);

            machine.check_lanes(departure);
            machine.check_room(departure, bytes + machine.members[machine.state_of(site.callee)].1);
            let builder = Builder::before(departure);
            for &(ty, home, offset) in &saved {
                let value = builder.load(ty, home).value();
                builder.store(value, machine.in_frame(&builder, offset)).aligned_to(WORD as u32);
            }
            machine.suspend(&builder, site.callee, bytes);
            for &(ty, home, offset) in &saved {
                let value = builder.load(ty, machine.in_frame(&builder, offset));
                builder.store(value.aligned_to(WORD as u32).value(), home);
            }
        }
        largest
    }

    /// Another cycle's frames go on top of this one's.
    fn lend_the_rest_of_the_stack(&self, machine: &Machine<'m>) {
        let own: HashSet<_> = self.sites.iter().map(|site| site.call).collect();
        for call in self.function.instructions().filter(|it| !own.contains(it)) {
            if call.called_function().is_some_and(|callee| !callee.is_declaration()) {
                let builder = Builder::before(call);
                let top = machine.in_frame(&builder, self.bytes);
                builder.store(top, stack::top(machine.module, &builder, machine.arch));
            }
        }
    }

    /// Makes arguments and results go through the machine's variables. Gives, for each call, the
    /// jump that leads from its arguments to its result.
    fn pass_through_variables(&self, machine: &Machine<'m>) -> Vec<Instruction<'m>> {
        let predecessors = Predecessors::new(self.function);
        let departures = self.sites.iter().map(|Site { call, .. }| {
            let departure = predecessors.of(call.block())[0].terminator();
            for (index, argument) in call.arguments().into_iter().enumerate() {
                if let Some(variable) = machine.changing_argument(index, argument.ty()) {
                    Builder::before(departure).store(argument, variable);
                }
            }
            match machine.result(call.value().ty()) {
                Some(variable) => call
                    .replace_with(Builder::before(*call).load(call.value().ty(), variable).value()),
                None => call.discard(),
            }
            departure
        });
        let departures = Vec::from_iter(departures);
        let start = Builder::before(self.function.blocks()[0].instructions()[0]);
        for (index, parameter) in self.function.parameters().into_iter().enumerate() {
            if let Some(variable) = machine.changing_argument(index, parameter.ty()) {
                parameter.replace_uses(start.load(parameter.ty(), variable).value());
            }
        }
        departures
    }

    fn move_variables(&self, machine: &Machine<'m>) {
        for &(variable, offset) in &self.variables {
            discard_marks(variable);
            compute_at_each_use(variable.value(), |builder| machine.in_frame(builder, offset));
            variable.discard();
        }
    }
}

pub(super) fn discard_marks(variable: Instruction<'_>) {
    let users = variable.value().users().into_iter().filter_map(Value::as_instruction);
    users.filter(|&it| is_lifetime_mark(it)).for_each(Instruction::discard);
}

/// Keeps a result in a variable of its own, which it gives.
fn demote<'m>(result: Instruction<'m>, machine: &Machine<'m>) -> Value<'m> {
    let (value, ty) = (result.value(), result.value().ty());
    let home = machine.variable(ty);
    compute_at_each_use(value, |builder| builder.load(ty, home).value());
    let later = result.block().instructions().into_iter().skip_while(|&it| it != result).skip(1);
    if let Some(next) = later.into_iter().find(|it| it.opcode() != Opcode::Phi) {
        Builder::before(next).store(value, home);
    }
    home
}

fn compute_at_each_use<'m>(value: Value<'m>, compute: impl Fn(&Builder<'m>) -> Value<'m>) {
    // A phi must have one value for all the edges from one block.
    let mut copies = HashMap::new();
    for (user, index, place) in uses(value) {
        let copy = copies.entry(place).or_insert_with(|| compute(&Builder::before(place)));
        user.set_operand(index, *copy);
    }
}
