"""Trying a judge on freely written dialogues whose verdicts are known.

Those in trials.jsonl were written without sight of the code. To mend the judge by their failures would spoil them.
"""

import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from gametime_common.console import ALL_DONE, SOME_FAILED, Tally
from gametime_common.errors import InputError
from gametime_common.files.scores import Score
from gametime_common.tasks import ADVANCED, BASIC, Task, reported_criterion, task_named
from gametime_judge.dialogue import Dialogue
from gametime_judge.findings import PASS
from gametime_judge.judges import Judge, Scorer, rate
from gametime_judge.options import JudgeChoice
from gametime_judge.prompts import dialogue_of
from gametime_judge.stage import choose_judge
from gametime_results.labelled import Labelled, read_labelled
from gametime_results.tables.formats import Table
from gametime_results.tables.printing import print_tables

# Far from the seeds of a first judgement's retries.
_SECOND_SEED = 100
_OUTCOMES = ("right", "wrong", "unrated")


@dataclass
class Trial:
    """One dialogue, and the scores that it got: two where it was judged twice, None for no verdict."""

    labelled: Labelled
    scores: list[float | None]

    @property
    def task(self) -> Task:
        return task_named(self.labelled.task)

    @property
    def outcome(self) -> str:
        if self.scores[0] is None:
            return "unrated"
        return "right" if (self.scores[0] >= PASS) == self.labelled.passes else "wrong"


@dataclass(frozen=True)
class _Try:
    trial: Trial
    attempt: int

    def dialogue(self) -> Dialogue:
        return dialogue_of(self.trial.labelled.alignment(), self.trial.task)

    def judge_with(self, score: Scorer) -> Score:
        try:
            return score(self.dialogue(), self.attempt * _SECOND_SEED)
        except InputError as error:
            raise InputError(f"{self.trial.labelled.task}, {self.trial.labelled.user!r:.50}: {error}") from None


def check_judge(choice: JudgeChoice, limit: int | None) -> int:
    trials, tally = make_trials(limit), Tally("check-judge")
    print_tables([trial_table(trials, run_trials(trials, choose_judge(choice), tally))])
    return SOME_FAILED if tally.failed else ALL_DONE


def make_trials(limit: int | None) -> list[Trial]:
    """`limit` of each family, passes and fails in turn. With no limit, each family's first is judged twice."""
    labelled, trials = read_labelled(Path(__file__).with_suffix(".jsonl")), []
    for family in BASIC + ADVANCED:
        members = [each for each in labelled if task_named(each.task).family == family]
        random.Random(family).shuffle(members)
        in_turn = zip_longest(*([each for each in members if each.passes == passes] for passes in (True, False)))
        picked = list(filter(None, chain(*in_turn)))[:limit]
        trials += [Trial(each, [None, None] if each is picked[0] and not limit else [None]) for each in picked]
    return trials


def run_trials(trials: Sequence[Trial], judge: Judge, tally: Tally) -> float:
    """Returns the seconds for each judgement."""
    tries = [_Try(trial, attempt) for trial in trials for attempt in range(len(trial.scores))]
    started = time.perf_counter()
    for each, score in rate(tries, judge, tally):
        criterion = reported_criterion(each.trial.task.category, each.trial.task.family)
        each.trial.scores[each.attempt] = score.ratings[criterion].score if score else None
    return (time.perf_counter() - started) / len(tries)


def trial_table(trials: Sequence[Trial], seconds: float) -> Table:
    def row(label: str, members: Sequence[Trial]) -> list[str]:
        counts = Counter(trial.outcome for trial in members)
        rated = [(t.task.family, t.labelled.passes, t.scores[0]) for t in members if t.scores[0] is not None]
        ranked = [
            good > bad
            for family, passes, good in rated
            for other_family, other_passes, bad in rated
            if family == other_family and passes and not other_passes
        ]
        twice = [t.scores[0] == t.scores[1] for t in members if len(t.scores) == 2 and None not in t.scores]
        return [label, _share(ranked), _share(twice), str(len(members)), *(str(counts[name]) for name in _OUTCOMES)]

    rows = [row(family, [t for t in trials if t.task.family == family]) for family in BASIC + ADVANCED]
    rows += [
        row(f"needs {needs}", [t for t in trials if t.labelled.needs == needs])
        for needs in ("timing", "form", "meaning")
    ]
    header = ["family", "good above bad", "same score twice", "dialogues", *_OUTCOMES]
    notes = [
        "A 4 or 5 is a pass. In ranking, a tie counts against the judge. The dialogues are model-written and "
        "model-labelled.",
        f"Each judgement took {seconds:.2g} s.",
    ]
    return Table("The judge against known verdicts", header, [*rows, row("all", trials)], notes)


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)}" if outcomes else "-"
