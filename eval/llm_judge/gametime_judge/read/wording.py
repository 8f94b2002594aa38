"""A prompt's tokens, searched with regular expressions, and the lengths of time among them."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, TypeVar

from gametime_judge.english.tokens import REMARK_PAUSE_S, Speech, Token, said

Value = TypeVar("Value")


class UnreadError(Exception):
    """The prompt gives no ask. The message says which words are in the way."""


class Wording:
    """A pattern is matched against the tokens' texts, with a space between each two.

    Numbers are in digits. A "." stands after a sentence or a long pause, and a "," after a clause.
    """

    def __init__(self, tokens: Speech) -> None:
        self.tokens = tokens
        pauses = [right.start_s - left.end_s >= REMARK_PAUSE_S for left, right in pairwise(tokens)]
        self.marks = [_mark(token, paused) for token, paused in zip(tokens, [*pauses, True], strict=False)]
        parts = [f"{token.text} {mark}".rstrip() + " " for token, mark in zip(tokens, self.marks, strict=True)]
        self.text, self._starts = "".join(parts), list(accumulate(map(len, parts), initial=0))

    def matches(self, pattern: str) -> list[re.Match[str]]:
        return list(_compiled(pattern).finditer(self.text))

    def span_of(self, found: re.Match[str], group: int = 0) -> range:
        start, stop = found.span(group)
        return range(bisect_left(self._starts, start), bisect_left(self._starts, stop))

    def find(self, pattern: str) -> list[range]:
        """The tokens of each match or, if the pattern has a group named `it`, of that."""
        return [self.span_of(found, found.re.groupindex.get("it", 0)) for found in self.matches(pattern)]

    def places(self, pattern: str) -> list[int]:
        return [span.start for span in self.find(pattern)]

    def texts(self, pattern: str) -> list[str]:
        """The first token of each match, or of its group `it`."""
        return [self.tokens[at].text for at in self.places(pattern)]

    def has(self, pattern: str) -> bool:
        return _compiled(pattern).search(self.text) is not None

    def part(self, start: int, stop: int | None = None) -> "Wording":
        return Wording(self.tokens[max(start, 0) : stop])

    def without(self, *spans: range) -> "Wording":
        """The other tokens. What stood before and after a gap is not joined into one clause."""
        if not (places := set(chain(*spans))):
            return self
        kept = ((at, token) for at, token in enumerate(self.tokens) if at not in places)
        return Wording([t._replace(mark=t.mark or ",") if at + 1 in places else t for at, t in kept])

    def apart_from(self, pattern: str) -> "Wording":
        return self.without(*map(self.span_of, self.matches(pattern)))

    def sentences(self) -> list[range]:
        ends = [at for at, mark in enumerate(self.marks, 1) if mark == "."]
        return [range(start, stop) for start, stop in pairwise([0, *ends])]

    def quotes(self) -> list[range]:
        """What stands between quotation marks."""
        found, start = [], None
        for at, token in enumerate(self.tokens):
            start = at if token.opens_quote and start is None else start
            if token.closes_quote and start is not None:
                found.append(range(start, at + 1))
                start = None
        return found

    def the_one(self, what: str, surest_first: Iterable[set[Value]]) -> Value:
        """The value in the first of the sets that has any. Raises UnreadError unless that has just one."""
        values = next(filter(None, surest_first), set[Value]())
        if len(values) != 1:
            raise self.unclear(what)
        return next(iter(values))

    def unclear(self, what: str) -> UnreadError:
        return UnreadError(f'it is not clear {what}: "{said(self.tokens)}"')


def _mark(token: Token, is_before_a_pause: bool) -> str:
    if token.mark in (".", "?", ":") or (is_before_a_pause and token.mark != ","):
        return "."
    return "," if token.mark == "," else ""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


class Duration(NamedTuple):
    """A length of time. That of a rate is its beat."""

    span: range
    seconds: float
    is_a_rate: bool


# A longer time may be small talk, or a part of the topic: "name three dinners in under 30 minutes".
LONGEST_ASKED_S = 120
# A recogniser may write "for seconds".
_AMOUNTS = {"a": 1, "an": 1, "other": 2, "half": 0.5, "quarter": 0.25, "for": 4, "to": 2}
_UNITS_S = {"minute": 60, "min": 60, "bpm": 60, "millisecond": 0.001, "ms": 0.001}
_DURATION = (
    # How many items a rate has. In "count to five every second" and "to five a second apart", five is not that.
    r"(((?<!to )(?<!from )(?<!through )(?<!\d )|(?!\d+ (every|each) ))(?P<items>\d+) (\w+ )?"
    r"(?=per|every|each (second|minute)|bpm|a (second|minute) (?!between|apart|after|of|and a|gap|pause)))?"
    # In "every second letter" and "every second counts" there is no rate.
    r"(?P<per>(per|every|each(?= second)) (?!second (letter|number|counts) ))?"
    r"((?P<minutes>\d+|a) minutes? (and )?(?=\d+ seconds))?"
    # "Half a" is a share of the unit, but "one and a half" and "a fifth of a" are not.
    r"((a )?(?P<amount>\d+(\.\d+)?|(?<!and )(?<!and a )(half|quarter)|(?<!th of )(?<!ths of )(?<!ers of )an?(?= )"
    r"|(?<=every )other|(for|to)(?= seconds))(?P<half> and( a)? half)?((?<=[fr])( of)?( a)?)?"
    r"( (full|whole|more|good|short|long|entire|silent|quiet))? ?)?"
    r"(?P<unit>second|sec|minute|min|millisecond|ms|bpm|((?<=\d)|(?<=\d )|(?<=per ))s(?! words))s?"
    r"(?P<half_more> and a half)?"
)


def durations_in(prompt: Wording) -> list[Duration]:
    """Each length of time, as in "5s", "half a minute" and "a second and a half"; and each rate, as in "60 bpm"."""
    durations = []
    for found in prompt.matches(_DURATION):
        amount = _value(found["amount"] or "1") + (0.5 if found["half"] or found["half_more"] else 0)
        seconds = amount * _UNITS_S.get(found["unit"], 1) + 60 * _value(found["minutes"] or "0")
        is_a_rate = bool(found["items"] or found["per"])
        if found["amount"] or is_a_rate:
            seconds /= _value(found["items"] or "1") or 1
            durations.append(Duration(prompt.span_of(found), round(seconds, 3), is_a_rate))
    return durations


def _value(figure: str) -> float:
    return _AMOUNTS.get(figure) or float(figure)
