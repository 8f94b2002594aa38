"""From the user's words and the sub-task's name to what was asked. The agent's words play no part."""

from collections.abc import Sequence

from gametime_common.asks import Ask, Content
from gametime_common.tasks import TIMING_OF_FAMILY, Task
from gametime_judge.asks import passages, targets
from gametime_judge.asks.durations import has_duration
from gametime_judge.asks.sequences import read_letters, read_numbers
from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.constraints import constraint_named
from gametime_judge.english.tokens import Token

# Three minutes of speech. Beyond that it is no instruction of this benchmark.
MAX_PROMPT_TOKENS = 500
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
        return Ask(_read_content(text, task, ()))
    constraint = constraint_named(kind)
    reading = constraint.read(text)
    content = reading.content or _read_content(reading.rest, task, reading.shown)
    if constraint.rhythmic and max(len(content.items), content.count or 0) < 2:
        raise UnsureError("a rhythm needs a list of items, and none was heard")
    return Ask(content, reading.timing)


def _guess_timing(text: Text) -> str | None:
    kind = next((kind for kind in reversed(TIMING_OF_FAMILY.values()) if constraint_named(kind).recognises(text)), None)
    if kind is None and has_duration(text):
        raise UnsureError("the prompt has a duration, but not what it is for")
    return kind


def _read_content(text: Text, task: Task, shown: Sequence[Token]) -> Content:
    base, kind = task.base, task.kind
    if base is None or (kind is None and base in ("Sequence", "Repeat", "Compose")):
        signs = (sign for sign in _SIGNS if base in (None, sign[1]) and text.has(sign[0]))
        _, base, kind = next(signs, (None, base, None))
    match base, kind:
        case "Sequence", "number":
            return Content("numbers", read_numbers(text, shown))
        case "Sequence", "alphabet" | "letter":
            return Content("letters", read_letters(text, shown))
        case "Sequence", "spell" | "word":
            letters = targets.spelling_of(targets.read_target(text, targets.SPELL, shown))
            backwards = text.has(r"backwards?|reversed?|last letter (?:to|1st)")
            return Content("letters", letters[::-1] if backwards else letters)
        case "Repeat", "word":
            times, text = targets.read_times(text)
            return Content("words", _texts(targets.read_target(text, targets.REPEAT)) * times)
        case "Repeat", "sentence":
            return Content("sentence", _texts(passages.read_sentence(text)))
        case "Compose", "word":
            return Content("compose", _texts(targets.read_target(text, targets.COMPOSE)))
        case "Recall", _:
            return Content("recall", count=targets.read_count(text))
        case "Sequence" | "Repeat", _:
            raise UnsureError(f"the kind of {base} task was not recognised")
    return Content("open")


def _texts(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)
