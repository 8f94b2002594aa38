"""One channel's way through the aligner: segments, chunks, hypotheses, edges, warnings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from gametime_align.hearing.chunks import chunks_of
from gametime_align.hearing.clips import CtcModel, Recogniser
from gametime_align.hearing.hypotheses import hear, place_known
from gametime_align.hearing.segments import find_speech
from gametime_align.hearing.tempo import Heard, at_ordinary_tempo
from gametime_align.hearing.timeline import Timeline, timeline_of
from gametime_align.timing.edges import marked_words, timed_words
from gametime_align.timing.warnings import with_warnings
from gametime_align.transcripts import Transcript
from gametime_common.files.audio import Samples


@dataclass(frozen=True)
class Models:
    """`each` is a `map` that may work on several chunks at once."""

    whisper: Recogniser
    ctc: CtcModel
    each: Callable[..., Iterable[Any]] = map


def transcribe_channel(samples: Samples, models: Models, known: str = "", start_s: float = 0) -> Transcript:
    """`known` is what a prompt says. If the sound bears it out, it is only placed."""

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
