"""Slurm job arrays through submitit, watched with `squeue`.

submitit asks `sacct`, and on a cluster with no accounting database it never learns that a job was killed.
"""

import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gametime_common.console import say
from gametime_common.errors import SetupError

POLL_S = 2.0
MAX_REQUEUES = 5
# The scheduler's doing and not the job's, so the job is submitted again. Finished files are skipped.
_INTERRUPTED = ("PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "TIMEOUT")
_ENDED = ("COMPLETED", "FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE", "GONE", *_INTERRUPTED)
_LOG_LINES = 12


@dataclass(frozen=True, slots=True)
class Resources:
    partition: str | None
    gpus: int
    minutes: int
    extra: dict[str, str]


class Queue:
    """Jobs of one run. Whatever is left when the `submitted` block ends is cancelled."""

    def __init__(self, logs: Path, name: str, resources: Resources) -> None:
        import submitit

        self._executor = submitit.SlurmExecutor(logs, max_num_timeout=MAX_REQUEUES)
        self._executor.update_parameters(
            job_name=f"gametime-{name}",
            partition=resources.partition,
            time=resources.minutes,
            gres=f"gpu:{resources.gpus}" if resources.gpus else None,
            stderr_to_stdout=True,
            # submitit's notice before the time limit; a job here has nothing to save.
            signal_delay_s=1,
            additional_parameters=resources.extra,
        )
        self.jobs: list[Any] = []

    def submit(self, function: Callable[[Any], int], arguments: Sequence[Any]) -> list[Any]:
        from submitit.core.utils import FailedJobError

        try:
            jobs = self._executor.map_array(function, arguments)
        except FailedJobError as error:
            raise SetupError(
                f"Slurm refused the job ({str(error).strip()}). Check --partition, --gpus and --time."
            ) from None
        self.jobs += jobs
        return jobs


@contextmanager
def queue(logs: Path, name: str, resources: Resources) -> Iterator[Queue]:
    opened = Queue(logs, name, resources)
    try:
        yield opened
    finally:
        if opened.jobs:
            subprocess.run(["scancel", "--quiet", *(job.job_id for job in opened.jobs)], check=False)


def states(jobs: Sequence[Any]) -> list[str]:
    """Each job's state: GONE once Slurm has forgotten it, UNKNOWN while the controller does not answer."""
    arrays = ",".join({job.job_id.partition("_")[0] for job in jobs})
    command = ["squeue", "--noheader", "--array", "--states=all", f"--jobs={arrays}", "--format=%i|%T|%r"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode and "Invalid job id" not in result.stderr:
        return ["UNKNOWN"] * len(jobs)
    rows = {row[0]: row[1:] for line in result.stdout.splitlines() if len(row := line.split("|")) == 3}
    for state, reason in rows.values():
        if state == "PENDING" and reason in ("PartitionTimeLimit", "PartitionConfig"):
            raise SetupError(f"Slurm will never start the job ({reason}). Check --partition, --gpus and --time.")
    return [rows.get(job.job_id, ["GONE"])[0] for job in jobs]


def has_ended(state: str) -> bool:
    return state in _ENDED


def log_of(job: Any) -> str:
    lines = (job.stdout() or "").replace("\r", "\n").splitlines()
    own = [line for line in lines if line.strip() and not line.startswith("submitit INFO")]
    return "\n".join([f"Its log, {job.paths.stdout}, ends:", *(f"  {line}" for line in own[-_LOG_LINES:])])


def run_array(
    opened: Queue, function: Callable[[Any], int], arguments: Sequence[Any], on_poll: Callable[[str], None]
) -> list[int | None]:
    """Each job's exit code, or None where it died without one. Failed jobs are reported with their log."""
    running = dict(enumerate(opened.submit(function, arguments)))
    say(f"Submitted {len(running)} Slurm job(s), {running[0].job_id.partition('_')[0]}. Ctrl-C cancels them.")
    codes: list[int | None] = [None] * len(running)
    requeues = [0] * len(running)
    while running:
        time.sleep(POLL_S)
        found = states(list(running.values()))
        for (index, job), state in zip(list(running.items()), found, strict=True):
            if state in _INTERRUPTED and requeues[index] < MAX_REQUEUES:
                requeues[index] += 1
                running[index] = opened.submit(function, [arguments[index]])[0]
                say(f"Job {job.job_id} ended as {state}; it goes on as {running[index].job_id}.")
            elif has_ended(state):
                del running[index]
                codes[index] = _exit_code(job, state)
                if codes[index] != 0:
                    say(f"failed: job {job.job_id} ({state.lower()}, exit code {codes[index]}). {log_of(job)}")
        on_poll(f"{found.count('RUNNING')} running, {found.count('PENDING')} queued")
    return codes


def _exit_code(job: Any, state: str) -> int | None:
    from submitit.core.utils import pickle_load

    # A shared file system may show the result a little after the job has ended.
    deadline = time.monotonic() + (60 if state == "COMPLETED" else 0)
    while not job.paths.result_pickle.exists():
        if time.monotonic() >= deadline:
            return None
        time.sleep(POLL_S)
    outcome, value = pickle_load(job.paths.result_pickle)
    return int(value) if outcome == "success" else None
