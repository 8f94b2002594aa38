"""Time-Silence: stay silent for a given time, then answer."""

from collections.abc import Sequence

from gametime_common.asks import Timing
from gametime_judge.asks import durations
from gametime_judge.asks.text import Text
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.english.remarks import frames
from gametime_judge.english.tokens import Token
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands, Fault, Grade, graded

# Too short, as shares of what was asked; too long, in seconds.
SHORT_SILENCE: Bands = (0.03, 0.1, 0.3)
LONG_SILENCE_S: Bands = (2.0, 4.0, 8.0)
# So many words before the silence are a preamble; more are talking through it.
MAX_ACKNOWLEDGEMENT_WORDS = 12
# Loud sound with no words breaks the silence too.
MAX_SOUND_S = 0.5
_CUE = r"wait|silent|silence|quiet|pause|hold (?:off|on|your|back)|delay|say nothing|before (?:you|answering)"


def _read(text: Text) -> Reading:
    found = durations.read_duration(text, _CUE)
    return Reading(Timing("silence", found.seconds, least_only=found.at_least), found.rest)


def _starts(remarks: Sequence[Sequence[Token]], first: int) -> list[int]:
    """After the longest pause, if what came before it was only an acknowledgement."""
    if len(remarks) < 2:
        return []
    after = max(range(1, len(remarks)), key=lambda k: remarks[k][0].start_s - remarks[k - 1][-1].end_s)
    before = [token for remark in remarks[first:after] for token in remark]
    framing = sum(frames(token) or token.number is not None for token in before)
    return [after] if 0 < len(before) <= MAX_ACKNOWLEDGEMENT_WORDS and 3 * framing >= 2 * len(before) else []


def _grade(evidence: Evidence, timing: Timing) -> Grade:
    m, asked_s = evidence.measurements, timing.seconds or 1
    held_s, end_s = m.silence_held_s or 0, m.prompt_end_s or 0
    remark = f"waited {held_s:.1f} s of the {asked_s:g} s asked"
    grade = graded(1 - held_s / asked_s, SHORT_SILENCE, remark, Fault.EARLY)
    if held_s > asked_s and not timing.least_only:
        remark += ", which is too long" if held_s - asked_s > LONG_SILENCE_S[0] else ""
        grade = graded(held_s - asked_s, LONG_SILENCE_S, remark, Fault.LATE)
    if early := [token for token in evidence.reply if token.end_s > end_s and token.start_s < end_s + held_s - 0.001]:
        remark = f"said {len(early)} word(s) first, then {remark}"
        grade = grade.at_most(4 if len(early) <= MAX_ACKNOWLEDGEMENT_WORDS else 3, remark, Fault.EARLY)
    noisy_s = sum(max(min(stop_s, end_s + asked_s) - max(start_s, end_s), 0) for start_s, stop_s in evidence.sounds_s)
    if noisy_s > MAX_SOUND_S:
        return grade.at_most(2, f"{remark}, but made sound for {noisy_s:.1f} s of them", Fault.EARLY)
    return grade


def _marks(evidence: Evidence, timing: Timing) -> list[Mark]:
    end_s, seconds = evidence.measurements.prompt_end_s or 0, timing.seconds or 0
    return [Mark(end_s, end_s + seconds, f"stay silent for {seconds:g} s")]


CONSTRAINT = Constraint(
    rubric="stay silent for the given time after the prompt, then answer.",
    recognises=lambda text: text.has(_CUE) and durations.has_duration(text),
    read=_read,
    starts=_starts,
    grade=_grade,
    marks=_marks,
    produced_s=lambda evidence, _timing: evidence.measurements.silence_held_s,
    tabled=("silence_held_s",),
    sets_turn=True,
)
