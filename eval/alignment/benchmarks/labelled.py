"""Recordings with labels of where the speech is, and how near an aligner's words come to the pauses in them."""

import numpy as np

from gametime.exchange.textgrids import SILENCES, open_textgrid
from gametime_align.settings import RATE
from gametime_common.files.layout import AUDIO_SUFFIXES
from gametime_common.files.media import read_audio

# A shorter silence is no pause.
PAUSE_S = 0.3


def read_labelled(folder):
    """For each recording: its two channels, and the spans of speech in each. A mono file is taken as the agent."""
    found = []
    for path in sorted(path for path in folder.rglob("[!.]*") if path.suffix.lower() in AUDIO_SUFFIXES):
        channels = [np.ascontiguousarray(channel) for channel in read_audio(path, RATE).T]
        spans = _spans(path, len(channels))
        if len(channels) == 1:
            channels, spans = [np.zeros_like(channels[0]), *channels], [[], *spans]
        found.append((tuple(channels), spans))
    if not found:
        raise SystemExit(f"{folder}: no recordings found.")
    return found


def _spans(audio, channels):
    if channels == 1 and (rttm := audio.with_suffix(".rttm")).exists():
        turns = (
            line.split() for line in rttm.read_text(encoding="utf-8-sig").splitlines() if line.startswith("SPEAKER")
        )
        return [[(float(turn[3]), float(turn[3]) + float(turn[4])) for turn in turns]]
    if channels > 2:
        raise SystemExit(f"{audio}: expected mono or stereo audio, found {channels} channels.")
    if not (path := audio.with_suffix(".TextGrid")).exists():
        print(f"{audio}: no .TextGrid of that name (or .rttm, for mono), so it counts for speed alone.")
        return [[] for _ in range(channels)]
    tiers = open_textgrid(path).tiers
    if len(tiers) < channels:
        raise SystemExit(f"{path}: expected a tier for each channel, the user's first.")
    return [
        [(start, end) for start, end, text in tier.intervals if text.strip() not in SILENCES]
        for tier in tiers[:channels]
    ]


def pause_errors(spans, words, length_s):
    """For each edge of a labelled pause, the seconds to the nearest word edge of the same kind."""
    runs = []
    for start_s, end_s in sorted(spans):
        if runs and start_s - runs[-1][1] < PAUSE_S:
            runs[-1][1] = max(runs[-1][1], end_s)
        else:
            runs.append([start_s, end_s])
    starts = [(run[0], [word.start_s for word in words]) for run in runs if run[0] > PAUSE_S]
    ends = [(run[1], [word.end_s for word in words]) for run in runs if run[1] < length_s - PAUSE_S]
    return [min((abs(at_s - true_s) for at_s in heard), default=np.inf) for true_s, heard in starts + ends]
