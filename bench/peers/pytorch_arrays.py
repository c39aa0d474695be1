"""Times PyTorch for `bench arrays`: for each case, a digest of the result, and milliseconds."""

import sys
from collections.abc import Callable

import torch
from pytorch_clock import milliseconds

TYPES = {"f16": torch.half, "bf16": torch.bfloat16, "f32": torch.float, "f64": torch.double}


def scattered(length: int, start: int, most: int) -> torch.Tensor:
    return (torch.arange(start, start + length, device="cuda") * 1_000_003 >> 3) % most + 1


def prepare(name: str) -> Callable[[], torch.Tensor]:
    operation, element, sizes, strides, last = name.split("-")
    rows, columns = shape = [int(size) for size in sizes.split("x")]
    axis = int(last)

    def values(down: int, across: int, start: int) -> torch.Tensor:
        return (scattered(down * across, start, 251).to(TYPES[element]) / 64).view(down, across)

    def matrix(start: int) -> torch.Tensor:
        if strides == "columns":
            return values(columns, rows, start).T
        if strides == "padded":
            return values(rows, columns + 1, start)[:, 1:]
        if strides == "stepped":
            return values(rows, 2 * columns, start)[:, ::2]
        return values(rows, columns, start)

    x, y, row = matrix(0), matrix(12_345), values(1, columns, 99)
    mask, indices = values(rows, columns, 777) > 2, scattered(shape[axis], 0, shape[axis]) - 1
    calls: dict[str, Callable[[], torch.Tensor]] = {
        "add": lambda: x + y,
        "addrow": lambda: x + row,
        "scale": lambda: x * 3,
        "div": lambda: x / y,
        "clamp": lambda: x.clamp(1, 2),
        "greater": lambda: x > y,
        "choose": lambda: torch.where(mask, x, y),
        "cast": x.half if element == "f32" else x.float,
        "sqrt": x.sqrt,
        "exp": x.exp,
        "ln": x.log,
        "tanh": x.tanh,
        "sin": x.sin,
        "erf": x.erf,
        "copy": lambda: x.clone(memory_format=torch.contiguous_format),
        "sum": x.sum,
        "sumaxis": lambda: x.sum(axis),
        "maxaxis": lambda: x.amax(axis),
        "argmaxaxis": lambda: x.argmax(axis),
        "meanaxis": lambda: x.mean(axis),
        "varianceaxis": lambda: x.var(axis),
        "scanaxis": lambda: x.cumsum(axis),
        "sortaxis": lambda: x.sort(dim=axis, stable=True).values,
        "topk": lambda: x.topk(min(shape[axis], 8), axis).values,
        "take": lambda: x.index_select(axis, indices),
        "select": lambda: x[mask],
        "concatenate": lambda: torch.cat([x, y], axis),
    }
    # Its running sums of 16-bit floats round at each step, so they are no reference.
    if operation == "scanaxis":
        calls["reference"] = lambda: x.double().cumsum(axis).to(x.dtype)
    terms = calls.get("reference", calls[operation])().double().flatten()
    terms = terms * (torch.arange(len(terms), device="cuda") % 7 + 1)
    print(terms.sum().item(), terms.abs().sum().item(), end=" ")
    return calls[operation]


def main(warm_ups: int, samples: int, names: list[str]) -> None:
    for name in names:
        work = prepare(name)
        # Some take seconds, and then one run says enough.
        first = milliseconds(work, 1, 1)
        print(*(first if first[0] > 20 else milliseconds(work, warm_ups, samples)))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
