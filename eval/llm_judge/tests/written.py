"""Freely written dialogues, model-written and model-labelled. `|1.5|` in a line is a silence of 1.5 s."""

import json
import re
from pathlib import Path

from gametime import Alignment, Word

FOLDER = Path(__file__).with_name("dialogues")


def rows(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def spoken(script, at_s):
    words = []
    for index, part in enumerate(script.split("|")):
        if index % 2:
            at_s += float(part) - (0.03 if words else 0)
            continue
        for text in part.split():
            length_s = 0.16 + 0.04 * len(re.sub(r"\W", "", text))
            if re.fullmatch(r"(\w-)+\w\W*", text):
                length_s = 0.25 * (text.count("-") + 1)
            words.append(Word(text, round(at_s, 2), round(at_s + length_s, 2)))
            at_s += length_s + 0.03
    return words


def alignment_of(row):
    user = spoken(row["user"], 0.5)
    return Alignment(user, spoken(row["agent"], user[-1].end_s + row["gap"]))
