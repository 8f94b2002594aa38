"""How Whisper's text may have sounded, in the 27 signs that the CTC model knows.

Digits and letter names have no sound in that alphabet, and "1-2-3" or "R-B-I-T" is several spoken words.
"""

import re
import string
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from num2words import num2words

from gametime_common.files.dictionary import pronunciations

_LETTER_NAMES = "ay be see dee ee ef gee aitch eye jay kay el em en oh pee cue are es tea you vee doubleyou ex why zee"
_NAME_OF = dict(zip(string.ascii_lowercase, _LETTER_NAMES.split(), strict=True))
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_UNITS = "one|two|three|four|five|six|seven|eight|nine|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_PIECE = re.compile(
    rf"(?:[$£€]?(?:\d{{1,3}}(?:,\d{{3}})+(?![,\d]\d)(?:\.\d+)?|\d+[.:]\d+(?![.:]?\d)|\d+)(?:st|nd|rd|th|s|%)?(?![^\W\d_])"
    rf"|(?:{_TENS})-(?:{_UNITS})\b"
    r"|[^\W\d_]+(?:['\u2019][^\W\d_]+)*|\d+)[.,?!:;]*",
    re.IGNORECASE,
)
_MAX_SPOKEN_DIGITS = 12
_UNIT_NAMES = {"%": "percent", "$": "dollars", "£": "pounds", "€": "euros"}
# The CTC model learned from old books, which spell these otherwise or not at all.
_ALSO_HEARD_AS = {
    "ok": ("okay", "o k"), "okay": ("o k",), "alright": ("all right",), "uh": ("a", "ah"), "um": ("m", "am", "em"),
    "h": ("age",), "q": ("ku", "kew"), "w": ("double you",), "z": ("zed",),
}  # fmt: skip


@dataclass(frozen=True)
class Said:
    """One word as it is written, and as it sounds; a space in `letters` is a possible break inside it."""

    text: str
    letters: str

    @property
    def bare(self) -> str:
        return self.text.rstrip(".,?!:;")

    @property
    def is_letter(self) -> bool:
        return len(self.bare) == 1 and self.bare.isalpha()

    @property
    def pronounced(self) -> str:
        """As a dictionary has it."""
        return _letters(self.bare) if self.bare.isalpha() else self.letters

    @property
    def sound(self) -> str:
        """The same for "2", "two" and "to"."""
        return phones_of(self.pronounced) or self.letters


# The ways to say one piece of text: "21" is twenty-one, or two and one.
Forms = list[tuple[Said, ...]]


def forms_of(text: str) -> list[Forms]:
    found: list[Forms] = []
    for match in _PIECE.finditer(text):
        piece = match[0]
        forms = _forms(piece)
        before = re.search(r"(?<![\d-])(\d{1,9})[-\u2013]$", text[: match.start()])
        if before and (after := re.match(r"\d{1,9}(?![\d-])", text[match.start() :])):
            # "1-7" is "one to seven", "1-2" may also be a count, and "1-2-3" is one.
            linked = [(Said(link, link), *form) for form in forms for link in ("to", "through")]
            forms = linked + forms if abs(int(after[0]) - int(before[1])) == 1 else linked
        found.append(forms)
    return found


def _forms(piece: str) -> Forms:
    bare = piece.rstrip(".,?!:;")
    ending = piece[len(bare) :]
    if number := re.fullmatch(r"([$£€]?)([\d,.:]+)(\D*)", bare):
        return _number_forms(piece, number[2], number[1] + number[3].lower(), ending)
    letters = _letters(bare)
    if letters in _NAME_OF:
        return [(Said(piece, way),) for way in (letters, _NAME_OF[letters], *_ALSO_HEARD_AS.get(letters, ()))]
    forms: Forms = [(Said(piece, letters),)]
    if bare.isupper() and bare.isascii() and bare.isalpha() and bare != "OK":
        forms += [_one_by_one(list(bare), sounds, ending) for sounds in (list(letters), [_NAME_OF[c] for c in letters])]
    return forms + [(Said(piece, other),) for other in _ALSO_HEARD_AS.get(letters, ())]


def _number_forms(piece: str, figure: str, unit: str, ending: str) -> Forms:
    """A small whole number stays as written. An amount is written out as it was spoken, each word with its own time."""
    digits = figure.replace(",", "")
    ways = list(dict.fromkeys(_spoken_ways(digits, unit))) if len(digits) <= _MAX_SPOKEN_DIGITS else []
    if digits.isdecimal() and len(digits) <= 3 and unit not in _UNIT_NAMES:
        forms: Forms = [(Said(piece, way),) for way in ways]
    else:
        forms = [_one_by_one(way.split(), way.split(), ending) for way in ways]
    if len(digits) > 1 and not (unit and forms):
        # Whisper runs counts together: "123", "8910", "4.5".
        splits = [
            re.findall(r"\d", digits),
            re.findall(r"\d+", figure),
            re.findall(r"\d\d?", digits),
            _as_count(digits),
        ]
        for parts in dict.fromkeys(map(tuple, splits)):
            if len(parts) > 1 and all(len(part) <= _MAX_SPOKEN_DIGITS for part in parts):
                forms.append(_one_by_one(list(parts), [_spoken(part) for part in parts], ending))
    return forms


def _spoken_ways(digits: str, unit: str) -> Iterator[str]:
    whole, mark, part = (*re.split("([.:])", digits), "", "")[:3]
    name = _UNIT_NAMES.get(unit, "")
    full = _spoken(whole, "ordinal" if unit in ("st", "nd", "rd", "th") else "cardinal")
    wholes = [full, full.replace(" and ", " ")]
    wholes += [re.sub("^one (?=hundred|thousand|million)", "a ", way) for way in wholes]
    if len(whole) == 4:
        wholes += [_spoken(whole, "year"), f"{_spoken(whole[:2])} hundred {_spoken(whole[2:]).removeprefix('zero')}"]
    pair = f"oh {_spoken(part)}" if part[:1] == "0" else _spoken(part or "0")
    endings = [name]
    if mark == ":":
        endings = [pair] if int(part) else ["o'clock", ""]
    elif mark:
        decimals = " ".join(map(_spoken, part))
        endings = [f"point {way} {name}" for way in (decimals, decimals.replace("zero", "oh"), pair)]
        if name and unit != "%" and len(part) == 2:
            cents = f"{_spoken(part)} {'pence' if unit == '£' else 'cents'}"
            endings = [f"{name} and {cents}", f"{name} {cents}", f"{name} {pair}", pair, name]
    yield from (" ".join(f"{way} {ending}".split()) for way in wholes for ending in endings)
    if digits == "0":
        yield "oh"


def _spoken(number: str, form: str = "cardinal") -> str:
    return _letters(num2words(int(number), to=form))


def _as_count(digits: str) -> list[str]:
    for width in (1, 2, 3):
        for step in (1, -1):
            if digits[:width].isdecimal():
                parts = [digits[:width]]
                while len("".join(parts)) < len(digits):
                    parts.append(str(int(parts[-1]) + step))
                if "".join(parts) == digits:
                    return parts
    return []


def _one_by_one(texts: list[str], sounds: list[str], ending: str) -> tuple[Said, ...]:
    return tuple(map(Said, [*texts[:-1], texts[-1] + ending], sounds))


def _letters(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.lower().replace("-", " ").replace("\u2019", "'"))
    # A word in another script still needs a place; any vowel will hold it.
    return " ".join(re.sub("[^a-z' ]", "", plain).split()) or "ah"


def phones_of(text: str) -> str | None:
    """Its phones without their stress; None if a word of it is unknown."""
    found = [pronunciations().get(word, "") for word in text.split()]
    return re.sub(r"\d", "", " ".join(found)) if found and all(found) else None


def syllables_in(text: str) -> int:
    return len(re.findall(r"\b[AEIOU]", phones) if (phones := phones_of(text)) else re.findall("[aeiouy]+", text))
