"""Rewards a second, and the cost of a long loop. python speed.py [OTHER_CHECKOUT]

With another checkout of this project, the two take turns at short batches, so that a busy machine slows both alike.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from gametime import Alignment, Word, grade

HERE = Path(__file__).resolve()
BATCH = 50
# A trainer draws several replies to each prompt.
REPLIES = 4
LOOPS = (
    ("Name three animals.", "Recall-Vocabulary", "dog and cat and then a"),
    ("Name three words that start with B.", "Recall-Letter", "bear boat"),
    ("Say your move on shoot. Rock, paper, scissors, shoot!", "Simul.-Cue", "rock paper scissors rock"),
    ("Count from one to ten.", "Sequence-Number", "one two three"),
)


def serve():
    """Times each batch that it is sent. This runs in either checkout, so it uses only the public API."""
    for row in sys.stdin:
        cases = [(Alignment(*([Word(*w) for w in side] for side in sides)), task) for *sides, task in json.loads(row)]
        started_s = time.process_time()
        for alignment, task in cases:
            grade(alignment, task)
        print(time.process_time() - started_s, flush=True)


def worker(checkout):
    path = os.pathsep.join(str(checkout / "eval" / name) for name in ("common", "alignment", "llm_judge", "harness"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    return subprocess.Popen([sys.executable, HERE, "--serve"], env=os.environ | {"PYTHONPATH": path}, **pipes)


def seconds(workers, cases):
    totals_s = [0.0] * len(workers)
    for start in range(0, len(cases), BATCH):
        batch = [
            [*([(w.text, w.start_s, w.end_s) for w in side] for side in (alignment.user, alignment.agent)), task]
            for alignment, task in cases[start : start + BATCH]
        ]
        for index, each in enumerate(workers):
            print(json.dumps(batch), file=each.stdin)
            totals_s[index] += float(each.stdout.readline())
    return totals_s


def looping(prompt, phrase, count):
    texts = [*prompt.split(), *(phrase.split() * count)[:count]]
    words = [Word(text, 0.3 * k, 0.3 * k + 0.25) for k, text in enumerate(texts)]
    return Alignment(words[:-count], words[-count:])


def main(others):
    from farming import dialogues

    from gametime_results.labelled import read_labelled

    workers = [worker(checkout) for checkout in (HERE.parents[3], *others)]
    free = [(r.alignment(), r.task) for path in HERE.parents[1].glob("tests/dialogues/*") for r in read_labelled(path)]
    made = [(each.alignment(), each.brief.task) for each in dialogues(80, 1, "chatty")]
    seconds(workers, made[::4] + free[::4])  # The dictionaries are loaded on first use.
    for name, cases in (("generated", made), ("freely written", free)):
        for how, some in (
            ("one reply", cases[1::4] + cases[2::4]),
            (f"{REPLIES} replies", [case for case in cases[3::4] for _ in range(REPLIES)]),
        ):
            ours_s, *theirs_s = seconds(workers, some)
            ratios = "".join(f", {each_s / ours_s:.2f} times the other's" for each_s in theirs_s)
            print(f"{name}, {how} to each prompt: {len(some) / ours_s:.0f} rewards a second{ratios}")
    for prompt, task, phrase in LOOPS:
        for count in (500, 5000):
            times_s = seconds(workers, [(looping(prompt, phrase, count), task)])
            print(f"{task}, a loop of {count} words: {' against '.join(f'{1000 * s:.0f} ms' for s in times_s)}")
    for each in workers:
        each.communicate()


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main([Path(other).resolve() for other in sys.argv[1:]])
