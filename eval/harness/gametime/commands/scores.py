"""print the tables"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime.commands import flags


@dataclass(frozen=True, slots=True)
class Options:
    root: Path
    scores: str | None
    criterion: str | None
    format: str
    by: str
    timing: bool


def add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_root(parser)
    flags.add_scores_flag(parser)
    flags.add_criterion_flag(parser)
    parser.add_argument("--format", choices=("text", "markdown", "csv", "json", "latex"), default="text")
    parser.add_argument("--by", choices=("family", "task"), default="family", help="task: one line for each sub-task")
    parser.add_argument("--timing", action="store_true", help="seconds in place of scores")


def run(options: Options) -> int:
    from gametime_judge.tables import printing

    results = printing.load(options.root, options.scores, options.criterion, measured=options.timing)
    printing.show_results(results, options.format, options.by, options.timing)
    return printing.exit_code(results)
