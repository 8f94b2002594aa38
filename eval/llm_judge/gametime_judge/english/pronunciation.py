"""How words sound, from the CMU Pronouncing Dictionary. A sound is a string with one character for each phone."""

import re
import string
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product

from num2words import num2words
from rapidfuzz.distance import Indel

from gametime_common.files.dictionary import pronunciations

_VOWELS = ["AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW", "neutral"]
# The phones of a group are those that a recogniser confuses most.
_GROUPS = [
    _VOWELS,
    *map(str.split, ["P B", "T D", "K G", "F V TH DH", "S Z", "SH ZH CH JH", "M N NG", "L R W", "Y HH"]),
]
# From Unicode's private area, so that no sound is also a spelling.
_CHARACTERS = {phone: chr(0xE000 + k) for k, phone in enumerate(phone for group in _GROUPS for phone in group)}
_TO_GROUPS = str.maketrans({_CHARACTERS[phone]: _CHARACTERS[group[0]] for group in _GROUPS for phone in group})
_ANY_VOWEL = _CHARACTERS[_VOWELS[0]]
# Most American speakers make no difference within these pairs: "cot" and "caught", "mirror" and "nearer".
_MERGED = ((r"AO(?=\d(?! R))", "AA"), (r"IY(?=\d R)", "IH"), (r"EY(?=\d R)", "EH"))
_ALSO_SAID_AS = {
    "zed": "z", "aitch": "h", "ef": "f", "eff": "f", "ee": "e", "ess": "s", "0": "oh", "cannot": "can not",
    "km": "kilometer", "cm": "centimeter", "mm": "millimeter", "kg": "kilogram", "ml": "milliliter", "lb": "pound",
    "oz": "ounce", "ft": "feet", "min": "minute", "sec": "second", "mph": "miles per hour",
}  # fmt: skip
_CONTRACTED = {"'m": " am", "'re": " are", "'ll": " will", "'ve": " have", "'d": " would", "n't": " not", "'s": " is"}
# A long phrase has too many to try.
_MAX_PRONUNCIATIONS = 8


@lru_cache(maxsize=2**16)
def _listed(word: str) -> list[str]:
    """A word's phones in ARPAbet, where a vowel ends in its stress. A letter's name stands under "a."."""
    keys = [f"{word}.", word] if len(word) == 1 else [word, *(f"{word}({k})" for k in (2, 3, 4))]
    found = [pronunciations()[key] for key in keys if key in pronunciations()]
    for pattern, merged in _MERGED:
        found = [re.sub(pattern, merged, each) for each in found]
    return found


def listed_words() -> Iterable[str]:
    return filter(str.isalpha, pronunciations())


def is_listed(text: str) -> bool:
    return all(map(_listed, in_words(text).split()))


@lru_cache(maxsize=2**16)
def in_words(text: str, form: str = "cardinal") -> str:
    """A figure as it is usually said. Any other text stays as it is."""
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?)(st|nd|rd|th)?", text)):
        return text
    return str(num2words(found[1], to="ordinal" if found[2] else form)).replace("-", " ").replace(",", "")


def _readings(written: str) -> Iterator[str]:
    """Each row of words as which it may be read aloud."""
    yield (usual := in_words(written))
    if written.isdecimal() and len(written) > 2:
        yield from (usual.replace(" and ", " "), in_words(written, "year"))
        yield from (" ".join(map(in_words, written)).replace("zero", zero) for zero in ("zero", "oh"))
    if short := _ALSO_SAID_AS.get(written):
        yield from (short, f"{short}s") if short.endswith(("er", "gram", "pound", "ounce", "minute")) else (short,)
    yield from (written.removesuffix(end) + full for end, full in _CONTRACTED.items() if written.endswith(end))
    if written.isalpha() and not _listed(written):
        yield " ".join(written)


@lru_cache(maxsize=2**16)
def sounds_of(written: str) -> frozenset[str]:
    """Each way to say a word or a figure, without stress. Two that share one are homophones."""
    return frozenset(sound for reading in _readings(written) for sound in _pronounced(reading))


def _pronounced(words: str) -> Iterator[str]:
    for each in islice(product(*map(_listed, words.split())), _MAX_PRONUNCIATIONS):
        # Unstressed, these three are one vowel to a recogniser.
        phones = re.sub("(AH|IH|ER)0", "neutral", " ".join(each)).split()
        yield "".join(_CHARACTERS[phone.rstrip("012")] for phone in phones)


def run_together(first: str, second: str) -> set[str]:
    """Two sounds in a row. A consonant that ends one and begins the other may be said once: "all right"."""
    is_doubled = first[-1] == second[0] and not syllables(second[0]) and not second.isascii()
    return {first + second, first + second[1:]} if is_doubled else {first + second}


def same_sound(one: str, other: str) -> bool:
    return one == other or not sounds_of(one).isdisjoint(sounds_of(other))


def syllables(sound: str) -> int:
    return sound.translate(_TO_GROUPS).count(_ANY_VOWEL)


@lru_cache(maxsize=2**16)
def likeness(one: str, other: str) -> float:
    """The share of two texts' phones that are the same, where a near one counts half.

    It is 0 if one has half the other's syllables or fewer. Where the dictionary lacks a word, letters are compared.
    """
    pairs = list(product(*(list(_pronounced(" ".join(map(in_words, text.split())))) for text in (one, other))))
    if not pairs:
        return Indel.normalized_similarity(in_words(one), in_words(other))
    return max(_alike(sounds) for sounds in pairs)


def _alike(sounds: Iterable[str]) -> float:
    fewer, more = sorted(map(syllables, sounds))
    if 2 * fewer <= more:
        return 0
    roughly = Indel.normalized_similarity(*(sound.translate(_TO_GROUPS) for sound in sounds))
    return float(Indel.normalized_similarity(*sounds) + roughly) / 2


@lru_cache(maxsize=2**16)
def letter_named(text: str) -> str | None:
    """The letter that a recogniser may have written so: "see", "why"."""
    return next((letter for letter in string.ascii_lowercase if same_sound(letter, text)), None)


@lru_cache(maxsize=2**16)
def number_named(text: str) -> int | None:
    """The number that a recogniser may have written so: "to", "ate"."""
    return next((number for number in range(1, 11) if same_sound(str(number), text)), None)


def rhymes(one: str, other: str) -> bool:
    """Whether two words of the dictionary are alike from the last stressed vowel on."""
    return not _rimes(one).isdisjoint(_rimes(other))


@lru_cache(maxsize=2**16)
def _rimes(word: str) -> set[tuple[str, ...]]:
    rimes = set()
    for phones in map(str.split, _listed(word)):
        stressed = [at for at, phone in enumerate(phones) if phone[-1] in "12"]
        primary = [at for at in stressed if phones[at].endswith("1")]
        # "Birthday" rhymes with "day" by its second stress, and "tomato" with "potato" by its first.
        for at in {*stressed[-1:], *primary[-1:]}:
            rimes.add(tuple(phone.replace("IH0", "AH0").rstrip("012") for phone in phones[at:]))
    return rimes
