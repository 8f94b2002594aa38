"""Voices that turn text into a sound of known length."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Protocol

import numpy as np

from gametime_common.audio import Samples, resample
from gametime_common.errors import InputError, SetupError, require_extra

RATE = 24_000
PIPER_REPOSITORY = "rhasspy/piper-voices"
PIPER_VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
# An utterance begins and ends where it comes within this many decibels of its peak.
EDGE_DB = 30
_FRAME = RATE // 200
_MARGIN = RATE // 50
_PEAK = 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Sound:
    """`samples` begin `lead_s` before the speech, which lasts `duration_s`."""

    text: str
    duration_s: float
    samples: Samples | None = None
    lead_s: float = 0


class Voice(Protocol):
    def say(self, text: str, pace: float = 1) -> Sound: ...


class PaperVoice:
    """Times with no audio, at an ordinary rate of speech."""

    def say(self, text: str, pace: float = 1) -> Sound:
        return Sound(text, round((0.25 + 0.05 * len(text)) / pace, 3))


class PiperVoice:
    """Piper with its sampling noise off, so the same text always gives the same sound."""

    def __init__(self, name: str) -> None:
        self.name = name

    def say(self, text: str, pace: float = 1) -> Sound:
        return _say(self.name, text, pace)


@lru_cache(maxsize=512)
def _say(name: str, text: str, pace: float) -> Sound:
    if " " in text:
        return _synthesise(name, text, text, pace)
    # Piper babbles after a lone word with some endings and not with others.
    for stretch in (1, 1.1, 0.9):
        for ending in ",.!":
            sound = _synthesise(name, text, text + ending, pace * stretch)
            phonemes = "".join(_piper(name).phonemize(text)[0])
            if not babbles(sound, len(re.sub(r"[\W\u02c8\u02cc]", "", phonemes)), pace * stretch):
                return sound
    raise InputError(f"The voice {name} babbles after {text!r} on every try. Take that word out of the list.")


def babbles(sound: Sound, phonemes: int, pace: float = 1) -> bool:
    """Whether a lone word lasts longer than its phonemes can, or goes on after a pause."""
    assert sound.samples is not None
    longest_pause_s = np.diff(_loud_frames(sound.samples), prepend=0).max() * _FRAME / RATE
    return bool(sound.duration_s * pace > 0.5 + 0.07 * phonemes or longest_pause_s > 0.18)


def _synthesise(name: str, text: str, spoken: str, pace: float) -> Sound:
    from piper import SynthesisConfig

    voice = _piper(name)
    settings = SynthesisConfig(length_scale=1 / pace, noise_scale=0, noise_w_scale=0)
    # The letter A must not be read as the article.
    spoken = re.sub(r"(?<=[a-z] )A\b", "A-", spoken)
    chunks = [chunk.audio_float_array for chunk in voice.synthesize(spoken, settings)]
    if not chunks:
        raise InputError(f"{text!r} has nothing to say aloud. Take it out of the list.")
    rate = voice.config.sample_rate
    between = np.zeros(rate // 4, np.float32)
    samples = _PEAK * resample(
        np.concatenate([part for chunk in chunks for part in (between, chunk)] + [between]), rate, RATE
    )
    loud = _loud_frames(samples)
    start, end = int(loud[0]) * _FRAME, (int(loud[-1]) + 1) * _FRAME
    samples = samples[start - _MARGIN : end + _MARGIN].copy()
    fade = np.linspace(0, 1, _MARGIN, dtype=np.float32)
    samples[:_MARGIN] *= fade
    samples[-_MARGIN:] *= fade[::-1]
    return Sound(text, (end - start) / RATE, samples, _MARGIN / RATE)


def _loud_frames(samples: Samples) -> "np.ndarray[Any, np.dtype[np.intp]]":
    power = np.square(samples[: len(samples) // _FRAME * _FRAME]).reshape(-1, _FRAME).mean(axis=1)
    return np.flatnonzero(power > power.max() * 10 ** (-EDGE_DB / 10))


@cache
def _piper(name: str) -> Any:
    require_extra("suite", "piper")
    import piper
    from huggingface_hub import hf_hub_download

    locale, speaker, quality = name.split("-")
    file = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    try:
        model, config = (hf_hub_download(PIPER_REPOSITORY, file + suffix) for suffix in ("", ".json"))
    except Exception as error:
        raise SetupError(f"Cannot fetch the voice {name} from {PIPER_REPOSITORY}: {error}") from None
    return piper.PiperVoice.load(model, config)
