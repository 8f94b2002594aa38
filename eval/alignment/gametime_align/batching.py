"""Many threads' clips in one GPU's batches."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from gametime_common.console import say
from gametime_common.errors import SetupError
from gametime_common.system.gpu import is_full

# In bytes. A clip's keys and values take 250 MB in large-v3, and the CTC model needs room beside the batch.
_PER_CLIP, _RESERVED = 400 * 2**20, 2**30
# A larger batch is no faster for each clip.
MAX_BATCH = 32

Clip = TypeVar("Clip")
Result = TypeVar("Result")


def batch_size(free_bytes: int) -> int:
    return min(max((free_bytes - _RESERVED) // _PER_CLIP, 1), MAX_BATCH)


class Batcher(Generic[Clip, Result]):
    """Whichever thread finds the device free decodes all that is waiting, up to `size` clips."""

    def __init__(self, decode: Callable[[Sequence[Clip]], Sequence[Result]], size: int) -> None:
        self._decode, self.size = decode, size
        self.waiting: deque[tuple[Clip, Future[Result]]] = deque()
        self._turn, self._busy = threading.Condition(), False
        self._ran_out = False

    def __call__(self, clip: Clip) -> Result:
        answer: Future[Result] = Future()
        self.waiting.append((clip, answer))
        while True:
            with self._turn:
                self._turn.wait_for(lambda: answer.done() or not self._busy)
                if answer.done():
                    return answer.result()
                self._busy = True
            try:
                self._decode_waiting()
            finally:
                with self._turn:
                    self._busy = False
                    self._turn.notify_all()

    def _decode_waiting(self) -> None:
        batch = [self.waiting.popleft() for _ in range(min(self.size, len(self.waiting)))]
        try:
            results = self._decode([clip for clip, _ in batch])
        except Exception as error:
            if failure := self._after(error, len(batch)):
                for _, answer in batch:
                    answer.set_exception(failure)
            else:
                self.waiting.extendleft(reversed(batch))
            return
        for (_, answer), result in zip(batch, results, strict=True):
            answer.set_result(result)

    def _after(self, error: Exception, clips: int) -> Exception | None:
        """What the batch fails with; None if it is to be tried again."""
        ran_out_before, self._ran_out = self._ran_out, is_full(error)
        if not self._ran_out:
            # After memory has run out, CTranslate2's next call may report a stale error.
            return None if ran_out_before and "invalid device ordinal" in str(error) else error
        if clips == 1:
            return SetupError("Out of GPU memory with a single clip. Free the GPU, or use a smaller --model.")
        self.size = clips // 2
        say(f"Out of GPU memory; going on with batches of {self.size}.")
        return None
