//! Keeping an array in registers although a message loops over it.
//!
//! The message gets a copy in the stream's record. Every pointer into the array gets a twin, which
//! is an offset into that copy dressed as a pointer, and the message's accesses go by the twins.

use super::{messages_of, ours};
use crate::error::Result;
use crate::link::calls_to;
use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Module, Opcode, Value};

/// The bytes that the device crate leaves for the copies of one message.
const SPARE_BYTES: u64 = 2048;
/// What a twin is past its offset, so that none is null.
const BIAS: u64 = 1 << 12;

/// The step after the optimiser.
pub(in crate::link) fn copy_arrays(module: &mut Module) -> Result<()> {
    let beginnings = calls_to(module, &ours("begins"));
    let functions = HashSet::<_>::from_iter(beginnings.iter().map(|it| it.block().function()));
    let functions = module.functions().into_iter().filter(|it| functions.contains(it));
    let copied = functions.filter(|&function| copy_in(module, function)).count();
    beginnings.into_iter().for_each(Instruction::discard);
    if copied > 0 {
        module.run_passes(
            "function(adce,sroa<modify-cfg>,infer-address-spaces,early-cse,\
             instcombine<no-verify-fixpoint>,simplifycfg)",
        )?;
    }
    Ok(())
}

fn copy_in<'m>(module: &'m Module, function: Function<'m>) -> bool {
    let (messages, entry) = (messages_of(function), function.blocks()[0].instructions());
    let inside = HashSet::from_iter(messages.iter().flat_map(|(_, code)| code).copied());
    let (mut used, mut spare) = (vec![0_u64; messages.len()], None);
    for &variable in &entry {
        let Some(bytes) = variable.allocated_type().map(|ty| ty.bytes()) else { continue };
        let Some(uses) = Uses::of(variable, &inside) else { continue };
        let shows_it = |&at: &usize| messages[at].1.iter().any(|it| uses.inside.contains(it));
        let showing = Vec::from_iter((0..messages.len()).filter(shows_it));
        let Some(start) = showing.iter().map(|&at| used[at].next_multiple_of(16)).max() else {
            continue;
        };
        if start + bytes > SPARE_BYTES {
            continue;
        }
        let spare = *spare.get_or_insert_with(|| {
            Builder::before(entry[0]).variable(module.pointer_type(0)).value()
        });
        for at in showing {
            let (builder, area) = (Builder::before(messages[at].0), messages[at].0.arguments()[0]);
            builder.store(area, spare);
            let copy = builder.offset(area, module.int(64, start));
            let arguments = [copy, variable.value(), module.int(64, bytes), module.int(1, 0)];
            call_with_generic_pointers(module, messages[at].0, "memcpy.p0.p0.i64", &arguments);
            used[at] = start + bytes;
        }
        uses.redirect(module, start, spare);
    }
    spare.is_some()
}

/// All that is done with a variable.
struct Uses<'m> {
    /// The variable and the pointers into it, each but a phi after its operands.
    pointers: Vec<Instruction<'m>>,
    /// The accesses and comparisons within messages.
    inside: HashSet<Instruction<'m>>,
}

impl<'m> Uses<'m> {
    /// Nothing if its address gets anywhere that a twin cannot follow.
    fn of(variable: Instruction<'m>, messages: &HashSet<Instruction<'m>>) -> Option<Self> {
        let (mut pointers, mut ends, mut done) = (vec![variable], Vec::new(), 0);
        let mut seen = HashSet::from([variable]);
        while let Some(pointer) = pointers.get(done) {
            let users = pointer.value().users().into_iter().filter_map(Value::as_instruction);
            for user in users.filter(|&user| seen.insert(user)) {
                if derives_pointer(user) { &mut pointers } else { &mut ends }.push(user);
            }
            done += 1;
        }
        let ours = HashSet::<_>::from_iter(pointers.iter().map(|it| it.value()));
        // Null is its own twin, unless a cast would change it.
        let has_casts = pointers.iter().any(|it| it.opcode() == Opcode::AddressSpaceCast);
        let is_neutral = |it: &Value<'m>| it.is_undefined() || it.base().is_zero() && !has_casts;
        let is_foreign =
            |it: &Value<'m>| it.ty().is_pointer() && !ours.contains(it) && !is_neutral(it);
        let is_followed = |user: &Instruction<'m>| match user.opcode() {
            Opcode::Load => true,
            Opcode::Store => !ours.contains(&user.operands()[0]),
            Opcode::Call => is_block_access(*user) || is_mark(*user),
            Opcode::Compare => !user.operands().iter().any(is_foreign),
            _ => derives_pointer(*user) && !user.operands().iter().any(is_foreign),
        };
        if !pointers[1..].iter().chain(&ends).all(is_followed) {
            return None;
        }
        ends.retain(|&it| messages.contains(&it) && !is_mark(it));
        Some(Self { pointers, inside: ends.into_iter().collect() })
    }

    fn redirect(&self, module: &'m Module, start: u64, spare: Value<'m>) {
        let twins = self.twins(module, start);
        let twin = |value| twins.get(&value).copied().unwrap_or(value);
        let function = self.pointers[0].block().function();
        for user in function.instructions().filter(|it| self.inside.contains(it)) {
            let builder = Builder::before(user);
            let in_copy = |operand: Value<'m>| {
                let Some(&twin) = twins.get(&operand) else { return operand };
                let biased = builder.address(twin, 32);
                let offset = builder.binary(biased, Opcode::Subtract, module.int(32, BIAS));
                builder.offset(builder.load(module.pointer_type(0), spare).value(), offset)
            };
            if user.opcode() == Opcode::Compare {
                user.map_operands(twin);
                continue;
            }
            let operands = Vec::from_iter(user.operands().into_iter().map(in_copy));
            match (user.intrinsic(), user.opcode()) {
                (Some(name), _) => {
                    let parts =
                        name.split('.').map(|it| if it.starts_with('p') { "p0" } else { it });
                    let name = Vec::from_iter(parts).join(".");
                    call_with_generic_pointers(module, user, &name, &operands[..4]);
                }
                (None, Opcode::Load) => {
                    let load = builder.load(user.value().ty(), operands[0]);
                    user.replace_with(load.aligned_to(user.align().min(8)).value());
                    continue;
                }
                (None, _) => {
                    builder.store(operands[0], operands[1]).aligned_to(user.align().min(8));
                }
            }
            user.discard();
        }
    }

    fn twins(&self, module: &'m Module, start: u64) -> HashMap<Value<'m>, Value<'m>> {
        let (variable, derived) = (self.pointers[0], &self.pointers[1..]);
        let first =
            Builder::before(variable).pointer(module.int(32, BIAS + start), variable.value().ty());
        let (mut twins, mut copies) = (HashMap::from([(variable.value(), first)]), Vec::new());
        for &pointer in derived {
            let builder = Builder::before(pointer);
            let twin = match pointer.opcode() {
                Opcode::AddressSpaceCast => {
                    let address = builder.address(twins[&pointer.operands()[0]], 32);
                    builder.pointer(address, pointer.value().ty())
                }
                _ => {
                    copies.push(builder.copy(pointer));
                    copies[copies.len() - 1].value()
                }
            };
            twins.insert(pointer.value(), twin);
        }
        for copy in copies {
            copy.map_operands(|operand| twins.get(&operand).copied().unwrap_or(operand));
        }
        twins
    }
}

fn derives_pointer(user: Instruction<'_>) -> bool {
    use Opcode::{AddressSpaceCast, ElementPointer, Phi, Select};
    matches!(user.opcode(), AddressSpaceCast | ElementPointer | Phi | Select)
}

fn is_block_access(call: Instruction<'_>) -> bool {
    call.intrinsic().is_some_and(|it| {
        ["memcpy.p", "memmove.p", "memset.p"].iter().any(|name| it.starts_with(name))
    })
}

fn is_mark(call: Instruction<'_>) -> bool {
    call.intrinsic().is_some_and(|it| it.starts_with("lifetime.") || it == "assume")
}

fn call_with_generic_pointers<'m>(
    module: &'m Module,
    place: Instruction<'m>,
    intrinsic: &str,
    arguments: &[Value<'m>],
) {
    let builder = Builder::before(place);
    let generic =
        |&it: &Value<'m>| if it.ty().is_pointer() { builder.generic_pointer(it) } else { it };
    let arguments = Vec::from_iter(arguments.iter().map(generic));
    let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
    builder
        .call(module.declare(&format!("llvm.{intrinsic}"), module.void_type(), &types), &arguments);
}
