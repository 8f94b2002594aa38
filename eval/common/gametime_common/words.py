"""Timed words, and the two channels of a dialogue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gametime_common.asks import Prompt


@dataclass(frozen=True, slots=True)
class Word:
    """`unclear` marks a word of which the aligner is unsure."""

    text: str
    start_s: float
    end_s: float
    unclear: bool = False


@dataclass(frozen=True, slots=True)
class Alignment:
    """Both channels' words, each in order of time.

    `warnings` say what the recorder or the aligner could not resolve. `aligner` holds the settings and
    `audio_sha256` the input of an alignment that this project made. `prompt` is there when the recording
    came from a generated suite, whose request is known exactly. `prompt_words` are those of a prompt
    from the release, on that prompt's own clock.
    """

    user: Sequence[Word]
    agent: Sequence[Word]
    warnings: Sequence[str] = ()
    aligner: Mapping[str, Any] = field(default_factory=dict)
    audio_sha256: str | None = None
    prompt: Prompt | None = None
    prompt_words: Sequence[Word] = ()


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
