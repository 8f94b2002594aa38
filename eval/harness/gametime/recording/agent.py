"""The interface of a model written in Python."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray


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
