"""Alignment files: one JSON line of timed words for each channel."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from gametime_common.asks import Prompt, as_stored
from gametime_common.console import several
from gametime_common.errors import InputError
from gametime_common.files.json import as_number, as_record, as_text, json_lines, object_at, parse_values, read_bytes
from gametime_common.system.writes import write_whole
from gametime_common.words import Alignment, Word, check_seconds

SPEAKERS = ("USER", "AGENT")

# How the release marks a pause in a prompt's text: <sil="500ms"/>.
PAUSE_TAG = re.compile(r"""<sil\s*=\s*["']?(?P<amount>\d+(?:\.\d+)?)\s*(?P<unit>m?s)["']?\s*/?>""")

_FORM = 'Write two lines like {"alignments": [["word", [0.5, 0.8], "USER"]]}, the user first.'
# None for a clear word, and otherwise its rivals.
_Doubt = tuple[str, ...] | None
_Entry = tuple[str, float | None, float | None, _Doubt]


def write_alignment(path: Path, alignment: Alignment) -> None:
    lines: list[dict[str, Any]] = [
        {"alignments": [[w.text, [round(w.start_s, 3), round(w.end_s, 3)], speaker] for w in words]}
        | ({"unclear": unclear} if (unclear := [k for k, w in enumerate(words) if w.unclear]) else {})
        | ({"rivals": rivals} if (rivals := {k: w.rivals for k, w in enumerate(words) if w.rivals}) else {})
        for speaker, words in zip(SPEAKERS, (alignment.user, alignment.agent), strict=True)
    ]
    extras = as_stored(replace(alignment, user=(), agent=()))
    extras["prompt_words"] = [[w.text, [w.start_s, w.end_s]] for w in alignment.prompt_words]
    lines[0] |= {key: value for key, value in extras.items() if value}
    write_whole(path, json_lines(lines))


def read_alignment(path: str | os.PathLike[str]) -> Alignment:
    """Read an alignment, ours or the release's. Raises InputError if the file cannot be trusted."""
    return parse_alignment(read_bytes(Path(path)), Path(path))


def parse_alignment(data: bytes, path: Path) -> Alignment:
    return alignment_from(_lines(parse_values(data, path)), path)


def alignment_from(lines: list[Any], path: Path) -> Alignment:
    if len(lines) > 2:
        raise InputError(f"{path}: {len(lines)} lines of words, for 2 channels. {_FORM}")
    entries = [
        [_entry(raw, doubts.get(k), path) for k, raw in enumerate(_words_of(line, path))]
        for line, doubts in ((line, _doubts(line, path)) for line in lines)
    ]
    labels = [{speaker for speaker, _ in line if speaker} for line in entries]
    if len(lines) == 1 and len(labels[0]) < 2:
        raise InputError(f"{path}: only one channel; a silent one still needs its line. {_FORM}")
    # Labels outrank line order, for the words that carry none too.
    agent_first = labels[0] == {"AGENT"} or labels[-1] == {"USER"}
    channels: dict[str, list[_Entry]] = {speaker: [] for speaker in SPEAKERS}
    for default, line in zip(SPEAKERS[::-1] if agent_first else SPEAKERS, entries, strict=False):
        for speaker, entry in line:
            channels[speaker or default].append(entry)
    if len(lines) == 2 and len(labels[0]) == 1 and labels[0] == labels[1]:
        raise InputError(f"{path}: both lines are labelled {labels[0].pop()}. Label one USER and one AGENT.")

    keyed = [line for line in lines if isinstance(line, dict)]
    extras = {key: value for line in keyed for key, value in line.items()}
    warnings = [as_text(w) for line in keyed if isinstance(line.get("warnings"), list) for w in line["warnings"]]
    for speaker, channel in channels.items():
        if untimed := sum(start is None or end is None for _, start, end, _ in channel):
            warnings.append(f"{speaker.lower()}: {several(untimed, 'word')} had no time, and took a neighbour's")
    user, agent = (_timed(channels[speaker], speaker, path) for speaker in SPEAKERS)
    _check_seconds([*user, *agent], path)
    texts = {key: value for key, value in extras.items() if isinstance(value, str)}
    return Alignment(
        user,
        agent,
        tuple(warnings),
        object_at(extras, "aligner"),
        texts.get("audio_sha256"),
        as_record(Prompt, extras["prompt"], path) if isinstance(extras.get("prompt"), dict) else None,
        words_from(extras.get("prompt_words") or [], path),
        texts.get("samples_sha256"),
        texts.get("words_sha256"),
        as_record(tuple[tuple[float, float], ...], extras["sounds_s"], path) if "sounds_s" in extras else (),
        texts.get("language"),
        extras.get("cut_off") is True,
        as_record(tuple[tuple[float, float], ...], extras["hidden_s"], path) if "hidden_s" in extras else (),
    )


def words_from(line: object, path: Path) -> tuple[Word, ...]:
    """The user's words in one line of an alignment."""
    entries = (_entry(raw, None, path) for raw in _words_of(line, path))
    words = _timed([entry for speaker, entry in entries if speaker != "AGENT"], "USER", path)
    _check_seconds(list(words), path)
    return words


def parse_prompt(data: bytes, path: Path) -> tuple[Word, ...]:
    """A prompt's own alignment may have the user's line only."""
    lines = _lines(parse_values(data, path))
    return words_from(lines[0], path) if len(lines) == 1 else tuple(parse_alignment(data, path).user)


def _lines(values: list[Any]) -> list[Any]:
    """The channels, also when both were wrapped in one JSON array."""
    if len(values) == 1 and isinstance(values[0], list) and values[0] and all(map(_is_line, values[0])):
        return values[0]
    return values


def _is_line(value: object) -> bool:
    if isinstance(value, dict):
        return "alignments" in value
    return isinstance(value, list) and (not value or isinstance(value[0], list))


def _words_of(line: object, path: Path) -> list[Any]:
    words = line.get("alignments") if isinstance(line, dict) else line
    if not isinstance(words, list):
        found = f"the keys {list(line)[:8]}" if isinstance(line, dict) else f"{line!r:.60}"
        raise InputError(f"{path}: expected a list of words, found {found}. {_FORM}")
    return words


def _doubts(line: object, path: Path) -> dict[int, tuple[str, ...]]:
    if not isinstance(line, dict) or not isinstance(line.get("unclear"), list):
        return {}
    rivals = as_record(dict[int, tuple[str, ...]], line["rivals"], path) if "rivals" in line else {}
    return {index: rivals.get(index, ()) for index in line["unclear"] if isinstance(index, int)}


def _entry(raw: object, doubt: _Doubt, path: Path) -> tuple[str | None, _Entry]:
    if not isinstance(raw, list) or not 1 <= len(raw) <= 3 or type(raw[0]) not in (str, int, float):
        raise InputError(f"{path}: {raw!r:.80} is not a word. {_FORM}")
    text, span, label = [*raw, None, None][:3]
    if len(raw) == 2 and isinstance(span, str):
        span, label = None, span
    speaker = None if label is None else str(label).strip().upper().removeprefix("SPEAKER_")
    if speaker not in (None, *SPEAKERS):
        raise InputError(f"{path}: unknown speaker {label!r:.40}. Label each word USER or AGENT.")
    if span is not None and (not isinstance(span, list) or len(span) > 2):
        raise InputError(f"{path}: {raw!r:.80} has no [start, end]. {_FORM}")
    start, end = [*(span or ()), None, None][:2]
    start, end = _time(start, raw, path), _time(end, raw, path)
    if start is not None and end is not None and end < start:
        raise InputError(f"{path}: {raw!r:.80} ends before it starts. Give [start, end], not a duration.")
    return speaker, (PAUSE_TAG.sub(" ", as_text(text)).strip(), start, end, doubt)


def _time(value: object, word: object, path: Path) -> float | None:
    seconds = as_number(value)
    if seconds is None and (value is None or str(value).strip().lower() in ("", "nan")):
        return None
    if seconds is None or seconds < 0:
        raise InputError(f"{path}: {word!r:.80} has the time {value!r:.20}. Give seconds from the start.")
    return seconds


def _timed(entries: list[_Entry], speaker: str, path: Path) -> tuple[Word, ...]:
    """Words in order of time. One with no time stays, with no length, at the end of the word before it."""
    known = [time for _, start, end, _ in entries for time in (start, end) if time is not None]
    if entries and not known:
        raise InputError(f"{path}: no {speaker} word has a time. Align the recording again.")
    words: list[Word] = []
    for text, start, end, doubt in entries:
        if start is None:
            start = end if end is not None else words[-1].end_s if words else known[0]
        if text:
            words.append(Word(text, start, start if end is None else max(start, end), doubt is not None, doubt or ()))
    return tuple(sorted(words, key=lambda word: word.start_s))


def _check_seconds(words: list[Word], path: Path) -> None:
    try:
        check_seconds(words)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
