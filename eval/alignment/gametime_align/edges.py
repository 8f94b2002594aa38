"""Moving word edges from wav2vec2's letter marks to where the sound begins and ends."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from gametime_align.forced import Placed
from gametime_align.passages import STEP, Passage
from gametime_align.speech import EDGE_DB, FRAME_S, TINY, Speech, below, runs
from gametime_common.words import Word

# In running speech wav2vec2 marks a first letter about this long after the word begins.
MARK_DELAY_FRAMES = 4
# Sound further than this from a word's letters is a breath, a cough or an untranscribed filler.
REACH_BEFORE_FRAMES, REACH_AFTER_FRAMES = 35, 55
# Between two words of one stretch, a stop's closure is part of a word; only deeper silence is a gap.
INNER_EDGE_DB = 42
_SHORTEST_GAP_FRAMES = 3
# A word's loudest sound may come this long after its last letter is marked.
_PEAK_LAG_FRAMES = 5
# Silence deeper than 70 dB under the peak counts no more.
_DEEPEST_SILENCE = 1e-7


def timed_words(placed: Sequence[Placed], passage: Passage, speech: Speech) -> list[Word]:
    words = []
    for index, group in groupby(placed, key=lambda word: int(passage.owner[word.first])):
        stretch, members = passage.stretches[index], list(group)
        marks = [(int(passage.frames[w.first]), int(passage.frames[w.last]) + STEP) for w in members]
        cuts = [stretch.start]
        for left, right in pairwise(marks):
            cuts.append(max(cuts[-1] + 1, _boundary(left, right, speech)))
        cuts.append(max(cuts[-1] + 1, stretch.end))
        for word, (first, last), (low, high) in zip(members, marks, pairwise(cuts), strict=True):
            inner = low > cuts[0], high < cuts[-1]
            low = min(max(low, first - REACH_BEFORE_FRAMES), high - 1)
            high = max(min(high, last + REACH_AFTER_FRAMES), low + 1)
            start = _trimmed(low, high, speech, INNER_EDGE_DB if inner[0] else EDGE_DB)[0]
            end = _trimmed(low, high, speech, INNER_EDGE_DB if inner[1] else EDGE_DB)[1]
            words.append(Word(word.said.text, round(start * FRAME_S, 3), round(end * FRAME_S, 3), word.unclear))
    return words


def _boundary(left: tuple[int, int], right: tuple[int, int], speech: Speech) -> int:
    """The frame between two words: in the longest silence between their letters, if there is one."""
    low, high = max(left[1] - STEP, left[0] + 1), right[0] + STEP
    peak = min(
        speech.power[left[0] : left[1] + _PEAK_LAG_FRAMES].max(),
        speech.power[right[0] : right[1] + _PEAK_LAG_FRAMES].max(),
    )
    silent = ~speech.audible[low:high] | (speech.power[low:high] < peak * below(EDGE_DB))
    gaps = [gap for gap in runs(silent) if gap[1] - gap[0] >= _SHORTEST_GAP_FRAMES]
    if gaps:
        # A stop's closure is silent too, but true silence is deeper.
        start, end = max(
            gaps, key=lambda g: -np.log(speech.power[low + g[0] : low + g[1]] / (peak + TINY) + _DEEPEST_SILENCE).sum()
        )
        return low + (start + end) // 2
    return max(right[0] - MARK_DELAY_FRAMES, (left[1] + right[0]) // 2)


def _trimmed(low: int, high: int, speech: Speech, depth_db: float) -> tuple[int, int]:
    power = speech.power[low:high]
    loud = np.flatnonzero(speech.audible[low:high] & (power >= power.max() * below(depth_db)))
    return (low + int(loud[0]), low + int(loud[-1]) + 1) if len(loud) else (low, high)
