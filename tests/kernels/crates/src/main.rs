//! Takes seeds, and prints a line for each kernel: its name, and what the host makes of each seed.

fn main() -> Result<(), std::num::ParseIntError> {
    let seeds: Vec<u64> =
        std::env::args().skip(1).map(|it| it.parse()).collect::<Result<_, _>>()?;
    for (name, case) in crates_kernels::CASES.concat() {
        let results = Vec::from_iter(seeds.iter().map(|&seed| case(seed).to_string()));
        println!("{name} {}", results.join(" "));
    }
    Ok(())
}
