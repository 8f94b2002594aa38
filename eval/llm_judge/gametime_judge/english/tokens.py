"""Words as the rules compare them: lower case, with each spoken number as one token of digits."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import text_to_num
from num2words import num2words

from gametime_common.words import Word

# Longer than the break inside "twenty-one", shorter than the one in "twenty, one".
NUMBER_PAUSE_S = 0.25
# A pause this long separates two items of a list; the longer one, two remarks.
ITEM_PAUSE_S, REMARK_PAUSE_S = 0.2, 0.45
# "40,200" is an amount. "100,101,102" and "98,99,100" are counts.
_AMOUNT = r"(?<![\d,])\d{1,2}(?:,\d{3})+(?!,?\d)|\d{3}(?:,\d00)+(?!\d)"
_PART = re.compile(rf"({_AMOUNT}|\d+\.\d+(?!\.\d)|\d+(?:st|nd|rd|th|'?s)\b|\d+|[^\W\d_]+(?:'[^\W\d_]+)*)([\W_]*)")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_LARGE_SCALES = ("thousand", "million", "billion", "trillion")
_STRAIGHT = str.maketrans({"\u2019": "'", "\u2018": "'", "\u201c": '"', "\u201d": '"', "\u2013": "-", "\u2014": ","})


class Token(NamedTuple):
    """`mark` is the punctuation that follows: "" or one of `. , : -`. `written` keeps case and spelling."""

    text: str
    start_s: float
    end_s: float
    mark: str = ""
    written: str = ""
    opens_quote: bool = False
    closes_quote: bool = False
    unclear: bool = False
    rivals: tuple[str, ...] = ()

    @property
    def spelled(self) -> str:
        """In lower case, and a number as it was written: "four"."""
        return self.written.lower() or self.text

    @property
    def number(self) -> int | None:
        """The value of a whole number or an ordinal."""
        digits = match[1] if (match := _ORDINAL.fullmatch(self.text)) else self.text
        return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def tokens_of(words: Sequence[Word]) -> list[Token]:
    tokens = [token for word in words for token in _split(word)]
    return tokens if _number_words().isdisjoint([token.text for token in tokens]) else _with_numbers(tokens)


def breaks(left: Token, right: Token, pause_s: float) -> bool:
    """Whether punctuation or a pause stands between two neighbours."""
    return left.mark not in ("", "-") or right.start_s - left.end_s >= pause_s


def phrases(tokens: Sequence[Token], pause_s: float) -> list[list[Token]]:
    found: list[list[Token]] = []
    for token in tokens:
        if not found or breaks(found[-1][-1], token, pause_s):
            found.append([])
        found[-1].append(token)
    return found


def sentences(tokens: Sequence[Token]) -> list[list[Token]]:
    found: list[list[Token]] = []
    for token in tokens:
        if not found or found[-1][-1].mark in (".", ":"):
            found.append([])
        found[-1].append(token)
    return found


def _split(word: Word) -> list[Token]:
    """A word like "R-B-I-T" or "1,2,3" becomes several tokens, which share its time evenly."""
    parts, tokens = _parts(word.text), []
    share_s = (word.end_s - word.start_s) / (len(parts) or 1)
    for index, (text, mark, written, opens, closes) in enumerate(parts):
        start_s, end_s = word.start_s + index * share_s, word.end_s - (len(parts) - 1 - index) * share_s
        tokens.append(Token(text, start_s, end_s, mark, written, opens, closes, word.unclear, word.rivals))
    return tokens


@lru_cache(maxsize=2**16)
def _parts(text: str) -> list[tuple[str, str, str, bool, bool]]:
    """Each token's text, mark and spelling, and whether it opens and closes a quotation."""
    if not text.isascii():
        plain = unicodedata.normalize("NFKD", text.translate(_STRAIGHT))
        text = "".join(sign for sign in plain if not unicodedata.combining(sign))
    return [
        (
            part.lower().replace(",", ""),
            _mark(after),
            part,
            index == 0 and text[0] in "\"'",
            '"' in after or "'" in after,
        )
        for index, (part, after) in enumerate(_PART.findall(text))
    ]


def _mark(after: str) -> str:
    if ".." in after:  # Slow speech, which goes on.
        return ","
    for signs, mark in ((":", ":"), (".?!", "."), (",;", ","), ("-", "-")):
        if any(sign in after for sign in signs):
            return mark
    return ""


class _NumberPart:
    """What text2num asks of a token."""

    def __init__(self, tokens: list[Token], index: int) -> None:
        self._token = tokens[index]
        self._before = tokens[index - 1] if index else None
        self._after = tokens[index + 1].text if index + 1 < len(tokens) else ""

    def text(self) -> str:
        return self._token.text

    def nt_separated(self, _previous: object) -> bool:
        before = self._before
        if before is None or before.text == "zero":
            return True
        if before.mark == "-":
            return False
        # A unit before "hundred" starts the next number in "one hundred one hundred one", but not after "thousand".
        starts_next = self._after == "hundred" and before.text not in _LARGE_SCALES
        return starts_next or breaks(before, self._token, NUMBER_PAUSE_S)

    def not_a_number_part(self) -> bool:
        after_hundred = self._before is not None and self._before.text in ("hundred", "thousand")
        text = self._token.text
        # "a twenty second pause" is not the 22nd, "in tens" is not 10, and "between twenty and five" is not 25.
        return text in ("second", "o", "oh") or text.endswith("s") or (text == "and" and not after_hundred)


@cache
def _number_words() -> frozenset[str]:
    numbers = (*range(21), *range(30, 100, 10), 100, *(1000**power for power in range(1, 5)))
    named = (num2words(number, to=form).split()[-1] for number in numbers for form in ("cardinal", "ordinal"))
    return frozenset((*named, "nought", "fourty"))


def _with_numbers(tokens: list[Token]) -> list[Token]:
    parts = [_NumberPart(tokens, index) for index in range(len(tokens))]
    for found in reversed(text_to_num.find_numbers(parts, "en", 0)):
        start = found.start
        if tokens[start].text in ("hundred", "thousand") and start and tokens[start - 1].text == "a":
            start -= 1
        last = tokens[found.end - 1]
        written = " ".join(token.written for token in tokens[start : found.end])
        tokens[start : found.end] = [
            tokens[start]._replace(
                text=found.text,
                end_s=last.end_s,
                mark=last.mark,
                written=written,
                closes_quote=last.closes_quote,
            )
        ]
    return tokens
