//! Small functions written as text, which a cure calls and which are then inlined.

use crate::error::Result;
use std::collections::BTreeMap;
use wavesmith_toolchain::llvm::{Builder, Instruction, Linkage, Module, Value};

/// Each function by its result type, parameters and body, with its name.
#[derive(Default)]
pub(super) struct Helpers(BTreeMap<[String; 3], String>);

impl Helpers {
    /// Calls a function of `%0`, `%1`... whose result, `%result`, has the type of `%0`.
    pub(super) fn call<'m>(
        &mut self,
        module: &'m Module,
        before: Instruction<'m>,
        arguments: &[Value<'m>],
        body: String,
    ) -> Value<'m> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let parameters: Vec<_> = types.iter().map(ToString::to_string).collect();
        let fresh = format!("wavesmith.helper.{}", self.0.len());
        let name =
            self.0.entry([types[0].to_string(), parameters.join(", "), body]).or_insert(fresh);
        Builder::before(before).call(module.declare(name, types[0], &types), arguments).value()
    }

    pub(super) fn inline(self, module: &mut Module) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let define = |([ty, parameters, body], name): (&[String; 3], _)| {
            format!(
                "define {ty} @{name}({parameters}) alwaysinline {{\n{body}\nret {ty} %result\n}}\n"
            )
        };
        module.link_text(&self.0.iter().map(define).collect::<String>())?;
        for helper in self.0.values().filter_map(|name| module.function(name)) {
            helper.set_linkage(Linkage::Internal);
        }
        Ok(module.run_passes("always-inline,globaldce")?)
    }
}
