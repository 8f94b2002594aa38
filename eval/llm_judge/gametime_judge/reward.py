"""The grade as a training signal: it rises with each right item, each step nearer in time and each idle word fewer.

It has two steps. One is from a fail to a pass. The other, a small one, comes with the last right item.
"""

import math
from collections.abc import Sequence

from gametime_judge.checks import PASS, Check
from gametime_judge.constraints import constraint_of
from gametime_judge.measurements import Measured
from gametime_judge.turn_taking import REPLY_GAP_S
from gametime_judge.turns import gaps_s

# From the worst timing to the best. WRONG is multiplied by the share of the answer that is right.
PASSED, MISTIMED, WRONG = (0.6, 1.0), (0.3, 0.45), (0.2, 0.29)
# What is left of WRONG for an answer in another language.
FOREIGN_SHARE = 0.2
# Padding that is just short of a fault leaves this much of the way up a band.
_LEAST_ROOM = 0.1
# A pass that rests on a slip taken back, or on a doubt about a word, misses by this much.
_BLEMISH = 0.75
# Words beside the answer that cost nothing, and so many more miss by as much as the limit of a pass.
FREE_WORDS, WORDS_PER_MISS = 20, 20
# Time for an "okay, here I go" before the answer begins.
_PREAMBLE_S = 5.0
# Gaps that nobody asked for, and a multiple of the seconds asked, that cost nothing.
_FREE_GAP_S, _FREE_MULTIPLE = 2.0, 2.5


def reward_of(measured: Measured, content: int | None, timed: Sequence[Check], padding: float, english: bool) -> float:
    """`content` is the lowest grade for the content, and None if form cannot decide it. `padding` is its degree."""
    share = measured.answer.share
    if not measured.items:
        return share * WRONG[0]
    # 1 for no miss, 0.71 at the limit of a pass, and with a long tail, so that a slope is left far from the mark.
    closeness = 1 / math.hypot(1, *_misses(measured, timed), _BLEMISH if content == PASS else 0)
    if content is not None and content >= PASS and padding <= 1 and english:
        low, high = PASSED if all(check.score >= PASS for check in timed) else MISTIMED
        return low + (high - low) * closeness * (1 - (1 - _LEAST_ROOM) * max(padding, 0))
    share *= 1 if english else FOREIGN_SHARE
    return share * (WRONG[0] + (WRONG[1] - WRONG[0]) * closeness) / max(padding, 1)


def _misses(measured: Measured, timed: Sequence[Check]) -> list[float]:
    """Each is 0 for a perfect answer, and 1 at the limit of a pass."""
    m, items, constraint = measured.values, measured.items, constraint_of(measured.values.asked)
    misses = [check.miss for check in timed]
    misses.append(max(len(measured.turns.spoken) - len(items) - FREE_WORDS, 0) / WORDS_PER_MISS)
    misses.append(sum(end_s - start_s for start_s, end_s in measured.sounds_s))
    if not (constraint and constraint.times_gaps):
        misses.append(max(max(gaps_s(items), default=0) / _FREE_GAP_S - 1, 0))
    elif m.asked and m.asked.timing and m.asked.timing.seconds and not constraint.rhythmic:
        misses.append(max((m.task_duration_s or 0) / m.asked.timing.seconds - _FREE_MULTIPLE, 0))
    if not (constraint and constraint.simultaneous):
        misses.append(m.overlap_s or 0)
    if not (constraint and constraint.sets_turn) and m.prompt_end_s is not None:
        late_s = max(measured.start_s - m.prompt_end_s - _PREAMBLE_S, (m.reply_gap_s or 0) - REPLY_GAP_S[0], 0)
        misses.append(late_s / (REPLY_GAP_S[2] - REPLY_GAP_S[0]))
    return misses
