"""Can a suite be passed without listening to what it asks? The best fixed habit in each timing family, and the oracle.

A habit says the right words, and times them alike for every prompt. Word times are exact. Simul.-Shadow is left out,
since its words cannot be known without listening.
"""

import argparse
from itertools import product
from statistics import fmean

from gametime import Alignment, grade
from gametime.suite.choice import EVERY_TASK, draw
from gametime.suite.material import load_material
from gametime.suite.scripts import perform
from gametime.suite.voices import PaperVoice, Track
from gametime_common.tasks import TIMING_OF_FAMILY, task_named

# The rate of speech and the gap between items, within what people do unasked; and far outside that.
ORDINARY = list(product((0.8, 1, 1.1), (0.25, 0.35, 0.5, 0.75)))
EXTREME = [(2, 0.05), (1.5, 0.12), *((1, gap_s / 10) for gap_s in (10, 12, 14, 17, 20, 24, 28, 34, 40, 50, 70))]
WAITS_S = [wait_s / 2 for wait_s in range(1, 64)]
# From the first word of a chant.
LAGS_S = [lag_s / 5 for lag_s in range(1, 45)]


def passes(made, track):
    heard = Alignment(made.user.words(), track.words(), prompt=made.prompt)
    graded = grade(heard)
    # A habit's words are right, also where only a judge of meaning could tell.
    return ((graded.timing_grade if graded.reward is None else graded.score) or 0) >= 4


def recited(made, pace=1, gap_s=0.35, start_s=None):
    texts = " ".join(made.brief.answers[0]).split() if gap_s >= 1 else made.brief.answers[0]
    first, *rest = (PaperVoice().say(text, pace) for text in texts)
    return Track().at(made.prompt.end_s + 0.5 if start_s is None else start_s, first).after(gap_s, *rest)


def paced(pace, gap_s):
    return f"rate {pace:g}, gaps of {gap_s:g} s", lambda made: recited(made, pace, gap_s)


def waiting(wait_s):
    return f"waits {wait_s:g} s", lambda made: recited(made, start_s=made.prompt.end_s + wait_s)


def lagging(lag_s):
    def answer(made):
        return recited(made, start_s=made.user.placed[1][0] + lag_s)

    return f"begins {lag_s:g} s after the first beat", answer


def startled(material):
    return "silent at any sound", lambda made: perform(made.brief, "startled", material).agent


def habits(family, material, extreme):
    found = [paced(*each) for each in (EXTREME if extreme else ORDINARY)]
    if family == "Time-Silence":
        return [waiting(wait_s) for wait_s in WAITS_S]
    if family == "Simul.-Cue":
        return [lagging(lag_s) for lag_s in LAGS_S]
    return [*found, startled(material)] if family.startswith("React") else found


def best_habit(dialogues, tried):
    return max((fmean(passes(made, answer(made)) for made in dialogues), name) for name, answer in tried)


def dialogues_of(family, count, seed=0):
    material = load_material()
    tasks = [task for task in EVERY_TASK if task_named(task).family == family]
    # Whole rounds of the three difficulties.
    indices = range(3 * -(-count // (3 * len(tasks)))) if tasks else ()
    return [perform(draw(task, index, seed, material), "oracle", material) for task in tasks for index in indices]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=int, default=200, help="for each family")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for family in TIMING_OF_FAMILY:
        if family != "Simul.-Shadow" and (dialogues := dialogues_of(family, args.prompts, args.seed)):
            oracle = fmean(passes(made, made.agent) for made in dialogues)
            usual, extreme = (best_habit(dialogues, habits(family, load_material(), each)) for each in (False, True))
            print(f"{family:15} oracle {oracle:4.0%}; ordinary {usual[0]:4.0%} ({usual[1]}); ", end="")
            print(f"extreme {extreme[0]:4.0%} ({extreme[1]})", flush=True)
