"""run the whole pipeline on the bundled examples"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime import pipeline
from gametime.cluster import ClusterOptions
from gametime_align.options import AlignOptions
from gametime_common.console import say
from gametime_common.errors import SetupError, can_align_here
from gametime_common.layout import ALIGNMENTS, AUDIOS
from gametime_common.writes import write_whole
from gametime_judge.options import JudgeOptions


@dataclass(frozen=True, slots=True)
class Options:
    out: Path


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("data/demo"), metavar="DIR", help="where to work (%(default)s)"
    )


def run(options: Options) -> int:
    examples = _examples_folder()
    stages = [AUDIOS] if can_align_here() else [AUDIOS, ALIGNMENTS]
    if ALIGNMENTS in stages:
        say("The aligner has no build for this kind of machine, so the examples' own word times are used.")
    for source in (source for stage in stages for source in examples.glob(f"*/*/{stage}/*/*/*")):
        target = options.out / source.relative_to(examples)
        if not target.exists():
            write_whole(target, source.read_bytes())
    say(f"The examples' audio, with synthetic voices, is in {options.out}.")
    return pipeline.run(AlignOptions(options.out), JudgeOptions(options.out), ClusterOptions())


def _examples_folder() -> Path:
    """Beside the package in a wheel, and at the top of a clone."""
    here = Path(__file__).resolve().parents[1]
    for folder in (here.parent / "gametime_examples", here.parents[2] / "examples"):
        if folder.is_dir():
            return folder
    raise SetupError("The examples are missing from this installation. Install gametime again.")
