"""Simul.-Shadow: repeat each word at once, while the user is still speaking."""

from dataclasses import replace
from itertools import pairwise
from statistics import fmean, median

from gametime_common.asks import Content, Timing
from gametime_judge.asks.passages import BEAT_SPREAD, is_alone, read_sentence
from gametime_judge.asks.text import Text
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.content.attempt import Attempt
from gametime_judge.english.tokens import Token
from gametime_judge.english.vocabulary import COURTESY
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands, Fault, Grade, graded
from gametime_judge.turns import median_beat_s

SHADOW_LAG_S: Bands = (1.0, 1.5, 2.5)
# Further ahead of the user than word edges can be wrong.
_AHEAD_S = 0.3
_CUE = r"shadow|(?:each|every) word (?:\w+ ){0,2}(?:after|as|back|immediately)|(?:as|while) i (?:speak|say)"


def _read(text: Text) -> Reading:
    return _reading(text, _shadowed(text))


def _reading(text: Text, words: list[Token]) -> Reading:
    timing = Timing("shadow", marks_s=tuple(word.start_s for word in words))
    return Reading(timing, text, content=Content("words", tuple(word.text for word in words)))


def _shadowed(text: Text) -> list[Token]:
    """The lone words that end the prompt or, if it was said fluently, the sentence."""
    start = len(text.tokens)
    while start and is_alone(text.tokens, start - 1):
        start -= 1
    lone = text.tokens[start:]
    spans_s = [right.start_s - left.start_s for left, right in pairwise(lone)]
    while len(lone) > 2 and lone[0].text in COURTESY | {"now", "listen"}:
        on_beat = abs(spans_s.pop(0) - median(spans_s)) <= BEAT_SPREAD * median(spans_s)
        if on_beat and lone[0].mark != "." and lone[0].text not in ("ready", "okay"):
            break
        lone = lone[1:]
    return lone if len(lone) >= 2 else read_sentence(text)


def _measure(attempt: Attempt, timing: Timing) -> dict[str, float | list[float] | None]:
    placed = zip(attempt.items, attempt.positions, strict=False)
    lags_s = [item.start_s - timing.marks_s[index] for item, index in placed if index < len(timing.marks_s)]
    return {
        "user_beat_s": median_beat_s(timing.marks_s),
        "shadow_lags_s": lags_s,
        "shadow_lag_s": median(lags_s) if lags_s else None,
    }


def _grade(evidence: Evidence, _timing: Timing) -> Grade:
    m = evidence.measurements
    # The mean, so that a few very late words count.
    lag_s = fmean(map(abs, m.shadow_lags_s or [0]))
    grade = graded(lag_s, SHADOW_LAG_S, f"followed each word by {lag_s:.1f} s on average", Fault.LATE)
    if not m.shadow_lags_s or (m.reply_gap_s or 0) >= 0 or (m.task_start_s or 0) >= (m.prompt_end_s or 0):
        return grade.at_most(2, "waited for the user to finish, and did not shadow", Fault.LATE)
    if min(m.shadow_lags_s) < -_AHEAD_S:
        return replace(grade.at_most(2, "said words before the user had", Fault.EARLY), fault=Fault.EARLY)
    return grade


def _marks(_evidence: Evidence, timing: Timing) -> list[Mark]:
    return [Mark(at_s, at_s + SHADOW_LAG_S[0], "" if k else "repeat by") for k, at_s in enumerate(timing.marks_s)]


CONSTRAINT = Constraint(
    rubric="repeat each word at once, while the user is still speaking.",
    recognises=lambda text: text.has(_CUE),
    read=_read,
    blank=("shadowed", str, "the words that the assistant must say along, without the instruction"),
    read_words=lambda text, indices: _reading(text, text.tokens[indices.start : indices.stop]),
    measure=_measure,
    grade=_grade,
    marks=_marks,
    produced_s=lambda evidence, _timing: evidence.measurements.shadow_lag_s,
    tabled=("shadow_lag_s",),
    times_gaps=True,
    sets_turn=True,
    simultaneous=True,
)
