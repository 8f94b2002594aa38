"""Bringing a `prompts.jsonl` up to date with its source. A prompt keeps its id, and a correction is never replaced."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from gametime_common.console import say
from gametime_common.files.prompts import PromptLine, ReadFrom, has_ids
from gametime_common.system.cache import digest_of


def merged(earlier: Sequence[PromptLine], source: Sequence[PromptLine], path: Path, out: Path) -> list[PromptLine]:
    """The `earlier` lines with what has changed in `source`, and then the new ones. Pass each through `stamped`."""
    lines, conflicts = {line.id: line for line in earlier}, []
    # Two sources may have one name, so each is known by its path from the file that is written.
    file = Path(os.path.relpath(path.resolve(), out.resolve().parent)).as_posix()
    if not has_ids(path):
        source = list(_under_their_ids(source, lines, file))
    for line in source:
        fields = {name: _hash(value) for name, value in _fields(line).items()}
        fresh = replace(line, read_from=ReadFrom(file, _prompt_hash(line), fields=fields))
        lines[line.id], kept = _updated(lines[line.id], fresh) if line.id in lines else (fresh, [])
        conflicts += [f"the {name} of {line.id}" for name in kept]
    if conflicts:
        say(
            f"warning: {path} differs in {len(conflicts)} places from what may be corrections, such as {conflicts[0]}. "
            f"Those are kept. To read a prompt again, delete it in {out}."
        )
    ids = {line.id for line in source}
    if gone := [id_ for id_, line in lines.items() if id_ not in ids and _is_from(line, file)]:
        say(f"warning: {path} no longer has prompt {', '.join(gone[:10])}. To drop one, delete it in {out} too.")
    return list(lines.values())


def stamped(line: PromptLine) -> PromptLine:
    """A line that was just taken from its source, with the hash by which a later correction of it will show."""
    if line.read_from is None or line.read_from.written:
        return line
    return replace(line, read_from=replace(line.read_from, written=_prompt_hash(line)))


def _under_their_ids(source: Sequence[PromptLine], lines: dict[str, PromptLine], file: str) -> Iterator[PromptLine]:
    """A text file's prompts are known by their text. A new one gets its line's number, or else the next free one.

    An unread prompt that has left the file, and that nobody has edited, was reworded: it is removed from `lines`.
    """
    by_text: dict[str, list[str]] = {}
    for line in lines.values():
        given = line.read_from.given if line.read_from else _prompt_hash(PromptLine("", line.text))
        by_text.setdefault(given, []).append(line.id)
    ids = [known.pop(0) if (known := by_text.get(_prompt_hash(line))) else None for line in source]
    for id_ in lines.keys() - set(ids):
        line = lines[id_]
        if line.ask is None and _is_from(line, file) and not (_is_corrected(line) or _fields(line)):
            del lines[id_]
    free = map(str, count(max(int(id_) for id_ in (*lines, source[-1].id) if id_.isdecimal()) + 1))
    for line, earlier_id in zip(source, ids, strict=True):
        yield replace(line, id=earlier_id or (next(free) if line.id in lines else line.id))


def _updated(old: PromptLine, new: PromptLine) -> tuple[PromptLine, list[str]]:
    """`old` with each change of its source that meets no correction, and the names of the changes that do."""
    assert new.read_from
    before, now = old.read_from or ReadFrom("", ""), new.read_from
    ours, theirs, kept = _fields(old), _fields(new), []
    for name in dict.fromkeys([*theirs, *before.fields]):
        if now.fields.get(name) != before.fields.get(name) and ours.get(name) != theirs.get(name):
            if ours.get(name) is None or _hash(ours[name]) == before.fields.get(name):
                ours[name] = theirs.get(name)
            else:
                kept.append(name)
    own = {name: value for name, value in ours.items() if value is not None}
    task = own.pop("task", None)
    # What has no ask is read again, and so is a prompt whose task has changed.
    is_outdated = now.given != before.given or task != old.task or old.ask is None
    if is_outdated and _is_from(old, now.file) and not _is_corrected(old):
        return replace(new, task=task, own=own), kept
    if now.given != before.given and (old.digest != new.digest or new.ask not in (None, old.ask)):
        return replace(old, task=task, own=own), [*kept, "text or ask"]
    return replace(old, task=task, own=own, read_from=replace(now, written=before.written or "unknown")), kept


def _is_from(line: PromptLine, file: str) -> bool:
    return line.read_from is not None and line.read_from.file == file


def _is_corrected(line: PromptLine) -> bool:
    return line.read_from is None or line.read_from.written != _prompt_hash(line)


def _fields(line: PromptLine) -> dict[str, Any]:
    return ({"task": line.task} if line.task else {}) | line.own


def _prompt_hash(line: PromptLine) -> str:
    """Of what is said and asked."""
    return _hash(replace(line, id="", task=None, own={}, unread=None, read_from=None).stored())


def _hash(value: object) -> str:
    return digest_of(json.dumps(value, sort_keys=True).encode())[:8]
