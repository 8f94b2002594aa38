"""Sounds placed in time on one channel."""

from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from gametime.suite.voices import RATE, Sound
from gametime_common.files.audio import Samples
from gametime_common.words import Word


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
