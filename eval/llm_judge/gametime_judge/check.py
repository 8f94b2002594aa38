"""Trying a judge on scripted dialogues whose right order is known."""

from collections.abc import Sequence
from dataclasses import dataclass

from gametime_common.console import Tally
from gametime_common.errors import InputError
from gametime_common.scores import Score
from gametime_common.tasks import Task, reported_criterion
from gametime_common.words import Alignment
from gametime_judge.cases import Dialogue, Judge, Outcome
from gametime_judge.tables.formats import Table

# Far from the seeds of a first judgement's retries.
_SECOND_SEED = 100


@dataclass
class Trial:
    """One dialogue, and the scores that it got: two where it was judged twice, None for no verdict."""

    task: Task
    agent: str
    alignment: Alignment
    scores: list[float | None]


@dataclass(frozen=True, slots=True)
class _Try:
    trial: Trial
    attempt: int

    @property
    def name(self) -> str:
        return f"{self.trial.task.family}, {self.trial.agent}"

    def open(self) -> Dialogue:
        return Dialogue(self.trial.alignment, self.trial.task, seed=self.attempt * _SECOND_SEED)

    def save(self, dialogue: Dialogue, score: Score) -> None:
        """A trial leaves no file."""


def run_trials(trials: Sequence[Trial], judge: Judge, tally: Tally) -> None:
    def done(case: _Try, outcome: Outcome) -> None:
        if isinstance(outcome, InputError):
            tally.fail(outcome)
            return
        task = case.trial.task
        case.trial.scores[case.attempt] = outcome.ratings[reported_criterion(task.category, task.family)].score
        tally.succeed()

    tries = [_Try(trial, attempt) for trial in trials for attempt in range(len(trial.scores))]
    with tally.progress(len(tries)):
        judge.rate(tries, done)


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
    flaws = sorted({trial.agent for trial in trials} - {"chatty"})
    rows += [row(f"all {agent}", [t for t in trials if t.agent == agent]) for agent in flaws]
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
