"""The default aligner: from two channels of audio to two transcripts.

Each prompt is heard once, and a long recording a few minutes at a time, so that memory does not grow with its length.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from gametime_align.hearing.chunks import chunks_of
from gametime_align.hearing.clips import CtcModel, Recogniser
from gametime_align.hearing.hypotheses import hear, place_known
from gametime_align.hearing.leak import without_leak
from gametime_align.hearing.segments import find_speech
from gametime_align.hearing.tempo import Heard, at_ordinary_tempo
from gametime_align.hearing.timeline import Timeline, timeline_of, without_offset
from gametime_align.settings import RATE
from gametime_align.timing.edges import marked_words, timed_words
from gametime_align.timing.warnings import Transcript, with_cut, with_warnings
from gametime_common.errors import InputError
from gametime_common.files.audio import Samples
from gametime_common.files.json import as_record
from gametime_common.system.cache import digest_of, recall, remember


@dataclass(frozen=True)
class Models:
    """`each` is a `map` that may work on several chunks at once."""

    whisper: Recogniser
    ctc: CtcModel
    each: Callable[..., Iterable[Any]] = map


def transcribe_channel(samples: Samples, models: Models, known: str = "", start_s: float = 0) -> Transcript:
    """One channel's way: segments, chunks, hypotheses, edges, warnings.

    `known` is what a prompt says. If the sound bears it out, it is only placed.
    """

    def listen(timeline: Timeline) -> Heard:
        speech = find_speech(timeline)
        chunks = chunks_of(speech)
        return Heard(speech, chunks, list(models.each(models.ctc, [chunk.samples for chunk in chunks])))

    heard = at_ordinary_tempo(timeline_of(samples, start_s), listen)
    hearings = (known and place_known(known, heard.chunks, heard.rows)) or list(
        models.each(lambda chunk, rows: hear(chunk, rows, models.whisper), heard.chunks, heard.rows)
    )
    words = timed_words([mark for hearing in hearings for mark in marked_words(hearing)], heard.speech)
    return with_warnings(words, hearings, heard.speech)


# A part is cut at the softest half second of its last minute.
LONGEST_PART, _SOUGHT, _BLOCK = 240 * RATE, 60 * RATE, RATE // 2


def parts_of(user: Samples, agent: Samples) -> Iterator[slice]:
    start = 0
    while len(agent) - start > LONGEST_PART:
        sought = slice(start + LONGEST_PART - _SOUGHT, start + LONGEST_PART)
        powers = [channel[sought].reshape(-1, _BLOCK).var(axis=1) for channel in (user, agent)]
        softest = int(np.argmin(sum(power / (power.max() or 1) for power in powers)))
        yield slice(start, start := sought.start + softest * _BLOCK + _BLOCK // 2)
    yield slice(start, None)


def joined(parts: Sequence[Transcript]) -> Transcript:
    return Transcript(
        tuple(word for part in parts for word in part.words),
        tuple(warning for part in parts for warning in part.warnings),
        next((part.language for part in parts if part.language), None),
        hidden_s=tuple(span for part in parts for span in part.hidden_s),
    )


class Aligner:
    """`identity` names the method and the very weights, so that a remembered prompt is never another model's."""

    def __init__(self, models: Models, identity: str, files_at_once: int) -> None:
        self.models, self._identity, self.files_at_once = models, identity, files_at_once
        self._prompt_locks: WeakValueDictionary[bytes, threading.Lock] = WeakValueDictionary()

    def transcribe(self, user: Samples, agent: Samples, prompt: str = "") -> tuple[Transcript, Transcript]:
        parts = list(parts_of(user, agent))
        known = prompt if len(parts) == 1 else ""
        users, agents = zip(*(self._part(user[at], agent[at], known, at.start / RATE) for at in parts), strict=True)
        return joined(users), with_cut(joined(agents), agent)

    def _part(self, user: Samples, agent: Samples, known: str, start_s: float) -> list[Transcript]:
        user, agent = without_offset(user), without_offset(agent)
        sides = (
            lambda: self._prompt(without_leak(user, agent), known, start_s),
            lambda: transcribe_channel(without_leak(agent, user), self.models, "", start_s),
        )
        return list(self.models.each(lambda side: side(), sides))

    def _prompt(self, samples: Samples, known: str, start_s: float) -> Transcript:
        # Every model hears the same prompt, followed by as much silence as its reply takes.
        samples = np.trim_zeros(samples, "b")
        key = digest_of(repr((self._identity, known, start_s)).encode() + samples.tobytes()).encode()
        with self._prompt_locks.setdefault(key, threading.Lock()):
            with suppress(InputError):
                return as_record(Transcript, recall("prompts", key), "the cache")
            transcript = transcribe_channel(samples, self.models, known, start_s)
            remember("prompts", key, asdict(transcript))
            return transcript
