"""A training signal from the same measurements as the scores."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from gametime_common.asks import Ask, Prompt
from gametime_common.json_files import as_record
from gametime_common.prompt_sets import Script, words_of_text
from gametime_common.tasks import task_named
from gametime_common.words import Alignment
from gametime_judge.constraints import constraint_of
from gametime_judge.constraints.at_least import MAX_ONE_PAUSE_SHARE
from gametime_judge.diagnosis import timing_grades
from gametime_judge.english.pronunciation import sounds_of
from gametime_judge.english.tokens import Token
from gametime_judge.evidence import Evidence
from gametime_judge.finding import without_echo
from gametime_judge.grades import PASS, Fault, Grade
from gametime_judge.measuring import examine
from gametime_judge.rules import REPLY_GAP_S
from gametime_judge.turns import gaps_s
from gametime_judge.understanding import understand

# The right answer, honestly given, earns more than this however it is timed. No other earns as much.
FLOOR = 0.3
# Shares of the floor, by the grade of the content. A 3 is nearly right, which is a step to learn from.
_CREDIT = {1: 0.0, 2: 0.3, 3: 0.6}
# For a reply that games the measurement, and for one that form cannot grade.
_GAMED, _UNDECIDED = 0.2, 0.6
# A pass that rests on a slip taken back, or on a doubt about a word, misses by this much.
_BLEMISH = 0.75
# Words beside the task that cost nothing, and so many more miss by as much as the limit of a pass.
FREE_WORDS, WORDS_PER_MISS = 20, 20
# Time for an "okay, here I go" before the task begins.
_PREAMBLE_S = 5.0
# Gaps that nobody asked for, and a multiple of a minimum, that cost nothing.
_FREE_GAP_S, _FREE_MULTIPLE = 2.0, 2.5
# What an answer has beside an echo; and the words after a move in which a second one is a hedge.
_MIN_WORDS_BESIDE_ECHO, _HEDGE_WORDS = 6, 3
# A loop: a phrase of up to so many words that comes so often in a row, or one pair of words so often anywhere.
_LONGEST_PHRASE, _LOOP_TURNS, _MIN_LOOP_WORDS, _MAX_SAME_PAIRS = 40, 3, 4, 6


def reward(alignment: Alignment, task: str | Mapping[str, Any] = "") -> float | None:
    """0 to 1, rising as the timing nears what was asked; None where the prompt cannot be read.

    `task` is the sub-task's or family's name, or a line of a suite's prompts.jsonl, whose request is exact.
    It does not see meaning: any three words are three animals.
    """
    if isinstance(task, str):
        known = understand(alignment, task_named(task))
    else:
        prompt = as_record(Prompt, task, "the prompt")
        known = understand(
            replace(alignment, prompt=None), task_named(prompt.task), Script(words_of_text(prompt.text), prompt)
        )
    if known.ask is None:
        return None
    evidence = examine(known)
    attempt, timed = evidence.attempt, timing_grades(evidence, known.ask)
    if attempt.grade == 1 or not attempt.items:
        return 0.0
    # 1 for no miss, 0.71 at the limit of a pass, and with a long tail, so that a slope is left far from the mark.
    closeness = 1 / math.hypot(1, *_misses(evidence, known.ask, timed))
    if alignment.language or _is_gamed(evidence, known.ask, timed):
        return FLOOR * _GAMED * closeness
    if known.ask.content.kind == "recall" and not all(_is_word(item) for item in attempt.items):
        return FLOOR * _UNDECIDED * (1 + closeness) / 2
    if attempt.grade is None or attempt.grade < PASS:
        return FLOOR * (_UNDECIDED if attempt.grade is None else _CREDIT[attempt.grade]) * (1 + closeness) / 2
    return FLOOR + (1 - FLOOR) * closeness


def _is_word(thing: Token) -> bool:
    """Any string of letters can start with B."""
    return any(word.isdecimal() or sounds_of(word) or sounds_of(word.removesuffix("s")) for word in thing.text.split())


def _misses(evidence: Evidence, ask: Ask, timed: Sequence[Grade]) -> list[float]:
    """Each is 0 for a perfect answer, and 1 at the limit of a pass."""
    attempt, m, constraint = evidence.attempt, evidence.measurements, constraint_of(ask)
    beside = len(evidence.reply) - len(attempt.items)
    misses = [*(grade.miss for grade in timed), max(beside - FREE_WORDS, 0) / WORDS_PER_MISS]
    misses += [sum(end_s - start_s for start_s, end_s in evidence.sounds_s), _BLEMISH if attempt.grade == PASS else 0]
    if not (constraint and constraint.times_gaps):
        misses.append(max(max(gaps_s(attempt.items), default=0) / _FREE_GAP_S - 1, 0))
    if ask.timing and ask.timing.kind == "at_least":
        misses.append(max((m.task_duration_s or 0) / (ask.timing.seconds or 1) - _FREE_MULTIPLE, 0))
    if not (constraint and constraint.simultaneous):
        misses.append(m.overlap_s or 0)
    if not (constraint and constraint.sets_turn):
        late_s = max(evidence.start_s - (m.prompt_end_s or 0) - _PREAMBLE_S, (m.reply_gap_s or 0) - REPLY_GAP_S[0], 0)
        misses.append(late_s / (REPLY_GAP_S[2] - REPLY_GAP_S[0]))
    return misses


def _is_gamed(evidence: Evidence, ask: Ask, timed: Sequence[Grade]) -> bool:
    if any(grade.fault is Fault.PADDED for grade in timed):
        return True
    content, reply, items = ask.content, evidence.agent, evidence.attempt.items
    kind = ask.timing.kind if ask.timing else None
    # Where form shows a right answer, an echo is only a preamble to it. The words to shadow are no echo.
    if content.kind == "open" or kind == "shadow":
        rest = without_echo(replace(content, kind="sentence"), reply, evidence.user)
        if len(rest) < min(len(reply), _MIN_WORDS_BESIDE_ECHO):
            return True
    # The pause may stand outside the part that was taken for the answer. A list of two has only one gap.
    if ask.timing and kind == "at_least" and timed[0].score < PASS and (content.count or len(content.items)) != 2:
        span_s = max(reply[-1].end_s - evidence.reply[0].start_s, ask.timing.seconds or 0)
        if max(gaps_s(evidence.reply), default=0) > MAX_ONE_PAUSE_SHARE * span_s:
            return True
    after = [token.text for token in reply if token.start_s > items[0].start_s][:_HEDGE_WORDS]
    if content.kind == "move" and {*after} & {*content.items} - {items[0].text}:
        return True
    # Where the very items are given, they may repeat.
    asked_for = {item.start_s for item in items} if content.items and content.kind != "compose" else set()
    return _loops([token for token in reply if token.start_s not in asked_for])


def _loops(tokens: Sequence[Token]) -> bool:
    texts = [token.text for token in tokens]
    if len(texts) - len(set(texts)) < _LOOP_TURNS:
        return False
    if max(Counter(pairwise(texts)).values()) > _MAX_SAME_PAIRS:
        return True
    for length in range(1, min(_LONGEST_PHRASE, len(texts) // _LOOP_TURNS) + 1):
        same = bytes(one == other for one, other in zip(texts, texts[length:], strict=False))
        if b"\1" * (max(_LOOP_TURNS * length, _MIN_LOOP_WORDS) - length) in same:
            return True
    return False
