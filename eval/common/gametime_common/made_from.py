"""What a stored file was made from, and whether that has changed. A change that leaves the content alone is none."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gametime_common.errors import InputError
from gametime_common.files.alignments import parse_alignment
from gametime_common.files.json import (
    as_record,
    decoded,
    json_lines,
    object_at,
    parse_values,
    read_bytes,
    read_values,
    reading,
)
from gametime_common.files.prompts import PromptLine
from gametime_common.system.cache import digest_of, json_digest, recall, remember
from gametime_common.system.writes import write_whole
from gametime_common.words import Alignment

if TYPE_CHECKING:
    from gametime_common.files.audio import Samples

# The rate at which the aligner hears recordings, and so has their samples in hand to hash.
ALIGNING_RATE = 16_000
_HASHES = ("audio", "samples", "input", "content", "prompt", "ask")


@dataclass(frozen=True)
class MadeFrom:
    """The hashes of a file's inputs, stored as `<name>_sha256`. One that is None holds for any input.

    `audio` is of the recording's files, and `samples` of its sound. `input` is of the alignment's file, and `content`
    of what a judge reads in it. `prompt` is of the prompt's words, and `ask` of what it asks. `prompts_file` is where
    those were stated. Unless a score `uses_the_ask`, correcting the ask does not outdate it.
    """

    audio: str | None = None
    samples: str | None = None
    input: str | None = None
    content: str | None = None
    prompt: str | None = None
    ask: str | None = None
    prompts_file: Path | None = None
    uses_the_ask: bool = True

    @classmethod
    def of_score(cls, judge: Mapping[str, Any], path: Path) -> "MadeFrom":
        """From the `judge` object of the score file at `path`."""
        hashes = {name: judge.get(f"{name}_sha256") for name in _HASHES}
        file = _resolved(path.parent, link) if isinstance(link := judge.get("prompts"), str) else None
        # An LLM that gives all three scores is shown only the checks of a user's own task.
        uses_the_ask = "measurements" not in object_at(judge, "settings") or judge.get("own_task") is True
        return cls(**hashes, prompts_file=file, uses_the_ask=uses_the_ask)

    def stored(self, path: Path) -> dict[str, str]:
        """For the score file at `path`. The prompts are named from its folder, so that both can be moved together."""
        keys = {f"{name}_sha256": digest for name in _HASHES if (digest := getattr(self, name))}
        if self.prompts_file:
            keys["prompts"] = Path(os.path.relpath(self.prompts_file, path.parent.resolve())).as_posix()
        return keys

    def is_of_audio(self, sources: Sequence[Path], agent_only: bool = False) -> bool:
        if self.audio in (None, audio_digest(sources)):
            return True
        from gametime_common.files.audio import read_dialogue

        with suppress(InputError):
            if self.samples:
                return self.samples == samples_digest(*read_dialogue(sources, ALIGNING_RATE, agent_only))
        return False

    def is_of_prompt(self, line: PromptLine) -> bool:
        return self.prompt in (None, line.digest) and (self.is_of_ask(line) or not self.uses_the_ask)

    def is_of_ask(self, line: PromptLine) -> bool:
        return self.ask in (None, line.ask_digest)

    def is_of_alignment(self, path: Path) -> bool:
        if self.input in (None, digest_of(data := read_bytes(path))):
            return True
        if self.content:
            return self.content == content_digest(parse_alignment(data, path))
        # Release 0.1.0 kept only the hash of the file, so the forms that the file may have had are tried.
        plain = decoded(data, path).replace("\r\n", "\n").rstrip("\n")
        forms = (form.encode() for form in (plain, plain + "\n", (plain + "\n").replace("\n", "\r\n")))
        return self.input in map(digest_of, (*forms, json_lines(parse_values(data, path))))

    @property
    def has_lost_its_prompts(self) -> bool:
        """Whether their file has left its place. It never was beside scores that were copied here without it."""
        file = self.prompts_file
        return bool(self.uses_the_ask and file and not file.exists() and recall("prompt-files", bytes(file)))


@lru_cache(maxsize=2**10)
def _resolved(folder: Path, link: str) -> Path:
    return (folder / link).resolve()


def note_the_place_of(prompts_file: Path) -> None:
    remember("prompt-files", bytes(prompts_file), True)


def has_same_audio(alignment: Alignment, sources: Sequence[Path]) -> bool:
    made_from = MadeFrom(alignment.audio_sha256, alignment.samples_sha256)
    return made_from.is_of_audio(sources, bool(alignment.aligner.get("agent_only")))


def audio_digest(sources: Sequence[Path]) -> str:
    digests = list(map(_file_digest, sources))
    return digests[0] if len(digests) == 1 else digest_of("".join(digests).encode())


def _file_digest(path: Path) -> str:
    """The file is read again only when the file system says that it was touched."""
    with reading(path):
        stat = path.stat()
        stamp = bytes(path) + f"/{stat.st_ino}/{stat.st_size}/{stat.st_mtime_ns}/{stat.st_ctime_ns}".encode()
        if not (digest := recall("recordings", stamp)):
            with path.open("rb") as file:
                remember("recordings", stamp, digest := hashlib.file_digest(file, "sha256").hexdigest())
    return str(digest)


def samples_digest(user: "Samples", agent: "Samples") -> str:
    digest = hashlib.sha256(user.data)
    digest.update(agent.data)
    return digest.hexdigest()


def content_digest(alignment: Alignment) -> str:
    unclear = [word.rivals or word.unclear for word in (*alignment.user, *alignment.agent)]
    prompt = [word.text for word in alignment.prompt_words], alignment.prompt and alignment.prompt.text
    return json_digest([alignment.words_digest, unclear, list(alignment.warnings), prompt, *alignment.sounds_s])


@dataclass(frozen=True)
class Origin:
    """Where a file that its user may edit came from. An editor keeps nothing of ours, so it is a hidden file beside it.

    `file` is the hash of what we wrote. A TextGrid also has its `model`, and the hashes of its words as they were
    `exported`, and as it last `shared` them with its alignment.
    """

    file: str
    model: str | None = None
    exported: str = ""
    shared: str = ""

    def save(self, path: Path) -> None:
        write_whole(_hidden_beside(path, "origin"), json.dumps(asdict(self)), sync=False)


def _hidden_beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{suffix}")


def origin_of(path: Path) -> Origin | None:
    record, bare_hash = _hidden_beside(path, "origin"), _hidden_beside(path, "sha256")
    # With a damaged record, the file counts as one that is not ours.
    with suppress(InputError):
        return as_record(Origin, read_values(record)[0], record)
    # As release 0.2.0 left it beside a suite's prompts.
    return Origin(bare_hash.read_text()) if bare_hash.exists() else None


def write_editable(path: Path, data: bytes, **about: str) -> None:
    """`about` are the further fields of its `Origin`."""
    write_whole(path, data, sync=False)
    Origin(digest_of(data), **about).save(path)


def is_edited(path: Path) -> bool:
    """Whether a file holds anything but what `write_editable` wrote. So does a file that is not ours at all."""
    data, origin = path.read_bytes() if path.exists() else b"", origin_of(path)
    return bool(data) and not (origin and origin.file == digest_of(data))
