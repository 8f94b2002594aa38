"""The grade as a training signal: it rises with each right item, each step nearer in time and each idle word fewer.

It jumps twice: from a fail to a pass, and a little with the last right item.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

from gametime_judge.families import limits_of
from gametime_judge.findings import PASS, Finding
from gametime_judge.measurements import Measurements
from gametime_judge.measures import Performance
from gametime_judge.padding import times_its_gaps
from gametime_judge.turn_taking import REPLY_GAP_S, is_on_request, speaks_along
from gametime_judge.turns import gaps_s, overlap_s

# From the worst timing to the best. WRONG is multiplied by the share of the answer that is right.
PASSED, MISTIMED, WRONG = (0.6, 1.0), (0.3, 0.45), (0.2, 0.29)
# Padding that is just short of a fault leaves this much of the way up a band.
_LEAST_ROOM = 0.1
# A pass that rests on a slip taken back, or on a doubt about a word, misses by this much.
_BLEMISH = 0.75
# Words beside the answer that cost nothing, and so many more miss by as much as the limit of a pass.
FREE_WORDS, WORDS_PER_MISS = 20, 20
# Time for an "okay, here I go" before the answer begins.
_PREAMBLE_S = 5.0
# Gaps that nobody asked for, and a multiple of the least duration, that cost nothing.
_FREE_GAP_S, _FREE_MULTIPLE = 2.0, 2.5


def reward_of(
    steps: Sequence[Performance], measured: Measurements, content: int | None, timed: Sequence[Finding], padding: float
) -> float:
    """`content` is the lowest grade for the content, and None if it was not decided. `padding` is its degree."""
    share = fmean([done.answer.share for done in steps])
    if measured.task_start_s is None:
        return share * WRONG[0]
    misses = [
        *(finding.miss for finding in timed),
        *_unasked_misses(steps, measured),
        _BLEMISH if content == PASS else 0,
    ]
    # 1 for no miss, 0.71 at the limit of a pass, and with a long tail, so that a slope is left far from the mark.
    closeness = 1 / math.hypot(1, *misses)
    if content is not None and content >= PASS and padding <= 1:
        low, high = PASSED if all(finding.score >= PASS for finding in timed) else MISTIMED
        return low + (high - low) * closeness * (1 - (1 - _LEAST_ROOM) * max(padding, 0))
    return share * (WRONG[0] + (WRONG[1] - WRONG[0]) * closeness) / max(padding, 1)


def _unasked_misses(steps: Sequence[Performance], measured: Measurements) -> Iterator[float]:
    """What no check covers and a listener would mind. Each is 0 for a perfect answer, and 1 at the limit of a pass."""
    first = steps[0]
    yield max(len(first.turns.spoken) - sum(len(done.items) for done in steps) - FREE_WORDS, 0) / WORDS_PER_MISS
    yield sum(end_s - start_s for start_s, end_s in first.sounds_s)
    for done in (done for done in steps if done.items):
        if not times_its_gaps(done):
            yield max(max(gaps_s(done.items), default=0) / _FREE_GAP_S - 1, 0)
        for limit in limits_of(done.step):
            if (limit.measure, limit.bound) == ("duration", "min") and limit.value:
                yield max((done.items[-1].end_s - done.items[0].start_s) / limit.value - _FREE_MULTIPLE, 0)
    if not any(speaks_along(done.step) for done in steps):
        yield overlap_s(first.turns.prompt, first.turns.reply) or 0
    if not is_on_request(first.step) and measured.prompt_end_s is not None:
        lead_s = (measured.task_start_s or 0) - measured.prompt_end_s - _PREAMBLE_S
        yield max(lead_s, (measured.reply_gap_s or 0) - REPLY_GAP_S[0], 0) / (REPLY_GAP_S[2] - REPLY_GAP_S[0])
