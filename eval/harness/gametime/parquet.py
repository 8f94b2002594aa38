"""The release's Parquet files, as recordings and prompts in its folder layout."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gametime.archives import member_path
from gametime_common.console import ALL_DONE, Tally
from gametime_common.errors import InputError
from gametime_common.files.alignments import write_alignment
from gametime_common.files.layout import ALIGNMENTS, AUDIO_SUFFIXES, AUDIOS, CATEGORY_FOLDERS
from gametime_common.files.parquet import ParquetTable
from gametime_common.resuming import existing, pending, plan
from gametime_common.system.writes import write_whole
from gametime_common.tasks import FAMILIES, task_named
from gametime_common.words import Alignment

_OUTPUT_COLUMNS = {"id", "audio", "dataset"}
# Folders that group a model's files, and do not name it.
_NO_MODEL = {"data", "test", *FAMILIES, *CATEGORY_FOLDERS}


@dataclass(frozen=True)
class _Row:
    audio: Path
    alignment: Path
    table: ParquetTable
    group: int
    index: int


def model_of(relative: Path) -> str:
    """From a Parquet file's path in the dataset; "" if the path names no model."""
    return next((part for part in relative.parts[:-1] if part not in _NO_MODEL), "")


def unpack_outputs(root: Path) -> int:
    """Recordings that lie under ROOT as Parquet are written out once, since every later stage works on files."""
    sources, tally = {}, Tally("unpack")
    for path in (path for depth in ("", "*/", "*/*/", "*/*/*/") for path in sorted(root.glob(f"{depth}[!.]*.parquet"))):
        try:
            if (table := ParquetTable(path)).columns >= _OUTPUT_COLUMNS:
                sources[table] = root / model_of(path.relative_to(root))
        except InputError as error:
            tally.fail(error)
    unpack_rows(sources, None, tally)
    return tally.report() if tally.done or tally.failed else ALL_DONE


def unpack_rows(sources: Mapping[ParquetTable, Path], limit: int | None, tally: Tally) -> None:
    """The first `limit` of each sub-task, into each table's folder. Only the row groups that are wanted are read."""
    by_task, wanted = defaultdict(list), defaultdict(list)
    for row in (row for table, folder in sources.items() for row in _rows(table, folder)):
        by_task[row.audio.parent].append(row)
    first = (row for rows in by_task.values() for row in sorted(rows, key=lambda row: row.audio)[:limit])
    for row in pending(plan(first, lambda row: existing(row.audio)), tally):
        wanted[row.table, row.group].append(row)
    with tally.progress(sum(map(len, wanted.values()))):
        for (table, number), rows in wanted.items():
            group = table.group(number)
            for row in rows:
                with tally.counting():
                    _save(row, group[row.index])


def _rows(table: ParquetTable, folder: Path) -> Iterator[_Row]:
    told = [name for name, category in CATEGORY_FOLDERS.items() if category in table.name.parent.name]
    for group, index, values in table.rows("dataset"):
        relative = member_path(str(values["id"]), table.name)
        if len(relative.parts) == 1:
            relative = member_path(f"{values.get('dataset') or 'Other'}/test/{relative}", table.name)
        if relative.suffix.lower() not in AUDIO_SUFFIXES:
            relative = relative.with_name(f"{relative.name}.wav")
        task = task_named(relative.parts[0])
        section = folder / (told[0] if told else "advanced_instructions" if task.unknown_constraint else task.folder)
        alignment = section / ALIGNMENTS / relative.parts[0] / f"{relative.stem}.jsonl"
        yield _Row(section / AUDIOS / relative, alignment, table, group, index)


def _save(row: _Row, values: Mapping[str, Any]) -> None:
    audio = values.get("audio_bytes") or values.get("audio")
    audio = audio.get("bytes") if isinstance(audio, dict) else audio
    if not isinstance(audio, bytes):
        raise InputError(f"{row.table.name}: {values['id']} has no audio in the file. Use the release's archives.")
    is_a_prompt = "audio_bytes" in values
    if is_a_prompt and not row.alignment.exists() and (words := row.table.prompt_in(values).words):
        write_alignment(row.alignment, Alignment(words, ()))
    write_whole(row.audio, audio)
