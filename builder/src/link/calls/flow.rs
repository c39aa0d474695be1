//! Which addresses each value of the module can hold, so that a call through a pointer is not taken
//! for a call of every function with its signature.
//!
//! This is Andersen's analysis, blind to fields and to the order of instructions. Any value can
//! carry an address, because LLVM copies pointers as integers, in pieces too. Memory that outlasts
//! a launch is one place, [`Node::Outside`]: what one kernel stores there, any other may load.

use super::pointers::is_indirect;
use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::{Function, Instruction, Module, Opcode, Value};

/// What holds addresses. An address is the node of the memory that it points at.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'m> {
    Value(Value<'m>),
    /// The memory of a local variable or a global. A function counts as memory that holds nothing.
    Memory(Value<'m>),
    Result(Function<'m>),
    /// Buffers, statics and LDS, and all that an address stored there leads to.
    Outside,
}

/// What happens to the addresses that a node holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use<'m> {
    CopyTo(Node<'m>),
    LoadTo(Node<'m>),
    LoadFromVtableTo(Node<'m>),
    StoreFrom(Node<'m>),
    Call(Instruction<'m>),
    Escape,
}

/// Intrinsics that take an address and do nothing with it.
const MARKS: [&str; 5] =
    ["lifetime.", "invariant.", "assume", "experimental.noalias.", "is.constant"];

#[derive(Default)]
pub(super) struct Flow<'m> {
    held: HashMap<Node<'m>, HashSet<Node<'m>>>,
    uses: HashMap<Node<'m>, HashSet<Use<'m>>>,
    /// Each use with an address that it has yet to meet.
    pending: Vec<(Use<'m>, Node<'m>)>,
}

impl<'m> Flow<'m> {
    pub(super) fn of(module: &'m Module) -> Self {
        let mut flow = Self::default();
        flow.hold(Node::Outside, Node::Outside);
        flow.add(Node::Outside, Use::Escape);
        for global in module.globals() {
            flow.constant(global.value());
            if !global.is_read_only() {
                flow.hold(Node::Outside, Node::Memory(global.value()));
            }
        }
        for function in module.functions() {
            flow.constant(function.value());
            function.instructions().for_each(|instruction| flow.instruction(instruction));
            if function.is_kernel() {
                for parameter in function.parameters() {
                    flow.hold(Node::Value(parameter), Node::Outside);
                }
            }
        }
        while let Some((usage, address)) = flow.pending.pop() {
            flow.meet(usage, address);
        }
        flow
    }

    pub(super) fn can_be(&self, pointer: Value<'m>, function: Function<'m>) -> bool {
        let holds = |node, address| self.held.get(&node).is_some_and(|it| it.contains(&address));
        let (pointer, address) = (Node::Value(pointer), Node::Memory(function.value()));
        holds(pointer, address) || holds(pointer, Node::Outside) && holds(Node::Outside, address)
    }

    /// Gives a function's or a global's address to the constants and initial values made from it.
    fn constant(&mut self, symbol: Value<'m>) {
        let (address, mut pending) = (Node::Memory(symbol), vec![symbol]);
        while let Some(constant) = pending.pop() {
            self.hold(Node::Value(constant), address);
            for user in constant.users().into_iter().filter(|it| it.is_constant()) {
                if user.as_global().is_some() {
                    self.hold(Node::Memory(user), address);
                } else if user.as_function().is_none() {
                    pending.push(user);
                }
            }
        }
    }

    fn instruction(&mut self, instruction: Instruction<'m>) {
        let result = Node::Value(instruction.value());
        let operands = Vec::from_iter(instruction.operands().into_iter().map(Node::Value));
        match instruction.opcode() {
            Opcode::Branch | Opcode::Switch | Opcode::Compare | Opcode::FloatCompare => {}
            Opcode::Alloca => self.hold(result, Node::Memory(instruction.value())),
            Opcode::ElementPointer => self.add(operands[0], Use::CopyTo(result)),
            Opcode::Return => self.copy(operands, Node::Result(instruction.block().function())),
            Opcode::Load if instruction.has_flag("invariant.load") => {
                self.add(operands[0], Use::LoadFromVtableTo(result));
            }
            Opcode::Load => self.add(operands[0], Use::LoadTo(result)),
            Opcode::Store => self.add(operands[1], Use::StoreFrom(operands[0])),
            Opcode::AtomicUpdate | Opcode::CompareExchange => {
                self.add(operands[0], Use::LoadTo(result));
                self.add(operands[0], Use::StoreFrom(operands[operands.len() - 1]));
            }
            Opcode::Call if is_indirect(&instruction) => {
                self.add(operands[operands.len() - 1], Use::Call(instruction));
            }
            Opcode::Call => self.call(instruction, instruction.called_function()),
            _ => self.copy(operands, result),
        }
    }

    /// There is no callee for inline assembly.
    fn call(&mut self, call: Instruction<'m>, callee: Option<Function<'m>>) {
        let result = Node::Value(call.value());
        let arguments = Vec::from_iter(call.arguments().into_iter().map(Node::Value));
        let name = call.intrinsic().unwrap_or_default();
        let is_one_of = |names: &[&str]| names.iter().any(|start| name.starts_with(start));
        match callee {
            Some(callee) if !callee.is_declaration() => {
                for (argument, parameter) in arguments.into_iter().zip(callee.parameters()) {
                    self.add(argument, Use::CopyTo(Node::Value(parameter)));
                }
                self.add(Node::Result(callee), Use::CopyTo(result));
            }
            _ if is_one_of(&MARKS) => {}
            _ if is_one_of(&["memcpy", "memmove"]) => {
                self.add(arguments[1], Use::LoadTo(result));
                self.add(arguments[0], Use::StoreFrom(result));
            }
            _ if is_one_of(&["memset"]) => self.add(arguments[0], Use::StoreFrom(arguments[1])),
            _ => {
                let is_pure = callee.is_some_and(|it| it.has_attribute("speculatable"));
                self.copy(arguments, if is_pure { result } else { Node::Outside });
                self.hold(result, Node::Outside);
            }
        }
    }

    fn meet(&mut self, usage: Use<'m>, address: Node<'m>) {
        let symbol = if let Node::Memory(symbol) = address { Some(symbol) } else { None };
        match (usage, symbol) {
            (Use::CopyTo(node), _) => self.hold(node, address),
            // Handing on all that has escaped would only make the sets large.
            (Use::LoadTo(node) | Use::LoadFromVtableTo(node), None) => self.hold(node, address),
            (Use::LoadFromVtableTo(_), Some(symbol)) if symbol.as_global().is_none() => {}
            (Use::LoadTo(node) | Use::LoadFromVtableTo(node), _) => {
                self.add(address, Use::CopyTo(node));
            }
            (Use::StoreFrom(node), _) if symbol.is_none_or(is_writable) => {
                self.add(node, Use::CopyTo(address));
            }
            (Use::Call(_), None) => self.add(Node::Outside, usage),
            (Use::Call(call), Some(symbol)) => {
                if let Some(to) =
                    symbol.as_function().filter(|it| it.signature() == call.signature())
                {
                    self.call(call, Some(to));
                }
            }
            (Use::Escape, Some(symbol)) => {
                self.add(address, Use::CopyTo(Node::Outside));
                if is_writable(symbol) {
                    self.hold(address, Node::Outside);
                }
            }
            (Use::StoreFrom(_) | Use::Escape, _) => {}
        }
    }

    fn copy(&mut self, from: Vec<Node<'m>>, to: Node<'m>) {
        from.into_iter().for_each(|node| self.add(node, Use::CopyTo(to)));
    }

    fn hold(&mut self, node: Node<'m>, address: Node<'m>) {
        if self.held.entry(node).or_default().insert(address) {
            let uses = self.uses.get(&node).into_iter().flatten();
            self.pending.extend(uses.map(|&usage| (usage, address)));
        }
    }

    fn add(&mut self, node: Node<'m>, usage: Use<'m>) {
        if self.uses.entry(node).or_default().insert(usage) {
            let addresses = self.held.get(&node).into_iter().flatten();
            self.pending.extend(addresses.map(|&address| (usage, address)));
        }
    }
}

fn is_writable(symbol: Value<'_>) -> bool {
    symbol.as_function().is_none() && symbol.as_global().is_none_or(|it| !it.is_read_only())
}
