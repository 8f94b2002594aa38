"""Running many channels' requests to Whisper in shared batches."""

from collections.abc import Callable, Sequence
from typing import Any

from gametime_align.listening import Clip, Listening, Text, Transcript
from gametime_common.console import say
from gametime_common.errors import SetupError


class Batcher:
    def __init__(self, whisper: Callable[[Sequence[Clip]], list[list[Text]]], size: int) -> None:
        self._whisper = whisper
        self.size = size

    def run(self, listenings: Sequence[Listening[Transcript]]) -> list[Transcript]:
        """Advance every listening to its next clip, decode those together, and repeat."""
        results: dict[int, Transcript] = {}
        answers: dict[int, Any] = dict.fromkeys(range(len(listenings)))
        while answers:
            clips = {}
            for index, answer in answers.items():
                try:
                    clips[index] = listenings[index].send(answer)
                except StopIteration as finished:
                    results[index] = finished.value
            answers = {}
            for window_s in {clip.window_s for clip in clips.values()}:
                alike = [index for index, clip in clips.items() if clip.window_s == window_s]
                answers |= zip(alike, self._decode([clips[index] for index in alike]), strict=True)
        return [results[index] for index in range(len(listenings))]

    def _decode(self, clips: list[Clip]) -> list[list[Text]]:
        texts: list[list[Text]] = []
        while batch := clips[len(texts) : len(texts) + self.size]:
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
