"""What made a table's scores, and what a reader must know before comparing them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import pandas as pd

from gametime_common.files.scores import RULE_JUDGE, UNKNOWN, Provenance
from gametime_common.tasks import OWN
from gametime_results.tables.outcomes import MISSING


def signature(items: pd.DataFrame) -> str:
    """What made the scores, in one line."""
    printed = [made.printed() for made in set(items["provenance"].dropna())]
    named = (("Suite", "suite"), ("Aligner", "aligner"), ("Judge", "judge"), ("gametime", "version"))
    parts = ((label, [each[name] for each in printed if each[name] is not None]) for label, name in named)
    return " ".join(f"{label}: {_joined(values)}." for label, values in parts if values)


def cautions(items: pd.DataFrame, *, about_rules: bool = True) -> list[str]:
    """What a reader must know before comparing these scores with others."""
    if items["block"].nunique() > 1:
        each = (note for _, rows in items.groupby("block") for note in cautions(rows, about_rules=False))
        blocks = "; ".join(f"{_joined(rows['model'])} by {judge}" for judge, rows in items.groupby("block"))
        return [f"Each block has its own judge, so compare scores only within a block: {blocks}.", *dict.fromkeys(each)]
    found = []
    counts = Counter(zip(items["model"], items["provenance"], strict=True))
    judged: list[tuple[str, Provenance, int]] = [(model, made, n) for (model, made), n in counts.items() if made]
    for name in ("judge", "aligner", "suite"):
        groups: dict[object, Counter[str]] = defaultdict(Counter)
        for model, made, count in judged:
            groups[getattr(made, name)][model] += count
        if len(groups) > 1:
            absent = "none" if name == "suite" else UNKNOWN
            parts = [
                f"{value or absent} for {_joined(models)} ({models.total()} items)" for value, models in groups.items()
            ]
            found.append(f"Warning: this mixes {name}s, so its scores are not comparable: {'; '.join(sorted(parts))}.")
    if not found and len({made.prompt_known for _, made, _ in judged}) > 1:
        heard = _joined(model for model, made, _ in judged if not made.prompt_known)
        found.append(
            f"Warning: for {heard}, what was asked was read from the recordings, and for others from the prompts. "
            "Judge all with --prompts."
        )
    found += _unequal_items(items) + _pooled(items)
    if about_rules and any(made.judge.name == RULE_JUDGE for _, made, _ in judged):
        found.append("These are rule scores, not the paper's LLM scores. They leave out what needs meaning.")
    if "run" in items and (items.groupby("model")["run"].nunique() > 1).any():
        found.append("Runs with several seeds are pooled, and the spread between them is in their intervals.")
    if sources := _joined(sources_of_prompts(items)):
        found.append(f"The prompts are from {sources}, not the official Game-Time test set.")
    return found


def sources_of_prompts(items: pd.DataFrame) -> list[str]:
    """Where the prompts came from that are known not to be the benchmark's."""
    suites = {made.suite for made in set(items["provenance"].dropna()) if made.suite}
    own = {suite for suite in suites if suite.startswith("own (")}
    is_from = {"a set of one's own": own or (items["category"] == OWN).any(), "a generated suite": suites - own}
    return [source for source, holds in is_from.items() if holds]


def _unequal_items(items: pd.DataFrame) -> list[str]:
    """A model must not gain by lacking items."""
    counts_for_another = items["counted"].notna().groupby([items["category"], items["key"]]).transform("any")
    counts = items.loc[counts_for_another & items["status"].isin(MISSING), "model"].value_counts().sort_index()
    if counts.empty:
        return []
    return [
        "Warning: the models' means are over different items. Missing, but scored for another model: "
        f"{', '.join(f'{count} of {model}' for model, count in counts.items())}. "
        "`gametime compare` uses only the items that both have."
    ]


def _pooled(items: pd.DataFrame) -> list[str]:
    present = items[items["provenance"].notna()].drop_duplicates(["model", "category", "key"])
    twins = present[present.duplicated(["model", "category", "task", "id"], keep=False)].sort_values(
        ["model", "task", "id"]
    )
    if twins.empty:
        return []
    first, second = twins["key"].iloc[:2]
    return [
        f"Warning: {first} and {second} count as one model's. If they are two models, give each a folder with its "
        "own audios/."
    ]


def _joined(values: Iterable[object]) -> str:
    return " + ".join(sorted(set(map(str, values))))
