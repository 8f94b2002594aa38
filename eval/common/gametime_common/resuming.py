"""Whether an output is made, skipped or kept. Every stage asks here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Generic, TypeVar

from gametime_common.console import Tally
from gametime_common.errors import InputError

Job = TypeVar("Job")


@dataclass(frozen=True, slots=True)
class Output:
    """A file that exists. It is `stale` if its input has changed, and `alike` if this run has the same settings.

    A `precious` one cost money, time or a person's care that this run would not make good.
    """

    path: Path
    stale: bool = False
    alike: bool = True
    precious: bool = False


class Decision(Enum):
    MAKE = auto()
    SKIP = auto()
    KEEP = auto()


def decide(output: Output | None) -> Decision:
    if output is None:
        return Decision.MAKE
    if output.stale:
        return Decision.KEEP if output.precious else Decision.MAKE
    return Decision.SKIP if output.alike else Decision.KEEP


@dataclass(frozen=True, slots=True)
class Step(Generic[Job]):
    """What a run would do with one job. `decision` is None where its output cannot be read."""

    job: Job
    decision: Decision | None
    why: str
    output: Output | None = None


def plan(jobs: Iterable[Job], output_of: Callable[[Job], Output | None], overwrite: bool) -> list[Step[Job]]:
    def step(job: Job) -> Step[Job]:
        if overwrite:
            return Step(job, Decision.MAKE, "--overwrite is given")
        try:
            output = output_of(job)
        except InputError as error:
            return Step(job, None, str(error))
        return Step(job, decide(output), _why(output), output)

    return list(map(step, jobs))


def _why(output: Output | None) -> str:
    if output is None:
        return "there is none yet"
    if output.stale:
        return "its input has changed" + (", but it cannot be made again as it is" if output.precious else "")
    return "it is finished" if output.alike else "it was made elsewhere or with other settings"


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
            (tally.outdated if output.stale else tally.kept).append(str(output.path))
    return waiting


def existing(path: Path) -> Output | None:
    """For a file that states no origin, and is finished once it has its name."""
    return Output(path) if path.exists() else None
