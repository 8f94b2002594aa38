"""A suite's prompts.jsonl: each prompt with its ask, and a right answer."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gametime.suite.briefs import Brief
from gametime.suite.material import Material
from gametime.suite.scripts import reference_of
from gametime.suite.tracks import Track
from gametime_common.asks import Prompt, as_stored
from gametime_common.console import say
from gametime_common.errors import SetupError
from gametime_common.files.json import json_lines
from gametime_common.files.prompts import FILE_NAME, line_from, read_lines
from gametime_common.made_from import is_edited, write_editable
from gametime_common.system.writes import write_whole

Line = dict[str, Any]


def line_of(brief: Brief, prompt: Prompt, material: Material, user: Track | None = None) -> Line:
    """`user` gives the times of the utterances, for a prompt that has no audio."""
    spoken = user.placed[: len(user.placed) - len(prompt.cues)] if user else []
    utterances: list[Line] = [{"start_s": start_s, "text": sound.text} for start_s, sound in spoken]
    utterances += [{"start_s": cue.delay_s, "text": cue.text, "after": cue.after} for cue in prompt.cues]
    words = reference_of(brief, prompt, material, user.words() if user else ())
    reference = [{"text": word.text, "start_s": word.start_s, "end_s": word.end_s} for word in words]
    stated = {
        key: value for key, value in as_stored(prompt).items() if key in ("suite", "task", "text", "ask", "end_s")
    }
    own = {f"prompt_{key}" if key == "reference" else key: value for key, value in prompt.fields.items()}
    return {"id": brief.id, **stated, "utterances": utterances or None, "reference": reference or None} | own


def write_text_suite(lines: Sequence[Line], folder: Path) -> Path:
    """A file of the user's, or of another suite, is never replaced."""
    if (path := folder / FILE_NAME).exists() and path.stat().st_size:
        ours = {each["id"]: line_from(each, path) for each in lines}
        if any(each != ours.get(each.id) for each in read_lines(path)):
            raise SetupError(f"{path} holds other prompts, or has been edited. Give an empty folder.")
    write_whole(path, json_lines(lines))
    return path


def write_beside_audio(lines: Sequence[Line], folder: Path) -> None:
    """Prompts that an earlier run voiced stay in it. A file that is the user's own, or has been edited, is kept."""
    if is_edited(path := folder / FILE_NAME):
        say(f"warning: {path} is not as `gametime suite` left it beside audio, so it is kept, and gets no new lines.")
        return
    earlier = path.read_bytes() if path.exists() else b""
    merged = {line["id"]: line for line in (*map(json.loads, earlier.splitlines()), *lines)}
    write_editable(path, json_lines(merged.values()))
