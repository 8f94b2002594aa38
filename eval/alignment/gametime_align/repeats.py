"""Hearing a repeated word again."""

from dataclasses import replace
from itertools import groupby

from gametime_align.clips import FULL_WINDOW_S, SHORTEST_WINDOW_S, Clip, Listening
from gametime_align.disputes import has_wrong_letter
from gametime_align.fitting import Fitter
from gametime_align.forced import SLACK_STEPS, Fit, Placed, own_reading
from gametime_align.settings import RATE
from gametime_align.spelling import Said, readings_of
from gametime_common.audio import resample

# Whisper's errors on a lone word change with its pitch and speed.
SLOWED_RATE = RATE * 115 // 100
# The sound around a word's letters that is heard with it.
STEPS_BEFORE, STEPS_AFTER = 9, 12
# wav2vec2 is no judge of shorter words.
MIN_LETTERS = 3


def reconsider_repeats(fitter: Fitter, best: Fit, short_first: bool) -> Listening[Fit]:
    """A word said over and over has no context, and one mishearing spoils every repeat.

    Where wav2vec2 disputes them all, the first is heard again, slowed down. Failing that, wav2vec2's own
    reading stands, if it is the same for each.
    """
    for letters, group in groupby(best.words, key=lambda word: word.said.letters):
        first, *others = run = list(group)
        if not others or len(letters) < MIN_LETTERS or first.said.text[0].isdigit():
            continue
        if not all(has_wrong_letter(best, word) for word in run):
            continue
        steps = slice(max(first.first - STEPS_BEFORE, 0), min(first.last + STEPS_AFTER, others[0].first - SLACK_STEPS))
        slowed = resample(fitter.samples(steps), RATE, SLOWED_RATE)
        texts = yield Clip(slowed, SHORTEST_WINDOW_S if short_first else FULL_WINDOW_S)
        options = [pieces[0][0][0] for text in texts if len(pieces := readings_of(text.text)) == 1]
        best = min([best, *(_reworded(fitter, best, run, said) for said in options)], key=fitter.badness)
        own = {own_reading(fitter.heard[fitter.passage.steps_of(fitter.passage.owner[word.first])]) for word in run}
        if fitter.doubtful(best) and len(own) == 1 and (reading := own.pop()).isalpha():
            best = min(best, _reworded(fitter, best, run, Said(reading, reading)), key=fitter.badness)
    return best


def _reworded(fitter: Fitter, best: Fit, run: list[Placed], said: Said) -> Fit:
    span = range(run[0].first, run[-1].last + 1)
    bare = replace(said, text=said.bare)
    words = [replace(word, said=bare, unclear=True) if word.first in span else word for word in best.words]
    refitted = fitter.refit(words)
    return refitted if len(refitted.words) == len(words) else best
