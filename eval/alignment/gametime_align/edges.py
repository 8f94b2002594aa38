"""From wav2vec2's letter marks to the moments at which words begin and end.

At a pause there are three witnesses. The marks and Silero know speech from a breath, a noise or a room's tail, but
blur an edge. Level is sharp, and knows nothing. So level sets the edge, as far down as the other two bear it out.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gametime_align.forced import Placed
from gametime_align.passages import STEP, Passage
from gametime_align.speech import EDGE_DB, MAYBE_SPEECH, TINY, Speech, below, runs
from gametime_common.words import Word

# In frames. The numbers were chosen on people's and hosted models' speech, as recorded and in rooms with real noise.
# For a start and for an end: how far the sound reaches beyond the outer mark, and Silero beyond the sound.
MARK_REACH, SILERO_OVERSHOOT = (5, 10), (-2, 3)
# Silero's edge is where it falls to this share of its peak in the word.
SILERO_SHARE = 0.5
# Below the word's peak. The first depth whose edge is within so many frames of the witnesses' is taken.
DEPTHS_DB, BORNE_OUT = (EDGE_DB, 26, 20, 15), 5
# The depth at which level itself is a witness.
WITNESS_DB = 15
# Between two words with no pause, a stop's closure is part of a word; only deeper silence is a gap.
INNER_EDGE_DB, PAUSE_FRAMES = 42, 12
# A silence that does not end a word: any, and the closure of a stop.
DIP, CLOSURE, LONG_CLOSURE = 4, 12, 20
# Sound that stops dead, to this depth within so many frames, had no room or noise in it, and may reach further:
# the more so where the word has a hiss or a stop on that side, which both witnesses cut short.
DEAD_DB, DEAD_FRAMES, DEAD_BORNE_OUT = 42, 8, (18, 40)
# A word is drawn out if it stays loud for so long in a channel this quiet.
DRAWN_OUT_FRAMES, QUIET_DB = 60, 45
# A closure lasts up to this share of the word before it, and what follows comes within this of the peak.
CLOSURE_SHARE, RELEASE_DB = 0.8, 20
# No word reaches further than this beyond its marks.
_FURTHEST = 400
# In running speech wav2vec2 marks a first letter about this long after the word begins.
_MARK_DELAY = 4
_SHORTEST_GAP = 3
# A word's loudest sound may come this long after its last letter is marked.
_PEAK_LAG = 5
# Silence deeper than 70 dB under the peak counts no more.
_DEEPEST_SILENCE = 1e-7
_START, _END = 0, 1
_SLOW_CONSONANT = re.compile("^([sfzvh]|th|c[eih]|ph)"), re.compile("([bcdfgkpstvxz]e?|[cgpst]h)$")


@dataclass(frozen=True, slots=True)
class _Marked:
    """The frames from a word's first letter to its last, and its loudest power."""

    word: Placed
    first: int
    last: int
    peak: float
    slow: bool


def timed_words(passages: Sequence[tuple[Passage, Sequence[Placed], bool]], speech: Speech) -> list[Word]:
    """Each passage comes with its words, and with whether it is drawn out as a whole."""
    marks = [_marked(word, passage, slow, speech) for passage, words, slow in passages for word in words]
    cuts = [0]
    for left, right in pairwise(marks):
        cuts.append(max(cuts[-1] + 1, _boundary(left, right, speech)))
    cuts.append(max(cuts[-1] + 1, len(speech.power)))
    spans = [_span(mark, low, high, speech) for mark, (low, high) in zip(marks, pairwise(cuts), strict=False)]
    for index, cut in enumerate(cuts[1:-1]):
        if spans[index + 1][0] - spans[index][1] < PAUSE_FRAMES:
            spans[index][1] = _last_sound(marks[index], spans[index][0], cut, speech)
            spans[index + 1][0] = _first_sound(marks[index + 1], cut, spans[index + 1][1], speech)
    return [
        Word(word.said.text, speech.time_s(start), speech.time_s(end), word.unclear, word.rivals)
        for word, (start, end) in zip((mark.word for mark in marks), spans, strict=True)
    ]


def _marked(word: Placed, passage: Passage, slow: bool, speech: Speech) -> _Marked:
    first, last = int(passage.frames[word.first]), int(passage.frames[word.last]) + STEP
    return _Marked(
        word, first, last, float(speech.power[max(first - _PEAK_LAG, 0) : last + _PEAK_LAG].max()) + TINY, slow
    )


def _boundary(left: _Marked, right: _Marked, speech: Speech) -> int:
    """The frame between two words: in the longest silence between their letters, if there is one."""
    low, high, peak = max(left.last - STEP, left.first + 1), right.first + STEP, min(left.peak, right.peak)
    silent = ~speech.audible[low:high] | (speech.power[low:high] < peak * below(EDGE_DB))
    if gaps := [gap for gap in runs(silent) if gap[1] - gap[0] >= _SHORTEST_GAP]:
        # A stop's closure is silent too, but true silence is deeper.
        depth = -np.log(speech.power[low:high] / peak + _DEEPEST_SILENCE)
        start, end = max(gaps, key=lambda gap: depth[gap[0] : gap[1]].sum())
        return low + (start + end) // 2
    if high - low > 2 * PAUSE_FRAMES:
        # Noise fills the pause, or a word is drawn out.
        return low + int(speech.probability[low : high - MARK_REACH[_START]].argmin())
    return max(right.first - _MARK_DELAY, (left.last + right.first) // 2)


def _span(mark: _Marked, low: int, high: int, speech: Speech) -> list[int]:
    """Between `low` and `high`, as if a pause stood on each side. Each edge is sought from the word's other mark."""
    first, last = min(max(mark.first, low), high - 1), max(min(mark.last, high), low + 1)
    before = np.arange(last - 1, max(low, first - _FURTHEST) - 1, -1)
    after = np.arange(first, min(high, last + _FURTHEST))
    reach = _drawn_out_reach if _is_drawn_out(mark, low, high, speech) else _reach
    start = last - reach(mark, before, last - first, _START, speech)
    return [start, max(first + reach(mark, after, last - first, _END, speech), start + 1)]


def _reach(mark: _Marked, frames: NDArray[np.intp], marked: int, side: int, speech: Speech) -> int:
    """How many of `frames` are the word's. They run outwards, and the first `marked` lie between its letters."""
    level = np.where(speech.audible[frames], speech.power[frames] / mark.peak, 0)

    def by_level(depth_db: float, bridged: int = DIP) -> int:
        return _run_end(level > below(depth_db), marked, bridged)

    witnesses = [marked + MARK_REACH[side], by_level(WITNESS_DB) + STEP]
    if (likeliest := speech.probability[mark.first : mark.last + _PEAK_LAG].max()) > MAYBE_SPEECH:
        witnesses.append(
            _run_end(speech.probability[frames] > SILERO_SHARE * likeliest, marked, DIP) - SILERO_OVERSHOOT[side]
        )
    agreed = round(float(np.median(witnesses)))
    consonant = bool(_SLOW_CONSONANT[side].search(mark.word.said.letters))
    edge = by_level(EDGE_DB, LONG_CLOSURE if consonant else CLOSURE)
    beyond = speech.power[frames[edge : edge + DEAD_FRAMES]]
    # Where the next word follows at once, there is no silence to see.
    silence = max(beyond.min() if len(beyond) == DEAD_FRAMES else 0, speech.floor)
    if edge <= agreed + DEAD_BORNE_OUT[consonant] and silence < mark.peak * below(DEAD_DB):
        return edge
    edges = (by_level(depth_db, bridged) for depth_db in DEPTHS_DB for bridged in (CLOSURE, DIP))
    edge = next((edge for edge in edges if edge <= agreed + BORNE_OUT), agreed)
    # Noise may hide the word's soft end.
    return max(min(max(edge, agreed - BORNE_OUT), len(frames)), 1)


def _is_drawn_out(mark: _Marked, low: int, high: int, speech: Speech) -> bool:
    held = runs(speech.power[low:high] > mark.peak * below(DEPTHS_DB[-1]), DIP)
    own = [
        end - start for start, end in held if low + start <= mark.last and low + end >= mark.first - DRAWN_OUT_FRAMES
    ]
    if mark.slow:
        return speech.floor < mark.peak * below(EDGE_DB)
    return speech.floor < mark.peak * below(QUIET_DB) and max(own, default=0) >= DRAWN_OUT_FRAMES


def _drawn_out_reach(mark: _Marked, frames: NDArray[np.intp], marked: int, _side: int, speech: Speech) -> int:
    """Neither witness has heard such words: wav2vec2 marks only a part, and Silero takes a long "s" for noise."""
    level = speech.power[frames] / mark.peak
    sounding = level > below(EDGE_DB)
    edge = _run_end(sounding, marked, CLOSURE)
    for start, end in runs(sounding, CLOSURE):
        if 0 <= start - edge <= CLOSURE_SHARE * max(edge, DRAWN_OUT_FRAMES) and level[start:end].max() > below(
            RELEASE_DB
        ):
            edge = end
    return edge


def _run_end(mask: NDArray[np.bool_], marked: int, bridged: int) -> int:
    """The end of the last run that begins by the outer mark."""
    return max((end for start, end in runs(mask, bridged) if start < marked + STEP), default=1)


def _inner_sound(mark: _Marked, low: int, high: int, speech: Speech) -> NDArray[np.intp]:
    return low + np.flatnonzero(speech.audible[low:high] & (speech.power[low:high] >= mark.peak * below(INNER_EDGE_DB)))


def _first_sound(mark: _Marked, low: int, high: int, speech: Speech) -> int:
    return int(_inner_sound(mark, low, high, speech).min(initial=high - 1))


def _last_sound(mark: _Marked, low: int, high: int, speech: Speech) -> int:
    return int(_inner_sound(mark, low, high, speech).max(initial=low)) + 1
