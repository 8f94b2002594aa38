"""What a dialogue's word times show with no reading of the prompt. This is all that an LLM is given as measured."""

from dataclasses import dataclass
from itertools import pairwise

from gametime_common.words import Alignment
from gametime_judge import turns
from gametime_judge.english.tokens import Token, tokens_of


@dataclass(frozen=True, slots=True)
class Speaking:
    """One channel's runs of speech as (start, length), the silences between them, and the time from start to start."""

    runs_s: tuple[tuple[float, float], ...]
    gaps_s: tuple[float, ...]
    beats_s: tuple[float, ...]
    span_s: float | None


@dataclass(frozen=True, slots=True)
class Facts:
    user: Speaking
    agent: Speaking
    reply_gap_s: float | None
    overlap_s: float | None


def facts_of(alignment: Alignment) -> Facts:
    user, agent = tokens_of(alignment.user), tokens_of(alignment.agent)
    reply = turns.without_greeting(agent, user)
    reply_gap_s = reply[0].start_s - max(token.end_s for token in user) if user and reply else None
    return Facts(_speaking(user), _speaking(agent), reply_gap_s, turns.overlap_s(user, agent))


def _speaking(tokens: list[Token]) -> Speaking:
    runs_s = turns.runs_s(tokens)
    return Speaking(
        tuple((start_s, end_s - start_s) for start_s, end_s in runs_s),
        tuple(right[0] - left[1] for left, right in pairwise(runs_s)),
        tuple(right[0] - left[0] for left, right in pairwise(runs_s)),
        runs_s[-1][1] - runs_s[0][0] if runs_s else None,
    )
