//! Typed access to the statics that a kernel crate declares.

use super::Module;
use crate::{Buffer, Error, Result};
use wavesmith_device::statics::Static;

impl Module {
    /// # Safety
    /// The caller holds `statics` exclusively for as long as it uses the result.
    unsafe fn bytes_of<S: Static>(&self, variable: &S) -> Result<Buffer<u8>> {
        let (name, size) = (variable.symbol(), size_of::<S::Value>());
        // SAFETY: such a static is mutable and takes any bytes, and the lock keeps others out.
        let bytes = unsafe { self.global::<u8>(name)? };
        if bytes.len() != size {
            return Err(Error::Invalid(format!(
                "`{name}` has {} bytes in the module and {size} on the host; build both from the \
                 same source, with a type that does not depend on the wave size",
                bytes.len()
            )));
        }
        Ok(bytes)
    }

    /// The value of a static that [`wavesmith_device::statics!`] declared, once the launches so
    /// far have finished.
    ///
    /// ```
    /// wavesmith_device::statics! { static STEPS: Global<u32> = 0; }
    ///
    /// fn take_steps(module: &wavesmith::Module) -> wavesmith::Result<u32> {
    ///     let steps = module.read(&STEPS)?;
    ///     module.write(&STEPS, &0)?;
    ///     Ok(steps)
    /// }
    /// ```
    #[doc(alias = "hipMemcpyFromSymbol")]
    pub fn read<S: Static>(&self, variable: &S) -> Result<S::Value> {
        let _alone = self.loaded.statics.write();
        let mut value = bytemuck::Zeroable::zeroed();
        // SAFETY: the lock is held.
        unsafe { self.bytes_of(variable)? }.copy_to_host(bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }

    /// Sets such a static, after the launches so far and before all later ones.
    #[doc(alias = "hipMemcpyToSymbol")]
    pub fn write<S: Static>(&self, variable: &S, value: &S::Value) -> Result<()> {
        let _alone = self.loaded.statics.write();
        // SAFETY: the lock is held.
        unsafe { self.bytes_of(variable)? }.copy_from_host(bytemuck::bytes_of(value))
    }
}
