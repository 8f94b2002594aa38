"""A model that answers one whole turn with another, as a full-duplex agent."""

import inspect
import time
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gametime.recording.takes import Agent
from gametime.recording.tape import SPEECH_RMS
from gametime_common.files.audio import Samples, resample
from gametime_common.files.media import MAX_RATE, MIN_RATE

# Longer than a pause between clauses, as in most voice assistants.
END_OF_TURN_S = 0.7
_FRAME_S = 0.02
Reply = Callable[..., Samples | tuple[Samples | str | int, ...]]


def turn_based(sample_rate: int) -> Callable[[Reply], Callable[..., Agent]]:
    """Makes an agent's factory of `reply(audio)`, which returns audio, or a tuple that also has its text or its rate.

    Each `--agent-arg` goes to `reply` as a keyword, but for `pause_s`, the silence that ends a turn, and
    `thinking_s`, a fixed time from then to the reply. Without that, the reply waits for as long as the call took.
    """

    def wrap(reply: Reply) -> Callable[..., Agent]:
        def factory(
            pause_s: str | float = END_OF_TURN_S, thinking_s: str | float | None = None, **others: str
        ) -> Agent:
            inspect.signature(reply).bind(None, **others)
            fixed_s = None if thinking_s is None else float(thinking_s)
            if not (float(pause_s) > 0 and (fixed_s or 0) >= 0):
                raise ValueError("pause_s must be above 0, and thinking_s 0 or more")
            return _TurnTaker(partial(reply, **others), sample_rate, float(pause_s), fixed_s)

        return factory

    return wrap


class _TurnTaker:
    """If the user goes on, the reply is dropped, and the next one is to all that the user has said."""

    def __init__(self, reply: Reply, rate: int, pause_s: float, thinking_s: float | None) -> None:
        self.sample_rate, self.frame_samples, self.text = rate, round(_FRAME_S * rate), ""
        self._reply, self._timed = reply, thinking_s is None
        # With a fixed thinking time the call can wait until the reply is due, and is spared if the user goes on.
        self._patience = max(round((pause_s + (thinking_s or 0)) / _FRAME_S), 1)
        self._heard: list[Samples] = []
        self._spoken, self._quiet = False, 0
        self._queued = np.zeros(0, np.float32)

    def step(self, frame: Samples) -> Samples:
        if frame.std() > SPEECH_RMS:
            self._spoken, self._quiet, self._queued = True, 0, self._queued[:0]
        elif self._spoken:
            self._quiet += 1
        self._heard.append(frame)
        said, self._queued = self._queued[: len(frame)], self._queued[len(frame) :]
        if self._quiet == self._patience:
            self._queued = self._answer()
        return np.pad(said, (0, len(frame) - len(said)))

    def _answer(self) -> Samples:
        started_s = time.perf_counter()
        answer = self._reply(np.concatenate(self._heard))
        thought = round((time.perf_counter() - started_s) * self.sample_rate) if self._timed else 0
        samples, rate, self.text = _parts_of(answer, self.sample_rate)
        if samples.ndim != 1 or samples.dtype.kind != "f":
            raise TypeError(f"the reply is {samples.dtype} of shape {samples.shape}; return one channel of floats")
        return np.pad(resample(samples.astype(np.float32), rate, self.sample_rate), (thought, 0))


def _parts_of(answer: Any, rate: int) -> tuple[NDArray[Any], int, str]:
    """Libraries give the audio, its rate and its text in any order."""
    parts = [part for part in answer if part is not None] if isinstance(answer, tuple) else [answer]
    texts = [part for part in parts if isinstance(part, str)]
    rates = [float(part) for part in parts if isinstance(part, Real)]
    sounds = [part for part in parts if not isinstance(part, str | Real)]
    if len(sounds) != 1 or texts[1:] or rates[1:] or not all(MIN_RATE <= each <= MAX_RATE for each in rates):
        raise TypeError("return the audio, or a tuple of it with its text, its sample rate, or both")
    return np.asarray(sounds[0]), round(rates[0]) if rates else rate, "".join(texts)
