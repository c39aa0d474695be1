//! Builds the kernels for `include_kernels!`.

fn main() -> Result<(), wavesmith_builder::Error> {
    wavesmith_builder::Builder::for_dependency("demo-kernels").build()?;
    Ok(())
}
