"""Flat `name: number` metrics for an experiment tracker."""

import re
from collections.abc import Sequence

from gametime_common.errors import SetupError

_NAMING = ("model", "category", "family", "task", "measurement", "asked_s")
_OF_SCORES = ("mean", "low", "high", "prompts", "expected", "floor", "consistency", "pass_rate")
Record = dict[str, object]


def of_scores(record: Record) -> Record:
    """Without the counts of what is missing."""
    return {name: record.get(name) for name in (*_NAMING, *_OF_SCORES)}


def metrics(records: Sequence[Record], several_models: bool) -> dict[str, float]:
    """One model's metrics do not carry its name, so that a tracker draws each over the checkpoints.

    What has no value is left out.
    """
    naming, flat = _NAMING if several_models else _NAMING[1:], dict[str, float]()
    for record in records:
        # These signs are all that MLflow, Weights & Biases and TensorBoard take alike.
        prefix = "/".join(
            re.sub(r"[^\w-]+", "_", str(record[part]).replace(".-", "-")) for part in naming if record.get(part)
        )
        numbers = {
            f"{prefix}/{name}": value
            for name, value in record.items()
            if isinstance(value, int | float) and name not in _NAMING
        }
        if numbers.keys() & flat.keys():
            raise SetupError(f"{record['model']}: two names become {prefix} as a metric. Rename one of their folders.")
        flat |= numbers
    return flat
