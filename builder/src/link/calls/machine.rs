//! The variables of the state machine that stands for one cycle of functions, and its steps.

use super::stack::{self, Failure};
use std::cell::{Cell, RefCell};
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{
    Builder, Comparison, Function, Instruction, Linkage, Module, Type, Value,
};

/// The alignment of what is saved on the stack, and the size of a state.
pub(super) const WORD: u64 = 4;
/// The placeholder for the point where control leaves a function, and later comes back in a state.
pub(super) const SUSPEND: &str = "wavesmith.suspend";
/// In place of that state where control does not come back. State 0 starts a function.
pub(super) const NO_RETURN: u64 = 0;

/// The arguments of one type in one position, whichever function of the cycle takes them.
pub(super) struct Slot<'m> {
    index: usize,
    pub(super) ty: Type<'m>,
    /// None if every call passes its caller's own argument on. That is never saved, and stays
    /// uniform or in its address space.
    pub(super) variable: Option<Value<'m>>,
}

pub(super) struct Machine<'m> {
    pub(super) module: &'m Module,
    pub(super) arch: Arch,
    /// That of every frame.
    pub(super) align: u64,
    /// The functions, each with the bytes that a call needs free. The first states start them, in
    /// this order, and as many again leave the machine with their results.
    pub(super) members: Vec<(Function<'m>, u64)>,
    pub(super) slots: Vec<Slot<'m>>,
    /// A variable for each type of result.
    pub(super) results: Vec<(Type<'m>, Value<'m>)>,
    pub(super) state: Value<'m>,
    /// Holds the address of the running function's frame.
    pub(super) frame: Value<'m>,
    /// The lanes that entered, if the cycle holds a barrier or a cross-lane operation.
    pub(super) lanes: Option<Value<'m>>,
    /// The names of the variables. Each is a global until the functions have been joined.
    pub(super) variables: RefCell<Vec<String>>,
    states: Cell<u64>,
}

impl<'m> Machine<'m> {
    pub(super) fn new(
        module: &'m Module,
        members: Vec<(Function<'m>, u64)>,
        align: u64,
        is_convergent: bool,
        arch: Arch,
    ) -> Self {
        let (cycle, unset) = (Vec::from_iter(members.iter().map(|it| it.0)), module.int(32, 0));
        let mut machine = Self {
            module,
            arch,
            align,
            states: Cell::new(2 * members.len() as u64),
            members,
            slots: Vec::new(),
            results: Vec::new(),
            state: unset,
            frame: unset,
            lanes: None,
            variables: RefCell::default(),
        };
        machine.state = machine.variable(module.int_type(32));
        machine.frame = machine.variable(stack::pointer_type(module, arch));
        machine.lanes = is_convergent.then(|| machine.variable(module.int_type(arch.wave_size())));
        for (result, parameters) in cycle.iter().map(|function| function.signature()) {
            if !result.is_void() && machine.result(result).is_none() {
                machine.results.push((result, machine.variable(result)));
            }
            for (index, ty) in parameters.into_iter().enumerate() {
                if machine.slot(index, ty).is_none() {
                    let variable = changes(&cycle, index, ty).then(|| machine.variable(ty));
                    machine.slots.push(Slot { index, ty, variable });
                }
            }
        }
        machine
    }

    pub(super) fn variable(&self, ty: Type<'m>) -> Value<'m> {
        let space = stack::pointer_type(self.module, self.arch).address_space().unwrap_or(0);
        let global = self.module.add_storage("wavesmith.variable", ty.bytes(), ty.align(), space);
        global.set_linkage(Linkage::Internal);
        self.variables.borrow_mut().push(global.value().name());
        global.value()
    }

    pub(super) fn slot(&self, index: usize, ty: Type<'m>) -> Option<usize> {
        self.slots.iter().position(|slot| slot.index == index && slot.ty == ty)
    }

    pub(super) fn changing_argument(&self, index: usize, ty: Type<'m>) -> Option<Value<'m>> {
        self.slots[self.slot(index, ty)?].variable
    }

    pub(super) fn result(&self, ty: Type<'m>) -> Option<Value<'m>> {
        self.results.iter().find(|result| result.0 == ty).map(|result| result.1)
    }

    pub(super) fn state_of(&self, function: Function<'m>) -> usize {
        self.members.iter().take_while(|member| member.0 != function).count()
    }

    /// An address in the running function's frame. The offset wraps.
    pub(super) fn in_frame(&self, builder: &Builder<'m>, offset: u64) -> Value<'m> {
        let frame = builder.load(stack::pointer_type(self.module, self.arch), self.frame).value();
        builder.offset(frame, self.module.int(32, offset & u64::from(u32::MAX)))
    }

    /// Panics before `place` unless the stack has so many bytes from the start of the frame on.
    pub(super) fn check_room(&self, place: Instruction<'m>, bytes: u64) {
        let builder = Builder::before(place);
        let end = stack::end(self.module, &builder, self.arch);
        let is_past = builder.compare(self.in_frame(&builder, bytes), Comparison::Above, end);
        stack::fail_if(is_past, place, Failure::Overflow, self.module);
    }

    /// Lanes that took different ways through the states would not meet where the source says.
    pub(super) fn check_lanes(&self, place: Instruction<'m>) {
        if let Some(lanes) = self.lanes {
            let builder = Builder::before(place);
            let now = self.active_lanes(&builder);
            let entered = builder.load(now.ty(), lanes).value();
            let differ = builder.compare(now, Comparison::NotEqual, entered);
            stack::fail_if(differ, place, Failure::Divergence, self.module);
        }
    }

    pub(super) fn active_lanes(&self, builder: &Builder<'m>) -> Value<'m> {
        let (module, bits) = (self.module, self.arch.wave_size());
        let (name, arguments) = match self.arch.is_nvidia() {
            true => ("llvm.nvvm.activemask".into(), vec![]),
            false => (format!("llvm.amdgcn.ballot.i{bits}"), vec![module.int(1, 1)]),
        };
        let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
        builder.call(module.declare(&name, module.int_type(bits), &types), &arguments).value()
    }

    /// Runs `callee` in a frame so many bytes on, and comes back.
    pub(super) fn suspend(&self, builder: &Builder<'m>, callee: Function<'m>, bytes: u64) {
        let next = self.module.int(32, self.states.replace(self.states.get() + 1));
        builder.store(next, self.in_frame(builder, bytes - WORD));
        builder.store(self.in_frame(builder, bytes), self.frame);
        self.leave_for(builder, callee, next);
        builder.store(self.in_frame(builder, bytes.wrapping_neg()), self.frame);
    }

    /// Runs `callee` in this frame, for it to return to this function's caller.
    pub(super) fn hand_over(&self, builder: &Builder<'m>, callee: Function<'m>) {
        self.leave_for(builder, callee, self.module.int(32, NO_RETURN));
    }

    fn leave_for(&self, builder: &Builder<'m>, callee: Function<'m>, next: Value<'m>) {
        let module = self.module;
        builder.store(module.int(32, self.state_of(callee) as u64), self.state);
        builder.call(module.declare(SUSPEND, module.void_type(), &[next.ty()]), &[next]);
    }
}

/// Whether some call within the cycle passes anything but its caller's own argument in this slot.
fn changes<'m>(cycle: &[Function<'m>], index: usize, ty: Type<'m>) -> bool {
    cycle.iter().flat_map(|callee| callee.calls()).any(|call| {
        let (caller, passed) = (call.block().function(), call.arguments().get(index).copied());
        cycle.contains(&caller)
            && passed.is_some_and(|argument| argument.ty() == ty)
            && passed != caller.parameters().get(index).copied()
    })
}
