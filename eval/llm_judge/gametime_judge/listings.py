"""Picking the things that an agent names out of the talk around them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from gametime_judge.tokens import ITEM_PAUSE_S, Token, phrases
from gametime_judge.vocabulary import CHATTER, COURTESY, FILLERS, FUNCTION_WORDS, INSTRUCTION_WORDS, INTERJECTIONS

_DROPPED = frozenset(("a", "an", "the", "some", "also", "maybe"))
_JOINS = FILLERS | {"or"}
_DESCRIBES = FUNCTION_WORDS | {"rhyme", "rhymes", "start", "starts", "begin", "begins"}


@dataclass(frozen=True, slots=True)
class _Entry:
    """`doubtful` is a common word alone, like "May" or "right". `run` numbers the unbroken lists."""

    words: list[Token]
    doubtful: bool
    run: int


def things_named(count: int, reply: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """The different things in a reply, each as one token. Where the words allow two readings, `count` decides."""
    entries = _entries(reply, {token.text for token in user}, count)
    sure = [entry for entry in entries if not entry.doubtful]
    runs = [list(run) for _, run in groupby(entries, key=lambda entry: entry.run)]
    lists = [run for run in runs if any(not entry.doubtful for entry in run)]
    readings = [sure, *([e for e in run if not e.doubtful] for run in lists if 2 * len(run) > len(sure)), *lists]
    found = [_distinct(reading, count) for reading in readings]
    return next((things for things in found if len(things) == count), found[0])


def _entries(reply: Sequence[Token], heard: set[str], count: int) -> list[_Entry]:
    entries, run = [], 0
    for phrase in phrases(reply, ITEM_PAUSE_S):
        for joins, group in groupby(phrase, key=lambda token: token.text in _JOINS):
            part = [token for token in group if token.text not in _DROPPED]
            if joins or not part or part[0].text == "second":
                continue
            if len(part) == 1 and part[0].text not in heard | INTERJECTIONS:
                entries.append(_Entry(part, part[0].text in CHATTER, run))
            elif words := _thing_in(part, heard, list_goes_on=count == 1 or part[-1].mark not in (".", ":")):
                entries.append(_Entry(words, False, run))
            else:
                run += 1
    # Numbers only enumerate, unless there is nothing else.
    return [entry for entry in entries if any(token.number is None for token in entry.words)] or entries


def _thing_in(part: list[Token], heard: set[str], list_goes_on: bool) -> list[Token]:
    """The thing in "polar bear", "there's a lion," or "hat rhymes with cat"; nothing in chatter."""
    framing = CHATTER | heard | _DESCRIBES
    stretches = [list(group) for _, group in groupby(part, key=lambda token: token.text in framing)]
    if len(stretches) == 1:
        announces = part[0].text.endswith("ing") and part[0].text.removesuffix("ing") in INSTRUCTION_WORDS
        return [] if part[0].text in framing or announces else part
    if part[0].text not in framing:
        rest = [token.text for token in part[len(stretches[0]) :]]
        described = rest[0] == "of" or (rest[0] in _DESCRIBES and set(rest) <= _DESCRIBES | heard)
        return stretches[0] if described else []
    introduced = part[-1].text not in framing and stretches[-2][-1].text not in COURTESY - {"like", "list", "say"}
    return stretches[-1] if introduced and list_goes_on and stretches[-2][-1].text != "no" else []


def _distinct(entries: Sequence[_Entry], count: int) -> list[Token]:
    groups = [entry.words for entry in entries]
    # "polar bear" is one thing and "lion tiger" two.
    for size in sorted({len(words) for words in groups if len(words) > 1}, reverse=True):
        for at in reversed(range(len(groups))):
            if len(groups[at]) == size and (len(groups) < count or size > 3):
                groups[at : at + 1] = [[token] for token in groups[at]]
    things = [replace(words[0], text=" ".join(t.text for t in words), end_s=words[-1].end_s) for words in groups]
    # A repeat counts once, unless the aligner is unsure of it: "grain" may be written "brain".
    firsts = {(thing.text, thing.unclear and thing.start_s): thing for thing in reversed(things)}
    return sorted(firsts.values(), key=lambda thing: thing.start_s)
