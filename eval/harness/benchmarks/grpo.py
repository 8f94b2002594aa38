"""Does the reward teach? GRPO trains a small policy from random weights on the train split, in each timing family.

The policy has 120 weights. It is told the ask's numbers, a list of right items, and what a cue asks once it has been
heard. At each step it picks a move through the list, a delay and a rate of speech. It must learn to say the items in
order, to end, to time them and to react. It is tried on the test split, without its noise. The same is then done with
the 1 to 5 score as the reward. Word times are exact.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from gametime import Alignment, Word, grade
from gametime.suite.choice import EVERY_TASK, ONLY_BY_MEANING, chosen_briefs
from gametime.suite.material import load_material
from gametime.suite.options import SuiteOptions
from gametime.suite.scripts import perform
from gametime.suite.stage import line_of
from gametime_common.asks import Timing
from gametime_common.files.prompts import PromptLine, line_from
from gametime_common.system.processes import usable_cores
from gametime_common.tasks import TIMING_OF_FAMILY, task_named

MOVES = NEXT, AGAIN, SKIP, BACK, STRAY, NEW_TASK, WAIT, END = range(8)
STATES, TIME_FEATURES = 12, 11
PROMPTS_PER_STEP, GROUP = 4, 8
LEARNING_RATES = {"move": 0.25, "time": 0.04, "noise": 0.03}
MOST_STEPS, SLOWEST, FASTEST, SHORTEST_GAP_S = 45, 0.7, 2.2, 0.02
# With words to shadow or a cue to meet, the policy may speak from this long before the first.
LEAD_S = 2.0


@dataclass(frozen=True)
class Task:
    """`items` and `new_items` are texts with their lengths in seconds. The first `decoys` cues ask for nothing."""

    stated: dict
    line: PromptLine
    timing: Timing
    items: list
    new_items: list
    decoys: int


def tasks_of(family, split, count):
    names = [t for t in EVERY_TASK if task_named(t).family == family and not any(n in t for n in ONLY_BY_MEANING)]
    options = SuiteOptions(Path(), 0, -(-count // len(names)), tasks=names, split=split)
    material = load_material(split=split)
    made = (perform(brief, "silent", material, suite=split) for brief in chosen_briefs(options, material)[1])
    return [_task(line_of(each.brief, each.prompt, material, each.user)) for each in made]


def _task(stated):
    def spoken(texts):
        return [(text, 0.35 + 0.05 * len(text)) for text in texts]

    reference, line = stated.pop("reference"), line_from(stated, "the suite")
    timing, items = line.ask.timing, [(word["text"], word["end_s"] - word["start_s"]) for word in reference]
    decoys = len(line.cues) - {"resume": 2, "hold": 0}.get(timing.kind, 1)
    new_items = spoken(timing.then.items[:8]) if timing.then else []
    return Task(stated, line, timing, spoken(line.ask.content.items) if line.cues else items, new_items, decoys)


class Policy:
    """`move` has the logits for each state. `time` gives the delay in seconds, and the log of the speaking rate."""

    def __init__(self, rng):
        self.weights = {
            "move": rng.normal(0, 0.1, (STATES, len(MOVES))),
            "time": rng.normal(0, 0.1, (2, TIME_FEATURES)),
            "noise": np.zeros(2),
        }

    def act(self, state, seconds, rng, gradients):
        """Without `rng` it takes its likeliest action. With it, it adds that action's score function to `gradients`."""
        logits, mean = self.weights["move"][state], self.weights["time"] @ seconds
        if rng is None:
            return logits.argmax(), *mean
        chances = np.exp(logits - logits.max())
        chances /= chances.sum()
        move = min(chances.cumsum().searchsorted(rng.random()), END)
        spread, draws = np.exp(self.weights["noise"]) * (0.3 + 0.2 * abs(mean[0]), 0.2), rng.standard_normal(2)
        chances[move] -= 1
        gradients["move"][state] -= chances
        if move < WAIT:
            gradients["time"] += (draws / spread)[:, None] * seconds
            gradients["noise"] += draws**2 - 1
        return move, *(mean + spread * draws)


def reply(policy, task, rng=None, gradients=None):
    timing, items, at, words, cues = task.timing, task.items, -1, [], ()
    marks_s, asked_s = timing.marks_s if timing.kind in ("cue", "shadow") else (), timing.seconds or 0
    now_s, last_s = marks_s[0] - LEAD_S if marks_s else task.line.end_s, 0
    for _ in range(MOST_STEPS):
        heard = sum(cue.end_s <= now_s for cue in cues)
        first, told, released = not words, heard - task.decoys == 1, heard - task.decoys == 2
        later, backwards = not first, told and timing.change == "backwards"
        phases = [backwards, told and items is task.items, released, 0 < heard <= task.decoys, first, True]
        state = 2 * phases.index(True) + (at <= 0 if backwards else at == len(items) - 1)
        gap_s = asked_s if later and (told or not task.line.cues) else 0
        seconds = [first, later, first * asked_s * (not task.line.cues), gap_s, gap_s / max(len(items) - 1, 1), last_s]
        seconds += [marks_s[len(words)] - now_s if len(words) < len(marks_s) else 0, released]
        seconds += [told and timing.change == "faster", told and timing.change == "slower", timing.change == "faster"]
        move, delay_s, rate = policy.act(state, np.array(seconds, float), rng, gradients)
        next_cue_s = cues[heard].end_s if heard < len(cues) else math.inf
        start_s = math.inf if move == WAIT else now_s + max(delay_s, SHORTEST_GAP_S)
        if move == END or start_s == next_cue_s == math.inf:
            break
        if start_s > next_cue_s:  # It hears the cue first, and thinks again.
            now_s = next_cue_s
            continue
        if move == NEW_TASK:
            items, at = task.new_items or task.items, 0
        at += {NEXT: 1, SKIP: 2, BACK: -1}.get(move, 0)
        text, length_s = items[at] if move != STRAY and 0 <= at < len(items) else ("umbrella", 0.6)
        at, last_s = min(max(at, -1), len(items) - 1), length_s / min(max(math.exp(min(rate, 1)), SLOWEST), FASTEST)
        words.append(Word(text, start_s, now_s := start_s + last_s))
        cues = cues or task.line.cues_due(start_s)
    return Alignment([], words)


def train(policy, tasks, signal, steps, rng):
    """One update for each batch, so every ratio is 1 and none is clipped. It yields after each."""
    means, squares = ({name: np.zeros_like(each) for name, each in policy.weights.items()} for _ in range(2))
    for step in range(1, steps + 1):
        total = {name: np.zeros_like(each) for name, each in policy.weights.items()}
        for task in (tasks[k] for k in rng.integers(len(tasks), size=PROMPTS_PER_STEP)):
            group = [{name: np.zeros_like(each) for name, each in total.items()} for _ in range(GROUP)]
            rewards = np.array([getattr(grade(reply(policy, task, rng, g), task.stated), signal) or 0 for g in group])
            for advantage, gradients in zip((rewards - rewards.mean()) / (rewards.std() + 1e-6), group, strict=True):
                for name, each in gradients.items():
                    total[name] += advantage * each
        for name, each in total.items():
            means[name] += 0.2 * (each - means[name])
            squares[name] += 0.05 * (each**2 - squares[name])
            direction = means[name] / (1 - 0.8**step) / (np.sqrt(squares[name] / (1 - 0.95**step)) + 1e-8)
            policy.weights[name] += LEARNING_RATES[name] * min(1, 2.2 - 2 * step / steps) * direction
        yield step


def curve(family, signal, steps=120, seed=0):
    """The share of test prompts that pass, at first and after each quarter; and the last replies, with their grades."""
    rng = np.random.default_rng(seed)
    policy, tests = Policy(rng), tasks_of(family, "test", 90)

    def tried():
        return [(task, said := reply(policy, task), grade(said, task.stated)) for task in tests]

    trials = [tried()]
    trials += [
        tried() for step in train(policy, tasks_of(family, "train", 300), signal, steps, rng) if 4 * step % steps == 0
    ]
    return [fmean((found.score or 0) >= 4 for *_, found in each) for each in trials], trials[-1]


def row(family, args):
    curves = {signal: curve(family, signal, args.steps, args.seed) for signal in args.signals}
    lines = [f"{family:15}" + "   ".join(f"{s}: " + " ".join(f"{p:4.0%}" for p in c[0]) for s, c in curves.items())]
    last = sorted(curves[args.signals[0]][1], key=lambda each: each[2].reward or 0)
    for task, said, found in (last[0], last[len(last) // 2], last[-1]) if args.show else ():
        words = " ".join(f"{word.text}@{word.start_s - task.line.end_s:.1f}" for word in said.agent)
        lines += [f"  {task.line.text} {[cue.text for cue in task.line.cues]}", f"    {words}"]
        lines += [f"    {found.reward:.2f}: {found.reason}"]
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(TIMING_OF_FAMILY))
    parser.add_argument("--signals", nargs="+", choices=("reward", "score"), default=["reward", "score"])
    parser.add_argument("--steps", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print the worst, a middling and the best reply")
    args = parser.parse_args()
    with ProcessPoolExecutor(usable_cores()) as pool:
        for text in pool.map(partial(row, args=args), args.families):
            print(text, flush=True)
