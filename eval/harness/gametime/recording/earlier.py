"""Whose takes a folder already holds. Tables name a model by its folder, so two must never share one."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gametime.recording.settings import Settings, without_secrets
from gametime_common.console import say, several
from gametime_common.errors import InputError, SetupError
from gametime_common.files.json import object_at
from gametime_common.files.layout import AUDIOS, find_sections
from gametime_common.files.sidecars import read_sidecar
from gametime_common.tasks import prompt_id

# The settings that say who spoke. The others only say for how long it was heard.
_SPEAKER = ("model", "voice", "instructions", "agent_args")
# Takes that do not name the model that was asked for are of these.
_FIRST_DEFAULTS = {"openai": "gpt-realtime", "gemini": "gemini-3.1-flash-live-preview"}
_CURE = "Give this one a folder of its own, or replace them with --overwrite."


class EarlierTakes:
    def __init__(self, folder: Path, overwrite: bool) -> None:
        self._folder, self._overwrite, self.about_its_model = folder, overwrite, ""
        sections = find_sections(folder) if folder.is_dir() else []
        if models := [s.model for s in sections if s.model != folder.name and folder in s.folder.parents]:
            raise SetupError(f"{folder} is a folder of models, such as {models[0]}. Give {folder / 'NAME'}.")
        self._made: dict[str, Mapping[str, Any]] = {}
        for item in (item for section in sections for item in section.items(AUDIOS)):
            # One that cannot be read is named when its turn comes.
            with suppress(InputError):
                self._made[item.files[0]] = read_sidecar(Path(item.files[0])).recording
        self._by_stem = {Path(file).with_suffix(""): Path(file) for file in self._made}
        self._served = {object_at(made, "server").get("model") for made in self._made.values()} - {None}

    def take_of(self, target: Path) -> Path:
        """The file that stands for `target`, which its user may have converted."""
        return self._by_stem.get(target.with_suffix(""), target)

    def going_on(self, settings: Settings) -> tuple[Settings, str | None]:
        """The settings to save, and the model to ask for. A folder keeps the default model with which it was begun."""
        unnamed = replace(settings, model=None)
        by_default = (made for made in self._made.values() if _same_speaker(object_at(made, "settings"), unnamed))
        names = (object_at(made, "server").get("asked_for", _FIRST_DEFAULTS.get(settings.agent)) for made in by_default)
        model = next(names, None)
        if not model or self._overwrite or settings.model not in (None, model):
            return settings, settings.model
        say(f"{self._folder} was begun with {model}, and goes on with it.")
        self.about_its_model = f" This folder's takes are of {model}. If that has been retired, give a new MODEL_DIR."
        return unnamed, str(model)

    def check_agent(self, settings: Settings, source_digest: str | None, targets: Collection[Path]) -> None:
        others = [file for file, made in self._made.items() if not _same_speaker(object_at(made, "settings"), settings)]
        if others and not self._overwrite:
            # Audio that `record` did not make is most likely the prompts.
            cure = _CURE if any(self._made.values()) else "The order is PROMPTS MODEL_DIR; give an empty MODEL_DIR."
            raise SetupError(f"{self._folder} holds takes of another model or voice, such as {others[0]}. {cure}")
        prompts = {prompt_id(str(target.with_suffix(""))) for target in targets if self._overwrite}
        samples = [file for stem, file in self._by_stem.items() if prompt_id(str(stem)) in prompts]
        if left := sorted({*map(Path, others), *samples}.difference(targets)):
            say(
                f"warning: this run leaves {several(len(left), 'earlier take')}, such as {left[0]}, which tables "
                "average with the new ones. Delete them."
            )
        edited = sum(made.get("agent_sha256") not in (None, source_digest) for made in self._made.values())
        if edited and not self._overwrite:
            say(
                f"warning: the agent's file has changed since it made {several(edited, 'take')} in {self._folder}. If "
                f"it is another checkpoint now: {_CURE}"
            )

    def check_server(self, server: Mapping[str, Any]) -> None:
        """A hosted model's name may come to mean another."""
        if (model := server.get("model")) and self._served - {model} and not self._overwrite:
            raise SetupError(
                f"{self._folder} holds takes of {', '.join(sorted(map(str, self._served)))}, and the server now has "
                f"{model}. "
                f"{_CURE}"
            )


def _same_speaker(saved: Mapping[str, Any], settings: Settings) -> bool:
    theirs, ours = Path(str(saved.get("agent"))), Path(settings.agent)
    # A file's path was saved as typed, perhaps in another working folder.
    tail = tuple(part for part in theirs.parts if part != "..")
    same_file = ".py:" in settings.agent and ours.resolve().parts[-len(tail) :] == tail
    then, now = without_secrets(saved), settings.saved()
    return (theirs == ours or same_file) and all(then.get(name) == now.get(name) for name in _SPEAKER)
