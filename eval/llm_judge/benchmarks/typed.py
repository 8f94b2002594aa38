"""How prompts under no sub-task's name are read: python typed.py

They were written, each with its ask, without sight of the grammar. It prints no single failure.
"""

import json
from collections import Counter
from pathlib import Path

from gametime import Alignment, measure
from gametime_judge.english.tokens import texts_of

# The check for which each family is the short name.
FAMILIES = {"within": "duration", "at_least": "duration", "exact": "duration", "silence": "wait", "interval": "gap"}


def checks_of(step):
    found = {(check.measure, check.min, check.max, check.about) for check in step.checks}
    if timing := step.timing:
        is_least, is_most = timing.kind == "at_least" or timing.least_only, timing.kind == "within" or timing.most_only
        bounds = (timing.seconds if holds else None for holds in (is_least, is_most, not (is_least or is_most)))
        found.add((FAMILIES[timing.kind], *bounds))
    return found


def essence(ask):
    """A fixed answer is its words, whatever its kind is called."""
    return ask.only, [
        (texts_of(*content.items), content.count, content.initial, content.rhyme, step.after, checks_of(step))
        for step in ask.every_step
        for content in [step.content]
    ]


def outcome(row):
    read, meant = (measure(Alignment([], []), line).asked for line in ({"text": row["text"]}, row))
    if read is None:
        return "unread"
    return "right" if row["ask"] and essence(read) == essence(meant) else "wrong or partial"


if __name__ == "__main__":
    rows = map(json.loads, (Path(__file__).parent / "held_out/typed.jsonl").read_bytes().splitlines())
    counts = Counter(map(outcome, rows))
    print(", ".join(f"{name} {count} ({count / counts.total():.1%})" for name, count in counts.most_common()))
