"""The alignment stage: from a folder to its jobs, on one device or on every GPU."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gametime_align.gpus import align_on_every_gpu, spare_gpus
from gametime_align.jobs import Job, align_jobs, plan_aligning
from gametime_align.settings import AlignOptions, could_use_a_gpu
from gametime_common.errors import InputError, SetupError
from gametime_common.files.layout import ALIGNMENTS, AUDIO_SUFFIXES, AUDIOS, Item, Section, find_items, items_under
from gametime_common.files.prompt_sets import PromptSet, open_prompts
from gametime_common.resuming import Decision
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
