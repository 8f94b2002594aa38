"""Everything that the page shows of one item."""

import os
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from gametime_common.errors import InputError
from gametime_common.files.alignments import read_alignment
from gametime_common.files.audio import Samples, read_dialogue
from gametime_common.files.json import as_record, as_text
from gametime_common.files.layout import is_pair
from gametime_common.files.media import MIN_RATE
from gametime_common.files.scores import read_score
from gametime_common.files.sidecars import read_sidecar
from gametime_common.system.cache import digest_of
from gametime_common.system.writes import write_whole
from gametime_judge.checking import Mark
from gametime_judge.findings import PASS
from gametime_judge.grade import EVENTS, MARKS, PROMPT, grade_of
from gametime_judge.prompts import as_judged
from gametime_judge.turn_taking import REPLY_GAP_S
from gametime_results.report.folder import AUDIO_FOLDER, COPY_NAME_LENGTH
from gametime_results.tables.faults import UNEXPLAINED
from gametime_results.tables.outcomes import TIMINGS, UNRATED, UNREADABLE
from gametime_results.tables.views import label

PEAKS_PER_SECOND, MAX_PEAKS = 40, 1500
_GRADES = ("content_grade", "timing_grade")


def item_details(row: Mapping[str, Any], folder: Path, portable: bool, problems: list[str]) -> dict[str, Any]:
    """A part that cannot be read is named in `problems` and on the page; the rest is still shown."""
    details = {name: row[name] for name in ("id", "key", "task", "status", "score", "reason", "fault", "silent")}
    details |= {
        "user": [],
        "agent": [],
        "warnings": [],
        "marks": [],
        "ratings": [],
        "measurements": [],
        "audio": [],
        "own_text": "",
        "turn": "",
        "prompt": "",
        "events": row[EVENTS] or [],
    }
    if row["score"] is not None and row["score"] < PASS:
        details["fault"] = row["fault"] or UNEXPLAINED
    # A reply that was long in coming may do all that was asked.
    if (row["turn_taking"] or PASS) < PASS and (row["reply_gap_s"] or 0) > REPLY_GAP_S[2] and not details["fault"]:
        details["turn"] = "late reply"
    if row["status"] == UNRATED:
        details["status"] = "unrated"
    aligner: Mapping[str, Any] = {}
    measured: Mapping[str, Any] = {}
    try:
        if row["score_file"]:
            score = read_score(Path(row["score_file"]))
            ratings, measured = score.ratings, score.measurements
            details["ratings"] = [[label(name), rating.score, rating.reason] for name, rating in ratings.items()]
        if row["alignment"] and row["status"] != UNREADABLE:
            alignment = read_alignment(row["alignment"])
            grade = grade_of(as_judged(alignment, row["task_record"], measured, row["score_file"]))
            aligner, details["silent"] = alignment.aligner, not alignment.agent
            for speaker, words in (("user", alignment.user), ("agent", alignment.agent)):
                details[speaker] = [[word.text, word.start_s, word.end_s, word.unclear] for word in words]
            details["warnings"] = list(alignment.warnings)
            measured = {MARKS: list(grade.marks()), PROMPT: grade.dialogue.text, **measured}
        details["marks"] = as_record(tuple[Mark, ...], measured.get(MARKS, ()), row["score_file"])
        details["prompt"] = as_text(measured.get(PROMPT, ""))
        details["measurements"] = [
            *([label(name), f"{row[name]:g}"] for name in _GRADES if row[name] and row["score"]),
            *(
                [label(name), f"{row[name]:.2f} s"]
                for name in ("asked_s", "produced_s", *TIMINGS)
                if row[name] is not None
            ),
        ]
        if row["audio"]:
            details |= _audio(list(map(Path, row["audio"])), folder, portable, aligner)
            details["own_text"] = as_text(read_sidecar(*map(Path, row["audio"])).recording.get("text", ""))
    except InputError as error:
        problems.append(str(error))
        details["warnings"].append(str(error))
    return details


def _audio(sources: Sequence[Path], folder: Path, portable: bool, aligner: Mapping[str, Any]) -> dict[str, Any]:
    if len(sources) > 1 and not is_pair(sources):
        raise InputError(f"{sources[0]}: two recordings have this name. Remove or rename one.")
    channels = read_dialogue(sources, MIN_RATE, bool(aligner.get("agent_only")))
    channels = channels[::-1] if aligner.get("swap_channels") else channels
    if portable:
        sources = [_copied(source, folder) for source in sources]
    return {
        "audio": [quote(os.fsencode(Path(os.path.relpath(s.resolve(), folder.resolve())).as_posix())) for s in sources],
        "duration": round(len(channels[0]) / MIN_RATE, 3),
        "peaks": [_peaks(channel, max(float(np.abs(each).max()) for each in channels)) for channel in channels],
    }


def _copied(source: Path, folder: Path) -> Path:
    data = source.read_bytes()
    copy = folder / AUDIO_FOLDER / f"{digest_of(data)[:COPY_NAME_LENGTH]}{source.suffix.lower()}"
    if not copy.exists():
        write_whole(copy, data)
    return copy


def _peaks(samples: Samples, loudest: float) -> str:
    """One byte for each slice of time. A quiet voice is drawn larger, but noise is not blown up to speech."""
    count = min(max(len(samples) * PEAKS_PER_SECOND // MIN_RATE, 1), MAX_PEAKS)
    peaks = np.maximum.reduceat(np.abs(samples - samples.mean()), np.arange(count) * len(samples) // count)
    return b64encode((255 * peaks / max(float(peaks.max()), loudest / 8, 1e-4)).astype(np.uint8).tobytes()).decode()
