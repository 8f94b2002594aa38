"""align, judge, print the tables and write the report"""

import argparse
from dataclasses import dataclass

from gametime import pipeline
from gametime.cluster import ClusterOptions
from gametime.commands import flags, judge
from gametime_align.options import AlignOptions
from gametime_judge.options import JudgeOptions


@dataclass(frozen=True, slots=True)
class Options:
    align: AlignOptions
    judge: JudgeOptions
    cluster: ClusterOptions
    dry_run: bool


def add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_align_flags(parser)
    judge.add_flags(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="say what would be done, skipped and kept, and do none of it"
    )


def run(options: Options) -> int:
    if options.dry_run:
        from gametime.planning import show_plan

        return show_plan(options.align, options.judge, options.cluster)
    return pipeline.run(options.align, options.judge, options.cluster)
