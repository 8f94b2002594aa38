"""The one playback queue of a live session: what a listener would hear of a server's replies."""

from collections.abc import Callable

import numpy as np
import soxr

from gametime.recording.takes import TakeError
from gametime.recording.tape import Tape
from gametime_common.files.audio import Samples, from_pcm16

# Recordings of live servers have this rate, at which most of them speak.
RATE = 24_000
# The server's name for a reply, if it gives one.
Reply = str | None


class _Resampled:
    """Audio at another rate, as one stream from `start` on. What the resampler holds back lands in its place later."""

    def __init__(self, tape: Tape, start: int, rate: int) -> None:
        self._tape, self._start, self._at, self._fed, self.rate = tape, start, start, 0, rate
        self._stream = soxr.ResampleStream(rate, RATE, 1)

    def add(self, samples: Samples, start: int = 0, last: bool = False) -> None:
        gap = int((start - self._start) * self.rate / RATE) - self._fed
        # A sample or two come from rounding the chunks' lengths.
        samples = np.pad(samples, (gap if gap > 2 else 0, 0))
        self._fed += len(samples)
        self._tape.write(self._at, ready := self._stream.resample_chunk(samples, last))
        self._at += len(ready)


class Speaker:
    """`text` has the model's own words, and `unknown` the events that we cannot read."""

    def __init__(self, tape: Tape, now: Callable[[], int]) -> None:
        self._tape, self._now, self.text, self.unknown = tape, now, list[str](), set[str]()
        # The samples of each reply, in order, and the replies of which no more is to be played.
        self._queued, self.dropped = dict[Reply, int](), set[Reply]()
        self._half_a_sample, self._has_text, self._has_audio = b"", False, False
        self._resampled: _Resampled | None = None

    def play(self, samples: Samples, reply: Reply = None, rate: int = RATE) -> None:
        if not len(samples) or (reply and reply in self.dropped):
            return
        start, length = max(self._now(), self._tape.written), round(len(samples) * RATE / rate)
        self._tape.play(samples if rate == RATE else np.zeros(length, np.float32), start)
        self._queued[reply], self._has_audio = self._queued.get(reply, 0) + length, True
        if self._resampled and self._resampled.rate != rate:
            self._flush()
        if rate != RATE:
            self._resampled = self._resampled or _Resampled(self._tape, start, rate)
            self._resampled.add(samples, start)

    def play_pcm(self, chunk: bytes, reply: Reply = None, rate: int = RATE, floats: bool = False) -> None:
        """Of 16-bit integers, or 32-bit `floats`. The bytes of an unfinished sample wait for the next chunk."""
        data = self._half_a_sample + chunk if reply in self._queued else chunk
        whole = len(data) - len(data) % (4 if floats else 2)
        self._half_a_sample, self._queued[reply] = data[whole:], self._queued.get(reply, 0)
        samples = np.frombuffer(data[:whole], "<f4") if floats else from_pcm16(data[:whole])
        if not np.isfinite(samples).all():
            raise TakeError("the server sent audio with NaN or infinite samples")
        self.play(samples, reply, rate)

    def write(self, text: str) -> None:
        self.text.append(text)
        self._has_text |= bool(text.strip())

    def played(self) -> dict[Reply, int]:
        """How many samples of each reply have been heard."""
        unplayed, played = max(self._tape.written - self._now(), 0), dict(self._queued)
        for reply in reversed(played):
            waiting = min(played[reply], unplayed)
            played[reply], unplayed = played[reply] - waiting, unplayed - waiting
        return played

    def interrupt(self) -> dict[Reply, int]:
        """Drops all that has not been heard. Gives each reply that lost samples, with how many of them were heard."""
        queued, self._queued = self._queued, self.played()
        self._flush()
        self._tape.interrupt(self._now())
        self._half_a_sample, self._has_text, self._has_audio = b"", False, True
        self.dropped.update(queued)
        return {reply: count for reply, count in self._queued.items() if count < queued[reply]}

    def end_reply(self) -> None:
        if self._has_text and not self._has_audio:
            raise TakeError(f"the server replied in text alone: {''.join(self.text)[-80:]!r}")
        self._flush()
        self.text.append(" ")
        self._half_a_sample, self._has_text, self._has_audio = b"", False, False

    def end(self) -> None:
        """A reply that came as text, or in a form that we do not know, must not pass for a silent model."""
        self._flush()
        if not any(self._queued.values()):
            self._has_text = bool("".join(self.text).strip())
            self.end_reply()
            if names := ", ".join(sorted(name[:120] for name in self.unknown)[:8]):
                raise TakeError(f"the server sent no audio that this --agent reads, and instead: {names}")

    def _flush(self) -> None:
        if self._resampled:
            self._resampled.add(np.zeros(0, np.float32), last=True)
        self._resampled = None
