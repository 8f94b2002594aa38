"""What the aligner remembers between runs. All of it can be deleted at any time."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from gametime_common.errors import GameTimeError, InputError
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


class Digests:
    """The SHA-256 of input files, read again only when the file system says that one was touched."""

    def __init__(self) -> None:
        self._folders: dict[str, dict[str, list[str]]] = {}
        self._changed: set[str] = set()

    def of(self, paths: Sequence[Path]) -> str:
        digests = [self._of_file(path) for path in paths]
        return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()

    def save(self) -> None:
        for key in self._changed:
            remember("digests", key, self._folders[key])

    def _of_file(self, path: Path) -> str:
        key = hashlib.sha256(os.fsencode(path.parent)).hexdigest()
        if key not in self._folders:
            stored = recall("digests", key)
            self._folders[key] = stored if isinstance(stored, dict) else {}
        known = self._folders[key]
        try:
            stat = path.stat()
            stamp = f"{stat.st_ino}/{stat.st_size}/{stat.st_mtime_ns}/{stat.st_ctime_ns}"
            if known.get(path.name, [""])[0] != stamp:
                with path.open("rb") as file:
                    known[path.name] = [stamp, hashlib.file_digest(file, "sha256").hexdigest()]
                self._changed.add(key)
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}). Check the link or permissions.") from None
        return known[path.name][1]
