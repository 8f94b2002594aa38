"""take in corrected TextGrids, WhisperX's JSON and people's ratings"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime.commands import flags


@dataclass(frozen=True, slots=True)
class Options:
    folder: Path
    root: Path
    overwrite: bool


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the files, or one of them")
    flags.add_root(parser)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace earlier alignments, corrections and ratings too"
    )


def run(options: Options) -> int:
    from gametime.exchange.importing import import_files

    return import_files(options.folder, options.root, options.overwrite)
