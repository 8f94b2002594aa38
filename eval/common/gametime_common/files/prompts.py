"""`prompts.jsonl`, in which a task is stated, and text files with a prompt on each line."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from gametime_common.asks import STRICT, Anchor, Ask, Cue, Prompt, as_written
from gametime_common.console import say
from gametime_common.errors import InputError, SetupError
from gametime_common.files.alignments import PAUSE_TAG
from gametime_common.files.json import as_record, as_text, decoded, json_lines, read_bytes
from gametime_common.system.cache import json_digest
from gametime_common.system.writes import write_whole
from gametime_common.tasks import family_mistyped_in
from gametime_common.words import MAX_RECORDING_S, Word, spread, text_of

# A recording of the agent alone begins when its prompt begins, or when that ends.
AgentOnly = Literal["with-prompt", "after-prompt"]
FILE_NAME = "prompts.jsonl"
# About half a million prompts.
MAX_FILE_BYTES = 256 * 2**20
# Where only a prompt's text is known, each word is given this long. A recording's own times replace it.
_NOMINAL_WORD_S = 0.3
_DOCS = "docs/prompts.md"


@dataclass(frozen=True)
class Utterance:
    """Words that are said without a pause. Times are seconds from the start of the prompt's audio.

    One with `after` is a cue, and no part of the prompt's `text`. Its `start_s` counts from when the agent begins its
    `answer`, or from the end of the `cue` before it.
    """

    __pydantic_config__ = STRICT

    start_s: float
    text: str
    end_s: float | None = None
    after: Anchor | None = None


@dataclass(frozen=True)
class ReadFrom:
    """The file from which `gametime prompts` took a line, and short hashes that show what has been edited since.

    `given` is of the prompt as the file had it, and `written` as the command wrote it. `fields` are of its `task` and
    the user's own keys.
    """

    file: str
    given: str
    written: str = ""
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PromptLine:
    """One prompt. Any further keys are the user's own, and become columns of `load_scores`.

    `id` is the name of its recording, without the suffix. `task` is the name of a sub-task or a family. An `ask` is
    taken as it stands; without one, `text` is parsed. `utterances` say when each part of `text` is spoken, and `end_s`
    when it ends. `gametime prompts` leaves in `unread` why it wrote no ask, and in `read_by` the LLM that wrote
    one. A line of a `suite` may have a `reference`: the words of a right answer.
    """

    __pydantic_config__ = STRICT | {"extra": "allow"}

    id: str
    text: str
    task: str | None = None
    ask: Ask | None = None
    utterances: tuple[Utterance, ...] | None = None
    end_s: float | None = None
    suite: str | None = None
    unread: str | None = None
    read_from: ReadFrom | None = None
    read_by: str | None = None
    reference: tuple[Utterance, ...] | None = None
    own: dict[str, Any] = field(default_factory=dict)
    # In a file, these stand among the `utterances`.
    cues: tuple[Cue, ...] = ()

    @classmethod
    def of_prompt(cls, prompt: Prompt, prompt_id: str = "") -> "PromptLine":
        line = cls(prompt_id, prompt.text, prompt.task, prompt.ask, None, prompt.end_s, prompt.suite, own=prompt.fields)
        return replace(line, cues=tuple(Cue(cue.text, cue.after, cue.delay_s) for cue in prompt.cues))

    @classmethod
    def of_words(cls, words: Sequence[Word], prompt_id: str = "", task: str | None = None) -> "PromptLine":
        utterances = tuple(Utterance(word.start_s, word.text, word.end_s) for word in words)
        return cls(prompt_id, text_of(words), task, None, utterances, words[-1].end_s)

    @cached_property
    def words(self) -> list[Word]:
        """Of `text`, on the prompt's own clock. Within an utterance, and where there are none, the pace is a guess."""
        nominal = _at_an_even_pace(self.text)
        if not self.utterances:
            return nominal
        words: list[Word] = []
        limits_s = [*(utterance.start_s for utterance in self.utterances[1:]), self.end_s or MAX_RECORDING_S]
        for utterance, limit_s in zip(self.utterances, limits_s, strict=True):
            texts, start_s = utterance.text.split(), utterance.start_s
            closes = self.end_s is not None and len(words) + len(texts) == len(nominal)
            end_s = utterance.end_s or (self.end_s if closes else min(start_s + _NOMINAL_WORD_S * len(texts), limit_s))
            words += spread(texts, start_s, max(end_s or 0, start_s))
        return [replace(word, text=written.text) for written, word in zip(nominal, words, strict=False)]

    def cues_due(self, answer_s: float) -> tuple[Cue, ...]:
        """Where they would fall if the agent began its answer at `answer_s`."""
        placed: list[Cue] = []
        for cue in self.cues:
            last_end_s = placed[-1].end_s if placed else self.end_s
            placed.append(cue.at(cue.due_s(answer_s, last_end_s or 0), _NOMINAL_WORD_S * len(cue.text.split())))
        return tuple(placed)

    @property
    def digest(self) -> str:
        return json_digest([*(word.text for word in self.words), *(cue.text for cue in self.cues)])

    @property
    def ask_digest(self) -> str:
        """Of all that says what is asked, but for the words."""
        return json_digest([self.task, self.ask and as_written(self.ask), self.end_s])

    def stored(self) -> dict[str, Any]:
        """`ask` is there even when it is null, to be filled in."""
        cues = (Utterance(cue.delay_s, cue.text, after=cue.after) for cue in self.cues)
        line = as_written(replace(self, own={}, cues=(), utterances=(*(self.utterances or ()), *cues)))
        first = {name: line.pop(name) for name in ("id", "task", "text") if name in line}
        return first | {"ask": line.pop("ask", None)} | self.own | line


_KEYS = frozenset(each.name for each in fields(PromptLine)) - {"own", "cues"}
# Release 0.2.0 wrote it beside `unread`.
_RETIRED_KEYS = ("unread_sha256",)


def _at_an_even_pace(text: str) -> list[Word]:
    """With the pauses that the text's tags give."""
    words, at_s, position = list[Word](), 0.0, 0
    for tag in (*PAUSE_TAG.finditer(text), None):
        texts = text[position : tag.start() if tag else None].split()
        words += spread(texts, at_s, at_s := at_s + _NOMINAL_WORD_S * len(texts))
        if tag:
            at_s, position = at_s + float(tag["amount"]) / (1000 if tag["unit"] == "ms" else 1), tag.end()
    return words


def line_from(value: object, where: object) -> PromptLine:
    if not isinstance(value, Mapping):
        raise InputError(f'{where}: expected an object like {{"id": "1", "text": "Count to five."}}. See {_DOCS}.')
    # Outside a suite, `reference` has always been free for the user's own use.
    keys = _KEYS if value.get("suite") else _KEYS - {"reference"}
    known = {key: value[key] for key in keys & value.keys()}
    line = as_record(PromptLine, known, where, _DOCS)
    own = {key: value[key] for key in value if key not in keys and key not in _RETIRED_KEYS}
    line = replace(line, text=as_text(line.text), own=own)
    times_s = [line.end_s or 0, *(s or 0 for each in line.utterances or () for s in (each.start_s, each.end_s))]
    line = _with_cues_apart(line, where)
    starts_s = [utterance.start_s for utterance in line.utterances or ()]
    if starts_s != sorted(starts_s) or not 0 <= min(times_s) <= max(times_s) <= MAX_RECORDING_S:
        raise InputError(f"{where}: give `utterances` in order, and times in seconds from 0 to {MAX_RECORDING_S}.")
    said, uttered = (
        [re.sub(r"\W", "", word).lower() for word in PAUSE_TAG.sub(" ", text).split()]
        for text in (line.text, " ".join(utterance.text for utterance in line.utterances or ()))
    )
    if line.task and (meant := family_mistyped_in(line.task)):
        raise InputError(f"{where}: the task {line.task!r:.60} is not {meant}. Write that, or a name less like it.")
    if not any(said):
        raise InputError(f"{where}: `text` has no words. Give what the user says. See {_DOCS}.")
    if line.utterances and uttered[: len(said)] != said:
        raise InputError(f"{where}: `utterances` have other words than `text`. Change both, or remove `utterances`.")
    return line


def _with_cues_apart(line: PromptLine, where: object) -> PromptLine:
    cues = tuple(Cue(as_text(each.text), each.after, each.start_s) for each in line.utterances or () if each.after)
    if not cues:
        return line
    if cues[0].after != "answer":
        raise InputError(f'{where}: the first cue has none before it. Give it "after": "answer". See {_DOCS}.')
    if not all(any(map(str.isalnum, cue.text)) for cue in cues):
        raise InputError(f"{where}: a cue's `text` has no words. Give what the user says, or [cough].")
    return replace(line, utterances=tuple(each for each in line.utterances or () if not each.after) or None, cues=cues)


def has_ids(path: Path) -> bool:
    """Whether a file or folder of prompts names each one. A text file only has them in order."""
    return path.is_dir() or path.suffix.lower() in (".jsonl", ".json", ".ndjson")


def read_lines(path: Path) -> list[PromptLine]:
    """A file is JSON lines by its suffix. In any other, a prompt's id is its line number."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise SetupError(f"{path}: a table is not read. Save its prompts as text, one on each line. See {_DOCS}.")
    found: dict[str, tuple[int, PromptLine]] = {}
    is_json = has_ids(path)
    try:
        rows = re.split(r"\r\n?|\n", decoded(read_bytes(path, MAX_FILE_BYTES), path))
        for number, row in enumerate((row.strip().lstrip("\ufeff") for row in rows), 1):
            line = _line_of(row, number, is_json, f"{path}, line {number}") if row else None
            if line and found.setdefault(line.id, (number, line))[0] != number:
                raise InputError(f"{path}: lines {found[line.id][0]} and {number} have the id {line.id}. Change one.")
    except InputError as error:
        raise SetupError(str(error)) from None
    if not found:
        raise SetupError(f"{path}: there are no prompts in it. See {_DOCS}.")
    for key in sorted({key for _, line in found.values() for key in line.own}):
        _warn_if_misplaced(key, path)
    return [line for _, line in found.values()]


@cache
def _warn_if_misplaced(key: str, path: Path) -> None:
    """Once, though a run opens the file for each of its stages."""
    known = [*(_KEYS - {"reference"}), "content", "timing", "checks", "steps"]
    if meant := get_close_matches(key.lower(), known, 1, 0.85):
        advice = "Put it inside `ask`" if meant[0] not in _KEYS else f"Name it `{meant[0]}`"
        say(f"warning: {path}: `{key}` is taken for a field of your own. {advice} if it is part of the task.")


def _line_of(row: str, number: int, is_json: bool, where: str) -> PromptLine:
    if not is_json and re.match(r'\{\s*"', row):
        raise SetupError(f"{where}: this is JSON, and not a prompt's text. Give the file the suffix .jsonl.")
    try:
        # Python and pandas write NaN for a value that is missing.
        value = json.loads(row, parse_constant=lambda _: None) if is_json else {"id": number, "text": row}
        return line_from(value, where)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{where}: not valid JSON ({error}). Keep each prompt's object on one line.") from None


def write_lines(path: Path, lines: Iterable[PromptLine]) -> None:
    write_whole(path, json_lines(line.stored() for line in lines))


def line_schema() -> dict[str, Any]:
    """docs/prompts.schema.json."""
    from pydantic import TypeAdapter

    schema = TypeAdapter(PromptLine).json_schema()
    del schema["properties"]["own"], schema["properties"]["cues"], schema["$defs"]["Cue"]
    schema["properties"]["id"]["type"] = ["string", "integer"]
    for name in ("items", "given"):
        schema["$defs"]["Content"]["properties"][name]["items"]["type"] = ["string", "number"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
