"""Whether a stored file still stands for what it was made from. A change that leaves the content alone is no change."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gametime_common.alignment_files import digest_of, parse_alignment
from gametime_common.digests import Digests
from gametime_common.errors import InputError
from gametime_common.json_files import object_at, parse_values
from gametime_common.memory import recall, remember
from gametime_common.prompt_lines import PromptLine
from gametime_common.words import Alignment

if TYPE_CHECKING:
    from gametime_common.audio import Samples

# The rate at which the aligner hears recordings, and so has their samples in hand to hash.
ALIGNING_RATE = 16_000


def samples_digest(user: "Samples", agent: "Samples") -> str:
    digest = hashlib.sha256(user.data)
    digest.update(agent.data)
    return digest.hexdigest()


def has_same_audio(alignment: Alignment, sources: Sequence[Path], digests: Digests) -> bool:
    """True too for an alignment that does not say what it was made from."""
    if alignment.audio_sha256 in (None, digests.of(sources)):
        return True
    if alignment.samples_sha256:
        from gametime_common.audio import read_dialogue

        with suppress(InputError):
            return alignment.samples_sha256 == samples_digest(
                *read_dialogue(sources, ALIGNING_RATE, bool(alignment.aligner.get("agent_only")))
            )
    return False


def is_of_audio(made_by: Mapping[str, Any], sources: Sequence[Path], digests: Digests) -> bool:
    """The same for a score, by its `judge` object."""
    hashes = Alignment((), (), audio_sha256=made_by.get("audio_sha256"), samples_sha256=made_by.get("samples_sha256"))
    return has_same_audio(hashes, sources, digests)


def content_digest(alignment: Alignment) -> str:
    """Of all that a judge reads."""
    unclear = [word.rivals or word.unclear for word in (*alignment.user, *alignment.agent)]
    prompt = [word.text for word in alignment.prompt_words], alignment.prompt and alignment.prompt.text
    return digest_of(
        json.dumps([alignment.words_digest, unclear, list(alignment.warnings), prompt, *alignment.sounds_s]).encode()
    )


def rests_on_the_ask(made_by: Mapping[str, Any]) -> bool:
    """An LLM that gives all three scores is shown only the checks of a user's own task."""
    return "measurements" not in object_at(made_by, "settings") or made_by.get("own_task") is True


def prompts_file_of(made_by: Mapping[str, Any], score: Path) -> Path | None:
    """Where the file of prompts was, by which a score was judged."""
    return _resolved(score.parent, link) if isinstance(link := made_by.get("prompts"), str) else None


@lru_cache(maxsize=2**10)
def _resolved(folder: Path, link: str) -> Path:
    return (folder / link).resolve()


def note_the_place_of(file: Path) -> None:
    remember("prompt-files", digest_of(bytes(file)), True)


def is_gone(file: Path | None) -> bool:
    """Whether a file of prompts has left its place. It never was beside scores that were copied here without it."""
    return file is not None and not file.exists() and recall("prompt-files", digest_of(bytes(file))) is not None


def has_same_prompt(made_by: Mapping[str, Any], line: PromptLine) -> bool:
    """True too if the score does not say."""
    same_ask = has_same_ask(made_by, line) or not rests_on_the_ask(made_by)
    return same_ask and made_by.get("prompt_sha256") in (None, line.digest)


def has_same_ask(made_by: Mapping[str, Any], line: PromptLine) -> bool:
    return made_by.get("ask_sha256") in (None, line.ask_digest)


def has_same_words(made_by: Mapping[str, Any], data: bytes, path: Path) -> bool:
    """`made_by` is a score's `judge` object, and `data` its alignment's file. True too if the score does not say."""
    if made_by.get("input_sha256") in (None, digest_of(data)):
        return True
    if "content_sha256" in made_by:
        return bool(made_by["content_sha256"] == content_digest(parse_alignment(data, path)))
    # Release 0.1.0 kept only the hash of the file, so the forms that the file may have had are tried.
    plain = data.decode(json.detect_encoding(data)).replace("\r\n", "\n").rstrip("\n")
    ours = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in parse_values(data, path))
    forms = (plain, plain + "\n", (plain + "\n").replace("\n", "\r\n"), ours)
    return any(made_by["input_sha256"] == digest_of(form.encode(errors="backslashreplace")) for form in forms)
