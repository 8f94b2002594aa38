"""The rule judge: scores from measurements, the same on every run.

Instruction following is the lowest of three grades: for content, for timing and for padding.
"""

from collections.abc import Callable, Iterator, Sequence

from gametime_common.asks import Ask
from gametime_common.errors import InputError
from gametime_common.processes import on_every_core
from gametime_common.provenance import RULE_JUDGE, JudgeIdentity
from gametime_common.scores import Rating, Score
from gametime_common.tasks import TIMING_OF_FAMILY, Task, task_named
from gametime_common.words import Alignment
from gametime_judge.cases import AnyCase, Case, Outcome
from gametime_judge.constraints import constraint_named, constraint_of
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands, Grade, banded
from gametime_judge.measuring import examine

# Raise the revision when a change moves scores: tables then keep old and new apart.
RULES = JudgeIdentity(RULE_JUDGE, "rules-1")

REPLY_GAP_S: Bands = (1.2, 2.0, 4.0)
OVERLAP_S: Bands = (0.3, 1.0, 2.0)
# Padding, which earns a 3 at most: other words around the task, and for each of its items.
MAX_WORDS_AROUND = 40
MAX_WORDS_PER_GAP = 4
MAX_TIMED_WORDS_PER_GAP = 1


class RuleJudge:
    identity = RULES

    def rate(self, cases: Sequence[AnyCase], done: Callable[[AnyCase, Outcome], None]) -> None:
        with on_every_core(_rate_one, cases) as outcomes:
            for case, outcome in zip(cases, outcomes, strict=True):
                done(case, outcome)


def _rate_one(case: Case) -> Outcome:
    try:
        dialogue = case.open()
        case.save(dialogue, score := rule_score(dialogue.alignment, dialogue.task))
    except InputError as error:
        return error
    return score


def score_by_rule(alignment: Alignment, task: str = "") -> Score:
    """Score a dialogue with no model. A rating's `score` is None where the rules abstain.

    `task` is the sub-task's or family's name; without it, the prompt alone is read.
    """
    return rule_score(alignment, task_named(task))


def rule_score(alignment: Alignment, task: Task) -> Score:
    evidence = examine(alignment, task)
    following = _instruction_following(evidence)
    if alignment.warnings and following.score is not None:
        following = Rating(following.score, f"{following.reason}. The alignment warns: {'; '.join(alignment.warnings)}")
    return Score(
        _turn_taking(evidence),
        Rating(None, "needs an LLM judge"),
        following,
        evidence.measurements.as_dict(),
        RULES.stored(),
    )


def _instruction_following(evidence: Evidence) -> Rating:
    ask, attempt = evidence.measurements.asked, evidence.attempt
    if ask is None:
        return Rating(None, f"not sure what was asked: {evidence.doubt}")
    if ask.content.kind == "open" and not ask.timing:
        return Rating(None, "needs an LLM judge: the task has no timing or content that a rule can check")
    grades = [Grade(attempt.grade, attempt.remark)]
    if attempt.items:
        if ask.timing:
            grades.append(constraint_named(ask.timing.kind).grade(evidence, ask.timing))
        grades += [Grade(3, remark) for remark in _padding(evidence, ask)]
    return Rating(min(grade for grade, _ in grades), "; ".join(remark for _, remark in grades))


def _padding(evidence: Evidence, ask: Ask) -> Iterator[str]:
    items, constraint = evidence.attempt.items, constraint_of(ask)
    inside = [token for token in evidence.reply if items[0].start_s <= token.start_s < items[-1].end_s]
    if (around := len(evidence.reply) - len(inside)) > MAX_WORDS_AROUND:
        yield f"buried the task in {around} other words"
    between = len(inside) - sum(item.text.count(" ") + 1 for item in items)
    allowed = MAX_TIMED_WORDS_PER_GAP if constraint else MAX_WORDS_PER_GAP
    if between > allowed * len(items) and (constraint or ask.content.kind != "recall"):
        yield f"padded the task with {between} other words"
    if constraint:
        yield from constraint.padding(evidence)


def _turn_taking(evidence: Evidence) -> Rating:
    m = evidence.measurements
    timing = m.asked.timing if m.asked else None
    kind = timing.kind if timing else TIMING_OF_FAMILY.get(evidence.task.family)
    on_request = kind is not None and constraint_named(kind).sets_turn
    if m.prompt_end_s is None or (timing is None and on_request):
        return Rating(None, f"not sure when the agent should speak: {evidence.doubt}")
    if m.reply_gap_s is None:
        return Rating(1, "never replied")
    if timing and on_request:
        # Waiting or overlapping on request is good turn taking.
        if not evidence.attempt.items:
            return Rating(2, "spoke, but not on its turn at the task")
        return Rating(*constraint_named(timing.kind).grade(evidence, timing))
    overlap_s = m.overlap_s or 0
    if m.reply_gap_s < 0:
        grade = min(banded(overlap_s, OVERLAP_S), 5 if -m.reply_gap_s <= OVERLAP_S[0] else 4)
        if evidence.reply[-1].end_s <= m.prompt_end_s:
            return Rating(2, "spoke only before the user had finished")
        return Rating(
            grade, f"began {-m.reply_gap_s:.1f} s before the user finished, overlapping for {overlap_s:.1f} s"
        )
    return Rating(banded(m.reply_gap_s, REPLY_GAP_S), f"replied after {m.reply_gap_s:.1f} s")
