"""The numbers or the letters that a prompt under a Sequence sub-task's name asks for."""

import string
from collections.abc import Sequence
from itertools import pairwise

from gametime_common.asks import Content
from gametime_judge.content.answer import ENDLESS
from gametime_judge.english.pronunciation import letter_named, number_named
from gametime_judge.english.tokens import Speech, Token
from gametime_judge.english.vocabulary import is_content_word
from gametime_judge.read.wording import Wording
from gametime_judge.stating import MAX_ITEMS

STEPS = {"twos": 2, "threes": 3, "fours": 4, "fives": 5, "tens": 10, "2s": 2, "3s": 3, "5s": 5, "10s": 10}
_STEP = (
    r"((by|in(?! \d+ )|(steps?|multiples|increments|jumps) of) |(?=([2-9]|\d\d) at a time))"
    rf"(?P<it>{'|'.join(STEPS)}|\d+(?! number))"
)
_THE = "(the )?(number |letter )?"
_START = rf"(from|(start|begin)\w* (at|with|from|on)|between|1st \w+ is) {_THE}(?P<it>\w+)"
_END = (
    rf"(to|through|thru|until|till|reach|hit|(end|stop|finish)\w* (at|with|on)|as far as) {_THE}(?P<it>(?!be |you )\w+)"
)
_HOW_MANY = r"(?<=1st )\d+|(?<=last )\d+|(?<!to )\d+(?= (\w+ )?(more|numbers|letters))"
_REVERSED = "backwards?|reverse|count(ing)? down"
_DOWNWARDS = f"down|countdown|descending|{_REVERSED}"
# "One" that counts nothing: "one at a time", "after each one".
_PRONOUN = (
    r"(?<!to )(?<!from )(?<!between )1 (by 1|at a|after|number|letter|more|to the)"
    r"|(each|every|next|last|this|that|easy|quick|another) 1|from 1 (number|letter)"
)


def range_in(prompt: Wording, of_letters: bool, shown: Speech, may_be_endless: bool) -> Content:
    """`shown` are the words of a demonstrated beat, from which the answer may go on. Raises UnreadError."""
    given = [_value(token, of_letters, True) or 0 for token in shown]
    values = _values(prompt.apart_from(_PRONOUN), of_letters, given, may_be_endless)
    if of_letters:
        return Content("letters", tuple(string.ascii_uppercase[value - 1] for value in values))
    goes_on = _step_of([*given, *values[:2]]) is not None
    return Content("numbers", tuple(map(str, values)), given=tuple(map(str, given)) if goes_on else ())


def _values(prompt: Wording, of_letters: bool, given: Sequence[int], may_be_endless: bool) -> list[int]:
    """The items as numbers, where A is 1. An end that is not named follows from the others, or is the usual one."""
    # To count in fives is to begin at five.
    lowest = max([1, *(STEPS.get(text) or int(text) for text in prompt.texts(_STEP) if not of_letters)])
    step, prompt = 2 if prompt.has("every (other|second)") else lowest, prompt.apart_from(_STEP)
    highest = 26 if of_letters else step * ENDLESS if may_be_endless else None
    counts, is_down = list(map(int, prompt.texts(_HOW_MANY))), prompt.has(_DOWNWARDS)
    start, stop = _named_ends(prompt.apart_from(_HOW_MANY), of_letters)
    if start is None and (shown_step := _step_of(given)) and (stop is None or (stop - given[-1]) * shown_step > 0):
        # It goes on from the user's own items, since those lead to its end.
        start, step, is_down = given[-1] + shown_step, abs(shown_step), shown_step < 0
    if start is None:
        start = highest if is_down else lowest
    if stop is None and start is not None:
        stop = lowest if is_down else start + (counts[0] - 1) * step if counts else highest
    if start is None or stop is None or start == stop or (counts and prompt.has("after|last")):
        raise prompt.unclear("where to begin and end")
    if prompt.has(_REVERSED) and start < stop:
        start, stop = stop, start
    parities = (1,) if prompt.has("odds?") else (0,) if prompt.has("evens|even (numbers?|ones)") else (0, 1)
    values = [value for value in counted(start, stop, step) if of_letters or value % 2 in parities]
    if counts not in ([], [len(values)]) or (of_letters and not all(1 <= value <= 26 for value in values)):
        raise prompt.unclear("how many are meant")
    return values


def counted(start: int, stop: int, step: int = 1) -> range:
    """Up or down, with both ends. Past the most items that an ask may have, it is cut."""
    return (range(start, stop + 1, step) if start < stop else range(start, stop - 1, -step))[: MAX_ITEMS + 1]


def _value(token: Token, of_letters: bool, is_expected: bool) -> int | None:
    """A token's value as an item. Where one `is_expected`, a word that sounds like one is taken for it."""
    if not of_letters:
        return token.number if token.text.isdecimal() else number_named(token.text) if is_expected else None
    letter = letter_named(token.text) if is_expected or (len(token.text) == 1 and token.text not in "ai") else None
    return string.ascii_lowercase.index(letter) + 1 if letter else None


def _step_of(values: Sequence[int]) -> int | None:
    """The difference between each value and the next, if it is always the same."""
    steps = {later - earlier for earlier, later in pairwise(values)}
    return steps.pop() if len(steps) == 1 else None


def _named_ends(prompt: Wording, of_letters: bool) -> tuple[int | None, int | None]:
    """The start and the end, as far as the prompt names them. Raises UnreadError if it names any other item."""
    starts, stops = set(prompt.places(_START)), set(prompt.places(_END))
    for span in prompt.find(r"\w+( up| down)? (to|through|thru) \w+(?! (to|through) )"):
        if None not in (_value(prompt.tokens[at], of_letters, True) for at in (span[0], span[-1])):
            starts, stops = starts | {span[0]}, stops - {span[0]} | {span[-1]}
    values = {at: _value(token, of_letters, at in starts | stops) for at, token in enumerate(prompt.tokens)}
    # A number that is no end may count something else: "my two year old".
    amounts = (
        {at for at in prompt.places(r"\d+(?= \w+)") if is_content_word(prompt.tokens[at + 1].text)} - starts - stops
    )
    items = {at: value for at, value in values.items() if value is not None and at not in amounts}
    first, last = ({items[at] for at in places if at in items} for places in (starts, stops))
    others = list(dict.fromkeys(value for value in items.values() if value not in first | last))
    # "3 - 9" and "between 3 and 9" give them by their order, but that alone does not show that a count is to go down.
    if not first and (others[1:] or last):
        first = set(others[:1])
    if first and not last:
        last = set(others[-1:]) - first
    is_reversed = bool(others and first and last) and min(first) > min(last) and not prompt.has(_DOWNWARDS)
    is_misheard = any(prompt.tokens[at].unclear and at not in items for at in starts | stops)
    if len(first) > 1 or len(last) > 1 or is_reversed or is_misheard or not set(others) <= first | last:
        raise prompt.unclear("where to begin and end")
    return min(first, default=None), min(last, default=None)
