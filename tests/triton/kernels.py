"""Triton kernels, written as Triton's users write them."""

import triton
import triton.language as tl


@triton.jit
def softmax(x, y, columns, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    places = tl.program_id(0) * columns + at
    row = tl.load(x + places, at < columns, -float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(y + places, powers / tl.sum(powers, 0), at < columns)


@triton.jit
def layer_norm(x, weights, biases, y, columns, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    inside, places = at < columns, tl.program_id(0) * columns + at
    row = tl.load(x + places, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row, 0) / columns, 0.0)
    normal = centred * tl.rsqrt(tl.sum(centred * centred, 0) / columns + 1e-5)
    result = normal * tl.load(weights + at, inside) + tl.load(biases + at, inside)
    tl.store(y + places, result, inside)


@triton.jit
def multiply(a, b, c, m, n, k, TILE: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr):
    rows = (tl.program_id(0) * TILE + tl.arange(0, TILE))[:, None]
    columns = (tl.program_id(1) * TILE + tl.arange(0, TILE))[None, :]
    sums = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for first in range(0, k, DEPTH):
        deep = first + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + deep[None, :], rows < m)
        right = tl.load(b + deep[:, None] * n + columns, columns < n)
        sums = tl.dot(left, right, sums, input_precision=PRECISION, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * n + columns, sums, (rows < m) & (columns < n))


@triton.jit
def multiply_scaled(a, a_scales, b, b_scales, c, SIDE: tl.constexpr, DEPTH: tl.constexpr):
    """An 8-bit A times a 4-bit B, with a power of two for each 32 elements."""
    side, blocks = tl.arange(0, SIDE), tl.arange(0, DEPTH // 32)
    left = tl.load(a + side[:, None] * DEPTH + tl.arange(0, DEPTH)[None, :])
    right = tl.load(b + tl.arange(0, DEPTH // 2)[:, None] * SIDE + side[None, :])
    scales = side[:, None] * (DEPTH // 32) + blocks[None, :]
    of_left, of_right = tl.load(a_scales + scales), tl.load(b_scales + scales)
    product = tl.dot_scaled(left, of_left, "e4m3", right, of_right, "e2m1")
    tl.store(c + side[:, None] * SIDE + side[None, :], product)


@triton.jit
def attention(q, k, v, out, length, scale, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    """Causal, with the softmax kept up to date as the keys go by."""
    head = tl.program_id(1) * length * WIDTH
    rows, across = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), tl.arange(0, WIDTH)
    queries = tl.load(q + head + rows[:, None] * WIDTH + across[None, :])
    top = tl.full((BLOCK,), -float("inf"), tl.float32)
    total, sums = tl.zeros((BLOCK,), tl.float32), tl.zeros((BLOCK, WIDTH), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * BLOCK, BLOCK):
        others = first + tl.arange(0, BLOCK)
        scores = tl.dot(queries, tl.load(k + head + others[None, :] * WIDTH + across[:, None]))
        scores = tl.where(others[None, :] <= rows[:, None], scores * scale, -float("inf"))
        new_top = tl.maximum(top, tl.max(scores, 1))
        powers, shrink = tl.exp(scores - new_top[:, None]), tl.exp(top - new_top)
        values = tl.load(v + head + others[:, None] * WIDTH + across[None, :])
        sums = sums * shrink[:, None] + tl.dot(powers.to(values.dtype), values)
        top, total = new_top, total * shrink + tl.sum(powers, 1)
    tl.store(out + head + rows[:, None] * WIDTH + across[None, :], sums / total[:, None])


@triton.jit
def cast(x, y, ROUNDING: tl.constexpr, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + places, tl.load(x + places).to(y.dtype.element_ty, fp_downcast_rounding=ROUNDING))


@triton.jit
def show(x, BLOCK: tl.constexpr):
    tl.device_print("value", tl.load(x + tl.arange(0, BLOCK)))
