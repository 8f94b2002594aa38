"""What is remembered between runs, in the user's cache. All of it can be deleted at any time."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from gametime_common.errors import GameTimeError
from gametime_common.system.writes import write_whole

_IN_MEMORY: dict[Path, str] = {}
# One entry for each block that is open, in whatever thread.
_UNWRITTEN: list[bool] = []


def cache_folder() -> Path:
    return Path(os.environ.get("GAMETIME_CACHE") or user_cache_path("gametime"))


@contextmanager
def in_memory_only() -> Iterator[None]:
    """Meanwhile, what is remembered stays in this process."""
    _UNWRITTEN.append(True)
    try:
        yield
    finally:
        _UNWRITTEN.pop()


def recall(kind: str, key: bytes) -> object:
    path = _place_of(kind, key)
    with suppress(OSError, ValueError):
        return json.loads(_IN_MEMORY.get(path) or path.read_bytes())
    return None


def remember(kind: str, key: bytes, value: object) -> None:
    path = _place_of(kind, key)
    if _UNWRITTEN:
        _IN_MEMORY[path] = json.dumps(value)
        return
    _IN_MEMORY.pop(path, None)
    # A cache that cannot be written costs time and nothing else.
    with suppress(GameTimeError):
        write_whole(path, json.dumps(value), sync=False)


def _place_of(kind: str, key: bytes) -> Path:
    return cache_folder() / kind / f"{digest_of(key)}.json"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def json_digest(value: object) -> str:
    return digest_of(json.dumps(value).encode())
