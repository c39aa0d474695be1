"""Times Llama-3-8B's shape in bf16 for `bench llama`: the seconds of a token, and of a prompt.

Its products are joined as ours are, its cache has just the tokens' length, and a token is one graph.
"""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch.nn import functional

HIDDEN, INNER, HEADS, KEYS, SIZE, LAYERS, VOCABULARY = 4096, 14_336, 32, 8, 128, 32, 128_256
CONTEXT, PROMPT, TOKEN_RUNS, PROMPT_RUNS = map(int, sys.argv[1:])
torch.set_default_device("cuda")
torch.set_default_dtype(torch.bfloat16)


def matrix(rows: int, columns: int = HIDDEN) -> torch.Tensor:
    return 0.06 * (torch.rand(rows, columns) - 0.5)


SHAPES = [((HEADS + 2 * KEYS) * SIZE,), (HIDDEN,), (2 * INNER,), (HIDDEN, INNER)]
WEIGHTS = [[matrix(*shape) for shape in SHAPES] for _ in range(LAYERS)]
EMBEDDINGS, OUTPUT, GAIN = matrix(VOCABULARY), matrix(VOCABULARY), torch.ones(HIDDEN)
CACHES = torch.zeros(LAYERS, 2, 1, KEYS, PROMPT, SIZE)
ANGLES = torch.arange(PROMPT).float().outer(5e5 ** -(torch.arange(0, SIZE, 2).float() / SIZE))
COS = torch.cat([ANGLES.cos(), ANGLES.cos()], 1).bfloat16()
SIN = torch.cat([-ANGLES.sin(), ANGLES.sin()], 1).bfloat16()


def norm(x: torch.Tensor) -> torch.Tensor:
    return functional.rms_norm(x, [HIDDEN], GAIN, 1e-5)


def choose(tokens: torch.Tensor, first: int) -> torch.Tensor:
    x, end = EMBEDDINGS[tokens], first + len(tokens)
    for (inputs, mixer, gate, down), (keys, values) in zip(WEIGHTS, CACHES):
        heads = (norm(x) @ inputs.T).view(1, len(x), -1, SIZE).transpose(1, 2)
        both, values[:, :, first:end] = heads.split([HEADS + KEYS, KEYS], 1)
        both = torch.addcmul(both * COS[first:end], both.roll(SIZE // 2, 3), SIN[first:end])
        queries, keys[:, :, first:end] = both.split([HEADS, KEYS], 1)
        attended = functional.scaled_dot_product_attention(
            queries, keys[:, :, :end], values[:, :, :end], is_causal=first == 0, enable_gqa=True
        )
        x.addmm_(attended.transpose(1, 2).reshape(-1, HIDDEN), mixer.T)
        opening, passing = (norm(x) @ gate.T).chunk(2, 1)
        x.addmm_(functional.silu(opening) * passing, down.T)
    return (norm(x[-1:]) @ OUTPUT.T).argmax(1)


def median(runs: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(2 * runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[runs:])


def main() -> None:
    prompt = torch.arange(PROMPT)
    reading = median(PROMPT_RUNS, lambda: choose(prompt, 0).item())
    token, graph = choose(prompt[:1], CONTEXT), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        token.copy_(choose(token, CONTEXT))
    print(median(TOKEN_RUNS, lambda: (graph.replay(), token.item())), reading)


if __name__ == "__main__":
    main()
