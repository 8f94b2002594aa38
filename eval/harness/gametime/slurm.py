"""Slurm job arrays through submitit, watched with `squeue`.

submitit asks `sacct`, and on a cluster with no accounting database it never learns that a job was killed.
"""

import os
import re
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gametime_common.console import say, several
from gametime_common.errors import SetupError

POLL_S = 2.0
MAX_REQUEUES = 5
# The scheduler's doing and not the job's, so the job is submitted again. Finished files are skipped.
_INTERRUPTED = ("PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "TIMEOUT")
_ENDED = ("COMPLETED", "FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE", "GONE", *_INTERRUPTED)
_LOG_LINES = 12


@dataclass(frozen=True)
class Needs:
    """A site's default is often one core and 1 GB."""

    cores: int
    memory_mb: int


@dataclass(frozen=True)
class Resources:
    partition: str | None
    gpus: int
    minutes: int
    needs: Needs
    extra: dict[str, str]

    def without_gpus(self) -> "Resources":
        extra = {key: value for key, value in self.extra.items() if not re.search("gres|gpu", key)}
        return replace(self, gpus=0, extra=extra)

    def sbatch_options(self) -> dict[str, str]:
        """The user's own outrank ours, and ours ask for no more than a node has."""
        cores, memory_mb = _largest_node(self.partition)
        options = {
            # submitit's own signal before the time limit makes the job fail; this one is harmless, and it times out.
            "signal": "CONT@1",
        }
        if not any(key.startswith("cpus") for key in self.extra):
            options["cpus_per_task"] = str(min(self.needs.cores, cores or self.needs.cores))
        if not any(key.startswith("mem") for key in self.extra):
            options["mem"] = f"{min(self.needs.memory_mb, memory_mb or self.needs.memory_mb)}M"
        if self.gpus and not any(key.startswith("gpus") for key in self.extra):
            options["gres"] = f"gpu:{self.gpus}"
        return options | {key.replace("-", "_"): value for key, value in self.extra.items()}


def _largest_node(partition: str | None) -> tuple[int, int]:
    """Its cores, and the memory that leaves a tenth for the system; zeros if Slurm does not say."""
    command = [
        "sinfo",
        "--noheader",
        "--exact",
        "--format=%P %c %m",
        *([f"--partition={partition}"] if partition else []),
    ]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    nodes = [
        (int(cores), int(mb) * 9 // 10)
        for name, cores, mb in re.findall(r"(\S+) (\d+) (\d+)", listing)
        if partition or name.endswith("*")
    ]
    return max(nodes, default=(0, 0))


def node_address() -> str:
    """Where other nodes reach the one that this job runs on. On Debian its own name is 127.0.1.1 to itself."""
    name = os.environ.get("SLURMD_NODENAME") or socket.gethostname()
    shown = subprocess.run(["scontrol", "show", "node", name], capture_output=True, text=True, check=False).stdout
    return match[1] if (match := re.search(r"NodeAddr=(\S+)", shown)) else name


class Queue:
    """Jobs of one run. Whatever is left when the `submitted` block ends is cancelled."""

    def __init__(self, logs: Path, name: str, resources: Resources) -> None:
        import submitit

        self._executor = submitit.SlurmExecutor(logs, max_num_timeout=MAX_REQUEUES)
        self._executor.update_parameters(
            job_name=f"gametime-{name}",
            partition=resources.partition,
            time=resources.minutes,
            stderr_to_stdout=True,
            # Some sites refuse submitit's.
            wckey=None,
            additional_parameters=resources.sbatch_options(),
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
    opened: Queue,
    function: Callable[[Any], int],
    arguments: Sequence[Any],
    on_poll: Callable[[str], None],
    resumed: Callable[[Any], Any],
) -> list[int | None]:
    """Each job's exit code, or None where it died without one. Failed jobs are reported with their log."""
    running = dict(enumerate(opened.submit(function, arguments)))
    say(f"Submitted {several(len(running), 'Slurm job')}, {running[0].job_id.partition('_')[0]}. Ctrl-C cancels them.")
    codes: list[int | None] = [None] * len(running)
    requeues = [0] * len(running)
    while running:
        time.sleep(POLL_S)
        found = states(list(running.values()))
        on_poll(f"{found.count('RUNNING')} running, {found.count('PENDING')} queued")
        for (index, job), state in zip(list(running.items()), found, strict=True):
            if state in _INTERRUPTED and requeues[index] < MAX_REQUEUES:
                requeues[index] += 1
                running[index] = opened.submit(function, [resumed(arguments[index])])[0]
                say(f"Job {job.job_id} ended as {state}; it goes on as {running[index].job_id}.")
            elif has_ended(state):
                del running[index]
                codes[index] = _exit_code(job, state)
                if codes[index] != 0:
                    say(f"failed: job {job.job_id} ({state.lower()}, exit code {codes[index]}). {log_of(job)}")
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
