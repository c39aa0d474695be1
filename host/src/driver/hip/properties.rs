//! Reading `hipDeviceProp_t`, whose layout depends on the release.

use super::library::Runtime;
use super::sys::PropertyBuffer;
use crate::{Arch, Backend, Error, Properties, Result};
use bytemuck::{Pod, Zeroable};

/// The size of the structure's strings.
const TEXT_BYTES: usize = 256;

pub(super) fn read(runtime: &Runtime, index: usize) -> Result<Properties> {
    let (layout, mut buffer) = (runtime.layout, PropertyBuffer::zeroed());
    // SAFETY: the buffer is aligned, and larger than any layout.
    let code = unsafe { (runtime.get_properties)(buffer.as_mut_ptr().cast(), index as _) };
    runtime.library.check(layout.symbol, code)?;
    let bytes = bytemuck::bytes_of(&buffer);
    let (name, target) = (text(bytes, layout.name), text(bytes, layout.gcnArchName));
    let arch: Arch = target.parse().map_err(|_| {
        let known: Vec<_> = Arch::known().map(Arch::name).collect();
        Error::NoDevice(format!(
            "HIP device {index}, {name}, is a {target}, and Wavesmith supports {}; choose another \
             with WAVESMITH_DEVICE=hip:INDEX, or set WAVESMITH_DEVICE=sim to simulate",
            known.join(", ")
        ))
    })?;
    let lds_bytes = field::<u64>(bytes, layout.sharedMemPerBlock).min(arch.lds_bytes().into());
    Ok(Properties {
        backend: Backend::Hip,
        index,
        name,
        arch,
        target,
        compute_units: field(bytes, layout.multiProcessorCount),
        memory_bytes: field(bytes, layout.totalGlobalMem),
        lds_bytes: lds_bytes as u32,
        max_workgroup_size: field(bytes, layout.maxThreadsPerBlock),
    })
}

fn field<T: Pod>(bytes: &[u8], offset: usize) -> T {
    bytemuck::pod_read_unaligned(&bytes[offset..][..size_of::<T>()])
}

fn text(bytes: &[u8], offset: usize) -> String {
    let field = &bytes[offset..][..TEXT_BYTES];
    String::from_utf8_lossy(field.split(|&byte| byte == 0).next().unwrap_or(field)).into_owned()
}
