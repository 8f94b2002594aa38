"""print the tables"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime.commands import flags
from gametime_common.errors import SetupError


@dataclass(frozen=True, slots=True)
class Options:
    root: Path
    scores: str | None
    criterion: str | None
    format: str
    by: str
    view: str
    pool_seeds: bool


def add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_root(parser)
    flags.add_table_flags(parser, "models whose names differ only in a seed, such as moshi-seed1, count as one")
    parser.add_argument(
        "--by",
        default="family",
        metavar="KEY",
        help="family, task, or a field of the prompts such as difficulty or asked_s",
    )
    parser.set_defaults(view="scores")
    views = parser.add_mutually_exclusive_group()
    for view, about in (
        ("timing", "seconds in place of scores"),
        ("faults", "why items fall short"),
        ("method", "a paragraph for a paper on how the scores were made"),
    ):
        views.add_argument(f"--{view}", dest="view", action="store_const", const=view, help=about)


def run(options: Options) -> int:
    from gametime_results.tables import printing, seeds

    if options.view == "method" and options.format not in printing.FOR_READERS:
        raise SetupError(f"--method is a paragraph, and --format {options.format} is for numbers. Give one of them.")
    results = printing.load(
        options.root,
        options.scores,
        options.criterion,
        measured=options.view in ("timing", "faults") or options.by == "asked_s",
        for_timing=options.view == "timing",
    )
    results = seeds.pooled(results) if options.pool_seeds else results
    printing.show_results(results, options.format, options.by, options.view)
    return printing.exit_code(results)
