"""The `gametime` command: its flags, and which function each sub-command calls."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from gametime import cluster, download, pipeline, suite
from gametime.recording import command as recording
from gametime_align import cli as aligning
from gametime_common import VERSION
from gametime_common.console import run_command
from gametime_common.layout import DEFAULT_ROOT
from gametime_common.selection import add_selection_flags
from gametime_judge import cli as judging

AddFlags = Callable[[argparse.ArgumentParser], None]


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(argv)
    return run_command(lambda: int(args.run(args)))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gametime",
        description="Score full-duplex speech models on the Game-Time benchmark. New here? Try `gametime demo`.",
        epilog="Exit codes: 0 all done, 1 some items failed and the rest are saved, 2 nothing could start.",
    )
    parser.add_argument("--version", action="version", version=f"gametime {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, run: Callable[[argparse.Namespace], int], *flags: AddFlags) -> None:
        # No abbreviations: each would be a promise that a later flag could break.
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(run=run)
        for add in flags:
            add(sub)

    align, scores, criterion = aligning.add_align_flags, judging.add_scores_flag, judging.add_criterion_flag
    judge, batch = (judging.add_llm_flags, scores), (add_selection_flags, cluster.add_slurm_flags)
    command("demo", "run the whole pipeline on the bundled examples", pipeline.demo, _demo_flags)
    command(
        "run",
        "align, judge, print the tables and write the report",
        pipeline.run,
        _root,
        align,
        *judge,
        *batch,
        cluster.add_serve_flag,
    )
    command("download", "fetch the benchmark's release", download.download, download.add_download_flags)
    command("align", "write word times for each recording", pipeline.align, _root, align, *batch)
    command(
        "judge",
        "score each alignment, by rule or by an LLM",
        pipeline.judge,
        _root,
        *judge,
        *batch,
        cluster.add_serve_flag,
    )
    command("scores", "print the tables", judging.print_scores, _root, scores, criterion, judging.add_table_flags)
    command(
        "compare",
        "paired differences between two models",
        judging.compare_models,
        _compare_flags,
        scores,
        criterion,
    )
    command(
        "report",
        "write the page that shows and plays every item",
        judging.report_root,
        _root,
        _report_flags,
        scores,
        criterion,
    )
    command(
        "check-judge",
        "try a judge on known answers, or against another's scores",
        judging.check_judge,
        _check_flags,
        judging.add_llm_flags,
    )
    command("suite", "write fresh spoken prompts with exact answers", suite.write_suite, suite.add_suite_flags)
    command(
        "record",
        "play prompts to a live model",
        recording.record,
        recording.add_record_flags,
        add_selection_flags,
    )
    return parser


def _root(parser: argparse.ArgumentParser) -> None:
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


def _demo_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("data/demo"), metavar="DIR", help="where to work (%(default)s)"
    )


def _compare_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", type=Path, metavar="A", help="the baseline's folder")
    parser.add_argument("b", type=Path, metavar="B", help="the new model's folder")
    parser.add_argument("--mixed-judges", action="store_true", help="go on even if the two were judged differently")


def _report_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="the report's folder (ROOT/report)")
    parser.add_argument("--portable", action="store_true", help="copy the audio in, so that the folder can be sent")


def _check_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "root", nargs="?", type=Path, metavar="ROOT", help="compare two judges' scores under this folder"
    )
    parser.add_argument("folders", nargs="*", metavar="NAME", help="their two score folders (scores, scores-rules)")
