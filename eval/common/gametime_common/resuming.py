"""Whether an output is made, skipped or kept. Every stage asks here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Generic, TypeVar

from gametime_common.console import Tally
from gametime_common.errors import InputError

Job = TypeVar("Job")


@dataclass(frozen=True)
class Output:
    """A file that exists. It is `stale` if its input has changed, and `alike` if this run has the same settings.

    A `precious` one cost money, time or a person's care that this run would not make good.
    """

    path: Path
    stale: bool = False
    alike: bool = True
    precious: bool = False


class Decision(Enum):
    """Each value is how a plan says it."""

    MAKE = "to do"
    SKIP = "to skip"
    KEEP = "to keep"
    FAIL = "would fail"


@dataclass(frozen=True)
class Planned(Generic[Job]):
    """What a run does with one job, and why."""

    job: Job
    decision: Decision
    why: str
    output: Output | None = None


def decide(job: Job, output: Output | None) -> Planned[Job]:
    if output is None:
        decision, why = Decision.MAKE, "there is none yet"
    elif output.stale and output.precious:
        decision, why = Decision.KEEP, "its input has changed, but it cannot be made again as it is"
    elif output.stale:
        decision, why = Decision.MAKE, "its input has changed"
    elif output.alike:
        decision, why = Decision.SKIP, "it is finished"
    else:
        decision, why = Decision.KEEP, "it was made elsewhere or with other settings"
    return Planned(job, decision, why, output)


def plan(
    jobs: Iterable[Job], output_of: Callable[[Job], Output | None], overwrite: bool = False
) -> Iterator[Planned[Job]]:
    """An output that cannot be read is a failure, and is left alone."""
    for job in jobs:
        try:
            yield Planned(job, Decision.MAKE, "--overwrite is given") if overwrite else decide(job, output_of(job))
        except InputError as error:
            yield Planned(job, Decision.FAIL, str(error))


def pending(planned: Iterable[Planned[Job]], tally: Tally) -> list[Job]:
    """The jobs to do. The others are counted."""
    waiting = []
    for each in planned:
        if each.decision is Decision.MAKE:
            waiting.append(each.job)
        elif each.decision is Decision.SKIP:
            tally.finished_before += 1
        elif each.output:
            (tally.outdated if each.output.stale else tally.kept).append(str(each.output.path))
        else:
            tally.fail(each.why)
    return waiting


def existing(path: Path) -> Output | None:
    """For a file that states no origin, and is finished once it has its name."""
    return Output(path) if path.exists() else None
