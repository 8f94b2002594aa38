"""The public Python API. Each name is imported on first use, so that the command starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING

from gametime_common import VERSION

if TYPE_CHECKING:
    from gametime.evaluation import evaluate
    from gametime.recording.takes import Agent
    from gametime.recording.turn_based import turn_based
    from gametime_align.library import Aligner
    from gametime_common.errors import GameTimeError
    from gametime_common.files.alignments import read_alignment
    from gametime_common.words import Alignment, Word
    from gametime_judge.events import events
    from gametime_judge.library import MeaningJudge, grade, measure, reward, score_by_rule
    from gametime_results.tables.results import load_scores

__version__ = VERSION
_NAMES_IN = {
    "gametime.evaluation": ["evaluate"],
    "gametime.recording.takes": ["Agent"],
    "gametime.recording.turn_based": ["turn_based"],
    "gametime_align.library": ["Aligner"],
    "gametime_common.errors": ["GameTimeError"],
    "gametime_common.files.alignments": ["read_alignment"],
    "gametime_common.words": ["Alignment", "Word"],
    "gametime_judge.events": ["events"],
    "gametime_judge.library": ["MeaningJudge", "grade", "measure", "reward", "score_by_rule"],
    "gametime_results.tables.results": ["load_scores"],
}
_HOMES = {name: module for module, names in _NAMES_IN.items() for name in names}
__all__ = [
    "Agent", "Aligner", "Alignment", "GameTimeError", "MeaningJudge", "Word", "evaluate", "events", "grade",
    "load_scores", "measure", "read_alignment", "reward", "score_by_rule", "turn_based",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gametime' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
