//! One step in inlining the messages of a function.

use super::{Messages, call, is_call_to, locals, messages_of, redirect, template};
use std::collections::HashSet;
use wavesmith_toolchain::llvm::{Builder, Function, Instruction, Module, Opcode, Value};

/// The instructions past which a message is followed no further. Only recursive types get there.
const BUDGET: usize = 4000;

/// Says whether the function needs another step. It `is_settled` if the optimiser found nothing
/// more to do in it. Unless it `may_grow`, the messages are brought to an end.
pub(super) fn advance<'m>(
    module: &'m Module,
    messages: &Messages,
    function: Function<'m>,
    is_settled: bool,
    may_grow: bool,
) -> bool {
    let (has_folded, mut seen) = (locals::fold_address_tests(module, function), HashSet::new());
    let mut changed = has_folded;
    for (_, mut code) in messages_of(function) {
        let may_grow = may_grow && code.len() < BUDGET;
        // Messages can share their last blocks.
        code.retain(|&it| it.callee().is_some() && seen.insert(it));
        let open = Vec::from_iter(code.iter().copied().filter(|&it| is_open(it)));
        let followed = open.iter().filter(|&&it| may_grow && follow(module, messages, it)).count();
        if open.is_empty() && !has_folded {
            changed |= send_words(module, &code);
        } else if followed == 0 && !has_folded && (is_settled || !may_grow) {
            give_up(module, messages, &open, may_grow);
        }
        changed |= !open.is_empty();
    }
    changed
}

/// Whether it calls what is neither inlined yet nor one of the link stage's placeholders.
fn is_open(call: Instruction<'_>) -> bool {
    match call.called_function() {
        Some(callee) => !callee.is_declaration() || is_call_to(call, "site"),
        None => !call.callee().is_some_and(Value::is_assembly),
    }
}

fn follow<'m>(module: &'m Module, messages: &Messages, open: Instruction<'m>) -> bool {
    let Some(callee) = open.called_function().filter(|it| !it.is_declaration()) else {
        return false;
    };
    match messages.replaced.get(&callee.name()) {
        Some(Some(name)) => module.function(name).is_some_and(|it| stand_in(module, open, it)),
        Some(None) => template::expand(module, open),
        // LLVM has refused it, as it does a function that calls itself.
        None if open.has_flag(TRIED) => false,
        None => {
            open.add_attribute("alwaysinline");
            open.set_flag(TRIED, true);
            true
        }
    }
}

const TRIED: &str = "wavesmith.tried";

fn stand_in<'m>(module: &'m Module, open: Instruction<'m>, stand_in: Function<'m>) -> bool {
    let (builder, arguments) = (Builder::before(open), open.arguments());
    if stand_in.signature() == open.signature() {
        open.replace_with(builder.call(stand_in, &arguments).value());
        return true;
    }
    // It is for a slice of fields, and takes them one at a time.
    let Some(fields) = arguments.last().and_then(|len| len.as_int()) else { return false };
    for at in 0..fields {
        builder.call(stand_in, &[arguments.clone(), vec![module.int(64, at)]].concat());
    }
    open.replace_with(module.int(1, 0));
    true
}

/// Ends the message at calls that cannot be followed.
fn give_up<'m>(module: &'m Module, messages: &Messages, open: &[Instruction<'m>], may_grow: bool) {
    // A call that is given the formatter hides where the others write, so those get another try.
    let hides = |call: &Instruction<'m>| {
        !call.called_function().is_some_and(|it| messages.replaced.contains_key(&it.name()))
            && call.arguments().into_iter().any(|it| locals::variable_of(it).is_some())
    };
    let hiding = Vec::from_iter(open.iter().copied().filter(|it| may_grow && hides(it)));
    for &place in if hiding.is_empty() { open } else { &hiding } {
        call(module, place, "cut", &[]);
        place.discard();
    }
}

/// Replaces the placeholders for texts, or else those for words, and says whether there were any.
fn send_words<'m>(module: &'m Module, code: &[Instruction<'m>]) -> bool {
    let calls = |name| Vec::from_iter(code.iter().copied().filter(|&it| is_call_to(it, name)));
    let (texts, words) = (calls("text"), calls("word"));
    for &text in &texts {
        let is_constant = is_constant(text.arguments()[1], &mut HashSet::new());
        redirect(module, text, if is_constant { "constant_text" } else { "copied_text" });
    }
    for &word in words.iter().filter(|_| texts.is_empty()) {
        redirect(module, word, "push");
    }
    !texts.is_empty() || !words.is_empty()
}

/// Whether it points into the code object's constants, which the host can read for itself.
fn is_constant<'m>(pointer: Value<'m>, seen: &mut HashSet<Value<'m>>) -> bool {
    let Some(source) = pointer.as_instruction() else {
        return pointer.base().as_global().is_some_and(|global| global.is_read_only());
    };
    let choices = match source.opcode() {
        Opcode::Phi => source.operands(),
        Opcode::Select => source.operands().split_off(1),
        Opcode::ElementPointer | Opcode::AddressSpaceCast => vec![source.operands()[0]],
        _ => return false,
    };
    !seen.insert(pointer) || choices.into_iter().all(|choice| is_constant(choice, seen))
}
