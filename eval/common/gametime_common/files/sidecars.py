"""What is known about an audio file beyond its samples, kept beside it as `<id>.gametime.json`."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from gametime_common.asks import Prompt, as_stored
from gametime_common.files.json import as_record, read_values
from gametime_common.system.writes import write_whole
from gametime_common.words import Word

_SUFFIX = ".gametime.json"


@dataclass(frozen=True)
class Sidecar:
    format: Literal[1] = 1
    prompt: Prompt | None = None
    recording: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    prompt_words: tuple[Word, ...] = ()


def sidecar_path(audio: Path) -> Path:
    return audio.with_suffix(_SUFFIX)


def read_sidecar(audio: Path, *other_side: Path) -> Sidecar:
    """For the two sides of one recording, it may have the name of either, or the item's id."""
    paths = [sidecar_path(side) for side in (audio, *other_side)]
    if other_side:
        # `<id>_user` stands beside its sidecar, and `<id>/input` may have it inside its folder or beside that.
        item_id, name = audio.stem.rpartition("_")[0], f"{audio.parent.name}{_SUFFIX}"
        paths += (
            [audio.with_name(item_id + _SUFFIX)] if item_id else [audio.with_name(name), audio.parent.parent / name]
        )
    path = next(filter(Path.exists, paths), paths[0])
    return as_record(Sidecar, read_values(path)[0], path) if path.exists() else Sidecar()


def write_sidecar(audio: Path, sidecar: Sidecar) -> None:
    write_whole(sidecar_path(audio), json.dumps(as_stored(sidecar), ensure_ascii=False, indent=1) + "\n")
