"""A prompt's tokens, searched with regular expressions, and the lengths of time among them."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from gametime_judge.english.tokens import REMARK_PAUSE_S, Token, said


class UnreadError(Exception):
    """The prompt gives no ask. The message says which words are in the way."""


class Found(NamedTuple):
    """The tokens that a pattern matched, and those of each of its named groups that took part."""

    span: range
    named: dict[str, range]


class Wording:
    """A pattern is matched against the tokens' texts, with a space between each two.

    Numbers are in digits. A "." stands after a sentence or a long pause, and a "," after a clause.
    """

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        pauses = [right.start_s - left.end_s >= REMARK_PAUSE_S for left, right in pairwise(tokens)]
        self.marks = [_mark(token, paused) for token, paused in zip(tokens, [*pauses, True], strict=False)]
        parts = [f"{token.text} {mark}".rstrip() + " " for token, mark in zip(tokens, self.marks, strict=True)]
        self.text, self._starts = "".join(parts), list(accumulate(map(len, parts), initial=0))

    def find(self, pattern: str) -> Iterator[Found]:
        for found in _compiled(pattern).finditer(self.text):
            named = {name: self._span(*found.span(name)) for name, text in found.groupdict().items() if text}
            yield Found(self._span(*found.span()), named)

    def first(self, pattern: str) -> Found | None:
        return next(self.find(pattern), None)

    def has(self, pattern: str) -> bool:
        return _compiled(pattern).search(self.text) is not None

    def part(self, start: int, stop: int | None = None) -> "Wording":
        return Wording(self.tokens[max(start, 0) : stop])

    def without(self, places: Collection[int]) -> "Wording":
        """The other tokens. What stood before and after a gap is not joined into one clause."""
        if not places:
            return self
        kept = ((at, token) for at, token in enumerate(self.tokens) if at not in places)
        return Wording([t._replace(mark=t.mark or ",") if at + 1 in places else t for at, t in kept])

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

    def quoted(self) -> str:
        return f'"{said(self.tokens)}"'

    def _span(self, start: int, stop: int) -> range:
        return range(bisect_left(self._starts, start), bisect_left(self._starts, stop))


def _mark(token: Token, is_before_a_pause: bool) -> str:
    if token.mark in (".", "?", ":") or (is_before_a_pause and token.mark != ","):
        return "."
    return "," if token.mark == "," else ""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


class Duration(NamedTuple):
    span: range
    seconds: float
    # The length of the unit in which it was given.
    unit_s: float = 1


# A longer time may be small talk, or a part of the topic: "name three dinners in under 30 minutes".
LONGEST_ASKED_S = 120
_FIGURE = r"\d+(\.\d+)?"
_UNITS = {"second": 1, "sec": 1, "s": 1, "minute": 60, "min": 60, "millisecond": 0.001, "ms": 0.001}
_SHARES = {"half": 0.5, "quarter": 0.25}
# "Half a" is a share of the unit, but "one and a half" and "a fifth of a" are not.
_SHARE = r"(?<!and )(?<!and a )(a )?(?P<share>half|quarter)( of)?( a)?"
# A recogniser may write "for seconds".
_COUNT = rf"(?P<figure>{_FIGURE}|(?<!th of )(?<!ths of )(?<!ers of )an?|(for|to)(?= seconds))(?P<half> and( a)? half)?"
_DURATION = (
    rf"((?P<minutes>\d+|a) minutes? (and )?(?=\d+ seconds))?({_SHARE}|{_COUNT})"
    r" ((full|whole|more|good|short|long|entire|silent|quiet) )?"
    r"(?P<unit>(second|sec|minute|min|millisecond)s?|(?<=\d )s(?! words)|ms)( and a (?P<half_more>half))?"
    rf"|(?P<short>{_FIGURE}s)"
)


def durations_in(prompt: Wording) -> list[Duration]:
    """Each length of time: "5s", "two and a half seconds", "half a minute", "a second and a half"."""
    found = []
    for span, named in prompt.find(_DURATION):
        texts = {name: prompt.tokens[at.start].text for name, at in named.items()}
        figure = texts.get("figure") or texts.get("short", "1").removesuffix("s")
        amount = _SHARES.get(texts.get("share", "")) or _value(figure)
        amount += 0.5 if "half" in texts or "half_more" in texts else 0
        unit = _UNITS.get(name := texts.get("unit", "s")) or _UNITS[name.removesuffix("s")]
        found.append(Duration(span, round(amount * unit + 60 * _value(texts.get("minutes", "0")), 3), unit))
    return found


def _value(figure: str) -> float:
    return {"for": 4, "to": 2}.get(figure, 1) if figure.isalpha() else float(figure)
