"""The hashes of recordings, remembered between runs."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from gametime_common.errors import InputError
from gametime_common.memory import recall, remember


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
