"""score each alignment: by rule and a small model of meaning, or by an LLM"""

import argparse
from dataclasses import dataclass

from gametime import pipeline
from gametime.cluster import ClusterOptions
from gametime.commands import flags
from gametime_judge.options import JudgeOptions


@dataclass(frozen=True, slots=True)
class Options:
    judge: JudgeOptions
    cluster: ClusterOptions


def add_flags(parser: argparse.ArgumentParser) -> None:
    flags.add_root(parser)
    flags.add_llm_flags(parser)
    parser.add_argument("--rules", action="store_true", help="stop after the rules, with no model of meaning")
    flags.add_scores_flag(parser)
    flags.add_prompts_flags(parser)
    flags.add_selection_flags(parser)
    flags.add_slurm_flags(parser)
    flags.add_serve_flag(parser)


def run(options: Options) -> int:
    return pipeline.judge(options.judge, options.cluster)
