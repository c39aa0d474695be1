//! Keeping the values in the messages of `core`'s panics, with no scratch and no `core::fmt`.
//!
//! A format is a constant, and so are the functions that format its arguments. So each panic that
//! survives inlining gets them inlined too, step by step, with the device crate's stand-ins
//! (`arch/gpu/message/`) for the parts of `core::fmt` that make text. Those send the values to the
//! host. What cannot be followed, such as a `dyn Debug` chosen at run time, ends the message.

mod copies;
mod locals;
mod step;
mod template;

pub(super) use copies::copy_arrays;

use super::inline::{self, SEALED};
use super::{calls_to, demangled};
use crate::error::Result;
use std::collections::HashMap;
use wavesmith_toolchain::llvm::flow::reach;
use wavesmith_toolchain::llvm::{
    Block, Builder, Function, Global, Instruction, Linkage, Module, Value,
};

/// How the names of the device crate's functions and placeholders for this start.
pub(super) const PREFIX: &str = "wavesmith.message.";
const WRITE: &str = "core::fmt::write";
/// How deeply formats and `Debug` builders may nest in a message, roughly.
const STEPS: usize = 32;

/// The functions of `core::fmt` that a message must not inline, each with its stand-in if it has one.
pub(super) struct Messages {
    replaced: HashMap<String, Option<String>>,
}

impl Messages {
    /// Keeps those functions from being inlined anywhere for now.
    pub(super) fn new(module: &Module) -> Self {
        let mut replaced = HashMap::new();
        for function in module.functions().into_iter().filter(|it| it.name().contains("4core3fmt"))
        {
            let path = demangled(&function.name());
            let stand_in = module.function(&format!("{PREFIX}for.{path}"));
            if stand_in.is_some() || path == WRITE && module.function(&ours("send")).is_some() {
                function.set_option(SEALED, Some(""));
                replaced.insert(function.name(), stand_in.map(Function::name));
            }
        }
        Self { replaced }
    }

    /// Expands the panics in the kernels, and in the functions that stay calls.
    pub(super) fn expand(&self, module: &mut Module) -> Result<()> {
        let roots =
            Vec::from_iter(module.functions().into_iter().filter(|&it| inline::is_root(it)));
        let roots = Vec::from_iter(roots.into_iter().map(Function::name));
        let is_in_root = |site: &Instruction<'_>| {
            let function = site.block().function();
            inline::is_root(function) && !function.has_option(SEALED)
        };
        let sites = calls_to(module, &ours("site")).into_iter().filter(is_in_root);
        let mut changed = Vec::from_iter(sites.map(|site| redirect(module, site, "send")));
        let roots = Vec::from_iter(roots.iter().filter(|&name| !self.replaced.contains_key(name)));
        for steps_left in (0..STEPS).rev().chain(std::iter::repeat(0)) {
            // Only the functions that changed need the optimiser again.
            for &name in &roots {
                let is_done = !changed.is_empty() && !changed.contains(name);
                module.function(name).inspect(|it| it.set_option(SEALED, is_done.then_some("")));
            }
            if changed.is_empty() {
                break;
            }
            changed.sort_unstable();
            changed.dedup();
            let size =
                |module: &Module, name: &str| Some(module.function(name)?.instructions().count());
            let mut sizes = Vec::from_iter(changed.iter().map(|it| size(module, it))).into_iter();
            inline::without_threading(module)?;
            changed.retain(|name| {
                let is_settled = sizes.next() == Some(size(module, name));
                let advance = |it| step::advance(module, self, it, is_settled, steps_left > 0);
                module.function(name).is_some_and(advance)
            });
        }
        Ok(())
    }

    /// Lets go of the stand-ins. The panics that are left are within `core::fmt`, or never run.
    pub(super) fn finish(self, module: &mut Module) -> Result<()> {
        for site in calls_to(module, &ours("site")) {
            redirect(module, site, "omit");
        }
        // Nothing calls through it any more, but a dead store would keep its methods as targets.
        let vtables = module.globals().into_iter().filter(|&it| is_vtable_of_sink(it));
        let methods = vtables.flat_map(Global::function_pointers);
        let numbers = Vec::from_iter(methods.map(|(_, it)| (it.name(), u32::MAX.into())));
        module.number_functions(&numbers);
        for function in module.functions().into_iter().filter(|it| !it.is_declaration()) {
            function.set_option(SEALED, None);
            if function.name().starts_with(PREFIX) {
                function.set_linkage(Linkage::Internal);
            }
        }
        inline::mark_called(module);
        Ok(module.run_passes("globaldce")?)
    }
}

fn ours(name: &str) -> String {
    format!("{PREFIX}{name}")
}

fn is_vtable_of_sink(global: Global<'_>) -> bool {
    global.function_pointers().iter().any(|(_, method)| method.name() == ours("write_str"))
}

fn is_call_to(call: Instruction<'_>, name: &str) -> bool {
    call.called_function().is_some_and(|it| it.name().strip_prefix(PREFIX) == Some(name))
}

/// Calls one of the device crate's functions just before `place`.
fn call<'m>(
    module: &'m Module,
    place: Instruction<'m>,
    name: &str,
    arguments: &[Value<'m>],
) -> Value<'m> {
    let function = module.function(&ours(name)).expect("the device crate defines it");
    Builder::before(place).call(function, arguments).value()
}

/// Makes a placeholder call a function that takes the same, and gives the name of its caller.
fn redirect<'m>(module: &'m Module, placeholder: Instruction<'m>, name: &str) -> String {
    call(module, placeholder, name, &placeholder.arguments());
    placeholder.discard();
    placeholder.block().function().name()
}

/// For each message of a function, the call that begins it and all the code from there on.
fn messages_of(function: Function<'_>) -> Vec<(Instruction<'_>, Vec<Instruction<'_>>)> {
    let beginnings = function.instructions().filter(|&it| is_call_to(it, "begins"));
    beginnings
        .map(|start| {
            let blocks = reach([start.block()], Block::successors).into_iter();
            (start, blocks.flat_map(Block::instructions).skip_while(|&it| it != start).collect())
        })
        .collect()
}
