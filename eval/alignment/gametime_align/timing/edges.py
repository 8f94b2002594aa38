"""From the CTC model's letter marks to the moments at which words begin and end.

Between two words, the phone models set the boundary. At a pause there are three witnesses. The marks and Silero know
speech from a breath, a noise or a room's tail, but blur an edge. Level is sharp, and knows nothing. So level sets the
edge, as far down as the others bear it out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gametime_align.frames import EDGE_DB, FRAME_S, PAUSE_FRAMES, ROW_FRAMES, TINY, Mask, below, runs
from gametime_align.hearing.hypotheses import Hearing
from gametime_align.hearing.search import Placed
from gametime_align.hearing.segments import MAYBE_SPEECH, Speech
from gametime_align.timing.phones import phone_spans
from gametime_common.words import Word

# In frames. The numbers were chosen on people's and hosted models' speech, as recorded and in rooms with real noise.
# For a start and for an end: how far the sound reaches beyond the outer mark.
MARK_REACH = 5, 10
# Below the word's peak. The first depth whose edge is within so many frames of the witnesses' is taken.
DEPTHS_DB, BORNE_OUT = (EDGE_DB, 26, 20, 15), 5
# A silence that does not end a word: any, and the closure of a stop.
DIP, CLOSURE = 4, 12
# Sound that stops dead, to this depth within so many frames, had no room or noise in it, and may reach further.
DEAD_DB, DEAD_FRAMES, DEAD_BORNE_OUT = 42, 8, 40
# The phone models' boundary is believed this far outside the marks on either side of it.
PHONE_SLACK = 8
# In running speech the CTC model marks a first letter about this long after the word begins.
_MARK_DELAY = 4
# No breath holds a word for longer beyond its letters.
_FURTHEST = 300
_START, _END = 0, 1


@dataclass(frozen=True)
class _Marked:
    """The frames from a word's first letter to its last, its loudest power, and its span by the phone models."""

    word: Placed
    first: int
    last: int
    peak: float
    phones: tuple[int, int] | None


def marked_words(hearing: Hearing) -> list[_Marked]:
    chunk, words = hearing.chunk, hearing.words
    spans = phone_spans(chunk.samples, [word.said for word in words]) if words else None
    frames, found = (chunk.frames[:, None] + np.arange(ROW_FRAMES)).ravel(), []
    for index, word in enumerate(words):
        first, last = int(chunk.frames[word.first]), int(chunk.frames[word.last]) + ROW_FRAMES
        peak = float(chunk.speech.power[max(first - MARK_REACH[_START], 0) : last + MARK_REACH[_START]].max()) + TINY
        phones = None
        if spans:
            start, stop = frames[np.minimum([spans[index][0], spans[index][1] - 1], len(frames) - 1)].tolist()
            phones = (start, stop + 1) if start < last and stop >= first - PHONE_SLACK else None
        found.append(_Marked(word, first, last, peak, phones))
    return found


def timed_words(marks: Sequence[_Marked], speech: Speech) -> list[Word]:
    cuts, time_s = [0], speech.timeline.time_s
    for left, right in pairwise(marks):
        cuts.append(max(cuts[-1] + 1, _quietest_between(left, right, speech)))
    cuts.append(max(cuts[-1] + 1, len(speech.power)))
    spans = [_span(mark, low, high, speech) for mark, (low, high) in zip(marks, pairwise(cuts), strict=False)]
    for (left, right), (before, after) in zip(pairwise(marks), pairwise(spans), strict=True):
        if meeting := _meeting(left, right, round((time_s(after[_START]) - time_s(before[_END])) / FRAME_S)):
            before[_END] = min(max(meeting[0], before[_START] + 1), after[_END] - 1)
            after[_START] = min(max(meeting[1], before[_END]), after[_END] - 1)
    return [
        Word(mark.word.said.text, time_s(start), time_s(end), mark.word.unclear, mark.word.alternatives)
        for mark, (start, end) in zip(marks, spans, strict=True)
    ]


def _meeting(left: _Marked, right: _Marked, silent: int) -> tuple[int, int] | None:
    """The end of one word and the start of the next, if there is no pause between them."""
    if left.phones and right.phones:
        end, start = left.phones[_END], right.phones[_START]
        believed = left.last - PHONE_SLACK <= end and start <= right.first + PHONE_SLACK // 2
        # A short silence is a stop's closure, unless Whisper heard a phrase end there.
        closure = CLOSURE if left.word.said.text[-1].isalnum() else DIP
        if believed and start - end < CLOSURE // 2 and silent < closure:
            return end, start
    if silent > 2:
        return None
    boundary = max(right.first - _MARK_DELAY, (left.last + right.first) // 2)
    return boundary, boundary


def _quietest_between(left: _Marked, right: _Marked, speech: Speech) -> int:
    """In the longest silence between two words' letters, if there is one."""
    low, high, peak = max(left.last - ROW_FRAMES, left.first + 1), right.first + ROW_FRAMES, min(left.peak, right.peak)
    silent = ~speech.audible[low:high] | speech.noise[low:high] | (speech.power[low:high] < peak * below(EDGE_DB))
    if gaps := [gap for gap in runs(silent) if gap[1] - gap[0] >= 3]:
        # A stop's closure is silent too, but true silence is deeper.
        depth = -np.log(speech.power[low:high] / peak + below(70))
        start, stop = max(gaps, key=lambda gap: depth[gap[0] : gap[1]].sum())
        return low + (start + stop) // 2
    if high - low > 2 * CLOSURE:
        # Noise fills the pause.
        return low + int(speech.probability[low : high - MARK_REACH[_START]].argmin())
    return max(right.first - _MARK_DELAY, (left.last + right.first) // 2)


def _span(mark: _Marked, low: int, high: int, speech: Speech) -> list[int]:
    """Between `low` and `high`, as if a pause stood on each side. Each edge is sought from the word's other mark."""
    first, last = min(max(mark.first, low), high - 1), max(min(mark.last, high), low + 1)
    before = np.arange(last - 1, max(low, first - _FURTHEST) - 1, -1)
    after = np.arange(first, min(high, last + _FURTHEST))
    start = last - _reach(mark, before, last - first, _START, speech)
    return [start, max(first + _reach(mark, after, last - first, _END, speech), start + 1)]


def _reach(mark: _Marked, frames: NDArray[np.intp], marked: int, side: int, speech: Speech) -> int:
    """How many of `frames` are the word's. They run outwards, and the first `marked` lie between its letters."""
    level = np.where(speech.audible[frames] & ~speech.noise[frames], speech.power[frames] / mark.peak, 0)

    def by_level(depth_db: float, bridged: int = DIP) -> int:
        return _run_end(level > below(depth_db), marked, bridged)

    # A letter is marked once, however long it is held, so the marks' word lasts until the voice breaks.
    held = _run_end(speech.voice[frames] & (level > below(DEPTHS_DB[-1])), marked, DIP)
    witnesses = [max(marked + MARK_REACH[side], held), by_level(DEPTHS_DB[-1]) + ROW_FRAMES]
    if (likeliest := speech.probability[mark.first : mark.last + MARK_REACH[_START]].max()) > MAYBE_SPEECH:
        witnesses.append(_run_end(speech.probability[frames] > likeliest / 2, marked, DIP))
    agreed = round(float(np.median(witnesses)))
    edge = by_level(EDGE_DB, PAUSE_FRAMES)
    beyond = frames[edge : edge + DEAD_FRAMES]
    # Where the next word follows at once, there is no silence to see.
    seen = len(beyond) == DEAD_FRAMES
    floor = speech.floor[mark.first]
    # Digital silence shows a dead stop, unless noise as loud as a word's edge was cut off with the word.
    if seen and floor < mark.peak * below(EDGE_DB):
        floor = speech.floor[beyond].min()
    silence = max(speech.power[beyond].min() if seen else 0, floor)
    if edge <= agreed + DEAD_BORNE_OUT and silence < mark.peak * below(DEAD_DB):
        return edge
    edges = (by_level(depth_db, bridged) for depth_db in DEPTHS_DB for bridged in (CLOSURE, DIP))
    edge = next((edge for edge in edges if edge <= agreed + BORNE_OUT), agreed)
    # Noise may hide the word's soft end.
    return max(min(max(edge, agreed - BORNE_OUT), len(frames)), 1)


def _run_end(mask: Mask, marked: int, bridged: int) -> int:
    """The end of the last run that begins by the outer mark."""
    return max((stop for start, stop in runs(mask, bridged) if start < marked + ROW_FRAMES), default=1)
