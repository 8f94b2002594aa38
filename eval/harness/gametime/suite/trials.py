"""Scripted dialogues on which a judge is tried."""

from gametime.suite.briefs import SUB_TASKS, draw_brief
from gametime.suite.material import load_material
from gametime.suite.scripts import FLAWED_FAMILIES, Agent, perform
from gametime_common.tasks import ADVANCED, BASIC, task_named
from gametime_judge.check import Trial

_ALWAYS_BAD: tuple[Agent, ...] = ("silent", "wrong", "begging")
_TIMING_FLAWS: tuple[Agent, ...] = ("late", "hurried", "off-beat")


def make_trials() -> list[Trial]:
    """For each family, one prompt answered well and in every wrong way. The first two are judged twice."""
    material, trials = load_material(), []
    for family in BASIC + ADVANCED:
        task = next(task for task in map(task_named, SUB_TASKS) if task.family == family)
        brief = draw_brief(task.name, 0, 0, material)
        agents: list[Agent] = [
            "chatty",
            *(a for a in _TIMING_FLAWS if family in FLAWED_FAMILIES[a]),
            *_ALWAYS_BAD,
        ]
        for index, agent in enumerate(agents):
            trials.append(
                Trial(task, agent, perform(brief, agent, material).alignment(), [None] * (2 if index < 2 else 1))
            )
    return trials
