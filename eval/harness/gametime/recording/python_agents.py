"""Recording the user's own Python model, on the sample clock and as fast as it can go."""

import hashlib
import importlib
import math
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np

from gametime.recording.settings import Settings
from gametime.recording.takes import Agent, Take, TakeError
from gametime.recording.tape import Tape
from gametime.recording.user_channel import read_script
from gametime_common.errors import SetupError
from gametime_common.files.audio import Samples
from gametime_common.files.media import MAX_RATE, MIN_RATE


class PythonRecorder:
    """It runs with no event loop, so that the model may have its own, and Ctrl-C stops it at once."""

    def __init__(self, settings: Settings, factory: Callable[..., Agent] | None = None) -> None:
        settings.refuse("url", "model", "voice", "instructions", "turn_detection")
        self._settings, self._factory = settings, factory or _load_factory(settings.agent)

    def new_agent(self) -> Agent:
        try:
            agent = self._factory(**self._settings.arguments)
        except (Exception, SystemExit) as error:
            raise SetupError(f"--agent {self._settings.agent}: the factory raised {_described(error)}") from None
        rate, length = getattr(agent, "sample_rate", None), getattr(agent, "frame_samples", None)
        if not (_is_within(rate, MIN_RATE, MAX_RATE) and _is_within(length, 1, math.inf)):
            raise SetupError(
                f"--agent {self._settings.agent}: an agent needs the whole numbers sample_rate (8000 to 192000) "
                "and frame_samples, and a method step(frame). See docs/recording.md."
            )
        if not _is_within(batch_size(agent), 1, math.inf):
            raise SetupError(f"--agent {self._settings.agent}: step_batch needs a batch_size, a whole number above 0.")
        return agent

    def tape_for(self, agent: Agent, audio: Path, asked_s: float) -> Tape:
        return Tape(read_script(audio, int(agent.sample_rate)), self._settings, asked_s)


def batch_size(agent: Agent) -> int:
    """Only with `step_batch`: a model may have a batch size of its own, for another purpose."""
    return getattr(agent, "batch_size", 0) if hasattr(agent, "step_batch") else 1


def _is_within(number: object, low: float, high: float) -> bool:
    return isinstance(number, int | np.integer) and bool(low <= number <= high)


def converse(agent: Agent, tapes: Sequence[Tape]) -> list[Take]:
    """A batch always has all its rows. One with no dialogue, or whose dialogue is over, hears silence."""
    length, batched, takes = int(agent.frame_samples), hasattr(agent, "step_batch"), dict[int, Take]()
    while True:
        for row, tape in enumerate(tapes):
            if row not in takes and tape.is_over(tape.written):
                takes[row] = Take(tape, tape.written, text=_text(agent, row, batched))
        if not (going := [row for row in range(len(tapes)) if row not in takes]):
            return [takes[row] for row in range(len(tapes))]
        frames = np.zeros((batch_size(agent), length), np.float32)
        for row in going:
            frames[row] = tapes[row].user_frame(tapes[row].written, length)
        said = _step(agent, "step_batch", frames) if batched else _step(agent, "step", frames[0])
        for row in going:
            tapes[row].play(said[row] if batched else said)


def _text(agent: Agent, row: int, batched: bool) -> str:
    """An agent may have a `text` for some other purpose."""
    text = getattr(agent, "text", "")
    if batched:
        text = text[row] if isinstance(text, list | tuple) and row < len(text) else ""
    return text if isinstance(text, str) else ""


def source_digest(agent: str) -> str | None:
    """Of the file in `file.py:factory`."""
    source = Path(agent.rpartition(":")[0])
    return hashlib.sha256(source.read_bytes()).hexdigest() if source.suffix == ".py" and source.is_file() else None


def _step(agent: Agent, method: str, frame: Samples) -> Samples:
    try:
        said = np.asarray(getattr(agent, method)(frame))
    except (Exception, SystemExit) as error:
        raise TakeError(f"{method}() raised {_described(error)}") from None
    if said.shape != frame.shape or said.dtype.kind != "f":
        raise TakeError(f"{method}() returned {said.dtype} of shape {said.shape}; return floats of shape {frame.shape}")
    # A little clipping is a loud voice; this much is the scale of 16-bit integers.
    if not (np.abs(said) < 8).all():
        raise TakeError(f"{method}() returned NaN or values far outside -1 to 1")
    return said.astype(np.float32)


def _load_factory(name: str) -> Callable[..., Agent]:
    source, _, attribute = name.rpartition(":")
    try:
        # As `python file.py` and `python -m` do, so that the model can import its neighbours.
        sys.path.insert(0, str(Path(source).resolve().parent if source.endswith(".py") else Path.cwd()))
        spec = spec_from_file_location("gametime_user_agent", source) if source.endswith(".py") else None
        if spec and spec.loader:
            sys.modules[spec.name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
        else:
            module = importlib.import_module(source)
        factory: Callable[..., Agent] = getattr(module, attribute)
    except (Exception, SystemExit) as error:
        raise SetupError(
            f"--agent {name}: cannot be loaded: {_described(error)}. Give file.py:factory or package.module:factory."
        ) from None
    return factory


def _described(error: BaseException) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__ and f.filename[0] != "<"]
    return f"{type(error).__name__}: {error}" + (
        f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    )
