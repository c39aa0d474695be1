use super::api::{Api, NO_NAME, Ref, c_string, list, llvm, take_message};
use super::{Function, Global, Linkage, Type, abort};
use crate::Toolchain;
use crate::error::{Error, Result};
use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{CString, c_char};
use std::ptr::null_mut;

const AGGRESSIVE: u32 = 3;
const POSITION_INDEPENDENT: u32 = 2;
const RETURN_STATUS: u32 = 2;
const EXTERNAL: u32 = 0;
const LINK_ONCE: u32 = 3;
const ASSEMBLY: u32 = 0;

/// How much of a bitcode file to link in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Import {
    /// All of it.
    Everything,
    /// Only what the module already refers to. The rest is not even read.
    Needed,
}

/// Collects LLVM's errors, which would otherwise end the process.
struct Diagnostics {
    api: &'static Api,
    errors: RefCell<Vec<String>>,
}

extern "C" fn collect(info: Ref, diagnostics: Ref) {
    // SAFETY: this is the box that was registered with the handler, and it outlives the context.
    let diagnostics = unsafe { &*diagnostics.cast::<Diagnostics>() };
    if llvm!(diagnostics, LLVMGetDiagInfoSeverity(info)) == 0 {
        let message = llvm!(diagnostics, LLVMGetDiagInfoDescription(info));
        // SAFETY: the description is ours to free.
        let message = unsafe { take_message(message, diagnostics.api.LLVMDisposeMessage) };
        diagnostics.errors.borrow_mut().push(message);
    }
}

/// An LLVM module, with a context and a target machine of its own.
pub struct Module {
    pub(super) api: &'static Api,
    pub(super) context: Ref,
    pub(super) raw: Ref,
    pub(super) discarded: RefCell<HashSet<Ref>>,
    machine: Ref,
    triple: CString,
    processor: CString,
    diagnostics: std::rc::Rc<Diagnostics>,
}

impl Module {
    /// An empty module for a target triple and one of its processors.
    pub fn new(toolchain: &Toolchain, triple: &str, processor: &str) -> Result<Self> {
        Self::empty(Api::get(toolchain)?, c_string(triple), c_string(processor))
    }

    fn empty(api: &'static Api, triple: CString, processor: CString) -> Result<Self> {
        let diagnostics = std::rc::Rc::new(Diagnostics { api, errors: RefCell::default() });
        let (mut target, mut message) = (null_mut(), null_mut());
        if llvm!(diagnostics, LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message))
            != 0
        {
            // SAFETY: the message is ours to free.
            return Err(Error::Llvm(unsafe { take_message(message, api.LLVMDisposeMessage) }));
        }
        let machine = llvm!(
            diagnostics,
            LLVMCreateTargetMachine(
                target,
                triple.as_ptr(),
                processor.as_ptr(),
                NO_NAME,
                AGGRESSIVE,
                POSITION_INDEPENDENT,
                0
            )
        );
        let context = llvm!(diagnostics, LLVMContextCreate());
        let sink = std::rc::Rc::as_ptr(&diagnostics).cast_mut().cast();
        llvm!(diagnostics, LLVMContextSetDiagnosticHandler(context, collect, sink));
        let raw =
            llvm!(diagnostics, LLVMModuleCreateWithNameInContext(c"kernels".as_ptr(), context));
        let discarded = RefCell::default();
        let module = Self { api, context, raw, discarded, machine, triple, processor, diagnostics };
        module.set_target(raw);
        Ok(module)
    }

    /// Whether it is for this target triple.
    pub fn is_for(&self, triple: &str) -> bool {
        self.triple.as_bytes() == triple.as_bytes()
    }

    fn set_target(&self, module: Ref) {
        llvm!(self, LLVMSetTarget(module, self.triple.as_ptr()));
        let layout = llvm!(self, LLVMCreateTargetDataLayout(self.machine));
        llvm!(self, LLVMSetModuleDataLayout(module, layout));
        llvm!(self, LLVMDisposeTargetData(layout));
    }

    pub(super) fn message(&self, message: *mut c_char) -> String {
        // SAFETY: callers pass what an LLVM function has just given them to free.
        unsafe { take_message(message, self.api.LLVMDisposeMessage) }
    }

    fn check(&self, failed: bool) -> Result<()> {
        let errors = self.diagnostics.errors.take();
        if failed || !errors.is_empty() { Err(Error::Llvm(errors.join("\n"))) } else { Ok(()) }
    }

    /// Runs a part of LLVM that may abort or crash. If it does, the module is empty afterwards.
    pub(super) fn guarded<T>(&mut self, mut work: impl FnMut(&Self) -> T) -> Result<T> {
        // SAFETY: all that `work` can leave half changed is this context, which is then never
        // used or freed.
        let last_words = match unsafe { abort::catch(self.api, || work(self)) } {
            Ok(result) => return Ok(result),
            Err(last_words) => last_words,
        };
        let mut errors = self.diagnostics.errors.take();
        errors.push(last_words);
        let empty = Self::empty(self.api, self.triple.clone(), self.processor.clone());
        std::mem::forget(std::mem::replace(self, empty.expect("the target was known before")));
        Err(Error::Aborted(errors.join("\n")))
    }

    fn buffer(&self, bytes: &[u8]) -> Ref {
        llvm!(self, LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr(), bytes.len(), NO_NAME))
    }

    fn link(&mut self, other: Ref) -> Result<()> {
        self.erase_discarded();
        self.set_target(other);
        let failed = self.guarded(|it| llvm!(it, LLVMLinkModules2(it.raw, other)))?;
        self.check(failed != 0)
    }

    /// Links in a bitcode file that the toolchain wrote.
    pub fn link_bitcode(&mut self, bitcode: &[u8], import: Import) -> Result<()> {
        let (buffer, mut other) = (self.buffer(bitcode), null_mut());
        self.check(
            llvm!(self, LLVMGetBitcodeModuleInContext2(self.context, buffer, &mut other)) != 0,
        )?;
        if import == Import::Needed {
            // The linker takes a link-once definition only when something refers to it.
            for raw in self.functions_of(other).chain(self.globals_of(other)) {
                if llvm!(self, LLVMIsDeclaration(raw)) == 0
                    && llvm!(self, LLVMGetLinkage(raw)) == EXTERNAL
                {
                    llvm!(self, LLVMSetLinkage(raw, LINK_ONCE));
                }
            }
        }
        self.link(other)
    }

    /// Links in a module written as text.
    pub fn link_text(&mut self, text: &str) -> Result<()> {
        let (buffer, mut other, mut message) =
            (self.buffer(text.as_bytes()), null_mut(), null_mut());
        let parse = |it: &Self| {
            llvm!(it, LLVMParseIRInContext(it.context, buffer, &mut other, &mut message))
        };
        if self.guarded(parse)? != 0 {
            return Err(Error::Llvm(self.message(message)));
        }
        self.link(other)
    }

    fn erase_discarded(&mut self) {
        let discarded = self.discarded.take();
        for &raw in &discarded {
            let poison = llvm!(self, LLVMTypeOf(raw));
            if !(Type { module: self, raw: poison }).is_void() {
                llvm!(self, LLVMReplaceAllUsesWith(raw, llvm!(self, LLVMGetPoison(poison))));
            }
        }
        for raw in discarded {
            llvm!(self, LLVMInstructionEraseFromParent(raw));
        }
    }

    fn verify(&mut self) -> Result<()> {
        self.erase_discarded();
        let mut message = null_mut();
        let verify = |it: &Self| llvm!(it, LLVMVerifyModule(it.raw, RETURN_STATUS, &mut message));
        let broken = self.guarded(verify)? != 0;
        let message = self.message(message);
        if broken { Err(Error::Llvm(message)) } else { Ok(()) }
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub fn run_passes(&mut self, pipeline: &str) -> Result<()> {
        self.run_passes_for(pipeline, self.machine)
    }

    /// Runs a pipeline that knows nothing of the target, not even that its branches diverge.
    pub fn run_generic_passes(&mut self, pipeline: &str) -> Result<()> {
        self.run_passes_for(pipeline, null_mut())
    }

    /// Runs a pipeline of function passes on just the functions of these names.
    pub fn run_passes_on(&mut self, names: &[String], pipeline: &str) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        self.verify()?;
        names.iter().try_for_each(|name| {
            self.run_pipeline(pipeline, |it, pipeline, options| match it.function(name) {
                Some(function) if !function.is_declaration() => {
                    llvm!(it, LLVMRunPassesOnFunction(function.raw, pipeline, it.machine, options))
                }
                _ => null_mut(),
            })
        })
    }

    fn run_passes_for(&mut self, pipeline: &str, machine: Ref) -> Result<()> {
        self.verify()?;
        self.run_pipeline(pipeline, |it, pipeline, options| {
            llvm!(it, LLVMRunPasses(it.raw, pipeline, machine, options))
        })
    }

    fn run_pipeline(
        &mut self,
        pipeline: &str,
        run: impl Fn(&Self, *const c_char, Ref) -> Ref,
    ) -> Result<()> {
        let (pipeline, options) = (c_string(pipeline), llvm!(self, LLVMCreatePassBuilderOptions()));
        // Pairs of 16-bit operations become packed instructions this way.
        llvm!(self, LLVMPassBuilderOptionsSetSLPVectorization(options, 1));
        let error = self.guarded(|it| run(it, pipeline.as_ptr(), options));
        llvm!(self, LLVMDisposePassBuilderOptions(options));
        let error = error?;
        if !error.is_null() {
            let message = llvm!(self, LLVMGetErrorMessage(error));
            // SAFETY: the message is ours to free.
            return Err(Error::Llvm(unsafe {
                take_message(message, self.api.LLVMDisposeErrorMessage)
            }));
        }
        self.check(false)
    }

    /// The module as bitcode.
    pub fn to_bitcode(&mut self) -> Result<Vec<u8>> {
        self.verify()?;
        Ok(self.take_buffer(llvm!(self, LLVMWriteBitcodeToMemoryBuffer(self.raw))))
    }

    /// The module as the target's assembly language, with no debug information.
    pub fn into_assembly(mut self) -> Result<Vec<u8>> {
        self.verify()?;
        llvm!(self, LLVMStripModuleDebugInfo(self.raw));
        let (machine, mut message, mut buffer) = (self.machine, null_mut(), null_mut());
        let failed = self.guarded(|it| {
            let (message, buffer) = (&mut message, &mut buffer);
            llvm!(
                it,
                LLVMTargetMachineEmitToMemoryBuffer(machine, it.raw, ASSEMBLY, message, buffer)
            )
        })?;
        let assembly = self.take_buffer(buffer);
        if failed != 0 {
            return Err(Error::Llvm(self.message(message)));
        }
        self.check(false).map(|()| assembly)
    }

    fn take_buffer(&self, buffer: Ref) -> Vec<u8> {
        let (start, len) =
            (llvm!(self, LLVMGetBufferStart(buffer)), llvm!(self, LLVMGetBufferSize(buffer)));
        // SAFETY: the buffer holds `len` bytes until it is disposed of below.
        let bytes = unsafe { std::slice::from_raw_parts(start, len) }.to_vec();
        llvm!(self, LLVMDisposeMemoryBuffer(buffer));
        bytes
    }

    /// The module as text.
    pub fn to_text(&mut self) -> String {
        self.erase_discarded();
        self.message(llvm!(self, LLVMPrintModuleToString(self.raw)))
    }

    fn functions_of(&self, module: Ref) -> impl Iterator<Item = Ref> {
        list(llvm!(self, LLVMGetFirstFunction(module)), |raw| llvm!(self, LLVMGetNextFunction(raw)))
    }

    fn globals_of(&self, module: Ref) -> impl Iterator<Item = Ref> {
        list(llvm!(self, LLVMGetFirstGlobal(module)), |raw| llvm!(self, LLVMGetNextGlobal(raw)))
    }

    /// Its functions, declared or defined.
    pub fn functions(&self) -> Vec<Function<'_>> {
        self.functions_of(self.raw).map(|raw| Function { module: self, raw }).collect()
    }

    /// Its global variables.
    pub fn globals(&self) -> Vec<Global<'_>> {
        self.globals_of(self.raw).map(|raw| Global { module: self, raw }).collect()
    }

    /// The function of that name.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        let raw = llvm!(self, LLVMGetNamedFunctionWithLength(self.raw, name.as_ptr(), name.len()));
        (!raw.is_null()).then_some(Function { module: self, raw })
    }

    /// The function of that name, declared with this signature if there is none.
    pub fn declare(&self, name: &str, result: Type<'_>, parameters: &[Type<'_>]) -> Function<'_> {
        self.function(name).unwrap_or_else(|| {
            let (name, signature) = (c_string(name), self.signature(result, parameters));
            Function {
                module: self,
                raw: llvm!(self, LLVMAddFunction(self.raw, name.as_ptr(), signature)),
            }
        })
    }

    pub(super) fn signature(&self, result: Type<'_>, parameters: &[Type<'_>]) -> Ref {
        let parameters: Vec<_> = parameters.iter().map(|ty| self.own(ty.module, ty.raw)).collect();
        let result = self.own(result.module, result.raw);
        llvm!(self, LLVMFunctionType(result, parameters.as_ptr(), parameters.len() as u32, 0))
    }

    /// Defines uninitialised bytes in an address space, whose contents the optimiser cannot assume.
    pub fn add_storage(
        &self,
        name: &str,
        bytes: u64,
        align: u32,
        address_space: u32,
    ) -> Global<'_> {
        assert!(align.is_power_of_two());
        let (name, ty) = (c_string(name), llvm!(self, LLVMArrayType2(self.int_type(8).raw, bytes)));
        let raw =
            llvm!(self, LLVMAddGlobalInAddressSpace(self.raw, ty, name.as_ptr(), address_space));
        llvm!(self, LLVMSetInitializer(raw, llvm!(self, LLVMGetPoison(ty))));
        llvm!(self, LLVMSetAlignment(raw, align));
        let global = Global { module: self, raw };
        global.set_linkage(Linkage::Hidden);
        global
    }

    /// A handle's reference, once it is known to belong to this module.
    pub(super) fn own(&self, owner: &Self, raw: Ref) -> Ref {
        assert!(std::ptr::eq(self, owner), "the handle belongs to another module");
        raw
    }

    pub(super) fn attribute_kind(&self, name: &str) -> u32 {
        let kind = llvm!(self, LLVMGetEnumAttributeKindForName(name.as_ptr(), name.len()));
        assert!(kind != 0, "`{name}` is not an attribute");
        kind
    }

    pub(super) fn attribute(&self, name: &str) -> Ref {
        llvm!(self, LLVMCreateEnumAttribute(self.context, self.attribute_kind(name), 0))
    }

    pub(super) fn sync_scope(&self, name: &str) -> u32 {
        llvm!(self, LLVMGetSyncScopeID(self.context, name.as_ptr(), name.len()))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // The context owns the module.
        llvm!(self, LLVMContextDispose(self.context));
        llvm!(self, LLVMDisposeTargetMachine(self.machine));
    }
}
