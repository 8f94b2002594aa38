"""One channel's words, with warnings where they cannot be trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gametime_align.frames import FRAME, PAUSE_FRAMES, below, runs
from gametime_align.hearing.hypotheses import BARE_ROWS, Hearing
from gametime_align.hearing.segments import Speech
from gametime_align.hearing.spoken_forms import phones_of
from gametime_align.settings import RATE
from gametime_common.files.audio import Samples
from gametime_common.words import Word


@dataclass(frozen=True)
class Transcript:
    """The fields are those of `Alignment`."""

    words: tuple[Word, ...] = ()
    warnings: tuple[str, ...] = ()
    language: str | None = None
    cut_off: bool = False
    hidden_s: tuple[tuple[float, float], ...] = ()


# Whisper's probability of English. Between the two, speech is foreign if it is lower than the CTC model's misfit.
SURELY_FOREIGN, SURELY_ENGLISH = 0.05, 0.8
# Fewer letters than this show neither a language nor babble.
MIN_LETTERS = 10
# Whisper's log probability for each word. Speech that makes sense has about -0.3.
BABBLE_LOG_PROBABILITY, MIN_BABBLE_WORDS = -0.7, 6
# A word is cut off if the recording's last 30 ms are within this of its peak, and it ends so near the end.
CUT_DB, CUT_S = 25, 0.15
# Lone words that keep a beat are cut off if the recording ends before the next is due, and within this.
_MAX_BEAT_PAUSE_S = 0.5


def with_warnings(words: Sequence[Word], hearings: Sequence[Hearing], speech: Speech) -> Transcript:
    if language := _language_of(hearings):
        warning = f"the speech seems not to be English (language code {language!r}), so its words may be a translation"
        return Transcript(tuple(words), (warning,), language)

    def span_s(first: int, end: int) -> tuple[float, float]:
        return speech.timeline.time_s(first), speech.timeline.time_s(end)

    missed = [span_s(*frames) for frames in _missed(words, hearings, speech)]
    babble = [span_s(*each.chunk.frames[[0, -1]]) for each in hearings if _is_babble(each)]
    noise = [span_s(*frames) for frames in _noise_among_words(hearings, speech)]
    warnings = (
        *(f"speech from {start_s:.1f} to {end_s:.1f} s could not be transcribed" for start_s, end_s in missed),
        *(f"the speech from {start_s:.1f} to {end_s:.1f} s may be babble" for start_s, end_s in babble),
        *(f"loud noise from {start_s:.1f} to {end_s:.1f} s may hide words" for start_s, end_s in noise),
    )
    return Transcript(tuple(words), warnings, hidden_s=tuple(sorted([*missed, *noise])))


def _missed(words: Sequence[Word], hearings: Sequence[Hearing], speech: Speech) -> Iterator[tuple[int, int]]:
    """The frames that no text explained, where a syllable still has no word of Whisper's once the edges are set."""
    placed = (word for hearing in hearings for word in hearing.words)
    written = [word for word, source in zip(words, placed, strict=True) if not source.inserted]

    def has_no_word(frame: int) -> bool:
        return not any(word.start_s <= speech.timeline.time_s(frame) <= word.end_s for word in written)

    for frames in (hearing.chunk.frames[rows] for hearing in hearings for rows in hearing.missed):
        if sum(map(has_no_word, frames[speech.strong[frames]])) >= BARE_ROWS:
            yield frames[0], frames[-1]


def _noise_among_words(hearings: Sequence[Hearing], speech: Speech) -> list[tuple[int, int]]:
    spoken = np.zeros_like(speech.noise)
    for hearing in hearings:
        frames = hearing.chunk.frames
        for word in hearing.words:
            spoken[max(frames[word.first] - PAUSE_FRAMES, 0) : frames[word.last] + PAUSE_FRAMES] = True
    return [(start, stop) for start, stop in runs(speech.noise, PAUSE_FRAMES) if spoken[start:stop].any()]


def _language_of(hearings: Sequence[Hearing]) -> str | None:
    for hearing in hearings:
        if hearing.beams and hearing.words and hearing.letters >= MIN_LETTERS and not _is_one_word(hearing):
            misfit = 1 if _is_babble(hearing) else hearing.misfit
            if hearing.beams.english < np.clip(misfit, SURELY_FOREIGN, SURELY_ENGLISH):
                return hearing.beams.other
    return None


def _is_one_word(hearing: Hearing) -> bool:
    """A word that is said again and again belongs to no language."""
    counts = Counter(word.said.bare.lower() for word in hearing.words)
    return max(counts.values()) > max(counts.total() / 2, 2)


def _is_babble(hearing: Hearing) -> bool:
    words = [word for word in hearing.words if not word.said.is_letter]
    return (
        hearing.beams is not None
        and len(words) >= MIN_BABBLE_WORDS
        and hearing.beams.texts[0][1] < BABBLE_LOG_PROBABILITY * len(hearing.words)
        and sum(word.unclear or not phones_of(word.said.pronounced) for word in words) >= len(words) / 3
    )


def with_cut(transcript: Transcript, samples: Samples) -> Transcript:
    """With a warning, if the recording ends in mid-speech."""
    words, length_s = transcript.words, len(samples) / RATE
    if not words or not (_ends_in_a_word(words[-1], samples) or _ends_between_beats(transcript, length_s)):
        return transcript
    warning = f"the recording ends at {length_s:.1f} s in mid-speech, so the reply may be cut off"
    return replace(transcript, warnings=(*transcript.warnings, warning), cut_off=True)


def _ends_in_a_word(word: Word, samples: Samples) -> bool:
    """A word that is cut in a stop's closure ends softly, but is unclear."""
    last = samples[-min(len(samples) // FRAME, 50) * FRAME :].reshape(-1, FRAME).var(axis=1)
    loud = bool(last[-3:].mean() > last.max() * below(CUT_DB))
    return len(samples) / RATE - word.end_s < CUT_S and (loud or word.unclear)


def _ends_between_beats(transcript: Transcript, length_s: float) -> bool:
    last = transcript.words[-3:]
    pauses = [right.start_s - left.end_s for left, right in pairwise(last)]
    return len(last) == 3 and length_s - last[-1].end_s < min(*pauses, _MAX_BEAT_PAUSE_S)
