"""A finished recording, and how making one can fail."""

from dataclasses import dataclass, field
from typing import Any

from gametime.recording.tape import Tape


@dataclass(frozen=True, slots=True)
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
