"""The way into the reader: a prompt's words and its task's name give an ask, or the reason that there is none."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gametime_common.asks import Ask, Timing
from gametime_common.tasks import TIMING_OF_FAMILY, Task
from gametime_common.words import Word
from gametime_judge.english.tokens import tokens_of
from gametime_judge.read.named import kind_asked_by, read_named
from gametime_judge.read.wording import UnreadError
from gametime_judge.stating import contradiction, is_the_benchmarks, problems_of

# Three minutes of speech. Beyond that it is no instruction of this benchmark.
MAX_PROMPT_WORDS = 500
_LIST_NUMBER = re.compile(r"\(?\d+[.):]|[-*\u2022]")


def read_ask(words: Sequence[Word], task: Task) -> Ask:
    """Raises UnreadError rather than guess. The agent's words play no part."""
    if len(words) > MAX_PROMPT_WORDS:
        raise UnreadError(f"it has over {MAX_PROMPT_WORDS} words")
    # In "1. 2. 3. Go on", the first number is no list's.
    if words[1:] and _LIST_NUMBER.fullmatch(words[0].text) and not words[1].text[:1].isdigit():
        words = words[1:]
    if not (tokens := tokens_of(words, punctuated=True)):
        raise UnreadError("the user's channel has no words")
    if kind := kind_asked_by(task):
        ask = read_named(tokens, task, kind)
    else:
        from gametime_judge.read.plain import read_plain

        ask = in_its_family(read_plain(words), task)
    if problem := next(problems_of(ask, tokens), None):
        raise UnreadError(problem)
    return ask


def in_its_family(ask: Ask, task: Task) -> Ask:
    """A family's name says what a time without a bound is for, and that the user will speak again."""
    family, timing = TIMING_OF_FAMILY.get(task.family), ask.timing
    if family and task.category == "reactive" and ask.content and (not timing or timing.kind == "interval"):
        ask = replace(ask, timing=Timing(family, first_gap_s=timing.seconds if timing else None))
    elif timing and timing.kind == "exact" and family in ("within", "at_least"):
        ask = replace(ask, timing=Timing(family, timing.seconds, near=family == "within"))
    if is_the_benchmarks(task.name) and (clash := contradiction(task, ask)):
        raise UnreadError(f"its task {clash}")
    return ask
