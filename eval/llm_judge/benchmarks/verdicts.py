"""How many verdicts are right, on dialogues that were written without sight of the code.

python verdicts.py [--meaning] [SET ...]

With --meaning it is the default judge, and otherwise the rules on the prompts that they score. It prints no single
failure, since a set whose failures have been read measures nothing.
"""

import argparse
import json
import resource
import time
from collections import Counter
from pathlib import Path

from gametime import Alignment, MeaningJudge, Word, grade
from gametime_results.labelled import Labelled

HELD_OUT = Path(__file__).with_name("held_out")


def cases(name):
    """Each dialogue, with its task's name or its line, and its verdict."""
    for row in map(json.loads, (HELD_OUT / f"{name}.jsonl").read_bytes().splitlines()):
        said = Labelled("", row["user"], row["gap"], row["agent"], "", "", None).alignment()
        # A `stretch` draws the whole reply out, from its start.
        start_s, stretch = said.agent[0].start_s if said.agent else 0, row.get("stretch", 1)
        times = [[start_s + stretch * (at_s - start_s) for at_s in (word.start_s, word.end_s)] for word in said.agent]
        said = Alignment(said.user, [Word(word.text, *each) for word, each in zip(said.agent, times, strict=True)])
        yield said, {"text": row["text"], "ask": row["ask"]} if "ask" in row else row["task"], row


def outcome(score, verdict):
    found = "unrated" if score is None else "pass" if score >= 4 else "fail"
    return "right" if found == verdict else "unrated" if score is None else f"wrong {found}"


def summary(name, counts):
    shares = (f"{counts[key] / counts.total():.1%} {key}" for key in ("right", "unrated", "wrong pass", "wrong fail"))
    return f"{name}, {counts.total()} dialogues: {', '.join(shares)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["chatty", "everyday", "tripping", "reactive", "stated"])
    parser.add_argument("--meaning", action="store_true")
    args = parser.parse_args()
    meaning = MeaningJudge() if args.meaning else None
    for name in args.sets:
        counts, started_s = Counter(), time.perf_counter()
        for said, prompt, row in cases(name):
            graded = grade(said, prompt, meaning)
            fails_on_meaning = row.get("needs") == "meaning" and row["verdict"] == "fail"
            if meaning or not (fails_on_meaning or graded.reason.startswith("needs an LLM")):
                counts[outcome(graded.score, row["verdict"])] += 1
        print(f"{summary(name, counts)}; {(time.perf_counter() - started_s) / counts.total():.3f} s each")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
