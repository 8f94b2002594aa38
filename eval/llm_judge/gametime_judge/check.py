"""Trying a judge on scripted dialogues whose right order is known."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gametime_common.console import Tally
from gametime_common.dialogues.briefs import SUB_TASKS, draw_brief
from gametime_common.dialogues.material import load_material
from gametime_common.dialogues.scripts import FLAWED_FAMILIES, Agent, perform
from gametime_common.errors import InputError
from gametime_common.scores import Score
from gametime_common.tasks import ADVANCED, BASIC, Task, reported_criterion, task_named
from gametime_common.words import Alignment
from gametime_judge.rules import score_by_rule
from gametime_judge.stage import LlmJudge
from gametime_judge.tables.formats import Table

if TYPE_CHECKING:
    from gametime_judge.llm.server import Server

_ALWAYS_BAD: tuple[Agent, ...] = ("silent", "wrong", "begging")
_TIMING_FLAWS: tuple[Agent, ...] = ("late", "hurried", "off-beat")
# Far from the seeds of a first judgement's retries.
_SECOND_SEED = 100


@dataclass
class Trial:
    """One dialogue, and the scores that it got: two where it was judged twice, None for no verdict."""

    task: Task
    agent: Agent
    alignment: Alignment
    scores: list[float | None]

    def record(self, attempt: int, score: Score) -> None:
        self.scores[attempt] = score.ratings[reported_criterion(self.task.category, self.task.family)].score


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


def run_trials(trials: Sequence[Trial], judge: LlmJudge | None, tally: Tally) -> None:
    jobs = [(trial, attempt) for trial in trials for attempt in range(len(trial.scores))]
    if judge is None:
        for trial, attempt in jobs:
            trial.record(attempt, score_by_rule(trial.alignment, trial.task.name))
            tally.succeed()
        return
    from gametime_judge.llm.pool import connected, score_by_llm, share_out

    async def try_one(server: "Server", job: tuple[Trial, int]) -> None:
        trial, attempt = job
        try:
            trial.record(
                attempt,
                await score_by_llm(server, trial.alignment, trial.task, judge.settings, attempt * _SECOND_SEED),
            )
        except InputError as error:
            tally.fail(f"{trial.task.family}, {trial.agent}: {error}")
        else:
            tally.succeed()

    async def try_all() -> None:
        async with connected(judge.urls, judge.model) as servers:
            with tally.progress(len(jobs)):
                await share_out(jobs, servers, judge.concurrency, try_one)

    asyncio.run(try_all())


def trial_table(trials: Sequence[Trial]) -> Table:
    good = {trial.task.family: trial.scores[0] for trial in trials if trial.agent == "chatty"}

    def row(label: str, members: Sequence[Trial]) -> list[str]:
        pairs = [(good[t.task.family], t.scores[0], t.agent) for t in members if t.agent != "chatty"]
        rated = [(best > bad, agent) for best, bad, agent in pairs if best is not None and bad is not None]
        twice = [t.scores[0] == t.scores[1] for t in members if len(t.scores) == 2 and None not in t.scores]
        fooled = ", ".join(agent for right, agent in rated if not right) if label in good else ""
        return [
            label,
            _share([right for right, _ in rated]),
            _share(twice),
            str(len(pairs) - len(rated)),
            fooled,
        ]

    rows = [row(family, [t for t in trials if t.task.family == family]) for family in good]
    rows += [row(f"all {agent}", [t for t in trials if t.agent == agent]) for agent in _TIMING_FLAWS + _ALWAYS_BAD]
    header = [
        "family",
        "good above bad",
        "same score twice",
        "pairs not rated",
        "not ranked below the good one",
    ]
    notes = ["A tie counts against the judge. The dialogues are scripted, and their wordings model-written."]
    return Table("How often the judge ranks a good answer above a bad one", header, [*rows, row("all", trials)], notes)


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)}" if outcomes else "-"
