"""A recording that is filed under the id of another prompt, as after a line is inserted into a text file."""

from functools import lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from gametime_common.errors import InputError
from gametime_common.files.prompts import PromptLine, read_lines
from gametime_common.words import Alignment, text_of
from gametime_judge.english.tokens import texts_of


def check_no_other_fits(alignment: Alignment, line: PromptLine, file: Path) -> None:
    """Raises InputError if another prompt of the file is fewer words away from what the user was heard to say."""
    heard = texts_of(text_of(alignment.user))
    if not heard or not (errors := Levenshtein.distance(heard, _said(line))):
        return
    prompts = _prompts_in(file, file.stat().st_mtime_ns)
    if better := process.extractOne(heard, prompts, scorer=Levenshtein.distance, score_cutoff=errors - 1):
        raise InputError(
            f"not a recording of its prompt. It has the id of prompt {line.id} in {file}, and sounds like "
            f"prompt {better[2]}. Restore the order of the lines, or give each its id in a prompts.jsonl. If the user "
            "was misheard, correct the alignment."
        )


def _said(line: PromptLine) -> tuple[str, ...]:
    return texts_of(text_of(line.words), *(cue.text for cue in line.cues))


@lru_cache(maxsize=1)
def _prompts_in(file: Path, _changed_at: int) -> dict[str, tuple[str, ...]]:
    return {line.id: _said(line) for line in read_lines(file)}
