"""Every item of every model, with its scores or the reason that it has none."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gametime_common.errors import SetupError
from gametime_common.files.layout import (
    ALIGNMENTS,
    AUDIOS,
    HYBRID_SCORES,
    LLM_SCORES,
    RULE_SCORES,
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
    UNKNOWN,
    JudgeIdentity,
    Score,
)
from gametime_common.tasks import prompt_id, reported_criterion, template_of
from gametime_judge.grade import CHECKS, DIAGNOSIS, EVENTS, REWARD, USER_TURNS
from gametime_results.tables.ordering import in_order
from gametime_results.tables.outcomes import FURTHER_TIMINGS, NUMBERS, RELEASED_TIMINGS, SCORED, UNRATED, Outcomes, Row

_COLUMNS = (
    "model", "category", "family", "task", "id", "key", "template", "status", "criterion", "score", "reason",
    *CRITERIA, "silent", *RELEASED_TIMINGS, "judge", "aligner", "version", "suite", "audio", "alignment", "score_file",
    *DIAGNOSIS, *FURTHER_TIMINGS, REWARD, "counted",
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
    outcomes, rows, models = Outcomes(measured), list[tuple[Any, ...]](), in_order(found)
    has = {model: {(category, prompt_id(key)) for category, key in found[model]} for model in models}
    for key, sample in sorted(everything.items()):
        prompt, of_models = (key[0], prompt_id(key[1])), {}
        for model in models:
            # A model may have fewer samples of a prompt than another. If it has none, it lacks that prompt once.
            if key in found[model] or prompt not in has[model]:
                has[model].add(prompt)
                of_models[model] = outcomes.of(found[model].get(key, {}), folders[model])
        rows += _rows(sample, of_models, criterion)
    frame = pd.DataFrame.from_records(rows, columns=_KEPT)
    kinds = dict.fromkeys(("score", *CRITERIA, *NUMBERS), float) | dict.fromkeys(("silent", "by_prompt"), "boolean")
    frame = frame.astype(kinds | {USER_TURNS: float}).assign(block=_blocks(frame))
    return Results(with_counted(frame), sorted(set(folders.values())), outcomes.problems)


def _rows(item: Item, outcomes: Mapping[str, Row], criterion: str | None) -> Iterator[tuple[Any, ...]]:
    """Each model's row for one item. What the prompt's line says of it, as any score has it, holds for every model."""
    task = next((each["named"] for each in outcomes.values() if each.get("named")), item.task)
    category = task.category_in(item.section.category)
    about: Row = {
        "category": category,
        "family": task.family,
        "task": task.name,
        "task_record": task,
        "id": item.id,
        "key": item.key,
        "prompt": prompt_id(item.key),
        "template": template_of(item.id),
        "criterion": (shown := criterion or reported_criterion(category, task.family)),
        "fields": next((each["own"] for each in outcomes.values() if each.get("own")), {}),
    }
    for model, outcome in outcomes.items():
        row = {"model": model, **about, **outcome}
        if stored := outcome.get("stored"):
            rating = stored.ratings[shown]
            row |= {
                "status": UNRATED if rating.score is None else SCORED,
                "score": rating.score,
                "reason": rating.reason,
            }
            row["by_prompt"] = _is_unrated_by_its_prompt(stored, shown)
        yield tuple(map(row.get, _KEPT))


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
