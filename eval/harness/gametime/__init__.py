"""The public Python API. Each name is imported on first use, so that the command starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING

from gametime_common import VERSION

if TYPE_CHECKING:
    from gametime.evaluation import evaluate
    from gametime.recording.agent import Agent
    from gametime.recording.turn_based import turn_based
    from gametime_align.library import Aligner
    from gametime_common.alignment_files import read_alignment
    from gametime_common.errors import GameTimeError
    from gametime_common.words import Alignment, Word
    from gametime_judge.events import events
    from gametime_judge.library import grade, measure, reward, score_by_rule
    from gametime_judge.llm.library import MeaningJudge
    from gametime_results.tables.results import load_scores

__version__ = VERSION
__all__ = [
    "Agent",
    "Aligner",
    "Alignment",
    "GameTimeError",
    "MeaningJudge",
    "Word",
    "evaluate",
    "events",
    "grade",
    "load_scores",
    "measure",
    "read_alignment",
    "reward",
    "score_by_rule",
    "turn_based",
]
_HOMES = {
    "Agent": "gametime.recording.agent",
    "Aligner": "gametime_align.library",
    "Alignment": "gametime_common.words",
    "GameTimeError": "gametime_common.errors",
    "MeaningJudge": "gametime_judge.llm.library",
    "Word": "gametime_common.words",
    "evaluate": "gametime.evaluation",
    "events": "gametime_judge.events",
    "grade": "gametime_judge.library",
    "load_scores": "gametime_results.tables.results",
    "measure": "gametime_judge.library",
    "read_alignment": "gametime_common.alignment_files",
    "reward": "gametime_judge.library",
    "score_by_rule": "gametime_judge.library",
    "turn_based": "gametime.recording.turn_based",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gametime' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
