//! Embeds the benchmarks' own operations, so that the program runs where there is no compiler.

fn main() -> Result<(), wavesmith_builder::Error> {
    wavesmith_builder::Builder::for_dependency("bench-operations").build().map(drop)
}
