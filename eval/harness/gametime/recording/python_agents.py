"""Recording the user's own Python model, on the sample clock and as fast as it can go."""

import hashlib
import importlib
import sys
import traceback
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np

from gametime.recording.agent import Agent
from gametime.recording.settings import Settings
from gametime.recording.takes import Take, TakeError
from gametime.recording.tape import Tape
from gametime_common.audio import MAX_RATE, MIN_RATE, Samples, read_mono
from gametime_common.errors import SetupError


class PythonRecorder:
    """It runs with no event loop, so that the model may have its own, and Ctrl-C stops it at once."""

    sessions, one_at_a_time = 1, True

    def __init__(self, settings: Settings) -> None:
        settings.refuse("url", "model", "voice", "instructions", "turn_detection")
        self._settings, self._factory = settings, _load_factory(settings.agent)

    def take(self, audio: Path, asked_s: float) -> Take:
        try:
            agent = self._factory()
        except (Exception, SystemExit) as error:
            raise SetupError(f"--agent {self._settings.agent}: the factory raised {_described(error)}") from None
        rate, length = getattr(agent, "sample_rate", None), getattr(agent, "frame_samples", None)
        if not (
            isinstance(rate, int | np.integer)
            and isinstance(length, int | np.integer)
            and MIN_RATE <= rate <= MAX_RATE
            and length > 0
        ):
            raise SetupError(
                f"--agent {self._settings.agent}: an agent needs the whole numbers sample_rate (8000 to 192000) "
                "and frame_samples, and a method step(frame). See docs/recording.md."
            )
        rate, length = int(rate), int(length)
        tape = Tape(read_mono(audio, rate), rate, self._settings, asked_s)
        while not tape.is_over(tape.written):
            tape.play(_step(agent, tape.user_frame(tape.written, length)))
        return Take(tape, tape.written)


def source_digest(agent: str) -> str | None:
    """Of the file in `file.py:factory`."""
    source = Path(agent.rpartition(":")[0])
    return hashlib.sha256(source.read_bytes()).hexdigest() if source.suffix == ".py" and source.is_file() else None


def _step(agent: Agent, frame: Samples) -> Samples:
    try:
        said = np.asarray(agent.step(frame))
    except (Exception, SystemExit) as error:
        raise TakeError(f"step() raised {_described(error)}") from None
    if said.shape != frame.shape or said.dtype.kind != "f":
        raise TakeError(f"step() returned {said.dtype} of shape {said.shape}; return floats of shape {frame.shape}")
    # A little clipping is a loud voice; this much is the scale of 16-bit integers.
    if not (np.abs(said) < 8).all():
        raise TakeError("step() returned NaN or values far outside -1 to 1")
    return said.astype(np.float32)


def _load_factory(name: str) -> Callable[[], Agent]:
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
        factory: Callable[[], Agent] = getattr(module, attribute)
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
