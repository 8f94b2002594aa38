"""write a Praat TextGrid for each alignment"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime.commands import flags


@dataclass(frozen=True, slots=True)
class Options:
    root: Path
    out: Path
    overwrite: bool


def add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_root(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the TextGrids go")
    parser.add_argument("--overwrite", action="store_true", help="replace TextGrids that differ from their alignments")


def run(options: Options) -> int:
    from gametime.exchange.exporting import export

    return export(options.root, options.out, options.overwrite)
