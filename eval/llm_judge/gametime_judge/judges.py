"""What a judge is, the one loop in which any judge works, and the judge that has only the rules."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, Protocol, TypeVar

from gametime_common.console import Tally
from gametime_common.errors import InputError, SetupError
from gametime_common.files.scores import RULE_JUDGE, JudgeIdentity, Rating, Score
from gametime_common.system.processes import on_every_core
from gametime_judge.dialogue import Dialogue
from gametime_judge.grade import Grade, grade_of

# Raise the revision when a change moves scores: tables then keep old and new apart.
RULES = JudgeIdentity(RULE_JUDGE, "rules-7")
Scorer = Callable[[Dialogue, int], Score]


class Case(Protocol):
    """A dialogue to judge. It may be judged in another thread or process."""

    def dialogue(self) -> Dialogue: ...

    def judge_with(self, score: Scorer) -> Score:
        """Opens, scores and saves it. An InputError names it."""


AnyCase = TypeVar("AnyCase", bound=Case)
Outcomes = AbstractContextManager[Iterator[Any]]


class NoModelError(SetupError):
    """The model of meaning cannot run here. The message says what would let it."""


class Judge(Protocol):
    identity: JudgeIdentity

    def try_out(self) -> None:
        """Raises SetupError now, and not after hours of aligning, if no case could be judged."""

    def score(self, dialogue: Dialogue, seed: int) -> Score:
        """`seed` is for a judge that samples."""

    def map(self, work: Callable[[AnyCase], object], cases: Sequence[AnyCase]) -> Outcomes:
        """The results of `work` for all the cases, in any order, with as many at once as suits this judge."""


def rate(cases: Sequence[AnyCase], judge: Judge, tally: Tally) -> list[tuple[AnyCase, Score | None]]:
    """Each case that was reached, with its score; None for one that failed."""
    rated = []
    with judge.map(partial(_outcome, judge.score), cases) as outcomes, tally.progress(len(cases)):
        for case, outcome in outcomes:
            if isinstance(outcome, InputError):
                tally.fail(outcome)
            else:
                tally.succeed()
            rated.append((case, outcome if isinstance(outcome, Score) else None))
    return rated


def _outcome(score: Scorer, case: Case) -> tuple[Case, Score | InputError]:
    try:
        return case, case.judge_with(score)
    except InputError as error:
        return case, error


class RuleJudge:
    identity = RULES

    def __init__(self, alone: bool = False) -> None:
        """Unless it works `alone`, a large run starts further processes, each of which imports the main script."""
        self._alone = alone

    def try_out(self) -> None:
        """The rules need nothing."""

    def score(self, dialogue: Dialogue, seed: int) -> Score:
        return rule_score(grade_of(dialogue))

    def map(self, work: Callable[[AnyCase], object], cases: Sequence[AnyCase]) -> Outcomes:
        return nullcontext(map(work, cases)) if self._alone else on_every_core(work, cases)


def rule_score(grade: Grade) -> Score:
    following = Rating(grade.score, grade.reason)
    return Score(grade.turn_taking, Rating(None, "needs an LLM judge"), following, grade.stored(), RULES.stored())
