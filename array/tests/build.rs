//! Embeds the tests' own kernels, so that the test binary runs where there is no compiler.

fn main() -> Result<(), wavesmith_builder::Error> {
    wavesmith_builder::Builder::for_dependency("wavesmith-array-test-kernels").build().map(drop)
}
