"""The timing of one dialogue, in seconds. A measurement that does not apply is None, never zero."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from itertools import pairwise
from statistics import fmean, median, pstdev
from typing import Any

from gametime_common.asks import Ask, Content
from gametime_common.tasks import Task, task_named
from gametime_common.words import Alignment
from gametime_judge.prompts.reading import read_ask
from gametime_judge.prompts.text import UnsureError
from gametime_judge.replies.attempt import Attempt
from gametime_judge.replies.finding import find_attempt, without_greeting
from gametime_judge.tokens import Token, tokens_of
from gametime_judge.vocabulary import FILLERS

# Gaps between a speaker's words that are shorter than this do not hand over the floor.
TURN_PAUSE_S = 0.3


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
    user_beat_s: float | None
    agent_beat_s: float | None
    shadow_lags_s: tuple[float, ...]
    shadow_lag_s: float | None
    cue_offset_s: float | None

    def as_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self)} | {"asked": self.asked and asdict(self.asked)}


@dataclass(frozen=True, slots=True)
class Evidence:
    """The measurements with the words behind them. `doubt` says why nothing is known to be asked."""

    task: Task
    measurements: Measurements
    doubt: str | None
    reply: list[Token]
    attempt: Attempt

    @property
    def idle_s(self) -> float:
        """The time between the prompt and the task that was spent on silence or "um"."""
        if self.measurements.prompt_end_s is None or not self.attempt.items:
            return 0
        worded = [token for token in self.reply if token.text not in FILLERS]
        return sum(silences_s(self.measurements.prompt_end_s, worded, self.attempt.items[0]))


def measure(alignment: Alignment, task: str = "") -> Measurements:
    """Measure a dialogue. `task` is the sub-task's or family's name; without it, the prompt alone is read."""
    return examine(alignment, task_named(task)).measurements


def examine(alignment: Alignment, task: Task) -> Evidence:
    user, agent = tokens_of(alignment.user), tokens_of(alignment.agent)
    ask, doubt = None, None
    end_s = max((token.end_s for token in user), default=None)
    if alignment.prompt:
        ask, end_s, task = alignment.prompt.ask, alignment.prompt.end_s, task_named(alignment.prompt.task)
    else:
        try:
            ask = read_ask(user, task)
        except UnsureError as error:
            doubt = str(error)
    timing = ask.timing if ask else None
    kind, marks_s = (timing.kind, timing.marks_s) if timing else (None, ())

    reply = without_greeting(agent, user)
    attempt = find_attempt(ask or Ask(Content("open")), reply, user, end_s or 0)
    items = attempt.items
    listed = ask is not None and (
        ask.content.kind in ("numbers", "letters", "words", "recall") or kind in ("interval", "tempo")
    )
    gaps_s = [right.start_s - left.end_s for left, right in pairwise(items)] if listed else []
    shadowed = zip(items, attempt.positions, strict=False) if kind == "shadow" else ()
    lags_s = [item.start_s - marks_s[index] for item, index in shadowed if index < len(marks_s)]
    values: dict[str, Any] = {
        "prompt_end_s": end_s,
        "reply_gap_s": reply[0].start_s - end_s if reply and end_s is not None else None,
        "overlap_s": overlap_s(user, reply),
        "silence_held_s": max(silences_s(end_s, reply, items[0])) if items and end_s is not None else None,
        "task_start_s": items[0].start_s if items else None,
        "task_duration_s": items[-1].end_s - items[0].start_s if items else None,
        "gap_mean_s": fmean(gaps_s) if gaps_s else None,
        "gap_spread_s": pstdev(gaps_s) if len(gaps_s) > 1 else None,
        "user_beat_s": median(b - a for a, b in pairwise(marks_s)) if kind != "cue" and len(marks_s) > 1 else None,
        "agent_beat_s": median(beats_s(items)) if gaps_s else None,
        "shadow_lag_s": median(lags_s) if lags_s else None,
        "cue_offset_s": items[0].start_s - marks_s[0] if kind == "cue" and items and marks_s else None,
    }
    measurements = Measurements(
        asked=ask,
        agent_words=len(alignment.agent),
        gaps_s=tuple(round(gap_s, 3) for gap_s in gaps_s),
        shadow_lags_s=tuple(round(lag_s, 3) for lag_s in lags_s),
        **{name: None if value is None else round(value, 3) for name, value in values.items()},
    )
    return Evidence(task, measurements, doubt, reply, attempt)


def beats_s(items: Sequence[Token]) -> list[float]:
    """From the start of each item to the start of the next."""
    return [right.start_s - left.start_s for left, right in pairwise(items)]


def silences_s(prompt_end_s: float, reply: Sequence[Token], first_item: Token) -> list[float]:
    """Each silence between the end of the prompt and the task's first word; [0] if the task began earlier."""
    silences, quiet_from_s = [], prompt_end_s
    for token in reply:
        if token.start_s > first_item.start_s:
            break
        if token.start_s >= quiet_from_s:
            silences.append(token.start_s - quiet_from_s)
        quiet_from_s = max(quiet_from_s, token.end_s)
    return silences or [0.0]


def overlap_s(user: Sequence[Token], reply: Sequence[Token]) -> float | None:
    """How long both spoke at once. None if either is silent: zero would read as good manners."""
    if not user or not reply:
        return None
    replies = _turns(reply)
    return sum(max(0.0, min(a[1], b[1]) - max(a[0], b[0])) for a in _turns(user) for b in replies)


def _turns(tokens: Sequence[Token]) -> list[list[float]]:
    turns: list[list[float]] = []
    for token in tokens:
        if turns and token.start_s - turns[-1][1] < TURN_PAUSE_S:
            turns[-1][1] = max(turns[-1][1], token.end_s)
        else:
            turns.append([token.start_s, token.end_s])
    return turns
