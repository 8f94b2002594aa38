"""Alignments as Praat TextGrids, with a tier of words for each speaker."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from praatio import textgrid
from praatio.utilities.errors import PraatioException

from gametime_common.console import printable
from gametime_common.errors import InputError
from gametime_common.words import Alignment, Word

SUFFIX = ".TextGrid"
SPEAKERS = ("user", "agent")
# Praat and ELAN have no interval without a length, and ELAN counts in milliseconds.
_SHORTEST_MS = 2
Interval = tuple[str, int, int]
Tiers = tuple[list[Interval], ...]


def tiers_of(alignment: Alignment) -> Tiers:
    """In milliseconds. A tier has no overlaps, so a word gives way to the next."""
    return tuple(map(_intervals, (alignment.user, alignment.agent)))


def _intervals(words: Sequence[Word]) -> list[Interval]:
    intervals: list[Interval] = []
    for word in words:
        start_ms = round(word.start_s * 1000)
        if intervals:
            text, earlier_ms, end_ms = intervals[-1]
            start_ms = max(start_ms, earlier_ms + _SHORTEST_MS)
            intervals[-1] = text, earlier_ms, min(end_ms, start_ms)
        intervals.append((_label(word.text), start_ms, max(round(word.end_s * 1000), start_ms + _SHORTEST_MS)))
    return intervals


def _label(text: str) -> str:
    return " ".join(printable(text).split())


def as_textgrid(tiers: Tiers, duration_s: float) -> bytes:
    end_s = max([duration_s, 1.0, *(tier[-1][2] / 1000 for tier in tiers if tier)])
    grid = textgrid.Textgrid()
    for name, tier in zip(SPEAKERS, tiers, strict=True):
        grid.addTier(
            textgrid.IntervalTier(name, [(start / 1000, end / 1000, text) for text, start, end in tier], 0, end_s)
        )
    with TemporaryDirectory() as folder:
        grid.save(str(path := Path(folder, "grid")), "long_textgrid", includeBlankSpaces=True)
        return path.read_bytes()


def read_tiers(path: Path) -> Tiers:
    """Other tiers, such as a person's notes, are passed over."""
    try:
        grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=True, reportingMode="silence")
    except (OSError, ValueError, LookupError, AttributeError, PraatioException) as error:
        raise InputError(
            f"{path}: cannot be read as a TextGrid ({error!s:.100}). In Praat, use Save as text file, in UTF-8 or "
            "UTF-16."
        ) from None
    named = {tier.name.strip().lower(): tier for tier in grid.tiers if isinstance(tier, textgrid.IntervalTier)}
    if missing := [name for name in SPEAKERS if name not in named]:
        raise InputError(
            f"{path}: no interval tier named {missing[0]}; it has {list(named)}. Name them user and agent."
        )
    tiers = [named[name] for name in SPEAKERS]
    # Praat fills a tier to its end, if only with an empty interval. ELAN does too.
    if any(not tier.entries or tier.entries[-1].end < tier.maxTimestamp - 0.001 for tier in tiers):
        raise InputError(f"{path}: a tier stops before its end, so the file is cut short. Save or copy it again.")
    return tuple(
        [
            (text, round(start * 1000), round(end * 1000))
            for start, end, label in tier.entries
            if (text := _label(label))
        ]
        for tier in tiers
    )


def corrected(alignment: Alignment, tiers: Tiers) -> Alignment:
    """A word that was left alone stays as it was, with its doubt and any overlap."""
    channels = []
    for words, before, after in zip((alignment.user, alignment.agent), tiers_of(alignment), tiers, strict=True):
        kept = dict(zip(before, words, strict=True))
        channels.append([word for each in after for word in ([kept[each]] if each in kept else _words(each))])
    return replace(
        alignment, user=channels[0], agent=channels[1], words_sha256=alignment.words_sha256 or alignment.words_digest
    )


def _words(interval: Interval) -> list[Word]:
    """Several words that were typed into one interval share its time."""
    text, start_ms, end_ms = interval
    edges_s = [
        round((start_ms + (end_ms - start_ms) * k / len(text.split())) / 1000, 3) for k in range(len(text.split()) + 1)
    ]
    return list(map(Word, text.split(), edges_s, edges_s[1:]))
