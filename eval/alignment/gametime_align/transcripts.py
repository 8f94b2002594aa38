"""One channel's words, and what a judge should know about them."""

from dataclasses import dataclass

from gametime_common.words import Word


@dataclass(frozen=True)
class Transcript:
    """The fields are those of `Alignment`."""

    words: tuple[Word, ...] = ()
    warnings: tuple[str, ...] = ()
    language: str | None = None
    cut_off: bool = False
    hidden_s: tuple[tuple[float, float], ...] = ()
