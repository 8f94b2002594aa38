"""What is remembered between runs, in the user's cache. All of it can be deleted at any time."""

import json
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from gametime_common.errors import GameTimeError
from gametime_common.writes import write_whole


def cache_folder() -> Path:
    return Path(os.environ.get("GAMETIME_CACHE") or user_cache_path("gametime"))


def recall(kind: str, key: str) -> object:
    with suppress(OSError, ValueError):
        return json.loads((cache_folder() / kind / f"{key}.json").read_bytes())
    return None


def remember(kind: str, key: str, value: object) -> None:
    # A cache that cannot be written costs time and nothing else.
    with suppress(GameTimeError):
        write_whole(cache_folder() / kind / f"{key}.json", json.dumps(value))
