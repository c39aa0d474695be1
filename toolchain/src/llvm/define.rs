//! Making new functions, and reshaping the control flow of old ones.

use super::api::{NO_NAME, c_string, llvm};
use super::{Block, Builder, Function, Instruction, Linkage, Module, Opcode, Type, Value};
use std::ptr::null_mut;

const RUST: u32 = 27;
const LINE_TABLES_ONLY: u32 = 2;

/// The comparisons of integers and pointers, with LLVM's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Comparison {
    Equal = 32,
    NotEqual,
    Above,
    AboveOrEqual,
    Below,
    BelowOrEqual,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
}

impl Module {
    /// A new internal function with no blocks yet, whose source position is line 0 of `file`. It
    /// gets another name if this one is taken.
    pub fn define(
        &self,
        name: &str,
        file: &str,
        result: Type<'_>,
        parameters: &[Type<'_>],
    ) -> Function<'_> {
        let (symbol, signature) = (c_string(name), self.signature(result, parameters));
        let raw = llvm!(self, LLVMAddFunction(self.raw, symbol.as_ptr(), signature));
        let (debug, none) = (llvm!(self, LLVMCreateDIBuilder(self.raw)), NO_NAME);
        let file = llvm!(self, LLVMDIBuilderCreateFile(debug, file.as_ptr(), file.len(), none, 0));
        #[rustfmt::skip]
        llvm!(self, LLVMDIBuilderCreateCompileUnit(
            debug, RUST, file, none, 0, 1, none, 0, 0, none, 0, LINE_TABLES_ONLY, 0, 0, 0, none, 0, none, 0,
        ));
        let ty = llvm!(self, LLVMDIBuilderCreateSubroutineType(debug, file, null_mut(), 0, 0));
        #[rustfmt::skip]
        let subprogram = llvm!(self, LLVMDIBuilderCreateFunction(
            debug, file, name.as_ptr(), name.len(), none, 0, file, 0, ty, 1, 1, 0, 0, 1,
        ));
        llvm!(self, LLVMSetSubprogram(raw, subprogram));
        llvm!(self, LLVMDIBuilderFinalize(debug));
        llvm!(self, LLVMDisposeDIBuilder(debug));
        let function = Function { module: self, raw };
        function.set_linkage(Linkage::Internal);
        function
    }
}

impl<'m> Type<'m> {
    /// The result and the parameters of a function's type.
    pub(super) fn split(self) -> (Self, Vec<Self>) {
        let module = self.module;
        let mut parameters =
            vec![null_mut(); llvm!(module, LLVMCountParamTypes(self.raw)) as usize];
        llvm!(module, LLVMGetParamTypes(self.raw, parameters.as_mut_ptr()));
        let result = Self { module, raw: llvm!(module, LLVMGetReturnType(self.raw)) };
        (result, parameters.into_iter().map(|raw| Self { module, raw }).collect())
    }
}

impl<'m> Function<'m> {
    /// The types of its result and its parameters.
    pub fn signature(self) -> (Type<'m>, Vec<Type<'m>>) {
        let module = self.module;
        Type { module, raw: llvm!(module, LLVMGlobalGetValueType(self.raw)) }.split()
    }
}

impl<'m> Instruction<'m> {
    /// The types of a call's result and arguments.
    pub fn signature(self) -> (Type<'m>, Vec<Type<'m>>) {
        assert_eq!(self.opcode(), Opcode::Call);
        let module = self.module;
        Type { module, raw: llvm!(module, LLVMGetCalledFunctionType(self.raw)) }.split()
    }

    /// A call's arguments.
    pub fn arguments(self) -> Vec<Value<'m>> {
        let mut operands = self.operands();
        operands.truncate(self.signature().1.len());
        operands
    }

    /// Gives a switch one more case.
    pub fn add_case(self, case: Value<'m>, target: Block<'m>) {
        assert!(self.opcode() == Opcode::Switch && case.as_int().is_some());
        let (module, case) = (self.module, self.module.own(case.module, case.raw));
        llvm!(module, LLVMAddCase(self.raw, case, module.own(target.module, target.raw)));
    }

    /// Takes back a call's promise that it touches no local variable of its caller.
    pub fn clear_tail_mark(self) {
        assert_eq!(self.opcode(), Opcode::Call);
        llvm!(self.module, LLVMSetTailCall(self.raw, 0));
    }

    /// Moves all that comes before it into a new block, which takes over the branches to its own
    /// and is given back with no terminator.
    pub fn split_off_head(self) -> Block<'m> {
        assert_ne!(self.opcode(), Opcode::Phi);
        let (module, tail) = (self.module, self.block());
        let raw = llvm!(module, LLVMInsertBasicBlockInContext(module.context, tail.raw, NO_NAME));
        let head = Block { module, raw };
        tail.value().replace_uses(head.value());
        let builder =
            Builder { module, raw: llvm!(module, LLVMCreateBuilderInContext(module.context)) };
        llvm!(module, LLVMPositionBuilderAtEnd(builder.raw, head.raw));
        loop {
            let first = llvm!(module, LLVMGetFirstInstruction(tail.raw));
            if first == self.raw {
                return head;
            }
            llvm!(module, LLVMInstructionRemoveFromParent(first));
            llvm!(module, LLVMInsertIntoBuilder(builder.raw, first));
        }
    }
}

impl<'m> Block<'m> {
    fn value(self) -> Value<'m> {
        Value { module: self.module, raw: llvm!(self.module, LLVMBasicBlockAsValue(self.raw)) }
    }
}

impl<'m> Builder<'m> {
    /// Inserts at the end of a block, at line 0 of its function.
    pub fn appending_to(block: Block<'m>) -> Self {
        let module = block.module;
        let raw = llvm!(module, LLVMCreateBuilderInContext(module.context));
        llvm!(module, LLVMPositionBuilderAtEnd(raw, block.raw));
        let scope = llvm!(module, LLVMGetSubprogram(block.function().raw));
        if !scope.is_null() {
            let place = llvm!(
                module,
                LLVMDIBuilderCreateDebugLocation(module.context, 0, 0, scope, null_mut())
            );
            llvm!(module, LLVMSetCurrentDebugLocation2(raw, place));
        }
        Self { module, raw }
    }

    /// A return, with the value unless that is `void`.
    pub fn ret(&self, value: Option<Value<'m>>) {
        let value = value.filter(|value| !value.ty().is_void());
        llvm!(self.module, LLVMBuildRet(self.raw, value.map_or(null_mut(), |it| self.raw(it))));
    }

    /// A jump to the block that goes with an integer's value.
    pub fn switch(&self, value: Value<'m>, cases: &[(u64, Block<'m>)], otherwise: Block<'m>) {
        let (module, bits) = (self.module, value.ty().int_bits().expect("a case is an integer"));
        let otherwise = module.own(otherwise.module, otherwise.raw);
        let switch = llvm!(module, LLVMBuildSwitch(self.raw, self.raw(value), otherwise, 0));
        for (case, block) in cases {
            let block = module.own(block.module, block.raw);
            llvm!(module, LLVMAddCase(switch, module.int(bits, *case).raw, block));
        }
    }

    /// A comparison of two integers or two pointers.
    pub fn compare(&self, left: Value<'m>, how: Comparison, right: Value<'m>) -> Value<'m> {
        let ty = left.ty();
        assert!(ty == right.ty() && (ty.is_pointer() || ty.int_bits().is_some()));
        let (left, right) = (self.raw(left), self.raw(right));
        self.value(llvm!(self.module, LLVMBuildICmp(self.raw, how as u32, left, right, NO_NAME)))
    }

    /// Wrapping arithmetic, logic or a shift, on two integers of one type.
    pub fn binary(&self, left: Value<'m>, operation: Opcode, right: Value<'m>) -> Value<'m> {
        assert!(left.ty() == right.ty() && left.ty().int_bits().is_some());
        let raw = [8, 10, 12, 20, 21, 22, 23, 24, 25]
            .into_iter()
            .find(|&raw| Opcode::from_raw(raw) == operation);
        let (raw, left, right) =
            (raw.expect("it takes two integers"), self.raw(left), self.raw(right));
        self.value(llvm!(self.module, LLVMBuildBinOp(self.raw, raw, left, right, NO_NAME)))
    }
}
