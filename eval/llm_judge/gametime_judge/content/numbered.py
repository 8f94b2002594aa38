"""A numbered list, read aloud: "One. Red. Two. Blue."

A voice may run each item on into the next number, so only the numbers show where an item ends.
"""

from collections.abc import Sequence
from itertools import dropwhile, pairwise

from gametime_judge.english.remarks import words_of
from gametime_judge.english.tokens import REMARK_PAUSE_S, Token, phrases
from gametime_judge.english.vocabulary import FILLERS

MIN_NUMBERED = 3
# "Wheel of fortune". More words after a number are talk, in which the thing has to be sought.
MAX_ITEM_WORDS = 3
_BEFORE_AN_ITEM = FILLERS | {"a", "an", "the", "is", "err"}


def counters(tokens: Sequence[Token]) -> list[int]:
    """The places of 1, 2, 3 and so on, if words stand between each two. A 1 that was taken for a preamble is at -1."""
    found = [-1]
    for at, token in enumerate(tokens):
        if token.text == "1" and len(found) < MIN_NUMBERED:
            found = [at]
        elif token.text == str(len(found) + 1) and at > found[-1] + 1:
            found.append(at)
    return found if len(found) >= MIN_NUMBERED else []


def without_counters(tokens: Sequence[Token]) -> list[Token]:
    places = counters(tokens)
    return [token for at, token in enumerate(tokens) if at not in places]


def numbered_things(tokens: Sequence[Token]) -> list[Token] | None:
    """Each different item as one token; None unless every number has a short item after it."""
    things: dict[str, Token] = {}
    for start, stop in pairwise([*counters(tokens), len(tokens)]):
        said = [
            token for token in tokens[start + 1 : stop] if not (token.text == "number" and token is tokens[stop - 1])
        ]
        first = phrases(list(dropwhile(lambda token: token.text in _BEFORE_AN_ITEM, said)), REMARK_PAUSE_S)[:1]
        if not first or len(words := first[0]) > MAX_ITEM_WORDS:
            return None
        things.setdefault(words_of(words), words[0]._replace(text=words_of(words), end_s=words[-1].end_s))
    return list(things.values()) or None
