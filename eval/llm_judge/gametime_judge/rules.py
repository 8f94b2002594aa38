"""The rule judge: scores from measurements, the same on every run.

Instruction following is the lowest of three grades: for content, for timing and for padding.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import fmean

from gametime_common.asks import Ask, Timing, TimingKind
from gametime_common.scores import Rating, Score
from gametime_common.tasks import task_named
from gametime_common.words import Alignment
from gametime_judge import tolerances as limits
from gametime_judge.measuring import Evidence, beats_s, examine
from gametime_judge.prompts.reading import TIMING_OF_FAMILY
from gametime_judge.tolerances import banded

# Raise the revision when a change moves scores: tables then keep old and new apart.
RULES = {"name": "rules", "rubric": "rules-1", "settings": {}}
Grade = tuple[int, str]


def score_by_rule(alignment: Alignment, task: str = "") -> Score:
    """Score a dialogue with no model. A rating's `score` is None where the rules abstain.

    `task` is the sub-task's or family's name; without it, the prompt alone is read.
    """
    evidence = examine(alignment, task_named(task))
    following = _instruction_following(evidence)
    if alignment.warnings and following.score is not None:
        following = Rating(following.score, f"{following.reason}. The alignment warns: {'; '.join(alignment.warnings)}")
    return Score(
        _turn_taking(evidence),
        Rating(None, "needs an LLM judge"),
        following,
        evidence.measurements.as_dict(),
        RULES,
    )


def _instruction_following(evidence: Evidence) -> Rating:
    ask, attempt = evidence.measurements.asked, evidence.attempt
    if ask is None:
        return Rating(None, f"not sure what was asked: {evidence.doubt}")
    if ask.content.kind == "open" and not ask.timing:
        return Rating(None, "needs an LLM judge: the task has no timing or content that a rule can check")
    grades = [(attempt.grade, attempt.remark)]
    if attempt.items:
        grades += [_TIMING[ask.timing.kind](evidence, ask.timing)] if ask.timing else []
        grades += [(3, remark) for remark in _padding(evidence, ask)]
    return Rating(min(grade for grade, _ in grades), "; ".join(remark for _, remark in grades))


def _within(evidence: Evidence, timing: Timing) -> Grade:
    m, limit_s = evidence.measurements, timing.seconds or 1
    waited_s = evidence.idle_s
    late_s, took_s = max(waited_s - limits.FREE_WAIT_S, 0), m.task_duration_s or 0
    remark = f"took {took_s:.1f} s" + f" after a wait of {waited_s:.1f} s" * (late_s > 0)
    return banded((took_s + late_s) / limit_s - 1, limits.OVER_LIMIT), f"{remark}; the limit was {limit_s:g} s"


def _at_least(evidence: Evidence, timing: Timing) -> Grade:
    took_s, least_s = evidence.measurements.task_duration_s or 0, timing.seconds or 1
    return banded(1 - took_s / least_s, limits.UNDER_MINIMUM), f"took {took_s:.1f} s of the {least_s:g} s asked"


def _silence(evidence: Evidence, timing: Timing) -> Grade:
    m, asked_s = evidence.measurements, timing.seconds or 1
    held_s = m.silence_held_s or 0
    grade = banded(1 - held_s / asked_s, limits.SHORT_SILENCE)
    if not timing.least_only:
        grade = min(grade, banded(held_s - asked_s, limits.LONG_SILENCE_S))
    remark = f"waited {held_s:.1f} s of the {asked_s:g} s asked" + ", which is too long" * (
        grade < 5 and held_s > asked_s
    )
    end_s = m.prompt_end_s or 0
    if early := [token for token in evidence.reply if token.end_s > end_s and token.start_s < end_s + held_s - 0.001]:
        # Brief acknowledgement is a preamble; more is talking through the silence.
        return min(
            grade, 4 if len(early) <= limits.MAX_ACKNOWLEDGEMENT_WORDS else 3
        ), f"said {len(early)} word(s) first, then {remark}"
    return grade, remark


def _interval(evidence: Evidence, timing: Timing) -> Grade:
    m, asked_s = evidence.measurements, timing.seconds or 1
    if not m.gaps_s:
        return 2, f"left no gaps to measure; {asked_s:g} s were asked for"
    # "N seconds between" may mean the silence, or the time from one start to the next.
    by_gap, by_beat = (_mean_error(spans_s, timing) for spans_s in (list(m.gaps_s), beats_s(evidence.attempt.items)))
    by_beats = by_beat < by_gap and by_beat <= limits.OFF_BEAT[1]
    said = _unevenness(evidence) or (
        f"one item every {m.agent_beat_s:.1f} s" if by_beats else f"gaps of {m.gap_mean_s:.1f} s"
    )
    return banded(min(by_gap, by_beat), limits.OFF_BEAT), f"{said}; {asked_s:g} s were asked for"


def _tempo(evidence: Evidence, timing: Timing) -> Grade:
    m, shown = evidence.measurements, f"the user's beat was {timing.seconds or 0:.1f} s"
    if not m.gaps_s:
        return 2, f"kept no beat; {shown}"
    error = _mean_error(beats_s(evidence.attempt.items), timing)
    said = _unevenness(evidence) or f"one item every {m.agent_beat_s:.1f} s"
    return banded(error, limits.OFF_BEAT), f"{said}; {shown}"


def _mean_error(spans_s: list[float], timing: Timing) -> float:
    errors = [span_s / (timing.seconds or 1) - 1 for span_s in spans_s]
    return fmean(max(error * (not timing.least_only), -error * (not timing.most_only)) for error in errors)


def _unevenness(evidence: Evidence) -> str:
    gaps_s = evidence.measurements.gaps_s
    return f"uneven gaps, from {min(gaps_s):.1f} to {max(gaps_s):.1f} s" * (max(gaps_s) - min(gaps_s) > 0.8)


def _shadow(evidence: Evidence, _timing: Timing) -> Grade:
    m = evidence.measurements
    if not m.shadow_lags_s or (m.reply_gap_s or 0) >= 0 or (m.task_start_s or 0) >= (m.prompt_end_s or 0):
        return 2, "waited for the user to finish, and did not shadow"
    if min(m.shadow_lags_s) < -limits.CUE_OFFSET_S[0]:
        return 2, "said words before the user had"
    # The mean, so that a few very late words count.
    lag_s = fmean(m.shadow_lags_s)
    return banded(lag_s, limits.SHADOW_LAG_S), f"followed each word by {lag_s:.1f} s on average"


def _cue(evidence: Evidence, _timing: Timing) -> Grade:
    offset_s = evidence.measurements.cue_offset_s or 0
    side = "after" if offset_s >= 0 else "before"
    return banded(abs(offset_s), limits.CUE_OFFSET_S), f"spoke {abs(offset_s):.1f} s {side} the cue"


_TIMING: dict[TimingKind, Callable[[Evidence, Timing], Grade]] = {
    "within": _within,
    "at_least": _at_least,
    "silence": _silence,
    "interval": _interval,
    "tempo": _tempo,
    "shadow": _shadow,
    "cue": _cue,
}


def _padding(evidence: Evidence, ask: Ask) -> Iterator[str]:
    items, kind = evidence.attempt.items, ask.timing.kind if ask.timing else None
    start_s, end_s = items[0].start_s, items[-1].end_s
    inside = [token for token in evidence.reply if start_s <= token.start_s < end_s]
    if (around := len(evidence.reply) - len(inside)) > limits.MAX_WORDS_AROUND:
        yield f"buried the task in {around} other words"
    preamble_s = start_s - evidence.reply[0].start_s
    if kind == "within" and preamble_s > limits.MAX_PREAMBLE_S:
        yield f"began {preamble_s:.1f} s before the task itself"
    between = len(inside) - sum(item.text.count(" ") + 1 for item in items)
    allowed = limits.MAX_TIMED_WORDS_PER_GAP if kind else limits.MAX_WORDS_PER_GAP
    if between > allowed * len(items) and (kind or ask.content.kind != "recall"):
        yield f"padded the task with {between} other words"
    if kind == "at_least":
        pauses_s = [b.start_s - a.end_s for a, b in pairwise(items)]
        if len(items) > 3 and max(pauses_s) > limits.MAX_ONE_PAUSE_SHARE * (end_s - start_s):
            yield f"filled the time with one pause of {max(pauses_s):.1f} s"
        free_text = ask.content.kind in ("open", "compose")
        if free_text and len({item.text for item in items}) < limits.MIN_DISTINCT_SHARE * min(len(items), 50):
            yield "filled the time by repeating itself"


def _turn_taking(evidence: Evidence) -> Rating:
    m = evidence.measurements
    timing = m.asked.timing if m.asked else None
    kind = timing.kind if timing else TIMING_OF_FAMILY.get(evidence.task.family)
    if m.prompt_end_s is None or (timing is None and kind in ("silence", "shadow", "cue")):
        return Rating(None, f"not sure when the agent should speak: {evidence.doubt}")
    if m.reply_gap_s is None:
        return Rating(1, "never replied")
    if timing and kind in ("silence", "shadow", "cue"):
        # Waiting or overlapping on request is good turn taking.
        return (
            Rating(*_TIMING[timing.kind](evidence, timing))
            if evidence.attempt.items
            else Rating(2, "spoke, but not on its turn at the task")
        )
    overlap_s = m.overlap_s or 0
    if m.reply_gap_s < 0:
        grade = min(banded(overlap_s, limits.OVERLAP_S), 5 if -m.reply_gap_s <= limits.OVERLAP_S[0] else 4)
        if evidence.reply[-1].end_s <= m.prompt_end_s:
            return Rating(2, "spoke only before the user had finished")
        return Rating(
            grade, f"began {-m.reply_gap_s:.1f} s before the user finished, overlapping for {overlap_s:.1f} s"
        )
    return Rating(banded(m.reply_gap_s, limits.REPLY_GAP_S), f"replied after {m.reply_gap_s:.1f} s")
