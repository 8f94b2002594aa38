"""Whether an output is made, skipped or kept. Every stage asks here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

from gametime_common.console import Tally
from gametime_common.errors import InputError

Job = TypeVar("Job")


@dataclass(frozen=True, slots=True)
class Origin:
    """What an output is made from, and with. `input` is None for a file that does not say: someone else made it."""

    input: object = None
    settings: object = None


@dataclass(frozen=True, slots=True)
class Output:
    """A file that exists, with the origin that it states and the one that this run would give it."""

    path: Path
    stored: Origin
    wanted: Origin

    @property
    def is_stale(self) -> bool:
        return self.stored.input not in (None, self.wanted.input)


class Decision(Enum):
    MAKE = auto()
    SKIP = auto()
    KEEP = auto()


def decide(output: Output | None) -> Decision:
    if output is None or output.is_stale:
        return Decision.MAKE
    return Decision.SKIP if output.stored.settings == output.wanted.settings else Decision.KEEP


def pending(
    jobs: Iterable[Job], output_of: Callable[[Job], Output | None], tally: Tally, overwrite: bool = False
) -> list[Job]:
    """The jobs to do; the others are counted. An output that cannot be read is a failure, and is left alone."""
    if overwrite:
        return list(jobs)
    waiting = []
    for job in jobs:
        try:
            output = output_of(job)
        except InputError as error:
            tally.fail(error)
            continue
        decision = decide(output)
        if output is None or decision is Decision.MAKE:
            waiting.append(job)
        elif decision is Decision.SKIP:
            tally.finished_before += 1
        else:
            tally.kept.append(str(output.path))
    return waiting


def existing(path: Path) -> Output | None:
    """For a file that states no origin, and is finished once it has its name."""
    return Output(path, Origin(), Origin()) if path.exists() else None
