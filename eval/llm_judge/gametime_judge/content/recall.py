"""Things that must be named, picked out of the talk around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt, few
from gametime_judge.english.tokens import ITEM_PAUSE_S, Token, phrases, sentences
from gametime_judge.english.vocabulary import (
    CHATTER,
    COURTESY,
    FILLERS,
    FRAME_WORDS,
    FUNCTION_WORDS,
    INSTRUCTION_WORDS,
    INTERJECTIONS,
)

_DROPPED = frozenset(("a", "an", "the", "some", "also", "maybe"))
_ORDINALS = frozenset(("1st", "second", "2nd", "3rd", "4th", "5th", "6th"))
_JOINS = FILLERS | {"or"}
_DESCRIBES = FUNCTION_WORDS | {"rhyme", "rhymes", "start", "starts", "begin", "begins"}
_OPENS_DESCRIPTION = frozenset(("which", "who", "whose", "with", "because", "known", "famous"))
# The manner in which an agent promises to answer: "slow and steady".
_MANNER = frozenset(
    ("slow", "slowly", "steady", "quick", "quickly", "fast", "pace", "tempo", "rhythm", "beat", "simple")
)


@dataclass(frozen=True, slots=True)
class _Entry:
    """`doubtful` is a common word alone, like "May" or "right", and `embedded` a thing with talk around it.

    `run` numbers the unbroken lists, and `sentence` the sentences.
    """

    words: list[Token]
    doubtful: bool
    embedded: bool
    run: int
    sentence: int


def attempt(content: Content, tokens: list[Token], user: Sequence[Token]) -> Attempt:
    count = content.count or 1
    distinct = things_named(count, tokens, user)
    named = few([thing.text for thing in distinct])
    if len(distinct) == count:
        return Attempt(5, f"named {count} thing(s) ({named}; whether they fit is not checked)", distinct)
    grade = 1 if not distinct else 3 if abs(len(distinct) - count) == 1 and count > 2 else 2
    return Attempt(
        grade, f"named {len(distinct)} different thing(s) ({named or 'none'}); {count} were asked for", distinct
    )


def things_named(count: int, reply: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """The different things in a reply, each as one token. Where the words allow two readings, `count` decides."""
    entries = _entries(reply, {token.text for token in user}, count)
    sure = [entry for entry in entries if not entry.doubtful]
    runs = [list(run) for _, run in groupby(entries, key=lambda entry: entry.run)]
    lists = [run for run in runs if any(not entry.doubtful for entry in run)]
    parts = [
        *([entry for entry in run if not entry.doubtful] for run in lists),
        *(list(group) for _, group in groupby(sure, key=lambda entry: entry.sentence)),
        [entry for entry in sure if not entry.embedded],
    ]
    readings = [sure, *(part for part in parts if 2 * len(part) > len(sure)), *lists]
    found = [_distinct(reading, count) for reading in readings]
    return next((things for things in found if len(things) == count), found[0])


def _entries(reply: Sequence[Token], heard: set[str], count: int) -> list[_Entry]:
    entries, run = [], 0
    for number, sentence in enumerate(sentences(reply)):
        for part in _parts(sentence):
            first = part[0].text
            if len(part) == 1 and first not in (heard - FRAME_WORDS) | INTERJECTIONS:
                entries.append(_Entry(part, first in CHATTER | _MANNER | heard, False, run, number))
            elif first in _OPENS_DESCRIPTION:
                continue
            elif words := _thing_in(part, heard, list_goes_on=count == 1 or part[-1].mark not in (".", ":")):
                entries.append(_Entry(words, False, words != part, run, number))
            else:
                run += 1
    # Numbers only enumerate, unless there is nothing else.
    return [entry for entry in entries if any(token.number is None for token in entry.words)] or entries


def _parts(sentence: Sequence[Token]) -> Iterator[list[Token]]:
    """What stands between pauses, commas and "and", without articles and "first", "second"."""
    for phrase in phrases(sentence, ITEM_PAUSE_S):
        for joins, group in groupby(phrase, key=lambda token: token.text in _JOINS):
            part = [token for token in group if token.text not in _DROPPED and token.text not in _ORDINALS]
            if part and not joins:
                yield part


def _thing_in(part: list[Token], heard: set[str], list_goes_on: bool) -> list[Token]:
    """The thing in "polar bear", "there's a lion," or "hat rhymes with cat"; nothing in chatter."""
    framing = CHATTER | INTERJECTIONS | heard | _DESCRIBES | _MANNER
    if part[0].text.endswith("ing") and {part[0].text[:-3], part[0].text[:-3] + "e"} & (INSTRUCTION_WORDS | {"match"}):
        return []  # "Keeping that beat."
    stretches = [list(group) for _, group in groupby(part, key=lambda token: token.text in framing)]
    if len(stretches) == 1:
        return [] if part[0].text in framing else part
    if part[0].text not in framing:
        rest = [token.text for token in part[len(stretches[0]) :]]
        described = rest[0] == "of" or (rest[0] in _DESCRIBES and set(rest) <= _DESCRIBES | heard)
        return stretches[0] if described else []
    introduced = part[-1].text not in framing and stretches[-2][-1].text not in COURTESY - {"like", "list", "say"}
    return stretches[-1] if introduced and list_goes_on and stretches[-2][-1].text != "no" else []


def _distinct(entries: Sequence[_Entry], count: int) -> list[Token]:
    groups = [entry.words for entry in entries]
    # "polar bear" is one thing and "lion tiger" two; a list of nothing but pairs is one of the first kind.
    paired = len(groups) > 1 and all(len(words) == 2 for words in groups) and 2 * len(groups) != count
    for size in sorted({len(words) for words in groups if len(words) > 1 and not paired}, reverse=True):
        for at in reversed(range(len(groups))):
            if len(groups[at]) == size and (len(groups) < count or size > 3):
                groups[at : at + 1] = [[token] for token in groups[at]]
    things = [replace(words[0], text=" ".join(t.text for t in words), end_s=words[-1].end_s) for words in groups]
    # A repeat counts once, unless the aligner is unsure of it: "grain" may be written "brain".
    firsts = {(thing.text, thing.unclear and thing.start_s): thing for thing in reversed(things)}
    return sorted(firsts.values(), key=lambda thing: thing.start_s)
