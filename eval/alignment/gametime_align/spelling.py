"""How Whisper's text may have sounded, in the 27 signs that wav2vec2 knows.

Digits and letter names have no sound in that alphabet, and "1-2-3" or "R-B-I-T" is several spoken words.
"""

import re
import string
import unicodedata
from dataclasses import dataclass

from num2words import num2words

_LETTER_NAMES = "ay be see dee ee ef gee aitch eye jay kay el em en oh pee cue are es tea you vee doubleyou ex why zee"
_NAME_OF = dict(zip(string.ascii_lowercase, _LETTER_NAMES.split(), strict=True))
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_UNITS = "one|two|three|four|five|six|seven|eight|nine|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_PIECE = re.compile(
    rf"(?:[$£]?(?:\d{{1,3}}(?:,000)+|\d+\.\d+(?![.\d])|\d+)(?:st|nd|rd|th|s|%)?(?![^\W\d_])"
    rf"|(?:{_TENS})-(?:{_UNITS})\b"
    r"|[^\W\d_]+(?:['\u2019][^\W\d_]+)*|\d+)[.,?!:;]*",
    re.IGNORECASE,
)
_MAX_SPOKEN_DIGITS = 9
# wav2vec2 learned from old books, which spell these otherwise or not at all.
_ALSO_HEARD_AS = {
    "ok": ("okay", "o k"), "okay": ("o k",), "alright": ("all right",), "uh": ("a", "ah"), "um": ("m", "am", "em"),
    "h": ("age",), "q": ("ku", "kew"), "w": ("double you",), "z": ("zed",),
}  # fmt: skip


@dataclass(frozen=True, slots=True)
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


# The ways to read one piece of text: "21" is twenty-one, or two and one.
Readings = list[tuple[Said, ...]]


def readings_of(text: str) -> list[Readings]:
    found: list[Readings] = []
    for match in _PIECE.finditer(text):
        piece = match[0]
        readings = _readings(piece)
        before = re.search(r"(?<![\d-])(\d{1,9})[-\u2013]$", text[: match.start()])
        if before and (after := re.match(r"\d{1,9}(?![\d-])", text[match.start() :])):
            # "1-7" is "one to seven", "1-2" may also be a count, and "1-2-3" is one.
            linked = [(Said(link, link), *reading) for reading in readings for link in ("to", "through")]
            readings = linked + readings if abs(int(after[0]) - int(before[1])) == 1 else linked
        found.append(readings)
    return found


def is_spelled(text: str) -> bool:
    """Whether a text has three letters in a row: "C-A-T", "c a t" or "CAT"."""
    return bool(re.search(r"(?<![\w'])(?:[a-zA-Z][ .,-]+){2}[a-zA-Z](?![\w'])|\b[A-Z]{3}", text))


def has_amount(text: str) -> bool:
    """Whether a text has figures that could be spoken in several ways: an amount, year, price, time or decimal."""
    return bool(re.search(r"\d{4}|\d[,.:]\d|[$£€%]|\d\w*\W+(?:and \d|hundred|thousand|[mb]illion)", text))


def same_reading(one: Said, other: Said) -> bool:
    return one.bare.lower() == other.bare.lower() or one.letters.replace(" ", "") == other.letters.replace(" ", "")


def _readings(piece: str) -> Readings:
    bare = piece.rstrip(".,?!:;")
    ending = piece[len(bare) :]
    if number := re.fullmatch(r"([$£]?)([\d,.]+)(\D*)", bare):
        return _number_readings(piece, number[2].replace(",", ""), number[1] + number[3].lower(), ending)
    letters = _letters(bare)
    if letters in _NAME_OF:
        return [(Said(piece, way),) for way in (letters, _NAME_OF[letters], *_ALSO_HEARD_AS.get(letters, ()))]
    readings: Readings = [(Said(piece, letters),)]
    if bare.isupper() and bare.isascii() and bare.isalpha() and bare != "OK":
        readings += [
            _one_by_one(list(bare), sounds, ending) for sounds in (list(letters), [_NAME_OF[c] for c in letters])
        ]
    return readings + [(Said(piece, other),) for other in _ALSO_HEARD_AS.get(letters, ())]


def _number_readings(piece: str, digits: str, unit: str, ending: str) -> Readings:
    def spoken(number: str, form: str = "cardinal") -> str:
        return _letters(num2words(float(number) if "." in number else int(number), to=form))

    ways = []
    if len(digits) <= _MAX_SPOKEN_DIGITS:
        ordinal = unit in ("st", "nd", "rd", "th") and "." not in digits
        full = spoken(digits, "ordinal" if ordinal else "cardinal")
        full += {"%": " percent", "$": " dollars", "£": " pounds"}.get(unit, "")
        ways = [full, full.replace(" and ", " "), re.sub("^one (?=hundred|thousand)", "a ", full)]
        ways += ["oh"] if digits == "0" else [spoken(digits, "year")] if re.fullmatch(r"\d{4}", digits) else []
    readings: Readings = [(Said(piece, way),) for way in dict.fromkeys(ways)]
    if len(digits) > 1 and not (unit and readings):
        # Whisper runs counts together: "123", "8910", "4.5".
        splits = [
            re.findall(r"\d", digits),
            digits.split("."),
            re.findall(r"\d\d?", digits),
            _as_count(digits),
        ]
        for parts in dict.fromkeys(map(tuple, splits)):
            if len(parts) > 1 and all(len(part) <= _MAX_SPOKEN_DIGITS for part in parts):
                readings.append(_one_by_one(list(parts), [spoken(part) for part in parts], ending))
    return readings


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
