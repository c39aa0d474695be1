"""Compiles Triton kernels with no GPU, runs them through HIP, and compares them with NumPy.

cargo wavesmith exec --arch ARCH --deny all -- python check.py ARCH [CASE...]
"""

import ctypes
import os
import sys
import tempfile
from functools import partial

import ml_dtypes as ml
import numpy as np
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import hip
import kernels

ARCH = sys.argv[1]
WAVE = 64 if ARCH.startswith("gfx9") else 32
FP8 = ml.float8_e4m3fnuz if ARCH == "gfx942" else ml.float8_e4m3fn
BF8 = ml.float8_e5m2fnuz if ARCH == "gfx942" else ml.float8_e5m2
TYPES = {
    "float32": "fp32",
    "float16": "fp16",
    "bfloat16": "bf16",
    "int8": "i8",
    "uint8": "u8",
    "int32": "i32",
    "float8_e4m3fn": "fp8e4nv",
    "float8_e4m3fnuz": "fp8e4b8",
    "float8_e5m2": "fp8e5",
    "float8_e5m2fnuz": "fp8e5b16",
}
RANDOM = np.random.default_rng(1)


def run(kernel, grid, *arguments, uses=(), **constants):
    """Specialises the kernel as Triton's own launcher would. Its code must hold `uses`."""
    signature, facts, values = dict.fromkeys(kernel.arg_names, "constexpr"), {}, []
    for n, (name, value) in enumerate(zip(kernel.arg_names, arguments)):
        if isinstance(value, np.ndarray):
            signature[name] = "*" + TYPES[value.dtype.name]
            facts[(n,)] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
        elif isinstance(value, int):
            signature[name] = "i32"
            facts[(n,)] = [] if value % 16 else [["tt.divisibility", 16]]
            value = ctypes.c_int32(value)
        else:
            signature[name], value = "fp32", ctypes.c_float(value)
        values.append(value)
    source = ASTSource(kernel, signature, constants, facts)
    built = triton.compile(source, target=GPUTarget("hip", ARCH, WAVE))
    assert all(name in built.asm["amdgcn"] for name in uses), f"{ARCH} uses not all of {uses}"
    about, scratch = built.metadata, [ctypes.c_void_p(), ctypes.c_void_p()]
    size = about.num_warps * WAVE
    hip.launch(built.asm["hsaco"], about.name, grid, size, about.shared, values + scratch)


def normal(kind, *shape):
    return RANDOM.standard_normal(shape).astype(kind)


def wide(array):
    return array.astype(np.float64)


def softmax_of(scores):
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def softmax(kind, error):
    x, y = normal(kind, 5, 777), np.zeros((5, 777), kind)
    run(kernels.softmax, [5], x, y, 777, BLOCK=1024)
    np.testing.assert_allclose(wide(y), softmax_of(wide(x)), rtol=error, atol=1e-7)


def layer_norm(kind, error):
    x, weights, biases = normal(kind, 5, 400), normal(kind, 400), normal(kind, 400)
    y, centred = np.zeros_like(x), wide(x) - wide(x).mean(1, keepdims=True)
    run(kernels.layer_norm, [5], x, weights, biases, y, 400, BLOCK=512)
    expected = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5) * weights + biases
    np.testing.assert_allclose(wide(y), expected, rtol=error, atol=error)


def multiply(kind, error, precision="ieee", uses=None):
    m, n, k = 100, 80, 256
    spread, output = (30, np.int32) if kind == np.int8 else (1, np.float32)
    a, b = ((normal(float, *shape) * spread).astype(kind) for shape in [(m, k), (k, n)])
    c = np.zeros((m, n), output)
    constants = {"TILE": 64, "DEPTH": 64, "PRECISION": precision}
    run(kernels.multiply, [2, 2], a, b, c, m, n, k, uses=(uses or {}).get(ARCH, ()), **constants)
    bound = error * np.abs(wide(a)) @ np.abs(wide(b))
    assert (np.abs(c - wide(a) @ wide(b)) <= bound).all(), np.abs(c - wide(a) @ wide(b)).max()


def multiply_scaled(side):
    depth = 256
    a, codes = normal(ml.float8_e4m3fn, side, depth), RANDOM.integers(0, 16, (depth, side), "u1")
    scales = RANDOM.integers(124, 131, (2, side, depth // 32), "u1")
    c, packed = np.zeros((side, side), np.float32), codes[0::2] | codes[1::2] << 4
    arrays = a.view("u1"), scales[0], packed, scales[1], c
    uses = ["v_mfma_scale"] if ARCH == "gfx950" else []
    run(kernels.multiply_scaled, [1], *arrays, uses=uses, SIDE=side, DEPTH=depth)
    factors = np.repeat(2.0 ** (wide(scales) - 127), 32, 2)
    expected = (wide(a) * factors[0]) @ (wide(codes.view(ml.float4_e2m1fn)) * factors[1].T)
    np.testing.assert_allclose(c, expected, atol=1e-5 * np.abs(expected).max())


def attention(kind, error):
    q, k, v = (normal(kind, 2, 128, 64) for _ in range(3))
    out = np.zeros_like(q)
    run(kernels.attention, [2, 2], q, k, v, out, 128, 0.125, WIDTH=64, BLOCK=64)
    scores = np.where(np.tri(128, dtype=bool), wide(q) @ wide(k).swapaxes(1, 2) / 8, -np.inf)
    np.testing.assert_allclose(wide(out), softmax_of(scores) @ wide(v), atol=error)


def cast(x, kind, rounding):
    y = np.zeros(x.shape, kind)
    run(kernels.cast, [x.size // 256], x, y, ROUNDING=rounding, BLOCK=256)
    return y


def casts(kind):
    """Every value of the type, the ties between them, and their neighbours. Triton saturates."""
    unsigned = f"u{np.dtype(kind).itemsize}"
    every = np.arange(256 ** np.dtype(kind).itemsize).astype(unsigned).view(kind)
    with np.errstate(all="ignore"):
        singles = every.astype(np.float32)
    np.testing.assert_array_equal(cast(every, np.float32, None), singles)
    values = np.unique(wide(singles[np.isfinite(singles)]))
    ties = ((values[1:] + values[:-1]) / 2).astype(np.float32)
    x = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
    x = np.resize(x, -(-x.size // 256) * 256)
    np.testing.assert_array_equal(wide(cast(x, kind, "rtne")), wide(x.astype(kind)))
    if unsigned == "u1":
        large = np.resize(np.float32([1e6, -1e6]), 256)
        np.testing.assert_array_equal(wide(cast(large, kind, "rtne")), large.clip(*values[[0, -1]]))
    else:
        inward = values[np.searchsorted(values, np.abs(wide(x)), "right") - 1]
        np.testing.assert_array_equal(wide(cast(x, kind, "rtz")), np.copysign(inward, x))


def printing():
    x = RANDOM.integers(-999, 999, 256, np.int32)
    with tempfile.TemporaryFile("w+") as file:
        terminal = os.dup(1)
        os.dup2(file.fileno(), 1)
        run(kernels.show, [1], x, BLOCK=256)
        os.dup2(terminal, 1)
        file.seek(0)
        lines = sorted(file.read().splitlines())
    assert lines == [f"pid (0, 0, 0) idx ({n:3}) value: {x[n]}" for n in range(256)], lines[:3]


CASES = {
    "softmax_f32": partial(softmax, np.float32, 1e-5),
    "softmax_f16": partial(softmax, np.float16, 2e-3),
    "layer_norm_f32": partial(layer_norm, np.float32, 1e-5),
    "layer_norm_f16": partial(layer_norm, np.float16, 2e-3),
    "multiply_f32": partial(multiply, np.float32, 1e-6),
    "multiply_f16": partial(multiply, np.float16, 1e-6, uses={"gfx950": ["_tr_b16", " lds"]}),
    "multiply_bf16": partial(multiply, ml.bfloat16, 1e-6),
    "multiply_i8": partial(multiply, np.int8, 0, uses={"gfx950": ["_tr_b8"]}),
    "multiply_fp8": partial(multiply, FP8, 1e-6, uses={"gfx942": ["fp8_fp8"]}),
    "multiply_bf8": partial(multiply, BF8, 1e-6, uses={"gfx1201": ["bf8_bf8"]}),
    "multiply_scaled_16": partial(multiply_scaled, 16),
    "multiply_scaled_64": partial(multiply_scaled, 64),
    "attention_f16": partial(attention, np.float16, 3e-3),
    "attention_bf16": partial(attention, ml.bfloat16, 2e-2),
    "casts_f16": partial(casts, np.float16),
    "casts_bf16": partial(casts, ml.bfloat16),
    "casts_fp8": partial(casts, FP8),
    "casts_bf8": partial(casts, BF8),
    "printing": printing,
}
if ARCH == "gfx942":
    CASES["multiply_xf32"] = partial(multiply, np.float32, 2e-3, "tf32", {ARCH: ["xf32"]})

for case in sys.argv[2:] or CASES:
    CASES[case]()
    print(case, "agrees", flush=True)
