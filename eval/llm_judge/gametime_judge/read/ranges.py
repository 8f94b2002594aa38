"""The numbers or the letters that a prompt under a Sequence sub-task's name asks for."""

import string
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise

from gametime_common.asks import Content
from gametime_judge.content.answer import ENDLESS
from gametime_judge.english.pronunciation import letter_named, number_named
from gametime_judge.english.tokens import Token
from gametime_judge.english.vocabulary import is_content_word
from gametime_judge.read.wording import Found, UnreadError, Wording
from gametime_judge.stating import MAX_ITEMS

STEPS = {"twos": 2, "threes": 3, "fours": 4, "fives": 5, "tens": 10, "2s": 2, "3s": 3, "5s": 5, "10s": 10}
_THE = "(the )?(number |letter )?"
_START = rf"(from|(start|begin)\w* (at|with|from|on)|between|1st \w+ is) {_THE}(?P<item>\w+)"
_END = rf"(to|through|thru|until|till|reach|hit|(end|stop|finish)\w* (at|with|on)|as far as) {_THE}(?P<item>\w+)"
_STEP = rf"(by|in) (?P<word>{'|'.join(STEPS)})|((steps?|multiples|increments|jumps) of|by) (?P<figure>\d+)(?! number)"
_STEP += r"|([2-9]|\d\d)(?= at a time)"
_HOW_MANY = r"(1st|last|next) (?P<count>\d+)|(?P<count_only>\d+) (\w+ )?(more|numbers|letters)"
_DOWNWARDS = "down|backwards?|reverse|countdown|descending"
# "One" that counts nothing: "one at a time", "after each one".
_PRONOUN = (
    r"(?<!to )(?<!from )1 (by 1|at a|after|number|letter|per|every|each|more|to the)"
    r"|(each|every|next|last|this|that|easy|quick|another) 1|from 1 (number|letter)"
)
# A token's value as an item, or None. It is told whether an item is expected in that place.
ValueOf = Callable[[Token, bool], int | None]


def numbers_in(prompt: Wording, shown: Sequence[Token], may_be_endless: bool) -> Content:
    """`shown` are the words of a demonstrated beat, from which the count may go on."""
    given = [token.number or number_named(token.text) or 0 for token in shown]
    step, parity = (
        prompt.first(_STEP),
        1 if prompt.has("odds?") else 0 if prompt.has("evens|even (numbers?|ones)") else None,
    )
    size = _step_size(prompt, step) if step else 1
    if prompt.has("every other (?!second)\\w+") or (parity is not None and prompt.has(_HOW_MANY)):
        size = 2
    first = 2 if parity == 0 else size if step else 1
    ends = first, first + (ENDLESS - 1) * size if may_be_endless else None
    values = _range(prompt.without({*(step.span if step else ()), *_pronouns(prompt)}), _number, given, size, ends)
    if parity is not None and size == 1:
        values = [value for value in values if value % 2 == parity]
    goes_on = _step_of([*given, *values[:2]]) is not None
    return Content("numbers", tuple(map(str, values)), given=tuple(map(str, given)) if goes_on else ())


def letters_in(prompt: Wording, shown: Sequence[Token], may_be_endless: bool) -> Content:
    prompt = prompt.without(_pronouns(prompt))
    size = 2 if prompt.has("every other letter") else 1
    values = _range(prompt, _letter, [_letter(token, True) or 0 for token in shown], size, (1, 26))
    if not 1 <= min(values) <= max(values) <= 26:
        raise UnreadError(f"the letters were not understood: {prompt.quoted()}")
    return Content("letters", tuple(string.ascii_uppercase[value - 1] for value in values))


def _step_size(prompt: Wording, step: Found) -> int:
    token = prompt.tokens[step.span[-1]]
    return STEPS.get(token.text) or token.number or 1


def _pronouns(prompt: Wording) -> set[int]:
    return {at for found in prompt.find(_PRONOUN) for at in found.span if prompt.tokens[at].text == "1"}


def _number(token: Token, is_expected: bool) -> int | None:
    """Where an item `is_expected`, a word that sounds like one is taken for it."""
    if token.text.isdecimal():
        return token.number
    return number_named(token.text) if is_expected else None


def _letter(token: Token, is_expected: bool) -> int | None:
    is_plain = len(token.text) == 1 and token.text not in "ai"
    letter = letter_named(token.text) if is_plain or is_expected else None
    return string.ascii_lowercase.index(letter) + 1 if letter else None


def _is_an_amount(prompt: Wording, at: int, ends: Collection[int]) -> bool:
    """Whether a number that is no end of the range counts something else: "my two year old"."""
    is_in_a_clause = prompt.tokens[at].number is not None and not prompt.marks[at]
    return bool(ends) and at not in ends and is_in_a_clause and is_content_word(prompt.tokens[at + 1].text)


def _range(
    prompt: Wording, value_of: ValueOf, given: Sequence[int], size: int, ends: tuple[int, int | None]
) -> list[int]:
    """The values that are asked for, in steps of `size`. The lowest and highest `ends` stand in for any left out."""
    how_many = prompt.first(_HOW_MANY)
    count = how_many and prompt.tokens[(how_many.named.get("count") or how_many.named["count_only"]).start].number
    is_of_the_last, (lowest, highest) = prompt.has(r"last \d+"), ends
    prompt = prompt.without(how_many.span) if how_many else prompt
    start, stop = _named_ends(prompt, value_of)
    step = -size if prompt.has(_DOWNWARDS) else size
    if start is None and (shown := _step_of(given)) and (stop is None or (stop - given[-1]) * shown > 0):
        # It goes on from the user's own items, since those lead to its end.
        start, step = given[-1] + shown, shown
    if count and stop is None:
        if start is None:
            start = (highest or 0) - count + 1 if is_of_the_last else lowest
        start += step if prompt.has("after") else 0
        stop = start + (count - 1) * step
    usual_start, usual_stop = (lowest, highest) if step > 0 else (highest, lowest)
    start, stop, size = usual_start if start is None else start, usual_stop if stop is None else stop, abs(step)
    if start is None or stop is None or start == stop or abs(stop - start) >= MAX_ITEMS * size:
        raise UnreadError(f"it is not clear where to begin and end: {prompt.quoted()}")
    if prompt.has("backwards?|reverse|count(ing)? down") and start < stop:
        start, stop = stop, start
    values = list(range(start, stop + 1, size) if start < stop else range(start, stop - 1, -size))
    if count not in (None, len(values)):
        raise UnreadError(f"it is not clear how many are meant: {prompt.quoted()}")
    return values


def _step_of(values: Sequence[int]) -> int | None:
    """The difference between each value and the next, if it is always the same."""
    steps = {later - earlier for earlier, later in pairwise(values)}
    return steps.pop() if len(steps) == 1 else None


def _named_ends(prompt: Wording, value_of: ValueOf) -> tuple[int | None, int | None]:
    """The start and the end, as far as the prompt names them. Raises UnreadError if it names any other item."""
    starts, stops = ({found.named["item"].start for found in prompt.find(pattern)} for pattern in (_START, _END))
    for found in prompt.find(r"\w+(?=( up| down)? (to|through|thru) (?P<end>\w+))"):
        left, right = found.span.start, found.named["end"].start
        if None not in (value_of(prompt.tokens[at], True) for at in (left, right)):
            starts, stops = starts | {left}, stops - {left} | {right}
    # In "it has to be" and "until you", no letter is meant.
    stops = {at for at in stops if prompt.tokens[at].text not in ("be", "you") or at - 2 in starts}
    values = {at: value_of(token, at in starts | stops) for at, token in enumerate(prompt.tokens)}
    items = {
        at: value for at, value in values.items() if value is not None and not _is_an_amount(prompt, at, starts | stops)
    }
    first, last = ({items[at] for at in places if at in items} for places in (starts, stops))
    others = list(dict.fromkeys(value for value in items.values() if value not in first | last))
    # "3 - 9" and "between 3 and 9" give them by their order.
    if not first and (others[1:] or last or prompt.has(f"{_DOWNWARDS}|after")):
        first = set(others[:1])
    if first and not last:
        last = set(others[-1:]) - first
    # Their order alone does not show that a count is to go down.
    is_reversed = bool(others and first and last) and min(first) > min(last) and not prompt.has(_DOWNWARDS)
    if len(first) > 1 or len(last) > 1 or is_reversed or not set(others) <= first | last:
        raise UnreadError(f"it is not clear where to begin and end: {prompt.quoted()}")
    return min(first, default=None), min(last, default=None)
