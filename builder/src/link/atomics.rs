//! Atomics and fences with a scope, which `core::sync::atomic` does not have.

use super::{calls_to, ptx};
use crate::error::{Error, Result};
use crate::report::place_of;
use wavesmith_object::Arch;
use wavesmith_toolchain::llvm::{
    AtomicOperation as Op, Builder, Instruction, MemoryModel, Module, Value,
};

/// LLVM's names for wave, workgroup, device and system scope.
pub(super) const SCOPES: [&str; 4] = ["wavefront", "workgroup", "agent", ""];
pub(super) const ACQUIRE: usize = 1;
pub(super) const RELEASE: usize = 2;
pub(super) const SEQUENTIALLY_CONSISTENT: usize = 4;

const LOAD: u64 = 0;
const STORE: u64 = 1;
const COMPARE_EXCHANGE: u64 = 2;
/// The operations from 3 on.
const UPDATES: [Op; 13] = [
    Op::Exchange,
    Op::Add,
    Op::Sub,
    Op::And,
    Op::Or,
    Op::Xor,
    Op::SignedMax,
    Op::SignedMin,
    Op::UnsignedMax,
    Op::UnsignedMin,
    Op::FloatAdd,
    Op::FloatMax,
    Op::FloatMin,
];
const COARSE_GRAINED: u64 = 256;

/// What is chosen only at run time is taken as the strongest.
fn memory_model(ordering: Value<'_>, scope: Value<'_>, arch: Arch) -> MemoryModel<'static> {
    let known = |value: Value<'_>, strongest: usize| {
        value.as_int().map_or(strongest, |n| strongest.min(n as usize))
    };
    MemoryModel {
        ordering: known(ordering, SEQUENTIALLY_CONSISTENT),
        scope: if arch.is_nvidia() { ptx::SCOPES } else { SCOPES }[known(scope, 3)],
    }
}

pub(super) fn lower(module: &Module, arch: Arch) -> Result<()> {
    for call in calls_to(module, "wavesmith.fence") {
        let operands = call.operands();
        Builder::before(call).fence(memory_model(operands[0], operands[1], arch));
        call.discard();
    }
    for call in ["wavesmith.atomic.i32", "wavesmith.atomic.i64"]
        .iter()
        .flat_map(|name| calls_to(module, name))
    {
        let old = atomic(call, arch).ok_or_else(|| {
            let kernel = call.block().function().name();
            Error::kernel(
                &kernel,
                arch,
                "it picks an atomic operation at run time; call each in its own branch",
            )
            .at(place_of(call))
        })?;
        call.replace_with(old);
    }
    Ok(())
}

fn atomic(call: Instruction<'_>, arch: Arch) -> Option<Value<'_>> {
    let [operation, address, value, expected, ordering, scope, _callee] = call.operands()[..]
    else {
        return None;
    };
    let (operation, model, builder) =
        (operation.as_int()?, memory_model(ordering, scope, arch), Builder::before(call));
    let update = match operation & !COARSE_GRAINED {
        LOAD => return Some(builder.atomic_load(value.ty(), address, model)),
        STORE => {
            builder.atomic_store(value, address, model);
            return Some(value);
        }
        COMPARE_EXCHANGE => return Some(builder.compare_exchange(address, expected, value, model)),
        update => *UPDATES.get(update as usize - 3)?,
    };
    let is_float = matches!(update, Op::FloatAdd | Op::FloatMax | Op::FloatMin);
    let operand =
        if is_float { builder.reinterpret(value, value.ty().same_width_float()) } else { value };
    let old = builder.atomic_update(update, address, operand, model);
    // Without these promises LLVM uses a compare-exchange loop wherever the instruction would be
    // wrong on managed or pinned memory, or on a denormal.
    let is_coarse_grained = operation & COARSE_GRAINED != 0;
    old.set_flag("amdgpu.no.fine.grained.memory", is_coarse_grained);
    old.set_flag(
        "amdgpu.ignore.denormal.mode",
        is_coarse_grained && matches!(update, Op::FloatAdd),
    );
    Some(if is_float { builder.reinterpret(old.value(), value.ty()) } else { old.value() })
}

/// Each barrier intrinsic, and whether a wave arrives and whether it waits there.
const BARRIERS: [(&str, bool, bool); 4] = [
    ("llvm.amdgcn.s.barrier", true, true),
    ("llvm.amdgcn.s.barrier.signal", true, false),
    ("llvm.amdgcn.s.barrier.signal.isfirst", true, false),
    ("llvm.amdgcn.s.barrier.wait", false, true),
];

/// The barrier instruction orders no memory by itself.
pub(super) fn fence_barriers(module: &Module) {
    let workgroup = |ordering| MemoryModel { ordering, scope: SCOPES[1] };
    for (name, arrives, waits) in BARRIERS {
        for call in calls_to(module, name) {
            if arrives {
                Builder::before(call).fence(workgroup(RELEASE));
            }
            if let (true, [_, Some(next)]) = (waits, call.neighbours()) {
                Builder::before(next).fence(workgroup(ACQUIRE));
            }
        }
    }
}

pub(super) fn is_barrier(instruction: Instruction<'_>) -> bool {
    instruction
        .called_function()
        .is_some_and(|callee| BARRIERS.iter().any(|(name, ..)| callee.name() == *name))
}

/// LLVM takes an acquire for something that changes no memory, and may then load what it guards
/// through the scalar cache, which no acquire invalidates. Assembly counts as a write.
pub(super) fn keep_acquired_loads_coherent(module: &Module) {
    for instruction in module.functions().into_iter().flat_map(|function| function.instructions()) {
        let model = instruction.memory_model(&SCOPES[1..]);
        let acquires =
            model.is_some_and(|model| model.ordering == ACQUIRE || model.ordering > RELEASE);
        // What a barrier guards was stored on a path that leads to it, which LLVM does see.
        if let [before, Some(after)] = instruction.neighbours()
            && acquires
            && !before.is_some_and(is_barrier)
        {
            Builder::before(after).assembly("");
        }
    }
}
