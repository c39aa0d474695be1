//! What the sanitizer needs to know about each instruction, worked out once for each function.

use super::{Action, Address, Class, Effect, Form, Function, Op};
use crate::isa::registers::NULL;
use crate::isa::syntax::{Operand, Place, Statement};
use std::ops::Range;
use wavesmith_object::{CodeObject, Ordering, Scope, SyncKind, SyncPoint};

/// The longest loop that counts as polling.
const POLL_INSTRUCTIONS: usize = 24;
/// How far before a compare-exchange its first guess may be loaded.
const GUESS_INSTRUCTIONS: usize = 96;

/// Registers are numbered scalars first, then the rows of vector registers.
pub(crate) const FIRST_ROW: u16 = 256;

/// The kinds of instruction that finish in order among themselves. Scalar loads do not, so only a
/// wait for zero tells anything about them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    Load,
    Store,
    Lds,
    Scalar,
}

/// Some registers, as a word of a bit set and the bits in it.
pub(crate) type Bits = (u8, u64);

pub(crate) fn bits(registers: Range<u16>) -> impl Iterator<Item = Bits> {
    let lines = crate::memory::lines_of(registers.start.into(), registers.len() as u64);
    lines.map(|(word, bits)| (word as u8, bits))
}

/// The widest scopes in which something acquires and releases.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Model {
    pub(crate) acquire: Option<Scope>,
    pub(crate) release: Option<Scope>,
}

/// Cache control that reaches other workgroups.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cache {
    WriteBack,
    Invalidate,
    InvalidateScalar,
}

#[derive(Clone)]
pub(crate) struct Note {
    /// The registers that must not be waiting for a load.
    pub(crate) uses: Vec<Bits>,
    /// Whether it has a fence, a wait, a queue, a watched row or cache control.
    pub(crate) is_eventful: bool,
    /// The builder's fences just before it.
    pub(crate) fence: Model,
    /// The builder's record of it as an atomic access.
    pub(crate) atomic: Option<(Scope, Model)>,
    /// How many of each queue it leaves in flight.
    pub(crate) waits: Vec<(Queue, u8)>,
    /// The queues that it joins, and the registers that it fills when it leaves one.
    pub(crate) queues: Vec<Queue>,
    pub(crate) result: Range<u16>,
    pub(crate) is_store: bool,
    /// The rows that it writes and that a `v_readlane` reads.
    pub(crate) watched_rows: Vec<u16>,
    pub(crate) cache: Option<Cache>,
    /// Whether it is the one access of a short loop, at an address that the loop leaves alone.
    pub(crate) polls: bool,
    /// Whether it may be the plain load with which compilers start a compare-exchange loop. A stale
    /// value there only costs a round.
    pub(crate) is_guess: bool,
}

/// The notes of a function's instructions.
pub(crate) struct Notes {
    pub(crate) list: Vec<Note>,
    /// Whether the function, or one that it calls, may take in what another wave released.
    pub(crate) may_acquire: bool,
}

impl Model {
    const NONE: Self = Self { acquire: None, release: None };

    fn with(self, point: &SyncPoint) -> Self {
        let unless = |one_way| {
            (![Ordering::Relaxed, one_way].contains(&point.ordering)).then_some(point.scope)
        };
        Self {
            acquire: self.acquire.max(unless(Ordering::Release)),
            release: self.release.max(unless(Ordering::Acquire)),
        }
    }
}

impl Notes {
    pub(crate) fn new(function: &Function, object: &CodeObject) -> Self {
        let ops = &function.ops;
        let texts: Vec<Vec<_>> = (0..ops.len())
            .map(|at| function.text(at).split(" :: ").map(Statement::parse).collect())
            .collect();
        let rows_of = |name, operand: usize| {
            let named = texts.iter().flatten().filter(move |text| text.name == name);
            named.filter_map(move |text| text.operands.get(operand)?.vector(1).ok())
        };
        // A register that `v_writelane` fills holds spilled scalars.
        let mut watched = [false; 1024];
        rows_of("v_readlane_b32", 1).for_each(|row| watched[usize::from(row)] = true);
        rows_of("v_writelane_b32", 0).for_each(|row| watched[usize::from(row)] = false);
        let mut polls = vec![false; ops.len()];
        (0..ops.len()).filter_map(|at| poll(ops, &texts, at)).for_each(|at| polls[at] = true);
        let guesses: Vec<_> = (0..ops.len()).flat_map(|at| guesses(ops, &texts, at)).collect();
        let generation = object.arch().family().generation();
        let described = ops.iter().zip(texts).zip(polls);
        let mut list: Vec<_> = described
            .map(|((op, mut texts), polls)| Note {
                polls,
                ..Note::new(op, &mut texts, &watched, generation)
            })
            .collect();
        guesses.into_iter().for_each(|at| list[at].is_guess = true);
        for point in object.manifest().iter().flat_map(|manifest| &manifest.sync) {
            let at = |address| ops.partition_point(|op| u64::from(op.pc) < address);
            let start = at(point.start);
            if point.kind == SyncKind::Atomic {
                for note in list.iter_mut().take(at(point.end)).skip(start) {
                    note.atomic = Some((point.scope, Model::NONE.with(point)));
                }
            } else if ops.get(start).is_some_and(|op| u64::from(op.pc) == point.start) {
                (list[start].fence, list[start].is_eventful) =
                    (list[start].fence.with(point), true);
            }
        }
        let may_acquire = ops.iter().zip(&list).any(|(op, note)| match &op.action {
            Action::Jump { target: Some(_), .. } | Action::Branch { index: None, .. } => true,
            Action::GridBarrier(_) => true,
            Action::Memory(memory) if object.manifest().is_none() => memory.coherent,
            _ if object.manifest().is_none() => note.cache == Some(Cache::Invalidate),
            _ => note.fence.acquire.or(note.atomic.and_then(|(_, model)| model.acquire)).is_some(),
        });
        Self { list, may_acquire }
    }
}

/// The registers of an operand, in the numbering of the waits.
fn registers(operand: &Operand) -> Range<u16> {
    match operand.place {
        Place::Vector { row, count, .. } => FIRST_ROW + row..FIRST_ROW + row + count,
        Place::Scalar { index, count } if index != NULL => index.into()..u16::from(index + count),
        _ => 0..0,
    }
}

/// The load that the loop which ends at `end` does nothing but repeat.
fn poll(ops: &[Op], texts: &[Vec<Statement<'_>>], end: usize) -> Option<usize> {
    let Action::Branch { index: Some(start), .. } = ops[end].action else { return None };
    let body = Some(start as usize..end).filter(|body| body.len() <= POLL_INSTRUCTIONS)?;
    let mut accesses = body.clone().filter(|&at| matches!(ops[at].action, Action::Memory(_)));
    let load = accesses.next().filter(|_| accesses.next().is_none())?;
    let mut written =
        texts[body].iter().flatten().filter_map(|text| text.operands.first()).map(registers);
    let address = || texts[load][0].operands.iter().skip(1).map(registers);
    let moves = written.any(|written| {
        address().any(|used| written.start.max(used.start) < written.end.min(used.end))
    });
    (!moves).then_some(load)
}

/// If the instruction at `end` is a compare-exchange, the loads of its size shortly before it.
fn guesses(ops: &[Op], texts: &[Vec<Statement<'_>>], end: usize) -> Vec<usize> {
    let exchanges = ["cmpswap", "cmpst"].iter().any(|verb| texts[end][0].name.contains(verb));
    let (Action::Memory(exchange), true) = (&ops[end].action, exchanges) else { return Vec::new() };
    let is_like = |&at: &usize| match &ops[at].action {
        Action::Memory(load) => {
            matches!(load.parts[..], [(_, Effect::Load { .. })])
                && load.bytes == exchange.bytes
                && ops[at].class == ops[end].class
        }
        Action::ScalarLoad(load) => load.bytes == exchange.bytes,
        _ => false,
    };
    let nearby = (end.saturating_sub(GUESS_INSTRUCTIONS)..end).rev();
    nearby
        .take_while(|&at| !matches!(ops[at].action, Action::Barrier { .. }))
        .filter(is_like)
        .collect()
}

impl Note {
    pub(crate) const NONE: &'static Self = &Self {
        uses: Vec::new(),
        is_eventful: false,
        fence: Model::NONE,
        atomic: None,
        waits: Vec::new(),
        queues: Vec::new(),
        result: 0..0,
        is_store: false,
        watched_rows: Vec::new(),
        cache: None,
        polls: false,
        is_guess: false,
    };

    fn new(op: &Op, texts: &mut [Statement<'_>], watched: &[bool; 1024], generation: u32) -> Self {
        let mut note = Self::NONE.clone();
        let fills = note.join_queues(op, generation);
        let mut operands = texts.iter().flat_map(|text| &text.operands).map(registers);
        if fills {
            note.result = operands.next().unwrap_or(0..0);
        }
        for (word, mask) in operands.flat_map(bits) {
            match note.uses.iter_mut().find(|used| used.0 == word) {
                Some(used) => used.1 |= mask,
                None => note.uses.push((word, mask)),
            }
        }
        if fills || op.class == Class::VectorAlu && !texts[0].name.starts_with("v_cmp") {
            let written = texts.iter().filter_map(|text| text.operands.first()).flat_map(registers);
            let rows = written.filter_map(|register| register.checked_sub(FIRST_ROW));
            note.watched_rows = rows.filter(|&row| watched[usize::from(row)]).collect();
        }
        // Compilers let other instructions use the half of a register that a load leaves alone.
        if texts[0].name.contains("d16") {
            note.result = 0..0;
        }
        if matches!(op.action, Action::Nothing) {
            note.waits = waits(&mut texts[0]);
            note.control_cache(&mut texts[0]);
        }
        let is_quiet =
            note.waits.is_empty() && note.queues.is_empty() && note.watched_rows.is_empty();
        note.is_eventful = !is_quiet || note.cache.is_some();
        note
    }

    /// Says whether the instruction fills its first operand when it finishes.
    fn join_queues(&mut self, op: &Op, generation: u32) -> bool {
        let Action::Memory(memory) = &op.action else {
            self.queues = match op.class {
                Class::Lds => vec![Queue::Lds],
                Class::ScalarMemory => vec![Queue::Scalar],
                _ => return false,
            };
            return true;
        };
        let effect = &memory.parts[0].1;
        let fills = matches!(effect, Effect::Load { .. } | Effect::Atomic { result: Some(_), .. });
        let form = memory.form.as_deref();
        let vector = if fills || generation == 9 { Queue::Load } else { Queue::Store };
        self.is_store = !matches!(effect, Effect::Load { .. });
        self.queues = match memory.address {
            _ if matches!(form, Some(Form::Scalar { .. })) => vec![Queue::Scalar],
            Address::Lds { .. } | Address::LdsByLane { .. } => vec![Queue::Lds],
            Address::Pointer { flat: true, .. } => vec![vector, Queue::Lds],
            _ => vec![vector],
        };
        fills && !matches!(form, Some(Form::IntoLds(_)))
    }

    fn control_cache(&mut self, text: &mut Statement<'_>) {
        let is_wide =
            text.flag("sc1") || matches!(text.take("scope"), Some("SCOPE_DEV" | "SCOPE_SYS"));
        self.cache = match text.name {
            "buffer_wbl2" if is_wide => Some(Cache::WriteBack),
            "buffer_inv" | "global_inv" if is_wide => Some(Cache::Invalidate),
            "buffer_wbinvl1" | "buffer_wbinvl1_vol" | "buffer_gl1_inv" => Some(Cache::Invalidate),
            "s_dcache_inv" | "s_dcache_inv_vol" => Some(Cache::InvalidateScalar),
            _ => None,
        };
        if text.name.starts_with("global_wb") {
            self.queues.push(Queue::Store);
        } else if text.name.starts_with("buffer_") || text.name.starts_with("global_") {
            self.queues.push(Queue::Load);
        }
    }
}

fn waits(text: &mut Statement<'_>) -> Vec<(Queue, u8)> {
    let field = text.operands.last().and_then(|operand| operand.immediate().ok());
    let counters: Vec<_> = match text.name {
        "s_waitcnt" => {
            ["vmcnt", "lgkmcnt"].map(|name| (name, text.number(name).ok().flatten())).into()
        }
        "s_wait_idle" => ["loadcnt", "storecnt", "lgkmcnt"].map(|name| (name, Some(0))).into(),
        name => {
            let names = name.strip_prefix("s_waitcnt_").or(name.strip_prefix("s_wait_"));
            let names = names.into_iter().flat_map(|names| names.rsplit('_'));
            names.zip([field, field.map(|field| field >> 8)]).collect()
        }
    };
    let mut waits = Vec::new();
    for (name, left) in
        counters.into_iter().filter_map(|(name, left)| Some((name, left? as u8 & 63)))
    {
        match name {
            "vmcnt" | "loadcnt" => waits.push((Queue::Load, left)),
            "vscnt" | "storecnt" => waits.push((Queue::Store, left)),
            "lgkmcnt" | "dscnt" => waits.push((Queue::Lds, left)),
            _ => {}
        }
        if matches!(name, "lgkmcnt" | "kmcnt") && left == 0 {
            waits.push((Queue::Scalar, 0));
        }
    }
    waits
}
