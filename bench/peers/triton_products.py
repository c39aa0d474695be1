"""Compiles Triton's rivals for `bench products`, given an architecture and the name of a case.

Each configuration's code goes to the current folder. Its line gives the file, the kernel, the
workgroups, their size, their LDS and the number of arrays. Sizes are constants, which helps Triton.
"""

# Triton's decorator has no types.
# mypy: allow-untyped-decorators

import sys
from collections.abc import Iterator
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

# The tile's rows, columns and depth, and the waves.
PRODUCTS = [
    (256, 256, 64, 8),
    (256, 256, 32, 8),
    (256, 128, 64, 8),
    (256, 128, 32, 8),
    (128, 128, 64, 8),
    (128, 128, 64, 4),
    (128, 128, 32, 4),
]
# The queries and keys of a step, the waves, and the stages.
ATTENTIONS = [
    (256, 64, 8, 2),
    (128, 64, 4, 1),
    (128, 64, 4, 2),
    (128, 32, 8, 1),
    (64, 32, 4, 1),
]


@triton.jit
def by_die(count: tl.constexpr, dies: tl.constexpr) -> tl.tensor:
    return tl.program_id(0) % dies * (count // dies) + tl.program_id(0) // dies


@triton.jit
def product(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    side: tl.constexpr,
    is_transposed: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    depth: tl.constexpr,
    dies: tl.constexpr,
) -> None:
    index, band = by_die(side // rows * (side // columns), dies), 4 * (side // columns)
    down = (index // band * 4 + index % 4) * rows + tl.arange(0, rows)[:, None]
    across = index % band // 4 * columns + tl.arange(0, columns)[None, :]
    terms = tl.arange(0, depth)
    left = down * side + terms[None, :]
    right = across * side + terms[:, None] if is_transposed else terms[:, None] * side + across
    sums = tl.zeros((rows, columns), tl.float32)
    for _ in range(side // depth):
        sums = tl.dot(tl.load(a + left), tl.load(b + right), sums)
        a += depth
        b += depth if is_transposed else depth * side
    tl.store(out + down * side + across, sums.to(out.dtype.element_ty))


@triton.jit
def through_keys(
    state: tl.tuple,
    inputs: tl.tuple,
    start: tl.tensor,
    end: tl.tensor,
    head: tl.constexpr,
    keys: tl.constexpr,
    is_masked: tl.constexpr,
) -> tl.tuple:
    results, peak, total = state
    queries, places, k, v = inputs
    scale: tl.constexpr = 1.442695 / head**0.5
    for first in range(start, end, keys):
        seen = first + tl.arange(0, keys)
        scores = tl.dot(queries, tl.load(k + seen[None, :] * head + tl.arange(0, head)[:, None]))
        if is_masked:
            scores = tl.where(seen[None, :] <= places[:, None], scores, -1e30)
        new = tl.maximum(peak, tl.max(scores, 1) * scale)
        weights, shrink = tl.exp2(scores * scale - new[:, None]), tl.exp2(peak - new)
        values = tl.load(v + seen[:, None] * head + tl.arange(0, head)[None, :])
        results = tl.dot(weights.to(values.dtype), values, results * shrink[:, None])
        peak, total = new, total * shrink + tl.sum(weights, 1)
    return results, peak, total


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    heads: tl.constexpr,
    length: tl.constexpr,
    head: tl.constexpr,
    is_causal: tl.constexpr,
    rows: tl.constexpr,
    keys: tl.constexpr,
    dies: tl.constexpr,
) -> None:
    tiles: tl.constexpr = length // rows
    index = by_die(heads * tiles, dies)
    start, first = index // tiles * length * head, (tiles - 1 - index % tiles) * rows
    places = first + tl.arange(0, rows)
    own = start + places[:, None] * head + tl.arange(0, head)[None, :]
    inputs = tl.load(q + own), places, k + start, v + start
    zeros = tl.zeros((rows,), tl.float32)
    state = tl.zeros((rows, head), tl.float32), zeros - 1e30, zeros
    state = through_keys(state, inputs, 0, first if is_causal else length, head, keys, False)
    if is_causal:
        state = through_keys(state, inputs, first, first + rows, head, keys, True)
    tl.store(out + own, (state[0] * (1 / state[2])[:, None]).to(out.dtype.element_ty))


def configurations(case: str) -> Iterator[tuple[str, int, int, int, list[int]]]:
    """A name, the workgroups, waves and stages, and the kernel's constants but for the last."""
    kind, _, sizes, variant = case.split("-")
    batch, heads, length, head = map(int, sizes.split("x"))
    for rows, columns, depth, waves in PRODUCTS if kind == "product" else []:
        constants = [length, variant == "nt", rows, columns, depth]
        tiles = length // rows * (length // columns)
        yield f"{rows}x{columns}x{depth}/{waves}", tiles, waves, 2, constants
    for rows, keys, waves, stages in ATTENTIONS if kind == "attention" else []:
        constants = [batch * heads, length, head, variant == "causal", rows, keys]
        tiles = batch * heads * length // rows
        yield f"{rows}x{keys}x{stages}/{waves}", tiles, waves, stages, constants


def main(arch: str, case: str) -> None:
    kernel, arrays = (product, 3) if case.startswith("product") else (attention, 4)
    pointer = "*bf16" if "-bf16-" in case else "*fp16"
    lanes, dies = (64, 8) if arch.startswith("gfx9") else (32, 1)
    names = kernel.arg_names
    signature = dict.fromkeys(names, "constexpr") | dict.fromkeys(names[:arrays], pointer)
    facts = {(n,): [["tt.divisibility", 16], ["tt.pointer_range", 32]] for n in range(arrays)}
    for name, workgroups, waves, stages, constants in configurations(case):
        source = ASTSource(kernel, signature, dict(zip(names[arrays:], [*constants, dies])), facts)
        options = {"num_warps": waves, "num_stages": stages}
        if lanes == 64:
            options |= {"waves_per_eu": 2, "matrix_instr_nonkdim": 16 if kernel is product else 32}
            options |= {"kpack": 2 if arch == "gfx942" else 1}
        built = triton.compile(source, target=GPUTarget("hip", arch, lanes), options=options)
        if built.metadata.shared <= (160 if arch == "gfx950" else 64) << 10:
            file = name.replace("/", "-")
            Path(file).write_bytes(built.asm["hsaco"])
            print(
                file, built.metadata.name, workgroups, waves * lanes, built.metadata.shared, arrays
            )


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
