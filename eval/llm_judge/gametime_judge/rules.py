"""The rule judge: the grade with no model, the same on every run."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from gametime_common.errors import InputError
from gametime_common.processes import on_every_core
from gametime_common.provenance import RULE_JUDGE, JudgeIdentity
from gametime_common.scores import Rating, Score
from gametime_judge.cases import AnyCase, Case, Outcome, naming
from gametime_judge.grade import Grade, grade_of

# Raise the revision when a change moves scores: tables then keep old and new apart.
RULES = JudgeIdentity(RULE_JUDGE, "rules-6")


class RuleJudge:
    identity = RULES

    def __init__(self, alone: bool = False) -> None:
        """Unless it works `alone`, a large run starts further processes, each of which imports the main script."""
        self._alone = alone

    def try_out(self) -> None:
        """The rules need nothing."""

    def prepare(self, cases: Sequence[Case]) -> None:
        """Nor do they load anything."""

    def rate(self, cases: Sequence[AnyCase], done: Callable[[AnyCase, Outcome], None]) -> None:
        with nullcontext(map(_rate_one, cases)) if self._alone else on_every_core(_rate_one, cases) as outcomes:
            for case, outcome in zip(cases, outcomes, strict=True):
                done(case, outcome)


def _rate_one(case: Case) -> Outcome:
    try:
        opened = case.open()
        with naming(case):
            score = rule_score(grade_of(opened.dialogue()))
        case.save(opened, score)
    except InputError as error:
        return error
    return score


def rule_score(grade: Grade) -> Score:
    following = Rating(grade.score, grade.reason)
    return Score(grade.turn_taking, Rating(None, "needs an LLM judge"), following, grade.stored(), RULES.stored())
