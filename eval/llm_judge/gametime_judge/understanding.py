"""What one dialogue's prompt said and asked, from the best source that there is for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gametime_common.asks import Ask, Prompt
from gametime_common.prompt_sets import Script, words_of_text
from gametime_common.tasks import Task, task_named
from gametime_common.words import Alignment
from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.english.tokens import Token, tokens_of
from gametime_judge.placing import Placement
from gametime_judge.reading import read_ask, with_property

_SWAPPED = ". The agent's channel has such a request, so they may be swapped: align with --swap-channels --overwrite"


@dataclass(frozen=True, slots=True)
class Understanding:
    """`alignment` has the prompt's own words where they are known, with the recording's times.

    `ask` is an interpretation of `tokens`, and `doubt` says why there is none.
    """

    alignment: Alignment
    task: Task
    tokens: Sequence[Token]
    placement: Placement | None = None
    ask: Ask | None = None
    doubt: str | None = None

    def asking(self, ask: Ask) -> "Understanding":
        """`ask` is on the clock of `tokens`."""
        return replace(self, ask=self.placement.ask(ask) if self.placement else ask, doubt=None)


def understand(alignment: Alignment, task: Task, script: Script | None = None) -> Understanding:
    """The sources, best first: a suite's request in the alignment, `script`, the stored prompt, the user's channel."""
    exact, placement = alignment.prompt, None
    if not exact and (script := script or _stored(alignment)):
        exact, placement = script.exact, Placement(script, alignment.user)
        alignment = replace(alignment, user=placement.words())
    tokens = placement.tokens if placement else tokens_of(alignment.user)
    known = Understanding(alignment, task_named(exact.task) if exact else task, tokens, placement)
    try:
        return known.asking(_completed(exact) if exact else read_ask(tokens, task))
    except UnsureError as error:
        return replace(known, doubt=f"{error}{_SWAPPED if _looks_swapped(alignment, task) else ''}")


def _looks_swapped(alignment: Alignment, task: Task) -> bool:
    """The agent speaks first, and what it says reads as the sub-task's instruction."""
    if not alignment.agent or (alignment.user and alignment.user[0].start_s <= alignment.agent[0].start_s):
        return False
    try:
        ask = read_ask(tokens_of(alignment.agent), task)
    except UnsureError:
        return False
    return ask.timing is not None or ask.content.kind != "open"


def _stored(alignment: Alignment) -> Script | None:
    return Script(tuple(alignment.prompt_words)) if alignment.prompt_words else None


def _completed(prompt: Prompt) -> Ask:
    """Suites of release 0.1.0 give a first letter or a rhyme in their text alone."""
    content = prompt.ask.content
    if content.kind != "recall" or content.initial or content.rhyme:
        return prompt.ask
    text = Text(tokens_of(words_of_text(prompt.text)))
    return replace(prompt.ask, content=with_property(content, text, task_named(prompt.task)))
