"""What an agent said towards the task, and how right it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gametime_common.words import Word
from gametime_judge.english.tokens import Token, tokens_of
from gametime_judge.grades import Fault

# The share of a list or a sentence that may be put down to the recogniser.
MAX_MISHEARD_SHARE = 0.3


@dataclass(frozen=True, slots=True)
class Attempt:
    """`items` are the task's words as said; `positions` their places in what was asked, where that is fixed.

    `grade` rates the content alone, 1 to 5, and `remark` says why. It is None where form cannot decide.
    `fault` is what went wrong if it is no pass.
    """

    grade: int | None
    remark: str
    items: list[Token] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    fault: Fault = Fault.WRONG_CONTENT


def normalised(items: Sequence[str]) -> list[str]:
    return [token.text for token in tokens_of([Word(item, 0, 0) for item in items])]


def few(texts: Sequence[str]) -> str:
    return ", ".join([*texts[:5], "..."] if len(texts) > 5 else texts)
