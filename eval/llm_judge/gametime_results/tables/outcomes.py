"""What one model has for one item: a score that is current, with its measurements, or the reason that there is none."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gametime_common.errors import InputError
from gametime_common.files.alignments import parse_alignment, read_alignment
from gametime_common.files.json import as_number, as_record, object_at, read_bytes
from gametime_common.files.layout import ALIGNMENTS, AUDIOS, SCORE_FOLDERS, Item, Section
from gametime_common.files.prompts import PromptLine
from gametime_common.files.scores import RULE_JUDGE, JudgeIdentity, Provenance, Score, read_score
from gametime_common.made_from import MadeFrom, audio_digest, has_same_audio
from gametime_common.tasks import task_named
from gametime_judge.events import Event
from gametime_judge.families import FAMILIES
from gametime_judge.findings import PASS
from gametime_judge.grade import CHECKS, DIAGNOSIS, EVENTS, REWARD, USER_TURNS, grade_of
from gametime_judge.prompts import as_judged, dialogue_of
from gametime_results.tables.stated import StatedPrompts

# Programs know an unrated item by the status that the first release gave it.
SCORED, UNRATED = "scored", "abstained"
MISSING = NOT_RECORDED, NOT_ALIGNED, NOT_JUDGED, UNREADABLE = (
    "not recorded",
    "not aligned",
    "not judged",
    "unreadable",
)
RELEASED_TIMINGS = (
    "reply_gap_s", "overlap_s", "silence_held_s", "task_duration_s", "gap_mean_s", "gap_spread_s",
    "user_beat_s", "agent_beat_s", "shadow_lag_s", "cue_offset_s",
)  # fmt: skip
_TABLED = dict.fromkeys(name for family in FAMILIES.values() for name in family.tabled)
FURTHER_TIMINGS = tuple(name for name in _TABLED if name not in RELEASED_TIMINGS)
TIMINGS = RELEASED_TIMINGS + FURTHER_TIMINGS
NUMBERS = (*TIMINGS, *(name for name in DIAGNOSIS if name != "fault"), REWARD)
Row = dict[str, Any]


class Outcomes:
    """`problems` gathers the files that cannot be read. With `measured`, what a score lacks is measured afresh."""

    def __init__(self, measured: bool) -> None:
        self.problems: list[str] = []
        self._measured, self._stated = measured, StatedPrompts(self.problems)

    def of(self, stages: Mapping[str, Item], scores: str) -> Row:
        """The item's columns, from its files at each stage. `scores` is the name of its score folder."""
        try:
            alignment = stages[ALIGNMENTS].sources[0] if ALIGNMENTS in stages else None
            row: Row = {"audio": stages[AUDIOS].files if AUDIOS in stages else None}
            row["alignment"] = alignment and str(alignment)
            if scores in stages:
                return row | self._scored(stages[scores], scores, stages.get(AUDIOS), alignment)
            if alignment and self._measured:
                row |= _times_in(_measured_afresh({}, alignment, stages[ALIGNMENTS]), alignment)
            return row | {"status": NOT_JUDGED if alignment else NOT_ALIGNED if AUDIOS in stages else NOT_RECORDED}
        except InputError as error:
            self.problems.append(str(error))
            return {"status": UNREADABLE, "reason": str(error)}

    def _scored(self, item: Item, scores: str, recording: Item | None, alignment: Path | None) -> Row:
        """The columns of an item that has a score file. A score whose input has changed gives only the reason."""
        score = read_score(path := item.sources[0])
        made_from, name = MadeFrom.of_score(score.judge, path), score.judge.get("task")
        line, file = self._stated.line_of(item, made_from)
        task = task_named(name) if isinstance(name, str) else None
        row: Row = {
            "named": task.as_own() if task and score.judge.get("own_task") else task,
            "own": object_at(score.judge, "fields") | (line.own if line else {}),
        }
        # People's ratings are of the sound itself, whatever became of its alignment.
        by_people = "raters" in score.judge
        if recording and not _is_of_the_recording(recording, made_from, None if by_people else alignment):
            since = "people rated it" if by_people else "it was aligned; run `gametime align`"
            return row | {
                "status": NOT_JUDGED if by_people else NOT_ALIGNED,
                "reason": f"the recording has changed since {since}",
            }
        if change := _change_since(made_from, line, alignment):
            return row | {"status": NOT_JUDGED, "reason": change + _judging_again(item.section, scores, score, file)}
        values = score.measurements
        try:
            if alignment and line and not made_from.is_of_ask(line) and (words := read_alignment(alignment)).user:
                values = grade_of(dialogue_of(words, item.task, line)).stored()
            elif alignment and self._measured and not {EVENTS, REWARD} <= values.keys():
                values = _measured_afresh(values, alignment, item)
            elif alignment and not values:
                values = {"agent_words": len(read_alignment(alignment).agent)}
            # This raises if two files stand for one recording.
            _ = recording and recording.sources
        except InputError as error:
            self.problems.append(f"{error} Its score still counts.")
        return {
            **row,
            "stored": score,
            **{name: each.score for name, each in score.ratings.items()},
            "silent": values["agent_words"] == 0 if "agent_words" in values else None,
            **{name: as_number(values.get(name)) for name in NUMBERS},
            **_times_in(values, path),
            "fault": values["fault"] if isinstance(values.get("fault"), str) else None,
            "raters": object_at(score.judge, "raters") or None,
            "provenance": Provenance.of(score.judge),
            "score_file": str(path),
        }


def _change_since(made_from: MadeFrom, line: PromptLine | None, alignment: Path | None) -> str:
    """What has changed since an item was judged, as the start of a sentence; nothing if its score is current."""
    if line and not made_from.is_of_prompt(line):
        return "the prompt has been corrected since it was judged; "
    if not line and made_from.has_lost_its_prompts:
        return f"{made_from.prompts_file} is gone, and may have been corrected. Put it back, or, with its new path, "
    if alignment and not made_from.is_of_alignment(alignment):
        return "the alignment has changed since it was judged; "
    return ""


def _times_in(measurements: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """The columns that `--timing` shows."""
    return {name: as_number(measurements.get(name)) for name in (*TIMINGS, "asked_s", USER_TURNS)} | {
        EVENTS: as_record(list[Event], measurements.get(EVENTS, []), path),
        CHECKS: as_record(list[tuple[str, float, float]], measurements.get(CHECKS, []), path),
    }


def _judging_again(section: Section, scores: str, score: Score, prompts: Path | None) -> str:
    """Advice with the command that would make this score again."""
    judge = JudgeIdentity.of(score.judge)
    command = ["gametime", "judge", str(section.folder.parent if section.category else section.folder)]
    command += ["--prompts", str(prompts)] if prompts else []
    for switch, _ in judge.settings:
        command += ["--agent-only", switch.split()[-1]] if switch.startswith("agent only") else []
    command += ["--rules"] if judge.name == RULE_JUDGE else []
    command += [] if scores in SCORE_FOLDERS else ["--scores", scores]
    is_served = judge.name != RULE_JUDGE and "in process" not in dict(judge.settings)
    return f"run `{shlex.join(command)}`" + (f" with the --url and flags of {judge}" if is_served else "")


def _measured_afresh(stored: Mapping[str, Any], alignment: Path, score: Item) -> dict[str, Any]:
    """What the judge stored stands, and so does what it took to be asked."""
    fresh = grade_of(as_judged(read_alignment(alignment), score.task, stored, score.files[0])).stored()
    # What an LLM found wrong in the meaning cannot be measured again.
    if min(as_number(stored.get("content_grade")) or PASS, PASS) < min(fresh["content_grade"] or PASS, PASS):
        fresh[REWARD] = None
    # Earlier releases measured only the first turn, and left the wait out of what Time-Fast produced.
    return fresh | dict(stored) | {name: fresh[name] for name in ("reply_gap_s", "overlap_s", "produced_s")}


def _is_of_the_recording(recording: Item, score: MadeFrom, alignment: Path | None) -> bool:
    """Whether the alignment is of the recording as it is now or, with no alignment, whether the score is."""
    if alignment is None:
        return score.is_of_audio(recording.sources)
    # Looking for the hash spares parsing the file, which is most of a table's time.
    data = read_bytes(alignment)
    if b"audio_sha256" not in data or any(audio_digest([Path(file)]).encode() in data for file in recording.files):
        return True
    return has_same_audio(parse_alignment(data, alignment), recording.sources)
