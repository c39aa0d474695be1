//! The C functions, with the signatures of `llvm-c/*.h`.

use crate::library::functions;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};

/// Any of LLVM's opaque references.
pub(crate) type Ref = *mut c_void;
type Text = *const c_char;

functions! {
    struct Api {
        fn LLVMABIAlignmentOfType(Ref, Ref) -> c_uint;
        fn LLVMABISizeOfType(Ref, Ref) -> u64;
        fn LLVMAddAttributeAtIndex(Ref, c_uint, Ref);
        fn LLVMAddCallSiteAttribute(Ref, c_uint, Ref);
        fn LLVMAddCase(Ref, Ref, Ref);
        fn LLVMAddFunction(Ref, Text, Ref) -> Ref;
        fn LLVMAddGlobalInAddressSpace(Ref, Ref, Text, c_uint) -> Ref;
        fn LLVMAddIncoming(Ref, *const Ref, *const Ref, c_uint);
        fn LLVMAppendBasicBlockInContext(Ref, Ref, Text) -> Ref;
        fn LLVMArrayType2(Ref, u64) -> Ref;
        fn LLVMBFloatTypeInContext(Ref) -> Ref;
        fn LLVMBasicBlockAsValue(Ref) -> Ref;
        fn LLVMBuildAddrSpaceCast(Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildAlloca(Ref, Ref, Text) -> Ref;
        fn LLVMBuildAtomicCmpXchgSyncScope(Ref, Ref, Ref, Ref, c_uint, c_uint, c_uint) -> Ref;
        fn LLVMBuildAtomicRMWSyncScope(Ref, c_uint, Ref, Ref, c_uint, c_uint) -> Ref;
        fn LLVMBuildBinOp(Ref, c_uint, Ref, Ref, Text) -> Ref;
        fn LLVMBuildBitCast(Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildBr(Ref, Ref) -> Ref;
        fn LLVMBuildCall2(Ref, Ref, Ref, *const Ref, c_uint, Text) -> Ref;
        fn LLVMBuildCast(Ref, c_uint, Ref, Ref, Text) -> Ref;
        fn LLVMBuildCondBr(Ref, Ref, Ref, Ref) -> Ref;
        fn LLVMBuildExtractElement(Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildExtractValue(Ref, Ref, c_uint, Text) -> Ref;
        fn LLVMBuildFenceSyncScope(Ref, c_uint, c_uint, Text) -> Ref;
        fn LLVMBuildGEP2(Ref, Ref, Ref, *const Ref, c_uint, Text) -> Ref;
        fn LLVMBuildICmp(Ref, c_uint, Ref, Ref, Text) -> Ref;
        fn LLVMBuildInsertElement(Ref, Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildLoad2(Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildNot(Ref, Ref, Text) -> Ref;
        fn LLVMBuildPhi(Ref, Ref, Text) -> Ref;
        fn LLVMBuildIntToPtr(Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildPtrToInt(Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildRet(Ref, Ref) -> Ref;
        fn LLVMBuildSelect(Ref, Ref, Ref, Ref, Text) -> Ref;
        fn LLVMBuildStore(Ref, Ref, Ref) -> Ref;
        fn LLVMBuildSwitch(Ref, Ref, Ref, c_uint) -> Ref;
        fn LLVMBuildUnreachable(Ref) -> Ref;
        fn LLVMConstInt(Ref, u64, c_int) -> Ref;
        fn LLVMConstIntGetZExtValue(Ref) -> u64;
        fn LLVMConstIntToPtr(Ref, Ref) -> Ref;
        fn LLVMConstStringInContext2(Ref, *const u8, usize, c_int) -> Ref;
        fn LLVMConstStructInContext(Ref, *const Ref, c_uint, c_int) -> Ref;
        fn LLVMContextCreate() -> Ref;
        fn LLVMContextDispose(Ref);
        fn LLVMContextSetDiagnosticHandler(Ref, extern "C" fn(Ref, Ref), Ref);
        fn LLVMCountIncoming(Ref) -> c_uint;
        fn LLVMCountParamTypes(Ref) -> c_uint;
        fn LLVMCountParams(Ref) -> c_uint;
        fn LLVMCreateBuilderInContext(Ref) -> Ref;
        fn LLVMCreateDIBuilder(Ref) -> Ref;
        fn LLVMCreateEnumAttribute(Ref, c_uint, u64) -> Ref;
        fn LLVMCreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, Text) -> Ref;
        fn LLVMCreatePassBuilderOptions() -> Ref;
        fn LLVMCreateStringAttribute(Ref, *const u8, c_uint, *const u8, c_uint) -> Ref;
        fn LLVMCreateTargetDataLayout(Ref) -> Ref;
        fn LLVMCreateTargetMachine(Ref, Text, Text, Text, c_uint, c_uint, c_uint) -> Ref;
        fn LLVMDIBuilderCreateCompileUnit(Ref, c_uint, Ref, Text, usize, c_int, Text, usize, c_uint, Text, usize, c_uint, c_uint, c_int, c_int, Text, usize, Text, usize) -> Ref;
        fn LLVMDIBuilderCreateDebugLocation(Ref, c_uint, c_uint, Ref, Ref) -> Ref;
        fn LLVMDIBuilderCreateFile(Ref, *const u8, usize, Text, usize) -> Ref;
        fn LLVMDIBuilderCreateFunction(Ref, Ref, *const u8, usize, Text, usize, Ref, c_uint, Ref, c_int, c_int, c_uint, c_uint, c_int) -> Ref;
        fn LLVMDIBuilderCreateSubroutineType(Ref, Ref, *const Ref, c_uint, c_uint) -> Ref;
        fn LLVMDIBuilderFinalize(Ref);
        fn LLVMDIFileGetDirectory(Ref, *mut c_uint) -> *const u8;
        fn LLVMDIFileGetFilename(Ref, *mut c_uint) -> *const u8;
        fn LLVMDILocationGetColumn(Ref) -> c_uint;
        fn LLVMDILocationGetInlinedAt(Ref) -> Ref;
        fn LLVMDILocationGetLine(Ref) -> c_uint;
        fn LLVMDILocationGetScope(Ref) -> Ref;
        fn LLVMDIScopeGetFile(Ref) -> Ref;
        fn LLVMDISubprogramGetLine(Ref) -> c_uint;
        fn LLVMDisposeBuilder(Ref);
        fn LLVMDisposeDIBuilder(Ref);
        fn LLVMDisposeErrorMessage(*mut c_char);
        fn LLVMDisposeMemoryBuffer(Ref);
        fn LLVMDisposeMessage(*mut c_char);
        fn LLVMDisposePassBuilderOptions(Ref);
        fn LLVMDisposeTargetData(Ref);
        fn LLVMDisposeTargetMachine(Ref);
        fn LLVMDoubleTypeInContext(Ref) -> Ref;
        fn LLVMFloatTypeInContext(Ref) -> Ref;
        fn LLVMFunctionType(Ref, *const Ref, c_uint, c_int) -> Ref;
        fn LLVMGetAlignment(Ref) -> c_uint;
        fn LLVMGetAllocatedType(Ref) -> Ref;
        fn LLVMGetAsString(Ref, *mut usize) -> *const u8;
        fn LLVMGetAtomicSyncScopeID(Ref) -> c_uint;
        fn LLVMGetBasicBlockParent(Ref) -> Ref;
        fn LLVMGetBitcodeModuleInContext2(Ref, Ref, *mut Ref) -> c_int;
        fn LLVMGetBufferSize(Ref) -> usize;
        fn LLVMGetBufferStart(Ref) -> *const u8;
        fn LLVMGetCalledFunctionType(Ref) -> Ref;
        fn LLVMGetCalledValue(Ref) -> Ref;
        fn LLVMGetCmpXchgSuccessOrdering(Ref) -> c_uint;
        fn LLVMGetDiagInfoDescription(Ref) -> *mut c_char;
        fn LLVMGetDiagInfoSeverity(Ref) -> c_uint;
        fn LLVMGetElementType(Ref) -> Ref;
        fn LLVMGetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
        fn LLVMGetEnumAttributeKindForName(*const u8, usize) -> c_uint;
        fn LLVMGetEnumAttributeValue(Ref) -> u64;
        fn LLVMGetErrorMessage(Ref) -> *mut c_char;
        fn LLVMGetFCmpPredicate(Ref) -> c_uint;
        fn LLVMGetFirstBasicBlock(Ref) -> Ref;
        fn LLVMGetFirstFunction(Ref) -> Ref;
        fn LLVMGetFirstGlobal(Ref) -> Ref;
        fn LLVMGetFirstInstruction(Ref) -> Ref;
        fn LLVMGetFirstUse(Ref) -> Ref;
        fn LLVMGetFunctionCallConv(Ref) -> c_uint;
        fn LLVMGetGEPSourceElementType(Ref) -> Ref;
        fn LLVMGetICmpPredicate(Ref) -> c_uint;
        fn LLVMGetIncomingBlock(Ref, c_uint) -> Ref;
        fn LLVMGetInitializer(Ref) -> Ref;
        fn LLVMGetInlineAsm(Ref, *const u8, usize, *const u8, usize, c_int, c_int, c_uint, c_int) -> Ref;
        fn LLVMGetInstructionOpcode(Ref) -> c_uint;
        fn LLVMGetInstructionParent(Ref) -> Ref;
        fn LLVMGetIntTypeWidth(Ref) -> c_uint;
        fn LLVMGetIntrinsicID(Ref) -> c_uint;
        fn LLVMGetIsDisjoint(Ref) -> c_int;
        fn LLVMGetLastInstruction(Ref) -> Ref;
        fn LLVMGetLinkage(Ref) -> c_uint;
        fn LLVMGetMDKindIDInContext(Ref, *const u8, c_uint) -> c_uint;
        fn LLVMGetMDNodeNumOperands(Ref) -> c_uint;
        fn LLVMGetMDNodeOperands(Ref, *mut Ref);
        fn LLVMGetMDString(Ref, *mut c_uint) -> *const u8;
        fn LLVMGetMetadata(Ref, c_uint) -> Ref;
        fn LLVMGetModuleDataLayout(Ref) -> Ref;
        fn LLVMGetNUW(Ref) -> c_int;
        fn LLVMGetNamedFunctionWithLength(Ref, *const u8, usize) -> Ref;
        fn LLVMGetNextBasicBlock(Ref) -> Ref;
        fn LLVMGetNextFunction(Ref) -> Ref;
        fn LLVMGetNextGlobal(Ref) -> Ref;
        fn LLVMGetNextInstruction(Ref) -> Ref;
        fn LLVMGetNextUse(Ref) -> Ref;
        fn LLVMGetNumOperands(Ref) -> c_int;
        fn LLVMGetNumSuccessors(Ref) -> c_uint;
        fn LLVMGetOperand(Ref, c_uint) -> Ref;
        fn LLVMGetOrdering(Ref) -> c_uint;
        fn LLVMGetParam(Ref, c_uint) -> Ref;
        fn LLVMGetParamTypes(Ref, *mut Ref);
        fn LLVMGetPointerAddressSpace(Ref) -> c_uint;
        fn LLVMGetPoison(Ref) -> Ref;
        fn LLVMGetPreviousInstruction(Ref) -> Ref;
        fn LLVMGetReturnType(Ref) -> Ref;
        fn LLVMGetStringAttributeAtIndex(Ref, c_uint, *const u8, c_uint) -> Ref;
        fn LLVMGetSubprogram(Ref) -> Ref;
        fn LLVMGetSuccessor(Ref, c_uint) -> Ref;
        fn LLVMGetSyncScopeID(Ref, *const u8, usize) -> c_uint;
        fn LLVMGetTargetFromTriple(Text, *mut Ref, *mut *mut c_char) -> c_int;
        fn LLVMGetTypeAttributeValue(Ref) -> Ref;
        fn LLVMGetTypeKind(Ref) -> c_uint;
        fn LLVMGetUser(Ref) -> Ref;
        fn LLVMGetValueName2(Ref, *mut usize) -> *const u8;
        fn LLVMGetVectorSize(Ref) -> c_uint;
        fn LLVMGlobalGetValueType(Ref) -> Ref;
        fn LLVMHalfTypeInContext(Ref) -> Ref;
        fn LLVMInsertBasicBlockInContext(Ref, Ref, Text) -> Ref;
        fn LLVMInsertIntoBuilder(Ref, Ref);
        fn LLVMInstallFatalErrorHandler(extern "C" fn(Text));
        fn LLVMInstructionClone(Ref) -> Ref;
        fn LLVMInstructionEraseFromParent(Ref);
        fn LLVMInstructionGetDebugLoc(Ref) -> Ref;
        fn LLVMInstructionRemoveFromParent(Ref);
        fn LLVMInstructionSetDebugLoc(Ref, Ref);
        fn LLVMIntTypeInContext(Ref, c_uint) -> Ref;
        fn LLVMIntrinsicGetName(c_uint, *mut usize) -> Text;
        fn LLVMIntrinsicGetType(Ref, c_uint, *const Ref, usize) -> Ref;
        fn LLVMIsAConstant(Ref) -> Ref;
        fn LLVMIsAConstantArray(Ref) -> Ref;
        fn LLVMIsAConstantDataArray(Ref) -> Ref;
        fn LLVMIsAConstantExpr(Ref) -> Ref;
        fn LLVMIsAConstantInt(Ref) -> Ref;
        fn LLVMIsAConstantStruct(Ref) -> Ref;
        fn LLVMIsAFunction(Ref) -> Ref;
        fn LLVMIsAGlobalVariable(Ref) -> Ref;
        fn LLVMIsAInlineAsm(Ref) -> Ref;
        fn LLVMIsAInstruction(Ref) -> Ref;
        fn LLVMIsAMDNode(Ref) -> Ref;
        fn LLVMIsATerminatorInst(Ref) -> Ref;
        fn LLVMIsAtomic(Ref) -> c_int;
        fn LLVMIsConstantString(Ref) -> c_int;
        fn LLVMIsDeclaration(Ref) -> c_int;
        fn LLVMIsGlobalConstant(Ref) -> c_int;
        fn LLVMIsNull(Ref) -> c_int;
        fn LLVMIsUndef(Ref) -> c_int;
        fn LLVMLinkModules2(Ref, Ref) -> c_int;
        fn LLVMLookupIntrinsicID(*const u8, usize) -> c_uint;
        fn LLVMMDNodeInContext2(Ref, *const Ref, usize) -> Ref;
        fn LLVMMDStringInContext2(Ref, *const u8, usize) -> Ref;
        fn LLVMMetadataAsValue(Ref, Ref) -> Ref;
        fn LLVMMetadataReplaceAllUsesWith(Ref, Ref);
        fn LLVMMoveBasicBlockAfter(Ref, Ref);
        fn LLVMModuleCreateWithNameInContext(Text, Ref) -> Ref;
        fn LLVMOffsetOfElement(Ref, Ref, c_uint) -> u64;
        fn LLVMParseIRInContext(Ref, Ref, *mut Ref, *mut *mut c_char) -> c_int;
        fn LLVMPassBuilderOptionsSetSLPVectorization(Ref, c_int);
        fn LLVMPointerTypeInContext(Ref, c_uint) -> Ref;
        fn LLVMPositionBuilderAtEnd(Ref, Ref);
        fn LLVMPositionBuilderBefore(Ref, Ref);
        fn LLVMPrintModuleToString(Ref) -> *mut c_char;
        fn LLVMPrintTypeToString(Ref) -> *mut c_char;
        fn LLVMRemoveCallSiteEnumAttribute(Ref, c_uint, c_uint);
        fn LLVMRemoveEnumAttributeAtIndex(Ref, c_uint, c_uint);
        fn LLVMRemoveStringAttributeAtIndex(Ref, c_uint, *const u8, c_uint);
        fn LLVMReplaceAllUsesWith(Ref, Ref);
        fn LLVMRunPasses(Ref, Text, Ref, Ref) -> Ref;
        fn LLVMRunPassesOnFunction(Ref, Text, Ref, Ref) -> Ref;
        fn LLVMSetAlignment(Ref, c_uint);
        fn LLVMSetAtomicSyncScopeID(Ref, c_uint);
        fn LLVMSetCurrentDebugLocation2(Ref, Ref);
        fn LLVMSetExternallyInitialized(Ref, c_int);
        fn LLVMSetFunctionCallConv(Ref, c_uint);
        fn LLVMSetGlobalConstant(Ref, c_int);
        fn LLVMSetInitializer(Ref, Ref);
        fn LLVMSetLinkage(Ref, c_uint);
        fn LLVMSetMetadata(Ref, c_uint, Ref);
        fn LLVMSetModuleDataLayout(Ref, Ref);
        fn LLVMSetOperand(Ref, c_uint, Ref);
        fn LLVMSetOrdering(Ref, c_uint);
        fn LLVMSetSubprogram(Ref, Ref);
        fn LLVMSetSuccessor(Ref, c_uint, Ref);
        fn LLVMSetTailCall(Ref, c_int);
        fn LLVMSetTarget(Ref, Text);
        fn LLVMSetValueName2(Ref, *const u8, usize);
        fn LLVMSetVisibility(Ref, c_uint);
        fn LLVMSetVolatile(Ref, c_int);
        fn LLVMStripModuleDebugInfo(Ref) -> c_int;
        fn LLVMTargetMachineEmitToMemoryBuffer(Ref, Ref, c_uint, *mut *mut c_char, *mut Ref) -> c_int;
        fn LLVMTemporaryMDNode(Ref, *const Ref, usize) -> Ref;
        fn LLVMTypeIsSized(Ref) -> c_int;
        fn LLVMTypeOf(Ref) -> Ref;
        fn LLVMValueAsMetadata(Ref) -> Ref;
        fn LLVMVectorType(Ref, c_uint) -> Ref;
        fn LLVMVerifyModule(Ref, c_uint, *mut *mut c_char) -> c_int;
        fn LLVMVoidTypeInContext(Ref) -> Ref;
        fn LLVMWriteBitcodeToMemoryBuffer(Ref) -> Ref;
    }
}

/// Calls a C function of a module's table. The caller has checked the kinds of the arguments.
macro_rules! llvm {
    ($module:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let function = $module.api.$function;
        // SAFETY: every reference comes from a handle that borrows the module, so it is alive,
        // and the handle's type or the caller's check gives it the kind that the function takes.
        #[allow(unused_unsafe)]
        unsafe { function($($argument),*) }
    }};
}
pub(crate) use llvm;

/// The index of a function's own attributes.
pub(crate) const FUNCTION_INDEX: c_uint = c_uint::MAX;
pub(crate) const NO_NAME: Text = c"".as_ptr();

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text).expect("LLVM names hold no zero byte")
}

/// Copies and frees a message.
///
/// # Safety
/// `message` is null, or a C string that `dispose` frees.
pub(crate) unsafe fn take_message(
    message: *mut c_char,
    dispose: unsafe extern "C" fn(*mut c_char),
) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: the caller's contract.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        dispose(message);
        text
    }
}

/// The elements of one of LLVM's linked lists.
pub(crate) fn list(first: Ref, next: impl Fn(Ref) -> Ref) -> impl Iterator<Item = Ref> {
    let some = |raw: Ref| (!raw.is_null()).then_some(raw);
    std::iter::successors(some(first), move |&raw| some(next(raw)))
}

/// Declares a copyable reference into a module, compared by identity.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'m> {
            pub(super) module: &'m super::Module,
            pub(super) raw: super::api::Ref,
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.raw == other.raw
            }
        }

        impl Eq for $name<'_> {}

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.raw.hash(state);
            }
        }
    };
}
pub(crate) use handle;
