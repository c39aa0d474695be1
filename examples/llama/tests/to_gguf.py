"""Writes a folder of safetensors as a GGUF file in bf16: `to_gguf.py FOLDER FILE SPLITTING`."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes
import numpy
from safetensors.numpy import load_file

folder, splitting = Path(sys.argv[1]), sys.argv[3]
config, tokenizer, options = (
    json.loads((folder / f"{name}.json").read_text())
    for name in ["config", "tokenizer", "tokenizer_config"]
)
kind, heads = config["model_type"], config["num_attention_heads"]
writer = gguf.GGUFWriter(sys.argv[2], kind)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
numbers = tokenizer["model"]["vocab"] | added
tokens = sorted(numbers, key=numbers.get)
tokens += [f"[PAD{number}]" for number in range(len(tokens), config["vocab_size"])]
merges = tokenizer["model"]["merges"]
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre(splitting)
writer.add_token_list(tokens)
writer.add_token_types([3 if token in added else 1 for token in tokens])
writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in merges])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(options["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for shard in folder.glob("*.safetensors"):
    for name, values in load_file(shard).items():
        name = names.get_name(name, try_suffixes=(".weight", ".bias"))
        # llama.cpp turns a Llama's neighbours together, where Transformers turns halves.
        if kind == "llama" and name.endswith(("attn_q.weight", "attn_k.weight")):
            halves = values.reshape(-1, 2, config["hidden_size"] // heads // 2, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        if values.ndim == 1:
            writer.add_tensor(name, values.astype(numpy.float32))
        else:
            bits = values.astype(ml_dtypes.bfloat16).view(numpy.uint8)
            writer.add_tensor(name, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
