"""From a channel's stretches of speech to timed words.

Whisper proposes transcripts and wav2vec2 checks them against the sound. Where the two disagree, or speech is
left without a word, that part is heard again. A listening is a generator: it yields each clip that it wants
transcribed and is sent the answer, so that a GPU can take the clips of many channels at once.
"""

import math
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np

from gametime_align.edges import timed_words
from gametime_align.forced import Fit, LogProbabilities, Placed, fit, own_reading
from gametime_align.hesitations import find_hesitations, with_hesitations
from gametime_align.passages import STEP, Passage, passages_of
from gametime_align.settings import RATE
from gametime_align.speech import FRAME, FRAME_S, Speech, runs
from gametime_align.spelling import Said, readings_of, same_reading
from gametime_common.audio import Samples, resample
from gametime_common.words import Word

FULL_WINDOW_S = 30
# The encoder's time grows with the window. With less silence after the speech than this, Whisper repeats itself.
SHORTEST_WINDOW_S, WINDOW_SLACK_S = 8, 2
# A nat of Whisper's likelihood is worth this many of wav2vec2's, which is the more overconfident of the two.
WHISPER_WEIGHT = 5.0
# Mean misfit for each step of speech. A right transcript has about 0.05 if read out, and 0.4 in conversation.
DOUBTFUL_MISFIT = 0.6
# A transcript within this many nats of the best might as well be the true one.
CLOSE_CALL = 10.0
# At one step: wav2vec2's own letter is four times as likely as the transcript's.
WRONG_LETTER_MISFIT = 1.4
# Whisper's errors on a lone word change with its pitch and speed.
SLOWED_RATE = RATE * 115 // 100
# A short syllable: sound for this many steps, with letters in it, is speech that lacks a word.
BARE_STEPS, BARE_LETTERS = 10, 3
# No lone word lasts this long.
SENTENCE_FRAMES = 120
# In wav2vec2's nats: three misheard letters for a burst left without a word, and one in favour of the full window.
BARE_BURST_COST, FULL_WINDOW_TRUST = 20.0, 7.0


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    samples: Samples
    window_s: int


@dataclass(frozen=True, slots=True)
class Text:
    """`rare` holds, in lower case, the words that Whisper had to spell out from pieces."""

    text: str
    log_probability: float
    rare: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Transcript:
    words: tuple[Word, ...] = ()
    warnings: tuple[str, ...] = ()


T = TypeVar("T")
Listening = Generator[Clip, list[Text], T]
LetterModel = Callable[[Samples], LogProbabilities]


def listen(speech: Speech, letters: LetterModel, short_first: bool) -> Listening[Transcript]:
    words, warnings = [], []
    for passage in passages_of(speech):
        hearing = _Hearing(speech, passage, letters(passage.samples), short_first)
        best = yield from hearing.resolve()
        best = yield from hearing.reconsider_repeats(best)
        words += timed_words(hearing.all_words(best), passage, speech)
        warnings += hearing.warnings(best)
    return Transcript(tuple(words), tuple(warnings))


def _has_wrong_letter(candidate: Fit, word: Placed) -> bool:
    return bool(candidate.misfit[max(word.first - 2, 0) : word.last + 3].max() > WRONG_LETTER_MISFIT)


def _with_disputes(best: Fit, rivals: list[Fit], rare: frozenset[str]) -> Fit:
    """A word is unclear too where a rival transcript has another in its place.

    So is a rare one in which wav2vec2 hears another letter: Whisper coins "hepper" for a lone "pepper".
    """

    def disputed(word: Placed) -> bool:
        if word.said.letters in rare and _has_wrong_letter(best, word):
            return True
        places = ([w for w in rival.words if w.first <= word.last + 2 and w.last >= word.first - 2] for rival in rivals)
        return any(there and not any(same_reading(word.said, w.said) for w in there) for there in places)

    return replace(best, words=[replace(word, unclear=word.unclear or disputed(word)) for word in best.words])


@dataclass
class _Hearing:
    speech: Speech
    passage: Passage
    heard: LogProbabilities
    short_first: bool

    def resolve(self) -> Listening[Fit]:
        whole = slice(0, len(self.heard))
        if not any(stretch.sure for stretch in self.passage.stretches):
            return (yield from self._if_speech_at_all(whole))
        best = yield from self._transcribe(whole, self.short_first)
        if self.short_first and (self._bare(best) or self._doubtful(best)):
            again = yield from self._transcribe(whole, short=False)
            best = again if self._badness(again) < self._badness(best) + FULL_WINDOW_TRUST else best
        if self._bare(best) and len(utterances := self._utterances()) > 1:
            # Whisper writes a repeated sentence once, and its words then scatter over all the repeats.
            words = []
            for steps in utterances:
                words += (yield from self._transcribe(steps, self.short_first)).words
            best = min(best, self._refit(words), key=self._badness)
        best = yield from self._fill(best, self.short_first)
        for stretch in self._bare_stretches(best):
            # Whisper drops a word from a run more readily than one that it hears alone.
            best = yield from self._insert(best, self.passage.steps_of(stretch), self.short_first)
        return (yield from self._fill(best, short=False)) if self.short_first else best

    def reconsider_repeats(self, best: Fit) -> Listening[Fit]:
        """A word said over and over has no context, and one mishearing spoils every repeat.

        Where wav2vec2 disputes them all, the first is heard again, slowed down. Failing that, wav2vec2's own
        reading stands, if it is the same for each.
        """
        for letters, group in groupby(best.words, key=lambda word: word.said.letters):
            first, *others = run = list(group)
            if not others or not letters[2:] or first.said.text[0].isdigit():
                continue
            if not all(_has_wrong_letter(best, word) for word in run):
                continue
            steps = slice(max(first.first - 9, 0), min(first.last + 12, others[0].first - 2))
            slowed = resample(self._samples(steps), RATE, SLOWED_RATE)
            texts = yield Clip(slowed, SHORTEST_WINDOW_S if self.short_first else FULL_WINDOW_S)
            options = [pieces[0][0][0] for text in texts if len(pieces := readings_of(text.text)) == 1]
            best = min([best, *(self._reworded(best, run, said) for said in options)], key=self._badness)
            own = {own_reading(self.heard[self.passage.steps_of(self.passage.owner[word.first])]) for word in run}
            if self._doubtful(best) and len(own) == 1 and (reading := own.pop()).isalpha():
                best = min(best, self._reworded(best, run, Said(reading, reading)), key=self._badness)
        return best

    def _reworded(self, best: Fit, run: list[Placed], said: Said) -> Fit:
        span = range(run[0].first, run[-1].last + 1)
        bare = replace(said, text=said.text.rstrip(".,?!"))
        words = [replace(word, said=bare, unclear=True) if word.first in span else word for word in best.words]
        refitted = self._refit(words)
        if len(refitted.words) != len(words):
            return best
        placed = zip(refitted.words, words, strict=True)
        return replace(refitted, words=[replace(new, unclear=old.unclear) for new, old in placed])

    def _samples(self, steps: slice) -> Samples:
        return self.passage.samples[steps.start * STEP * FRAME : steps.stop * STEP * FRAME]

    def all_words(self, candidate: Fit) -> list[Placed]:
        return with_hesitations(
            candidate.words, find_hesitations(candidate.words, self.passage, self.heard, self.speech)
        )

    def _if_speech_at_all(self, whole: slice) -> Listening[Fit]:
        """Whisper invents words for noise, so here both models have to hear the same."""
        nothing = self._fit("", whole)
        if len(own_reading(self.heard)) < 2:
            return nothing
        best = yield from self._transcribe(whole, self.short_first)
        letters = sum(len(word.said.letters) for word in best.words)
        return best if letters > 1 and best.misfit.sum() < 2 * letters else nothing

    def _transcribe(self, steps: slice, short: bool) -> Listening[Fit]:
        """Whisper's best transcript for some steps, as judged by both models."""
        samples = self._samples(steps)
        window_s = max(math.ceil(len(samples) / RATE) + WINDOW_SLACK_S, SHORTEST_WINDOW_S)
        texts = yield Clip(samples, window_s if short else FULL_WINDOW_S)
        whole = steps.stop - steps.start == len(self.heard)
        fits = [self._fit(text.text, steps) for text in texts]
        costs = [
            each.cost + (self._bare_cost(each) if whole else 0) - WHISPER_WEIGHT * text.log_probability
            for each, text in zip(fits, texts, strict=True)
        ]
        rivals = [each for each, cost in zip(fits, costs, strict=True) if cost <= min(costs) + CLOSE_CALL]
        chosen = costs.index(min(costs))
        return _with_disputes(fits[chosen], rivals, texts[chosen].rare)

    def _fit(self, text: str, steps: slice) -> Fit:
        return fit(readings_of(text), self.heard[steps], self.passage.owner[steps] >= 0)

    def _refit(self, words: Iterable[Placed]) -> Fit:
        return fit([[(word.said,)] for word in words], self.heard, self.passage.owner >= 0)

    def _utterances(self) -> list[slice]:
        """Each sentence alone, and each run of lone words together."""
        long = [stretch.end - stretch.start > SENTENCE_FRAMES for stretch in self.passage.stretches]
        starts = [k for k in range(len(long)) if not k or long[k] or long[k - 1]]
        return [slice(self.passage.cuts[a], self.passage.cuts[b]) for a, b in pairwise([*starts, len(long)])]

    def _fill(self, best: Fit, short: bool) -> Listening[Fit]:
        for steps in self._bare(best):
            if steps != slice(0, len(self.heard)):
                best = yield from self._insert(best, steps, short)
        return best

    def _insert(self, best: Fit, steps: slice, short: bool) -> Listening[Fit]:
        found = yield from self._transcribe(steps, short)
        before = [word for word in best.words if word.first < steps.start]
        after = [word for word in best.words if word.first >= steps.stop]
        # Next to a word, a cough is heard as that word again.
        beside = {word.said.letters for word in (*before[-1:], *after[:1])}
        heard = [w for w in found.words if not (w.unclear and w.said.letters in beside)]
        merged = self._refit([*before, *heard, *after])
        # Whisper passed over these words once, and had no context for them the second time.
        doubted = {word.first for word in best.words if word.unclear} | set(range(steps.start, steps.stop))
        words = [replace(word, unclear=word.unclear or word.first in doubted) for word in merged.words]
        return min(best, replace(merged, words=words), key=self._badness)

    def _badness(self, candidate: Fit) -> float:
        return candidate.cost - candidate.drop_cost + self._bare_cost(candidate)

    def _bare_cost(self, candidate: Fit) -> float:
        return BARE_BURST_COST * max(
            len(self._bare_bursts(self.all_words(candidate))), len(self._bare_stretches(candidate))
        )

    @cached_property
    def _bursts(self) -> list[slice]:
        spans = (
            slice(*np.searchsorted(self.passage.frames, (start - 4, end + 6))) for start, end in self.speech.bursts
        )
        sure = np.isin(self.passage.owner, [k for k, stretch in enumerate(self.passage.stretches) if stretch.sure])
        return [span for span in spans if sure[span].any()]

    def _bare_bursts(self, words: list[Placed]) -> list[slice]:
        bare = [span for span in self._bursts if not any(w.first < span.stop and w.last >= span.start for w in words)]
        # In a list each burst is a word. In running speech, one in which wav2vec2 hears no letter is a cough.
        listed = 0 < len(words) <= len(self._bursts)
        return [span for span in bare if listed or own_reading(self.heard[span])]

    def _doubtful(self, candidate: Fit) -> bool:
        return bool(candidate.misfit.sum() > DOUBTFUL_MISFIT * np.count_nonzero(self.passage.owner >= 0))

    def _bare_stretches(self, candidate: Fit) -> list[int]:
        worded = {self.passage.owner[word.first] for word in self.all_words(candidate)}
        return [
            index
            for index, stretch in enumerate(self.passage.stretches)
            if index not in worded and (stretch.sure or len(own_reading(self.heard[self.passage.steps_of(index)])) > 1)
        ]

    def _bare(self, candidate: Fit) -> list[slice]:
        """Each run of steps between two words that holds speech."""
        owner, bare = self.passage.owner, self._bare_stretches(candidate)
        words, free, spoken = self.all_words(candidate), np.ones(len(owner), bool), np.isin(owner, bare)
        for span in self._bare_bursts(words):
            spoken[span] = owner[span] >= 0
        for word in words:
            free[max(word.first - 2, 0) : word.last + 3] = False
        found = []
        for start, stop in runs(free):
            wanted = spoken[start:stop].copy()
            for low, high in runs(owner[start:stop] >= 0):
                letters = own_reading(self.heard[start + low : start + high])
                wanted[low:high] |= high - low >= BARE_STEPS and len(letters) >= BARE_LETTERS
            if wanted.any():
                first, last = start + np.flatnonzero(wanted)[[0, -1]]
                low, high = self.passage.steps_of(owner[first]).start, self.passage.steps_of(owner[last]).stop
                found.append(slice(max(low, start), min(high, stop)))
        return found

    def warnings(self, best: Fit) -> list[str]:
        def span(steps: slice) -> str:
            start, end = self.passage.frames[[steps.start, steps.stop - 1]] * FRAME_S
            return f"{start:.1f} to {end:.1f} s"

        sure = [
            s for s in self._bare(best) if any(self.passage.stretches[k].sure for k in self.passage.owner[s] if k >= 0)
        ]
        found = [f"speech from {span(steps)} could not be transcribed" for steps in sure]
        if best.words and self._doubtful(best):
            found.append(f"the words from {span(slice(0, len(self.heard)))} are unclear and may be misheard")
        return found
