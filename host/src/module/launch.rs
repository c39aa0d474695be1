//! Checking a launch and queueing it. A typed launch that succeeds allocates nothing.

use crate::driver::Command;
use crate::launch::{Entry, Pack, expect_size};
use crate::transfer::{access_of, check_device};
use crate::{Argument, Error, Grid, Launcher, Module, Result};
use smallvec::SmallVec;
use std::borrow::Cow;
use wavesmith_device::abi::Context;
use wavesmith_device::launch::{self as typed, KernelId};

/// The arguments of one launch, aligned. They are on the stack up to HIP's own limit of 4 KiB.
type Segment = SmallVec<[u128; 256]>;

impl Module {
    fn entry(&self, kernel: &str) -> Result<&Entry> {
        match self.loaded.entries.get(kernel) {
            Some(entry) => Ok(entry),
            None => {
                Err(self.object().kernel(kernel).expect_err("every kernel has an entry").into())
            }
        }
    }

    fn size_in(&self, entry: Option<&Entry>, name: &str) -> Option<usize> {
        let (object, signature) = (self.object(), entry.and_then(|it| it.signature.as_ref()));
        object.manifest()?.size(object.arch(), signature, name)?.try_into().ok()
    }

    /// # Safety
    /// The kernel must be sound to run with these arguments and this grid.
    unsafe fn dispatch(
        &self,
        kernel: &str,
        entry: &Entry,
        grid: Grid,
        arguments: &[impl Pack],
    ) -> Result<()> {
        let refuse = |problem| Error::Launch { kernel: kernel.into(), problem };
        if self.stream.device() != self.device() {
            let (theirs, ours) = (self.stream.device(), self.device());
            return Err(refuse(format!(
                "the module is on {ours} and the stream on another device, {theirs}; \
                 load the kernels there too"
            )));
        }
        let (expected, given) = (entry.slots.len(), arguments.len());
        if expected != given {
            return Err(refuse(format!("it takes {expected} arguments, but was given {given}")));
        }
        let mut words = Segment::new();
        words.resize(entry.segment_bytes.div_ceil(size_of::<u128>()), 0);
        let segment = &mut bytemuck::cast_slice_mut(&mut words)[..entry.segment_bytes];
        for (index, (argument, slot)) in arguments.iter().zip(&entry.slots).enumerate() {
            let blame = |problem| refuse(format!("{} {problem}", entry.argument_name(index)));
            if let Some(memory) = argument.memory() {
                check_device(access_of(memory), &self.stream).map_err(blame)?;
            }
            argument.pack(entry, index, &mut segment[slot.bytes.clone()]).map_err(blame)?;
        }
        let Some(shape) = entry.limits.shape(grid).map_err(refuse)? else { return Ok(()) };
        if let Some(slot) = entry.context.clone().map(|bytes| &mut segment[bytes]) {
            let (record, tag) = (self.stream.queue().record().address(), entry.tag);
            let context = Context { record, tag, dynamic_lds_bytes: shape.dynamic_lds_bytes };
            expect_size(slot, size_of::<Context>())
                .map_err(|it| refuse(format!("its context {it}")))?;
            slot.copy_from_slice(bytemuck::bytes_of(&context));
        }
        let program = Cow::Borrowed(&self.loaded.program);
        let command = Command::Launch {
            program,
            kernel: entry.index,
            shape,
            arguments: Cow::Borrowed(segment),
        };
        let buffers = arguments.iter().filter_map(Pack::memory).filter_map(access_of);
        let _statics = self.loaded.statics.read();
        // SAFETY: the buffers are borrowed and on this device; the rest is the caller's contract.
        unsafe {
            self.stream.enqueue(command, buffers.chain([self.loaded.resource.whole_access(false)]))
        }
    }

    /// Queues any kernel by its name in the code object. The arguments are checked in count and
    /// size against its metadata, and the grid against its launch bounds.
    ///
    /// ```
    /// # use wavesmith::{Argument, Buffer, Grid, Module};
    /// // extern "C" __global__ void scale(float a, float *x, unsigned n)
    /// fn scale(module: &Module, a: f32, x: &mut Buffer<f32>) -> wavesmith::Result<()> {
    ///     let (grid, n) = (Grid::covering(x.len()), x.len() as u32);
    ///     let arguments = [Argument::value(&a), Argument::memory_mut(x), Argument::value(&n)];
    ///     // SAFETY: the kernel touches only the first `n` elements, one for each work-item.
    ///     unsafe { module.launch_by_name("scale", grid, &arguments) }
    /// }
    /// ```
    ///
    /// # Safety
    /// The arguments must have the types that the kernel expects. It must stay within its buffers,
    /// write only those passed by [`Argument::memory_mut`], and leave valid elements in them.
    #[doc(alias("hipModuleLaunchKernel", "hipModuleGetFunction"))]
    pub unsafe fn launch_by_name(
        &self,
        kernel: &str,
        grid: Grid,
        arguments: &[Argument<'_>],
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.dispatch(kernel, self.entry(kernel)?, grid, arguments) }
    }
}

impl Launcher for Module {
    type Error = Error;

    unsafe fn launch(
        &self,
        kernel: KernelId,
        grid: Grid,
        arguments: &[typed::Argument<'_>],
    ) -> Result<()> {
        let entry = self.entry(kernel.name)?;
        let refuse = |problem| Error::Launch { kernel: kernel.name.into(), problem };
        entry.check_types(kernel, arguments).map_err(refuse)?;
        for &(name, planned) in arguments.iter().flat_map(typed::Argument::sizes) {
            if let Some(built) = self.size_in(Some(entry), name).filter(|&it| it != planned) {
                return Err(refuse(format!(
                    "it was built with a `{name}` of {built}, but planned with {planned}; plan for \
                     this module, and pass `Launcher::size` on from any launcher that wraps it"
                )));
            }
        }
        // SAFETY: it is the kernel that the arguments were made for.
        unsafe { self.dispatch(kernel.name, entry, grid, arguments) }
    }

    fn size(&self, kernel: Option<KernelId>, name: &str) -> Option<usize> {
        self.size_in(kernel.and_then(|kernel| self.loaded.entries.get(kernel.name)), name)
    }
}
