"""From a channel's stretches of speech to timed words.

Whisper proposes transcripts and wav2vec2 checks them against the sound. Where the two disagree, or speech is
left without a word, that part is heard again.
"""

import math
from dataclasses import replace
from itertools import pairwise

from gametime_align.clips import (
    FULL_WINDOW_S,
    SHORTEST_WINDOW_S,
    WINDOW_SLACK_S,
    Clip,
    LetterModel,
    Listening,
    Transcript,
)
from gametime_align.disputes import with_disputes
from gametime_align.edges import timed_words
from gametime_align.fitting import Fitter
from gametime_align.forced import Fit, own_reading
from gametime_align.passages import passages_of
from gametime_align.repeats import reconsider_repeats
from gametime_align.settings import RATE
from gametime_align.speech import Speech

# A nat of Whisper's likelihood is worth this many of wav2vec2's, which is the more overconfident of the two.
WHISPER_WEIGHT = 5.0
# A transcript within this many nats of the best might as well be the true one.
CLOSE_CALL = 10.0
# No lone word lasts this long.
SENTENCE_FRAMES = 120
# In wav2vec2's nats: one misheard letter in favour of the full window.
FULL_WINDOW_TRUST = 7.0
# Sound that may be noise is a word only with so many letters, and so little misfit for each.
MIN_FAINT_LETTERS, MAX_FAINT_MISFIT = 2, 2


def listen(speech: Speech, letters: LetterModel, short_first: bool) -> Listening[Transcript]:
    words, warnings = [], []
    for passage in passages_of(speech):
        fitter = Fitter(speech, passage, letters(passage.samples))
        best = yield from _resolve(fitter, short_first)
        best = yield from reconsider_repeats(fitter, best, short_first)
        words += timed_words(fitter.all_words(best), passage, speech)
        warnings += fitter.warnings(best)
    return Transcript(tuple(words), tuple(warnings))


def _resolve(fitter: Fitter, short_first: bool) -> Listening[Fit]:
    whole = fitter.whole
    if not any(stretch.sure for stretch in fitter.passage.stretches):
        return (yield from _if_speech_at_all(fitter, short_first))
    best = yield from _transcribe(fitter, whole, short_first)
    if short_first and (fitter.bare(best) or fitter.doubtful(best)):
        again = yield from _transcribe(fitter, whole, short=False)
        best = again if fitter.badness(again) < fitter.badness(best) + FULL_WINDOW_TRUST else best
    if fitter.bare(best) and len(utterances := _utterances(fitter)) > 1:
        # Whisper writes a repeated sentence once, and its words then scatter over all the repeats.
        words = []
        for steps in utterances:
            words += (yield from _transcribe(fitter, steps, short_first)).words
        best = min(best, fitter.refit(words), key=fitter.badness)
    if fitter.bare(best):
        # A misheard word leaves part of its own sound bare, and a word put there would hide that it is a repeat.
        best = yield from reconsider_repeats(fitter, best, short_first)
    best = yield from _fill(fitter, best, short_first)
    for stretch in fitter.bare_stretches(best):
        # Whisper drops a word from a run more readily than one that it hears alone.
        best = yield from _insert(fitter, best, fitter.passage.steps_of(stretch), short_first)
    return (yield from _fill(fitter, best, short=False)) if short_first else best


def _if_speech_at_all(fitter: Fitter, short_first: bool) -> Listening[Fit]:
    """Whisper invents words for noise, so here both models have to hear the same."""
    nothing = fitter.fitted("", fitter.whole)
    if len(own_reading(fitter.heard)) < MIN_FAINT_LETTERS:
        return nothing
    best = yield from _transcribe(fitter, fitter.whole, short_first)
    letters = sum(len(word.said.letters) for word in best.words)
    return best if letters >= MIN_FAINT_LETTERS and best.misfit.sum() < MAX_FAINT_MISFIT * letters else nothing


def _transcribe(fitter: Fitter, steps: slice, short: bool) -> Listening[Fit]:
    """Whisper's best transcript for some steps, as judged by both models."""
    samples = fitter.samples(steps)
    window_s = max(math.ceil(len(samples) / RATE) + WINDOW_SLACK_S, SHORTEST_WINDOW_S)
    texts = yield Clip(samples, window_s if short else FULL_WINDOW_S)
    whole = steps.stop - steps.start == len(fitter.heard)
    fits = [fitter.fitted(text.text, steps) for text in texts]
    costs = [
        each.cost + (fitter.bare_cost(each) if whole else 0) - WHISPER_WEIGHT * text.log_probability
        for each, text in zip(fits, texts, strict=True)
    ]
    rivals = [each for each, cost in zip(fits, costs, strict=True) if cost <= min(costs) + CLOSE_CALL]
    chosen = costs.index(min(costs))
    return with_disputes(fits[chosen], rivals, texts[chosen].rare)


def _utterances(fitter: Fitter) -> list[slice]:
    """Each sentence alone, and each run of lone words together."""
    long = [stretch.end - stretch.start > SENTENCE_FRAMES for stretch in fitter.passage.stretches]
    starts = [k for k in range(len(long)) if not k or long[k] or long[k - 1]]
    return [slice(fitter.passage.cuts[a], fitter.passage.cuts[b]) for a, b in pairwise([*starts, len(long)])]


def _fill(fitter: Fitter, best: Fit, short: bool) -> Listening[Fit]:
    for steps in fitter.bare(best):
        if steps != fitter.whole:
            best = yield from _insert(fitter, best, steps, short)
    return best


def _insert(fitter: Fitter, best: Fit, steps: slice, short: bool) -> Listening[Fit]:
    found = yield from _transcribe(fitter, steps, short)
    before = [word for word in best.words if word.first < steps.start]
    after = [word for word in best.words if word.first >= steps.stop]
    # Next to a word, a cough is heard as that word again.
    beside = {word.said.letters for word in (*before[-1:], *after[:1])}
    heard = [w for w in found.words if not (w.unclear and w.said.letters in beside)]
    merged = fitter.refit([*before, *heard, *after])
    # Whisper passed over these words once, and had no context for them the second time.
    doubted = {word.first for word in best.words if word.unclear} | set(range(steps.start, steps.stop))
    words = [replace(word, unclear=word.unclear or word.first in doubted) for word in merged.words]
    return min(best, replace(merged, words=words), key=fitter.badness)
