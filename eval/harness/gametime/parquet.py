"""The release's Parquet files, as recordings and prompts in its folder layout."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gametime.archives import member_path
from gametime_common.console import ALL_DONE, Tally
from gametime_common.errors import InputError, SetupError
from gametime_common.files.alignments import write_alignment
from gametime_common.files.layout import ALIGNMENTS, AUDIO_SUFFIXES, AUDIOS, CATEGORY_FOLDERS
from gametime_common.files.prompt_sets import line_of_row
from gametime_common.resuming import existing, pending, plan
from gametime_common.system.writes import write_whole
from gametime_common.tasks import FAMILIES, task_named
from gametime_common.words import Alignment

_OUTPUT_COLUMNS = {"id", "audio", "dataset"}
# Folders that group a model's files, and do not name it.
_NO_MODEL = {"data", "test", *FAMILIES, *CATEGORY_FOLDERS}


@dataclass(frozen=True)
class Source:
    """An open `pyarrow.parquet.ParquetFile`, and the folder of the model or the prompts that it holds."""

    table: Any
    name: Path
    folder: Path


@dataclass(frozen=True)
class _Row:
    audio: Path
    source: Source
    group: int
    index: int


def model_of(relative: Path) -> str:
    """From a Parquet file's path in the dataset; "" if the path names no model."""
    return next((part for part in relative.parts[:-1] if part not in _NO_MODEL), "")


def unpack_outputs(root: Path) -> int:
    """Recordings that lie under ROOT as Parquet are written out once, since every later stage works on files."""
    paths = [path for depth in ("", "*/", "*/*/", "*/*/*/") for path in sorted(root.glob(f"{depth}[!.]*.parquet"))]
    if not paths:
        return ALL_DONE
    import pyarrow.parquet

    sources, tally = [], Tally("unpack")
    for path in paths:
        try:
            table = pyarrow.parquet.ParquetFile(path)
        except (pyarrow.ArrowException, OSError) as error:
            tally.fail(f"{path}: cannot be read as Parquet ({error}). Download it again.")
            continue
        if _OUTPUT_COLUMNS.issubset(table.schema_arrow.names):
            sources.append(Source(table, path, root / model_of(path.relative_to(root))))
    unpack_rows(sources, None, tally)
    return tally.report() if tally.done or tally.failed else ALL_DONE


def unpack_rows(sources: list[Source], limit: int | None, tally: Tally) -> None:
    """The first `limit` of each sub-task. The ids are read first, and then only the row groups that are wanted."""
    by_task, wanted = defaultdict(list), defaultdict(list)
    for row in (row for source in sources for row in _rows(source)):
        by_task[row.audio.parent].append(row)
    first = (row for rows in by_task.values() for row in sorted(rows, key=lambda row: row.audio)[:limit])
    for row in pending(plan(first, lambda row: existing(row.audio)), tally):
        wanted[row.source.name, row.group].append(row)
    if not wanted:
        return
    with tally.progress(sum(map(len, wanted.values()))):
        for rows in wanted.values():
            group = rows[0].source.table.read_row_group(rows[0].group)
            for row in rows:
                try:
                    _save(row, group.slice(row.index, 1).to_pylist()[0])
                except InputError as error:
                    tally.fail(error)
                else:
                    tally.succeed()


def _rows(source: Source) -> Iterator[_Row]:
    columns = [name for name in ("id", "dataset") if name in source.table.schema_arrow.names]
    if "id" not in columns:
        raise SetupError(f"{source.name}: no column id, so it is not in the release's form.")
    for group in range(source.table.num_row_groups):
        for index, values in enumerate(source.table.read_row_group(group, columns).to_pylist()):
            relative = member_path(str(values["id"]), source.name)
            if len(relative.parts) == 1:
                relative = member_path(f"{values.get('dataset') or 'Other'}/test/{relative}", source.name)
            if relative.suffix.lower() not in AUDIO_SUFFIXES:
                relative = relative.with_name(f"{relative.name}.wav")
            task = task_named(relative.parts[0])
            told = [name for name, category in CATEGORY_FOLDERS.items() if category in source.name.parent.name]
            folder = told[0] if told else "advanced_instructions" if task.unknown_constraint else task.folder
            yield _Row(source.folder / folder / AUDIOS / relative, source, group, index)


def _save(row: _Row, values: Mapping[str, Any]) -> None:
    audio = values.get("audio_bytes") or values.get("audio")
    audio = audio.get("bytes") if isinstance(audio, dict) else audio
    if not isinstance(audio, bytes):
        raise InputError(f"{row.source.name}: {values['id']} has no audio in the file. Use the release's archives.")
    if (
        words := line_of_row("", values.get("text"), values.get("alignment"), row.source.name).words
        if "audio_bytes" in values
        else ()
    ):
        section = next(folder for folder in row.audio.parents if folder.name in CATEGORY_FOLDERS)
        task = row.audio.relative_to(section / AUDIOS).parts[0]
        if not (path := section / ALIGNMENTS / task / f"{row.audio.stem}.jsonl").exists():
            write_alignment(path, Alignment(words, ()))
    write_whole(row.audio, audio)
