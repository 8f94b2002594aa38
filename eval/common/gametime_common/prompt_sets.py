"""The words of each prompt, from the release's prompt folder or from a suite."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gametime_common.alignment_files import PAUSE_TAG, digest_of, parse_prompt, words_from
from gametime_common.asks import Prompt
from gametime_common.errors import InputError, SetupError
from gametime_common.json_files import read_bytes
from gametime_common.layout import ALIGNMENTS, AUDIOS, Item, find_sections, items_under
from gametime_common.sidecars import read_sidecar, sidecar_path
from gametime_common.tasks import prompt_id
from gametime_common.words import Word

# Where only a prompt's text is known, each word is given this long. A recording's own times replace it.
_NOMINAL_WORD_S = 0.3


@dataclass(frozen=True, slots=True)
class Script:
    """What the user says, on the prompt's own clock. A suite's prompt is `exact`: its request needs no reading."""

    words: tuple[Word, ...]
    exact: Prompt | None = None

    @property
    def digest(self) -> str:
        return digest_of(json.dumps([word.text for word in self.words]).encode())


class PromptSet:
    """Prompts by id. Each is read when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise SetupError(
                f"{folder}: no such folder. Get prompts with `gametime download prompts` or `gametime suite DIR`."
            )
        self._spoken = _by_id(i for i in items_under(folder, AUDIOS) if sidecar_path(Path(i.files[0])).exists())
        self._aligned = _by_id(items_under(folder, ALIGNMENTS))
        self._scripts = {} if self._aligned else dict(_from_parquet(folder))

    def __bool__(self) -> bool:
        return bool(self._spoken or self._aligned or self._scripts)

    def script_of(self, item: Item) -> Script | None:
        """By the item's sub-task and id or, for recordings in a plain folder, by its id alone."""
        for key in (prompt_id(item.key), prompt_id(item.id)):
            if key not in self._scripts and (script := self._read(key)):
                self._scripts[key] = script
            if key in self._scripts:
                return self._scripts[key]
        return None

    def _read(self, key: str) -> Script | None:
        if key in self._spoken and (prompt := read_sidecar(self._spoken[key].sources[0]).prompt):
            return Script(words_of_text(prompt.text), prompt)
        if key not in self._aligned:
            return None
        path = self._aligned[key].sources[0]
        if not (words := parse_prompt(read_bytes(path), path)):
            raise InputError(f"{path}: the prompt has no words. Download it again.")
        return Script(words)


def open_prompts(folder: Path | None, root: Path) -> PromptSet | None:
    """For --prompts."""
    prompts = PromptSet(folder) if folder else None
    if folder and not prompts:
        raise SetupError(
            f"--prompts {folder}: no prompt's words are there. Give the folder that `gametime download prompts` or "
            "`gametime suite` wrote."
        )
    if folder and {s.folder for s in find_sections(folder)} & {s.folder for s in find_sections(root)}:
        raise SetupError(f"--prompts {folder}: these are a model's recordings. Give the prompts' own folder.")
    return prompts


def _by_id(items: Iterable[Item]) -> dict[str, Item]:
    """Under its key, and under its id too where no other has that."""
    found = {item.key: item for item in items}
    counts = Counter(item.id for item in found.values())
    return {item.id: item for item in found.values() if counts[item.id] == 1} | found


def _from_parquet(folder: Path) -> Iterator[tuple[str, Script]]:
    for path in sorted(folder.glob("*/test*.parquet")):
        import pyarrow.parquet

        try:
            rows = pyarrow.parquet.read_table(path, columns=["id", "text", "alignment"]).to_pylist()
        except (pyarrow.ArrowException, OSError) as error:
            raise SetupError(
                f"{path}: not the release's prompts ({str(error).splitlines()[0]}). Download them again."
            ) from None
        for row in rows:
            yield PurePosixPath(row["id"]).stem, Script(words_of_row(row["text"], row["alignment"], path))


def words_of_row(text: str | None, alignment: object, path: Path) -> tuple[Word, ...]:
    """The form of the Parquet files' `alignment` column is unseen, so the text stands in where it is not ours."""
    with suppress(InputError):
        words = parse_prompt(alignment.encode(), path) if isinstance(alignment, str) else words_from(alignment, path)
        if words:
            return words
    return words_of_text(text or "")


def words_of_text(text: str) -> tuple[Word, ...]:
    """At an even pace, with the pauses that the text's tags give."""
    words, at_s, position = [], 0.0, 0
    for tag in (*PAUSE_TAG.finditer(text), None):
        for written in text[position : tag.start() if tag else None].split():
            words.append(Word(written, round(at_s, 3), round(at_s + _NOMINAL_WORD_S, 3)))
            at_s += _NOMINAL_WORD_S
        if tag:
            at_s, position = at_s + float(tag["amount"]) / (1000 if tag["unit"] == "ms" else 1), tag.end()
    return tuple(words)
