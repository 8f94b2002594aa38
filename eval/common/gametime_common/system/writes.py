"""Writing a file whole or not at all."""

import errno
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gametime_common.errors import InputError, SetupError

if sys.platform != "win32":
    import fcntl

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)


def write_whole(path: Path, data: bytes | str, *, sync: bool = True) -> None:
    with writing(path, sync=sync) as file:
        file.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)


@contextmanager
def writing(path: Path, *, sync: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the name `path` only once it is complete and on the disk.

    Without `sync`, a power cut may leave it empty: that is for files that cost less to make than to wait for.
    """
    try:
        try:
            draft, file = _open_draft(path)
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft, file = _open_draft(path)
        with file:
            try:
                yield file
                file.flush()
                if sync:
                    os.fsync(file.fileno())
                else:
                    os.close(os.dup(file.fileno()))  # NFS reports a full disk on closing, and the lock must be kept.
                if sys.platform == "win32":
                    file.close()
                # A rerun skips any file that exists, so half a file must never get the real name.
                draft.replace(path)
            except BaseException:
                with suppress(OSError):
                    draft.unlink()
                raise
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise SetupError(f"{path}: the disk is full. Free some space and run the same command again.") from None
        if error.errno in _READ_ONLY:
            raise SetupError(_read_only(path)) from None
        raise InputError(f"{path}: cannot be written ({error.strerror}). Move what is in its way.") from None


def check_writable(path: Path) -> None:
    """Fail now, and not after the models have loaded, if `path` cannot be made."""
    existing = next(folder for folder in path.absolute().parents if folder.exists())
    if not os.access(existing, os.W_OK):
        raise SetupError(_read_only(path))


def _read_only(path: Path) -> str:
    return (
        f"{path}: the folder is read-only. Work on a writable copy; "
        "`cp -rs --no-preserve=mode /full/path/to/ROOT copy` makes one out of links."
    )


def _open_draft(path: Path) -> tuple[Path, BinaryIO]:
    # The draft's name is fixed, so the rerun after a kill takes it over and leaves no litter.
    # The lock makes two live runs take turns, and dies with its process.
    draft = path.with_name(f".{path.name}.part")
    while sys.platform != "win32":
        file = os.fdopen(os.open(draft, os.O_RDWR | os.O_CREAT, 0o666), "r+b")
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:  # Some cluster file systems have no locks.
            file.close()
            draft.unlink(missing_ok=True)
            break
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(file.fileno()), draft.stat()):
                file.truncate()
                return draft, file
        file.close()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    return draft, draft.open("w+b")
