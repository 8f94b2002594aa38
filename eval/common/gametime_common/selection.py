"""Which items a run takes: --limit, --shard and --overwrite."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gametime_common.layout import Item


@dataclass(frozen=True, slots=True)
class Selection:
    limit: int | None = None
    shard: tuple[int, int] = (0, 1)
    overwrite: bool = False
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
