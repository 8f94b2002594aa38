"""The `judge`, `scores`, `compare`, `report` and `check-judge` commands.

Their modules are imported where they are used, so that `--help` is instant.
"""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from gametime_common.console import ALL_DONE, SOME_FAILED, Tally, printable, say
from gametime_common.errors import SetupError
from gametime_common.layout import (
    ALIGNMENTS,
    LLM_SCORES,
    REPORT,
    RULE_SCORES,
    check_scores_name,
    find_sections,
)
from gametime_common.scores import CRITERIA
from gametime_common.selection import positive, selection_from
from gametime_common.tasks import task_named

if TYPE_CHECKING:
    from gametime_judge.stage import LlmJudge
    from gametime_judge.tables.formats import Table
    from gametime_judge.tables.results import Results

# What run_serve.sh lets the server take at once.
DEFAULT_CONCURRENCY = 32


def add_llm_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--url", action="append", help="an OpenAI-compatible judge, in place of the rules; repeat for several"
    )
    parser.add_argument("--judge-model", metavar="NAME", help="needed only if the server has several models")
    parser.add_argument("--no-thinking", action="store_true", help="turn the judge's thinking off")
    parser.add_argument("--transcript-only", action="store_true", help="send no measurements, as in the paper")
    parser.add_argument(
        "--concurrency",
        type=positive,
        default=DEFAULT_CONCURRENCY,
        metavar="N",
        help="requests at once to each server (%(default)s)",
    )


def add_scores_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scores", metavar="NAME", help="the score folder (scores for an LLM, else scores-rules)")


def add_criterion_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--criterion", choices=CRITERIA, help="show this one everywhere, not the paper's choice")


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "markdown", "csv", "json", "latex"), default="text")
    parser.add_argument("--by", choices=("family", "task"), default="family", help="task: one line for each sub-task")
    parser.add_argument("--timing", action="store_true", help="seconds in place of scores")


def llm_judge_from(args: argparse.Namespace) -> "LlmJudge | None":
    from gametime_judge.llm.request import JudgeSettings
    from gametime_judge.stage import LlmJudge

    if not args.url:
        if args.judge_model or args.no_thinking or args.transcript_only:
            raise SetupError("--judge-model, --no-thinking and --transcript-only are for an LLM judge. Add --url.")
        return None
    urls = [url for listed in args.url for url in listed.split(",")]
    return LlmJudge(urls, args.judge_model, JudgeSettings(not args.no_thinking, args.transcript_only), args.concurrency)


def scores_name_from(args: argparse.Namespace) -> str:
    return check_scores_name(args.scores or (LLM_SCORES if args.url else RULE_SCORES))


def check_server(args: argparse.Namespace) -> None:
    """So that a wrong URL is found before hours of alignment, not after."""
    if judge := llm_judge_from(args):
        import asyncio

        from gametime_judge.llm.pool import connected

        async def probe() -> None:
            async with connected(judge.urls, judge.model):
                pass

        asyncio.run(probe())


def judge_root(args: argparse.Namespace) -> int:
    from gametime_judge.stage import judge_by_llm, judge_by_rule

    judge, scores = llm_judge_from(args), scores_name_from(args)
    items = [item for section in find_sections(args.root) for item in section.items(ALIGNMENTS)]
    if not items:
        raise SetupError(f"{args.root}: no alignments found. Make them with `gametime align ROOT`.")
    items = selection_from(args).pick(items)
    return judge_by_llm(items, scores, args.overwrite, judge) if judge else judge_by_rule(items, scores, args.overwrite)


def load(root: Path, scores: str | None, criterion: str | None = None, measured: bool = False) -> "Results":
    from gametime_judge.tables.results import load_results

    results = load_results(find_sections(root), scores, criterion, measured)
    say(f"Reading {results.scores_name}/ under {root}.")
    for problem in results.problems:
        say(f"failed: {problem}")
    if unknown := sorted(name for name in results.items["task"].unique() if not task_named(name).known):
        say(f"warning: {', '.join(unknown)}: not the name of a Game-Time family, so each has a column of its own.")
    return results


def exit_code(*results: "Results") -> int:
    return SOME_FAILED if any(each.problems for each in results) else ALL_DONE


def print_scores(args: argparse.Namespace) -> int:
    results = load(args.root, args.scores, args.criterion, measured=args.timing)
    show_results(results, args.format, args.by, args.timing)
    return exit_code(results)


def show_results(results: "Results", form: str = "text", by: str = "family", timing: bool = False) -> None:
    from gametime_judge.tables import formats, summary, views

    items = results.items
    if form not in ("json", "csv"):
        _print_tables([views.timing_table(items, by)] if timing else views.score_tables(items, by), form)
        return
    records = views.timing_records(items, by) if timing else [cell.record() for cell in summary.summarise(items, by)]
    signatures = {str(model): summary.signature(rows) for model, rows in items.groupby("model")}
    records = [record | {"signature": signatures[str(record["model"])]} for record in records]
    print(json.dumps(records, indent=1) + "\n" if form == "json" else formats.as_csv(records), end="")
    for caution in summary.cautions(items):
        say(caution)


def _print_tables(tables: "list[Table]", form: str = "text") -> None:
    from gametime_judge.tables import formats

    render = {"text": formats.as_text, "markdown": formats.as_markdown, "latex": formats.as_latex}[form]
    print("\n".join(map(render, tables)), end="")


def compare_models(args: argparse.Namespace) -> int:
    from gametime_judge.tables.comparison import comparison_tables

    sides = [load(root, args.scores, args.criterion) for root in (args.a, args.b)]
    for root, side in zip((args.a, args.b), sides, strict=True):
        if side.items["model"].nunique() > 1:
            raise SetupError(f"{root} holds several models. Give one, such as {root / side.items['model'].iloc[0]}.")
    _print_tables(comparison_tables(sides[0].items, sides[1].items, (str(args.a), str(args.b)), args.mixed_judges))
    return exit_code(*sides)


def report_root(args: argparse.Namespace) -> int:
    results = load(args.root, args.scores, args.criterion)
    save_report(results, args.out or args.root / REPORT, args.portable)
    return exit_code(results)


def save_report(results: "Results", folder: Path, portable: bool = False) -> None:
    from gametime_judge.report.page import write_report

    for problem in write_report(results, folder, portable):
        say(f"warning: {problem}")
    print(f"Report: {printable(str((folder / 'index.html').absolute()))}")


def check_judge(args: argparse.Namespace) -> int:
    if args.root:
        from gametime_judge.tables.comparison import agreement_tables

        names = tuple(args.folders or (LLM_SCORES, RULE_SCORES))
        if len(names) != 2 or args.url:
            raise SetupError(
                "To compare two judges' scores, give ROOT and the names of two score folders, and no --url."
            )
        sides = [load(args.root, name) for name in names]
        _print_tables(agreement_tables(sides[0].items, sides[1].items, names))
        return exit_code(*sides)
    from gametime_judge.check import make_trials, run_trials, trial_table

    trials, tally = make_trials(), Tally("check-judge")
    run_trials(trials, llm_judge_from(args), tally)
    _print_tables([trial_table(trials)])
    return SOME_FAILED if tally.failed else ALL_DONE
