"""Reading JSON as people's scripts and editors write it."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from gametime_common.errors import InputError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# An hour of dense speech aligns to about 1 MB, nested 4 deep.
MAX_JSON_BYTES = 16 * 2**20
MAX_JSON_DEPTH = 32

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_SPACE = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
T = TypeVar("T")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from None


def read_bytes(path: Path, most: int = MAX_JSON_BYTES) -> bytes:
    with reading(path), path.open("rb") as file:
        data = file.read(min(os.fstat(file.fileno()).st_size, most) + 1)
    if len(data) > most:
        raise InputError(f"{path}: larger than {most >> 20} MB. Split it.")
    return data


def decoded(data: bytes, path: Path) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from None


def parse_values(data: bytes, path: Path) -> list[Any]:
    """Every JSON value in a file, whether one to a line or pretty-printed."""
    if _nested_too_deep(text := decoded(data, path)):
        raise InputError(f"{path}: JSON nested more than {MAX_JSON_DEPTH} deep. Check what wrote it.")
    values, decoder, at = [], json.JSONDecoder(), 0
    while (at := cast(re.Match[str], _SPACE.match(text, at)).end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
        except ValueError as error:
            raise InputError(f"{path}: not valid JSON ({error}). Mend it, or delete it and run again.") from None
        values.append(value)
    if not values:
        raise InputError(f"{path}: the file is empty. Delete it and run again.")
    return values


def read_values(path: Path) -> list[Any]:
    return parse_values(read_bytes(path), path)


def _nested_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= MAX_JSON_DEPTH:
        return False
    depth = 0
    for bracket in re.findall(r"[\[\]{}]", _STRING.sub("", text)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_JSON_DEPTH:
            return True
    return False


def as_number(value: object) -> float | None:
    """A finite number, which may be written as a string; None for anything else."""
    if type(value) is float:
        return value if math.isfinite(value) else None
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def object_at(holder: Mapping[str, Any], key: str) -> dict[str, Any]:
    """The object under `key`; empty if there is none."""
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    """Text that can be written out again: JSON may hold half of a surrogate pair, and UTF-8 may not."""
    return _SURROGATE.sub("\ufffd", str(value))


@cache
def _adapter(kind: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def as_record(kind: type[T], value: object, where: object, docs: str = "docs/formats.md") -> T:
    """`value` checked into the dataclass `kind`."""
    from pydantic import ValidationError

    try:
        return cast(T, _adapter(cast(type, kind)).validate_python(value))
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "the top level"
        raise InputError(f"{where}: {key}: {first['msg']}. See {docs}.") from None


def json_lines(values: Iterable[object]) -> bytes:
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values).encode(errors="backslashreplace")
