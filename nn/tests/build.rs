//! Builds the tests' own kernels.

fn main() -> Result<(), wavesmith_builder::Error> {
    wavesmith_builder::Builder::for_dependency("wavesmith-nn-test-kernels").build().map(drop)
}
