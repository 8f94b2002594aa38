"""Speech that is drawn out: it has long syllables and few letters, and loses none of them when it is sped up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

import numpy as np

from gametime_align.frames import FRAME_S, Mask, runs
from gametime_align.hearing.chunks import Chunk
from gametime_align.hearing.clips import BLANK, SPACE, LogProbabilities
from gametime_align.hearing.segments import Speech
from gametime_align.hearing.timeline import Timeline, sped_up

# The vowel of an ordinary word that stands alone, in frames; and the least and the greatest multiple that is undone.
SYLLABLE_FRAMES, MIN_SLOWNESS, MAX_SLOWNESS = 30, 2, 4
# Ordinary speech has twice as many, so a room's echo that blurs its syllables does not make it slow.
MAX_LETTERS_A_SECOND = 7
# Ordinary speech in noise may pass for slow, but it keeps a far smaller share of its letters.
KEPT_LETTERS = 2 / 3
# A word's hiss may lie this far beyond its segment, and further as the word is slower.
_MARGIN_FRAMES = 40


@dataclass(frozen=True, eq=False)
class Heard:
    """A channel's chunks, and the CTC model's rows for each."""

    speech: Speech
    chunks: Sequence[Chunk]
    rows: Sequence[LogProbabilities]

    def lettered(self) -> Mask:
        found = np.zeros_like(self.speech.vowel)
        for chunk, rows in zip(self.chunks, self.rows, strict=True):
            best = rows.argmax(axis=1)
            found[chunk.frames] = (np.diff(best, prepend=BLANK) != 0) & (best > SPACE)
        return found

    def letters_between(self, start_s: float, end_s: float) -> int:
        times_s = map(self.speech.timeline.time_s, np.flatnonzero(self.lettered()).tolist())
        return sum(start_s <= time_s <= end_s for time_s in times_s)


def at_ordinary_tempo(timeline: Timeline, listen: Callable[[Timeline], Heard]) -> Heard:
    recorded = listen(timeline)
    if not (spans := list(_drawn_out_spans(recorded))):
        return recorded
    faster, kept = listen(sped_up(timeline, spans)), []
    for span in spans:
        times_s = timeline.time_s(span[0]), timeline.time_s(span[1])
        if faster.letters_between(*times_s) >= KEPT_LETTERS * recorded.letters_between(*times_s):
            kept.append(span)
    if kept == spans:
        return faster
    return listen(sped_up(timeline, kept)) if kept else recorded


def _drawn_out_spans(heard: Heard) -> Iterator[tuple[int, int, float]]:
    """The first frame and the end of each, and how many times as slow it is as ordinary speech."""
    speech, lettered = heard.speech, heard.lettered()
    syllable = speech.strong & ~speech.dip & ~speech.noise

    def has_few_letters(index: int) -> bool:
        start, stop = speech.segments[index]
        return bool(lettered[start:stop].sum() < MAX_LETTERS_A_SECOND * (stop - start + _MARGIN_FRAMES) * FRAME_S)

    for sparse, group in groupby(range(len(speech.segments)), has_few_letters):
        indices = list(group)
        segments = speech.segments[indices[0] : indices[-1] + 1]
        longest = [max((b - a for a, b in runs(syllable[start:stop])), default=0) for start, stop in segments]
        slow = [frames / SYLLABLE_FRAMES for frames in longest if frames >= MIN_SLOWNESS * SYLLABLE_FRAMES]
        # One long "um" among ordinary words is no slow speech.
        if sparse and slow and 4 * len(slow) >= len(segments):
            before = speech.segments[indices[0] - 1][1] if indices[0] else 0
            after = next((start for start, _ in speech.segments[indices[-1] + 1 :]), len(syllable))
            first, end = segments[0][0], segments[-1][1]
            slowness = min(median(slow), MAX_SLOWNESS)
            margin = round(_MARGIN_FRAMES * slowness)
            # With no other speech on a side, all the room there is the span's.
            low, high = (before + first) // 2 if before else 0, (end + after) // 2 if after < len(syllable) else after
            yield max(first - margin, low), min(end + margin, high), slowness
