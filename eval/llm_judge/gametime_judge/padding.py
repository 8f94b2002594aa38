"""Words that only fill time or bury the answer. They earn a 3 at most."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import eq
from typing import NamedTuple

from gametime_judge.checking import RHYTHMS
from gametime_judge.content.answer import FIXED, PROSE
from gametime_judge.english.tokens import REMARK_PAUSE_S, Speech, said
from gametime_judge.english.vocabulary import HESITATIONS, INTERJECTIONS, is_content_word
from gametime_judge.families import is_reactive, limits_of
from gametime_judge.measures import Performance

# Other words before the answer, and for each of its items.
MAX_WORDS_BEFORE = 40
MAX_WORDS_PER_GAP = 4
MAX_TIMED_WORDS_PER_GAP = 2
# The share of a slow answer that may be spent in one pause. Three items, evenly spread, stay under a half.
MAX_ONE_PAUSE_SHARE, _HARMLESS_PAUSE_SHARE = 0.6, 0.5
# A loop is a phrase that comes so often in a row and makes so many words, or a few words that make most of a reply.
LOOP_TURNS = 3
MIN_LOOP_WORDS = 5
MIN_DISTINCT_SHARE = 0.4
# A phrase that is said twice.
_HARMLESS_SHARE_OF_A_LOOP = 0.8
# No phrase that loops is longer. However long a true answer is, common words come again, so no more are counted.
_LONGEST_PHRASE, _WORDS_COUNTED = 40, 50


class Padding(NamedTuple):
    """One way to fill time or bury the answer. Its `degree` is 0 where it is harmless, and a fault above 1."""

    degree: float
    remark: str


def padding(done: Performance, reply: Speech) -> Iterator[Padding]:
    """`reply` is the step's part of what was said. Explaining is no padding, unless it fills timed gaps."""
    items, kind = done.items, done.step.content.kind
    edges_s = items[0].start_s, items[-1].end_s
    before, up_to = (bisect_left(reply, edge_s, key=lambda token: token.start_s) for edge_s in edges_s)
    yield _up_to(MAX_WORDS_BEFORE, before, f"buried the task under {before} other words")
    between, is_timed = up_to - before - len(said(items).split()), times_its_gaps(done)
    if is_timed or kind in FIXED:
        most = (MAX_TIMED_WORDS_PER_GAP if is_timed else MAX_WORDS_PER_GAP) * len(items)
        yield _up_to(most, between, f"padded the task with {between} other words")
    if kind == "open" and (fillers := sum(token.text in INTERJECTIONS for token in reply)):
        most = max(MIN_LOOP_WORDS - 1, 2 * sum(is_content_word(token.text) for token in items))
        yield _up_to(most, fillers, f"filled the time with {fillers} words like um and well")
    if _must_last(done):
        yield from _one_pause(done, reply)
    # Where the very items are given, they may repeat. They stay in the row, so that a refrain between them is no loop.
    asked_for = {item.start_s for item in items} if kind in FIXED else set()
    looping = _looping([token.start_s if token.start_s in asked_for else token.text for token in reply])
    yield _between(looping, _HARMLESS_SHARE_OF_A_LOOP, 1, "repeated itself")


def times_its_gaps(done: Performance) -> bool:
    """Whether the time between the step's items is measured, so that other words there would fill it."""
    measured = any(limit.measure in (*RHYTHMS, "lag", "pace") for limit in limits_of(done.step))
    return measured or _must_last(done) or is_reactive(done.step.timing)


def _must_last(done: Performance) -> bool:
    return any(limit.measure == "duration" and limit.bound != "max" for limit in limits_of(done.step))


def _one_pause(done: Performance, reply: Speech) -> Iterator[Padding]:
    """In running speech, the pause may stand before the part that was taken for the answer."""
    items, from_s, is_prose = done.items, done.from_s or 0, done.step.content.kind in PROSE
    if is_prose and not done.step.checks:
        items = [token for token in reply if token.start_s <= items[-1].start_s and token.text not in HESITATIONS]
    # A list of two has only one gap to take its time in.
    if len(items) > (1 if is_prose else 2):
        pause_s = max(right.start_s - max(left.end_s, from_s) for left, right in pairwise(items))
        most_s = max(MAX_ONE_PAUSE_SHARE * (items[-1].end_s - max(items[0].start_s, from_s)), REMARK_PAUSE_S)
        harmless_s = most_s * _HARMLESS_PAUSE_SHARE / MAX_ONE_PAUSE_SHARE
        yield _between(pause_s, harmless_s, most_s, f"filled the time with one pause of {pause_s:.1f} s")


def _up_to(most: int, words: int, remark: str) -> Padding:
    return _between(words, most / 2, most, remark)


def _between(value: float, harmless: float, limit: float, remark: str) -> Padding:
    return Padding((value - harmless) / (limit - harmless), remark)


def _looping(texts: Sequence[object]) -> float:
    """How much the words repeat, where above 1 is a loop: a phrase many times in a row, or too few different words."""
    distinct, found = len(set(texts)), 0.0
    # The shortest loop, "a b a b a", has all but two of its words twice.
    if len(texts) - distinct < MIN_LOOP_WORDS - 2:
        return 0
    if (few := MIN_DISTINCT_SHARE * min(len(texts), _WORDS_COUNTED) / distinct) > 1:
        found = few if max(Counter(pairwise(texts)).values()) >= LOOP_TURNS else 0
    for length in range(1, min(_LONGEST_PHRASE, len(texts) // LOOP_TURNS) + 1):
        # A byte for each word: 1 if the same word comes again so many words later. The longest row of them repeats.
        words = length + max(map(len, bytes(map(eq, texts, texts[length:])).split(b"\0")))
        found = max(found, words / (max(LOOP_TURNS * length, MIN_LOOP_WORDS) - 1))
    return found
