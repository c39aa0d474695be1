"""Times eager PyTorch for `bench time`, which explains the arguments and the output."""

import sys
from collections.abc import Callable

import torch
from pytorch_clock import milliseconds


def main(folder: str, side: int, n: int, warm_ups: int, samples: int, wanted: list[str]) -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    x, y, z = (torch.from_file(f"{folder}/{name}", size=side * side).cuda() for name in "xyz")
    matrix, row = x.view(side, side), y[:side]
    left, right = x[: n * n].view(n, n), y[: n * n].view(n, n)
    operations: dict[str, Callable[[], object]] = {
        "add": lambda: x + y,
        "sum": x.sum,
        "sum-axis-0": lambda: matrix.sum(0),
        "sum-axis-1": lambda: matrix.sum(1),
        "add-row": lambda: matrix + row,
        "transpose": lambda: matrix.t().contiguous(),
        "scan": lambda: x.cumsum(0),
        "filter": lambda: x[x > 0],
        "histogram": lambda: x.histc(256, -1, 1),
        "multiply": lambda: left @ right,
        "fused": lambda: (x * y + z).sum(),
    }
    for name, work in operations.items():
        if name in wanted:
            print("PyTorch", name, *milliseconds(work, warm_ups, samples))


if __name__ == "__main__":
    side, n, warm_ups, samples = map(int, sys.argv[2:6])
    main(sys.argv[1], side, n, warm_ups, samples, sys.argv[6:])
