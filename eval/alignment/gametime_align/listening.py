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
    Text,
    Transcript,
)
from gametime_align.disputes import with_disputes, with_own_readings
from gametime_align.edges import timed_words
from gametime_align.fitting import SENTENCE_FRAMES, Fitter
from gametime_align.forced import Fit, own_reading
from gametime_align.known import place_known
from gametime_align.passages import passages_of
from gametime_align.repeats import reconsider_repeats
from gametime_align.settings import RATE
from gametime_align.speech import Speech
from gametime_align.spelling import has_amount, is_spelled

# A nat of Whisper's likelihood is worth this many of wav2vec2's, which is the more overconfident of the two.
WHISPER_WEIGHT = 5.0
# A transcript within this many nats of the best might as well be the true one.
CLOSE_CALL = 10.0
# Of Whisper's nats: a spelling that is a seventh as likely as the first is a rival to it.
CLOSE_SPELLING = 2.0
# In wav2vec2's nats: figures stay only if the words for them fit this much worse.
IN_WORDS_TRUST = 7.0
# In wav2vec2's nats: one misheard letter in favour of the full window.
FULL_WINDOW_TRUST = 7.0
# Misfit for each step of speech, above which a search may find a better transcript.
SEARCH_MISFIT = 0.2
# Sound that may be noise is a word only with so many letters, and so little misfit for each.
MIN_FAINT_LETTERS, MAX_FAINT_MISFIT = 2, 2


def listen(speech: Speech, letters: LetterModel, short_first: bool, known: str = "") -> Listening[Transcript]:
    """`known` is what a prompt says. If the sound bears it out, it is only placed."""
    fitters = [Fitter(speech, passage, letters(passage.samples)) for passage in passages_of(speech)]
    fits = place_known(known, fitters)
    if not fits:
        for fitter in fitters:
            best = yield from _resolve(fitter, short_first)
            fits.append((yield from reconsider_repeats(fitter, best, short_first)))
    marked, warnings = [], []
    for fitter, best in zip(fitters, fits, strict=True):
        marked.append((fitter.passage, with_own_readings(fitter.all_words(best), fitter.heard), fitter.is_drawn_out))
        warnings += fitter.warnings(best)
    languages = (fitter.language(best) for fitter, best in zip(fitters, fits, strict=True) if best.words)
    return Transcript(tuple(timed_words(marked, speech)), tuple(warnings), next(filter(None, languages), None))


def _resolve(fitter: Fitter, short_first: bool) -> Listening[Fit]:
    whole = fitter.whole
    if not any(stretch.sure for stretch in fitter.passage.stretches):
        return (yield from _if_speech_at_all(fitter, short_first))
    # Whisper mishears three times as many spellings in a short window.
    if short_first and not is_spelled(own_reading(fitter.heard).replace("o k", "okay")):
        best = yield from _cheaply(fitter)
    else:
        best = yield from _transcribe(fitter, whole, short=False)
    if fitter.language(best):
        return best
    if has_amount(fitter.said_of_whole[-1][0].text) or any(
        word.unclear and word.said.text[0].isdigit() for word in best.words if fitter.is_running_speech
    ):
        again = yield from _transcribe(fitter, whole, short=False, in_words=True)
        best = again if fitter.badness(again) < fitter.badness(best) + IN_WORDS_TRUST else best
    return (yield from _complete(fitter, best, short_first))


def _cheaply(fitter: Fitter) -> Listening[Fit]:
    """With no search, then with one, then in the full window: each only if wav2vec2 is not content with the last."""
    best = yield from _transcribe(fitter, fitter.whole, short=True, searched=not fitter.is_running_speech)
    # The words of an amount are bare until it is heard again, in words.
    bare = fitter.bare(best) and not has_amount(fitter.said_of_whole[0][0].text)
    spelled = is_spelled(_text_of(best))
    poor = spelled or bare or fitter.doubtful(best)
    if not poor and (fitter.disputed(best) or fitter.doubtful(best, SEARCH_MISFIT)):
        best = yield from _transcribe(fitter, fitter.whole, short=True)
    if not poor and not fitter.language(best):
        return best
    again = yield from _transcribe(fitter, fitter.whole, short=False)
    if spelled and is_spelled(_text_of(again)):
        return min(again, best, key=lambda each: len(fitter.bare_stretches(each)))
    return again if fitter.badness(again) < fitter.badness(best) + FULL_WINDOW_TRUST else best


def _text_of(candidate: Fit) -> str:
    return " ".join(word.said.text for word in candidate.words)


def _complete(fitter: Fitter, best: Fit, short_first: bool) -> Listening[Fit]:
    """Hears again, in ever smaller parts, the speech that has no word."""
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
    # Whisper drops a word from a run more readily than one that it hears alone.
    for short in dict.fromkeys((short_first, False)):
        for stretch in fitter.bare_stretches(best):
            if short or fitter.passage.stretches[stretch].sure:
                best = yield from _insert(fitter, best, fitter.passage.steps_of(stretch), short)
    # A lone word that leaves much of its sound bare may be a scrap of the true one, such as its first letter.
    for stretch in fitter.partly_bare_lone_words(best):
        best = yield from _insert(fitter, best, fitter.passage.steps_of(stretch), short_first)
    return best


def _if_speech_at_all(fitter: Fitter, short_first: bool) -> Listening[Fit]:
    """Whisper invents words for noise, so here both models have to hear the same."""
    nothing = fitter.fitted("", fitter.whole)
    if len(own_reading(fitter.heard)) < MIN_FAINT_LETTERS:
        return nothing
    best = yield from _transcribe(fitter, fitter.whole, short_first)
    return best if _both_hear(best) else nothing


def _both_hear(candidate: Fit) -> bool:
    letters = sum(len(word.said.letters) for word in candidate.words)
    return letters >= MIN_FAINT_LETTERS and bool(candidate.misfit.sum() < MAX_FAINT_MISFIT * letters)


def _transcribe(
    fitter: Fitter, steps: slice, short: bool, searched: bool = True, in_words: bool = False
) -> Listening[Fit]:
    """Whisper's best transcript for some steps, as judged by both models."""
    samples = fitter.samples(steps)
    window_s = max(math.ceil(len(samples) / RATE) + WINDOW_SLACK_S, SHORTEST_WINDOW_S)
    clip = Clip(samples, window_s if short else FULL_WINDOW_S, searched, in_words)
    if (key := (steps.start, steps.stop, clip.kind)) not in fitter.proposed:
        fitter.proposed[key] = yield clip
    texts = fitter.proposed[key]
    spellings = [text for text in texts if is_spelled(text.text)]
    if not short and 2 * len(spellings) > len(texts):
        return _spelling(fitter, steps, spellings)
    whole = steps.stop - steps.start == len(fitter.heard)
    fits = [fitter.fitted(text.text, steps) for text in texts]
    costs = [
        each.cost + (fitter.bare_cost(each) if whole else 0) - WHISPER_WEIGHT * text.log_probability
        for each, text in zip(fits, texts, strict=True)
    ]
    rivals = [each for each, cost in zip(fits, costs, strict=True) if cost <= min(costs) + CLOSE_CALL]
    chosen = costs.index(min(costs))
    return with_disputes(fits[chosen], rivals, texts[chosen].rare)


def _spelling(fitter: Fitter, steps: slice, texts: list[Text]) -> Fit:
    """wav2vec2 often hears no letter where a vowel is named, so its liking for fewer letters must not choose."""
    fits = [fitter.fitted(text.text, steps) for text in texts]
    lacking = [len(fitter.bare_stretches(each)) if steps == fitter.whole else 0 for each in fits]
    chosen = lacking.index(min(lacking))
    close = [
        each
        for each, text in zip(fits, texts, strict=True)
        if text.log_probability >= texts[chosen].log_probability - CLOSE_SPELLING
    ]
    # A letter that it does hear counts: Whisper writes a doubled one once.
    fuller = [each for each in close if len(each.words) > len(fits[chosen].words) and each.cost < fits[chosen].cost]
    return with_disputes(min(fuller, key=lambda each: each.cost, default=fits[chosen]), close, texts[chosen].rare)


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
    """What Whisper hears in these steps alone takes the place of any words in them, if it fits better."""
    found = yield from _transcribe(fitter, steps, short)
    owners = fitter.passage.owner[steps]
    if not any(fitter.passage.stretches[owner].sure for owner in set(owners[owners >= 0])) and not _both_hear(found):
        return best
    before = [word for word in best.words if word.first < steps.start]
    after = [word for word in best.words if word.first >= steps.stop]
    # Next to a word, a cough is heard as that word again.
    beside = {word.said.letters for word in (*before[-1:], *after[:1])}
    # Whisper passed over these words once, and had no context for them the second time.
    heard = [replace(w, unclear=True) for w in found.words if not (w.unclear and w.said.letters in beside)]
    return min(best, fitter.refit([*before, *heard, *after]), key=fitter.badness)
