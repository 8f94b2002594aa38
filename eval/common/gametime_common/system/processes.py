"""The cores and the memory that this process may use, and sharing many small jobs among the cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from gametime_common.errors import SetupError

# A process takes about as long to start as this many jobs of a few milliseconds.
_JOBS_PER_PROCESS = 500
_MAX_PROCESSES, _CHUNK = 8, 64
Job = TypeVar("Job")
Result = TypeVar("Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_every_core(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Iterator[Result]]:
    """The results in order. Leaving the block early drops the jobs that have not begun."""
    count = min(usable_cores(), len(jobs) // _JOBS_PER_PROCESS, _MAX_PROCESSES)
    if count < 2:
        yield map(work, jobs)
        return
    # Not forked: the caller may hold torch's threads.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        # Workers inherit the mask, so Ctrl-C reaches only this process, even while they start.
        with _ctrl_c_held():
            results = pool.map(work, jobs, chunksize=_CHUNK)
        yield results
    except BrokenProcessPool:
        raise SetupError(
            "A worker process was killed. Check the free memory, and run the same command again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """A worker would wait for ever for a parent that was killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def free_bytes() -> int:
    """Of memory. A container or a cluster's job may have less than its machine."""
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition(":")[2].strip(" /\n"))
        files = [Path("/sys/fs/cgroup", each, "memory.max") for each in (group, *group.parents)]
        limits += [int(text) for file in files if file.exists() and (text := file.read_text().strip()).isdecimal()]
    return min(limits)
