"""The prompt files that scores were judged by, as they stand now."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gametime_common.errors import SetupError
from gametime_common.layout import Item
from gametime_common.lineage import has_same_prompt, prompts_file_of
from gametime_common.prompt_lines import PromptLine
from gametime_common.prompt_sets import PromptSet
from gametime_common.scores import Score


class StatedPrompts:
    def __init__(self, problems: list[str]) -> None:
        self._problems = problems
        self._by_file: dict[Path, list[PromptSet]] = {}

    def line_of(self, item: Item, score: Score) -> tuple[PromptLine | None, Path | None]:
        """A score's prompt today, and the file that has it, or else the one that had it.

        A file that was renamed is found among those in its folder, by a line with the same id and words.
        """
        if (file := prompts_file_of(score.judge, Path(item.files[0]))) is None:
            return None, None
        if file not in self._by_file:
            self._by_file[file] = list(self._opened(file))
        found = [(line, prompts.file) for prompts in self._by_file[file] if (line := prompts.line_of(item))]
        found = [each for each in found if each[1] == file or each[0].digest == score.judge.get("prompt_sha256")]
        # Where several have it, a correction in any one of them counts.
        corrected = (each for each in found if not has_same_prompt(score.judge, each[0]))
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
