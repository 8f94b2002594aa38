"""WhisperX's own JSON: a file for each channel, or one for both whose words name their speaker."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from gametime_common.console import several
from gametime_common.errors import InputError
from gametime_common.files.alignments import SPEAKERS, alignment_from
from gametime_common.files.json import as_record, read_values
from gametime_common.words import Alignment, spoken_part, spread

MARKS = {"segments", "word_segments"}
_CURE = "Run WhisperX on each channel, and name the two files <id>_user.json and <id>_agent.json."


@dataclass(frozen=True)
class _Word:
    word: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None


@dataclass(frozen=True)
class _Segment:
    text: str = ""
    # None without alignment, and empty where WhisperX could not align this segment.
    words: tuple[_Word, ...] | None = None
    speaker: str | None = None
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class _File:
    segments: tuple[_Segment, ...] = ()
    word_segments: tuple[_Word, ...] = ()


def read_whisperx(files: Mapping[str | None, Path]) -> Alignment:
    """`files` are by "USER" and "AGENT", or by None for one that holds both."""
    first = next(iter(files.values()))
    if len(files) != (1 if None in files else len(SPEAKERS)):
        raise InputError(f"{first}: expected one file for each of the two channels. {_CURE}")
    lines: dict[str, list[object]] = {speaker: [] for speaker in SPEAKERS}
    unclear: dict[str, list[int]] = {speaker: [] for speaker in SPEAKERS}
    # Several may have been joined end to end.
    values = [(side, path, value) for side, path in files.items() for value in read_values(path)]
    for side, path, value in values:
        content = as_record(_File, value, path)
        segments = content.segments or (_Segment(words=content.word_segments),)
        if any(segment.text.strip() for segment in segments) and all(segment.words is None for segment in segments):
            raise InputError(f"{path}: it has no word times. Run WhisperX without --no_align.")
        for segment in segments:
            named = next((word.speaker for word in segment.words or () if word.speaker), "")
            for word, guessed in _timed(segment):
                speaker = side or (word.speaker or segment.speaker or named).upper().removeprefix("SPEAKER_")
                if speaker not in lines:
                    raise InputError(
                        f"{path}: it does not say which words are the USER's and which the AGENT's. {_CURE}"
                    )
                unclear[speaker] += [len(lines[speaker])] if guessed else []
                lines[speaker].append([spoken_part(word.word), [word.start, word.end], speaker])
    warnings = [
        f"{name.lower()}: the times of {several(len(at), 'word')} are guessed" for name, at in unclear.items() if at
    ]
    channels = [{"alignments": lines[name], "unclear": unclear[name]} for name in SPEAKERS]
    return alignment_from([channels[0] | {"warnings": warnings}, channels[1]], first)


def _timed(segment: _Segment) -> Iterator[tuple[_Word, bool]]:
    """Each word, and whether its time is a guess: those without one share the time between their neighbours."""
    words = segment.words or tuple(map(_Word, segment.text.split()))
    for untimed, group in groupby(range(len(words)), lambda k: words[k].start is None or words[k].end is None):
        run = list(group)
        start_s = words[run[0] - 1].end if run[0] else segment.start
        end_s = words[run[-1] + 1].start if run[-1] + 1 < len(words) else segment.end
        if not untimed or start_s is None or end_s is None:
            yield from ((words[k], False) for k in run)
            continue
        shares = spread([words[k].word for k in run], start_s, max(end_s, start_s))
        for k, share in zip(run, shares, strict=True):
            yield replace(words[k], start=share.start_s, end=share.end_s), True
