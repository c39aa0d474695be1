//! Builds the kernel crate for the GPU.

fn main() -> Result<(), wavesmith_builder::Error> {
    wavesmith_builder::Builder::for_dependency("heat-kernels").build()?;
    Ok(())
}
