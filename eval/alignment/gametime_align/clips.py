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
    """Unless `searched`, only the likeliest next token is followed. `in_words` forbids figures and their signs."""

    samples: Samples
    window_s: int
    searched: bool = True
    in_words: bool = False

    @property
    def kind(self) -> tuple[int, bool, bool]:
        """Only clips of one kind share a batch."""
        return self.window_s, self.searched, self.in_words


@dataclass(frozen=True, slots=True)
class Text:
    """`rare` holds, in lower case, the words that Whisper had to spell out from pieces.

    `language` is the code of a language that Whisper finds likelier than English. It is sought only with a search.
    """

    text: str
    log_probability: float
    rare: frozenset[str] = frozenset()
    language: str | None = None
    sure_of_language: bool = False


@dataclass(frozen=True, slots=True)
class Transcript:
    words: tuple[Word, ...] = ()
    warnings: tuple[str, ...] = ()
    language: str | None = None


T = TypeVar("T")
Listening = Generator[Clip, list[Text], T]
LetterModel = Callable[[Samples], LogProbabilities]
