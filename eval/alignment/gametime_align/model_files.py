"""The aligner's models on the disk. Whisper is converted for CTranslate2 once."""

import ctypes
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from gametime_align.settings import CTC_MODEL, Settings
from gametime_common.console import say
from gametime_common.errors import SetupError
from gametime_common.system.cache import cache_folder, digest_of
from gametime_common.system.hub import model_folder

_COPIED = ("tokenizer.json", "preprocessor_config.json")
_NEEDED = ("preprocessor_config.json", "vocab*")


def silence_libraries() -> None:
    """Must run before WhisperX or its dependencies are imported: they read these at import."""
    os.environ |= {
        "PYANNOTE_METRICS_ENABLED": "0",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "ORT_DISABLE_TELEMETRY": "1",
    }


def release_memory() -> None:
    """Clips of ever new lengths leave holes in glibc's heap, which it does not hand back unless asked."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def fetch_models(whisper: str) -> None:
    """All that aligning needs from the network. Converting for a device needs none."""
    for name in (CTC_MODEL, whisper):
        say(f"{name} is in {model_folder(name, *_NEEDED)}.")


def ctc_model_folder() -> Path:
    return model_folder(CTC_MODEL, *_NEEDED)


def whisper_folder(settings: Settings) -> Path:
    """A CTranslate2 copy of the model."""
    local = Path(settings.model).is_absolute()
    # A checkpoint folder may be overwritten in place.
    stamps = sorted((f.name, f.stat().st_mtime_ns) for f in Path(settings.model).iterdir()) if local else ""
    key = digest_of(f"{settings.model}{stamps}".encode())[:10]
    converted = cache_folder() / "models" / f"{Path(settings.model).name}-{settings.precision}-{key}"
    if converted.is_dir():
        return converted
    source = model_folder(settings.model, *_NEEDED)
    if missing := [name for name in ("config.json", _COPIED[0]) if not (source / name).exists()]:
        raise SetupError(f"{settings.model}: no {missing[0]}. Give a Whisper model saved with its processor.")
    if (source / "model.bin").exists():
        return source

    from filelock import FileLock

    converted.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{converted}.lock"):
        if not converted.is_dir():
            say(f"Converting {settings.model} to {settings.precision}, once, into {converted}")
            _convert(source, converted, settings.precision)
    return converted


def _convert(source: Path, converted: Path, precision: str) -> None:
    draft = converted.with_name(f"{converted.name}.part")
    copied = [name for name in _COPIED if (source / name).exists()]
    # In a process of its own, so that the full-precision weights do not stay in our memory.
    command = [sys.executable, "-m", "ctranslate2.converters.transformers", "--model", str(source), "--force"]
    command += ["--output_dir", str(draft), "--quantization", precision, "--copy_files", *copied]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        shutil.rmtree(draft, ignore_errors=True)
        cause = result.stderr.strip().rpartition("\n")[2]
        raise SetupError(f"{source}: cannot be converted ({cause}). Give a Whisper model, and check the free disk.")
    draft.rename(converted)
