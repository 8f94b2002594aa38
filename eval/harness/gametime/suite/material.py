"""The wordings, word lists and ranges that prompts are drawn from."""

import hashlib
import json
import string
import tomllib
import zlib
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

from gametime.suite.options import Split
from gametime_common.errors import InputError, SetupError
from gametime_common.files.json import as_record

BUILT_IN = Path(__file__).with_name("material.toml")
SPLITS = Path(__file__).with_name("splits")
_DEALT = ("train", "train", "validation", "test")
_FIXED_KEYS = ("ranges", "wordings", "lists", "cues")
# Counts need two gaps to show a rhythm; numbers are spelled up to 999; a clip over 2 minutes is no prompt.
_BOUNDS = {"first_number": (0, 900), "sequence_length": (3, 26), "count": (2, 20), "beat_s": (0.9, 10)}
_SECONDS_BOUNDS = (0.5, 120)


@dataclass(frozen=True)
class Material:
    ranges: dict[str, tuple[float, float]]
    wordings: dict[str, list[str]]
    lists: dict[str, list[str]]
    categories: dict[str, list[str]]
    initials: dict[str, list[str]]
    rhymes: dict[str, list[str]]
    situation: dict[str, str]
    trouble: dict[str, str]
    question: dict[str, str]
    scene: dict[str, str]
    persona: dict[str, str]
    cues: dict[str, list[str]]

    @property
    def digest(self) -> str:
        """Part of a suite's name."""
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:6]


def load_material(extension: Path | None = None, split: Split | None = None) -> Material:
    """The built-in material, or that of a split, with the extension's lists added and its ranges in place of ours."""
    tables = tomllib.loads(BUILT_IN.read_text(encoding="utf-8"))
    if split:
        tables = {"ranges": tables["ranges"]} | tomllib.loads((SPLITS / f"{split}.toml").read_text(encoding="utf-8"))
        game = tables.pop("game")
        tables["wordings"]["Game-RockPaperScissors"] = list(map(". ".join, product(game["invitations"], game["calls"])))
    built_in = as_record(Material, tables, BUILT_IN)
    if extension is None:
        return built_in
    try:
        added = tomllib.loads(extension.read_text(encoding="utf-8-sig"))
        _merge(tables, _share_of(added, split) if split else added)
        material = as_record(Material, tables, extension)
        _check(material, built_in)
    except InputError as error:
        raise SetupError(str(error)) from None
    except (OSError, ValueError) as error:
        raise SetupError(f"{extension}: {error}. Follow the form of {BUILT_IN}.") from None
    return material


def _share_of(extension: dict[str, Any], split: Split) -> dict[str, Any]:
    """Each wording, sentence and list goes to one split by its own text, so one file can extend all three."""

    def is_its(text: object) -> bool:
        return _DEALT[zlib.crc32(str(text).lower().encode()) % len(_DEALT)] == split

    def share(name: str, table: Any) -> Any:
        if name == "ranges" or not isinstance(table, dict):
            return table
        if name in _FIXED_KEYS:
            return {key: list(filter(is_its, each)) if isinstance(each, list) else each for key, each in table.items()}
        return {key: each for key, each in table.items() if is_its(key)}

    return {name: share(name, table) for name, table in extension.items()}


def _merge(tables: dict[str, Any], extension: dict[str, Any]) -> None:
    for name, table in extension.items():
        if name not in tables or not isinstance(table, dict):
            raise ValueError(f"[{name}] is not one of the tables {', '.join(tables)}")
        for key, value in table.items():
            if name in _FIXED_KEYS and key not in tables[name]:
                raise ValueError(f"[{name}] has no {key}, only {', '.join(tables[name])}")
            grows = name != "ranges" and isinstance(value, list) and isinstance(tables[name].get(key), list)
            tables[name][key] = tables[name][key] + value if grows else value


def _check(material: Material, built_in: Material) -> None:
    for name, (low, high) in material.ranges.items():
        least, most = _BOUNDS.get(name, _SECONDS_BOUNDS)
        if not least <= low <= high <= most:
            raise ValueError(f"the range {name} must run upwards, between {least} and {most}")
    for wordings in (*material.wordings.values(), *material.cues.values(), material.lists["compositions"]):
        for wording in wordings:
            if _fields(wording) != _fields(wordings[0]):
                raise ValueError(f"{wording!r} must use the same placeholders as {wordings[0]!r}")
    for table in (material.categories, material.initials, material.rhymes):
        for name, words in table.items():
            if len(set(words)) < built_in.ranges["count"][0]:
                raise ValueError(f"the list {name} needs at least {built_in.ranges['count'][0]:g} words")


def _fields(wording: str) -> set[tuple[str, str | None, str | None]]:
    return {
        (name, spec, conversion) for _, name, spec, conversion in string.Formatter().parse(wording) if name is not None
    }
