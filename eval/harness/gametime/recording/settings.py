"""What a recording is made with. All of it but the address is saved beside the audio."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gametime_common.errors import SetupError
from gametime_common.selection import Selection

# Arguments that may change while the model stays the same. They are not saved in any form.
_UNSAVED = re.compile(r"^device$|(^|_)(api_?key|secret|password|token)$", re.IGNORECASE)
# Any other argument may be a secret too, so only a short number, a training step or a level is saved as it is.
_HARMLESS = re.compile(
    r"[-\d.]{1,7}|(step|checkpoint|ckpt|iter|epoch)[-_=]?\d{1,7}k?|low|medium|high|fingerprint:\w{8}"
)


@dataclass(frozen=True, slots=True)
class Settings:
    agent: str
    url: str | None = None
    model: str | None = None
    voice: str | None = None
    instructions: str | None = None
    turn_detection: dict[str, Any] | None = None
    lead_in_s: float = 1.0
    # Room for "take at least thirty seconds" after a slow start, and for "wait ten seconds" after an "okay".
    tail_s: float = 60.0
    patience_s: float = 12.0
    agent_args: dict[str, str] | None = None

    def saved(self) -> dict[str, Any]:
        # An address may hold a key, and the same model on another port is the same model.
        return without_secrets({name: value for name, value in asdict(self).items() if name != "url"})

    def given(self, name: str) -> dict[str, Any]:
        """One setting under its name, for a server's session; nothing if it is left to the server."""
        return {name: value} if (value := getattr(self, name)) else {}

    def refuse(self, *names: str) -> None:
        """A setting that the agent would ignore must not be saved as if it had applied."""
        for name in names:
            if getattr(self, name) is not None:
                flag = {"model": "agent-model", "agent_args": "agent-arg"}.get(name, name.replace("_", "-"))
                raise SetupError(f"--{flag} does not apply to --agent {self.agent}. Leave it out.")


@dataclass(frozen=True, slots=True)
class RecordOptions:
    prompts: Path
    model_dir: Path
    settings: Settings
    selection: Selection
    concurrency: int | None
    samples: int | None = None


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
