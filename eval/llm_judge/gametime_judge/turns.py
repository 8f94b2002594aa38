"""Facts about a dialogue's timing that need no reading of the prompt."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from gametime_judge.english.tokens import REMARK_PAUSE_S, Token

# Gaps between a speaker's words that are shorter than this do not hand over the floor.
TURN_PAUSE_S = 0.3
# Nobody reacts to a voice sooner than this.
REACTION_S = 0.25
# Long enough to finish "how can I help you today?" over the user's first words.
MAX_GREETING_OVERLAP_S = 2.5


def without_greeting(agent: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """A greeting is a remark that an agent begins before it can have heard the user, and then soon gives up."""
    if not agent or not user or agent[0].start_s > min(user[0].end_s, user[0].start_s + REACTION_S):
        return list(agent)
    over = (
        index
        for index, (left, right) in enumerate(pairwise(agent), 1)
        if right.start_s > user[0].start_s
        and (right.start_s - left.end_s >= REMARK_PAUSE_S or right.start_s >= user[-1].end_s)
    )
    length = next(over, len(agent))
    gave_way = agent[length - 1].end_s - user[0].start_s <= MAX_GREETING_OVERLAP_S
    return list(agent[length:] if gave_way else agent)


def talked_over_share(user: Sequence[Token], agent: Sequence[Token]) -> float:
    """Of the time for which the user spoke."""
    spoken_s = sum(end_s - start_s for start_s, end_s in runs_s(user))
    return (overlap_s(user, agent) or 0) / spoken_s if spoken_s else 0


def beats_s(items: Sequence[Token]) -> list[float]:
    """From the start of each item to the start of the next."""
    return [right.start_s - left.start_s for left, right in pairwise(items)]


def median_beat_s(onsets_s: Sequence[float]) -> float | None:
    return median(b - a for a, b in pairwise(onsets_s)) if len(onsets_s) > 1 else None


def gaps_s(items: Sequence[Token]) -> list[float]:
    """From the end of each item to the start of the next."""
    return [right.start_s - left.end_s for left, right in pairwise(items)]


def spread_s(spans_s: Sequence[float]) -> float:
    """The standard deviation. `statistics.pstdev` works in fractions, and would be a twentieth of a reward's time."""
    return math.dist(spans_s, [fmean(spans_s)] * len(spans_s)) / math.sqrt(len(spans_s))


def silences_s(prompt_end_s: float, reply: Sequence[Token], first_item: Token) -> list[float]:
    """Each silence between the end of the prompt and the task's first word; [0] if the task began earlier."""
    silences, quiet_from_s = [], prompt_end_s
    for token in reply:
        if token.start_s > first_item.start_s:
            break
        if token.start_s >= quiet_from_s:
            silences.append(token.start_s - quiet_from_s)
        quiet_from_s = max(quiet_from_s, token.end_s)
    return silences or [0.0]


def overlap_s(user: Sequence[Token], reply: Sequence[Token]) -> float | None:
    """How long both spoke at once. None if either is silent: zero would read as good manners."""
    if not user or not reply:
        return None
    replies = runs_s(reply)
    return sum(max(0.0, min(a[1], b[1]) - max(a[0], b[0])) for a in runs_s(user) for b in replies)


def runs_s(tokens: Sequence[Token]) -> list[list[float]]:
    """The start and end of each run of speech."""
    turns: list[list[float]] = []
    for token in tokens:
        if turns and token.start_s - turns[-1][1] < TURN_PAUSE_S:
            turns[-1][1] = max(turns[-1][1], token.end_s)
        else:
            turns.append([token.start_s, token.end_s])
    return turns
