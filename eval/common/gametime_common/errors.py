"""The errors that users see. Each message names the place, the cause and the cure."""

import platform
import sys
from importlib.util import find_spec


class GameTimeError(Exception):
    """A problem that is shown as a message, with no traceback."""


class InputError(GameTimeError):
    """One item cannot be done. The others go on."""


class SetupError(GameTimeError):
    """No item can be done, so the run stops."""


def _unavailable() -> tuple[str, ...]:
    """What the markers in pyproject.toml leave out."""
    left_out = {("darwin", "x86_64"): ("whisperx", "torch", "piper", "sphn"), ("linux", "aarch64"): ("sphn",)}
    return left_out.get((sys.platform, platform.machine()), ())


def can_align_here() -> bool:
    return "whisperx" not in _unavailable()


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command if a module of an optional extra is missing."""
    for module in modules:
        try:
            found = find_spec(module) is not None
        except ModuleNotFoundError:
            found = False
        if not found and module in _unavailable():
            raise SetupError(
                f"{module} has no build for this kind of machine ({sys.platform}, {platform.machine()}). "
                "Do this step on another, and bring its files here; the other commands work."
            )
        if not found:
            raise SetupError(
                f"{module} is not installed; it comes with the '{extra}' extra. In a clone of the project, "
                f'run `uv sync --extra {extra}` or `pip install ".[{extra}]"`.'
            )
