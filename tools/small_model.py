"""Downloads SmolLM2-135M-Instruct (Apache-2.0) and writes it as GGUF for `make test-llm`. Usage: small_model.py FILE

Its publisher offers this size only as safetensors, and llama.cpp's own converter needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def download(name):
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, config):
    tokenizer = json.loads(download("tokenizer.json"))
    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(json.loads(download("tokenizer_config.json"))["chat_template"])


def add_weights(writer, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in deserialize(download("model.safetensors")):
        # bfloat16 is the upper half of a float32.
        weights = (
            (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
        )
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp interleaves the two halves of each head.
            weights = weights.reshape(-1, 2, head // 2, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(
            names.get_name(name, [".weight"]), weights.astype(np.float16) if weights.ndim > 1 else weights
        )


if __name__ == "__main__":
    writer, config = gguf.GGUFWriter(sys.argv[1], "llama"), json.loads(download("config.json"))
    for add in (add_shape, add_tokenizer, add_weights):
        add(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
