//! Keeps `docs/coming-from-hip.md` complete, and in step with the `#[doc(alias)]`s.

use std::path::Path;
use wavesmith_tests::repository;

const PAGE: &str = include_str!("../../../docs/coming-from-hip.md");

/// The names that a HIP programmer looks for first.
const NAMES: &str = "
    hipMalloc hipMallocManaged hipMallocAsync hipFree hipFreeAsync hipMemcpy hipMemcpyAsync
    hipMemset hipMemsetAsync hipHostMalloc hipHostFree hipDeviceSynchronize hipStreamSynchronize
    hipStreamCreate hipStreamDestroy hipEventCreate hipEventRecord hipEventSynchronize
    hipEventElapsedTime hipSetDevice hipGetDevice hipGetDeviceCount hipGetDeviceProperties
    hipLaunchKernelGGL hipGetLastError hipGetErrorString __device__ __shared__ __constant__
    __global__ __host__ __launch_bounds__ __restrict__ __shfl __shfl_down __shfl_up __shfl_xor
    __ballot __any __all __activemask __popc __popcll __ffs __ffsll __clz __syncthreads __syncwarp
    atomicAdd atomicCAS atomicMax atomicMin atomicExch threadIdx blockIdx blockDim gridDim warpSize";

/// What HIP programs are made of, as the page's first column spells it.
const CONSTRUCTS: &str = "
    Kernel, Launch, Atomic operation, Built-in variable, Texture access, Shared memory,
    Constant memory, Error handling, Device property, Barrier, Translation unit, Function, Call,
    Variable, Assignment, Binary operator, Unary operator, Conditional operator, Cast, Array access,
    Member access, Initialiser list, Designated initialiser, Struct, Type alias, `if`, `switch`,
    `case`, `for`, Range `for`, `while`, `do`, `break`, `continue`, `return`, `new`, `delete`,
    Preprocessor";

/// The last cell of the row whose first cell lists `entry`.
fn equivalent(entry: &str) -> &'static str {
    let rows = PAGE.lines().filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |"));
    let mut rows =
        rows.filter_map(|row| Some((row.split_once(" | ")?.0, row.rsplit_once(" | ")?.1)));
    let row = rows.find(|(first, _)| first.split(", ").any(|listed| listed == entry));
    row.unwrap_or_else(|| panic!("docs/coming-from-hip.md has no row for {entry}")).1
}

fn sources(folder: &Path) -> String {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(
            |path| {
                if path.is_dir() { sources(&path) } else { std::fs::read_to_string(path).unwrap() }
            },
        )
        .collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The names of the public items that have `name` as an alias.
fn aliased<'a>(source: &'a str, name: &str) -> Vec<&'a str> {
    let keywords = ["pub", "const", "unsafe", "fn", "struct", "enum", "type", "macro_rules"];
    let attributes = source.split("#[doc(alias").skip(1).filter_map(|rest| rest.split_once(")]"));
    let items = attributes.filter(|(names, _)| words(names).any(|alias| alias == name));
    let items = items.filter_map(|(_, after)| {
        after.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(['#', '/']))
    });
    let public = items.filter(|item| item.starts_with("pub ") || item.starts_with("macro_rules!"));
    public.filter_map(|item| words(item).find(|word| !keywords.contains(word))).collect()
}

#[test]
fn each_name_is_an_alias_of_the_item_that_the_page_gives() {
    let folders = ["device/src", "device/macros/src", "host/src"];
    let source = folders.map(|folder| sources(&repository(folder))).concat();
    assert_eq!(words(NAMES).count(), 58);
    for name in words(NAMES) {
        let (items, rust) = (aliased(&source, name), equivalent(&format!("`{name}`")));
        assert!(
            words(rust).any(|word| items.contains(&word)),
            "`{name}` is an alias of {items:?}, not of {rust}"
        );
    }
}

/// Without what rustfmt may add or move.
fn squeezed(code: &str) -> String {
    let code: String = code.split_whitespace().collect();
    code.replace(",)", ")").replace(",}", "}").replace(";}", "}")
}

/// Whether `source` has the code, in which `...` stands for anything.
fn has(source: &str, code: &str) -> bool {
    let code = squeezed(code);
    code.split("...").try_fold(source, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

#[test]
fn each_construct_has_an_equivalent_that_compiles() {
    let crate_root = include_str!("../../kernels/host/src/lib.rs");
    let compiled = squeezed(&[include_str!("constructs.rs"), crate_root].concat());
    assert!(!has(&compiled, "work_item::idx().x") && !has(&compiled, "loop { ... until }"));
    for construct in CONSTRUCTS.split(',').map(str::trim).chain(["Printing", "Template"]) {
        let pieces = Vec::from_iter(equivalent(construct).split('`').skip(1).step_by(2));
        assert!(!pieces.is_empty(), "{construct} has no Rust code");
        for code in pieces {
            assert!(has(&compiled, code), "`{code}` is not in constructs.rs");
        }
    }
}
