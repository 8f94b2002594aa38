"""Measuring one dialogue against what its prompt asks."""

from dataclasses import replace
from statistics import fmean, median
from typing import Any

from gametime_common.asks import Ask, Content
from gametime_common.json_files import as_record
from gametime_common.tasks import Task, task_named
from gametime_common.words import Alignment
from gametime_judge import turns
from gametime_judge.constraints import constraint_of
from gametime_judge.english.tokens import tokens_of
from gametime_judge.evidence import Evidence, Measurements
from gametime_judge.finding import find_attempt
from gametime_judge.understanding import Understanding, understand

_LISTS = ("numbers", "letters", "words", "recall")


def measure(alignment: Alignment, task: str = "") -> Measurements:
    """Measure a dialogue. `task` is the sub-task's or family's name; without it, the prompt alone is read."""
    return examine(understand(alignment, task_named(task))).measurements


def examine_as_judged(alignment: Alignment, task: Task, asked: object, score_file: str) -> Evidence:
    """`asked` is what a score file says was asked, if anything. It may have come from --prompts, or from an LLM."""
    known = understand(alignment, task)
    return examine(replace(known, ask=as_record(Ask, asked, score_file)) if asked else known)


def examine(known: Understanding) -> Evidence:
    alignment, task, ask, doubt = known.alignment, known.task, known.ask, known.doubt
    user, agent = tokens_of(alignment.user) if known.placement else list(known.tokens), tokens_of(alignment.agent)
    end_s = alignment.prompt.end_s if alignment.prompt else max((token.end_s for token in user), default=None)
    constraint = constraint_of(ask)

    reply = turns.without_greeting(agent, user)
    attempt = find_attempt(ask or Ask(Content("open")), reply, user, end_s or 0)
    items = attempt.items
    listed = ask is not None and (ask.content.kind in _LISTS or (constraint is not None and constraint.rhythmic))
    gaps_s = turns.gaps_s(items) if listed else []
    values: dict[str, Any] = {
        "prompt_end_s": end_s,
        "reply_gap_s": reply[0].start_s - end_s if reply and end_s is not None else None,
        "overlap_s": turns.overlap_s(user, reply),
        "silence_held_s": max(turns.silences_s(end_s, reply, items[0])) if items and end_s is not None else None,
        "task_start_s": items[0].start_s if items else None,
        "task_duration_s": items[-1].end_s - items[0].start_s if items else None,
        "gaps_s": gaps_s,
        "gap_mean_s": fmean(gaps_s) if gaps_s else None,
        "gap_spread_s": turns.spread_s(gaps_s) if len(gaps_s) > 1 else None,
        "agent_beat_s": median(turns.beats_s(items)) if gaps_s else None,
    }
    if constraint and ask and ask.timing:
        values |= constraint.measure(attempt, ask.timing)
    rounded = {name: _in_whole_ms(value) for name, value in values.items()}
    return Evidence(
        task, Measurements(ask, len(alignment.agent), **rounded), doubt, user, agent, reply, attempt, alignment.sounds_s
    )


def _in_whole_ms(seconds: float | list[float] | None) -> Any:
    if isinstance(seconds, list):
        return tuple(round(each, 3) for each in seconds)
    return None if seconds is None else round(seconds, 3)
