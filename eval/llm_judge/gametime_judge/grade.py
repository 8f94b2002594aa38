"""The one result for a dialogue. The score, the reward, the fault and the report's overlay are views of it.

The score is the lowest of the checks: of the content, of the timing, and of padding.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gametime_common.asks import Ask, Content
from gametime_common.json_files import as_number, as_record
from gametime_common.scores import HIGHEST, Rating
from gametime_common.tasks import Task
from gametime_common.words import Alignment
from gametime_judge.answer import Answer, Meaning
from gametime_judge.ask import main_cue, reading_of
from gametime_judge.checks import PASS, Check, Fault
from gametime_judge.constraints import constraint_of
from gametime_judge.constraints.interface import Constraint, Mark
from gametime_judge.constraints.scene import Scene
from gametime_judge.content import kind_of
from gametime_judge.content.interface import Kind
from gametime_judge.dialogue import Dialogue, dialogue_of
from gametime_judge.english.tokens import Token, said
from gametime_judge.measurements import Measured, Measurements, Reaction, measurements_of
from gametime_judge.padding import padding
from gametime_judge.reply import find_answer
from gametime_judge.reward import reward_of
from gametime_judge.turn_taking import turn_taking

# What a score file keeps beside the measurements.
DIAGNOSIS = ("fault", "asked_s", "produced_s", "content_grade", "timing_grade")
REWARD = "reward"

# An item that is missing at either end of the answer would have been this near.
_NEXT_ITEM_S = 1.0


@dataclass(frozen=True, slots=True)
class Grade:
    """`score` is for instruction following, 1 to 5, and None if the item is unrated; `reason` says why.

    `reward` is 0 to 1, and None where no reply could be graded. `fault` is what went wrong, and None for a pass.
    `content_grade` is None where only meaning can tell, and `timing_grade` where there is nothing to time.
    """

    score: int | None
    reward: float | None
    fault: str | None
    reason: str
    content_grade: int | None
    timing_grade: int | None
    dialogue: Dialogue = field(repr=False, compare=False)
    measured: Measured = field(repr=False, compare=False)

    @property
    def measurements(self) -> Measurements:
        return self.measured.values

    @property
    def turn_taking(self) -> Rating:
        return turn_taking(self.dialogue, self.measured)

    @property
    def overlay(self) -> list[Mark]:
        ask, constraint = self.dialogue.ask, constraint_of(self.dialogue.ask)
        timed = self.reward is not None
        return constraint.marks(self.measured, ask.timing) if timed and constraint and ask and ask.timing else []

    def stored(self) -> dict[str, Any]:
        """A score file's `measurements`."""
        ask, constraint = self.dialogue.ask, constraint_of(self.dialogue.ask)
        asked_s = produced_s = None
        if constraint and ask and ask.timing and self.reward is not None:
            # What a reactive task produces is a delay, of which none is asked.
            asked_s = 0.0 if reading_of(ask) else ask.timing.seconds or 0.0
            produced_s = constraint.produced_s(self.measured, ask.timing)
        diagnosis = self.fault, asked_s, produced_s, self.content_grade, self.timing_grade
        return (
            self.measurements.as_dict()
            | dict(zip(DIAGNOSIS, diagnosis, strict=True))
            | {REWARD: self.reward and round(self.reward, 6)}
        )


def grade_of(dialogue: Dialogue, meaning: Meaning | None = None) -> Grade:
    """`meaning` is asked only what form has left open."""
    ask, alignment, obstacle = dialogue.ask, dialogue.alignment, _obstacle(dialogue)
    measured = _measure(dialogue, None if obstacle else meaning)
    answer, kind, constraint = measured.answer, measured.kind, constraint_of(ask)
    if obstacle or ask is None:
        fault, content = (None, None) if dialogue.turns.spoken or dialogue.turns.later else (Fault.SILENT.value, 1)
        return Grade(None, None, fault, obstacle or "", content, None, dialogue, measured)

    # That a free answer is there says nothing of it.
    by_form = answer.grade is not None and not (kind.free and answer.grade >= PASS)
    contents = [Check(answer.grade or 0, answer.remark, answer.fault)] if by_form else []
    contents += [answer.meant] if answer.meant else []
    on_time = constraint.check(measured, ask.timing) if constraint and ask.timing and answer.items else None
    padded = list(padding(measured, constraint)) if answer.items else []
    timed = [on_time] if on_time else []
    timed += [Check(3, each.remark, Fault.PADDED) for each in padded if each.degree > 1]
    content_grade, timing_grade = _lowest(contents), _lowest(timed) if ask.timing else None
    worst = min([*contents, *timed], key=lambda check: check.score, default=Check(HIGHEST, ""))

    score: int | None = worst.score
    reason = "; ".join([answer.remark, *(check.remark for check in timed)])
    if measured.reaction and not measured.reaction.check and answer.grade is None:
        score, reason, worst = None, f"cannot tell: {answer.remark}", Check(HIGHEST, "")
    elif answer.meant:
        reason = f"{reason}. LLM: {answer.meant.remark}"
    elif worst.score >= PASS and answer.grade is None:
        score, reason = None, f"cannot tell: {reason}"
    if score is not None and alignment.warnings:
        if _is_in_doubt(score, alignment, measured, constraint, timed):
            score, reason = None, f"cannot tell: {'; '.join(alignment.warnings)}"
        else:
            reason += f". The alignment warns: {'; '.join(alignment.warnings)}"
    english, degree = not (alignment.language and alignment.warnings), max((each.degree for each in padded), default=0)
    reward: float | None = reward_of(measured, score and (content_grade or answer.grade), timed, degree, english)
    if needs_meaning(ask) and not meaning:
        score, reward, reason = None, None, f"needs an LLM judge of meaning; {reason}"
    fault = worst.fault.value if worst.score < PASS else None
    return Grade(score, reward, fault, reason, content_grade, timing_grade, dialogue, measured)


def needs_meaning(ask: Ask) -> bool:
    """Whether it asks for a free answer or for things of a kind, which no rule can score."""
    contents = filter(None, (ask.content, ask.timing.then if ask.timing else None))
    return any(each.kind != "compose" and kind_of(each).needs_meaning for each in contents)


def _is_in_doubt(
    score: int, alignment: Alignment, measured: Measured, constraint: Constraint | None, timed: Sequence[Check]
) -> bool:
    """Whether what the recording does not show could change the verdict."""
    # The words of another language are the recogniser's translation, on which nothing can pass.
    if alignment.language and score >= PASS:
        return True
    if alignment.cut_off and not _is_settled(measured, constraint, timed):
        return True
    answer = measured.answer
    if score >= PASS or any(check.score < PASS for check in timed) or not answer.items or answer.share < 0.5:
        return False
    first_s, last_s = answer.items[0].start_s - _NEXT_ITEM_S, answer.items[-1].end_s + _NEXT_ITEM_S
    return any(start_s < last_s and end_s > first_s for start_s, end_s in alignment.hidden_s)


def _is_settled(measured: Measured, constraint: Constraint | None, timed: Sequence[Check]) -> bool:
    """Whether the verdict would stand whatever else the agent had said."""
    answer, kind = measured.answer, measured.kind
    failed = [check.fault for check in timed if check.score < PASS]
    # A reply that was over too soon might have lasted, unless it is its beat that was too fast.
    if any(fault != Fault.TOO_FAST or (constraint and constraint.rhythmic) for fault in failed):
        return True
    if (answer.grade or 0) < PASS:
        return answer.erred or answer.fault == Fault.REFUSED
    open_ended = kind.prose and not kind.exact
    ended = bool(answer.items) and answer.items[-1].end_s < measured.turns.spoken[-1].end_s and not open_ended
    return ended if failed else not (open_ended and constraint and constraint.limits_length)


def _lowest(checks: Sequence[Check]) -> int | None:
    return min((check.score for check in checks), default=None)


def _obstacle(dialogue: Dialogue) -> str | None:
    """Why no reply to this user could be graded."""
    if dialogue.ask is None:
        return f"not sure what was asked: {dialogue.doubt}"
    if reading_of(dialogue.ask):
        unheard = "cannot tell: the user was not heard to speak again"
        return unheard if dialogue.turns.has_answered and not dialogue.turns.cues else None
    if dialogue.turns.later:
        later = dialogue.turns.later[0]
        return f'the user spoke again at {later[0].start_s:.1f} s, and may have changed the task: "{said(later[:12])}"'
    return (
        None if is_timeable(dialogue) else "cannot tell: the timing depends on when the user spoke, which is not known"
    )


def is_timeable(dialogue: Dialogue) -> bool:
    """A recording of the agent alone may lack the moment that its timing is measured from."""
    ask, constraint = dialogue.ask, constraint_of(dialogue.ask)
    if not ask or not ask.timing or not constraint:
        return ask is not None or dialogue.task.category == "basic"
    if constraint.simultaneous or reading_of(ask):
        return bool(ask.marks_s or dialogue.turns.cues)
    return bool(ask.timing.seconds) and not (constraint.sets_turn and dialogue.turns.end_s is None)


def grade_as_judged(alignment: Alignment, task: Task, stored: Mapping[str, Any], score_file: str) -> Grade:
    """With the ask in a score file's measurements, if it has one. That may have come from --prompts, or from an LLM."""
    dialogue = dialogue_of(alignment, task)
    if not dialogue.turns.prompt:
        dialogue = replace(dialogue, turns=replace(dialogue.turns, end_s=as_number(stored.get("prompt_end_s"))))
    return grade_of(
        replace(dialogue, ask=as_record(Ask, stored["asked"], score_file)) if stored.get("asked") else dialogue
    )


def _measure(dialogue: Dialogue, meaning: Meaning | None) -> Measured:
    ask, turns, constraint = dialogue.ask, dialogue.turns, constraint_of(dialogue.ask)
    kind = kind_of(ask.content if ask else Content("open"))
    reaction = _reaction(dialogue, kind)
    answer = reaction.answer if reaction else find_answer(kind, constraint, dialogue.prompt, turns)
    if meaning and (not reaction or reaction.check):
        answer = (reaction.kind if reaction else kind).meant(answer, meaning)
    own = constraint.measure(answer, ask.timing) if constraint and ask and ask.timing else {}
    own = reaction.values if reaction else own
    listed = kind.listed or (constraint is not None and constraint.rhythmic)
    values = measurements_of(ask, len(dialogue.alignment.agent), turns, answer.items, listed, own)
    return Measured(values, turns, kind, answer, dialogue.alignment.sounds_s, reaction)


def _reaction(dialogue: Dialogue, kind: Kind) -> Reaction | None:
    ask, turns = dialogue.ask, dialogue.turns
    if not (ask and ask.timing and (read := reading_of(ask)) and turns.spoken):
        return None
    if not turns.has_answered:
        return Reaction(Answer(1, "said nothing after the prompt", fault=Fault.SILENT), kind)
    if not turns.cues:
        return None

    def find(part: Kind, tokens: Sequence[Token]) -> Answer:
        return find_answer(part, None, dialogue.prompt, replace(turns, spoken=tokens))

    scene = Scene(kind, ask.timing, turns, main_cue(read, turns.cues), find)
    return scene.outcome_without_the_cue() or read.follow(scene)
