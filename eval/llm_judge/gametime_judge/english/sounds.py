"""Which transcribed words may be the same spoken word."""

import re
from functools import lru_cache

import jellyfish
from num2words import num2words
from rapidfuzz import fuzz

from gametime_judge.english.tokens import Token

# In spelling or in sound, from 0 to 1.
MIN_MISHEARD_LIKENESS = 0.6


def _table(entries: str) -> dict[str, str]:
    return {word: entry.split()[0] for entry in entries.split(",") for word in entry.split()[1:]}


SOUNDS_LIKE_NUMBER = _table(
    "0 oh o, 1 won, 2 to too second, 3 tree free, 4 for fore, 6 sics sicks sex, 8 ate, 9 nein, 10 tin tan"
)
SOUNDS_LIKE_LETTER = _table(
    "a ay eh hey, b be bee, c see sea si, d dee de, e ee, f ef eff, g gee ji, h aitch age, i eye aye ai, j jay, "
    "k kay cay okay, l el ell elle al, m em am, n en, o oh owe 0, p pee pea, q cue queue, r are ar our, s es ess, "
    "t tea tee, u you ewe yew, v vee, w doubleyou, x ex, y why, z zee zed"
)


_LETTER_NAMES = {letter: name for name, letter in reversed(SOUNDS_LIKE_LETTER.items())}
_LONG_VOWELS = {
    "ay": "eigh|ai|ay|ey$|a.e$|^a$",
    "eye": "igh|i.e$|^[^aeiou]*(?:ye?|ie?)$|eye|uy",
    "ee": "ee|ea|^[^aeiou]*e$",
    "oo": "oo|ew|ue|wo$|ou$",
    "or": "or|our|oar|aw|all",
}


def as_number(token: Token) -> str | None:
    return str(token.number) if token.number is not None else SOUNDS_LIKE_NUMBER.get(token.text)


def as_letter(token: Token) -> str | None:
    return token.text if len(token.text) == 1 and token.text.isalpha() else SOUNDS_LIKE_LETTER.get(token.text)


@lru_cache(maxsize=2**16)
def same_word(one: str, other: str) -> bool:
    """Equal, a plural, or spelled differently for much the same sound: "flour" and "flower", not "cat" and "cut"."""
    if one == other or SOUNDS_LIKE_NUMBER.get(one, one) == SOUNDS_LIKE_NUMBER.get(other, other):
        return True
    if not (one.isalpha() and other.isalpha()):
        return False
    if other in (one + "s", one + "es") or one in (other + "s", other + "es"):
        return len(min(one, other, key=len)) > 2
    # Many accents end "hammer" as they would "hama".
    one, other = (re.sub(r"(?<=\w{3})(?:[aeo]r|ah?)$", "a", word) for word in (one, other))
    if _skeleton(one) != _skeleton(other):
        return False
    return _first_vowel(one) == _first_vowel(other)


def heard_as(word: str, token: Token) -> bool:
    """The same word, or one that the aligner is unsure of and that resembles it."""
    return same_word(word, token.text) or (token.unclear and likeness(word, token.text) >= MIN_MISHEARD_LIKENESS)


def nearly(item: str, heard: str) -> bool:
    """Whether a short number, letter or word could come out as `heard`: "by" for 5, "say" for J, "bun" for button."""
    spoken = num2words(item) if item.isdecimal() else _LETTER_NAMES.get(item, item)
    if likeness(spoken, heard) >= MIN_MISHEARD_LIKENESS:
        return True
    return (item.isdecimal() or len(item) == 1) and len(heard) <= len(spoken) + 1 and _vowel(spoken) == _vowel(heard)


def _vowel(word: str) -> str:
    return next((sound for sound, spelling in _LONG_VOWELS.items() if re.search(spelling, word)), _first_vowel(word))


def same_stem(word: str, said: str) -> bool:
    stem = re.sub("[ey]$", "", word)
    return same_word(word, said) or bool(re.fullmatch(rf"{re.escape(stem)}.?(e?s|'s|ed|ing|e?r|est|ly)", said))


def likeness(one: str, other: str) -> float:
    """0 to 1, by spelling or by sound, whichever is closer."""
    return max(fuzz.ratio(one, other), 0.9 * fuzz.ratio(_skeleton(one), _skeleton(other))) / 100


def _skeleton(word: str) -> str:
    return jellyfish.metaphone(re.sub(r"(?<=[aeiou])w(?=e)", "", word).replace(" ", "")) or word


def _first_vowel(word: str) -> str:
    match = re.search("[aeiouy]", word)
    return match[0].replace("y", "i") if match else ""
