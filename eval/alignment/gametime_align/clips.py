"""What passes between a listening and the two models.

A listening is a generator: it yields each clip that it wants transcribed and is sent the answer, so that a GPU can
take the clips of many channels at once.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeVar

from gametime_align.forced import LogProbabilities
from gametime_common.audio import Samples
from gametime_common.words import Word

FULL_WINDOW_S = 30
# The encoder's time grows with the window. With less silence after the speech than this, Whisper repeats itself.
SHORTEST_WINDOW_S, WINDOW_SLACK_S = 8, 2


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    samples: Samples
    window_s: int


@dataclass(frozen=True, slots=True)
class Text:
    """`rare` holds, in lower case, the words that Whisper had to spell out from pieces."""

    text: str
    log_probability: float
    rare: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Transcript:
    words: tuple[Word, ...] = ()
    warnings: tuple[str, ...] = ()


T = TypeVar("T")
Listening = Generator[Clip, list[Text], T]
LetterModel = Callable[[Samples], LogProbabilities]
