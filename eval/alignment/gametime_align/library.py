"""The aligner for waveforms in memory."""

import logging
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gametime_align.engines import load_engine
from gametime_align.settings import RATE, choose_settings
from gametime_common.errors import InputError, require_extra
from gametime_common.files.audio import Samples, resample
from gametime_common.files.media import MAX_RATE, MIN_RATE
from gametime_common.words import MAX_RECORDING_S, Alignment

Waveform = NDArray[np.floating] | NDArray[np.signedinteger]
# A little clipping is a loud voice; this much is the scale of 16-bit integers.
_MAX_FLOAT = 8


class Aligner:
    """Loads the models once. `model` and `device` are as for `gametime align`."""

    def __init__(self, model: str | None = None, device: str = "auto") -> None:
        require_extra("align", "whisperx")
        with caller_undisturbed():
            self.settings = choose_settings(model, device)
            self.engine = load_engine(self.settings)

    @overload
    def align(self, user: Waveform, agent: Waveform, rate: int) -> Alignment: ...
    @overload
    def align(self, user: Sequence[Waveform], agent: Sequence[Waveform], rate: int) -> list[Alignment]: ...
    def align(
        self, user: Waveform | Sequence[Waveform], agent: Waveform | Sequence[Waveform], rate: int
    ) -> Alignment | list[Alignment]:
        """Two mono waveforms that begin at the same moment. Two lists of them go in one batch, and give a list."""
        from gametime_align.describing import check_apart, described

        if not MIN_RATE <= rate <= MAX_RATE:
            raise InputError(f"The rate is {rate}. Give the samples a second, from {MIN_RATE} to {MAX_RATE}.")
        many = isinstance(user, Sequence)
        users, agents = (list(side) if isinstance(side, Sequence) else [side] for side in (user, agent))
        if len(users) != len(agents) or many != isinstance(agent, Sequence):
            raise InputError("Give two arrays, or two lists of arrays with one in each for every dialogue.")
        dialogues = []
        for index, sides in enumerate(zip(users, agents, strict=True)):
            first, second = (_samples(side, rate, f"Dialogue {index}") for side in sides)
            length = max(len(first), len(second))
            dialogues.append((np.pad(first, (0, length - len(first))), np.pad(second, (0, length - len(second)))))
            check_apart(*dialogues[-1], f"Dialogue {index}")
        with caller_undisturbed(), ThreadPoolExecutor(self.engine.files_at_once) as pool:
            heard = list(zip(dialogues, pool.map(lambda each: self.engine.transcribe(*each), dialogues), strict=True))
        found = [described(channels, *transcripts, self.settings) for channels, transcripts in heard]
        return found if many else found[0]


def _samples(waveform: ArrayLike, rate: int, name: str) -> Samples:
    samples = np.asarray(waveform)
    if samples.ndim != 1 or not (samples.dtype.kind == "f" or samples.dtype in (np.int16, np.int32)):
        raise InputError(
            f"{name}: found {samples.dtype} of shape {samples.shape}. Give one channel, as an array of floats or of "
            "int16."
        )
    if len(samples) > MAX_RECORDING_S * rate:
        raise InputError(f"{name}: longer than {MAX_RECORDING_S} s. Check the rate, and give one dialogue at a time.")
    if samples.dtype.kind == "f" and not (np.abs(samples) < _MAX_FLOAT).all():
        raise InputError(f"{name}: has NaN, or values far outside -1 to 1. Check the model's output, and its scale.")
    scale = 1 if samples.dtype.kind == "f" else -np.iinfo(samples.dtype).min
    return resample(np.asarray(samples / scale, np.float32), rate, RATE)


@contextmanager
def caller_undisturbed() -> Iterator[None]:
    """Puts back the random generators, torch's threads and the root logger. wav2vec2 draws numbers even to listen."""
    torch, root = import_module("torch"), logging.getLogger()
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(setattr, root, "handlers", list(root.handlers))
        stack.callback(root.setLevel, root.level)
        # Only the card in use: asking another for its generator would open a context on it.
        devices = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
        stack.enter_context(torch.random.fork_rng(devices))
        yield
