"""The prompt files that scores were judged by, as they stand now."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gametime_common.errors import SetupError
from gametime_common.files.layout import Item
from gametime_common.files.prompt_sets import PromptSet
from gametime_common.files.prompts import PromptLine
from gametime_common.made_from import MadeFrom


class StatedPrompts:
    def __init__(self, problems: list[str]) -> None:
        self._problems = problems
        self._by_file: dict[Path, list[PromptSet]] = {}

    def line_of(self, item: Item, made_from: MadeFrom) -> tuple[PromptLine | None, Path | None]:
        """A score's prompt today, and the file that has it, or else the one that had it.

        A file that was renamed is found among those in its folder, by a line with the same id and words.
        """
        if (file := made_from.prompts_file) is None:
            return None, None
        if file not in self._by_file:
            self._by_file[file] = list(self._opened(file))
        found = [(line, prompts.file) for prompts in self._by_file[file] if (line := prompts.line_of(item))]
        found = [each for each in found if each[1] == file or each[0].digest == made_from.prompt]
        # Where several have it, a correction in any one of them counts.
        corrected = (each for each in found if not made_from.is_of_prompt(each[0]))
        return next(corrected, found[0] if found else (None, file))

    def _opened(self, file: Path) -> Iterator[PromptSet]:
        if not file.is_file():
            for other in sorted(file.parent.glob(f"*{file.suffix}")):
                with suppress(SetupError):
                    yield PromptSet(other)
            return
        try:
            yield PromptSet(file)
        except SetupError as error:
            self._problems.append(f"{error} Its scores still count.")
