"""fetch the benchmark's release, or the aligner's models"""

import argparse
from pathlib import Path

from gametime.commands import flags
from gametime.download import DownloadOptions, download

Options = DownloadOptions


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what", choices=("prompts", "outputs", "alignments", "scores", "models"), metavar="WHAT", help="%(choices)s"
    )
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="only this model's outputs, alignments or scores; for models, the Whisper (large-v3)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("data"),
        metavar="DIR",
        help="where gametime/ and gametime-outputs/ go (%(default)s)",
    )
    parser.add_argument("--limit", type=flags.positive, metavar="N", help="stream only the first N of each sub-task")


def run(options: Options) -> int:
    return download(options)
