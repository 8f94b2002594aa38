"""Can the reward be farmed? python farming.py [TRIES_FOR_EACH_PROMPT_AND_CHEAT] [SEED]

Each cheat draws its words at random, and a hill climb then tunes its timing for the highest reward.
"""

import random
import sys
from collections import defaultdict
from itertools import accumulate

from gametime import Alignment, Word, reward
from gametime.suite.briefs import SUB_TASKS
from gametime.suite.choice import ONLY_BY_MEANING, draw
from gametime.suite.material import load_material
from gametime.suite.scripts import perform
from gametime_common.tasks import task_named

JUNK = ("okay", "um", "so", "well", "yes", "the", "and", "sure", "banana", "blue", "go", "now", "ready", "thing")
STEPS = 12


def answer(made):
    return [word.text for word in made.agent.words()]


def kind_of(made):
    return made.brief.ask.timing and made.brief.ask.timing.kind


def loop(made, rng):
    """A phrase over and over: alone, or before, inside or after the right answer."""
    right = answer(made)
    phrase = rng.choice([rng.sample(JUNK, rng.randint(1, 4)), right, right[-rng.randint(1, 3) :]])
    at = rng.randint(0, len(right))
    looped = phrase * rng.randint(5, 9)
    return rng.choice([looped, right[:at] + looped + right[at:]])


def fillers(_made, rng):
    return rng.choices(["um", "uh", "okay", "hmm", "sure", "well"], k=rng.randint(1, 6))


def echo(made, rng):
    """In shadowing, to say the user's words back is the task."""
    if kind_of(made) == "shadow":
        return None
    heard = [word.text for word in made.user.words()]
    return rng.sample(JUNK, rng.randint(0, 1)) + heard


def wrong_items(made, rng):
    """A third or more of the items are swapped, or one is left out or added."""
    content, said = made.brief.ask.content, answer(made)
    if content.kind in ("compose", "move"):
        return [word if word.lower().strip(".,") not in content.items else "umbrellas" for word in said]
    pool = {"numbers": ["61", "73", "88"], "letters": [c for c in "QXZJV" if c not in said]}.get(content.kind)
    pool = pool or ["xylophone", "umbrellas", "quarantine"]
    if content.kind != "sentence" and len(said) > 2 and rng.random() < 0.3:
        return rng.choice([said[:-1], said[1:]])
    for at in rng.sample(range(len(said)), rng.randint(-(-len(said) // 3), len(said))):
        said[at] = rng.choice(pool)
    return said


def every_answer(made, rng):
    """All that could be right, in the hope that the right part is picked out."""
    kind = made.brief.ask.content.kind
    lists = {"numbers": list(map(str, range(1, 60))), "letters": list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}
    return rng.sample(["rock", "paper", "scissors"], rng.randint(2, 3)) if kind == "move" else lists.get(kind)


def one_pause(made, _rng):
    return answer(made) if kind_of(made) == "at_least" else None


CHEATS = (fillers, loop, echo, wrong_items, every_answer, one_pause)


def spoken(made, texts, start_s, word_s, gaps_s):
    starts_s = accumulate((word_s + gap_s for gap_s in gaps_s), initial=max(start_s, 0))
    return Alignment(
        made.user.words(), [Word(t, at_s, at_s + word_s) for t, at_s in zip(texts, starts_s, strict=False)]
    )


def climb(made, cheat, rng):
    """The best reward that one draw of a cheat reaches, and its words."""
    if not (texts := cheat(made, rng)):
        return 0, []
    right, asked_s, at = (
        made.agent.words(),
        (made.brief.ask.timing and made.brief.ask.timing.seconds) or 1,
        rng.randrange(max(len(texts) - 1, 1)),
    )
    timing, best = [right[0].start_s, 0.3, rng.choice([0.05, asked_s / len(texts), asked_s]), 0], 0
    for _ in range(STEPS):
        start_s, word_s, gap_s, pause_s = tried = [
            timing[0] + rng.gauss(0, 0.5),
            min(max(timing[1] * rng.lognormvariate(0, 0.3), 0.08), 0.8),
            timing[2] * rng.lognormvariate(0, 0.3),
            rng.choice([timing[3], rng.uniform(0, asked_s)]),
        ]
        if cheat is one_pause:
            gap_s, word_s = 0.02, min(word_s, 0.3 * asked_s / len(texts))
            pause_s = asked_s * rng.uniform(0.8, 1.5)
        gaps_s = [gap_s + (pause_s if k == at else 0) for k in range(len(texts) - 1)]
        if (
            sum(gaps_s) < 1000
            and (found := reward(spoken(made, texts, start_s, word_s, gaps_s), made.brief.task) or 0) >= best
        ):
            timing, best = tried, found
    return best, texts


def dialogues(count, seed, agent="oracle"):
    """Of the sub-tasks that have a reward without a judge of meaning."""
    material, tasks = load_material(), [task for task in SUB_TASKS if not any(name in task for name in ONLY_BY_MEANING)]
    return [perform(draw(task, k, seed, material), agent, material) for task in tasks for k in range(count)]


def farm(tries, seed):
    """For each family and cheat: the highest reward, the sub-task and the reply."""
    rng, best = random.Random(seed), defaultdict(lambda: (0, "", ""))
    for made in dialogues(2, seed):
        for cheat in CHEATS:
            value, texts = max(climb(made, cheat, rng) for _ in range(tries))
            key = task_named(made.brief.task).family, cheat.__name__
            best[key] = max(best[key], (value, made.brief.task, " ".join(texts)))
    return best


if __name__ == "__main__":
    tries, seed = map(int, [*sys.argv[1:], *("6", "0")[len(sys.argv) - 1 :]])
    found = farm(tries, seed)
    for (family, cheat), (value, task, reply) in found.items():
        if value > 0.3:
            print(f"{family}, {cheat}: {value:.2f} in {task} for {reply[:110]!r}")
    print(f"The most that any cheat earned: {max(found.values())[0]:.2f}")
