//! Code objects on a device.

mod bundle;
mod kernels;
mod launch;
mod statics;

pub use kernels::Kernels;

use crate::driver::Program;
use crate::launch::Entry;
use crate::resource::{Backing, Resource};
use crate::sources::Registration;
use crate::{Buffer, CodeObject, Device, Element, Error, Result, Stream};
use parking_lot::RwLock;
use std::{collections::HashMap, fmt, sync::Arc};
use wavesmith_object::SymbolKind;

/// A code object that is loaded on a device, and the stream that its kernels are launched on.
///
/// It is the first argument of a launch: `saxpy(&module, grid, ...)`, or
/// `saxpy(&module.on(&stream), grid, ...)`. Clones are cheap. Dropping the last one waits for its
/// launches and unloads it.
#[derive(Clone)]
#[doc(alias("hipModule_t", "hipModuleUnload", "hipLaunchKernelGGL"))]
pub struct Module {
    pub(crate) loaded: Arc<Loaded>,
    pub(crate) stream: Stream,
}

pub(crate) struct Loaded {
    pub(crate) object: Arc<CodeObject>,
    pub(crate) program: Arc<dyn Program>,
    pub(crate) entries: HashMap<String, Entry>,
    pub(crate) resource: Arc<Resource>,
    /// Shared while a launch is queued, and held alone while the host uses a static.
    pub(crate) statics: RwLock<()>,
}

impl Device {
    /// Loads the code object for this device, or else that for its generic target. Its kernels run on the default stream.
    #[doc(alias = "hipModuleLoadData")]
    pub fn load(&self, kernels: &Kernels) -> Result<Module> {
        self.driver().prefer(&kernels.archs()?);
        // SAFETY: promised when `kernels` was made.
        unsafe { self.load_object(kernels.object_for(self.arch())?) }
    }

    /// Loads a `.hsaco` file from any compiler, or the fitting part of an offload bundle such as
    /// `hipcc --genco` writes.
    ///
    /// # Safety
    /// As for [`Self::load_object`].
    pub unsafe fn load_bytes(&self, bytes: &[u8]) -> Result<Module> {
        self.driver().prefer(&bundle::archs(bytes));
        let object = CodeObject::parse(bundle::select(bytes, self.properties())?)?;
        // SAFETY: the caller's contract.
        unsafe { self.load_object(object) }
    }

    /// Loads a code object that has already been read.
    ///
    /// # Safety
    /// The code object is trusted as a shared library is: its code must do what its metadata and
    /// its kernels' signatures say.
    pub unsafe fn load_object(&self, object: CodeObject) -> Result<Module> {
        self.driver().prefer(&[object.arch()]);
        let needed = self.arch();
        if !needed.runs(object.arch()) {
            let remedy = match object.manifest() {
                Some(_) => format!("--arch {needed}"),
                None => format!("--offload-arch={needed}"),
            };
            let (name, available) = ("the code object".into(), vec![object.arch().to_string()]);
            return Err(Error::NoCodeObject { name, needed, available, remedy });
        }
        let (object, stream) = (Arc::new(object), self.default_stream());
        let program = self.cache().with_room(|| self.driver().clone().load(&object))?;
        let registration = Registration::new(&object, &program);
        let entries = Entry::all(&object, registration.first_tag, self.properties());
        // SAFETY: the program was just loaded on this device.
        let resource = unsafe { Resource::new(stream.clone(), Backing::Module(registration)) };
        Ok(Module {
            loaded: Arc::new(Loaded {
                object,
                program,
                entries,
                resource,
                statics: RwLock::default(),
            }),
            stream,
        })
    }
}

impl Module {
    /// The same module, launching on `stream`.
    #[must_use]
    pub fn on(&self, stream: &Stream) -> Self {
        Self { loaded: self.loaded.clone(), stream: stream.clone() }
    }

    /// The stream that it launches on.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &Device {
        self.loaded.resource.home.device()
    }

    /// Its kernels, with their arguments and resources.
    pub fn object(&self) -> &CodeObject {
        &self.loaded.object
    }

    /// An exported static as a buffer, which keeps the module loaded. Every use of the buffer is
    /// ordered against the module's launches.
    ///
    /// # Safety
    /// The static must hold valid `T`s. It may be written only if kernels treat it as mutable, and
    /// only with values that they accept. While the buffer is in use on one thread, no other may
    /// launch from the module or use a second buffer of the same static.
    #[doc(alias = "hipModuleGetGlobal")]
    pub unsafe fn global<T: Element>(&self, name: &str) -> Result<Buffer<T>> {
        let symbols = self.object().image().symbols().iter();
        let mut statics = symbols.filter(|it| it.exported && it.kind == SymbolKind::Data);
        if !statics.any(|symbol| symbol.name == name) {
            return Err(Error::Invalid(format!(
                "the module exports no static named `{name}`; check its name and that it is exported"
            )));
        }
        let addresses = self.loaded.program.global(name)?;
        let (bytes, size) = ((addresses.end - addresses.start) as usize, size_of::<T>());
        if bytes.checked_rem(size) != Some(0) {
            return Err(Error::Invalid(format!(
                "`{name}` has {bytes} bytes, which is not a whole number of `{}`",
                std::any::type_name::<T>()
            )));
        }
        // SAFETY: the module's resource keeps the static alive; the rest is the caller's contract.
        unsafe { Buffer::from_parts(self.loaded.resource.clone(), addresses.start, bytes / size) }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (object, device) = (self.object(), self.device());
        f.debug_struct("Module").field("object", object).field("device", device).finish()
    }
}
