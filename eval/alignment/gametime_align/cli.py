"""The `align` command, and `annotate.py`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from gametime_align.gpus import align_on_every_gpu, spare_gpus
from gametime_align.settings import choose_settings
from gametime_align.stage import Job, align_jobs
from gametime_common.console import run_command
from gametime_common.errors import SetupError
from gametime_common.layout import ALIGNMENTS, AUDIO_SUFFIXES, AUDIOS, Section, find_items, find_sections
from gametime_common.selection import add_selection_flags, selection_from


def add_align_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="Whisper size, Hub name or folder (large-v3 with CUDA, else small)")
    parser.add_argument("--device", default="auto", help="cpu, cuda (every GPU) or cuda:N (default: cuda if present)")
    parser.add_argument("--plain", action="store_true", help="unmodified WhisperX, as in the released alignments")
    parser.add_argument("--swap-channels", action="store_true", help="the agent is on channel 0, the user on 1")


def align_root(args: argparse.Namespace) -> int:
    items = [item for section in find_sections(args.root) for item in section.items(AUDIOS)]
    return _align([Job(item, item.path(ALIGNMENTS, ".jsonl")) for item in items], args.root, args)


def annotate(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Write timed words for every stereo recording in a folder.")
    parser.add_argument("wav_dir", type=Path)
    parser.add_argument("alignment_dir", type=Path)
    add_align_flags(parser)
    add_selection_flags(parser)
    args = parser.parse_args(argv)
    return run_command(lambda: _align_folder(args))


def _align_folder(args: argparse.Namespace) -> int:
    items = find_items(Section(args.wav_dir.name, None, args.wav_dir), args.wav_dir, AUDIO_SUFFIXES)
    return _align([Job(item, args.alignment_dir / f"{item.stem}.jsonl") for item in items], args.wav_dir, args)


def _align(jobs: list[Job], folder: Path, args: argparse.Namespace) -> int:
    settings = choose_settings(args.model, args.device, args.plain, args.swap_channels)
    if not jobs:
        raise SetupError(
            f"{folder}: no recordings ({', '.join(AUDIO_SUFFIXES)}) found. Give a folder of stereo recordings, "
            "or a model's folder with basic_instructions/audios/."
        )
    picked = set(selection_from(args).pick([job.item for job in jobs]))
    jobs = [job for job in jobs if job.item in picked]
    if gpus := spare_gpus(settings, jobs, args.overwrite):
        return align_on_every_gpu(jobs, settings, args.overwrite, gpus)
    return align_jobs(jobs, settings, args.overwrite)
