"""Words as the judge compares them: lower case, with each spoken number as one token of digits."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from math import inf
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
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
# Signs that are spoken, with their words.
_SIGNS = (
    (
        re.compile(r"([$£€])(\d+(?:,\d{3})*)(?:\.00|\.0?(\d\d?))?"),
        lambda m: f"{m[2]} {_CURRENCIES[m[1]]}{'' if m[2] == '1' else 's'} {m[3] or ''}",
    ),
    (re.compile(r"^(\d+)\.0+$"), lambda m: m[1]),
    (re.compile(r"(\d)[/\u2044](\d\d?)\b"), lambda m: f"{m[1]} {'half' if m[2] == '2' else m[2] + 'th'}"),
    (re.compile(r"^([\"']?)([-.])(?=\d)"), lambda m: m[1] + ("minus " if m[2] == "-" else "0.")),
    (re.compile(r"(?i)(?<=ty)(?=(?:one|two|three|four|five|six|seven|eight|nine)\b)"), lambda _: "-"),
    (re.compile(r"%|&|:00\b"), lambda m: {"%": " percent", "&": " and ", ":00": " o'clock"}[m[0]]),
    (re.compile(r"(?<=\d):(?=\d\d)"), lambda _: " "),
)
_STRAIGHT = str.maketrans("\u2019\u2018\u201c\u201d\u2013\u2014", "''\"\"-,")


class Token(NamedTuple):
    """`written` keeps an apostrophe, and a number as it was spelled. `number` is a whole number's or an ordinal's.

    Only a prompt's tokens have punctuation: the `mark` that follows, one of `. ? , : -`, and their quotation marks.
    """

    text: str
    start_s: float
    end_s: float
    written: str = ""
    number: int | None = None
    mark: str = ""
    opens_quote: bool = False
    closes_quote: bool = False
    unclear: bool = False
    alternatives: tuple[str, ...] = ()

    @property
    def rank(self) -> int | None:
        """Its place in a count. "Second" has no `number`, since it is a unit of time as well."""
        return 2 if self.text == "second" else self.number

    @property
    def item(self) -> str:
        """As it stands in an ask."""
        return self.text if self.text[0].isdigit() else self.written


# Tokens of one speaker, in order of time.
Speech = Sequence[Token]


def tokens_of(words: Iterable[Word], *, punctuated: bool = False) -> list[Token]:
    """The words as tokens. Only a prompt's are `punctuated`: speech has no marks, so no grade may depend on them.

    A word like "R-B-I-T" or "1,2,3" becomes several tokens, which share its time evenly.
    """
    tokens, new = [], tuple.__new__  # Half the time of the constructor, for the commonest step of all.
    for word in words:
        parts, at_s = _parts(word.text, punctuated), word.start_s
        for count, (text, written, number, mark, opens, closes) in enumerate(parts, 1):
            end_s = word.end_s if count == len(parts) else at_s + (word.end_s - word.start_s) / len(parts)
            tokens.append(
                new(Token, (text, at_s, end_s, written, number, mark, opens, closes, word.unclear, word.rivals))
            )
            at_s = end_s
    return _with_numbers(tokens)


@lru_cache(maxsize=2**12)
def tokens_in(text: str) -> tuple[Token, ...]:
    """The tokens of a text that has no times."""
    return tuple(tokens_of(Word(part, 0, 0) for part in text.split()))


def texts_of(*items: str) -> tuple[str, ...]:
    return tuple(token.text for item in items for token in tokens_in(item))


def said(tokens: Iterable[Token]) -> str:
    return " ".join(token.written for token in tokens)


def joined(tokens: Speech, text: str | None = None) -> Token:
    """Several tokens as one."""
    first, last, text = tokens[0], tokens[-1], text or " ".join(token.text for token in tokens)
    written, unclear = (said(tokens), any(t.unclear for t in tokens)) if tokens[1:] else (first.written, first.unclear)
    punctuation = last.mark, first.opens_quote, last.closes_quote
    return Token(text, first.start_s, last.end_s, written, _number(text), *punctuation, unclear, last.alternatives)


def divided(token: Token, texts: Sequence[str]) -> list[Token]:
    """One token as several."""
    share_s = (token.end_s - token.start_s) / len(texts)
    starts_s = (token.start_s + k * share_s for k in range(len(texts)))
    return [
        Token(text, at_s, at_s + share_s, text, _number(text), unclear=token.unclear)
        for text, at_s in zip(texts, starts_s, strict=True)
    ]


def parted(left: Token, right: Token, pause_s: float) -> bool:
    """Whether punctuation or a pause stands between two neighbours."""
    return right.start_s - left.end_s >= pause_s or left.mark not in ("", "-")


def are_neighbours(one: Token, other: Token) -> bool:
    """Whether one would follow the other in a list, as 4 does 3, B does A, and a word does itself."""
    if one.number is not None and other.number is not None:
        return abs(one.number - other.number) == 1
    if len(one.text) == len(other.text) == 1:
        return abs(ord(one.text) - ord(other.text)) == 1
    return one.text == other.text


def runs(tokens: Speech, pause_s: float) -> list[list[Token]]:
    found: list[list[Token]] = []
    end_s = -inf
    for token in tokens:
        if token.start_s - end_s >= pause_s:
            found.append([token])
        else:
            found[-1].append(token)
        end_s = token.end_s
    return found


@lru_cache(maxsize=2**16)
def _number(text: str) -> int | None:
    digits = text[:-2] if text.endswith(("st", "nd", "rd", "th")) else text
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


@lru_cache(maxsize=2**16)
def _parts(word: str, punctuated: bool) -> list[tuple[str, str, int | None, str, bool, bool]]:
    word = word.translate(_STRAIGHT)
    if not word.isascii():
        apart = "".join(f" {sign}" if unicodedata.category(sign) == "No" else sign for sign in word)
        word = "".join(sign for sign in unicodedata.normalize("NFKD", apart) if not unicodedata.combining(sign))
    for sign, spoken in _SIGNS if "ty" in word.lower() or not word.rstrip(".,").isalpha() else ():
        word = sign.sub(spoken, word)
    word = re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", word) if punctuated else word  # A decimal comma.
    parts = []
    for index, (written, after) in enumerate(_PART.findall(word.casefold())):
        text = written.replace(",", "").replace("'", "")
        punctuation = _mark(after), index == 0 and word[0] in "\"'", '"' in after or "'" in after
        parts.append((text, written, _number(text), *(punctuation if punctuated else ("", False, False))))
    return parts


@lru_cache(maxsize=2**8)
def _mark(after: str) -> str:
    if ".." in after:  # Slow speech, which goes on.
        return ","
    marks = ((":", ":"), ("?", "?"), (".!", "."), (",;()", ","), ("-", "-"))
    return next((mark for signs, mark in marks if any(sign in after for sign in signs)), "")


class _NumberPart:
    """What text2num asks of a word."""

    def __init__(self, texts: Sequence[str], index: int) -> None:
        self._text = texts[index]
        self._before, self._after = ("".join(texts[k : k + 1]) for k in (index - 1 if index else len(texts), index + 1))

    def text(self) -> str:
        return self._text

    def nt_separated(self, _previous: object) -> bool:
        # A unit before "hundred" starts the next number in "one hundred one hundred one", but not after "thousand".
        starts_next = self._after == "hundred" and not self._before.endswith(("thousand", "illion"))
        return starts_next or (self._before == "zero" and self._text != "point")

    def not_a_number_part(self) -> bool:
        """ "Between twenty and five" is not 25."""
        return self._text == "and" and self._before not in ("hundred", "thousand")


@cache
def _number_words() -> frozenset[str]:
    """Without "second": a twenty second pause is not the 22nd."""
    numbers = (*range(21), *range(30, 100, 10), 100, *(1000**power for power in range(1, 5)))
    named = (num2words(number, to=form).split()[-1] for number in numbers for form in ("cardinal", "ordinal"))
    return frozenset((*named, "nought", "fourty")) - {"second"}


@lru_cache(maxsize=2**12)
def _numbers_in(texts: tuple[str, ...]) -> list[tuple[int, int, str]]:
    found = text_to_num.find_numbers([_NumberPart(texts, k) for k in range(len(texts))], "en", 0)
    return [(each.start, each.end, each.text) for each in found]


def _with_numbers(tokens: list[Token]) -> list[Token]:
    """Number words that are said without a pause are read together."""
    words, numbered, done = _number_words(), [], 0
    for start in [k for k, token in enumerate(tokens) if token.text in words]:
        if start < done:
            continue
        stop = start + 1
        while stop < len(tokens) and (tokens[stop].text in words or tokens[stop].text in ("and", "point")):
            if parted(tokens[stop - 1], tokens[stop], NUMBER_PAUSE_S):
                break
            stop += 1
        for first, last, text in _numbers_in(tuple([token.text for token in tokens[start:stop]])):
            first, last = start + first, start + last
            first -= first > done and tokens[first].text in ("hundred", "thousand") and tokens[first - 1].text == "a"
            numbered += tokens[done:first]
            numbered.append(joined(tokens[first:last], text))
            done = last
    return numbered + tokens[done:] if numbered else tokens
