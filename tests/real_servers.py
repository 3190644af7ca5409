"""Real inference servers on this machine. `.ci/run` installs them."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import gguf
import httpx2

from helpers import program

ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _serving(command, port, **environment):
    url = f"http://127.0.0.1:{port}/v1"
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | ONE_THREAD | environment
    with subprocess.Popen(list(map(str, command)), env=environment, **output) as server:
        try:
            while not _is_ready(url):
                assert server.poll() is None, f"{command[0]} did not start"
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def _is_ready(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/models").is_success
    return False


def write_gguf(folder, path, has_start_token=True):
    """A tiny llama as the file that llama.cpp loads, with the same weights in float32."""
    from safetensors.numpy import load_file

    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    vocabulary = json.loads((folder / "tokenizer.json").read_text("utf-8"))["model"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(sorted(vocabulary["vocab"], key=vocabulary["vocab"].get))
    writer.add_token_merges(list(map(" ".join, vocabulary["merges"])))
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(has_start_token)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(folder / "model.safetensors").items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs rotary dimensions otherwise
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def ollama(folder, name, weights):
    """It holds one model, made from the folder `weights`."""
    port = free_port()
    environment = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "HOME": str(folder)}
    environment["OLLAMA_MODELS"] = str(folder / "models")
    (folder / "Modelfile").write_text(f"FROM {weights}\nPARAMETER num_thread 1\n")
    with _serving([program("ollama"), "serve"], port, **environment) as url:
        create = [program("ollama"), "create", name, "-f", folder / "Modelfile"]
        subprocess.run(create, env=os.environ | environment, check=True, capture_output=True)
        yield url


def llama_server(model, *more):
    port = free_port()
    where = ["--host", "127.0.0.1", "--port", port]
    return _serving([program("llama-server"), "-m", model, "-t", 1, "-c", 400, *where, *more], port)


def llama_cpp_python(model):
    """The program of that name is the Python of the package's own environment."""
    port = free_port()
    command = [program("llama-cpp-python"), "-I", "-m", "llama_cpp.server", "--model", model]
    sizes = ["--n_threads", 1, "--n_threads_batch", 1, "--n_ctx", 400]
    return _serving([*command, *sizes, "--host", "127.0.0.1", "--port", port], port)
