"""Running many channels' requests to Whisper in shared batches."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from gametime_align.clips import Clip, Listening, Text, Transcript
from gametime_align.model_files import release_memory
from gametime_common.console import say
from gametime_common.errors import SetupError

T = TypeVar("T")
R = TypeVar("R")


class Batcher:
    """A GPU takes clips `size` at a time. A CPU takes them singly, one on each of `workers` threads."""

    def __init__(self, whisper: Callable[[Sequence[Clip]], list[list[Text]]], size: int, workers: int = 1) -> None:
        self._whisper, self._batched = whisper, size > 1
        self._pool = ThreadPoolExecutor(workers)
        self.size = size

    def each(self, function: Callable[[T], R], values: Iterable[T]) -> list[R]:
        # The two models run on different threads, and neither can reuse the memory that the other has freed.
        release_memory()
        # On an error or Ctrl-C, map() cancels what has not begun.
        return list(self._pool.map(function, values))

    def run(self, listenings: Sequence[Listening[Transcript]]) -> list[Transcript]:
        """Advance every listening to its next clip, decode those together, and repeat."""
        results: dict[int, Transcript] = {}
        answers: dict[int, Any] = dict.fromkeys(range(len(listenings)))

        def advance(index: int) -> Clip | None:
            try:
                return listenings[index].send(answers[index])
            except StopIteration as finished:
                results[index] = finished.value
                return None

        while answers:
            clips = {index: clip for index, clip in zip(answers, self.each(advance, answers), strict=True) if clip}
            # The longest first, so that the threads finish together.
            order = sorted(clips, key=lambda index: (clips[index].kind, len(clips[index].samples)), reverse=True)
            answers = dict(zip(order, self._decode([clips[index] for index in order]), strict=True))
        return [results[index] for index in range(len(listenings))]

    def _decode(self, clips: list[Clip]) -> list[list[Text]]:
        if not self._batched:
            return self.each(lambda clip: self._whisper([clip])[0], clips)
        texts: list[list[Text]] = []
        while waiting := clips[len(texts) : len(texts) + self.size]:
            batch = [clip for clip in waiting if clip.kind == waiting[0].kind]
            try:
                texts += self._whisper(batch)
            except RuntimeError as error:
                if "out of memory" not in str(error).lower():
                    raise
                if len(batch) == 1:
                    raise SetupError(
                        "Out of GPU memory with a single clip. Free the GPU, or use a smaller --model."
                    ) from None
                self.size = len(batch) // 2
                say(f"Out of GPU memory; going on with batches of {self.size}.")
        return texts
