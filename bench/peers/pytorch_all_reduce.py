"""One rank of PyTorch for `bench all-reduce`, which explains the arguments and the output."""

import sys
import time

import torch
from torch import distributed


def sample(values: torch.Tensor, calls: int) -> tuple[float, float]:
    start = time.perf_counter()
    for _ in range(calls):
        distributed.all_reduce(values)
    queued = time.perf_counter()
    torch.cuda.synchronize()
    seconds = (time.perf_counter() - start) / calls, (queued - start) / calls
    if values[-1].item() != 2.0**calls:
        sys.exit("the sum is wrong")
    values.fill_(1.0)
    torch.cuda.synchronize()
    return seconds


def main(cases: str, rank: int, folder: str) -> None:
    torch.cuda.set_device(rank % torch.cuda.device_count())
    distributed.init_process_group("nccl", f"file://{folder}/store", rank=rank, world_size=2)
    for case in cases.split():
        size, calls, samples = map(int, case.split(","))
        values = torch.ones(size // 4, device="cuda")
        sample(values, calls)
        for line in zip(*[sample(values, calls) for _ in range(samples)], strict=True):
            print(*line)
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3])
