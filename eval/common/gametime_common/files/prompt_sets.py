"""Prompts by id, from `prompts.jsonl`, a text file, the release's prompt folder or a suite."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from gametime_common.errors import InputError, SetupError
from gametime_common.files.alignments import parse_prompt
from gametime_common.files.json import read_bytes
from gametime_common.files.layout import ALIGNMENTS, AUDIO_SUFFIXES, AUDIOS, Item, find_sections, items_under
from gametime_common.files.parquet import ParquetTable
from gametime_common.files.prompts import FILE_NAME, PromptLine, read_lines
from gametime_common.files.sidecars import read_sidecar, sidecar_path
from gametime_common.tasks import prompt_id

_SOURCES = "a prompts.jsonl, or the folder that `gametime download prompts` or `gametime suite` wrote"


class PromptSet:
    """`file` is where the prompts are stated, if they are. A folder's prompt is read when it is first asked for."""

    def __init__(self, source: Path) -> None:
        if not source.exists():
            raise SetupError(f"{source}: no such file or folder. Give {_SOURCES}.")
        self.file = next((path for path in (source, source / FILE_NAME) if path.is_file()), None)
        self._lines = {_without_suffix(line.id): line for line in read_lines(self.file)} if self.file else {}
        self._spoken: dict[str, Item] = {}
        self._aligned: dict[str, Item] = {}
        if source.is_dir():
            self._spoken = _by_id(i for i in items_under(source, AUDIOS) if sidecar_path(Path(i.files[0])).exists())
            self._aligned = _by_id(items_under(source, ALIGNMENTS))
        if source.is_dir() and not self._aligned:
            for table in map(ParquetTable, sorted(source.glob("*/test*.parquet"))):
                lines = (table.prompt_in(row) for *_, row in table.rows("text", "alignment"))
                self._lines = {line.id: line for line in lines} | self._lines

    def __bool__(self) -> bool:
        return bool(self._spoken or self._aligned or self._lines)

    def line_of(self, item: Item) -> PromptLine | None:
        """By the item's sub-task and id or, for recordings in a plain folder, by its id alone."""
        keys = dict.fromkeys(form for name in (item.stem, item.key, item.id) for form in (name, prompt_id(name)))
        stated = next((self._lines[key] for key in keys if key in self._lines), None)
        return stated or next(filter(None, map(self._read, keys)), None)

    def lines(self) -> list[PromptLine]:
        items = {item.key: item for item in (*self._spoken.values(), *self._aligned.values())}
        lines = {line.id: line for line in filter(None, map(self.line_of, items.values()))}
        return list(({line.id: line for line in self._lines.values()} | lines).values())

    def _read(self, key: str) -> PromptLine | None:
        if (item := self._spoken.get(key)) and (prompt := read_sidecar(item.sources[0]).prompt):
            return PromptLine.of_prompt(prompt, item.id if item.id in self._spoken else item.key)
        if not (item := self._aligned.get(key)):
            return None
        if not (words := parse_prompt(read_bytes(path := item.sources[0]), path)):
            raise InputError(f"{path}: the prompt has no words. Download it again.")
        return PromptLine.of_words(words, item.id if item.id in self._aligned else item.key, _task_of(item.key))


def open_prompts(source: Path | None, root: Path | None = None) -> PromptSet | None:
    """For --prompts. `root` holds the recordings."""
    if source is None:
        return None
    if not (prompts := PromptSet(source)):
        raise SetupError(f"{source}: no prompt's words are there. Give {_SOURCES}.")
    folders = {section.folder for section in find_sections(source)} if source.is_dir() else set()
    if root and not prompts.file and folders & {section.folder for section in find_sections(root)}:
        raise SetupError(f"--prompts {source}: these are a model's recordings. Give the prompts' own folder.")
    return prompts


def _without_suffix(name: str) -> str:
    """An id may be given as its recording's file name."""
    stem, _, suffix = name.rpartition(".")
    return stem if f".{suffix.lower()}" in AUDIO_SUFFIXES else name


def _task_of(key: str) -> str | None:
    return key.rpartition("/")[0].partition("/")[0] or None


def _by_id(items: Iterable[Item]) -> dict[str, Item]:
    """Under its key, and under its id too where no other has that."""
    found = {item.key: item for item in items}
    counts = Counter(item.id for item in found.values())
    return {item.id: item for item in found.values() if counts[item.id] == 1} | found
