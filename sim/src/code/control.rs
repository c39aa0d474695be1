//! Decodes branches, calls, barriers, and the instructions that only matter to timing or caches.

use super::{Action, Condition};
use crate::FindingKind;
use crate::isa::Decoded;
use crate::isa::registers::{EXEC, SINK, VCC};
use crate::isa::scalar::ScalarSource;
use crate::isa::syntax::{Statement, bad};

/// Hints, waits and cache control. Memory is coherent here, so only the sanitizer reads them.
const NO_EFFECT: [&str; 22] = [
    "s_nop",
    "v_nop",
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
        "s_barrier" => Action::Barrier { signal: true, wait: true },
        "s_barrier_signal" | "s_barrier_wait" => {
            let [id] = text.exactly()?;
            if id.immediate()? as i16 != -1 {
                return Err("the simulator models the workgroup barrier only".into());
            }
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
