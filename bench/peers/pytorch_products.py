"""Times PyTorch for `bench products`: a line of milliseconds for each case that is named."""

import sys
from collections.abc import Callable
from functools import partial

import torch
from pytorch_clock import milliseconds
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

TYPES = {"f16": torch.half, "bf16": torch.bfloat16, "f32": torch.float, "f64": torch.double}


def prepare(name: str) -> Callable[[], object]:
    kind, element, sizes, variant = name.split("-")
    batch, rows, columns, depth = shape = [int(size) for size in sizes.split("x")]

    def random(*lengths: int) -> torch.Tensor:
        return (2 * torch.rand(lengths, device="cuda") - 1).to(TYPES[element])

    def factor(down: int, across: int, way: str) -> torch.Tensor:
        stack = random(batch, across, down).mT if way == "t" else random(batch, down, across)
        return stack.squeeze(0)

    if kind == "attention":
        inputs = [random(*shape) for _ in range(3)]
        return partial(scaled_dot_product_attention, *inputs, is_causal=variant == "causal")
    left, right = factor(rows, depth, variant[0]), factor(depth, columns, variant[1])
    if batch == 1:
        # As vectors, they get PyTorch's own routines for those.
        left, right = left.squeeze(0), right.squeeze(1)
    return partial(torch.matmul, left, right)


def main(warm_ups: int, samples: int, names: list[str]) -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    for name in names:
        print(*milliseconds(prepare(name), warm_ups, samples))


if __name__ == "__main__":
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
