"""Finding the "uh" and "um" that Whisper leaves out, and that would otherwise lengthen the word beside them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import ndimage, signal

from gametime_align.forced import LogProbabilities, Placed, own_reading
from gametime_align.passages import STEP, Passage
from gametime_align.speech import SURE_SPEECH, Speech
from gametime_align.spelling import Said, is_spelled

# A hesitation is one voiced swell of sound, longer than a syllable, between two dips in level.
DIP_DB = 8
SHORTEST_STEPS = 12
# Only in a stretch of running speech, or alone among such: a list's lone "A" or "M" sounds just the same.
MIN_RUNNING_WORDS, MIN_WORDS_PER_STRETCH = 4, 2
# A swell reaches this far below its peak, and this share of it is voiced.
SWELL_DB, MIN_VOICED_SHARE = 15, 0.8
# Dips are sought no deeper than 50 dB.
_FLOOR = 1e-5
# A neighbour's letters are kept this far from a hesitation's.
_CLEARANCE_STEPS = 2 * STEP


def find_hesitations(
    words: Sequence[Placed], passage: Passage, heard: LogProbabilities, speech: Speech
) -> list[Placed]:
    owners = [passage.owner[word.first] for word in words]
    if (
        is_spelled(" ".join(word.said.text for word in words))
        or len(words) < MIN_WORDS_PER_STRETCH * len(set(owners))
        or max(map(owners.count, owners), default=0) < MIN_RUNNING_WORDS
    ):
        return []
    power = ndimage.uniform_filter1d(speech.power[passage.frames] + speech.power[passage.frames + 1], STEP)
    level_db = 10 * np.log10(np.maximum(power, power.max() * _FLOOR))
    dips = [0, *signal.find_peaks(-level_db, prominence=DIP_DB)[0], len(level_db)]
    found = []
    for low, high in pairwise(dips):
        loud = low + np.flatnonzero(
            (level_db[low:high] > level_db[low:high].max() - SWELL_DB) & (passage.owner[low:high] >= 0)
        )
        voiced = loud[speech.voiced[passage.frames[loud]]]
        if (
            len(voiced) < max(SHORTEST_STEPS, MIN_VOICED_SHARE * len(loud))
            or passage.owner[loud[0]] != passage.owner[loud[-1]]
        ):
            continue
        first, last = int(loud[0]), int(loud[-1])
        # A breath on the microphone is as low and as long.
        if np.median(speech.probability[passage.frames[loud]]) < SURE_SPEECH:
            continue
        letters = own_reading(heard[first : last + 1]).replace(" ", "")
        # A neighbour's outermost letter may stray into it, but a word that is mostly there owns it.
        claimed = any(
            low <= (word.first + word.last) / 2 < high or word.first < low < high < word.last for word in words
        )
        if re.fullmatch("[aeiu]?[hm]?", letters) and not claimed:
            found.append(Placed(Said("um" if "m" in letters else "uh", letters), first + STEP, last - STEP))
    return found


def with_hesitations(words: Sequence[Placed], hesitations: Sequence[Placed]) -> list[Placed]:
    """Both in order, with the words' stray letters taken out of the hesitations."""
    merged = sorted([*words, *hesitations], key=lambda word: word.first + word.last)
    for index, (left, right) in enumerate(pairwise(list(merged))):
        if right in hesitations:
            merged[index] = replace(
                merged[index], last=max(min(left.last, right.first - _CLEARANCE_STEPS), merged[index].first)
            )
        elif left in hesitations:
            merged[index + 1] = replace(right, first=min(max(right.first, left.last + _CLEARANCE_STEPS), right.last))
    return merged
