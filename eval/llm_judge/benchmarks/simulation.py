"""Do the intervals cover the true mean, and how often are two equal models called different? python simulation.py"""

import numpy as np

from gametime_judge.tables.statistics import Sample, estimate, holm, p_value

SCALE = np.arange(1, 6)
ITEMS, FAMILIES = 25, 13
# The chance of each score; with templates, each of five has a shape of its own.
SHAPES = {
    "spread": [0.2, 0.2, 0.2, 0.2, 0.2],
    "pass or fail": [0.4, 0.1, 0.0, 0.1, 0.4],
    "mostly good": [0.05, 0.05, 0.1, 0.2, 0.6],
    "templates": [0.2, 0.2, 0.2, 0.2, 0.2],
}


def draw(shape, rng):
    if shape != "templates":
        return rng.choice(SCALE, ITEMS, p=SHAPES[shape]), None
    scores = [rng.choice(SCALE, 5, p=rng.dirichlet(5 * np.array(SHAPES[shape]))) for _ in range(5)]
    return np.concatenate(scores), np.repeat(list("abcde"), 5)


def coverage(shape, trials):
    rng, truth = np.random.default_rng(1), SCALE @ SHAPES[shape]
    intervals = (estimate([Sample.of(*draw(shape, rng))]) for _ in range(trials))
    return np.mean([interval.low <= truth <= interval.high for interval in intervals])


def false_alarms(shape, trials):
    """The share of comparisons in which any of the 13 families is called different."""
    rng = np.random.default_rng(2)

    def family_p():
        (a, templates), (b, _) = draw(shape, rng), draw(shape, rng)
        return p_value(b - a, templates)

    return np.mean([min(holm([family_p() for _ in range(FAMILIES)])) <= 0.05 for _ in range(trials)])


if __name__ == "__main__":
    for name in SHAPES:
        print(f"{name:13} coverage {coverage(name, 2000):.1%}  false alarms {false_alarms(name, 400):.1%}")
