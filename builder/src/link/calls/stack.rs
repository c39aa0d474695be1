//! The one stack that all recursion in a kernel shares, and the panics that guard it.

use crate::link::{calls_to, faults};
use std::collections::HashMap;
use wavesmith_object::{Arch, Frame};
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Module, Type, Value};

/// The device crate's placeholder for `#[kernel(stack = BYTES)]`.
pub(super) const DECLARATION: &str = "wavesmith.stack";
/// Gives the address of two pointers: the stack's first free byte, and its end.
pub(super) const BOUNDS: &str = "wavesmith.stack_bounds";
pub(super) const FAILURE: &str = "wavesmith.stack_failure";

/// A kernel that declares no stack has room for this many of the largest frame. `sort_unstable`
/// goes no deeper on 2³² elements.
const DEFAULT_DEPTH: u64 = 64;
const DEFAULT_BYTES: [u64; 2] = [1 << 10, 4 << 10];
const PRIVATE_ADDRESS_SPACE: u8 = 5;
const GLOBAL_ADDRESS_SPACE: u32 = 1;
/// The device crate's `Fault::PANIC`.
const PANIC: u64 = 0;

#[derive(Clone, Copy)]
pub(super) enum Failure {
    Overflow,
    Divergence,
}

const MESSAGES: [&str; 2] = [
    "stack overflow; recurse less deeply, or give the kernel more with `#[kernel(stack = BYTES)]`",
    "this recursion holds a barrier or a cross-lane operation, so all the lanes that entered it \
     must make the same recursive calls; move that operation out of it, or use a loop",
];

/// The largest frame of the module, and the strictest alignment of any.
#[derive(Default, Clone, Copy)]
pub(super) struct Needs {
    frame_bytes: u64,
    align: u64,
}

impl Needs {
    pub(super) fn add(&mut self, frame_bytes: u64, align: u64) {
        self.frame_bytes = self.frame_bytes.max(frame_bytes);
        self.align = self.align.max(align);
    }
}

/// The type of a local variable's address.
pub(super) fn pointer_type(module: &Module, arch: Arch) -> Type<'_> {
    module.pointer_type(if arch.is_nvidia() { 0 } else { PRIVATE_ADDRESS_SPACE })
}

/// A new local variable of a function.
pub(super) fn local<'m>(function: Function<'m>, ty: Type<'m>) -> Instruction<'m> {
    Builder::before(function.blocks()[0].instructions()[0]).variable(ty)
}

/// Where the address of the stack's first free byte is kept.
pub(super) fn top<'m>(module: &'m Module, builder: &Builder<'m>, arch: Arch) -> Value<'m> {
    builder.call(module.declare(BOUNDS, pointer_type(module, arch), &[]), &[]).value()
}

/// The address just past the stack.
pub(super) fn end<'m>(module: &'m Module, builder: &Builder<'m>, arch: Arch) -> Value<'m> {
    let ty = pointer_type(module, arch);
    builder.load(ty, builder.offset(top(module, builder, arch), module.int(32, ty.bytes()))).value()
}

/// Panics just before `place` on a condition. The line is filled in once the code is inlined, when
/// even recursion in `core` has a user's line around it.
pub(super) fn fail_if<'m>(
    condition: Value<'m>,
    place: Instruction<'m>,
    failure: Failure,
    module: &'m Module,
) {
    let (head, panic) = (place.split_off_head(), place.block().function().append_block());
    Builder::at_end(head, place).branch(condition, [panic, place.block()]);
    let (builder, failure) = (Builder::at_end(panic, place), module.int(32, failure as u64));
    let placeholder = module.declare(FAILURE, module.void_type(), &[failure.ty()]);
    placeholder.add_attribute("noreturn");
    // Two calls that became one would have no line.
    builder.call(placeholder, &[failure]).add_attribute("nomerge");
    builder.unreachable();
}

/// Gives a stack to each kernel that needs one.
pub(super) fn allocate(module: &Module, needs: Needs, arch: Arch) {
    let mut declared = HashMap::new();
    for call in calls_to(module, DECLARATION) {
        declared.extend(call.operands()[0].as_int().map(|bytes| (call.block().function(), bytes)));
        call.discard();
    }
    let default = (DEFAULT_DEPTH * needs.frame_bytes).clamp(DEFAULT_BYTES[0], DEFAULT_BYTES[1]);
    let mut bounds = HashMap::new();
    for call in calls_to(module, BOUNDS) {
        let kernel = call.block().function();
        let bytes = declared.get(&kernel).copied().unwrap_or(default);
        let made = || add_stack(module, kernel, bytes, needs.align, arch);
        call.replace_with(*bounds.entry(kernel).or_insert_with(made));
    }
    calls_to(module, FAILURE).into_iter().for_each(|call| report(module, call));
}

fn add_stack<'m>(
    module: &'m Module,
    kernel: Function<'m>,
    bytes: u64,
    align: u64,
    arch: Arch,
) -> Value<'m> {
    let (builder, ty) =
        (Builder::before(kernel.blocks()[0].instructions()[0]), pointer_type(module, arch));
    let stack = builder.variable(module.int_type(8).array(bytes)).aligned_to(align as u32).value();
    let bounds = builder.variable(ty.array(2)).value();
    builder.store(stack, bounds);
    let end = builder.offset(stack, module.int(32, bytes));
    builder.store(end, builder.offset(bounds, module.int(32, ty.bytes())));
    bounds
}

/// Replaces the placeholder by a panic, with a `core::panic::Location` made from its position.
fn report<'m>(module: &'m Module, call: Instruction<'m>) {
    let builder = Builder::before(call);
    let constant = |value| {
        let global = module.add_constant("wavesmith.failure", value, GLOBAL_ADDRESS_SPACE);
        builder.generic_pointer(global.value())
    };
    let places = call.frames().into_iter().zip(call.columns()).filter(|((_, line), _)| *line != 0);
    let innermost_own = places.min_by_key(|((file, _), _)| file.starts_with(Frame::LIBRARY_PREFIX));
    let location = innermost_own.map_or(module.int(64, 0), |((file, line), column)| {
        let file = file.as_os_str().as_encoded_bytes();
        let (text, len) = (constant(module.byte_array(file)), module.int(64, file.len() as u64));
        let [line, column] = [line, column].map(|number| module.int(32, number.into()));
        builder.address(constant(module.structure(&[text, len, line, column])), 64)
    });
    let message = MESSAGES[call.operands()[0].as_int().unwrap_or(0) as usize];
    let text = builder.address(constant(module.byte_array(message.as_bytes())), 64);
    let arguments = [module.int(32, PANIC), location, text, module.int(64, message.len() as u64)];
    let fault = module.declare(faults::FAULT, module.void_type(), &arguments.map(Value::ty));
    fault.add_attribute("noreturn");
    builder.call(fault, &arguments);
    call.discard();
}
