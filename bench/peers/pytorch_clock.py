"""Times work on the GPU as the benchmarks time ours."""

from collections.abc import Callable
from itertools import pairwise

import torch


def milliseconds(work: Callable[[], object], warm_ups: int, samples: int) -> list[float]:
    events = [torch.cuda.Event(enable_timing=True) for _ in range(samples + 1)]
    for _ in range(warm_ups):
        work()
    events[0].record()
    for event in events[1:]:
        work()
        event.record()
    torch.cuda.synchronize()
    return [start.elapsed_time(end) for start, end in pairwise(events)]
