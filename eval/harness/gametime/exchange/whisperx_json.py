"""WhisperX's own JSON: a file for each channel, or one for both whose words name their speaker."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gametime_common.alignment_files import SPEAKERS, alignment_from
from gametime_common.errors import InputError
from gametime_common.json_files import as_record, read_values
from gametime_common.words import Alignment

MARKS = {"segments", "word_segments"}
_CURE = "Run WhisperX on each channel, and name the two files <id>_user.json and <id>_agent.json."


@dataclass(frozen=True, slots=True)
class _Word:
    word: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class _Segment:
    text: str = ""
    words: tuple[_Word, ...] = ()
    speaker: str | None = None


@dataclass(frozen=True, slots=True)
class _File:
    segments: tuple[_Segment, ...] = ()
    word_segments: tuple[_Word, ...] = ()


def read_whisperx(files: Mapping[str | None, Path]) -> Alignment:
    """`files` are by "USER" and "AGENT", or by None for one that holds both."""
    first = next(iter(files.values()))
    if len(files) != (1 if None in files else len(SPEAKERS)):
        raise InputError(f"{first}: expected one file for each of the two channels. {_CURE}")
    lines: dict[str, list[object]] = {speaker: [] for speaker in SPEAKERS}
    for side, path in files.items():
        content = as_record(_File, read_values(path)[0], path)
        segments = content.segments or (_Segment(words=content.word_segments),)
        if any(segment.text.strip() and not segment.words for segment in segments):
            raise InputError(f"{path}: a segment has no word times. Run WhisperX without --no_align.")
        for segment in segments:
            for word in segment.words:
                speaker = side or (word.speaker or segment.speaker or "").upper().removeprefix("SPEAKER_")
                if speaker not in lines:
                    raise InputError(
                        f"{path}: it does not say which words are the USER's and which the AGENT's. {_CURE}"
                    )
                lines[speaker].append([word.word, [word.start, word.end], speaker])
    return alignment_from([{"alignments": words} for words in lines.values()], first)
