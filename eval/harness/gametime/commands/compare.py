"""paired differences of models from a baseline"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gametime.commands import flags
from gametime_common.errors import SetupError


@dataclass(frozen=True, slots=True)
class Options:
    first: Path
    others: tuple[Path, ...]
    mixed_judges: bool
    scores: str | None
    criterion: str | None
    format: str
    pool_seeds: bool


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=Path, metavar="FIRST", help="the baseline's folder")
    parser.add_argument("others", type=Path, nargs="+", metavar="OTHER", help="each model to hold against it")
    parser.add_argument(
        "--mixed-judges", action="store_true", help="go on even if they were aligned or judged differently"
    )
    flags.add_table_flags(parser, "a folder may hold several runs of one system, each with another seed")


def run(options: Options) -> int:
    import pandas as pd

    from gametime_results.tables import printing, seeds
    from gametime_results.tables.comparison import Side
    from gametime_results.tables.results import with_counted

    roots = [options.first, *dict.fromkeys(options.others)]
    loaded = [printing.load(root, options.scores, options.criterion) for root in roots]
    if options.pool_seeds:
        loaded = [seeds.pooled(results, as_one=True) for results in loaded]
    for root, results in zip(roots, loaded, strict=True):
        if results.items["model"].nunique() > 1:
            raise SetupError(
                f"{root} holds several models. Give one, such as {root / results.items['model'].iloc[0]}, or "
                "--pool-seeds if they are runs of one system."
            )
    # A prompt that could not be judged for one is left out for all.
    items = with_counted(
        pd.concat([each.items.assign(side=k, block="") for k, each in enumerate(loaded)], ignore_index=True)
    )
    first, *others = (Side(str(root), items[items["side"] == k]) for k, root in enumerate(roots))
    printing.show_comparison(first, others, options.mixed_judges, options.format)
    return printing.exit_code(*loaded)
