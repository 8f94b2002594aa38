"""Every item of every model, with its scores or the reason that it has none."""

import os
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from gametime_common.errors import InputError, SetupError
from gametime_common.files.alignments import parse_alignment, read_alignment
from gametime_common.files.json import as_number, as_record, object_at, read_bytes
from gametime_common.files.layout import (
    ALIGNMENTS,
    AUDIOS,
    HYBRID_SCORES,
    LLM_SCORES,
    RULE_SCORES,
    SCORE_FOLDERS,
    Item,
    Section,
    check_scores_name,
    find_sections,
    fullest,
    score_folders,
)
from gametime_common.files.scores import (
    CRITERIA,
    LOWEST,
    RULE_JUDGE,
    UNKNOWN,
    JudgeIdentity,
    Provenance,
    Score,
    read_score,
)
from gametime_common.made_from import (
    MadeFrom,
    audio_digest,
    has_same_audio,
)
from gametime_common.tasks import prompt_id, reported_criterion, task_named, template_of
from gametime_judge.events import Event
from gametime_judge.families import FAMILIES
from gametime_judge.findings import PASS
from gametime_judge.grade import CHECKS, DIAGNOSIS, EVENTS, REWARD, USER_TURNS, grade_of
from gametime_judge.prompts import as_judged, dialogue_of
from gametime_results.tables.ordering import in_order
from gametime_results.tables.stated import StatedPrompts

# Programs know an unrated item by the status that the first release gave it.
SCORED, UNRATED = "scored", "abstained"
MISSING = NOT_RECORDED, NOT_ALIGNED, NOT_JUDGED, UNREADABLE = (
    "not recorded",
    "not aligned",
    "not judged",
    "unreadable",
)
_RELEASED_TIMINGS = (
    "reply_gap_s", "overlap_s", "silence_held_s", "task_duration_s", "gap_mean_s", "gap_spread_s",
    "user_beat_s", "agent_beat_s", "shadow_lag_s", "cue_offset_s",
)  # fmt: skip
_TABLED = dict.fromkeys(name for family in FAMILIES.values() for name in family.tabled)
_FURTHER_TIMINGS = tuple(name for name in _TABLED if name not in _RELEASED_TIMINGS)
TIMINGS = _RELEASED_TIMINGS + _FURTHER_TIMINGS
_NUMBERS = (*TIMINGS, *(name for name in DIAGNOSIS if name != "fault"), REWARD)
_COLUMNS = (
    "model", "category", "family", "task", "id", "key", "template", "status", "criterion", "score", "reason",
    *CRITERIA, "silent", *_RELEASED_TIMINGS, "judge", "aligner", "version", "suite", "audio", "alignment", "score_file",
    *DIAGNOSIS, *_FURTHER_TIMINGS, REWARD, "counted",
)  # fmt: skip
# `load_scores` prints the provenance. Until then it is a record, and so is the task.
_PRINTED = ("judge", "aligner", "version", "suite")
_KEPT = (
    *(column for column in _COLUMNS if column not in _PRINTED),
    "provenance",
    "task_record",
    "prompt",
    "raters",
    "by_prompt",
    "fields",
    EVENTS,
    CHECKS,
    USER_TURNS,
)


@dataclass(frozen=True)
class Results:
    """`items` has a row for each model and each item that any model has. `problems` name unreadable files."""

    items: pd.DataFrame
    folders: list[str]
    problems: list[str]


def load_scores(root: str | os.PathLike[str], scores: str | None = None) -> pd.DataFrame:
    """One row for each model and item under `root`; docs/python.md lists the columns.

    `scores` names the score folder: by default each model's first of `scores`, `scores-hybrid` and `scores-rules`.
    """
    return as_frame(load_results(find_sections(Path(root)), scores, measured=True))


def as_frame(results: Results) -> pd.DataFrame:
    items = results.items
    printed = pd.DataFrame([made.printed() if made else {} for made in items["provenance"]], columns=list(_PRINTED))
    faults = items["fault"].astype(object).where(items["fault"].notna(), None)
    own = pd.DataFrame(items["fields"].tolist())
    own = own.rename(columns={name: f"prompt_{name}" for name in _COLUMNS})
    return pd.concat([items.join(printed).assign(fault=faults)[list(_COLUMNS)], own], axis=1)


def default_scores_name(sections: list[Section]) -> str:
    """An LLM's scores. Without any, those with meaning, unless the rules have judged more items."""
    by_llm = any(section.items(LLM_SCORES) for section in sections)
    return LLM_SCORES if by_llm else fullest(sections, (HYBRID_SCORES, RULE_SCORES))


def _folders_of_models(sections: list[Section], scores: str | None) -> dict[str, str]:
    """Models that no LLM has judged share one folder if they have it, so that they can be compared."""
    if scores:
        return dict.fromkeys((section.model for section in sections), check_scores_name(scores))
    by_llm = {section.model for section in sections if section.items(LLM_SCORES)}
    shared = default_scores_name([section for section in sections if section.model not in by_llm] or sections)
    folders = {}
    for model in {section.model for section in sections}:
        has = score_folders([section for section in sections if section.model == model])
        folders[model] = next(
            (name for name in (LLM_SCORES, shared, HYBRID_SCORES, RULE_SCORES) if name in has), shared
        )
    return folders


def load_results(
    sections: list[Section],
    scores: str | None,
    criterion: str | None = None,
    measured: bool = False,
    prompts: Sequence[Item] = (),
    may_lack_scores: bool = False,
) -> Results:
    """`measured` measures the alignments of scores that lack a part of the diagnosis, such as the released ones.

    Each of `prompts` gets a row, even if no model has it.
    """
    folders = _folders_of_models(sections, scores)
    found: dict[str, dict[tuple[str, str], dict[str, Item]]] = {
        section.model: defaultdict(dict) for section in sections
    }
    everything = {(item.category, item.key): item for item in prompts}
    for section in sections:
        for stage in (AUDIOS, ALIGNMENTS, folders[section.model]):
            for item in section.items(stage):
                key = item.category, item.key
                found[section.model][key][stage] = everything[key] = item
    name = folders[sections[0].model]
    has_scores = any(folders[model] in stages for model, items in found.items() for stages in items.values())
    if not (has_scores or (may_lack_scores and everything)):
        others = ", ".join(other for other in score_folders(sections) if other != name)
        cure = f"Choose with --scores: {others}." if others else "Make them with `gametime run ROOT`."
        raise SetupError(f"{sections[0].folder}: no scores in {name}/. {cure}")
    problems: list[str] = []
    stated, models = StatedPrompts(problems), in_order(found)

    def outcome_of(model: str, stages: Mapping[str, Item]) -> dict[str, Any]:
        try:
            return _outcome(stages, folders[model], measured, problems, stated)
        except InputError as error:
            problems.append(str(error))
            return {"status": UNREADABLE, "reason": str(error)}

    def rows() -> Iterator[tuple[Any, ...]]:
        has = {model: {(category, prompt_id(key)) for category, key in items} for model, items in found.items()}
        for key, sample in sorted(everything.items()):
            prompt, outcomes = prompt_id(key[1]), {}
            for model in models:
                # A model may have fewer samples of a prompt than another. If it has none, it lacks that prompt once.
                if key in found[model] or (key[0], prompt) not in has[model]:
                    has[model].add((key[0], prompt))
                    outcomes[model] = outcome_of(model, found[model].get(key, {}))
            # What a prompt's line says of it holds for every model.
            named, fields = (
                next(filter(None, (o.pop(k, None) for o in outcomes.values())), None) for k in ("named", "own")
            )
            task = named or sample.task
            category = task.category_in(sample.section.category)
            shown = criterion or reported_criterion(category, task.family)
            about: dict[str, Any] = {
                "category": category,
                "family": task.family,
                "task": task.name,
                "id": sample.id,
                "key": key[1],
            }
            about |= {"template": template_of(sample.id), "criterion": shown, "task_record": task, "prompt": prompt}
            for model, outcome in outcomes.items():
                row = {"model": model, "fields": fields or {}, **about, **outcome}
                if stored := outcome.get("stored"):
                    rating = stored.ratings[shown]
                    row |= {
                        "by_prompt": _is_unrated_by_its_prompt(stored, shown),
                        "status": UNRATED if rating.score is None else SCORED,
                        "score": rating.score,
                        "reason": rating.reason,
                    }
                yield tuple(row.get(column) for column in _KEPT)

    frame = pd.DataFrame.from_records(list(rows()), columns=_KEPT)
    kinds = dict.fromkeys(("score", *CRITERIA, *_NUMBERS), float) | dict.fromkeys(("silent", "by_prompt"), "boolean")
    frame = frame.astype(kinds | {USER_TURNS: float}).assign(block=_blocks(frame))
    return Results(with_counted(frame), sorted(set(folders.values())), problems)


def _blocks(items: pd.DataFrame) -> "pd.Series[str]":
    """Each item's block, which has the models of one judge. A model with no score at all joins the first."""
    judges = items["provenance"].dropna().map(lambda made: _label(made.judge))
    of_model = {model: " + ".join(sorted(set(names))) for model, names in judges.groupby(items["model"])}
    return items["model"].map(lambda model: of_model.get(model, min(of_model.values(), default=""))).astype(str)


def _label(judge: JudgeIdentity) -> str:
    return "an unnamed judge" if judge.name == UNKNOWN else f"{judge.name} ({judge.rubric})"


def with_counted(items: pd.DataFrame) -> pd.DataFrame:
    """With `counted`, the score as every mean takes it. No model gains by a reply that is hard to judge.

    A prompt that could not be judged is left out for every model of that judge. A reply that could not counts as the
    lowest score. Where a score file does not say which it was, it was the reply if another model has a score there.
    """

    def for_any_model(holds: "pd.Series[bool]") -> "pd.Series[bool]":
        return holds.groupby([items["block"], items["category"], items["prompt"]]).transform("any")

    unrated = items["status"] == UNRATED
    by_prompt = items["by_prompt"].fillna(~for_any_model(items["status"] == SCORED)).astype(bool)
    return items.assign(counted=items["score"].mask(unrated, LOWEST).mask(for_any_model(unrated & by_prompt)))


def _is_unrated_by_its_prompt(score: Score, criterion: str) -> bool | None:
    """None where the file does not say. The judge gives no reward to a prompt to which no reply could be graded."""
    if criterion == "turn_taking" or REWARD not in score.measurements:
        return None
    # Until 0.3.0, a free answer had a reward all the same.
    return score.measurements[REWARD] is None or score.ratings[criterion].reason.startswith("needs an LLM")


def _outcome(
    stages: Mapping[str, Item],
    scores: str,
    measured: bool,
    problems: list[str],
    stated: StatedPrompts,
) -> dict[str, Any]:
    row: dict[str, Any] = {"audio": stages[AUDIOS].files if AUDIOS in stages else None}
    alignment = stages[ALIGNMENTS].sources[0] if ALIGNMENTS in stages else None
    row["alignment"] = alignment and str(alignment)
    if scores not in stages:
        if alignment and measured:
            row |= _times_in(_measured_afresh({}, alignment, stages[ALIGNMENTS], in_full=True), alignment)
        return row | {"status": NOT_JUDGED if alignment else NOT_ALIGNED if AUDIOS in stages else NOT_RECORDED}
    path = stages[scores].sources[0]
    score = read_score(path)
    made_from, named = MadeFrom.of_score(score.judge, path), score.judge.get("task")
    line, file = stated.line_of(stages[scores], made_from)
    task = task_named(named) if isinstance(named, str) else None
    row |= {
        "named": task.as_own() if task and score.judge.get("own_task") else task,
        "own": object_at(score.judge, "fields") | (line.own if line else {}),
    }
    again = partial(_judging_again, stages[scores].section, scores, score, file)
    if line and not made_from.is_of_prompt(line):
        return row | {"status": NOT_JUDGED, "reason": f"the prompt has been corrected since it was judged; {again()}"}
    if not line and made_from.has_lost_its_prompts:
        reason = f"{file} is gone, and may have been corrected. Put it back, or, with its new path, {again()}"
        return row | {"status": NOT_JUDGED, "reason": reason}
    # People's ratings are of the sound itself, whatever became of its alignment.
    by_people = "raters" in score.judge
    if AUDIOS in stages and not _is_of_the_recording(stages[AUDIOS], made_from, None if by_people else alignment):
        if by_people:
            return row | {"status": NOT_JUDGED, "reason": "the recording has changed since people rated it"}
        return row | {
            "status": NOT_ALIGNED,
            "reason": "the recording has changed since it was aligned; run `gametime align`",
        }
    if alignment and not made_from.is_of_alignment(alignment):
        return row | {"status": NOT_JUDGED, "reason": f"the alignment has changed since it was judged; {again()}"}
    if AUDIOS in stages:
        try:
            _ = stages[AUDIOS].sources
        except InputError as error:
            problems.append(f"{error} Its score still counts.")
    values = score.measurements
    if alignment and line and not made_from.is_of_ask(line) and (words := read_alignment(alignment)).user:
        values = grade_of(dialogue_of(words, stages[scores].task, line)).stored()
    elif alignment and (not values or (measured and not {EVENTS, REWARD} <= values.keys())):
        try:
            values = _measured_afresh(values, alignment, stages[scores], measured)
        except InputError as error:
            problems.append(f"{error} Its score still counts.")
    return {
        **row,
        "stored": score,
        **{name: each.score for name, each in score.ratings.items()},
        "silent": values["agent_words"] == 0 if "agent_words" in values else None,
        **{name: as_number(values.get(name)) for name in _NUMBERS},
        **_times_in(values, path),
        "fault": values["fault"] if isinstance(values.get("fault"), str) else None,
        "raters": object_at(score.judge, "raters") or None,
        "provenance": Provenance.of(score.judge),
        "score_file": str(path),
    }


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


def _measured_afresh(stored: Mapping[str, Any], alignment: Path, score: Item, in_full: bool) -> dict[str, Any]:
    """What the judge stored stands, and so does what it took to be asked."""
    words = read_alignment(alignment)
    if not in_full:
        return {"agent_words": len(words.agent)}
    fresh = grade_of(as_judged(words, score.task, stored, score.files[0])).stored()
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
