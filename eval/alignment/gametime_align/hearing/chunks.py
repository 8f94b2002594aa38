"""Segments joined into short chunks, with the pauses closed up.

Whisper drops words that stand alone between long silences, and pays for silence as for speech.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from gametime_align.frames import FRAME, ROW_FRAMES, Mask
from gametime_align.hearing.segments import Speech
from gametime_common.files.audio import Samples

MARGIN_FRAMES = 14
# Well inside Whisper's 30 s; in longer chunks it loses count of repeated words.
LONGEST_FRAMES = 1600
# The CTC model may mark a letter this far outside its sound.
MARK_SLACK_FRAMES = 5
ROW = ROW_FRAMES * FRAME

_Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Chunk:
    """For each row of the CTC model: its first frame in the channel, and whether a word may be there.

    `segments` has the rows of each segment, with its share of the pauses on both sides.
    """

    speech: Speech
    samples: Samples
    frames: NDArray[np.intp]
    spoken: Mask
    segments: Sequence[range]

    def speech_probability(self, rows: Sequence[int]) -> float:
        """That there is any speech in these rows."""
        return float(self.speech.sustained[self.frames[rows]].max(initial=0))

    def rows_of(self, mask: Mask) -> Mask:
        """From a value for each frame of the channel."""
        return mask[self.frames] | mask[self.frames + 1]


def chunks_of(speech: Speech) -> list[Chunk]:
    pieces = [piece for segment in speech.segments for piece in _short_enough(segment, speech)]
    limits = [0, *((left[1] + right[0]) // 2 for left, right in pairwise(pieces)), len(speech.power)]
    spans = [
        range(max(start - MARGIN_FRAMES, low) // ROW_FRAMES, min(stop + MARGIN_FRAMES, high) // ROW_FRAMES)
        for (start, stop), low, high in zip(pieces, limits, limits[1:], strict=False)
    ]
    return [_joined(speech, pieces[group], spans[group]) for group in _groups(pieces, spans, 0, len(pieces))]


def _short_enough(segment: _Span, speech: Speech) -> list[_Span]:
    """Speech with no pause in it is cut at the softest 80 ms of its middle half."""
    start, stop = segment
    if stop - start <= LONGEST_FRAMES:
        return [segment]
    quarter = (stop - start) // 4
    cut = (
        start
        + quarter
        + 4
        + int(np.convolve(speech.power[start + quarter : stop - quarter], np.ones(8), "valid").argmin())
    )
    return _short_enough((start, cut), speech) + _short_enough((cut, stop), speech)


def _groups(pieces: list[_Span], spans: list[range], first: int, last: int) -> list[slice]:
    """Split at a pause near the middle until each group fits. Any pause that is closed up is as good as another."""
    if last - first <= 1 or sum(map(len, spans[first:last])) * ROW_FRAMES <= LONGEST_FRAMES:
        return [slice(first, last)] if last > first else []
    ends = list(accumulate(map(len, spans[first:last]), initial=0))

    def merit(k: int) -> int:
        pause = min(pieces[k][0] - pieces[k - 1][1] + 1, 2 * MARGIN_FRAMES)
        return pause * min(ends[k - first], ends[-1] - ends[k - first])

    cut = max(range(first + 1, last), key=merit)
    return _groups(pieces, spans, first, cut) + _groups(pieces, spans, cut, last)


def _joined(speech: Speech, pieces: list[_Span], spans: list[range]) -> Chunk:
    frames = [np.asarray(span) * ROW_FRAMES for span in spans]
    spoken = [
        (at >= start - MARK_SLACK_FRAMES) & (at < stop + MARK_SLACK_FRAMES)
        for at, (start, stop) in zip(frames, pieces, strict=True)
    ]
    samples = np.concatenate([speech.timeline.samples[span.start * ROW : span.stop * ROW] for span in spans])
    segments = [range(*ends) for ends in pairwise(accumulate(map(len, spans), initial=0))]
    # Every chunk is heard at one level.
    return Chunk(
        speech, samples * (0.7 / np.abs(samples).max()), np.concatenate(frames), np.concatenate(spoken), segments
    )
