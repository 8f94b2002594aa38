"""Voices that turn text into a sound of known length."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import accumulate, chain
from typing import Any, Protocol

import numpy as np

from gametime.suite.options import VOICES
from gametime_common.asks import COUGH
from gametime_common.errors import InputError, require_extra
from gametime_common.files.audio import Samples, resample
from gametime_common.system.hub import fetching
from gametime_common.words import Word

RATE = 24_000
PIPER_REPOSITORY = "rhasspy/piper-voices"
# The others mispronounce words that stand alone: "B" for E, "Campbell" for candle.
LONE_WORD_VOICE = VOICES["john"]
PIPER_VOICES = tuple(VOICES.values())
# An utterance begins and ends where it comes within this many decibels of its peak.
EDGE_DB = 30
_FRAME = RATE // 200
# Kept beyond the edges, where a soft "h" or "f" lies.
_MARGIN, _FADE = RATE // 10, RATE // 50
_PEAK = 0.5
# No word has a silence this long in it.
_PAUSE_S = 0.2


@dataclass(frozen=True, eq=False)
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
    if text == COUGH:
        return _cough()
    if " " in text:
        return _trimmed(text, synthesise(name, text, pace))
    phonemes = len(re.sub(r"[\W\u02c8\u02cc]", "", "".join(chain(*_phonemes(name, text)))))
    # Piper babbles after a lone word with some endings and not with others.
    for ending in ".,!":
        samples = synthesise(name, text + ending, pace)
        if not babbles(sound := _trimmed(text, samples), phonemes, pace):
            return sound
    # Where it always does, the word itself ends at the first pause.
    loud = _loud_frames(samples)
    pauses = loud[:-1][np.diff(loud) * _FRAME / RATE > _PAUSE_S]
    if len(pauses):
        samples[(pauses[0] + 1) * _FRAME + _MARGIN :] = 0
    if babbles(sound := _trimmed(text, samples), phonemes, pace):
        raise InputError(f"The voice {name} babbles after {text!r} on every try. Take that word out of the list.")
    return sound


def _cough() -> Sound:
    """Two bursts of dull noise, each with a sharp start. It stands in for a cough, and is no recording of one."""
    time_s = np.arange(round(0.25 * RATE)) / RATE
    dull = np.convolve(np.random.default_rng(0).standard_normal(len(time_s)), np.hanning(12), "same")
    burst = dull * np.minimum(time_s / 0.01, 1) * np.exp(-time_s / 0.06)
    both = np.concatenate([burst, 0.7 * burst]) * _PEAK / np.abs(burst).max()
    return _trimmed(COUGH, np.pad(both, RATE // 4).astype(np.float32))


def babbles(sound: Sound, phonemes: int, pace: float = 1) -> bool:
    """Whether a lone word lasts longer than its phonemes can, or goes on after a pause."""
    assert sound.samples is not None
    longest_pause_s = np.diff(_loud_frames(sound.samples)).max(initial=0) * _FRAME / RATE
    return bool(sound.duration_s * pace > 0.55 + 0.08 * phonemes or longest_pause_s > _PAUSE_S)


def synthesise(name: str, text: str, pace: float) -> Samples:
    from piper import SynthesisConfig

    voice = _piper(name)
    settings = SynthesisConfig(length_scale=1 / pace, noise_scale=0, noise_w_scale=0)
    parts = [silence := np.zeros(voice.config.sample_rate // 4, np.float32)]
    for phonemes in _phonemes(name, _respelled(text)):
        # This voice garbles a word's first sound unless a space comes before it, and a letter's if one does.
        lead = [" "] if "ljspeech" in name and len(text) > 2 else []
        audio = voice.phoneme_ids_to_audio(voice.phonemes_to_ids(lead + phonemes), settings)
        parts += [audio * (_PEAK / np.abs(audio).max()), silence]
    if len(parts) == 1:
        raise InputError(f"{text!r} has nothing to say aloud. Take it out of the list.")
    return resample(np.concatenate(parts), voice.config.sample_rate, RATE)


def _respelled(text: str) -> str:
    """eSpeak would read the letter A as the article, and spell out "mm-hmm"."""
    return re.sub(r"(?i)\bm+[- ]?hm+\b", "um-hum", re.sub(r"(?<=[a-z] )A\b", "eigh", text))


def _phonemes(name: str, text: str) -> list[list[str]]:
    """By sentence. Without the space, eSpeak may keep a last full stop, and begin the next text with "dot"."""
    return list(_piper(name).phonemize(f"{text} "))


def _trimmed(text: str, samples: Samples) -> Sound:
    loud = _loud_frames(samples)
    start, end = int(loud[0]) * _FRAME, (int(loud[-1]) + 1) * _FRAME
    samples = samples[start - _MARGIN : end + _MARGIN].copy()
    fade = np.linspace(0, 1, _FADE, dtype=np.float32)
    samples[:_FADE] *= fade
    samples[-_FADE:] *= fade[::-1]
    return Sound(text, (end - start) / RATE, samples, _MARGIN / RATE)


def _loud_frames(samples: Samples) -> "np.ndarray[Any, np.dtype[np.intp]]":
    power = np.square(samples[: len(samples) // _FRAME * _FRAME]).reshape(-1, _FRAME).mean(axis=1)
    return np.flatnonzero(power > power.max() * 10 ** (-EDGE_DB / 10))


@cache
def _piper(name: str) -> Any:
    require_extra("suite", "piper")
    import piper

    locale, speaker, quality = name.split("-")
    file = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    with fetching(f"the voice {name} of {PIPER_REPOSITORY}", "Check the network."):
        from huggingface_hub import hf_hub_download

        model, config = (hf_hub_download(PIPER_REPOSITORY, file + suffix) for suffix in ("", ".json"))
    return piper.PiperVoice.load(model, config)


@dataclass
class Track:
    placed: list[tuple[float, Sound]] = field(default_factory=list)

    @property
    def end_s(self) -> float:
        return max((start_s + sound.duration_s for start_s, sound in self.placed), default=0)

    def at(self, start_s: float, sound: Sound) -> "Track":
        self.placed.append((round(start_s, 3), sound))
        return self

    def after(self, gap_s: float, *sounds: Sound) -> "Track":
        for sound in sounds:
            self.at(self.end_s + gap_s, sound)
        return self

    def words(self) -> list[Word]:
        """An utterance's outer edges are exact. Inside it, words share the time by their length."""
        words: list[Word] = []
        for start_s, sound in self.placed:
            texts = sound.text.split()
            marks = list(accumulate((len(text) + 2 for text in texts), initial=0))
            edges = [round(start_s + sound.duration_s * mark / marks[-1], 3) for mark in marks]
            words += map(Word, texts, edges, edges[1:])
        return words

    def samples(self, length_s: float) -> Samples:
        audio = np.zeros(round(length_s * RATE), np.float32)
        for start_s, sound in self.placed:
            assert sound.samples is not None, "this voice makes no audio"
            first = round((start_s - sound.lead_s) * RATE)
            audio[first : first + len(sound.samples)] += sound.samples[: len(audio) - first]
        return audio
