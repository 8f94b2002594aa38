"""Where a TextGrid came from. An editor keeps nothing of ours inside it, so that stands in a hidden file beside it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from gametime.exchange.textgrids import Tiers
from gametime_common.json_files import as_record, read_values
from gametime_common.layout import Item
from gametime_common.writes import write_whole


@dataclass(frozen=True, slots=True)
class Origin:
    """Digests of the file and of its words as exported, and of the words that it last shared with its alignment."""

    model: str
    file: str
    exported: str
    shared: str

    def save(self, grid: Path) -> None:
        write_whole(_record_of(grid), json.dumps(asdict(self)), sync=False)


def origin_of(grid: Path) -> Origin | None:
    return as_record(Origin, read_values(record)[0], record) if (record := _record_of(grid)).exists() else None


def _record_of(grid: Path) -> Path:
    return grid.with_name(f".{grid.name}.origin")


def words_digest(tiers: Tiers) -> str:
    return hashlib.sha256(json.dumps(tiers).encode()).hexdigest()


def model_of(item: Item) -> str:
    """The name of its own folder, which is the same whichever ROOT is given."""
    return item.section.model.rpartition("/")[2]


def names_of(item: Item) -> list[str]:
    """The parts of an item's path, from its model's name to its id."""
    category = [item.section.folder.name] if item.section.category else []
    return [*item.section.model.split("/"), *category, *item.stem.split("/")]
