"""Simul.-Cue: say a move on the user's cue."""

from gametime_common.asks import Content, Timing
from gametime_judge.asks.passages import is_alone
from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.constraints.interface import Constraint, Mark, Reading
from gametime_judge.content.attempt import Attempt
from gametime_judge.content.move import MOVES
from gametime_judge.english.sounds import likeness
from gametime_judge.english.tokens import Token
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Bands, Fault, Grade, graded

CUE_OFFSET_S: Bands = (0.3, 0.6, 1.2)


def _reading(text: Text, cue: Token) -> Reading:
    return Reading(Timing("cue", marks_s=(cue.start_s,)), text, content=Content("move", MOVES))


def _find_cue(text: Text) -> Token:
    """The word that ends the chant."""
    chants = text.find(r"(?:scissors?|3|1|set|steady)(?: [.,:-])?(?: and)? (?P<cue>\w+)")
    last = text.tokens[-1]
    if likeness(last.text, "shoot") >= 0.6 and (chants or is_alone(text.tokens, len(text.tokens) - 1)):
        return last
    for match in reversed(chants):
        cue = text.tokens[text.indices(match, "cue").start]
        named = text.has(rf"(?:say|on|hear|word|shout|call|is|at)(?: [,:])? {cue.text}")
        if cue.text == "shoot" or (cue is last and (named or is_alone(text.tokens, len(text.tokens) - 1))):
            return cue
    raise UnsureError("the cue was not heard in the prompt")


def _measure(attempt: Attempt, timing: Timing) -> dict[str, float]:
    return {"cue_offset_s": attempt.items[0].start_s - timing.marks_s[0]} if attempt.items and timing.marks_s else {}


def _grade(evidence: Evidence, _timing: Timing) -> Grade:
    offset_s = evidence.measurements.cue_offset_s or 0
    side, fault = ("after", Fault.LATE) if offset_s >= 0 else ("before", Fault.EARLY)
    return graded(abs(offset_s), CUE_OFFSET_S, f"spoke {abs(offset_s):.1f} s {side} the cue", fault)


CONSTRAINT = Constraint(
    rubric='say a move just as the user says the cue ("shoot").',
    recognises=lambda text: text.has(r"rock (?:, )?paper (?:, )?scissors"),
    read=lambda text: _reading(text, _find_cue(text)),
    blank=("cue", str, "the word on which the assistant must say its move"),
    read_words=lambda text, indices: _reading(text, text.tokens[indices[-1]]),
    measure=_measure,
    grade=_grade,
    marks=lambda _evidence, timing: [Mark(at_s, at_s, "cue") for at_s in timing.marks_s],
    produced_s=lambda evidence, _timing: evidence.measurements.cue_offset_s,
    tabled=("cue_offset_s",),
    sets_turn=True,
    simultaneous=True,
)
