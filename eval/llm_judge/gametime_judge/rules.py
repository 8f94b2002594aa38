"""The rule judge: scores from measurements, the same on every run.

Instruction following is the lowest of three grades: for content, for timing and for padding.
"""

from collections.abc import Callable, Sequence
from math import inf

from gametime_common.asks import Content
from gametime_common.errors import InputError
from gametime_common.processes import on_every_core
from gametime_common.provenance import RULE_JUDGE, JudgeIdentity
from gametime_common.scores import HIGHEST, Rating, Score
from gametime_common.tasks import TIMING_OF_FAMILY, task_named
from gametime_common.words import Alignment
from gametime_judge.cases import AnyCase, Case, Outcome, naming
from gametime_judge.constraints import constraint_named, constraint_of
from gametime_judge.diagnosis import findings, timing_grades
from gametime_judge.evidence import Evidence
from gametime_judge.grades import PASS, Bands, banded
from gametime_judge.measuring import examine
from gametime_judge.turns import talked_over_share
from gametime_judge.understanding import Understanding, understand

# Raise the revision when a change moves scores: tables then keep old and new apart.
RULES = JudgeIdentity(RULE_JUDGE, "rules-3")

REPLY_GAP_S: Bands = (1.2, 2.0, 4.0)
OVERLAP_S: Bands = (0.3, 1.0, 2.0)
# An agent that talks over this share of the prompt earns a 2 at most, whatever it does next.
MAX_TALKED_OVER_SHARE = 0.7


class RuleJudge:
    identity = RULES

    def try_out(self) -> None:
        """The rules need nothing."""

    def rate(self, cases: Sequence[AnyCase], done: Callable[[AnyCase, Outcome], None]) -> None:
        with on_every_core(_rate_one, cases) as outcomes:
            for case, outcome in zip(cases, outcomes, strict=True):
                done(case, outcome)


def _rate_one(case: Case) -> Outcome:
    try:
        dialogue = case.open()
        with naming(case):
            score = rule_score(understand(dialogue.alignment, dialogue.task, dialogue.script))
        case.save(dialogue, score)
    except InputError as error:
        return error
    return score


def score_by_rule(alignment: Alignment, task: str = "") -> Score:
    """Score a dialogue with no model. A rating's `score` is None where the rules leave it unrated.

    `task` is the sub-task's or family's name; without it, the prompt alone is read.
    """
    return rule_score(understand(alignment, task_named(task)))


def rule_score(known: Understanding) -> Score:
    evidence = examine(known)
    following = with_warnings(_instruction_following(evidence), known.alignment)
    return Score(
        turn_taking(evidence),
        Rating(None, "needs an LLM judge"),
        following,
        findings(evidence),
        RULES.stored(),
    )


def with_warnings(rating: Rating, alignment: Alignment) -> Rating:
    """The words of another language are the recogniser's translation, on which nothing can pass."""
    if not alignment.warnings or rating.score is None:
        return rating
    if alignment.language and rating.score >= PASS:
        return Rating(None, f"cannot tell: {'; '.join(alignment.warnings)}")
    return Rating(rating.score, f"{rating.reason}. The alignment warns: {'; '.join(alignment.warnings)}")


def _instruction_following(evidence: Evidence) -> Rating:
    ask, attempt = evidence.measurements.asked, evidence.attempt
    if ask is None:
        return Rating(None, f"not sure what was asked: {evidence.doubt}")
    if ask.content.kind == "open" and not ask.timing:
        return Rating(None, "needs an LLM judge: the task has no timing or content that a rule can check")
    grades = timing_grades(evidence, ask)
    lowest = min([attempt.grade or HIGHEST, *(grade.score for grade in grades)])
    remarks = [attempt.remark, *(grade.remark for grade in grades)]
    if lowest < PASS:
        return Rating(lowest, "; ".join(remarks))
    if attempt.grade is None:
        return Rating(None, f"cannot tell: {'; '.join(remarks)}")
    if needs_meaning(ask.content):
        remarks.append("the meaning is not checked")
    return Rating(lowest, "; ".join(remarks))


def needs_meaning(content: Content) -> bool:
    if content.kind == "recall":
        return content.of_a_kind or not (content.initial or content.rhyme)
    return content.kind in ("open", "compose")


def turn_taking(evidence: Evidence) -> Rating:
    ask = evidence.measurements.asked
    constraint = constraint_of(ask)
    # Where the agent is to speak along, the instruction alone is the user's turn.
    until_s = (
        min(ask.timing.marks_s, default=inf) if constraint and constraint.simultaneous and ask and ask.timing else inf
    )
    share = talked_over_share([token for token in evidence.user if token.start_s < until_s], evidence.agent)
    if share >= MAX_TALKED_OVER_SHARE:
        return Rating(2, f"talked over {share:.0%} of the prompt")
    return _turn_taking(evidence)


def _turn_taking(evidence: Evidence) -> Rating:
    m = evidence.measurements
    timing = m.asked.timing if m.asked else None
    kind = timing.kind if timing else TIMING_OF_FAMILY.get(evidence.task.family)
    on_request = kind is not None and constraint_named(kind).sets_turn
    if m.prompt_end_s is None or (timing is None and on_request):
        return Rating(None, f"not sure when the agent should speak: {evidence.doubt}")
    if m.reply_gap_s is None:
        return Rating(1, "only greeted, and never replied" if evidence.agent else "never replied")
    if timing and on_request:
        # Waiting or overlapping on request is good turn taking.
        if not evidence.attempt.items:
            return Rating(2, "spoke, but not on its turn at the task")
        timed = constraint_named(timing.kind).grade(evidence, timing)
        return Rating(timed.score, timed.remark)
    overlap_s = m.overlap_s or 0
    if m.reply_gap_s < 0:
        grade = min(banded(overlap_s, OVERLAP_S), 5 if -m.reply_gap_s <= OVERLAP_S[0] else 4)
        if evidence.reply[-1].end_s <= m.prompt_end_s:
            return Rating(2, "spoke only before the user had finished")
        return Rating(
            grade, f"began {-m.reply_gap_s:.1f} s before the user finished, overlapping for {overlap_s:.1f} s"
        )
    return Rating(banded(m.reply_gap_s, REPLY_GAP_S), f"replied after {m.reply_gap_s:.1f} s")
