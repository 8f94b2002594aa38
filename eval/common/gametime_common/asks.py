"""What a prompt asks for: the content, and the constraint on its timing."""

from dataclasses import dataclass, replace
from typing import Literal

from gametime_common.tasks import TIMING_OF_FAMILY

ContentKind = Literal["numbers", "letters", "words", "sentence", "compose", "recall", "move", "open"]


@dataclass(frozen=True, slots=True)
class Content:
    """What to say.

    numbers, letters, words, sentence: exactly `items`, in order. compose: a sentence that uses `items`.
    recall: `count` different things, which start with `initial` or rhyme with `rhyme` where that is asked. Then
    `of_a_kind` says that not any word will do, as in "animals that start with B".
    move: one of `items`. open: anything; only an LLM can rate it.
    `given` are the items with which the user began. The agent may go on from them, or start again.
    """

    kind: ContentKind
    items: tuple[str, ...] = ()
    count: int | None = None
    initial: str | None = None
    rhyme: str | None = None
    given: tuple[str, ...] = ()
    of_a_kind: bool = False


@dataclass(frozen=True, slots=True)
class Timing:
    """When to say it.

    `seconds` is the limit, the silence, the gap or the user's beat. `marks_s` are the onsets of the user's
    beats, of the words to shadow, or of the cue. `least_only` makes an interval or a silence a minimum, and
    `most_only` an interval or a rough time a maximum. `near` makes a time for the whole task one to hit, not a bound.
    """

    kind: str
    seconds: float | None = None
    marks_s: tuple[float, ...] = ()
    least_only: bool = False
    most_only: bool = False
    near: bool = False

    def __post_init__(self) -> None:
        if self.kind not in TIMING_OF_FAMILY.values():
            raise ValueError(f"the kind must be one of {', '.join(TIMING_OF_FAMILY.values())}")


@dataclass(frozen=True, slots=True)
class Ask:
    content: Content
    timing: Timing | None = None


@dataclass(frozen=True, slots=True)
class Prompt:
    """A generated prompt's exact request. Times are on the clock of the audio that it travels with."""

    suite: str
    task: str
    text: str
    ask: Ask
    end_s: float

    def delayed(self, by_s: float) -> "Prompt":
        timing = self.ask.timing
        if timing:
            timing = replace(timing, marks_s=tuple(round(mark + by_s, 3) for mark in timing.marks_s))
        return replace(self, ask=Ask(self.ask.content, timing), end_s=round(self.end_s + by_s, 3))
