"""What a prompt asks for: steps, each some content with checks on it. The docstrings go into the JSON Schema."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from gametime_common.tasks import OWN_TASKS, SUB_TASKS_OF_CONTENT, TIMING_OF_FAMILY

if TYPE_CHECKING:
    ContentKind = str
    TimingKind = str
else:
    ContentKind, TimingKind = Literal[*SUB_TASKS_OF_CONTENT], Literal[*TIMING_OF_FAMILY.values()]

Measure = Literal["wait", "duration", "gap", "beat", "pace", "words"]
Anchor = Literal["answer", "cue"]
COUGH = "[cough]"
# Room for the soft edges of two cues.
_BETWEEN_CUES_S = 0.3


def _key(field_name: str) -> str:
    """Python cannot name a field `with`."""
    return field_name.removesuffix("_")


# People write asks by hand, and a misspelled key must not be passed over.
STRICT = {"extra": "forbid", "coerce_numbers_to_str": True, "allow_inf_nan": False, "alias_generator": _key}


@dataclass(frozen=True)
class Content:
    """What to say.

    numbers, letters, words, sentence: exactly `items`, in order. compose: a sentence that uses `items`.
    recall: `count` different things, which start with `initial` or rhyme with `rhyme` where that is asked. Then
    `of_a_kind` says that not any word will do, as in "animals that start with B".
    move: one of `items`. open: anything; only an LLM can rate it.
    `given` are the items with which the user began. The agent may go on from them, or start again.
    """

    __pydantic_config__ = STRICT

    kind: ContentKind
    items: tuple[str, ...] = ()
    count: int | None = None
    initial: str | None = None
    rhyme: str | None = None
    given: tuple[str, ...] = ()
    of_a_kind: bool = False


@dataclass(frozen=True)
class Timing:
    """When to say it.

    `seconds` is the limit, the silence, the gap or the user's beat. `marks_s` are the onsets of the user's
    beats, of the words to shadow, or of the cue. `least_only` makes an interval or a silence a minimum, and
    `most_only` an interval or a rough time a maximum. `near` makes a time for the whole task one to hit, not a bound.

    In a reactive task, `first_gap_s` is the gap with which the agent is to begin. A new tempo is a gap of `seconds`, or
    the `change` faster or slower. A switch is to the content `then`, or is the `change` backwards, which ends at the
    last item of `then` if that is given. With `least_only`, any three items of `then` in a row will do.
    """

    __pydantic_config__ = STRICT

    kind: TimingKind
    seconds: float | None = None
    marks_s: tuple[float, ...] = ()
    least_only: bool = False
    most_only: bool = False
    near: bool = False
    first_gap_s: float | None = None
    change: Literal["faster", "slower", "backwards"] | None = None
    then: Content | None = None


@dataclass(frozen=True)
class Check:
    """A measure of a step, with `about`, or with one or both of `min` and `max`.

    wait: seconds from where the step counts to its first word. duration: from its first word to the end of its last.
    gap: the silences between its items. beat: the times from one item's start to the next.
    pace: its rate of speech, as a multiple of the user's. words: how many words it has.
    """

    __pydantic_config__ = STRICT

    measure: Measure
    min: float | None = None
    max: float | None = None
    about: float | None = None


@dataclass(frozen=True)
class UserWord:
    """A word of the prompt's text. `nth` counts that word from 1; by default it is the last."""

    __pydantic_config__ = STRICT

    word: str
    nth: int | None = None


@dataclass(frozen=True)
class Step:
    """Some content, and the checks on it. `timing` is the short way to give one family's checks.

    It counts from the end of the word `after`, or from the start of the word `with`. With neither, it counts from the
    end of the step before it, or of the prompt.
    """

    __pydantic_config__ = STRICT

    content: Content
    timing: Timing | None = None
    checks: tuple[Check, ...] = ()
    after: UserWord | None = None
    with_: UserWord | None = None


@dataclass(frozen=True)
class Ask:
    """The keys of one step, or `steps` in order. With `only`, the agent may say nothing else."""

    __pydantic_config__ = STRICT

    content: Content | None = None
    timing: Timing | None = None
    checks: tuple[Check, ...] = ()
    after: UserWord | None = None
    with_: UserWord | None = None
    steps: tuple[Step, ...] = ()
    only: bool = False

    @property
    def every_step(self) -> tuple[Step, ...]:
        return (Step(self.content, self.timing, self.checks, self.after, self.with_),) if self.content else self.steps

    @property
    def is_a_family(self) -> bool:
        """Whether it is one of the named families, basic or timed, and states no checks or steps of its own."""
        return self.content is not None and not (self.checks or self.after or self.with_ or self.only)

    def at(self, marks_s: Sequence[float]) -> "Ask":
        timing = self.timing and replace(self.timing, marks_s=tuple(round(mark_s, 3) for mark_s in marks_s))
        return replace(self, timing=timing)

    @property
    def marks_s(self) -> tuple[float, ...]:
        return self.timing.marks_s if self.timing else ()

    def task_name(self) -> str:
        """For a prompt that names no task."""
        if not (self.content and self.is_a_family):
            return OWN_TASKS
        families = [family for family, kind in TIMING_OF_FAMILY.items() if self.timing and kind == self.timing.kind]
        base = SUB_TASKS_OF_CONTENT[self.content.kind][0]
        return "-".join([base, *("".join(filter(str.isalpha, family)) for family in families)])


def as_written(record: Any) -> dict[str, Any]:
    """A record as a person would write it in a file: without what is at its default."""

    def given(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {_key(name): value for name, value in pairs if value is not False and value not in (None, (), {})}

    return asdict(record, dict_factory=given)


def as_stored(record: Any) -> dict[str, Any]:
    """A record with every key."""
    return asdict(record, dict_factory=lambda pairs: {_key(name): value for name, value in pairs})


@dataclass(frozen=True)
class Cue:
    """What the user says in mid-answer. It is due `delay_s` after the agent's answer begins, or the last cue ends.

    `start_s` and `end_s` are where it lies in the audio that it travels with; None if it was never played.
    """

    text: str
    after: Anchor
    delay_s: float
    start_s: float | None = None
    end_s: float | None = None

    @property
    def is_wordless(self) -> bool:
        return self.text == COUGH

    def at(self, start_s: float, length_s: float) -> "Cue":
        return replace(self, start_s=round(start_s, 3), end_s=round(start_s + length_s, 3))

    def due_s(self, answer_s: float, last_end_s: float) -> float:
        """It never overlaps the cue before it."""
        return max((answer_s if self.after == "answer" else last_end_s) + self.delay_s, last_end_s + _BETWEEN_CUES_S)


@dataclass(frozen=True)
class Prompt:
    """A suite's prompt, on the clock of the audio that it travels with. `fields` are those of its user's own line.

    `snr_db` is how far under the voice the noise is that a recorder adds to what the model hears.
    """

    suite: str
    task: str
    text: str
    ask: Ask | None
    end_s: float
    fields: dict[str, Any] = field(default_factory=dict, hash=False)
    cues: tuple[Cue, ...] = ()
    snr_db: float | None = None

    def delayed(self, by_s: float) -> "Prompt":
        ask = self.ask and self.ask.at([mark_s + by_s for mark_s in self.ask.marks_s])
        return replace(self, ask=ask, end_s=round(self.end_s + by_s, 3))
