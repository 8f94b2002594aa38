"""Which items a run takes: --limit, --shard and --overwrite."""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gametime_common.layout import Item


@dataclass(frozen=True, slots=True)
class Selection:
    limit: int | None = None
    shard: tuple[int, int] = (0, 1)
    overwrite: bool = False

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
        return [item for item in items if zlib.crc32(item.key.encode(errors="replace")) % count == index]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise argparse.ArgumentTypeError(f"expected I/N with I from 0 to N-1, such as 0/4; got {text!r}")
    return int(index), int(count)


def add_selection_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="make finished files again")
    parser.add_argument("--shard", type=_shard, default=(0, 1), metavar="I/N", help="do part I of N, from 0")
    parser.add_argument("--limit", type=positive, metavar="N", help="only the first N items of each sub-task")


def selection_from(args: argparse.Namespace) -> Selection:
    return Selection(args.limit, args.shard, args.overwrite)
