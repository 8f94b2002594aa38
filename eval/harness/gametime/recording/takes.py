"""A model to record, its finished recording, and how making one can fail."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gametime.recording.tape import Tape


class Agent(Protocol):
    """A full-duplex model that takes one frame of audio and returns one.

    `gametime record` calls your factory once for each prompt, so an agent holds one dialogue's state. The factory
    takes each `--agent-arg` as a keyword. An agent with `step_batch` and a `batch_size` steps that many dialogues at
    once, one in each row. Its `text`, if it has one, is saved with the take.
    """

    sample_rate: int
    frame_samples: int

    def step(self, frame: NDArray[np.float32]) -> NDArray[np.float32]:
        """Hear `frame_samples` mono samples between -1 and 1, and return what is said during them."""
        ...


@dataclass(frozen=True)
class Take:
    """`end` is in samples. `sender_lag_s` is the furthest that a frame went out behind its time.

    `text` is what the model itself says that it said.
    """

    tape: Tape
    end: int
    sender_lag_s: float = 0.0
    server: dict[str, Any] = field(default_factory=dict)
    text: str = ""


class TakeError(Exception):
    """This attempt failed and is not the model's silence. Another may succeed."""


class UnreachableError(TakeError):
    """Nothing listens at the address, or it refuses the key."""


class RateLimitError(TakeError):
    def __init__(self, message: str, retry_after: object) -> None:
        super().__init__(message)
        self.retry_after = retry_after
