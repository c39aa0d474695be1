//! The function that runs a state machine.
//!
//! It takes the first state, an argument for each slot, and an address for each type of result.
//! LLVM's inliner puts the cycle's functions into it, and then the loop can be closed.

use super::frames::{SHARED, discard_marks};
use super::machine::{Machine, NO_RETURN, SUSPEND, WORD};
use super::plan::inherit_coldness;
use super::{define, stack};
use crate::link::calls_to;
use crate::link::inline::STAYS_A_CALL;
use wavesmith_toolchain::llvm::{Builder, Function, Module, Opcode, Type, Value};

/// What is left to do after inlining.
pub(super) struct Open {
    name: String,
    variables: Vec<String>,
}

struct Skeleton<'a, 'm> {
    machine: &'a Machine<'m>,
    function: Function<'m>,
}

/// Defines the function, and makes the calls from outside the cycle go there.
pub(super) fn build(machine: &Machine<'_>) -> Open {
    let Machine { module, arch, .. } = *machine;
    let mut types = vec![module.int_type(32)];
    types.extend(machine.slots.iter().map(|slot| slot.ty));
    types.extend(machine.results.iter().map(|_| stack::pointer_type(module, arch)));
    let function = define(module, "wavesmith.recursion", (module.void_type(), types), arch);
    let skeleton = Skeleton { machine, function };

    let [start, choice, no_state] = [(); 3].map(|()| function.append_block());
    Builder::appending_to(start).jump(choice);
    Builder::appending_to(no_state).unreachable();
    let (top, mut cases) = (skeleton.enter(), Vec::new());
    for (state, &(member, _)) in (0..).zip(&machine.members) {
        inherit_coldness(function, member);
        skeleton.redirect_calls(member);
        let [run, exit] = [(); 2].map(|()| function.append_block());
        skeleton.run(&Builder::appending_to(run), member);
        Builder::appending_to(run).jump(choice);
        skeleton.leave(&Builder::appending_to(exit), member, top);
        cases.extend([(state, run), (state + machine.members.len() as u64, exit)]);
    }
    let builder = Builder::appending_to(choice);
    builder.switch(builder.load(module.int_type(32), machine.state).value(), &cases, no_state);
    Open { name: function.name(), variables: machine.variables.take() }
}

impl<'m> Skeleton<'_, 'm> {
    fn argument_place(&self, index: usize, ty: Type<'m>) -> Option<usize> {
        Some(1 + self.machine.slot(index, ty)?)
    }

    fn result_place(&self, ty: Type<'m>) -> Option<usize> {
        let Machine { slots, results, .. } = self.machine;
        Some(1 + slots.len() + results.iter().position(|result| result.0 == ty)?)
    }

    /// Sets the variables and the first frame up, and gives the top of the stack as it was.
    fn enter(&self) -> Value<'m> {
        let (machine, module, given) =
            (self.machine, self.machine.module, self.function.parameters());
        let jump = self.function.blocks()[0].terminator();
        let builder = Builder::before(jump);
        builder.store(given[0], machine.state);
        for (slot, &argument) in machine.slots.iter().zip(&given[1..]) {
            if let Some(variable) = slot.variable {
                builder.store(argument, variable);
            }
        }
        if let Some(lanes) = machine.lanes {
            builder.store(machine.active_lanes(&builder), lanes);
        }
        let ty = stack::pointer_type(module, machine.arch);
        let top = builder.load(ty, stack::top(module, &builder, machine.arch)).value();
        // The next aligned address that leaves room for a state before it.
        let (address, mask) = (builder.address(top, 32), module.int(32, machine.align - 1));
        let excess = builder.binary(address, Opcode::And, mask);
        let gap = builder.binary(module.int(32, machine.align), Opcode::Subtract, excess);
        builder.store(builder.offset(top, gap), machine.frame);

        machine.check_room(jump, machine.members.iter().map(|it| it.1).max().unwrap_or(0));
        let (builder, count) = (Builder::before(jump), machine.members.len() as u64);
        let exit = builder.binary(given[0], Opcode::Add, module.int(32, count));
        builder.store(exit, machine.in_frame(&builder, WORD.wrapping_neg()));
        top
    }

    /// Runs a function from its start, and then picks the state that its caller left.
    fn run(&self, builder: &Builder<'m>, member: Function<'m>) {
        let (machine, given) = (self.machine, self.function.parameters());
        let (result, parameters) = member.signature();
        let places = (0..).zip(parameters).filter_map(|(index, ty)| self.argument_place(index, ty));
        let call = builder.call(member, &Vec::from_iter(places.map(|place| given[place])));
        if let Some(variable) = machine.result(result) {
            builder.store(call.value(), variable);
        }
        let state = builder.load(given[0].ty(), machine.in_frame(builder, WORD.wrapping_neg()));
        builder.store(state.value(), machine.state);
        member.set_option(STAYS_A_CALL, None);
        member.remove_attribute("noinline");
        member.add_attribute("alwaysinline");
    }

    fn leave(&self, builder: &Builder<'m>, member: Function<'m>, top: Value<'m>) {
        let (machine, ty) = (self.machine, member.signature().0);
        if let Some((result, place)) = machine.result(ty).zip(self.result_place(ty)) {
            builder.store(builder.load(ty, result).value(), self.function.parameters()[place]);
        }
        builder.store(top, stack::top(machine.module, builder, machine.arch));
        builder.ret(None);
    }

    fn redirect_calls(&self, member: Function<'m>) {
        for call in member.calls() {
            let (builder, ty) = (Builder::before(call), call.value().ty());
            let mut passed =
                Vec::from_iter(self.function.signature().1.into_iter().map(Type::poison));
            passed[0] = self.machine.module.int(32, self.machine.state_of(member) as u64);
            for (index, argument) in call.arguments().into_iter().enumerate() {
                if let Some(place) = self.argument_place(index, argument.ty()) {
                    passed[place] = argument;
                }
            }
            if let Some(place) = self.result_place(ty) {
                passed[place] = stack::local(call.block().function(), ty).value();
                builder.call(self.function, &passed);
                call.replace_with(builder.load(ty, passed[place]).value());
            } else {
                builder.call(self.function, &passed);
                call.discard();
            }
        }
    }
}

impl Open {
    /// Makes the machine's variables local, and each suspension a state.
    pub(super) fn close(self, module: &Module) {
        let Some(function) = module.function(&self.name) else { return };
        let globals = module.globals().into_iter().map(|global| global.value());
        for variable in globals.filter(|it| self.variables.contains(&it.name())) {
            let accesses = variable.users().into_iter().filter_map(Value::as_instruction);
            let mut types = accesses.map(|access| match access.opcode() {
                Opcode::Store => access.operands()[0].ty(),
                _ => access.value().ty(),
            });
            if let Some(ty) = types.next() {
                variable.replace_uses(stack::local(function, ty).value());
            }
        }
        let mut ends = function.blocks().into_iter().map(|block| block.terminator());
        let Some(choice) = ends.find(|end| end.opcode() == Opcode::Switch) else { return };
        for call in calls_to(module, SUSPEND) {
            if call.block().function() == function {
                Builder::at_end(call.split_off_head(), call).jump(choice.block());
                if call.operands()[0].as_int() != Some(NO_RETURN) {
                    choice.add_case(call.operands()[0], call.block());
                }
                call.discard();
            }
        }
        // What these say holds within one call of a function, and the loop now mixes many.
        for instruction in function.instructions() {
            instruction.set_flag("alias.scope", false);
            instruction.set_flag("noalias", false);
            match instruction.intrinsic().as_deref() {
                Some("experimental.noalias.scope.decl") => instruction.discard(),
                _ if instruction.has_flag(SHARED) => discard_marks(instruction),
                _ if instruction.callee().is_some() => instruction.clear_tail_mark(),
                _ => {}
            }
        }
    }
}
