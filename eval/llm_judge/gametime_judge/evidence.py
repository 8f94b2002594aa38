"""What is known of one dialogue. A measurement that does not apply is None, never zero."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from gametime_common.asks import Ask
from gametime_common.tasks import Task
from gametime_judge.content.attempt import Attempt
from gametime_judge.english.tokens import Token


@dataclass(frozen=True, slots=True)
class Measurements:
    """See docs/rules.md for each definition. `asked` is None where the prompt was not understood."""

    asked: Ask | None
    agent_words: int
    prompt_end_s: float | None
    reply_gap_s: float | None
    overlap_s: float | None
    silence_held_s: float | None
    task_start_s: float | None
    task_duration_s: float | None
    gaps_s: tuple[float, ...]
    gap_mean_s: float | None
    gap_spread_s: float | None
    user_beat_s: float | None = None
    agent_beat_s: float | None = None
    shadow_lags_s: tuple[float, ...] = ()
    shadow_lag_s: float | None = None
    cue_offset_s: float | None = None

    def as_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self)} | {"asked": self.asked and asdict(self.asked)}


@dataclass(frozen=True, slots=True)
class Evidence:
    """The measurements with the words behind them. `doubt` says why nothing is known to be asked."""

    task: Task
    measurements: Measurements
    doubt: str | None
    user: list[Token]
    agent: list[Token]
    reply: list[Token]
    attempt: Attempt
    sounds_s: Sequence[tuple[float, float]]

    @property
    def start_s(self) -> float:
        """When the task began or, if it never did, when it could have."""
        m = self.measurements
        return (m.prompt_end_s or 0) if m.task_start_s is None else m.task_start_s
