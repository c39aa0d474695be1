"""Saves a GGUF model's logits after each token, worked out in f64: `logits.py FILE OUT TOKEN...`."""

import sys

import gguf
import numpy

reader, tokens = gguf.GGUFReader(sys.argv[1]), [int(token) for token in sys.argv[3:]]
tensors = {tensor.name: tensor for tensor in reader.tensors}
kind = reader.fields["general.architecture"].contents()


def setting(name):
    return reader.fields[f"{kind}.{name}"].contents()


def load(name):
    return gguf.dequantize(tensors[name].data, tensors[name].tensor_type).astype(numpy.float64)


def linear(x, name):
    bias = load(f"{name}.bias") if f"{name}.bias" in tensors else 0
    return x @ load(f"{name}.weight").T + bias


def norm(x, name):
    epsilon = setting("attention.layer_norm_rms_epsilon")
    return x / numpy.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * load(f"{name}.weight")


def turn(x):
    """Each pair of a head as a complex number, times its position's turn."""
    first, second = (x[..., ::2], x[..., 1::2]) if kind == "llama" else numpy.split(x, 2, -1)
    speeds = setting("rope.freq_base") ** -(numpy.arange(0, size, 2) / size)
    return (first + 1j * second) * numpy.exp(1j * numpy.outer(range(len(tokens)), speeds))


heads = setting("attention.head_count")
size = setting("embedding_length") // heads
x = load("token_embd.weight")[tokens]
for layer in (f"blk.{number}" for number in range(setting("block_count"))):
    normed = norm(x, f"{layer}.attn_norm")
    parts = (linear(normed, f"{layer}.attn_{name}").reshape(len(x), -1, size) for name in "qkv")
    q, k, v = (part.repeat(heads // part.shape[1], 1).swapaxes(0, 1) for part in parts)
    scores = (turn(q) @ turn(k).conj().swapaxes(1, 2)).real / size**0.5
    scores = numpy.where(numpy.tri(len(x), dtype=bool), scores, -numpy.inf)
    shares = numpy.exp(scores - scores.max(-1, keepdims=True))
    attended = shares / shares.sum(-1, keepdims=True) @ v
    x = x + linear(attended.swapaxes(0, 1).reshape(x.shape), f"{layer}.attn_output")
    normed = norm(x, f"{layer}.ffn_norm")
    gate, up = linear(normed, f"{layer}.ffn_gate"), linear(normed, f"{layer}.ffn_up")
    x = x + linear(gate / (1 + numpy.exp(-gate)) * up, f"{layer}.ffn_down")
output = "output" if "output.weight" in tensors else "token_embd"
linear(norm(x, "output_norm"), output).tofile(sys.argv[2])
