"""Alignments as Praat TextGrids, with a tier of words for each speaker."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pympi.Praat import TextGrid

from gametime_common.console import printable
from gametime_common.errors import InputError
from gametime_common.files.json import decoded, read_bytes
from gametime_common.files.layout import Item
from gametime_common.words import MAX_RECORDING_S, Alignment, Word, spoken_part, spread

SUFFIX = ".TextGrid"
SPEAKERS = ("user", "agent")
# Praat and ELAN have no interval without a length, and ELAN counts in milliseconds.
_SHORTEST_MS = 2
# What forced aligners write for a pause.
SILENCES = ("", "sil", "sp", "SIL", "!SIL")
# pympi would take 6.25e-05 for 5, and -1 for 1. A label is matched too, so that it is passed over.
_MISREAD = re.compile(r'"[^"]*"|(?P<number>-?\d[\d.]*[eE][-+]?\d+|-\d[\d.]*)')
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
    grid = TextGrid(xmax=max([round(duration_s, 3), 1.0, *(tier[-1][2] / 1000 for tier in tiers if tier)]))
    for name, intervals in zip(SPEAKERS, tiers, strict=True):
        grid.add_tier(name).intervals = [(start / 1000, end / 1000, text) for text, start, end in intervals]
    with TemporaryDirectory() as folder:
        grid.to_file(path := Path(folder, "grid"))
        return path.read_bytes()


def open_textgrid(path: Path) -> Any:
    """Of the libraries that are not under the GPL, pympi reads the most of the format's public test files."""
    grid = TextGrid(xmax=0)
    data = read_bytes(path)
    text = None if data.startswith(b"ooBinaryFile") else decoded(data, path)
    try:
        grid.from_file(io.BytesIO(data if text is None else _MISREAD.sub(_in_plain_digits, text).encode()), "utf-8")
    except Exception:  # It has no errors of its own.
        raise InputError(f"{path}: cut short, or not a TextGrid. In Praat, use Save as text file.") from None
    return grid


def _in_plain_digits(found: re.Match[str]) -> str:
    return f"{max(0.0, float(found['number'])):.9f}" if found["number"] else found[0]


def read_tiers(path: Path) -> Tiers:
    """Other tiers, such as a person's notes or an aligner's phones, are passed over."""
    tiers = [tier for tier in open_textgrid(path).tiers if tier.tier_type == "IntervalTier"]
    return tuple(_tier_of(speaker, tiers, path) for speaker in SPEAKERS)


def _tier_of(speaker: str, tiers: Sequence[Any], path: Path) -> list[Interval]:
    # Montreal Forced Aligner adds " - words" to a speaker's name.
    named = [tier for tier in tiers if tier.name.strip().lower().removesuffix(" - words") == speaker]
    if not named:
        names = [tier.name for tier in tiers]
        raise InputError(f"{path}: no interval tier named {speaker}; it has {names}. Name them user and agent.")
    versions = {tuple(_spoken(tier, path)) for tier in named} - {()}
    if len(versions) > 1:
        both = " and ".join(repr(tier.name) for tier in named)
        raise InputError(f"{path}: the tiers {both} both have the {speaker}'s words, and differ. Rename or remove one.")
    return list(next(iter(versions), ()))


def _spoken(tier: Any, path: Path) -> Iterator[Interval]:
    for start_s, end_s, label in sorted(tier.intervals):
        if not start_s <= end_s <= MAX_RECORDING_S:
            raise InputError(f"{path}: {label!r:.40} runs from {start_s:g} to {end_s:g}. Give seconds from the start.")
        if (text := _label(label)) not in SILENCES:
            yield text, round(start_s * 1000), round(end_s * 1000)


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
    label, start_ms, end_ms = interval
    return spread(spoken_part(label).split(), start_ms / 1000, end_ms / 1000)


def model_of(item: Item) -> str:
    """The name of its own folder, which is the same whichever ROOT is given."""
    return item.section.model.rpartition("/")[2]


def names_of(item: Item) -> list[str]:
    """The parts of an item's path, from its model's name to its id."""
    category = [item.section.folder.name] if item.section.category else []
    return [*item.section.model.split("/"), *category, *item.stem.split("/")]
