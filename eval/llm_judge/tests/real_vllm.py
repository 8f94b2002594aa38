"""vLLM's real server on a CPU, started through run_serve.sh, with a tiny model that can think.

The plugin in vllm_cpu/ replaces the forward pass and the sampler. The scores are well formed and meaningless.
"""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from huggingface_hub import snapshot_download

TOOL = Path(__file__).parents[1]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CPU_FLAGS = ["--enforce-eager", "--no-enable-prefix-caching", "--no-async-scheduling", "--dtype", "float32"]
# This platform does not split a prompt, so one longer than a batch would wait for ever.
CPU_FLAGS += ["--max-num-batched-tokens", "16384"]
THINKING_SWITCH = (
    "{% if add_generation_prompt %}{% if enable_thinking is defined and enable_thinking is false %}"
    "{{ '<think>\\n\\n</think>\\n\\n' }}{% else %}{{ '<think>\\n' }}{% endif %}{% endif %}"
)


def write_thinker(folder):
    """The model with <think> tokens, Qwen's switch for them, and room for run_serve.sh's context."""
    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    folder.mkdir()
    (folder / "model.safetensors").symlink_to(source / "model.safetensors")
    files = {}
    for name in ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"):
        text = (source / name).read_text(encoding="utf-8")
        files[name] = json.loads(text.replace("<jupyter_start>", "<think>").replace("<jupyter_text>", "</think>"))
    settings = files["tokenizer_config.json"]
    for token in (*files["tokenizer.json"]["added_tokens"], *settings["added_tokens_decoder"].values()):
        token["special"] &= "think>" not in token["content"]
    settings["chat_template"] += THINKING_SWITCH
    files["config.json"]["max_position_embeddings"] = settings["model_max_length"] = 16384
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


@contextmanager
def real_server(scratch, key):
    registration = scratch / "plugin" / "cpu_platform-0.dist-info"
    registration.mkdir(parents=True)
    (registration / "METADATA").write_text("Metadata-Version: 2.1\nName: cpu-platform\nVersion: 0\n")
    (registration / "entry_points.txt").write_text("[vllm.platform_plugins]\ncpu_test = hf_plugin:register\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {name: value for name, value in os.environ.items() if name not in ("HOST", "VIRTUAL_ENV")} | {
        "PYTHONPATH": f"{registration.parent}:{TOOL / 'tests' / 'vllm_cpu'}",
        "VLLM_PLUGINS": "cpu_test",
        "VLLM_HOST_IP": "127.0.0.1",
        "MODEL": str(write_thinker(scratch / "thinker")),
        "PORT": str(port),
        "GAMETIME_API_KEY": key,
    }
    with (scratch / "log").open("w") as log:
        command = ["bash", TOOL / "run_serve.sh", *CPU_FLAGS]
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)
    try:
        deadline = time.monotonic() + 600
        while not is_up(port):
            assert server.poll() is None and time.monotonic() < deadline, (scratch / "log").read_text()[-4000:]
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def is_up(port):
    with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False
