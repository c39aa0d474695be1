//! Calls through function pointers and vtables. The module is the whole program, so each function
//! whose address is taken can be given a number, and each such call becomes a switch on that.

use super::define;
use super::flow::Flow;
use super::graph::Graph;
use super::plan::inherit_coldness;
use crate::error::Result;
use crate::link::inline::STAYS_A_CALL;
use std::collections::{HashMap, HashSet};
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Module, Opcode, Value};

const DISPATCHER: &str = "wavesmith.dispatch";

pub(super) fn is_dispatcher(function: Function<'_>) -> bool {
    function.name().starts_with(DISPATCHER)
}

/// The functions whose address is taken. Each one's number is its place here, from 1.
pub(super) fn targets(module: &Module) -> Vec<Function<'_>> {
    let is_taken = |function: &Function<'_>| {
        let address = function.value();
        address.users().into_iter().any(|user| match user.as_instruction() {
            Some(call) if call.callee() == Some(address) => call.arguments().contains(&address),
            _ => true,
        })
    };
    module.functions().into_iter().filter(is_taken).collect()
}

pub(super) fn is_indirect(call: &Instruction<'_>) -> bool {
    call.callee().is_some_and(|it| it.as_function().is_none() && !it.is_assembly())
}

/// The functions that call through a pointer.
pub(super) fn callers(module: &Module) -> impl Iterator<Item = Function<'_>> {
    module.functions().into_iter().filter(|it| it.instructions().any(|it| is_indirect(&it)))
}

pub(super) fn are_called(module: &Module) -> bool {
    let graph = Graph::of_calls(module);
    let kernels = module.functions().into_iter().filter(|it| it.is_kernel());
    let reached: HashSet<_> = kernels.flat_map(|kernel| graph.reached_from(kernel)).collect();
    reached.into_iter().flat_map(Function::instructions).any(|it| is_indirect(&it))
}

/// With no address left to them, the functions go unless something calls them directly.
pub(super) fn number_functions(module: &mut Module) -> Result<()> {
    let numbers: Vec<_> = targets(module).into_iter().map(Function::name).zip(1..).collect();
    if !numbers.is_empty() {
        module.number_functions(&numbers);
        module.run_passes("globaldce")?;
    }
    Ok(())
}

pub(super) fn dispatch(module: &mut Module, arch: Arch) -> Result<()> {
    let (targets, mut dispatchers) = (targets(module), HashMap::new());
    let flow = Flow::of(module);
    let calls = module.functions().into_iter().flat_map(Function::instructions);
    let with_cases = calls.filter(is_indirect).filter_map(|call| {
        let (pointer, signature) = (call.callee()?, call.signature());
        let known = Origins::of(module, pointer);
        let cases = (1..).zip(targets.iter().copied()).filter(|&(_, target)| {
            target.signature() == signature
                && flow.can_be(pointer, target)
                && known.as_ref().is_none_or(|it| it.contains(&target))
        });
        Some((call, Vec::from_iter(cases)))
    });
    for (call, cases) in Vec::from_iter(with_cases) {
        // One call's result can be the next one's pointer, so it is read only now.
        let Some(pointer) = call.callee() else { continue };
        let dispatcher = *dispatchers
            .entry((call.signature(), cases.clone()))
            .or_insert_with(|| dispatcher(module, call, &cases, arch));
        let builder = Builder::before(call);
        let arguments = [vec![builder.address(pointer, 32)], call.arguments()].concat();
        call.replace_with(builder.call(dispatcher, &arguments).value());
    }
    // The mark tells the caller that there is more to inline.
    dispatchers.values().for_each(|it| it.set_option(STAYS_A_CALL, Some("")));
    number_functions(module)
}

/// A function that takes a number and the arguments of `call`, and calls the one with that number.
fn dispatcher<'m>(
    module: &'m Module,
    call: Instruction<'m>,
    cases: &[(u64, Function<'m>)],
    arch: Arch,
) -> Function<'m> {
    let (result, mut parameters) = call.signature();
    parameters.insert(0, module.int_type(32));
    let dispatcher = define(module, DISPATCHER, (result, parameters), arch);
    let (start, parameters) = (dispatcher.append_block(), dispatcher.parameters());
    let arm = |&(number, target): &(u64, Function<'m>)| {
        inherit_coldness(dispatcher, target);
        let block = dispatcher.append_block();
        let builder = Builder::appending_to(block);
        builder.ret(Some(builder.call(target, &parameters[1..]).value()));
        (number, block)
    };
    let (arms, no_function) = (Vec::from_iter(cases.iter().map(arm)), dispatcher.append_block());
    Builder::appending_to(no_function).unreachable();
    Builder::appending_to(start).switch(parameters[0], &arms, no_function);
    dispatcher
}

/// The functions that a pointer can be, where it comes straight from constant tables. Unlike [`Flow`]
/// it tells their entries apart. Needless targets cost code, and can close a cycle that never runs.
struct Origins<'m> {
    module: &'m Module,
    found: HashSet<Function<'m>>,
    /// The values visited, an address with the offset from it that was asked for.
    seen: HashMap<Value<'m>, Option<u64>>,
}

impl<'m> Origins<'m> {
    /// Nothing if it can be any.
    fn of(module: &'m Module, pointer: Value<'m>) -> Option<HashSet<Function<'m>>> {
        let mut origins = Self { module, found: HashSet::new(), seen: HashMap::new() };
        origins.pointer(pointer, &mut HashSet::new())?;
        Some(origins.found)
    }

    fn pointer(&mut self, value: Value<'m>, seen: &mut HashSet<Value<'m>>) -> Option<()> {
        if let Some(function) = value.as_function() {
            self.found.insert(function);
            return Some(());
        }
        if !seen.insert(value) || value.is_undefined() || value.is_zero() {
            return Some(());
        }
        let source = value.as_instruction()?;
        if source.opcode() == Opcode::Load {
            self.seen.clear();
            // rustc marks loads from a vtable, and no others.
            return self.contents(source.operands()[0], Some(0), source.has_flag("invariant.load"));
        }
        choices(source)?.into_iter().try_for_each(|choice| self.pointer(choice, seen))
    }

    /// What is stored `offset` bytes after `address`, or anywhere around it.
    fn contents(&mut self, address: Value<'m>, offset: Option<u64>, is_vtable: bool) -> Option<()> {
        let offset = match self.seen.get(&address) {
            Some(&earlier) if earlier.is_none() || earlier == offset => return Some(()),
            Some(_) => None,
            None => offset,
        };
        self.seen.insert(address, offset);
        let source = address.as_instruction();
        if let Some(step) = source.filter(|it| it.opcode() == Opcode::ElementPointer) {
            let offset = offset.zip(step.constant_offset()).map(|(a, b)| a.wrapping_add(b));
            return self.contents(step.operands()[0], offset, is_vtable);
        }
        if let Some(choices) = source.and_then(choices) {
            return choices.into_iter().try_for_each(|it| self.contents(it, offset, is_vtable));
        }
        let (tables, offset) = match address.base().as_global() {
            Some(table) if table.is_read_only() => {
                (vec![table], offset.filter(|_| !address.is_past_its_base()))
            }
            _ if is_vtable => (self.module.globals(), offset),
            _ => return None,
        };
        let entries = tables.into_iter().flat_map(|table| table.function_pointers());
        let wanted = entries.filter(|&(place, _)| offset.is_none_or(|offset| offset == place));
        self.found.extend(wanted.map(|(_, function)| function));
        Some(())
    }
}

/// The values of which an instruction gives one.
fn choices(instruction: Instruction<'_>) -> Option<Vec<Value<'_>>> {
    match instruction.opcode() {
        Opcode::Phi | Opcode::Freeze | Opcode::AddressSpaceCast => Some(instruction.operands()),
        Opcode::Select => Some(instruction.operands().split_off(1)),
        _ => None,
    }
}
