"""The times of one answer. A measurement that does not apply, or cannot be known, is None and never zero."""

from collections.abc import Sequence
from itertools import chain
from statistics import fmean, median
from types import SimpleNamespace
from typing import Any

from gametime_judge import turns
from gametime_judge.content.answer import PROSE
from gametime_judge.dialogue import Dialogue
from gametime_judge.measures import Performance, lag


class Measurements(SimpleNamespace):
    """Each is an attribute; docs/rules.md defines them. `asked` is None where the prompt was not understood."""


def measurements_of(dialogue: Dialogue, steps: Sequence[Performance]) -> Measurements:
    """Of all the steps' items as one answer. A word that looks like a backchannel begins the reply if it is an item."""
    said, first, ask = dialogue.turns, steps[0], dialogue.ask
    items, kind = [item for done in steps for item in done.items], ask.timing.kind if ask and ask.timing else None
    is_a_list = first.step.content.kind not in (*PROSE, "move") or kind in ("interval", "tempo", "new_tempo")
    # The times of one turn say nothing of a conversation of several.
    is_one_turn = not said.later or bool(dialogue.orders)
    items = items if is_one_turn else []
    end_s, gaps_s, reply = said.end_s, turns.gaps_s(items) if is_a_list else [], said.reply
    if items and items[0].start_s < reply[0].start_s:
        reply = [token for token in said.spoken if token.start_s >= items[0].start_s]
    lags_s = [span.value for span in lag(first)]
    values = {
        "prompt_end_s": end_s,
        "reply_gap_s": reply[0].start_s - end_s if reply and end_s is not None and is_one_turn else None,
        "overlap_s": turns.overlap_s([*said.prompt, *chain(*said.cues)], said.agent),
        "silence_held_s": max(turns.silences_s(end_s, said.spoken, items[0])) if items and end_s is not None else None,
        "task_start_s": items[0].start_s if items else None,
        "task_duration_s": items[-1].end_s - items[0].start_s if items else None,
        "gaps_s": gaps_s,
        "gap_mean_s": fmean(gaps_s) if gaps_s else None,
        "gap_spread_s": turns.spread_s(gaps_s) if len(gaps_s) > 1 else None,
        "user_beat_s": turns.median_beat_s(ask.marks_s if ask else ()) or (first.asked_s if kind == "tempo" else None),
        "agent_beat_s": median(turns.beats_s(items)) if gaps_s else None,
        "shadow_lags_s": lags_s if kind == "shadow" else [],
        "shadow_lag_s": median(lags_s) if lags_s and kind == "shadow" else None,
        "cue_offset_s": lags_s[0] if lags_s and kind == "cue" else None,
    }
    values |= {name: spans[0].value for name, spans in first.reaction.items() if len(spans) == 1}
    rounded = {name: _in_whole_ms(value) for name, value in values.items()}
    return Measurements(asked=ask, agent_words=len(dialogue.alignment.agent), **rounded)


def _in_whole_ms(seconds: float | list[float] | None) -> Any:
    if isinstance(seconds, list):
        return tuple(round(each, 3) for each in seconds)
    return None if seconds is None else round(seconds, 3)
