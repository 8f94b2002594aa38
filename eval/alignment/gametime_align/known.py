"""Placing a prompt's known words, which needs no Whisper."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from gametime_align.fitting import Fitter
from gametime_align.forced import Fit, fit
from gametime_align.spelling import readings_of

# The graph grows with the product of text and sound. Prompts have less than a tenth of this.
_MAX_STEPS = 15_000


def place_known(text: str, fitters: Sequence[Fitter]) -> list[Fit]:
    """A fit for each passage; none if the sound has other words, more words or fewer."""
    ends = list(accumulate((len(fitter.heard) for fitter in fitters), initial=0))
    if not text or not 0 < ends[-1] <= _MAX_STEPS:
        return []
    pieces, heard = readings_of(text), np.concatenate([fitter.heard for fitter in fitters])
    whole = fit(pieces, heard, np.concatenate([fitter.passage.owner >= 0 for fitter in fitters]))
    if whole.drop_cost or len(whole.words) < len(pieces):
        return []
    fits = []
    for fitter, (start, stop) in zip(fitters, pairwise(ends), strict=True):
        found = fitter.refit(word for word in whole.words if start <= word.first < stop)
        if found.drop_cost or fitter.bare(found) or fitter.doubtful(found) or _contradicted(found):
            return []
        fits.append(replace(found, words=[replace(word, unclear=False) for word in found.words]))
    return fits


def _contradicted(found: Fit) -> bool:
    """Two prompts may differ in one number, so a single word counts. wav2vec2 is no judge of the shortest."""
    return any(word.unclear and len(word.said.letters) > 2 for word in found.words)
