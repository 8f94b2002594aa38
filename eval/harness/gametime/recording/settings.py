"""What a recording is made with. All of it but the address is saved beside the audio."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from gametime_common.errors import SetupError
from gametime_common.options import REQUIRED, Selection, argument, flag

# Arguments that may change while the model stays the same. They are not saved in any form.
_UNSAVED = re.compile(r"^device$|(^|_)(api_?key|secret|password|token)$", re.IGNORECASE)
# Any other argument may be a secret too, so only a short number, a training step or a level is saved as it is.
_HARMLESS = re.compile(
    r"-?\d{1,3}(\.\d{1,3})?|(step|checkpoint|ckpt|iter|epoch)[-_=]?\d{1,7}k?|low|medium|high|fingerprint:\w{8}"
)
_MAX_SETTING_S = 600


def _seconds(text: str) -> float:
    if not 0 <= float(text) <= _MAX_SETTING_S:
        raise ValueError(f"expected seconds from 0 to {_MAX_SETTING_S}")
    return float(text)


def _json_object(text: str) -> dict[str, Any]:
    if not text.lstrip().startswith("{"):
        raise ValueError('expected a JSON object, such as {"type": "semantic_vad"}')
    return dict(json.loads(text))


def _key_and_value(text: str) -> tuple[str, str]:
    key, sign, value = text.partition("=")
    if not (sign and key.isidentifier()):
        raise ValueError("expected KEY=VALUE, such as checkpoint=step-2000")
    return key, value


@dataclass(frozen=True)
class Settings:
    agent: str = flag(
        "KIND",
        "moshi, openai, openai-live, gemini, unmute, freeze-omni, vllm-omni, file.py:factory or module:factory",
        REQUIRED,
    )
    url: str | None = flag("URL", "another server; for a hosted model, the base URL")
    model: str | None = flag("NAME", "for a hosted model and vllm-omni", name="--agent-model")
    voice: str | None = flag("NAME", "one of the model's voices")
    instructions: str | None = flag("TEXT", "the system prompt")
    turn_detection: dict[str, Any] | None = flag("JSON", "in the service's own form", type=_json_object)
    lead_in_s: float = flag("S", "silence before the prompt", 1.0, name="--lead-in", type=_seconds)
    # Room for "take at least thirty seconds" after a slow start, and for "wait ten seconds" after an "okay".
    tail_s: float = flag("S", "the longest recording after the prompt", 60.0, name="--tail", type=_seconds)
    patience_s: float = flag("S", "silence after a reply that ends it", 12.0, name="--patience", type=_seconds)
    agent_args: Sequence[tuple[str, str]] | None = flag(
        "KEY=VALUE",
        "for a Python agent's factory, or gemini's thinking_level=low",
        name="--agent-arg",
        action="append",
        type=_key_and_value,
    )

    def __post_init__(self) -> None:
        if len(self.arguments) < len(self.agent_args or ()):
            raise SetupError("--agent-arg: expected KEY=VALUE, with each KEY once.")

    @property
    def arguments(self) -> dict[str, str]:
        return dict(self.agent_args or ())

    def saved(self) -> dict[str, Any]:
        # An address may hold a key, and the same model on another port is the same model.
        given = asdict(self) | {"agent_args": self.arguments}
        return without_secrets({name: value for name, value in given.items() if name != "url"})

    def given(self, name: str) -> dict[str, Any]:
        """One setting under its name, for a server's session; nothing if it is left to the server."""
        return {name: value} if (value := getattr(self, name)) else {}

    def refuse(self, *names: str) -> None:
        """A setting that the agent would ignore must not be saved as if it had applied."""
        for name in names:
            if getattr(self, name) is not None:
                flag = {"model": "agent-model", "agent_args": "agent-arg"}.get(name, name.replace("_", "-"))
                raise SetupError(f"--{flag} does not apply to --agent {self.agent}. Leave it out.")


@dataclass(frozen=True)
class RecordOptions:
    settings: Settings
    prompts: Path = argument("PROMPTS", "from `gametime download prompts` or `gametime suite`")
    model_dir: Path = argument("MODEL_DIR", "where the recordings go")
    concurrency: int | None = flag("N", "sessions at once, where the server allows it")
    samples: int | None = flag("N", "takes of each prompt, as <id>_sample_N")
    selection: Selection = field(default_factory=Selection)


def without_secrets(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as they are saved. Those that were saved before come out the same, so the two can be compared."""
    arguments = {
        name: value if _HARMLESS.fullmatch(value) else _fingerprint(value)
        for name, value in (settings.get("agent_args") or {}).items()
        if not _UNSAVED.search(name)
    }
    others = {name: value for name, value in settings.items() if name != "agent_args"}
    return others | {"agent_args": arguments} if arguments else others


@cache
def _fingerprint(value: str) -> str:
    """Enough to tell two values apart. It is too short to prove a guess, and slow to try many."""
    return "fingerprint:" + hashlib.pbkdf2_hmac("sha256", os.fsencode(value), b"gametime", 200_000).hex()[:8]
