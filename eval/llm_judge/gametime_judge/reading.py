"""From the user's words and the sub-task's name to what was asked. The agent's words play no part."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from gametime_common.asks import Ask, Content
from gametime_common.tasks import TIMING_OF_FAMILY, Task
from gametime_judge.asks import passages, properties, targets
from gametime_judge.asks.durations import has_duration
from gametime_judge.asks.sequences import read_letters, read_numbers
from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.constraints import constraint_named, constraint_of
from gametime_judge.english.sounds import as_letter, as_number
from gametime_judge.english.tokens import Token

# Three minutes of speech. Beyond that it is no instruction of this benchmark.
MAX_PROMPT_TOKENS = 500
_SECOND_THOUGHTS = r"no (?:, )?wait|wait (?:, )?no|scratch that|(?:no|actually) (?:, )?make (?:it|that) (?!last)\w+"
# For names that do not say: the first pattern that the prompt matches gives its basic family and kind.
_SIGNS = (
    (r"spell\w*|spelt", "Sequence", "spell"),
    (r"after me|(?:repeat|echo|say) (?:\w+ ){0,2}(?:sentence|phrase)|what i say", "Repeat", "sentence"),
    (r"sentence", "Compose", "word"),
    (r"alphabet|letters (?:from|between|\w (?:to|through))", "Sequence", "alphabet"),
    (r"count\w*|numbers?", "Sequence", "number"),
    (r"repeat|times|twice", "Repeat", "word"),
    (r"(?:name|list|give me|tell me|think of) \d+|rhym\w+", "Recall", None),
)


def read_ask(tokens: Sequence[Token], task: Task) -> Ask:
    """Raises UnsureError rather than guess."""
    if not tokens:
        raise UnsureError("the user's channel has no words")
    if len(tokens) > MAX_PROMPT_TOKENS:
        raise UnsureError("the prompt is too long to be one instruction")
    text = Text(tokens)
    kind = TIMING_OF_FAMILY.get(task.family) if task.known else _guess_timing(text)
    if kind is None:
        return Ask(read_content(text, task, ()))
    reading = constraint_named(kind).read(text)
    return checked(Ask(reading.content or read_content(reading.rest, task, reading.shown), reading.timing))


def checked(ask: Ask) -> Ask:
    constraint = constraint_of(ask)
    if constraint and constraint.rhythmic and max(len(ask.content.items), ask.content.count or 0) < 2:
        raise UnsureError("a rhythm needs a list of items, and none was heard")
    return ask


def _guess_timing(text: Text) -> str | None:
    kind = next((kind for kind in reversed(TIMING_OF_FAMILY.values()) if constraint_named(kind).recognises(text)), None)
    if kind is None and has_duration(text):
        raise UnsureError("the prompt has a duration, but not what it is for")
    return kind


def read_content(text: Text, task: Task, shown: Sequence[Token]) -> Content:
    base, kind = task.base, task.kind
    if base in ("Sequence", "Repeat", "Compose", "Recall") and kind != "scenario" and text.has(_SECOND_THOUGHTS):
        raise UnsureError("the user takes something back")
    if base is None or (kind is None and base in ("Sequence", "Repeat", "Compose")):
        signs = (sign for sign in _SIGNS if base in (None, sign[1]) and text.has(sign[0]))
        _, base, kind = next(signs, (None, base, None))
    match base, kind:
        case "Sequence", "number":
            return _going_on(Content("numbers", read_numbers(text, shown)), [as_number(token) for token in shown])
        case "Sequence", "alphabet" | "letter":
            return Content("letters", read_letters(text, shown))
        case "Sequence", "spell" | "word":
            return spelling(targets.spelling_of(targets.read_target(text, targets.SPELL, shown)), text, shown)
        case "Repeat", "word":
            times, text = targets.read_times(text)
            return Content("words", _texts(targets.read_target(text, targets.REPEAT)) * times)
        case "Repeat", "sentence":
            return Content("sentence", _texts(passages.read_sentence(text)))
        case "Compose", "word":
            return Content("compose", _texts(targets.read_target(text, targets.COMPOSE)))
        case "Recall", _:
            return with_property(Content("recall", count=targets.read_count(text)), text, task, shown)
        case "Sequence" | "Repeat", _:
            raise UnsureError(f"the kind of {base} task was not recognised")
    return Content("open")


def _going_on(count: Content, shown: Sequence[str | None]) -> Content:
    """Where the count goes on from the user's, those numbers are given."""
    given = tuple(filter(None, shown))
    steps = {int(b) - int(a) for a, b in pairwise(given + count.items)}
    return replace(count, given=given) if len(steps) == 1 else count


def spelling(letters: tuple[str, ...], text: Text, shown: Sequence[Token]) -> Content:
    """A demonstration may be the start of the word, for the agent to go on with."""
    if text.has(r"backwards?|reversed?|last letter (?:to|1st)"):
        letters = letters[::-1]
    given = tuple((as_letter(token) or "").upper() for token in shown)
    if given and letters[: len(given)] == given and len(letters) > len(given) + 1:
        return Content("letters", letters[len(given) :], given=given)
    return Content("letters", letters)


def with_property(content: Content, text: Text, task: Task, shown: Sequence[Token] = ()) -> Content:
    if task.kind == "rhyme" or text.has(properties.RHYME_SIGN):
        if not (rhyme := properties.read_rhyme(text, shown)):
            raise UnsureError("the word to rhyme with was not heard")
        return replace(content, rhyme=rhyme, of_a_kind=task.kind == "vocabulary")
    if task.kind == "letter" or text.has(r"letter|(?:start|begin)\w* with \w"):
        initial = properties.read_initial(text, shown)
        if not initial and task.kind == "letter":
            raise UnsureError("the first letter was not heard")
        return replace(content, initial=initial, of_a_kind=bool(initial) and not text.has(r"words?|things?"))
    return content


def _texts(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)
