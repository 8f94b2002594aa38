"""A paragraph for a paper on how its scores were made."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from gametime_common.console import several
from gametime_common.files.scores import RULE_JUDGE, UNKNOWN, AlignerIdentity, JudgeIdentity
from gametime_results.tables.cautions import cautions, sources_of_prompts
from gametime_results.tables.ordering import in_order
from gametime_results.tables.outcomes import MISSING, SCORED, UNRATED
from gametime_results.tables.statistics import MIN_CLUSTERS
from gametime_results.tables.views import label

CITATION = "Chang et al., ICASSP 2026; arXiv:2509.26388"


def method_paragraph(items: pd.DataFrame) -> str:
    return " ".join(_sentences(items))


def _sentences(items: pd.DataFrame) -> Iterator[str]:
    made = set(items["provenance"].dropna())
    prompts = items[items["counted"].notna()].drop_duplicates(["category", "prompt"])
    sources = _listed(sources_of_prompts(items)).replace("one's", "our")
    suites = _listed(f"({each.suite})" for each in made if each.suite and each.suite.startswith("generated"))
    source = f", from {sources} {suites}".rstrip() + " and not the official test set" if sources else ""
    versions = _listed(each.version for each in made if each.version != UNKNOWN)
    yield f"We follow the Game-Time benchmark ({CITATION})."
    families = prompts["family"].nunique()
    yield (
        f"We scored {several(len(prompts), 'prompt')} in {families} task "
        f"famil{'y' if families == 1 else 'ies'}{source}."
    )
    yield (
        f"The scores were made with the gametime toolkit {versions}."
        if versions
        else "The scores state no toolkit version."
    )
    if aligners := _listed(_aligner(each.aligner) for each in made if each.aligner):
        corrected = sum(each.corrected for each in items["provenance"].dropna())
        yield f"Word times came from {aligners}" + (
            f", with {several(corrected, 'alignment')} corrected by hand." if corrected else "."
        )
    criteria = _listed(map(label, items["criterion"]))
    yield f"Replies were rated from 1 to 5 for {criteria} by {_listed(_judge(each.judge) for each in made)}."
    if aligners:
        known = {each.prompt_known for each in made}
        origins = (("the prompts as written", True), ("the transcript of the user's speech", False))
        yield f"What was asked was taken from {' or '.join(text for text, kind in origins if kind in known)}."
    yield "A 4 or a 5 is a pass. Overall gives each family the same weight."
    counts = []
    for model in in_order(items["model"]):
        own = items[items["model"] == model]
        status = own["status"].mask((own["status"] == UNRATED) & own["counted"].isna(), "left out")
        scored, unrated, left_out, missing = (
            status.isin(each).sum() for each in ([SCORED], [UNRATED], ["left out"], MISSING)
        )
        counts.append(f"{model}, {scored} scored, {unrated} unrated, {left_out} left out and {missing} missing")
    yield (
        "A reply that the judge left unrated counts as a 1, a prompt that it could not judge is left out for every "
        f"model, and missing items are left out ({'; '.join(counts)})."
    )
    if items.duplicated(["model", "category", "prompt"]).any():
        yield "Several takes of one prompt are averaged, and count as one."
    yield (
        "The 95% intervals are Wilson score intervals for the mean as a share of the scale, with Student's t and with "
        f"the variance clustered by prompt template in families that have {MIN_CLUSTERS} or more."
    )
    yield from (note for note in cautions(items, about_rules=False) if "official" not in note)


def _listed(texts: Iterable[str]) -> str:
    return " and ".join(sorted(set(texts)))


def _aligner(aligner: AlignerIdentity) -> str:
    names = {"whisperx-plain": "unmodified WhisperX", "whisperx-imported": "WhisperX's own files"}
    name = names.get(aligner.method, f"the toolkit's aligner, method {aligner.method}")
    return name if aligner.model == UNKNOWN else f"{name} ({aligner.model}, {aligner.precision})"


def _judge(judge: JudgeIdentity) -> str:
    if version := re.search(r"rules-\d+", judge.rubric):
        meaning = "but not for meaning" if judge.name == RULE_JUDGE else f"with {judge} wherever meaning was needed"
        return f"the toolkit's rules for timing and form (tolerances of version {version[0]}), {meaning}"
    return {UNKNOWN: "a judge that the scores do not name", "people": "people"}.get(judge.name, f"the LLM {judge}")
