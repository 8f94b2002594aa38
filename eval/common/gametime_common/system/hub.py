"""Fetching from the Hugging Face Hub."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gametime_common.console import say
from gametime_common.errors import GameTimeError, SetupError

# A repository may hold the same weights in several of these forms. The first that it has is enough.
_WEIGHTS = ("model.safetensors", "model.bin", "model-*.safetensors", "pytorch_model*.bin")


@contextmanager
def fetching(name: str, cure: str, kind: type[GameTimeError] = SetupError) -> Iterator[None]:
    """Around calls to the Hub's client, which raises errors of `requests` or of `httpx`, by its version."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        yield
    except GameTimeError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise kind(f"Cannot fetch {name} from the Hugging Face Hub ({cause}). {cure}") from None


def model_folder(name: str, *needed: str, size: str = "") -> Path:
    """The folder of a model with its weights and the files `needed`. The network is used only if the cache lacks it."""
    if Path(name).is_dir():
        return Path(name)
    with fetching(name, f"Check the name and the network. For an offline node, run `hf download {name}` elsewhere."):
        from huggingface_hub import snapshot_download

        with suppress(OSError):
            folder = Path(snapshot_download(name, local_files_only=True))
            if _has_weights(folder) and all(any(folder.glob(pattern)) for pattern in ("config.json", *needed)):
                return folder
        say(f"Downloading {name}{size} from the Hugging Face Hub. It is kept for later runs.")
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.jinja", weights]))
            if _has_weights(folder):
                return folder
    raise SetupError(f"{name} holds no model weights, or not all of them. Check the network, or give another model.")


def _has_weights(folder: Path) -> bool:
    """Whether it has all the parts of one form of them."""
    indexes = (json.loads(index.read_bytes())["weight_map"] for index in folder.glob("*.index.json"))
    forms = [["model.safetensors"], ["model.bin"], ["pytorch_model.bin"], *(index.values() for index in indexes)]
    return any(all((folder / part).exists() for part in parts) for parts in forms)
