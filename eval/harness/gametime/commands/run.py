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


def add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_align_flags(parser)
    judge.add_flags(parser)


def run(options: Options) -> int:
    return pipeline.run(options.align, options.judge, options.cluster)
