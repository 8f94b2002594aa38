"""The alignment stage: from a folder to its jobs, on one device or on every GPU."""

import multiprocessing
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gametime_align.jobs import Job, align_jobs, plan_aligning
from gametime_align.settings import AlignOptions, Settings, could_use_a_gpu
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, run_command, say
from gametime_common.errors import InputError, SetupError
from gametime_common.files.layout import ALIGNMENTS, AUDIO_SUFFIXES, AUDIOS, Item, Section, find_items, items_under
from gametime_common.files.prompt_sets import PromptSet, open_prompts
from gametime_common.resuming import Decision
from gametime_common.system.gpu import cuda_devices
from gametime_common.words import text_of

if TYPE_CHECKING:
    from gametime_align.library import Aligner


def align_root(options: AlignOptions, loaded: "Aligner | None" = None) -> int:
    """`loaded` takes the place of the options' aligner."""
    if loaded:
        return align_jobs(jobs_under(options), loaded.settings, options.selection.overwrite, loaded.engine)
    return _align(jobs_under(options), options)


def align_folder(options: AlignOptions, target: Path) -> int:
    """The same for a folder whose alignments go elsewhere."""
    items = find_items(Section(options.root.name, None, options.root), options.root, AUDIO_SUFFIXES)
    return _align([Job(item, target / f"{item.stem}.jsonl") for item in items], options)


def jobs_under(options: AlignOptions) -> list[Job]:
    prompts, items = open_prompts(options.prompts, options.root), items_under(options.root, AUDIOS)
    return [Job(item, item.path(ALIGNMENTS, ".jsonl"), _prompt_of(item, prompts)) for item in items]


def picked(jobs: list[Job], options: AlignOptions) -> list[Job]:
    items = set(options.selection.pick([job.item for job in jobs]))
    return [job for job in jobs if job.item in items]


def _prompt_of(item: Item, prompts: PromptSet | None) -> str:
    """Without its prompt an item is recognised as usual. The judge names one that is missing or cannot be read."""
    with suppress(InputError):
        if prompts and (line := prompts.line_of(item)):
            return text_of(line.words)
    return ""


def _align(jobs: list[Job], options: AlignOptions) -> int:
    settings, overwrite = options.settings(for_work=False), options.selection.overwrite
    if not jobs:
        raise SetupError(
            f"{options.root}: no recordings (WAV, FLAC, MP3, M4A and the like) found. Give a folder of stereo "
            "recordings, or a model's folder with basic_instructions/audios/."
        )
    jobs = picked(jobs, options)
    decisions = (each.decision for each in plan_aligning(jobs, settings, overwrite))
    if could_use_a_gpu(options.aligner.device) and Decision.MAKE in decisions:
        settings = options.settings(for_work=True)
    if gpus := spare_gpus(settings, jobs, overwrite):
        return align_on_every_gpu(jobs, settings, overwrite, gpus)
    return align_jobs(jobs, settings, overwrite)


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
