"""Who speaks when. These are facts, which need no reading of the prompt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from statistics import fmean, median

from gametime_judge.english.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Speech, Token, runs
from gametime_judge.english.vocabulary import (
    ARTICLES,
    ASSENTS,
    CONJUNCTIONS,
    HESITATIONS,
    PRAISE,
    PREPOSITIONS,
    word_set,
)

# Gaps between a speaker's words that are shorter than this do not hand over the floor.
TURN_PAUSE_S = 0.3
# Nobody reacts to a voice sooner than this.
REACTION_S = 0.25
# Long enough to finish "how can I help you today?" over the user's first words.
MAX_GREETING_OVERLAP_S = 2.5
# A pause of this length ends the user's turn. In the middle of a sentence it takes the longer one.
USER_PAUSE_S, UNFINISHED_PAUSE_S = 1.5, 3.0
# What the user says in mid-answer is one cue, until a pause of this length.
CUE_PAUSE_S = 1.0
# An agent's "okay" begins its reply if more follows within this time.
MAX_ASSENT_LEAD_S = 2.0
_LISTENING = HESITATIONS | ASSENTS | PRAISE
_LISTENING |= word_set("oh ooh wow well aha i see got very that's that is was so really exactly true")
# While the agent speaks, thanks may be a polite way to stop it.
_THANKS = _LISTENING | word_set("thank thanks you much bye goodbye please")
_HALTS = word_set("stop hold wait enough halt cancel")


@dataclass(frozen=True)
class Turns:
    """`later` are the user's turns after the prompt, without backchannels. `end_s` is None if it is not known.

    `cues` are all that the user said after the prompt, backchannels too.
    `spoken` is all that the agent said after its greeting, and `reply` is that without its backchannels.
    """

    prompt: Speech
    end_s: float | None
    later: Sequence[Speech]
    agent: Speech
    spoken: Speech
    reply: Speech
    cues: Sequence[Speech]

    @property
    def has_answered(self) -> bool:
        return bool(self.spoken) and self.spoken[-1].start_s >= (self.end_s or 0)


def user_turns(user: Speech) -> list[list[Token]]:
    """The user's speech in turns. What the agent does plays no part, so every model meets the same turns."""
    turns: list[list[Token]] = []
    has_full_stops = any(token.mark in (".", "?") for token in user)
    for run in runs(user, REMARK_PAUSE_S):
        if turns and run[0].start_s - turns[-1][-1].end_s < _pause_between_turns_s(turns[-1][-1], run, has_full_stops):
            turns[-1] += run
        else:
            turns.append(run)
    return turns


def _pause_between_turns_s(last: Token, following: Speech, has_full_stops: bool) -> float:
    """The least pause after which what follows is a turn of its own.

    "Stop" needs none. "Okay" needs a short one, and so does whatever follows a question.
    """
    is_a_remark = _only(following, _THANKS | _HALTS | {"on", "no", "now", "there"})
    is_unfinished = last.mark not in (".", "?") and (
        has_full_stops or last.text in PREPOSITIONS | CONJUNCTIONS | ARTICLES
    )
    if is_a_remark and any(token.text in _HALTS for token in following):
        return 0
    if is_unfinished:
        return UNFINISHED_PAUSE_S
    if _only(following, HESITATIONS):
        return 0
    return CUE_PAUSE_S if is_a_remark or last.mark == "?" else USER_PAUSE_S


def turns_of(prompt: Speech, end_s: float | None, after: Speech, agent: Speech) -> Turns:
    """`after` is what the user said once the prompt had ended."""
    spoken = _without_greeting(agent, prompt)
    reply = reply_in(spoken, end_s or 0)

    def is_backchannel(run: Speech) -> bool:
        overlaps = bool(reply) and reply[0].start_s < run[0].start_s < reply[-1].end_s
        return _only(run, _LISTENING if overlaps else _THANKS)

    later = [run for run in runs(after, REMARK_PAUSE_S) if not is_backchannel(run)]
    return Turns(prompt, end_s, later, agent, spoken, reply, runs(after, CUE_PAUSE_S))


def reply_in(spoken: Speech, turn_end_s: float) -> list[Token]:
    """The agent's speech from its first remark that says something, or from an "okay" that leads into that."""
    remarks = runs(spoken, REMARK_PAUSE_S)
    first = next((k for k, remark in enumerate(remarks) if not only_listens(remark)), len(remarks) - 1)
    from_s = max(remarks[first][0].start_s - MAX_ASSENT_LEAD_S, turn_end_s) if remarks else 0
    leads = (k for k in range(first) if remarks[k][-1].end_s > from_s and not _only(remarks[k], HESITATIONS))
    return list(chain(*remarks[next(leads, first) :]))


def without_backchannel(prompt: Speech) -> Speech:
    """For a prompt that asks for silence: an "okay" at its end is said into that silence."""
    parts = runs(prompt, ITEM_PAUSE_S)
    while parts[1:] and _only(parts[-1], _LISTENING):
        parts.pop()
    return list(chain(*parts))


def only_listens(tokens: Speech) -> bool:
    return _only(tokens, _LISTENING)


def only_thanks(tokens: Speech) -> bool:
    return _only(tokens, _THANKS)


def _only(tokens: Speech, words: frozenset[str]) -> bool:
    """Whether each is one of the words, or the object in "got it"."""
    others = (k for k, token in enumerate(tokens) if token.text not in words)
    return all(k and (tokens[k - 1].text, tokens[k].text) == ("got", "it") for k in others)


def _without_greeting(agent: Speech, user: Speech) -> Speech:
    """A greeting is a remark that an agent begins before it can have heard the user, and then soon gives up."""
    if not agent or not user or agent[0].start_s > min(user[0].end_s, user[0].start_s + REACTION_S):
        return agent
    over = (
        index
        for index, (left, right) in enumerate(pairwise(agent), 1)
        if right.start_s > user[0].start_s
        and (right.start_s - left.end_s >= REMARK_PAUSE_S or right.start_s >= user[-1].end_s)
    )
    length = next(over, len(agent))
    return agent[length:] if agent[length - 1].end_s - user[0].start_s <= MAX_GREETING_OVERLAP_S else agent


def runs_s(tokens: Speech) -> list[tuple[float, float]]:
    """The start and end of each run of speech."""
    return [(run[0].start_s, max(token.end_s for token in run)) for run in runs(tokens, TURN_PAUSE_S)]


def overlap_s(user: Speech, reply: Speech) -> float | None:
    """How long both spoke at once. None if either is silent: zero would read as good manners."""
    if not user or not reply:
        return None
    replies = runs_s([token for token in reply if token.start_s < user[-1].end_s])
    return sum(max(0.0, min(a[1], b[1]) - max(a[0], b[0])) for a in runs_s(user) for b in replies) if replies else 0.0


def beats_s(items: Speech) -> list[float]:
    """From the start of each item to the start of the next."""
    return [right.start_s - left.start_s for left, right in pairwise(items)]


def median_beat_s(onsets_s: Sequence[float]) -> float | None:
    return median(b - a for a, b in pairwise(onsets_s)) if len(onsets_s) > 1 else None


def gaps_s(items: Speech) -> list[float]:
    """From the end of each item to the start of the next."""
    return [right.start_s - left.end_s for left, right in pairwise(items)]


def spread_s(spans_s: Sequence[float]) -> float:
    """The standard deviation. `statistics.pstdev` works in fractions, and would be a twentieth of a reward's time."""
    return math.dist(spans_s, [fmean(spans_s)] * len(spans_s)) / math.sqrt(len(spans_s))


def silences_s(prompt_end_s: float, reply: Speech, first_item: Token) -> list[float]:
    """Each silence between the end of the prompt and the answer's first word; [0] if that came earlier."""
    silences, quiet_from_s = [], prompt_end_s
    for token in reply:
        if token.start_s > first_item.start_s:
            break
        if token.start_s >= quiet_from_s:
            silences.append(token.start_s - quiet_from_s)
        quiet_from_s = max(quiet_from_s, token.end_s)
    return silences or [0.0]
