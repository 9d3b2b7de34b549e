"""llama.cpp's OpenAI-compatible server, with a real model that is too weak to be trusted."""

import json
from contextlib import contextmanager

import pytest

from inference.model_files import model_file
from tests.cluster.servers.processes import answers, conda_install, free_port, installed, running

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 4096


def _convert(folder):
    """conda-forge's build has no converter, and the model's makers publish no GGUF file of it."""
    import gguf
    import ml_dtypes
    import numpy as np
    from safetensors import deserialize

    config, tokenizer, chat = (
        json.loads(model_file(MODEL, name).read_bytes())
        for name in ("config.json", "tokenizer.json", "tokenizer_config.json")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    folder.mkdir(exist_ok=True)
    writer = gguf.GGUFWriter(folder / "model.gguf", "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in deserialize(model_file(MODEL, "model.safetensors").read_bytes()):
        weights = np.frombuffer(tensor["data"], ml_dtypes.bfloat16).astype(np.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs of a head's dimensions, and the checkpoint its two halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def install():
    program = conda_install("llama", "llama.cpp=9222=cpu*") / "bin" / "llama-server"
    return program, installed("llama-model", f"{MODEL} Q8_0", _convert) / "model.gguf"


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    """`with llama(*options) as server` serves the model under the name `server.model` at `server.url`, which ends
    in /v1. For vectors, the options are `--embeddings --pooling mean`. `weights` names another GGUF file."""
    program, converted = install()

    @contextmanager
    def serve(*options, weights=converted, model=MODEL):
        port = free_port()
        command = [program, "--model", weights, "--alias", model, "--host", "127.0.0.1", "--port", port, "--offline"]
        # One thread: llama.cpp's threads spin while they wait for each other, which on a busy machine is most of the time.
        command += ["--ctx-size", CONTEXT, "--parallel", 1, "--threads", 1, "--no-webui"]
        command += ["--flash-attn", "off", *options]  # on a CPU it slows the reply to a long prompt
        log = tmp_path_factory.mktemp("llama") / "log"
        with running(command, log, answers(f"http://127.0.0.1:{port}/health")) as server:
            server.url, server.model = f"http://127.0.0.1:{port}/v1", model
            yield server

    return serve
