"""What passes between the aligner and its two models."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gametime_align.frames import runs
from gametime_common.files.audio import Samples

# The CTC model's blank, its space, and its letters.
SIGNS = "_ 'abcdefghijklmnopqrstuvwxyz"
BLANK, SPACE = 0, 1
LogProbabilities = NDArray[np.float32]  # Rows by SIGNS.


@dataclass(frozen=True)
class Beams:
    """Whisper's likeliest texts for a clip, the best first, each with its log probability.

    `english` is the probability that the clip is in English, and `other` the code of the likeliest other language.
    `echo` says that the best text is a piece of the style prompt, which Whisper may write when it hears nothing.
    """

    texts: tuple[tuple[str, float], ...]
    english: float = 1
    other: str = ""
    echo: bool = False


# Given True, it takes more time, and is told nothing of the style.
Recogniser = Callable[[Samples, bool], Beams]
CtcModel = Callable[[Samples], LogProbabilities]


def greedy_decode(heard: LogProbabilities) -> str:
    best = heard.argmax(axis=1)
    return "".join(SIGNS[sign] for sign in best[np.diff(best, prepend=-1) != 0] if sign != BLANK).strip()


def greedy_words(heard: LogProbabilities) -> list[tuple[str, int, int]]:
    """Each word of the greedy decode, with the rows of its first and last letter."""
    best = heard.argmax(axis=1)
    marks = (start + np.flatnonzero(best[start:stop] != BLANK) for start, stop in runs(best != SPACE))
    return [(greedy_decode(heard[at[0] : at[-1] + 1]), int(at[0]), int(at[-1])) for at in marks if len(at)]
