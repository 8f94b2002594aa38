"""What any judge is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from gametime_common.errors import InputError, SetupError
from gametime_common.prompt_lines import AgentOnly, PromptLine
from gametime_common.provenance import JudgeIdentity
from gametime_common.scores import Score
from gametime_common.tasks import Task
from gametime_common.words import Alignment
from gametime_judge.dialogue import Dialogue
from gametime_judge.prompts import dialogue_of


@dataclass(frozen=True, slots=True)
class Opened:
    """`line` is its prompt, from --prompts. `digest` is that of its file, and `seed` is for a judge that samples."""

    alignment: Alignment
    task: Task
    line: PromptLine | None = None
    digest: str = ""
    seed: int = 0
    agent_only: AgentOnly | None = None

    def dialogue(self) -> Dialogue:
        return dialogue_of(self.alignment, self.task, self.line, self.agent_only)


class Case(Protocol):
    """A dialogue to judge. It may be opened and saved in another process."""

    @property
    def name(self) -> str: ...

    def open(self) -> Opened: ...

    def save(self, opened: Opened, score: Score) -> None: ...


AnyCase = TypeVar("AnyCase", bound=Case)
Outcome = Score | InputError


@contextmanager
def naming(case: Case) -> Iterator[None]:
    """For work that knows a dialogue and not its file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{case.name}: {error}") from None


class NoModelError(SetupError):
    """The model of meaning cannot run here. The message says what would let it."""


class Judge(Protocol):
    @property
    def identity(self) -> JudgeIdentity: ...

    def try_out(self) -> None:
        """Raises SetupError now, and not after hours of aligning, if no case could be judged."""

    def prepare(self, cases: Sequence[Case]) -> None:
        """Loads what these cases need, so that a judge that cannot finish writes no score."""

    def rate(self, cases: Sequence[AnyCase], done: Callable[[AnyCase, Outcome], None]) -> None:
        """Open, score and save each case. `done` is called in this process, in any order."""
