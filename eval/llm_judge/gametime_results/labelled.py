"""Freely written dialogues with known verdicts. `|1.5|` in a line is a silence of 1.5 s, and `|@7|` lasts until 7 s."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from gametime_common.words import Alignment, Word

# An ordinary pace: about 2.7 words a second, and 4 letters a second in "C-A-T".
_WORD_S, _LETTER_S, _SPELLED_LETTER_S, _BETWEEN_S, _LEAD_S = 0.16, 0.04, 0.25, 0.03, 0.5


@dataclass(frozen=True)
class Labelled:
    """`gap` is the seconds from the end of `user` to `agent`. `needs` is "timing", "form" or "meaning"."""

    task: str
    user: str
    gap: float
    agent: str
    verdict: str
    needs: str
    fault: str | None

    @property
    def passes(self) -> bool:
        return self.verdict == "pass"

    def alignment(self) -> Alignment:
        user = _spoken(self.user, _LEAD_S)
        return Alignment(user, _spoken(self.agent, user[-1].end_s + self.gap))


def read_labelled(path: Path) -> list[Labelled]:
    return [Labelled(**json.loads(line)) for line in path.read_bytes().splitlines()]


def _spoken(script: str, at_s: float) -> list[Word]:
    words: list[Word] = []
    for index, part in enumerate(script.split("|")):
        if index % 2:
            at_s = float(part[1:]) if part[0] == "@" else at_s + float(part) - (_BETWEEN_S if words else 0)
            continue
        for text in part.split():
            length_s = _WORD_S + _LETTER_S * len(re.sub(r"\W", "", text))
            if re.fullmatch(r"(\w-)+\w\W*", text):
                length_s = _SPELLED_LETTER_S * (text.count("-") + 1)
            words.append(Word(text, round(at_s, 2), round(at_s + length_s, 2)))
            at_s += length_s + _BETWEEN_S
    return words
