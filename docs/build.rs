//! Lists the pages, and builds the kernels that they embed.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    wavesmith_builder::Builder::for_dependency("my-kernels").build()?;
    let mut modules = String::new();
    let pages = fs::read_dir(".")?.map(|entry| entry.map(|entry| entry.path()));
    for page in pages.chain([Ok("../README.md".into())]) {
        let page = fs::canonicalize(page?)?;
        if let Some(name) = page.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) {
            // Only rustdoc hides such lines, and the pages are read as plain Markdown.
            if fs::read_to_string(&page)?.lines().skip(1).any(|line| line.starts_with("# ")) {
                return Err(format!("{} has a line that starts with `# `", page.display()).into());
            }
            let name = name.replace('-', "_").to_lowercase();
            modules += &format!("#[doc = include_str!({page:?})]\nmod {name} {{}}\n");
        }
    }
    println!("cargo::rerun-if-changed=.");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("pages.rs"), modules)?)
}
