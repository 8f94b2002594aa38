"""Which transcribed words may be the same spoken word."""

import re
import string
from functools import cache, lru_cache

from num2words import num2words
from rapidfuzz.distance import Indel

from gametime_common.words import Word
from gametime_judge.english.pronunciation import homophones, sounds_of, stressed_vowels
from gametime_judge.english.tokens import Token, tokens_of

# The share of two words' sounds that are the same.
MIN_MISHEARD_LIKENESS = 0.6


@cache
def number_names() -> dict[str, str]:
    """Words that a recogniser may write for a number: "to", "ate"."""
    numbers = {num2words(number): str(number) for number in range(1, 11)}
    alike = {word: digits for word, digits in homophones(numbers).items() if word not in numbers}
    return alike | {"oh": "0", "o": "0"}


@cache
def letter_names() -> dict[str, str]:
    """Words that a recogniser may write for a letter: "see", "why"."""
    alike = homophones({letter: letter for letter in string.ascii_lowercase})
    # Names that are British, or that the dictionary lacks.
    others = {"zed": "z", "aitch": "h", "ef": "f", "eff": "f", "ee": "e", "ess": "s", "doubleyou": "w"}
    return {word: letter for word, letter in alike.items() if len(word) > 1} | others


def as_number(token: Token) -> str | None:
    if token.number is not None:
        return str(token.number)
    return "2" if token.text == "second" else number_names().get(token.text)


def as_letter(token: Token) -> str | None:
    if token.text == "0":
        return "o"
    return token.text if len(token.text) == 1 and token.text.isalpha() else letter_names().get(token.text)


def in_words(text: str) -> str:
    if ordinal := re.fullmatch(r"(\d{1,9})(?:st|nd|rd|th)", text):
        return str(num2words(ordinal[1], to="ordinal"))
    return str(num2words(text)) if text.isdecimal() and len(text) < 10 else text


@lru_cache(maxsize=2**16)
def same_word(one: str, other: str) -> bool:
    """Equal, a plural, or spelled differently for the same sound: "flour" and "flower", not "cat" and "cut"."""
    if one == other or sounds_of(in_words(one)) & sounds_of(in_words(other)):
        return True
    short, long = sorted((one, other), key=len)
    return len(short) > 2 and short.isalpha() and long in (short + "s", short + "es")


def heard_as(word: str, token: Token) -> bool:
    """The same word, or one that resembles it and that the aligner doubts or no dictionary has."""
    if same_word(word, token.text):
        return True
    doubtful = token.unclear or (token.text.isalpha() and not sounds_of(token.text))
    return doubtful and likeness(word, token.text) >= MIN_MISHEARD_LIKENESS


def may_be(item: str, token: Token) -> bool:
    """Whether the aligner doubts a word, and the sound allows `item` in its place.

    An unclear word with no rivals may be anything: wav2vec2 could make out nothing of it, or it is from one of the
    aligner's first two methods, which named none.
    """
    if not token.unclear:
        return False
    rivals = [rival for text in token.rivals for rival in tokens_of([Word(text, 0, 0)])]
    return not token.rivals or any(
        item in (as_letter(rival), as_number(rival))
        or (len(rival.text) > 1 and likeness(item, rival.text) >= MIN_MISHEARD_LIKENESS)
        for rival in rivals
    )


def nearly(item: str, heard: str) -> bool:
    """Whether a short number, letter or word could come out as `heard`: "by" for 5, "say" for J, "bun" for button."""
    spoken = in_words(item)
    if likeness(spoken, heard) >= MIN_MISHEARD_LIKENESS:
        return True
    as_short = any(len(theirs) <= len(ours) + 1 for theirs in sounds_of(heard) for ours in sounds_of(spoken))
    return (item.isdecimal() or len(item) == 1) and as_short and bool(stressed_vowels(spoken) & stressed_vowels(heard))


def same_stem(word: str, said: str) -> bool:
    stem = re.sub("[ey]$", "", word)
    return same_word(word, said) or bool(re.fullmatch(rf"{re.escape(stem)}.?(e?s|'s|ed|ing|e?r|est|ly)", said))


def likeness(one: str, other: str) -> float:
    """0 to 1, of two words or phrases: by sound or, where the dictionary lacks a word, by spelling."""
    first, second = _sound(one), _sound(other)
    return Indel.normalized_similarity(first, second) if first and second else Indel.normalized_similarity(one, other)


def _sound(phrase: str) -> list[str]:
    words = [sounds_of(word) for text in phrase.split() for word in re.findall(r"[\w']+", in_words(text))]
    return [phone for sounds in words for phone in min(sounds)] if all(words) else []
