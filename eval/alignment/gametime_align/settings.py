"""Which model, device and method a run uses. Nothing here loads a model."""

import os
import platform
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from gametime_common.console import say, several
from gametime_common.errors import SetupError, require_extra
from gametime_common.made_from import ALIGNING_RATE
from gametime_common.options import Dialogues, flag, switch
from gametime_common.system.cache import recall, remember
from gametime_common.system.gpu import cuda_devices, is_full
from gametime_common.system.processes import usable_cores

RATE = ALIGNING_RATE
CTC_MODEL = "facebook/wav2vec2-base-960h"
CUDA_MODEL, CPU_MODEL = "large-v3", "small"
# Raise this when a change moves words: stored results then count as made with other settings.
METHOD_REVISION = 6
# More do not help one short clip.
_MAX_THREADS = 8
# Two clips on a core each are done sooner than one after the other on both. More would pass 3 GB of memory.
_MAX_WORKERS = 2
FULL_GPU_CURE = (
    "A judge's server takes the whole card, so take turns: stop the server, run `gametime align ROOT`, start the "
    "server, and run `gametime run ROOT --url URL`. Or align with --device cpu, or with --device cuda:N."
)
# CTranslate2 has no kernels for an H100 or H200, and the driver must be new enough to compile them.
DRIVER_CURE = "It needs NVIDIA's driver R570 (CUDA 12.8) or newer; `nvidia-smi` shows which this machine has."
_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large(-v[23])?|large-v3-turbo")


@dataclass(frozen=True)
class ModelChoice:
    model: str | None = flag("NAME", "Whisper size, Hub name or folder (large-v3 with CUDA, else small)")
    device: str = flag("NAME", "cpu, cuda (every GPU) or cuda:N; auto is cuda if present", "auto")


@dataclass(frozen=True)
class AlignerChoice(ModelChoice):
    """As the user gave it. `choose_settings` settles it on the machine that does the work."""

    plain: bool = switch("unmodified WhisperX, as in the released alignments")
    swap_channels: bool = switch("the agent is on channel 0, the user on 1")


@dataclass(frozen=True)
class AlignOptions(Dialogues):
    aligner: AlignerChoice = field(default_factory=AlignerChoice)

    def __post_init__(self) -> None:
        if self.agent_only and self.aligner.swap_channels:
            raise SetupError("--agent-only recordings have one channel. Leave out --swap-channels.")

    def settings(self, *, for_work: bool) -> "Settings":
        choice = self.aligner
        settings = choose_settings(choice.model, choice.device, choice.plain, choice.swap_channels, for_work=for_work)
        return replace(settings, agent_only=self.agent_only is not None)


@dataclass(frozen=True)
class Settings:
    model: str
    device: str
    plain: bool = False
    swap_channels: bool = False
    agent_only: bool = False

    @property
    def on_cuda(self) -> bool:
        return self.device.startswith("cuda")

    @property
    def device_index(self) -> int:
        return int(self.device.partition(":")[2] or 0)

    @property
    def precision(self) -> str:
        return "float16" if self.on_cuda else "int8"

    @property
    def provenance(self) -> dict[str, object]:
        """What decides the words. It is stored in each alignment."""
        return {
            "method": "whisperx-plain" if self.plain else f"gametime-{METHOD_REVISION}",
            "model": self.model,
            "precision": self.precision,
            "letter_model": CTC_MODEL,
        } | {name: True for name in ("swap_channels", "agent_only") if getattr(self, name)}


def choose_settings(
    model: str | None, device: str, plain: bool = False, swap_channels: bool = False, *, for_work: bool = True
) -> Settings:
    """Only `for_work` is a GPU tried, which takes some of its memory. Otherwise the last trial's outcome is taken."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise SetupError(f"--device {device}: expected auto, cpu, cuda or cuda:N.")
    # A job that was given a GPU was meant to use it, and the large model with it.
    if device == "auto" and (os.environ.get("SLURM_JOB_GPUS") or os.environ.get("SLURM_STEP_GPUS")):
        device = "cuda"
    if device != "cpu":
        device = _checked_gpu(device, for_work)
    return Settings(model_name(model or (CPU_MODEL if device == "cpu" else CUDA_MODEL)), device, plain, swap_channels)


def could_use_a_gpu(device: str) -> bool:
    return device != "cpu" and cuda_devices() > 0


def _checked_gpu(device: str, for_work: bool) -> str:
    gpus, index = cuda_devices(), int(device.partition(":")[2] or 0)
    if index >= gpus:
        if device == "auto":
            return "cpu"
        raise SetupError(
            f"A GPU was asked for ({device}), and this machine shows {several(gpus, 'CUDA GPU')}. "
            "Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or use --device cpu."
        )
    if not for_work:
        return device if device != "auto" else "cpu" if recall("unusable-gpus", platform.node().encode()) else "cuda"
    if is_full(problem := gpu_problem(index)):
        raise SetupError(f"The GPU is full ({problem}). {FULL_GPU_CURE}")
    remember("unusable-gpus", platform.node().encode(), problem)
    if problem and device != "auto":
        raise SetupError(f"There is a GPU, but {problem} Or use --device cpu.")
    if problem:
        say(f"warning: there is a GPU, but {problem} The CPU is used instead.")
        return "cpu"
    return "cuda" if device == "auto" else device


def gpu_problem(index: int) -> str | None:
    """Why one of the two engines cannot use this GPU, with the cure. Only running a kernel of each shows that."""
    require_extra("align", "torch", "ctranslate2")
    import ctranslate2
    import torch

    engine, cure = "torch", "Install a torch that suits it."
    try:
        with torch.cuda.device(index):
            numbers = torch.ones(1, device="cuda").add(1)
            numbers.item()
            engine, cure = "CTranslate2", DRIVER_CURE
            ctranslate2.StorageView.from_array(numbers).to(ctranslate2.DataType.float16)
    except (RuntimeError, AssertionError, ValueError) as error:
        return f"{engine} cannot use it ({str(error).strip().partition(chr(10))[0]}). {cure}"
    return None


def model_name(name: str) -> str:
    if _SIZE.fullmatch(name):
        name = f"openai/whisper-{name}"
    elif Path(name).is_dir():
        name = str(Path(name).resolve())
    elif not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise SetupError(
            f"--model {name}: not a Whisper size (tiny, base, small, medium, large-v3, large-v3-turbo), "
            "a Hub name (owner/model) or a folder."
        )
    return name


def cpu_threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else min(usable_cores(), _MAX_THREADS)


def cpu_workers() -> int:
    return min(cpu_threads(), _MAX_WORKERS)
