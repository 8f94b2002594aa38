"""A channel as the models hear it, and the way back to the recording's clock.

Digital silence is closed up and the level is set, so that neither can change what is heard. Drawn-out speech is
sped up, since no model has heard the like.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
from numpy.typing import NDArray
from scipy import signal

from gametime_align.frames import FRAME, PAUSE_FRAMES, SILENT_POWER, runs
from gametime_align.settings import RATE
from gametime_common.files.audio import Samples

# 80 dB under the peak, which is above what dither and resampling leave of a zero.
_DIGITAL_SILENCE = 1e-4
# A whole number of our frames and of Silero's, so that a gap shifts neither.
_GAP = 2 * 2560
_HIGH_PASS = signal.butter(4, 70, "highpass", fs=RATE, output="sos")


@dataclass(frozen=True, eq=False)
class Timeline:
    """The sample at each of `knots` sounds at that of `times_s` in the recording. Between knots, time runs evenly."""

    samples: Samples
    knots: NDArray[np.float64]
    times_s: NDArray[np.float64]

    def time_s(self, frame: float) -> float:
        return round(float(np.interp(frame * FRAME, self.knots, self.times_s)), 3)


def without_offset(samples: Samples) -> Samples:
    """No constant offset and no rumble. Each sound is filtered alone, so the silence around it changes nothing."""
    filtered = np.zeros_like(samples)
    for start, stop in runs(np.diff(samples, prepend=0) != 0, PAUSE_FRAMES * FRAME):
        # The step back to silence is no part of the sound.
        sound = np.trim_zeros(samples[start:stop], "b")
        if len(sound) > FRAME:
            filtered[start : start + len(sound)] = signal.sosfilt(_HIGH_PASS, sound - np.median(sound))
    return filtered


def timeline_of(samples: Samples, start_s: float = 0) -> Timeline:
    peak = np.abs(samples).max(initial=0)
    sounds = runs(np.abs(samples) > peak * _DIGITAL_SILENCE, PAUSE_FRAMES * FRAME) if peak**2 > SILENT_POWER else []
    parts, times = [np.zeros(_GAP, np.float32)], []
    knots: list[int] = []
    for start, stop in sounds:
        at = knots[-1] + _GAP if knots else _GAP
        knots += [at, at + stop - start]
        times += [start, stop]
        parts += [samples[start:stop] / peak, parts[0]]
    return Timeline(np.concatenate(parts), np.array(knots or [0], float), start_s + np.array(times or [0]) / RATE)


def sped_up(timeline: Timeline, spans: Sequence[tuple[int, int, float]]) -> Timeline:
    """Each span of frames is played so many times as fast, at the same pitch.

    A silence that was closed up counts at its true length, or the words on its two sides would run together.
    """
    cuts = np.union1d(timeline.knots, [0, len(timeline.samples), *(FRAME * end for s in spans for end in s[:2])])
    times_s, parts = np.interp(cuts, timeline.knots, timeline.times_s), []
    for (first, end), length_s in zip(pairwise(cuts.astype(int)), np.diff(times_s), strict=True):
        part = timeline.samples[first:end]
        speed = next((speed for start, stop, speed in spans if start * FRAME <= first < stop * FRAME), 1)
        if speed > 1:
            part = _faster(part, speed) if part.any() else part[: round(max(length_s * RATE, len(part)) / speed)]
        parts.append(part)
    return Timeline(np.concatenate(parts), np.cumsum([0, *map(len, parts)], dtype=float), times_s)


def _faster(samples: Samples, speed: float) -> Samples:
    """In two steps, since FFmpeg's filter skips sound above twice the speed."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono", time_base=Fraction(1, RATE))
    graph.link_nodes(source, *(graph.add("atempo", f"{speed**0.5}") for _ in range(2)), graph.add("abuffersink"))
    graph.configure()
    frame = av.AudioFrame.from_ndarray(np.pad(samples, (0, RATE))[None], "flt", "mono")
    frame.sample_rate, parts = RATE, []
    graph.push(frame)
    graph.push(None)
    with suppress(av.EOFError):
        while isinstance(faster := graph.pull(), av.AudioFrame):
            parts.append(faster.to_ndarray()[0])
    return np.asarray(np.concatenate(parts)[: round(len(samples) / speed)], np.float32)
