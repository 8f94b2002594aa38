"""What happened in a whole conversation. These are facts, which need no ask."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import inf
from typing import Literal, NamedTuple

from gametime_common.words import Alignment, spoken_part
from gametime_judge.english.tokens import REMARK_PAUSE_S, Speech, Token, runs, tokens_of
from gametime_judge.english.vocabulary import ASSENTS, HESITATIONS
from gametime_judge.turns import REACTION_S, TURN_PAUSE_S, only_listens, reply_in, runs_s, user_turns

Kind = Literal["response", "stop", "backchannel", "takeover"]
# An agent has fallen silent once it pauses for this long. Its pauses between sentences are shorter.
SILENT_AFTER_S = 1.0
# So few words take no turn from a user who talks on through them, whatever they are: "oh no", "of course".
MAX_PASSING_WORDS = 2


class Event(NamedTuple):
    """`start_s` is when the agent began or, for a stop, the user. What `seconds` are depends on the `kind`:

    response: from the end of the user's turn to the agent's; negative if it cut in.
    stop: from the start of a turn that the user takes while the agent speaks, until the agent falls silent.
    backchannel: the length of a sound of listening during the user's turn.
    takeover: how long the user had paused when the agent took the turn. The user then went on.
    """

    kind: Kind
    start_s: float
    seconds: float


def events(alignment: Alignment) -> list[Event]:
    """Each response, stop, backchannel and takeover of the agent, in order of time."""
    return events_at(turns_taken(alignment), alignment)


def turns_taken(alignment: Alignment) -> list[list[Token]]:
    """The user's turns, without those that are only a backchannel. A "yes" into the agent's silence is none."""
    user = tokens_of((word for word in alignment.user if spoken_part(word.text)), punctuated=True)

    def answers_the_agent(turn: Speech) -> bool:
        from_s, until_s = turn[0].start_s, turn[-1].end_s + REACTION_S
        is_in_silence = not any(word.end_s > from_s and word.start_s < until_s for word in alignment.agent)
        return turn[0].text in ASSENTS and is_in_silence and any(word.start_s > from_s for word in alignment.agent)

    return [turn for turn in user_turns(user) if not only_listens(turn) or answers_the_agent(turn)]


def events_at(turns: Sequence[Speech], alignment: Alignment) -> list[Event]:
    """The agent's events, given the user's `turns`."""
    remarks, found = list[Speech](), []
    for remark in runs(tokens_of(word for word in alignment.agent if spoken_part(word.text)), REMARK_PAUSE_S):
        goes_on = bool(remarks) and remark[0].start_s - remarks[-1][-1].end_s < SILENT_AFTER_S
        if listening := _backchannel_in(remark, turns, goes_on):
            found.append(Event("backchannel", listening[0].start_s, listening[-1].end_s - listening[0].start_s))
        if rest := remark[len(listening) :]:
            remarks.append(rest)
    spoken = _agents_turns(remarks, turns)
    for turn, next_s in zip(turns, [*(turn[0].start_s for turn in turns[1:]), inf], strict=False):
        start_s = turn[0].start_s
        under_way = [each for each in spoken if each[0].start_s < start_s < each[-1].end_s]
        found += [Event("stop", start_s, each[-1].end_s - start_s) for each in under_way]
        found += _answers_to(turn, [each for each in spoken if start_s <= each[0].start_s < next_s])
    rounded = (Event(kind, round(start_s, 3), round(seconds, 3)) for kind, start_s, seconds in found)
    return sorted(rounded, key=lambda event: event.start_s)


def _backchannel_in(remark: Speech, turns: Sequence[Speech], goes_on: bool) -> Speech:
    """The words at the start of a remark that only listen to the user: all, a first "mm-hmm", or none.

    A remark that `goes_on` from the agent's own speech is a part of that, however short it is.
    """
    turn = next((turn for turn in turns if turn[0].start_s < remark[0].start_s < turn[-1].end_s), None)
    if turn is None:
        return []
    talks_on = any(start_s < remark[0].start_s and remark[-1].end_s < end_s for start_s, end_s in runs_s(turn))
    if only_listens(remark) or (talks_on and not goes_on and len(remark) <= MAX_PASSING_WORDS):
        return remark
    first = runs(remark, TURN_PAUSE_S)[0]
    return first if all(token.text in HESITATIONS for token in first) else []


def _agents_turns(remarks: Sequence[Speech], users_turns: Sequence[Speech]) -> list[list[Token]]:
    """A short pause does not end the agent's turn, unless one of the user's ends in it."""
    found: list[list[Token]] = []
    for remark in remarks:
        end_s, start_s = found[-1][-1].end_s if found else -inf, remark[0].start_s
        if start_s - end_s >= SILENT_AFTER_S or any(end_s <= turn[-1].end_s <= start_s for turn in users_turns):
            found.append([])
        found[-1] += remark
    return found


def _answers_to(turn: Speech, spoken: Sequence[Speech]) -> Iterator[Event]:
    """The takeovers in a turn of the user's, and the one response to it. `spoken` began before the user's next turn."""
    pauses_s = [(left.end_s, right.start_s) for left, right in pairwise(turn)]
    others, end_s = [], turn[-1].end_s
    for each in spoken:
        start_s = each[0].start_s
        # An agent that begins just as the user goes on had made up its mind in the pause.
        since_s = [a_s for a_s, b_s in pauses_s if b_s - a_s >= TURN_PAUSE_S and a_s <= start_s < b_s + REACTION_S]
        if since_s:
            yield Event("takeover", start_s, start_s - since_s[-1])
        else:
            others.append(each)
    # What was over before the user had finished is the response only if there is no other.
    responding = [each for each in others if each[-1].end_s > end_s] or others[-1:]
    if reply := reply_in(list(chain(*responding)), end_s):
        yield Event("response", reply[0].start_s, reply[0].start_s - end_s)
