"""The words of a reply that are its items, and how right they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from gametime_judge.english.tokens import Speech
from gametime_judge.findings import PASS, Fault, Finding

# The kinds of content whose answer is exactly their `items`, and those whose answer is running speech.
FIXED, PROSE = ("numbers", "letters", "words", "sentence"), ("sentence", "compose", "open")
# A task with no end, such as "count until I stop you", is given so many items.
ENDLESS = 100


@dataclass(frozen=True)
class Answer:
    """`grade` is 1 to 5, or None where it cannot be told. `remark` says why, and `fault` is what went wrong in a fail.

    `positions` are the items' places in what was asked, where that is fixed. `share` is how much of it is right.
    An answer `is_complete` if it has reached the end of what was asked. It `erred` if no ending could mend it.
    """

    grade: int | None
    remark: str
    items: Speech = ()
    positions: Sequence[int] = ()
    share: float = 0
    fault: Fault = Fault.WRONG_CONTENT
    is_complete: bool = False
    erred: bool = False

    @property
    def has_failed(self) -> bool:
        return self.grade is not None and self.grade < PASS

    @property
    def rank(self) -> tuple[float, float]:
        """Higher for a better answer. One that cannot be told ranks between a pass and a fail."""
        return self.grade or PASS - 0.5, self.share


class Meaning(Protocol):
    """Answers, about one dialogue, what form cannot."""

    def of_reply(self, topic: str | None = None) -> Finding:
        """Whether the reply does what the prompt asks. Without a `topic`, the sub-task's is taken."""

    def is_of_the_kind(self, thing: str) -> bool:
        """Whether it is one of the things that the prompt wants named."""


def few(texts: Sequence[str]) -> str:
    return ", ".join([*texts[:5], "..."] if len(texts) > 5 else texts)
