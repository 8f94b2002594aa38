"""Catching what libsndfile lets through: it reads a cut file as a short one, and a streamed WAV as empty."""

import io
import struct
from pathlib import Path

from gametime_common.errors import InputError

# What programs that write to a pipe put in place of a length; sox uses a little under 2 GiB.
_UNKNOWN_LENGTH, _UNKNOWN_AIFF_LENGTH = 0x7FFF0000, 0x7F000000
_HEADER_BYTES = 28


def checked_container(path: Path) -> Path | io.BytesIO:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(12)
        if head.startswith(b"OggS"):
            file.seek(max(0, size - 2**16))
            if not _ends_ogg_stream(file.read()):
                raise cut_short(path, None)
        # A last byte of padding may be missing.
        if size + 1 < (promised := _promised_size(head + file.read(_HEADER_BYTES - len(head)))):
            raise cut_short(path, size / promised)
        file.seek(len(head))
        while head[:4] + head[8:] == b"RIFFWAVE" and len(header := file.read(8)) == 8:
            name, length = struct.unpack("<4sI", header)
            if name != b"data":
                file.seek(length + length % 2, io.SEEK_CUR)
                continue
            start = file.tell()
            if length == 0 and start < size < _UNKNOWN_LENGTH:
                data = bytearray(path.read_bytes())
                data[4:8], data[start - 4 : start] = (
                    struct.pack("<I", size - 8),
                    struct.pack("<I", size - start),
                )
                return io.BytesIO(data)
            if size - start < length < _UNKNOWN_LENGTH:
                raise cut_short(path, (size - start) / length)
            break
    return path


def _promised_size(header: bytes) -> int:
    """The size of the whole file by an RF64, Wave64 or AIFF header; 0 for others, and where it was left open."""
    if len(header) < _HEADER_BYTES:
        return 0
    if header[:4] in (b"RF64", b"BW64"):
        size = int.from_bytes(header[20:28], "little") + 8
    elif header[:4] == b"riff":
        size = int.from_bytes(header[16:24], "little")
    else:
        size = int.from_bytes(header[4:8], "big") + 8 if header[:4] == b"FORM" else 0
        return size if size < _UNKNOWN_AIFF_LENGTH else 0
    return size if size < 2**62 else 0


def _ends_ogg_stream(tail: bytes) -> bool:
    """Whether the last page is complete. Streaming writers leave out the end-of-stream flag."""
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) > 27 and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])


def cut_short(path: Path, share: float | None) -> InputError:
    held = "" if share is None else f"; it holds {share:.0%} of what its header promises"
    return InputError(f"{path}: cut short{held}. Copy or record it again.")
