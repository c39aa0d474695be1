//! Builds the kernels, as any user of Wavesmith does.

fn main() -> Result<(), wavesmith_builder::Error> {
    let builder = wavesmith_builder::Builder::for_dependency("wavesmith-nn-kernels").shared();
    if cfg!(feature = "verifiable") { builder.verifiable() } else { builder }.build()?;
    Ok(())
}
