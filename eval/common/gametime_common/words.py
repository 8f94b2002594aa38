"""Timed words, and the two channels of a dialogue."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from gametime_common.asks import Prompt
from gametime_common.errors import InputError
from gametime_common.system.cache import json_digest

MAX_RECORDING_S = 3600
# No word lasts this many seconds, and few last less than this many milliseconds.
MILLISECOND_WORD_LENGTH = 20
# "[clears throat]" may come as two words, with one bracket each.
_BRACKETED = re.compile(r"\[[^]]*\]?|^[^[]*\]|\([^)]*\)|<[^>]*>|\{[^}]*\}|\u27e8[^\u27e9]*\u27e9")


@dataclass(frozen=True, slots=True)
class Word:
    """`unclear` marks a word of which the aligner is unsure, and `rivals` are what else the sound could be."""

    text: str
    start_s: float
    end_s: float
    unclear: bool = False
    rivals: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.start_s <= self.end_s < math.inf:
            raise InputError(
                f"The word {self.text!r:.40} runs from {self.start_s} to {self.end_s}. "
                "Give its start and its end, in seconds from the start of the recording."
            )
        # A training loop gives NumPy's or torch's numbers.
        if type(self.start_s) not in (float, int) or type(self.end_s) not in (float, int):
            object.__setattr__(self, "start_s", float(self.start_s))
            object.__setattr__(self, "end_s", float(self.end_s))


@dataclass(frozen=True)
class Alignment:
    """Both channels' words, each in order of time.

    `warnings` say what the recorder or the aligner could not resolve. `aligner` holds the settings and
    `audio_sha256` the input of an alignment that this project made. `prompt` is there when the recording
    came from a generated suite, whose request is known exactly. `prompt_words` are those of a prompt
    from the release, on that prompt's own clock. `samples_sha256` outlasts a lossless conversion of the audio, and
    `words_sha256` is of the words as the aligner gave them. `sounds_s` are the spans of the agent's loud sounds that
    have no words. `language` is the code of another language than English that the agent seems to speak.
    `cut_off` says that the recording ends while the agent is speaking. `hidden_s` are the spans in which
    words of the agent may be missing: under loud noise, or in speech that could not be transcribed.
    """

    user: Sequence[Word]
    agent: Sequence[Word]
    warnings: Sequence[str] = ()
    aligner: Mapping[str, Any] = field(default_factory=dict)
    audio_sha256: str | None = None
    prompt: Prompt | None = None
    prompt_words: Sequence[Word] = ()
    samples_sha256: str | None = None
    words_sha256: str | None = None
    sounds_s: Sequence[tuple[float, float]] = ()
    language: str | None = None
    cut_off: bool = False
    hidden_s: Sequence[tuple[float, float]] = ()

    def __post_init__(self) -> None:
        check_seconds([*self.user, *self.agent])
        for name, words in (("user", self.user), ("agent", self.agent)):
            if any(left.start_s > right.start_s for left, right in pairwise(words)):
                object.__setattr__(self, name, tuple(sorted(words, key=lambda word: word.start_s)))

    @property
    def words_digest(self) -> str:
        """Of the words and their times to the millisecond, however a file spells them."""
        channels = [
            [(w.text, round(w.start_s * 1000), round(w.end_s * 1000)) for w in side] for side in (self.user, self.agent)
        ]
        return json_digest(channels)

    @property
    def corrected(self) -> bool:
        """Whether someone has changed what the aligner wrote."""
        return self.words_sha256 not in (None, self.words_digest)


def check_seconds(words: Sequence[Word]) -> None:
    lengths = sorted(word.end_s - word.start_s for word in words if word.end_s > word.start_s)
    if lengths and lengths[len(lengths) // 2] >= MILLISECOND_WORD_LENGTH:
        raise InputError(
            f"A typical word lasts {lengths[len(lengths) // 2]:g}, so the times look like "
            "milliseconds. Divide them by 1000."
        )
    if (last := max((word.end_s for word in words), default=0)) > MAX_RECORDING_S:
        raise InputError(
            f"A word ends at {last:g}, past the limit of {MAX_RECORDING_S} s. "
            "Give seconds from the start of the recording, not milliseconds or clock time."
        )


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def spoken_part(label: str) -> str:
    """A transcript's label without what is no speech: anything in brackets, and signs with no letter or digit."""
    if label.isalnum():
        return label
    unbracketed = _BRACKETED.sub(" ", unicodedata.normalize("NFKC", label))
    return " ".join(part for part in unbracketed.split() if any(map(str.isalnum, part)))


def spread(texts: Sequence[str], start_s: float, end_s: float) -> list[Word]:
    """Words that share a stretch of time evenly."""
    edges_s = [round(start_s + (end_s - start_s) * k / (len(texts) or 1), 3) for k in range(len(texts) + 1)]
    return list(map(Word, texts, edges_s, edges_s[1:]))
