//! Decodes branches, calls, barriers, and the instructions that only matter to timing or caches.

use super::{Action, Condition};
use crate::FindingKind;
use crate::isa::Decoded;
use crate::isa::registers::{EXEC, Registers, SCC, SINK, VCC};
use crate::isa::scalar::ScalarSource;
use crate::isa::syntax::{Operand, Statement, bad};

/// Hints, waits and cache control. Memory is coherent here, so only the sanitizer reads them.
const NO_EFFECT: &[&str] = &[
    "s_nop",
    "v_nop",
    "ds_nop",
    "v_pipeflush",
    "v_clrexcp",
    "s_version",
    "s_atc_probe",
    "s_buffer_prefetch_",
    "s_dcache_discard",
    "s_ttracedata",
    "s_wait",
    "s_delay_alu",
    "s_clause",
    "s_setprio",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "s_prefetch_",
    "s_icache_inv",
    "s_dcache_inv",
    "s_dcache_wb",
    "s_gl1_inv",
    "s_wakeup",
    "buffer_wb",
    "buffer_inv",
    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "global_inv",
    "global_wb",
    "s_incperflevel",
    "s_decperflevel",
];

/// `next` is the image address of the following instruction, and `base` that of the image.
pub(super) fn decode(text: &mut Statement<'_>, next: u32, base: u64) -> Decoded<Option<Action>> {
    let branch = |condition| {
        let [dwords] = text.exactly()?;
        let target = next.wrapping_add_signed(4 * i32::from(dwords.immediate()? as i16));
        Ok(Some(Action::Branch { condition, target, index: None }))
    };
    let jump = |target, link| Action::Jump { target, link, next: base + u64::from(next) };
    Ok(Some(match text.name {
        "s_branch" => return branch(Condition::Always),
        "s_cbranch_scc0" => return branch(Condition::Scc(false)),
        "s_cbranch_scc1" => return branch(Condition::Scc(true)),
        "s_cbranch_vccz" => return branch(Condition::Any(VCC, false)),
        "s_cbranch_vccnz" => return branch(Condition::Any(VCC, true)),
        "s_cbranch_execz" => return branch(Condition::Any(EXEC, false)),
        "s_cbranch_execnz" => return branch(Condition::Any(EXEC, true)),
        "ds_gws_barrier" => {
            text.flag("gds");
            let [others] = text.exactly()?;
            Action::GridBarrier(others.vector(1)?)
        }
        "s_getpc_b64" => {
            let [link] = text.exactly()?;
            jump(None, link.scalar_destination()?)
        }
        "s_setpc_b64" => {
            let [target] = text.exactly()?;
            jump(Some(ScalarSource::register(target.scalar()?)), SINK)
        }
        "s_swappc_b64" => {
            let [link, target] = text.exactly()?;
            jump(Some(ScalarSource::register(target.scalar()?)), link.scalar_destination()?)
        }
        "s_call_b64" => {
            let [link, dwords] = text.exactly()?;
            let target = ScalarSource::constant(relative(&dwords, base, next)?);
            jump(Some(target), link.scalar_destination()?)
        }
        "s_cbranch_i_fork" | "s_cbranch_g_fork" => {
            let [taken, target] = text.exactly()?;
            let target = match text.name {
                "s_cbranch_i_fork" => ScalarSource::constant(relative(&target, base, next)?),
                _ => ScalarSource::register(target.scalar()?),
            };
            let (taken, next) = (taken.scalar()?, base + u64::from(next));
            Action::Fork(Box::new(move |r| fork(r, r.pair(taken), target.read(r), next)))
        }
        "s_cbranch_join" => {
            let depth = text.exactly::<1>()?[0].scalar()?;
            Action::Fork(Box::new(move |r| join(r, r.scalar(depth))))
        }
        "s_barrier_signal_isfirst" => {
            workgroup_barrier(&text.exactly::<1>()?[0])?;
            Action::BarrierState { to: SCC, is_first: true }
        }
        "s_get_barrier_state" => {
            let [to, id] = text.exactly()?;
            workgroup_barrier(&id)?;
            Action::BarrierState { to: to.scalar_destination()?, is_first: false }
        }
        "s_barrier" => Action::Barrier { signal: true, wait: true },
        "s_barrier_signal" | "s_barrier_wait" => {
            workgroup_barrier(&text.exactly::<1>()?[0])?;
            let signal = text.name == "s_barrier_signal";
            Action::Barrier { signal, wait: !signal }
        }
        "s_sleep" | "s_sleep_var" => Action::Sleep,
        "s_endpgm" => Action::End,
        "s_sendmsg" => match text.take("sendmsg").unwrap_or_default() {
            "MSG_DEALLOC_VGPRS" => Action::Nothing,
            other => return Err(bad("sendmsg", other)),
        },
        "s_trap" | "s_sethalt" => Action::Fail(
            FindingKind::Trap,
            "the kernel aborted, which on a GPU ends the host process; \
             look for an abort, an assertion or unreachable code here"
                .into(),
        ),
        "s_code_end" => {
            Action::Fail(FindingKind::IllegalInstruction, super::function::PAST_END.into())
        }
        name if NO_EFFECT.iter().any(|prefix| name.starts_with(prefix)) => {
            text.ignore_modifiers();
            Action::Nothing
        }
        _ => return Ok(None),
    }))
}

fn relative(dwords: &Operand, base: u64, next: u32) -> Decoded<u64> {
    Ok((base + u64::from(next)).wrapping_add_signed(4 * i64::from(dwords.immediate()? as i16)))
}

fn workgroup_barrier(id: &Operand) -> Decoded<()> {
    let is_ours = id.immediate().is_ok_and(|id| id as i16 == -1);
    is_ours.then_some(()).ok_or_else(|| "the simulator models the workgroup barrier only".into())
}

/// The top bits of MODE count the paths that wait, each in four scalar registers from `s0` on.
const FORK_DEPTH: u32 = 29;

/// The path with fewer lanes goes first.
fn fork(r: &mut Registers, taken: u64, target: u64, next: u64) -> Option<u64> {
    let mut paths = [(r.exec() & taken, target), (r.exec() & !taken, next)];
    if paths[0].0 == 0 || paths[1].0 == 0 {
        return (paths[1].0 == 0).then_some(target);
    }
    paths.sort_by_key(|path| path.0.count_ones());
    let slot = 4 * (r.mode >> FORK_DEPTH) as u8;
    r.set_pair(slot, paths[1].0);
    r.set_pair(slot + 2, paths[1].1);
    r.set_pair(EXEC, paths[0].0);
    r.mode = r.mode.wrapping_add(1 << FORK_DEPTH);
    Some(paths[0].1)
}

fn join(r: &mut Registers, depth: u32) -> Option<u64> {
    if r.mode >> FORK_DEPTH == depth {
        return None;
    }
    r.mode = r.mode.wrapping_sub(1 << FORK_DEPTH);
    let slot = 4 * (r.mode >> FORK_DEPTH) as u8;
    r.set_pair(EXEC, r.pair(slot));
    Some(r.pair(slot + 2))
}
