"""Stretches of speech joined into short passages, with the silences closed up.

Whisper drops words that stand alone between long silences, and pays for silence as for speech.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from gametime_align.speech import FRAME, Speech, Stretch
from gametime_common.audio import Samples

# wav2vec2 takes one step for every two frames.
STEP = 2
MARGIN_FRAMES = 14
# Well inside Whisper's 30 s; in longer passages it loses count of repeated words.
LONGEST_FRAMES = 1600
# wav2vec2 may mark a letter this far outside its sound.
MARK_BEFORE_FRAMES, MARK_AFTER_FRAMES = 4, 6
# The softest moment is the softest run of this many frames.
_DIP_FRAMES = 8
# As a place to split, a pause of a second is as good as any longer one.
_AMPLE_PAUSE_FRAMES = 100
# Both models get every passage at one level.
_PEAK = 0.7


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """For each step of `samples`: its frame in the channel, and its index in `stretches` or -1 in a pause."""

    samples: Samples
    stretches: Sequence[Stretch]
    frames: NDArray[np.intp]
    owner: NDArray[np.intp]
    cuts: Sequence[int]

    def steps_of(self, index: int) -> slice:
        """A stretch with its share of the pauses on both sides."""
        return slice(self.cuts[index], self.cuts[index + 1])


def passages_of(speech: Speech) -> list[Passage]:
    pieces = [piece for stretch in speech.stretches for piece in _short_enough(stretch, speech)]
    limits = [
        0,
        *((a.end + b.start) // 2 for a, b in pairwise(pieces)),
        len(speech.power),
    ]
    spans = [
        range(max(piece.start - MARGIN_FRAMES, low) // STEP, min(piece.end + MARGIN_FRAMES, high) // STEP)
        for piece, low, high in zip(pieces, limits, limits[1:], strict=False)
    ]
    return [_join(speech, pieces[group], spans[group]) for group in _groups(pieces, spans, 0, len(pieces))]


def _short_enough(stretch: Stretch, speech: Speech) -> list[Stretch]:
    """Speech with no pause in it is cut at its softest moment."""
    length = stretch.end - stretch.start
    if length <= LONGEST_FRAMES:
        return [stretch]
    first = stretch.start + length // 4
    middle_half = speech.power[first : first + length // 2]
    cut = first + int(np.convolve(middle_half, np.ones(_DIP_FRAMES), "valid").argmin()) + _DIP_FRAMES // 2
    halves = Stretch(stretch.start, cut, stretch.sure), Stretch(cut, stretch.end, stretch.sure)
    return [piece for half in halves for piece in _short_enough(half, speech)]


def _groups(pieces: list[Stretch], spans: list[range], first: int, last: int) -> list[slice]:
    """Split at the longest pause near the middle until each group fits."""
    if last - first <= 1 or sum(map(len, spans[first:last])) * STEP <= LONGEST_FRAMES:
        return [slice(first, last)] if last > first else []
    cut = max(
        range(first + 1, last),
        key=lambda k: (
            min(pieces[k].start - pieces[k - 1].end + 1, _AMPLE_PAUSE_FRAMES) * min(k - first, last - k) ** 0.5
        ),
    )
    return _groups(pieces, spans, first, cut) + _groups(pieces, spans, cut, last)


def _join(speech: Speech, stretches: list[Stretch], spans: list[range]) -> Passage:
    frames = np.concatenate([np.asarray(span) for span in spans]) * STEP
    parts, owners = [], []
    for index, (stretch, span) in enumerate(zip(stretches, spans, strict=True)):
        parts.append(speech.samples[span.start * STEP * FRAME : span.stop * STEP * FRAME])
        at = np.asarray(span) * STEP
        owners.append(
            np.where((at >= stretch.start - MARK_BEFORE_FRAMES) & (at < stretch.end + MARK_AFTER_FRAMES), index, -1)
        )
    samples = np.concatenate(parts)
    samples *= _PEAK / np.abs(samples).max()
    return Passage(samples, stretches, frames, np.concatenate(owners), list(accumulate(map(len, spans), initial=0)))
