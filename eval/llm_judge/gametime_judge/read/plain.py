"""A prompt in the plain English of `plain.lark`. Every word is accounted for, or there is no ask."""

from collections import ChainMap
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, cast, get_args

from lark import Lark, ParseTree, Token, Transformer, UnexpectedInput, v_args

from gametime_common.asks import Ask, Check, Content, Measure, Step, Timing, as_written
from gametime_common.words import Word, text_of
from gametime_judge.read.ranges import counted
from gametime_judge.read.terminals import terminals_of
from gametime_judge.read.wording import LONGEST_ASKED_S, UnreadError
from gametime_judge.stating import MAX_ITEMS

# A plain prompt is short, and the parser's time grows faster than its length.
MAX_WORDS = 120
# What "right away" allows.
AT_ONCE_S = 1.0


# The parts that are no task and no check. A PAUSE is a wait for what follows it.
FIRST, THEN, PAUSE, ONLY = "first", "then", "pause", "only"
Part = Content | Check | str


@v_args(inline=True)
class _Parts(Transformer[Token, list[Part]]):
    """Each method gives the meaning of the grammar's rule of its name."""

    def __init__(self, values: Sequence[Any]) -> None:
        super().__init__()
        self._values = values

    def __default_token__(self, token: Token) -> Any:
        return self._values[int(token.partition(":")[2])]

    def __default__(self, rule: Any, children: list[Any], _meta: object) -> Any:
        """A rule with no method is a bound or a check, or stands for its one value, or else for its own name."""
        if rule in ("min", "max", "about"):
            return {rule: children[0]}
        if rule in get_args(Measure):
            return Check(cast(Measure, str(rule)), **ChainMap(*children))
        return children[0] if children else rule

    def start(self, *parts: Part | list[Part]) -> list[Part]:
        return [each for part in parts for each in (part if isinstance(part, list) else [part])]

    def count(self, down: str | None, first: int | str, last: int | str, step: int | None) -> Content:
        # Where a count down is to begin, or where its steps are to end, is not known.
        if down and (first == "from_one" or (step and last == "to_one")):
            return Content("numbers")
        start, stop = (step or 1) if isinstance(first, str) else first, 1 if isinstance(last, str) else last
        return Content(
            "numbers", tuple(map(str, counted(start, stop, step or 1)[:: -1 if down and start < stop else 1]))
        )

    def whole_alphabet(self, down: str | None) -> Content:
        return self.alphabet(*("ZA" if down else "AZ"))

    def alphabet(self, first: str, last: str) -> Content:
        return Content("letters", tuple(map(chr, counted(ord(first), ord(last)))))

    def spell(self, word: str, down: str | None) -> Content:
        return Content("letters", tuple(filter(str.isalnum, word.upper()))[:: -1 if down else 1])

    def say(self, text: str, times: int | None) -> Content:
        if len(text.split()) > 2 and times is None:
            return Content("sentence", tuple(text.split()))
        return Content("words", (text,) * min(1 if times is None else times, MAX_ITEMS + 1))

    def recall(self, amount: int | str, things: object, initial: str | None, rhyme: str | None) -> Content:
        of_a_kind = things != "any_words" and bool(initial or rhyme)
        return Content("recall", (), 1 if isinstance(amount, str) else amount, initial, rhyme, of_a_kind=of_a_kind)

    def compose(self, word: str) -> Content:
        return Content("compose", (word,))

    def free(self, *_topic: object) -> Content:
        return Content("open")

    def pause(self, wait: Check) -> list[Part]:
        return [THEN, PAUSE, wait]

    def pause_first(self, wait: Check) -> list[Part]:
        return [FIRST, wait]

    def at_once(self) -> dict[str, float]:
        return {"max": AT_ONCE_S}

    def minutes(self, count: int) -> int:
        return 60 * count

    def fewer(self, words: int) -> dict[str, float]:
        return {"max": words - 1}

    def more(self, words: int) -> dict[str, float]:
        return {"min": words + 1}

    def exact(self, words: int) -> dict[str, float]:
        return {"min": words, "max": words}


@cache
def _parser() -> Lark:
    return Lark(Path(__file__).with_suffix(".lark").read_text(encoding="utf-8"), lexer="basic")


@lru_cache(maxsize=2**10)
def _parsed(text: str) -> ParseTree:
    """Prompts that differ only in their values are parsed once."""
    return _parser().parse(text)


def read_plain(words: Sequence[Word]) -> Ask:
    """The ask of a prompt in plain English. Raises UnreadError if any word has no place in the grammar."""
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


def _steps(parts: Sequence[Part]) -> list[Step]:
    """Each task with its checks. A clause with no task is for the one after it or, if there is only one, for that."""
    places = [at for at, part in enumerate(parts) if isinstance(part, Content)]
    if not places or PAUSE in parts[places[-1] :]:
        raise UnreadError("it has no task, or none after its last wait")
    steps, checks = list[Step](), list[Check]()
    # With one task, all the prompt is one clause.
    for _, group in groupby(parts, lambda part: places[1:] and part == THEN):
        clause = list(group)
        tasks = [part for part in clause if isinstance(part, Content)]
        checks += [part for part in clause if isinstance(part, Check)]
        is_for_any = not tasks and any(check.measure != "wait" for check in checks)
        if tasks[1:] or is_for_any or (steps and FIRST in clause):
            raise UnreadError(
                'its steps are not clear. Write them in their order, each with its demands, joined by "then"'
            )
        if tasks:
            steps.append(_step(tasks[0], checks))
            checks = []
    if checks:
        raise UnreadError("it is not clear which step its last demand is for")
    return steps


def _step(content: Content, checks: Sequence[Check]) -> Step:
    measures = [check.measure for check in checks]
    if "duration" in measures and content.kind == "words" and len(content.items) == 1:
        raise UnreadError('a time for one word may be a wait or a limit. Write "wait", or state the ask')
    if "words" in measures and content.kind not in ("open", "compose"):
        raise UnreadError("only a free answer can be asked for in a number of words")
    bounds = [(check.measure, key) for check in checks for key in as_written(check) if key != "measure"]
    if len(set(bounds)) < len(bounds):
        raise UnreadError("one step has two demands of the same kind")
    if any(check.min is None and (check.max or 0) > LONGEST_ASKED_S for check in checks):
        raise UnreadError("so long a limit may be a part of the topic. State the ask")
    return Step(content, None, tuple(checks))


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
