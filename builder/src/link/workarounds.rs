//! Rewrites the patterns that LLVM 22's AMDGPU back end compiles wrongly. `docs/evidence.md` lists
//! them. This runs after the optimiser, which would undo it.

use crate::error::Result;
use std::collections::{BTreeMap, HashSet};
use wavesmith_toolchain::llvm::{
    Block, Builder, Function, Instruction, Linkage, Module, Opcode, Value,
};

pub(super) fn apply(module: &mut Module) -> Result<()> {
    let mut helpers = Helpers::default();
    for function in module.functions() {
        pin_phi_values(module, function, &mut helpers);
        for instruction in function.instructions() {
            if let Some(body) = widened_count(instruction).or_else(|| split_or(instruction)) {
                let arguments = &instruction.operands()[..2];
                instruction.replace_with(helpers.call(module, instruction, arguments, body));
            }
        }
    }
    helpers.inline(module)
}

/// Small functions written as text, each by its signature and body, with its name.
#[derive(Default)]
struct Helpers(BTreeMap<[String; 3], String>);

impl Helpers {
    /// Calls a function of `%0` and `%1` whose result, `%result`, has the type of `%0`.
    fn call<'m>(
        &mut self,
        module: &'m Module,
        before: Instruction<'m>,
        arguments: &[Value<'m>],
        body: String,
    ) -> Value<'m> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let parameters: Vec<_> = types.iter().map(ToString::to_string).collect();
        let fresh = format!("wavesmith.workaround.{}", self.0.len());
        let name =
            self.0.entry([types[0].to_string(), parameters.join(", "), body]).or_insert(fresh);
        Builder::before(before).call(module.declare(name, types[0], &types), arguments).value()
    }

    fn inline(self, module: &mut Module) -> Result<()> {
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

/// The structuriser hoists a free instruction that feeds a phi out of an `else` block, and in nested
/// branches then loses the value on some path. `llvm.expect` emits nothing, but is not free.
fn pin_phi_values<'m>(module: &'m Module, function: Function<'m>, helpers: &mut Helpers) {
    let else_blocks = else_blocks(function);
    for phi in function.blocks().into_iter().flat_map(Block::phis) {
        for (index, (value, from)) in phi.incoming().into_iter().enumerate() {
            if else_blocks.contains(&from)
                && value.as_instruction().is_some_and(may_be_free)
                && let Some(body) = through_expect(&value.ty().to_string())
            {
                phi.set_operand(index, helpers.call(module, from.terminator(), &[value], body));
            }
        }
    }
}

/// The arms of branches that go on to one block, where another arm goes elsewhere.
fn else_blocks(function: Function<'_>) -> HashSet<Block<'_>> {
    let mut found = HashSet::new();
    for arms in function.blocks().into_iter().map(Block::successors) {
        found.extend(arms.iter().filter(|&&arm| {
            matches!(arm.successors()[..], [next] if arms.iter().any(|&other| other != arm && other != next))
        }));
    }
    found
}

fn may_be_free(instruction: Instruction<'_>) -> bool {
    use Opcode::{AddressSpaceCast, ElementPointer, Rearrangement};
    matches!(instruction.opcode(), AddressSpaceCast | ElementPointer | Rearrangement)
        || instruction.called_function().is_some_and(|f| f.name().starts_with("llvm.fabs."))
}

/// The identity on a scalar or vector type, by way of integers.
fn through_expect(ty: &str) -> Option<String> {
    let element = ty.split_once(" x ").map_or(ty, |(_, element)| element.trim_end_matches('>'));
    let integer = match element {
        "half" | "bfloat" => "i16",
        "float" | "ptr addrspace(3)" | "ptr addrspace(5)" => "i32",
        "double" | "ptr" | "ptr addrspace(1)" | "ptr addrspace(4)" => "i64",
        _ if element.strip_prefix('i')?.parse::<u32>().is_ok() => element,
        _ => return None,
    };
    let bits = ty.replace(element, integer);
    let [there, back] =
        if element.starts_with("ptr") { ["ptrtoint", "inttoptr"] } else { ["bitcast"; 2] };
    Some(format!(
        "%bits = {there} {ty} %0 to {bits}
         %pinned = call {bits} @llvm.expect({bits} %bits, {bits} zeroinitializer)
         %result = {back} {bits} %pinned to {ty}"
    ))
}

/// Selecting -1 for zero makes a narrow count of leading zeros count those of a whole register.
fn widened_count(instruction: Instruction<'_>) -> Option<String> {
    let bits = match instruction.called_function()?.name().as_str() {
        "llvm.ctlz.i8" => 8,
        "llvm.ctlz.i16" => 16,
        _ => return None,
    };
    Some(format!(
        "%wide = zext i{bits} %0 to i32
         %zeros = call i32 @llvm.ctlz(i32 %wide, i1 false)
         %own = sub i32 %zeros, {}
         %result = trunc i32 %own to i{bits}",
        32 - bits
    ))
}

/// When half of a 64-bit `select` turns out to be all ones only after instruction selection,
/// `x | -1` is folded to `x`. With the halves apart, it is folded earlier and rightly.
fn split_or(instruction: Instruction<'_>) -> Option<String> {
    let is_select =
        |value: &Value<'_>| value.as_instruction().is_some_and(|it| it.opcode() == Opcode::Select);
    let applies = instruction.opcode() == Opcode::Or
        && instruction.value().ty().int_bits() == Some(64)
        && instruction.operands().iter().any(is_select);
    applies.then(|| {
        "%a = bitcast i64 %0 to <2 x i32>
         %b = bitcast i64 %1 to <2 x i32>
         %a0 = extractelement <2 x i32> %a, i32 0
         %b0 = extractelement <2 x i32> %b, i32 0
         %a1 = extractelement <2 x i32> %a, i32 1
         %b1 = extractelement <2 x i32> %b, i32 1
         %low = or i32 %a0, %b0
         %high = or i32 %a1, %b1
         %half = insertelement <2 x i32> poison, i32 %low, i32 0
         %both = insertelement <2 x i32> %half, i32 %high, i32 1
         %result = bitcast <2 x i32> %both to i64"
            .to_owned()
    })
}
