"""A model to record, its finished recording, and how making one can fail."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gametime.recording.tape import Tape

# The rules' tightest tolerance is 0.3 s.
WORRYING_LAG_S = 0.1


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

    def warnings(self) -> Iterator[str]:
        if self.tape.was_cut_off(self.end):
            yield "the agent was still speaking when the recording reached its limit; a longer --tail would hear it out"
        if self.sender_lag_s > WORRYING_LAG_S:
            yield f"the prompt went out up to {self.sender_lag_s:.2f} s late; record with a lower --concurrency"


class TakeError(Exception):
    """This attempt failed and is not the model's silence. Another may succeed."""


class UnreachableError(TakeError):
    """Nothing listens at the address, or it refuses the key."""


class RateLimitError(TakeError):
    def __init__(self, message: str, retry_after: object) -> None:
        super().__init__(message)
        self.retry_after = retry_after
