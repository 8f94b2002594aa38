"""The flags that several commands share, and the step from parsed flags to an options record."""

import argparse
import os
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_type_hints

from gametime.cluster import DEFAULT_JOBS, DEFAULT_MINUTES
from gametime.served_judge import SERVE_SCRIPT
from gametime_common.layout import DEFAULT_ROOT
from gametime_common.prompt_lines import AgentOnly
from gametime_common.scores import CRITERIA
from gametime_judge.options import DEFAULT_CONCURRENCY


def options_from(kind: Any, args: argparse.Namespace) -> Any:
    """The frozen record `kind`. Each field takes the flag of its name, and one that is a record is filled likewise."""

    def value(name: str, hint: Any) -> object:
        found = options_from(hint, args) if is_dataclass(hint) else getattr(args, name)
        return tuple(found) if isinstance(found, list) else found

    hints = get_type_hints(kind)
    return kind(**{field.name: value(field.name, hints[field.name]) for field in fields(kind)})


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise argparse.ArgumentTypeError(f"expected I/N with I from 0 to N-1, such as 0/4; got {text!r}")
    return int(index), int(count)


def add_prompts_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--prompts",
        type=Path,
        metavar="PATH",
        help="what was asked: a prompts.jsonl, a suite, or the release's prompts",
    )
    parser.add_argument(
        "--agent-only",
        choices=get_args(AgentOnly),
        help="the recordings are the agent's alone, and begin when the prompt begins, or when it ends",
    )


def add_selection_flags(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(done=frozenset())
    parser.add_argument("--overwrite", action="store_true", help="make finished files again")
    parser.add_argument("--shard", type=_shard, default=(0, 1), metavar="I/N", help="do part I of N, from 0")
    parser.add_argument("--limit", type=positive, metavar="N", help="only the first N items of each sub-task")


def add_root(parser: argparse.ArgumentParser) -> None:
    # The tools' scripts set GAMETIME_ROOT, so that their default does not depend on the working folder.
    default = Path(os.path.normpath(os.environ.get("GAMETIME_ROOT") or DEFAULT_ROOT))
    parser.add_argument(
        "root",
        nargs="?",
        type=Path,
        default=default,
        metavar="ROOT",
        help="a model's folder, a folder of models, or plain recordings (%(default)s)",
    )


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="Whisper size, Hub name or folder (large-v3 with CUDA, else small)")
    parser.add_argument("--device", default="auto", help="cpu, cuda (every GPU) or cuda:N (default: cuda if present)")


def add_align_flags(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)
    parser.add_argument("--plain", action="store_true", help="unmodified WhisperX, as in the released alignments")
    parser.add_argument("--swap-channels", action="store_true", help="the agent is on channel 0, the user on 1")


def add_server_flags(parser: argparse.ArgumentParser, about: str) -> None:
    parser.add_argument(
        "--url",
        dest="urls",
        metavar="URL",
        action="extend",
        type=lambda text: text.split(","),
        default=[],
        help=f"{about}; repeat for several",
    )
    parser.add_argument(
        "--judge-model", metavar="NAME", help="one of the server's models; with no --url, one on the Hub"
    )
    parser.add_argument(
        "--concurrency",
        type=positive,
        default=DEFAULT_CONCURRENCY,
        metavar="N",
        help="requests at once to each server (%(default)s)",
    )


def add_llm_flags(parser: argparse.ArgumentParser) -> None:
    add_server_flags(parser, "an OpenAI-compatible judge, which gives all three scores")
    parser.set_defaults(rules=False)
    parser.add_argument("--no-thinking", action="store_true", help="turn the judge's thinking off")
    parser.add_argument("--transcript-only", action="store_true", help="send no measurements, as in the paper")
    parser.add_argument(
        "--hybrid", action="store_true", help="with --url: code grades timing and form, and the LLM only meaning"
    )


def add_scores_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scores", metavar="NAME", help="the score folder (scores, scores-hybrid or scores-rules)")


def add_table_flags(parser: argparse.ArgumentParser, pooling: str) -> None:
    add_scores_flag(parser)
    add_criterion_flag(parser)
    parser.add_argument(
        "--format",
        choices=("text", "markdown", "csv", "json", "latex", "metrics"),
        default="text",
        help="metrics: flat JSON for an experiment tracker",
    )
    parser.add_argument("--pool-seeds", action="store_true", help=pooling)


def add_criterion_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--criterion", choices=CRITERIA, help="show this one everywhere, not the paper's choice")


def add_slurm_flags(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(serve=None)
    group = parser.add_argument_group("on a cluster")
    group.add_argument("--slurm", action="store_true", help="run as a Slurm job array")
    group.add_argument("--partition", metavar="NAME")
    group.add_argument("--gpus", type=int, metavar="N", help="for each aligning job, and for --serve (1)")
    group.add_argument("--time", type=positive, metavar="MINUTES", help=f"for each job ({DEFAULT_MINUTES})")
    group.add_argument("--jobs", type=positive, metavar="N", help=f"the size of the array ({DEFAULT_JOBS})")
    group.add_argument(
        "--sbatch", action="append", default=[], metavar="KEY=VALUE", help="any other sbatch option, such as mem=16G"
    )


def add_serve_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--serve",
        nargs="?",
        type=Path,
        const=SERVE_SCRIPT,
        metavar="SCRIPT",
        help="with --slurm: start the LLM judge as a job (run_serve.sh)",
    )
