"""Loading the default or the plain aligner."""

import re
from typing import TYPE_CHECKING, Protocol

from gametime_align.model_files import silence_libraries
from gametime_align.settings import DRIVER_CURE, FULL_GPU_CURE, Settings
from gametime_common.console import say
from gametime_common.errors import SetupError
from gametime_common.system.gpu import is_full

if TYPE_CHECKING:
    from gametime_align.timing.warnings import Transcript
    from gametime_common.files.audio import Samples


class Engine(Protocol):
    """`transcribe` may be called from `files_at_once` threads."""

    files_at_once: int

    def transcribe(self, user: "Samples", agent: "Samples", prompt: str = "") -> tuple["Transcript", "Transcript"]:
        """`prompt` is what the user is known to say, if anything."""


def load_engine(settings: Settings) -> Engine:
    where = settings.device if settings.on_cuda else "the CPU"
    method = ", plain WhisperX" if settings.plain else ""
    say(f"Aligning with {settings.model} in {settings.precision} on {where}{method}.")
    silence_libraries()
    try:
        if settings.plain:
            from gametime_align.plain import PlainAligner

            return PlainAligner(settings)
        from gametime_align.devices import load_aligner

        return load_aligner(settings)
    except (RuntimeError, ValueError) as error:
        raise SetupError(f"{settings.model} cannot be loaded: {error}. {cure_for(error)}") from None


def cure_for(error: Exception) -> str:
    if re.search(r"libcublas|cublas\w*\.dll", str(error), re.IGNORECASE):
        return "Put the environment's site-packages/nvidia/cublas/lib on LD_LIBRARY_PATH, or use --device cpu."
    if re.search("ptx|no kernel image|driver version", str(error), re.IGNORECASE):
        return DRIVER_CURE
    if is_full(error) and "cu" in str(error).lower():
        return f"The GPU is full. {FULL_GPU_CURE}"
    return "Check --model and the free memory."
