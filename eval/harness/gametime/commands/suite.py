"""write fresh spoken prompts with exact answers"""

import argparse
from pathlib import Path
from typing import get_args

from gametime.commands import flags
from gametime.suite.options import VOICES, Flaw, Split, SuiteOptions

Options = SuiteOptions


def _speaker(name: str) -> str:
    return next((speaker for speaker, full in VOICES.items() if name == full), name.lower())


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the prompts go")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same suite (%(default)s)"
    )
    parser.add_argument(
        "--per-task",
        type=flags.positive,
        default=5,
        metavar="N",
        help="prompts for each sub-task (%(default)s)",
    )
    parser.add_argument(
        "--tasks",
        nargs="+",
        metavar="NAME",
        help="families, sub-tasks, or `reactive` for all five (the benchmark's 45)",
    )
    parser.add_argument(
        "--split", choices=get_args(Split), help="wordings, sentences and words that no other split or suite has"
    )
    parser.add_argument(
        "--voice", type=_speaker, choices=VOICES, help="who speaks the prompts (one of the three for each)"
    )
    parser.add_argument(
        "--snr", type=int, nargs="+", metavar="DB", help="`record` adds noise so far under the voice; a prompt for each"
    )
    parser.add_argument(
        "--extend",
        type=Path,
        metavar="FILE",
        help="a TOML file of further wordings and words, or other ranges",
    )
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="FILE",
        help="your own prompts: one on each line, or a prompts.jsonl",
    )
    parser.add_argument("--text-only", action="store_true", help="write DIR/prompts.jsonl, and no audio")
    parser.add_argument("--oracle", type=Path, metavar="MODEL_DIR", help="also write a perfect agent's recordings")
    parser.add_argument("--flaw", choices=get_args(Flaw), help="give the oracle this flaw")


def run(options: Options) -> int:
    from gametime.suite.stage import write_suite

    return write_suite(options)
