"""The stages one after another, here or on a cluster."""

import argparse
from pathlib import Path

from gametime import cluster
from gametime_align.cli import align_root
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, say
from gametime_common.errors import SetupError
from gametime_common.layout import ALIGNMENTS, AUDIOS, REPORT, find_sections
from gametime_common.writes import write_whole
from gametime_judge import cli as judging


def align(args: argparse.Namespace) -> int:
    return cluster.align(args) if cluster.wanted(args) else align_root(args)


def judge(args: argparse.Namespace) -> int:
    return cluster.judge(args) if cluster.wanted(args) else judging.judge_root(args)


def run(args: argparse.Namespace) -> int:
    sections = find_sections(args.root)
    scores = cluster.scores_name(args)
    if not args.slurm:
        judging.check_server(args)
    if any(s.items(ALIGNMENTS) for s in sections) and not any(s.items(AUDIOS) for s in sections):
        say("No recordings; going on from the alignments.")
        aligned = ALL_DONE
    elif (aligned := align(args)) == NOT_STARTED:
        return aligned
    if not any(section.items(ALIGNMENTS) for section in sections):
        return aligned
    if (judged := judge(args)) == NOT_STARTED:
        return judged
    if args.shard[1] > 1:
        say("When every shard is done, `gametime scores ROOT` prints the tables and `gametime report ROOT` the page.")
        return max(aligned, judged)
    if judged == SOME_FAILED and not any(section.items(scores) for section in sections):
        return judged
    results = judging.load(args.root, scores)
    judging.show_results(results)
    print()
    judging.save_report(results, args.root / REPORT)
    return max(aligned, judged, judging.exit_code(results))


def examples_folder() -> Path:
    """Beside the package in a wheel, and at the top of a clone."""
    here = Path(__file__).resolve().parent
    for folder in (here.parent / "gametime_examples", here.parent.parent.parent / "examples"):
        if folder.is_dir():
            return folder
    raise SetupError("The examples are missing from this installation. Install gametime again.")


def demo(args: argparse.Namespace) -> int:
    from gametime.cli import build_parser

    examples = examples_folder()
    for source in examples.glob(f"*/*/{AUDIOS}/*/*/*"):
        target = args.out / source.relative_to(examples)
        if not target.exists():
            write_whole(target, source.read_bytes())
    say(f"The examples' audio, with synthetic voices, is in {args.out}.")
    return run(build_parser().parse_args(["run", "--", str(args.out)]))
