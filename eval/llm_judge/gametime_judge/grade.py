"""The one result for a dialogue. The score, the reward, the fault and the report's marks are views of it.

The score is the lowest grade of all that is checked: each step's content, its limits, and padding.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from gametime_common.asks import Ask, Content, Step, as_stored
from gametime_common.files.scores import HIGHEST, Rating
from gametime_common.words import Alignment
from gametime_judge.checking import RHYTHMS, Checked, Mark, checked, marks_of
from gametime_judge.content.answer import FIXED, Answer, Meaning
from gametime_judge.content.reply import Listener, needs_meaning, shared_out
from gametime_judge.dialogue import Dialogue
from gametime_judge.english.tokens import Speech, said
from gametime_judge.events import events_at, turns_taken
from gametime_judge.families import is_reactive, limits_of
from gametime_judge.findings import PASS, Fault, Finding
from gametime_judge.measurements import Measurements, measurements_of
from gametime_judge.measures import Performance
from gametime_judge.padding import padding
from gametime_judge.reactions import Scene, reacted
from gametime_judge.reward import reward_of
from gametime_judge.turn_taking import is_on_request, speaks_along, turn_taking

# What a score file keeps beside the measurements.
DIAGNOSIS = ("fault", "asked_s", "produced_s", "content_grade", "timing_grade")
REWARD, MARKS, EVENTS, USER_TURNS, PROMPT = "reward", "marks", "events", "user_turns", "prompt"
CHECKS = "checks"
# What is left of the reward for an answer in another language.
FOREIGN_SHARE = 0.2
# An item that is missing at either end of the answer would have been this near.
_NEXT_ITEM_S = 1.0


@dataclass(frozen=True)
class Grade:
    """`score` is for instruction following, 1 to 5, and None if the item is unrated; `reason` says why.

    `reward` is 0 to 1, and None where no reply to this prompt could be graded. `fault` is what went wrong, and None
    for a pass. `content_grade` is None where that cannot be told, and `timing_grade` where there is nothing to time.
    """

    score: int | None
    reward: float | None
    fault: str | None
    reason: str
    content_grade: int | None
    timing_grade: int | None
    dialogue: Dialogue = field(repr=False, compare=False)
    measurements: Measurements = field(repr=False, compare=False)
    steps: Sequence[Performance] = field(repr=False, compare=False)
    # Those of each step.
    checks: Sequence[Sequence[Checked]] = field(repr=False, compare=False, default=((),))

    @property
    def turn_taking(self) -> Rating:
        return turn_taking(self.dialogue, self.measurements, self.checks[0])

    def marks(self) -> Iterator[Mark]:
        """What the report draws: the user's words that time the answer, and each step with what was asked of it."""
        ask = self.dialogue.ask
        moments_s = [order[-1].end_s for order in self.dialogue.orders[:1]] or list(ask.marks_s if ask else ())
        label = "user's beat" if moments_s[1:] else "cue"
        yield from (Mark(at_s, at_s, "" if k else label) for k, at_s in enumerate(moments_s))
        for number, (done, checks) in enumerate(zip(self.steps, self.checks, strict=False), 1):
            if self.steps[1:] and done.items:
                yield Mark(done.items[0].start_s, done.items[0].start_s, f"step {number}")
            if not done.items and done.from_s is not None:
                # Nothing could be measured, and the picture still shows what was asked.
                asked = [limit for limit in limits_of(done.step) if limit.is_asked]
                yield from marks_of(asked[0], [done.from_s]) if asked else ()
            # A family's two bounds on one measure are one window. With stated checks, each limit has its own.
            main = {
                (each.limit.measure, done.step.checks and each.limit): each for each in reversed(checks) if each.is_main
            }
            for each in main.values():
                yield from marks_of(each.limit, [span.from_s for span in each.spans])

    def stored(self) -> dict[str, Any]:
        """A score file's `measurements`. The seconds asked and produced are those of the first timed step."""
        ask, firsts = self.dialogue.ask, (limit for done in self.steps for limit in limits_of(done.step)[:1])
        asked_s = produced_s = None
        if first := next((limit for limit in firsts if limit.is_in_seconds or self.dialogue.orders), None):
            taken_s = next((each.mean for each in chain(*self.checks) if each.limit == first), None)
            asked_s, produced_s = first.value, getattr(self.measurements, "change_delay_s", taken_s)
        timed = {
            f"step {number} {each.limit.measure}": (each.limit.value, each.mean)
            for number, checks in enumerate(self.checks, 1)
            for each in reversed(checks)
            if each.limit.is_asked and each.spans and each.limit.is_in_seconds
        }
        diagnosis = self.fault, asked_s, produced_s, self.content_grade, self.timing_grade
        turns = turns_taken(self.dialogue.alignment)
        return {
            **vars(self.measurements),
            "asked": ask and as_stored(ask),
            **dict(zip(DIAGNOSIS, diagnosis, strict=True)),
            REWARD: self.reward and round(self.reward, 6),
            MARKS: [[round(mark.start_s, 3), round(mark.end_s, 3), mark.label] for mark in self.marks()],
            EVENTS: list(map(list, events_at(turns, self.dialogue.alignment))),
            USER_TURNS: len(turns),
            CHECKS: [(name, *times_s) for name, times_s in timed.items()],
            PROMPT: self.dialogue.text,
        }


def is_for_meaning(ask: Ask) -> bool:
    """Whether it asks for a free answer or for things of a kind, which no rule can score."""
    contents = [step.content for step in ask.every_step] + [ask.timing.then if ask.timing else None]
    return any(map(needs_meaning, filter(None, contents)))


def grade_of(dialogue: Dialogue, meaning: Meaning | None = None) -> Grade:
    """`meaning` is asked only what form has left open."""
    ask, turns, alignment, obstacle = dialogue.ask, dialogue.turns, dialogue.alignment, _obstacle(dialogue)
    asked = ask.every_step if ask else (Step(Content("open")),)
    parts = shared_out([step.content for step in asked], turns.spoken)
    steps = _performed(dialogue, asked, parts, None if obstacle else meaning)
    measured = measurements_of(dialogue, steps)
    if obstacle or ask is None:
        fault, content = (None, None) if turns.spoken or turns.later else (Fault.SILENT.value, 1)
        return Grade(None, None, fault, obstacle, content, None, dialogue, measured, steps)

    checks = list(map(checked, steps))
    padded = [each for done, part in zip(steps, parts, strict=True) if done.items for each in padding(done, part)]
    others = [done.lapse for done in steps if done.lapse] + (_said_beside(steps) if ask.only else [])
    others += [Finding(3, each.remark, Fault.PADDED) for each in padded if each.degree > 1]
    timed = [each.finding for of_a_step in checks for each in of_a_step] + others
    contents = [Finding(a.grade, a.remark, a.fault) for a in (done.answer for done in steps) if a.grade]
    is_whole = len(contents) == len(steps)
    score = _lowest([*contents, *timed], is_whole)
    content = _lowest(contents, is_whole)
    limited = [done for done in steps if limits_of(done.step)]
    timing = _lowest(timed, is_whole=all(done.items for done in limited)) if limited else None
    worst = min([*contents, *timed], key=lambda finding: finding.score, default=None)
    fault, reason = worst.fault.value if worst and worst.score < PASS else None, _reason(steps, checks, others)

    warnings, is_foreign = "; ".join(alignment.warnings), bool(alignment.language and alignment.warnings)
    is_open = score and warnings and _is_in_doubt(score, alignment, steps[-1], timed)
    checked_content = content if score and not (is_open or is_foreign) else None
    reward = reward_of(steps, measured, checked_content, timed, max((each.degree for each in padded), default=0))
    result = Grade(
        score,
        reward * FOREIGN_SHARE if is_foreign else reward,
        fault,
        reason,
        content,
        timing,
        dialogue,
        measured,
        steps,
        checks,
    )
    if is_for_meaning(ask) and not meaning:
        return replace(result, score=None, reward=None, reason=f"needs an LLM judge of meaning; {reason}")
    if is_open or not score:
        return replace(result, score=None, reason=f"cannot tell: {warnings if is_open else reason}")
    return replace(result, reason=f"{reason}. The alignment warns: {warnings}") if warnings else result


def _lowest(findings: Sequence[Finding], is_whole: bool) -> int | None:
    """The lowest grade. Unless all was checked, it stands only if it is a fail."""
    lowest = min((finding.score for finding in findings), default=None)
    return lowest if is_whole or (lowest or PASS) < PASS else None


def _performed(
    dialogue: Dialogue, asked: Sequence[Step], parts: Sequence[Speech], meaning: Meaning | None
) -> list[Performance]:
    """Each step's answer in its part of the reply. A step counts from its anchor, or from the end of the last one."""
    turns, from_s, steps = dialogue.turns, dialogue.turns.end_s, []
    for step, part, anchor_s in zip(asked, parts, dialogue.anchors_s or [None], strict=True):
        listener = Listener(dialogue.prompt, meaning, speaks_along(step))
        from_s = from_s if anchor_s is None else anchor_s
        if step.timing and dialogue.orders and turns.has_answered:
            unanswered = Performance(step, Answer(None, ""), turns, from_s)
            return [reacted(Scene(unanswered, step.timing, dialogue.orders, listener))]
        if is_reactive(step.timing) and part and not turns.has_answered:
            answer = Answer(1, "said nothing after the prompt", fault=Fault.SILENT)
        elif turns.spoken and not part:
            answer = Answer(1, "left it out")
        else:
            waits = is_on_request(step) and not listener.along
            answer = listener.answer(step.content, part, 0 if listener.along else from_s or 0, waits)
        steps.append(Performance(step, answer, turns, from_s, dialogue.alignment.sounds_s))
        from_s = answer.items[-1].end_s if answer.items else from_s
    return steps


def _said_beside(steps: Sequence[Performance]) -> list[Finding]:
    """For an ask that allows nothing but its steps."""
    items = [item for done in steps for item in done.items]
    others = [t for t in steps[0].turns.spoken if not any(i.start_s <= t.start_s < i.end_s or i == t for i in items)]
    remark = f'also said "{said(others[:12])}", where nothing else was allowed'
    return [Finding(3, remark, Fault.PADDED, len(others))] if others and items else []


def _reason(steps: Sequence[Performance], checks: Sequence[Sequence[Checked]], others: Sequence[Finding]) -> str:
    """Each step's content, and its worst finding on each measure that was asked for or that fell short."""
    remarks = []
    for number, (done, of_the_step) in enumerate(zip(steps, checks, strict=True), 1):
        told = (each for each in of_the_step if each.finding.score < HIGHEST or each.is_main)
        by_measure: dict[str, str] = {}
        for each in sorted(told, key=lambda each: each.finding.score):
            by_measure.setdefault(each.limit.measure, each.finding.remark)
        remarks += [f"step {number}: {done.answer.remark}" if steps[1:] else done.answer.remark, *by_measure.values()]
    return "; ".join(filter(None, [*remarks, *(finding.remark for finding in others)]))


def _is_in_doubt(score: int, alignment: Alignment, last: Performance, timed: Sequence[Finding]) -> bool:
    """Whether what the recording does not show could change the verdict."""
    # The words of another language are the recogniser's translation, on which nothing can pass.
    if alignment.language and score >= PASS:
        return True
    if alignment.cut_off and not _is_settled(last, timed):
        return True
    if score >= PASS or any(each.score < PASS for each in timed) or not last.items or last.answer.share < 0.5:
        return False
    first_s, last_s = last.items[0].start_s - _NEXT_ITEM_S, last.items[-1].end_s + _NEXT_ITEM_S
    return any(start_s < last_s and end_s > first_s for start_s, end_s in alignment.hidden_s)


def _is_settled(last: Performance, timed: Sequence[Finding]) -> bool:
    """Whether the verdict on a reply that was cut off would stand, whatever else the agent had said."""
    answer, limits = last.answer, limits_of(last.step)
    faults = {finding.fault for finding in timed if finding.score < PASS}
    # A reply that was over too soon might have lasted, unless it is its beat that was too fast.
    if faults - {Fault.TOO_FAST} or (faults and any(limit.measure in RHYTHMS for limit in limits)):
        return True
    if answer.grade is None or answer.has_failed:
        return answer.erred or answer.fault == Fault.REFUSED
    if last.step.content.kind in (*FIXED, "recall", "move"):
        return not faults or answer.items[-1].end_s < last.turns.spoken[-1].end_s
    has_a_longest = any(each.measure in ("finish", "duration", "words") and each.bound != "min" for each in limits)
    return not faults and not has_a_longest


def _obstacle(dialogue: Dialogue) -> str:
    """Why no reply to this user could be graded, or nothing."""
    ask, turns = dialogue.ask, dialogue.turns
    if ask is None:
        return f"not sure what was asked: {dialogue.unread}"
    if ask.content and ask.timing and is_reactive(ask.timing):
        if ask.timing.then and ask.content.kind not in FIXED and ask.timing.then.kind not in FIXED:
            return "cannot tell: neither task has fixed items, so form does not show where the new one begins"
        return "cannot tell: the user was not heard to speak again" if turns.has_answered and not turns.cues else ""
    if turns.later:
        later = turns.later[0]
        return f'the user spoke again at {later[0].start_s:.1f} s, and may have changed the task: "{said(later[:12])}"'
    return "" if is_timeable(dialogue) else "cannot tell: the timing depends on when the user spoke, which is not known"


def is_timeable(dialogue: Dialogue) -> bool:
    """A recording of the agent alone may lack the moment, or the speech, that its timing is measured from."""
    ask, turns = dialogue.ask, dialogue.turns
    if ask is None:
        return dialogue.task.category == "basic"
    if ask.timing and is_reactive(ask.timing):
        return bool(turns.cues)
    for step, anchor_s in zip(ask.every_step, dialogue.anchors_s, strict=True):
        lacks_its_word = speaks_along(step) and anchor_s is None and not ask.marks_s
        lacks_its_beat = step.timing is not None and not speaks_along(step) and not step.timing.seconds
        if lacks_its_word or lacks_its_beat or (not turns.prompt and any(c.measure == "pace" for c in step.checks)):
            return False
    return turns.end_s is not None or not is_on_request(ask.every_step[0]) or speaks_along(ask.every_step[0])
