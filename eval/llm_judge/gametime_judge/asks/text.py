"""A prompt as one normalised string that patterns can search, with the way back to its tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from gametime_judge.english.tokens import Token

# A pause this long ends a clause even where the recogniser wrote no punctuation.
CLAUSE_PAUSE_S = 0.45


class UnsureError(Exception):
    """The prompt does not settle what was asked. The message completes "Not sure what was asked: ..."."""


@lru_cache(maxsize=2**10)
def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


class Text:
    """Tokens joined by spaces, with punctuation as words of its own: "count from 3 to 9 , slowly ."."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = list(tokens)
        parts = [f"{token.text} {self._mark(index)} ".replace("  ", " ") for index, token in enumerate(tokens)]
        self.string = "".join(parts)
        self._offsets = list(accumulate(map(len, parts), initial=0))

    def _mark(self, index: int) -> str:
        token = self.tokens[index]
        if token.mark != "-":
            return token.mark
        # A dash is kept only in a range, like "1-7" or "C-H".
        ends = self.tokens[index : index + 2]
        return "-" if all(t.written.isdecimal() for t in ends) or all(len(t.text) == 1 for t in ends) else ""

    def find(self, pattern: str) -> list[re.Match[str]]:
        """Matches that begin and end on a word's edge."""
        return list(_whole_words(pattern).finditer(self.string))

    def has(self, pattern: str) -> bool:
        return bool(_whole_words(pattern).search(self.string))

    def indices(self, match: re.Match[str], group: int | str = 0) -> range:
        start, end = match.span(group)
        return range(bisect_right(self._offsets, start) - 1, bisect_right(self._offsets, end - 1))

    def without(self, indices: Iterable[int]) -> "Text":
        """Each removed run leaves one `_`, so that its neighbours do not read as a phrase."""
        gone, kept = set(indices), []
        for index, token in enumerate(self.tokens):
            if index not in gone:
                kept.append(token)
            elif index + 1 not in gone:
                kept.append(Token("_", token.start_s, token.end_s, token.mark))
        return Text(kept)

    def without_matches(self, pattern: str) -> "Text":
        indices = [index for match in self.find(pattern) for index in self.indices(match)]
        return self.without(indices) if indices else self

    def quotes(self) -> list[list[Token]]:
        found, opened = [], None
        for index, token in enumerate(self.tokens):
            if token.opens_quote:
                opened = index
            if token.closes_quote and opened is not None:
                found.append(self.tokens[opened : index + 1])
                opened = None
        return found
