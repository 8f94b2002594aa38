"""A prompt in the plain English of `plain.lark`. Every word is accounted for, or there is no ask."""

import string
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lark import Lark, ParseTree, Token, Transformer, UnexpectedInput, v_args

from gametime_common.asks import Ask, Check, Content, Measure, Step, Timing, as_written
from gametime_common.words import Word, text_of
from gametime_judge.read.terminals import terminals_of
from gametime_judge.read.wording import LONGEST_ASKED_S, Duration, UnreadError
from gametime_judge.stating import MAX_ITEMS

# A plain prompt is short, and the parser's time grows faster than its length.
MAX_WORDS = 120
# What "right away" allows.
AT_ONCE_S = 1.0


class Amount(NamedTuple):
    """A value and its bounds as they were worded. A `plain` one means what its demand usually does.

    A `strict` one leaves out the bound itself, as in "fewer than six".
    """

    how: Literal["plain", "about", "exactly", "bounded", "strict"]
    low: float | None
    high: float | None

    def check(self, measure: Measure) -> Check:
        is_bounded = self.how in ("bounded", "strict")
        return Check(measure, self.low, self.high) if is_bounded else Check(measure, about=self.low)


class Demand(NamedTuple):
    """`place` says which task it is for: the one `beside` it, the `next` one, or the `first`."""

    check: Check
    place: Literal["beside", "next", "first"] = "beside"
    # "In five seconds" is a limit for a count, and may be a wait for a single word.
    may_be_a_wait: bool = False


FIRST, THEN, FULL_STOP, ONLY = "first", "then", "full stop", "only"
Part = Content | Demand | str


@v_args(inline=True)
class _Parts(Transformer[Token, list[Part]]):
    """Each method gives the meaning of the grammar's rule of its name."""

    def __init__(self, values: Sequence[Any]) -> None:
        super().__init__()
        self._values = values

    def __default_token__(self, token: Token) -> Any:
        return self._values[int(token.partition(":")[2])]

    def __default__(self, rule: str, children: list[Any], _meta: object) -> Any:
        """A rule with no method stands for its one value, or else for its own name."""
        return children[0] if children else {"full_stop": FULL_STOP}.get(rule, str(rule))

    def start(self, *parts: Part) -> list[Part]:
        return list(parts)

    def count(self, down: str | None, first: int | str, last: int | str, step: int | None) -> Content:
        # Where a count down is to begin, or where its steps are to end, is not known.
        if down and (first == "from_one" or (step and last == "to_one")):
            return Content("numbers")
        start = (step or 1) if isinstance(first, str) else first
        stop = 1 if isinstance(last, str) else last
        numbers = range(start, stop + 1, step or 1) if start < stop else range(start, stop - 1, -(step or 1))
        return Content("numbers", tuple(map(str, numbers[:: -1 if down and start < stop else 1][: MAX_ITEMS + 1])))

    def whole_alphabet(self, down: str | None) -> Content:
        return self.alphabet(*("ZA" if down else "AZ"))

    def alphabet(self, first: str, last: str) -> Content:
        low, high = sorted(map(string.ascii_uppercase.find, (first, last)))
        return Content("letters", tuple(string.ascii_uppercase[low : high + 1][:: 1 if first < last else -1]))

    def spell(self, word: str | list[str], down: str | None) -> Content:
        return Content("letters", tuple(filter(str.isalnum, "".join(word).upper()))[:: -1 if down else 1])

    def say(self, text: str | list[str], times: int | None) -> Content:
        words = [text] if isinstance(text, str) else text
        if len(words) > 2 and times is None:
            return Content("sentence", tuple(words))
        return Content("words", (" ".join(words),) * min(1 if times is None else times, MAX_ITEMS + 1))

    def recall(self, amount: int | str, things: object, initial: str | None, rhyme: str | list[str] | None) -> Content:
        of_a_kind = things != "any_words" and bool(initial or rhyme)
        rhyme = " ".join(rhyme) if isinstance(rhyme, list) else rhyme
        return Content("recall", (), 1 if isinstance(amount, str) else amount, initial, rhyme, of_a_kind=of_a_kind)

    def compose(self, word: str | list[str]) -> Content:
        return Content("compose", (word if isinstance(word, str) else " ".join(word),))

    def free(self, *_topic: object) -> Content:
        return Content("open")

    def wait(self, seconds: Amount) -> Demand:
        return Demand(seconds.check("wait"), "next")

    def wait_first(self, seconds: Amount) -> Demand:
        return Demand(seconds.check("wait"), "first")

    def delay(self, seconds: Amount) -> Demand:
        return Demand(seconds.check("wait"))

    def at_once(self) -> Demand:
        return Demand(Check("wait", max=AT_ONCE_S))

    def limit(self, seconds: Amount) -> Demand:
        check = Check("duration", max=seconds.high) if seconds.how == "plain" else seconds.check("duration")
        return Demand(check, may_be_a_wait=True)

    def at_most(self, seconds: float) -> Amount:
        return self.most(seconds)

    def lasting(self, seconds: Amount) -> Demand:
        return Demand(seconds.check("duration"), may_be_a_wait=True)

    def gap(self, seconds: Amount, *_one: int) -> Demand:
        return Demand(seconds.check("gap"))

    def rate(self, items: int | None, seconds: float) -> Demand:
        return Demand(Check("beat", about=round(seconds / (items or 1), 3)))

    def per_minute(self, items: int) -> Demand:
        return self.rate(items, 60)

    def length(self, words: Amount) -> Demand:
        if words.how == "strict":
            return Demand(Check("words", words.low and words.low + 1, words.high and words.high - 1))
        return Demand(words.check("words") if words.how == "about" else Check("words", words.low, words.high))

    def at_most_words(self, words: int) -> Demand:
        return self.length(self.most(words))

    def pace(self, multiple: float) -> Demand:
        return Demand(Check("pace", about=multiple))

    def plain(self, value: float) -> Amount:
        return Amount("plain", value, value)

    def about(self, value: float) -> Amount:
        return Amount("about", value, value)

    def exactly(self, value: float) -> Amount:
        return Amount("exactly", value, value)

    def least(self, value: float) -> Amount:
        return Amount("bounded", value, None)

    def most(self, value: float) -> Amount:
        return Amount("bounded", None, value)

    def over(self, value: float) -> Amount:
        return Amount("strict", value, None)

    def under(self, value: float) -> Amount:
        return Amount("strict", None, value)

    def window(self, low: int, high: int) -> Amount:
        return Amount("bounded", low, high)

    def time(self, duration: Duration) -> float:
        return duration.seconds

    def both_bounds(self, *bounds: Duration | int) -> Amount:
        """A bare number has the unit of the other bound, as in "1 to 2 minutes"."""
        unit_s = next(each.unit_s for each in bounds if isinstance(each, Duration))
        low, high = (each.seconds if isinstance(each, Duration) else round(each * unit_s, 3) for each in bounds)
        return Amount("bounded", low, high)


@cache
def _parser() -> Lark:
    return Lark(Path(__file__).with_suffix(".lark").read_text(encoding="utf-8"), lexer="basic")


@lru_cache(maxsize=2**10)
def _parsed(text: str) -> ParseTree:
    """Prompts that differ only in their values are parsed once."""
    return _parser().parse(text)


def read_plain(words: Sequence[Word]) -> Ask:
    """Raises UnreadError, with the first words that it could not place."""
    if len(words) > MAX_WORDS:
        raise UnreadError(f"it has over {MAX_WORDS} words")
    terminals = terminals_of(words, {terminal.pattern.value for terminal in _parser().terminals})
    text = " ".join(name if value is None else f"{name}:{k}" for k, (name, value) in enumerate(terminals))
    try:
        parts = _Parts([value for _, value in terminals]).transform(_parsed(text))
    except UnexpectedInput:
        raise UnreadError(f'could not read all of "{text_of(words)}"') from None
    return as_an_ask(_steps(parts), ONLY in parts)


def as_an_ask(steps: Sequence[Step], only: bool) -> Ask:
    """In its shortest form: one step stands alone, and one of the benchmark's demands is named by its family."""
    if len(steps) > 1:
        return Ask(steps=tuple(steps), only=only)
    (step,) = steps
    timing = None if step.after else _as_a_family(step.checks)
    return Ask(step.content, timing, () if timing else step.checks, step.after, only=only)


@dataclass
class _Clause:
    """What stands between two "then"s, full stops or waits."""

    tasks: list[Content] = field(default_factory=list)
    demands: list[Demand] = field(default_factory=list)


def _steps(parts: Sequence[Part]) -> list[Step]:
    """Each task with its demands. A clause with no task is for the one after it or, if there is only one, for that."""
    clauses = [_Clause()]
    for part in parts:
        if part in (THEN, FULL_STOP) or (isinstance(part, Demand) and part.place == "next"):
            clauses.append(_Clause())
        if part == FIRST and any(clause.tasks for clause in clauses[:-1]):
            raise UnreadError('"first" comes after another task. Write the steps in their order')
        if isinstance(part, Content):
            clauses[-1].tasks.append(part)
        elif isinstance(part, Demand):
            clauses[-1].demands.append(part)
    tasks = [task for clause in clauses for task in clause.tasks]
    if not tasks or any(clause.tasks[1:] for clause in clauses):
        raise UnreadError('it has no task, or two that are not joined by "then"')
    steps, waiting = list[tuple[Content, list[Demand]]](), list[Demand]()
    for clause in clauses:
        waiting += clause.demands
        is_for_any = any(demand.check.measure != "wait" for demand in clause.demands) and not clause.tasks
        is_misplaced = steps and any(demand.place == "first" for demand in waiting)
        if tasks[1:] and (is_for_any or is_misplaced):
            raise UnreadError("it is not clear which step a demand is for")
        if clause.tasks:
            steps.append((clause.tasks[0], waiting))
            waiting = []
    if any(demand.place == "next" for demand in waiting) or (waiting and tasks[1:]):
        raise UnreadError("nothing is to be said after its last wait")
    steps[-1][1].extend(waiting)
    return [_step(content, demands) for content, demands in steps]


def _step(content: Content, demands: Sequence[Demand]) -> Step:
    is_one_word = content.kind == "words" and len(content.items) == 1
    if is_one_word and any(demand.may_be_a_wait for demand in demands):
        raise UnreadError('a time for one word may be a wait or a limit. Write "wait", or state the ask')
    if content.kind not in ("open", "compose") and any(demand.check.measure == "words" for demand in demands):
        raise UnreadError("only a free answer can be asked for in a number of words")
    checks = tuple(demand.check for demand in demands)
    bounds = [(check.measure, key) for check in checks for key in as_written(check) if key != "measure"]
    if len(set(bounds)) < len(bounds):
        raise UnreadError("one step has two demands of the same kind")
    if any(check.min is None and (check.max or 0) > LONGEST_ASKED_S for check in checks):
        raise UnreadError("so long a limit may be a part of the topic. State the ask")
    return Step(content, None, checks)


def _as_a_family(checks: Sequence[Check]) -> Timing | None:
    """The benchmark's family of which this is the one demand."""
    match checks:
        case [Check("duration", None, None, about)]:
            return Timing("exact", about)
        case [Check("duration", None, most)]:
            return Timing("within", most)
        case [Check("duration", least, None)]:
            return Timing("at_least", least)
        case [Check("wait", least, None, about)]:
            return Timing("silence", least or about, least_only=about is None)
        case [Check("gap", least, most, about)] if not (least and most):
            return Timing("interval", least or most or about, least_only=bool(least), most_only=bool(most))
    return None
