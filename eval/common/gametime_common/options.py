"""The options that several commands share. An option is declared once, as a field of a record that is also its flag."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from gametime_common.files.layout import DEFAULT_ROOT, Item
from gametime_common.files.prompts import AgentOnly

REQUIRED = MISSING


def flag(metavar: str | None, about: str, default: object = None, **how: object) -> Any:
    """A field that `--its-name` sets. `how` is for argparse, but for a `name` that takes the place of that one.

    The field's type says how the text is read. A whole number must be above 0, unless `how` gives another `type`.
    """
    return field(default=default, metadata={"metavar": metavar, "help": about, **how})


def switch(about: str) -> Any:
    return field(default=False, metadata={"help": about, "action": "store_true"})


def argument(metavar: str, about: str, default: object = REQUIRED, **how: object) -> Any:
    """A field that is given by its place on the command line."""
    return flag(metavar, about, default, name=None, **how)


def default_root() -> Path:
    """The tools' scripts set GAMETIME_ROOT, so that their default does not depend on the working folder."""
    return Path(os.path.normpath(os.environ.get("GAMETIME_ROOT") or DEFAULT_ROOT))


def root_argument() -> Any:
    about = f"a model's folder, a folder of models, or plain recordings ({DEFAULT_ROOT})"
    return field(default_factory=default_root, metadata={"name": None, "metavar": "ROOT", "help": about, "nargs": "?"})


def scores_flag() -> Any:
    return flag("NAME", "the score folder (scores, scores-hybrid or scores-rules)")


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise ValueError("expected I/N with I from 0 to N-1, such as 0/4")
    return int(index), int(count)


@dataclass(frozen=True)
class Selection:
    """Which items a run takes."""

    limit: int | None = flag("N", "only the first N items of each sub-task")
    shard: tuple[int, int] = flag("I/N", "do part I of N, from 0", (0, 1), type=_shard)
    overwrite: bool = switch("make finished files again")
    # For a job that is sent again: with --overwrite, it would otherwise start from the beginning each time.
    done: frozenset[Item] = frozenset()

    def without(self, done: Iterable[Item]) -> "Selection":
        return replace(self, done=frozenset(done))

    def pick(self, items: Sequence[Item]) -> list[Item]:
        """The first `limit` ids of each sub-task over all models, then this shard's part of them.

        A shard is fixed by the item's id, so it holds the same prompts for every model and on every rerun.
        """
        if self.limit is not None:
            keys = defaultdict(set)
            for item in items:
                keys[item.category, item.task.name].add(item.key)
            first = {(task[0], key) for task, found in keys.items() for key in sorted(found)[: self.limit]}
            items = [item for item in items if (item.category, item.key) in first]
        index, count = self.shard
        return [
            item
            for item in items
            if zlib.crc32(item.key.encode(errors="replace")) % count == index and item not in self.done
        ]


@dataclass(frozen=True)
class Dialogues:
    """What a run aligns or judges."""

    root: Path = root_argument()
    prompts: Path | None = flag("PATH", "what was asked: a prompts.jsonl, a suite, or the release's prompts")
    agent_only: AgentOnly | None = flag(
        None,
        "the recordings are the agent's alone, and begin when the prompt begins, or when it ends",
        choices=get_args(AgentOnly),
    )
    selection: Selection = field(default_factory=Selection)
