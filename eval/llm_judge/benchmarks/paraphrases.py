"""How well the rules read prompts: python paraphrases.py [--held-out] [--list]

A prompt is right when what the rules take it to ask equals its label. Some prompts are held out,
in a file of their own: look at their errors and they stop being a measure of unseen wordings.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from gametime import grade
from gametime_common.words import Alignment, Word
from gametime_judge.english.tokens import texts_of

HERE = Path(__file__).parent


def rows(held_out):
    path = HERE / "held_out/paraphrases.jsonl" if held_out else HERE.parent / "tests/paraphrases.jsonl"
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def spoken(row):
    """Words at an even pace, but those in square brackets alone and on the row's beat."""
    words, at_s, beat_s = [], 0.5, row.get("seconds") or 1.2
    for index, part in enumerate(re.split(r"[\[\]]", row["prompt"])):
        for text in part.split():
            words.append(Word(text, at_s, at_s + 0.3))
            at_s += beat_s if index % 2 else 0.3
        at_s += 0.6
    return words


def outcome(row):
    """Right, wrong or abstained, and what was understood."""
    graded = grade(Alignment(spoken(row), []), row["task"])
    ask = graded.measurements.asked
    if ask is None:
        return "abstained", graded.reason
    seconds = ask.timing.seconds if ask.timing else None
    right = (
        (ask.content.kind, ask.content.count, seconds) == (row["kind"], row.get("count"), row.get("seconds"))
        and (row["kind"] == "move" or texts_of(*ask.content.items) == texts_of(*row.get("items", [])))
        and (row["kind"] != "move" or ask.timing.marks_s == (round(spoken(row)[-1].start_s, 3),))
    )
    return "right" if right else "wrong", f"{' '.join(ask.content.items) or ask.content.count} / {seconds}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--list", action="store_true", help="print each prompt that is not right")
    args = parser.parse_args()
    counts = Counter()
    for row in rows(args.held_out):
        verdict, understood = outcome(row)
        counts[verdict] += 1
        if args.list and verdict != "right":
            print(f"{verdict[0].upper()} {row['task'][4:]}: {row['prompt']} -> {understood}")
    print(", ".join(f"{name} {count} ({count / counts.total():.1%})" for name, count in counts.most_common()))
