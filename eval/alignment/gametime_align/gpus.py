"""One aligning process for each GPU of a machine."""

import multiprocessing
import sys
import zlib
from collections.abc import Sequence
from dataclasses import replace

from gametime_align.jobs import Job, align_jobs
from gametime_align.settings import Settings
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, run_command, say
from gametime_common.system.gpu import cuda_devices

# Fewer recordings than this are done before a second copy of the model has loaded.
MIN_JOBS_PER_GPU = 16


def spare_gpus(settings: Settings, jobs: Sequence[Job], overwrite: bool) -> list[str]:
    """The devices to spread over; none if one process is enough."""
    if settings.device != "cuda":
        return []
    missing = sum(overwrite or not job.target.exists() for job in jobs)
    count = min(cuda_devices(), missing // MIN_JOBS_PER_GPU)
    return [f"cuda:{index}" for index in range(count)] if count > 1 else []


def align_on_every_gpu(jobs: Sequence[Job], settings: Settings, overwrite: bool, devices: Sequence[str]) -> int:
    # By prompt, so that each is transcribed once, and not by the hash of --shard, which would leave GPUs idle.
    shares: list[list[Job]] = [[] for _ in devices]
    for job in jobs:
        shares[zlib.adler32(job.item.key.encode(errors="replace")) % len(devices)].append(job)
    # CUDA does not survive a fork.
    context = multiprocessing.get_context("spawn")
    workers = [
        context.Process(target=_work, args=(share, replace(settings, device=device), overwrite))
        for share, device in zip(shares, devices, strict=True)
    ]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    finally:
        for worker in workers:
            if worker.is_alive():
                worker.terminate()
    for worker, device in zip(workers, devices, strict=True):
        if worker.exitcode not in (ALL_DONE, SOME_FAILED, NOT_STARTED):
            say(f"failed: the process on {device} ended with code {worker.exitcode}. Run the same command again.")
    codes = {worker.exitcode for worker in workers}
    return ALL_DONE if codes == {ALL_DONE} else NOT_STARTED if codes == {NOT_STARTED} else SOME_FAILED


def _work(jobs: list[Job], settings: Settings, overwrite: bool) -> None:
    sys.exit(run_command(lambda: align_jobs(jobs, settings, overwrite)))
