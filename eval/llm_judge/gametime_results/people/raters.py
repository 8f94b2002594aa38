"""The files that raters send back, and whose work each holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints

from gametime_common.console import Tally, say
from gametime_common.errors import InputError
from gametime_common.files.json import as_record, read_values
from gametime_common.files.scores import key_of

# The key by which a rater's file is known, whatever its name.
MARK = "gametime_ratings"
_HEAD_BYTES = 4096
Marks = dict[Literal["turn_taking", "response_appropriateness", "instruction_following"], Literal[1, 2, 3, 4, 5]]


@dataclass(frozen=True)
class RatersFile:
    """The page makes the `rater_id`. A file from a page that made none is known by the rater's name."""

    gametime_ratings: Literal[1]
    rater: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    ratings: dict[str, Marks]
    saved: str = ""
    rater_id: str = ""


@dataclass
class Work:
    """One rater's marks for each recording's token, from all their files. Their last name is the one that counts."""

    names: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    marks: dict[str, Marks] = field(default_factory=dict)


def holds_ratings(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        # Without the zeros of UTF-16.
        return f'"{MARK}"'.encode() in file.read(_HEAD_BYTES).replace(b"\0", b"")
    return False


def work_in(files: Sequence[Path], tally: Tally) -> dict[str, Work]:
    """By the rater's key. A rater may save more than once, and for each mark the latest stands."""
    found: dict[str, Work] = defaultdict(Work)
    for content, path in sorted(_contents(files, tally), key=lambda pair: pair[0].saved):
        work = found[key_of(content.rater_id or content.rater)]
        work.names.append(content.rater)
        work.files.append(path)
        work.marks |= {token: work.marks.get(token, {}) | marks for token, marks in content.ratings.items() if marks}
    namesakes = defaultdict(list)
    for work in found.values():
        namesakes[key_of(work.names[-1])].append(work)
        if len(work.files) > 1:
            names, paths = (" and ".join(dict.fromkeys(map(str, each))) for each in (work.names, work.files))
            say(f"Merged {len(work.files)} saves of one rater, {names}, from {paths}.")
    for several in (each for each in namesakes.values() if len(each) > 1):
        say(
            f"warning: {len(several)} raters are named {several[0].names[-1]}, and each counts: "
            f"{', '.join(str(work.files[-1]) for work in several)}. If one person began twice, leave one file out."
        )
    return found


def _contents(files: Sequence[Path], tally: Tally) -> Iterator[tuple[RatersFile, Path]]:
    """Several may have been joined, end to end or in a list."""
    for path in files:
        try:
            values = [each for value in read_values(path) for each in (value if isinstance(value, list) else [value])]
            yield from [(as_record(RatersFile, value, path), path) for value in values]
        except InputError as error:
            tally.fail(error)
