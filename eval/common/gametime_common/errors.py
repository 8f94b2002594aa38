"""The errors that users see. Each message names the place, the cause and the cure."""

from importlib.util import find_spec


class GameTimeError(Exception):
    """A problem that is shown as a message, with no traceback."""


class InputError(GameTimeError):
    """One item cannot be done. The others go on."""


class SetupError(GameTimeError):
    """No item can be done, so the run stops."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command if a module of an optional extra is missing."""
    for module in modules:
        try:
            found = find_spec(module) is not None
        except ModuleNotFoundError:
            found = False
        if not found:
            raise SetupError(
                f"{module} is not installed; it comes with the '{extra}' extra. In a clone of the project, "
                f'run `uv sync --extra {extra}` or `pip install ".[{extra}]"`.'
            )
