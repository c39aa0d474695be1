//! Making a panic end its wave at once, at the cost of one uniform branch per check.
//!
//! Left as a divergent exit, a panic would only mask its lanes off until the end of the kernel,
//! while the others ran on and perhaps waited for them. It would also make all later control flow
//! divergent in LLVM's eyes. So each branch to a panic becomes
//!
//! ```text
//! if any lane fails { if this lane fails { record the panic }  s_endpgm }
//! ```
//!
//! which falls through, as far as LLVM knows, to the code that follows.

use super::calls_to;
use crate::error::Result;
use std::collections::{HashMap, HashSet};
use wavesmith_toolchain::llvm::flow::{Predecessors, reach};
use wavesmith_toolchain::llvm::{Block, Builder, Function, Instruction, Linkage, Module, Opcode};

pub(super) const FAULT: &str = "wavesmith.fault";
pub(super) const RECORD: &str = "wavesmith.record_fault";
const ANY: &str = "wavesmith.any_lane";
const ABORT: u64 = 4;

const ANY_IR: &str = "
declare i64 @llvm.amdgcn.ballot.i64(i1)
define i1 @wavesmith.any_lane(i1 %lane) alwaysinline convergent {
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %lane)
  %any = icmp ne i64 %lanes, 0
  ret i1 %any
}";

/// An abort would trap, and so kill the host process.
pub(super) fn replace_trap(module: &Module, trap: Instruction<'_>) {
    let arguments =
        [module.int(32, ABORT), module.int(64, 0), module.int(64, 0), module.int(64, 0)];
    let fault = module.declare(FAULT, module.void_type(), &arguments.map(|argument| argument.ty()));
    fault.add_attribute("noreturn");
    Builder::before(trap).call(fault, &arguments);
    trap.discard();
}

/// Rewrites every panic, and says whether there was one.
pub(super) fn end_waves(module: &mut Module, wave_size: u32) -> Result<bool> {
    let any_panics = !calls_to(module, FAULT).is_empty();
    if any_panics {
        // LLVM loads through the scalar cache only what no earlier store can have changed, and
        // the stores of a panic are about to look like earlier ones.
        module.run_passes("function(lower-switch,amdgpu-annotate-uniform)")?;
        module.link_text(&ANY_IR.replace("i64", &format!("i{wave_size}")))?;
        let kernels = module
            .functions()
            .into_iter()
            .filter(|it| it.is_kernel() || it.has_option(super::inline::STAYS_A_CALL));
        if let Some((record, any)) = module.function(RECORD).zip(module.function(ANY)) {
            kernels.for_each(|kernel| Rewriter { module, record, any }.kernel(kernel));
        }
    }
    for helper in [RECORD, ANY].iter().filter_map(|name| module.function(name)) {
        helper.set_linkage(Linkage::Internal);
    }
    module.run_passes("always-inline,globaldce")?;
    Ok(any_panics)
}

fn is_fault(instruction: Instruction<'_>) -> bool {
    instruction.called_function().is_some_and(|callee| callee.name() == FAULT)
}

fn is_never_reached(block: Block<'_>) -> bool {
    matches!(block.instructions()[..], [only] if only.opcode() == Opcode::Unreachable)
}

/// The blocks from which every way out is a panic.
pub(super) fn doomed(kernel: Function<'_>) -> HashSet<Block<'_>> {
    let predecessors = Predecessors::new(kernel);
    let exits = kernel.blocks().into_iter().filter(|block| block.successors().is_empty());
    let (panics, others): (Vec<_>, Vec<_>) =
        exits.partition(|exit| exit.instructions().into_iter().any(is_fault));
    // A way that is never taken, such as the default of an exhaustive `match`, saves no block.
    let (never, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|&it| is_never_reached(it));
    let mut doomed: HashSet<_> =
        reach(panics, |block| predecessors.of(block)).into_iter().collect();
    doomed.extend(&never);
    let survivors =
        kernel.blocks().into_iter().filter(|block| !doomed.contains(block)).chain(others);
    for block in reach(survivors.collect::<Vec<_>>(), |block| predecessors.of(block)) {
        doomed.remove(&block);
    }
    for block in never {
        doomed.remove(&block);
    }
    doomed
}

struct Rewriter<'m> {
    module: &'m Module,
    record: Function<'m>,
    any: Function<'m>,
}

impl<'m> Rewriter<'m> {
    fn kernel(&self, kernel: Function<'m>) {
        // Uniformity is about to change; code generation works it out again.
        kernel.instructions().for_each(|instruction| instruction.set_flag("amdgpu.uniform", false));
        let (blocks, doomed) = (kernel.blocks(), doomed(kernel));
        if doomed.contains(&blocks[0]) {
            return self.in_place(kernel);
        }
        for &block in blocks.iter().filter(|block| !doomed.contains(block)) {
            if let Some(side) = block.successors().iter().position(|next| doomed.contains(next)) {
                self.branch(block, side);
            }
        }
        for &block in blocks.iter().filter(|block| doomed.contains(block)) {
            let terminator = block.terminator();
            block.instructions().into_iter().for_each(Instruction::discard);
            Builder::at_end(block, terminator).unreachable();
        }
    }

    /// For a kernel that cannot end any other way.
    fn in_place(&self, kernel: Function<'m>) {
        let end = self.module.declare("llvm.amdgcn.endpgm", self.module.void_type(), &[]);
        // The lanes meet first, or one that has nothing to record would end one that has.
        let faults = Vec::from_iter(kernel.instructions().filter(|&it| is_fault(it)));
        let last = kernel.append_block();
        let builder = Builder::appending_to(last);
        builder.call(end, &[]);
        builder.unreachable();
        for fault in faults {
            let block = fault.block();
            self.record_instead_of(fault);
            block.terminator().discard();
            Builder::at_end(block, fault).jump(last);
        }
    }

    fn record_instead_of(&self, fault: Instruction<'m>) {
        Builder::before(fault).call(self.record, &fault.operands()[..4]);
        fault.discard();
    }

    /// Rewrites the branch that ends `from`, whose successor number `side` is doomed.
    fn branch(&self, from: Block<'m>, side: usize) {
        let (kernel, branch, successors) = (from.function(), from.terminator(), from.successors());
        let (panic, onward) = (successors[side], successors[1 - side]);
        let (some_fail, end) = (kernel.append_block(), kernel.append_block());

        let (condition, builder) = (branch.operands()[0], Builder::before(branch));
        let fails = if side == 0 { condition } else { builder.not(condition) };
        let any_fails = builder.call(self.any, &[fails]).value();
        branch.map_operands(|operand| if operand == condition { any_fails } else { operand });
        from.set_successor(0, some_fail);
        from.set_successor(1, onward);
        branch.set_branch_weights([1, 1 << 20]);

        let copy = self.copy_panic(panic, from, some_fail, end);
        Builder::at_end(some_fail, branch).branch(fails, [copy, end]);
        let builder = Builder::at_end(end, branch);
        builder.assembly("s_endpgm");
        builder.jump(onward);
        for phi in onward.phis() {
            if let Some((value, _)) = phi.incoming().into_iter().find(|&(_, block)| block == from) {
                phi.add_incoming(value, end);
            }
        }
    }

    /// Copies the code from `start` on, as entered from `from`. The copy is entered from `entry`,
    /// and goes to `end` once it has recorded the panic.
    fn copy_panic(
        &self,
        start: Block<'m>,
        from: Block<'m>,
        entry: Block<'m>,
        end: Block<'m>,
    ) -> Block<'m> {
        let region = reach([start], Block::successors);
        let mut blocks: HashMap<_, _> =
            region.iter().map(|&b| (b, from.function().append_block())).collect();
        let mut copies = Vec::new();
        for &block in &region {
            for original in block.instructions() {
                let builder = Builder::at_end(blocks[&block], original);
                match original.opcode() {
                    Opcode::Phi => copies.push((original, builder.empty_phi(original))),
                    Opcode::Unreachable => builder.jump(end),
                    _ => copies.push((original, builder.copy(original))),
                }
            }
            for (index, successor) in block.successors().iter().enumerate() {
                blocks[&block].set_successor(index, blocks[successor]);
            }
        }

        blocks.insert(from, entry);
        let values: HashMap<_, _> =
            copies.iter().map(|(original, copy)| (original.value(), copy.value())).collect();
        let copied = |value| values.get(&value).copied().unwrap_or(value);
        for (original, copy) in copies {
            copy.map_operands(copied);
            if original.opcode() == Opcode::Phi {
                for (value, block) in
                    original.incoming().into_iter().filter(|(_, b)| blocks.contains_key(b))
                {
                    copy.add_incoming(copied(value), blocks[&block]);
                }
            } else if is_fault(copy) {
                self.record_instead_of(copy);
            }
        }
        blocks[&start]
    }
}
