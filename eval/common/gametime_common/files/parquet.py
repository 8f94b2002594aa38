"""The release's Parquet files, of prompts or of a model's recordings."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from gametime_common.errors import InputError
from gametime_common.files.alignments import parse_prompt, words_from
from gametime_common.files.prompts import PromptLine


class ParquetTable:
    """It reads no more than is asked of it, so `source` may be a remote file that is open."""

    def __init__(self, name: Path, source: object = None) -> None:
        import pyarrow.parquet

        try:
            self.name, self._file = name, pyarrow.parquet.ParquetFile(source or name)
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(f"{name}: cannot be read as Parquet ({error}). Download it again.") from None
        self.columns = set(self._file.schema_arrow.names)

    def rows(self, *columns: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
        """Each row's group, its place in that, and its id with those of the `columns` that the file has."""
        if "id" not in self.columns:
            raise InputError(f"{self.name}: no column id, so it is not in the release's form. Download it again.")
        for group in range(self._file.num_row_groups):
            rows = self._file.read_row_group(group, ["id", *self.columns.intersection(columns)]).to_pylist()
            yield from ((group, index, values) for index, values in enumerate(rows))

    def group(self, number: int) -> list[dict[str, Any]]:
        return list(self._file.read_row_group(number).to_pylist())

    def prompt_in(self, row: Mapping[str, Any]) -> PromptLine:
        """The form of the `alignment` column is unseen, so the text stands in where it is not ours."""
        path, alignment = PurePosixPath(row["id"]), row.get("alignment")
        task = path.parts[0] if path.parts[1:] else None
        with suppress(InputError):
            is_text = isinstance(alignment, str)
            if (
                words := parse_prompt(str(alignment).encode(), self.name)
                if is_text
                else words_from(alignment, self.name)
            ):
                return PromptLine.of_words(words, path.stem, task)
        return PromptLine(path.stem, row.get("text") or "", task)
