"""try a judge on known answers, or against another's scores"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime.commands import flags
from gametime_common.console import ALL_DONE, SOME_FAILED, Tally
from gametime_common.errors import SetupError
from gametime_common.layout import LLM_SCORES, PEOPLES_SCORES, RULE_SCORES, find_sections, score_folders
from gametime_judge.options import JudgeChoice


@dataclass(frozen=True, slots=True)
class Options:
    root: Path | None
    folders: tuple[str, ...]
    judge: JudgeChoice
    limit: int | None


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "root", nargs="?", type=Path, metavar="ROOT", help="compare two judges' scores under this folder"
    )
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="NAME",
        help="their two score folders (the judge and people, else scores and scores-rules)",
    )
    flags.add_llm_flags(parser)
    parser.add_argument("--limit", type=flags.positive, metavar="N", help="only N known answers of each family")


def run(options: Options) -> int:
    if options.root is None:
        return _on_known_answers(options.judge.or_rules(), options.limit)
    if len(options.folders) not in (0, 2) or not options.judge.or_rules().rules:
        raise SetupError("To compare two judges' scores, give ROOT and the names of two score folders, and no --url.")
    return _against_another(options.root, *options.folders or _usual_folders(options.root))


def _usual_folders(root: Path) -> tuple[str, str]:
    """The tables' judge against people where they have rated, and otherwise the LLM against the rules."""
    from gametime_results.tables.results import default_scores_name

    sections = find_sections(root)
    if PEOPLES_SCORES in score_folders(sections):
        return default_scores_name(sections), PEOPLES_SCORES
    return LLM_SCORES, RULE_SCORES


def _on_known_answers(choice: JudgeChoice, limit: int | None) -> int:
    from gametime_judge.stage import choose_judge
    from gametime_results.tables.printing import print_tables
    from gametime_results.trials import make_trials, run_trials, trial_table

    trials, tally = make_trials(limit), Tally("check-judge")
    seconds = run_trials(trials, choose_judge(choice), tally)
    print_tables([trial_table(trials, seconds)])
    return SOME_FAILED if tally.failed else ALL_DONE


def _against_another(root: Path, first: str, second: str) -> int:
    from gametime_results.tables import printing
    from gametime_results.tables.agreement import agreement_tables

    a, b = printing.load(root, first), printing.load(root, second)
    printing.print_tables(agreement_tables(a.items, b.items, (first, second)))
    return printing.exit_code(a, b)
