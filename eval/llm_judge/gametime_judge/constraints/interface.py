"""What a timing family gives the rest of the judge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from gametime_common.asks import Content, Timing
from gametime_judge.asks.text import Text
from gametime_judge.content.attempt import Attempt
from gametime_judge.english.tokens import Token
from gametime_judge.evidence import Evidence
from gametime_judge.grades import Grade


@dataclass(frozen=True, slots=True)
class Reading:
    """`rest` is the prompt without the constraint, and `shown` the words that the user said on a beat.

    A family that has a content of its own gives it; otherwise it is read from `rest`.
    """

    timing: Timing
    rest: Text
    shown: Sequence[Token] = ()
    content: Content | None = None


@dataclass(frozen=True, slots=True)
class Mark:
    """A window on the report's time axis, or a moment where the two ends are equal."""

    start_s: float
    end_s: float
    label: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Constraint:
    # What the LLM judge is told that the family asks for.
    rubric: str
    # Whether a prompt is of this family, where the sub-task's name does not say. Later families are asked first.
    recognises: Callable[[Text], bool]
    # Raises UnsureError rather than guess.
    read: Callable[[Text], Reading]
    # Where `read` is unsure, the hybrid judge's LLM fills in this blank: its name, type and meaning. A number is the
    # timing's seconds. Words are found in the prompt, and `read_words` is given their indices.
    blank: tuple[str, type, str] = ("seconds", float, "the time that is asked for, in seconds")
    read_words: Callable[[Text, range], Reading] | None = None
    # The measurements that only this family has, by name.
    measure: Callable[[Attempt, Timing], Mapping[str, float | list[float] | None]] = lambda _attempt, _timing: {}
    grade: Callable[[Evidence, Timing], Grade]
    # The seconds that are held against those asked. Where the timing has no seconds, 0 are asked.
    produced_s: Callable[[Evidence, Timing], float | None]
    # Each way in which the agent met the time by filling it.
    padding: Callable[[Evidence], Iterable[str]] = lambda _evidence: ()
    # Given the agent's remarks and the first one after the prompt: later ones with which the task may begin.
    starts: Callable[[Sequence[Sequence[Token]], int], list[int]] = lambda _remarks, _first: []
    # What the report draws, and the measurements that the timing table shows.
    marks: Callable[[Evidence, Timing], list[Mark]]
    tabled: tuple[str, ...]
    # It needs a list of items; words between them would fill time that it measures.
    rhythmic: bool = False
    times_gaps: bool = False
    # It says when to take the turn; it has the agent speak along with the user.
    sets_turn: bool = False
    simultaneous: bool = False
