"""How well a transcript accounts for a passage's sound, and which speech it leaves without a word."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gametime_align.clips import Text
from gametime_align.forced import Fit, LogProbabilities, Placed, fit, own_reading
from gametime_align.hesitations import find_hesitations, with_hesitations
from gametime_align.passages import MARK_AFTER_FRAMES, MARK_BEFORE_FRAMES, STEP, Passage
from gametime_align.speech import FRAME, FRAME_S, Speech, runs
from gametime_align.spelling import is_spelled, readings_of
from gametime_common.audio import Samples

# Mean misfit for each step of speech. A right transcript has about 0.05 if read out, and 0.4 in conversation.
DOUBTFUL_MISFIT = 0.6
# A short syllable: sound for this many steps, with letters in it, is speech that lacks a word.
BARE_STEPS, BARE_LETTERS = 10, 3
# In wav2vec2's nats: three misheard letters for a burst left without a word.
BARE_BURST_COST = 20.0
# Clear speech, even in conversation, has about one unclear word in ten.
DISPUTED_SHARE, MIN_DISPUTED_WORDS = 0.3, 2
# Ordinary speech has three times as many.
DRAWN_OUT_LETTERS_A_SECOND = 4
# Whisper's likelihood for each word. Speech that makes sense has about -0.3.
BABBLE_LOG_PROBABILITY, MIN_BABBLE_WORDS = -0.75, 8
# No lone word lasts this long, and so many of them are a list.
SENTENCE_FRAMES, MIN_LIST_WORDS = 120, 3


@dataclass
class Fitter:
    """A passage, with the letters that wav2vec2 heard in it."""

    speech: Speech
    passage: Passage
    heard: LogProbabilities
    # What Whisper has said of each span and kind of clip, so that nothing is heard twice.
    proposed: dict[tuple[int, int, tuple[int, bool, bool]], list[Text]] = field(default_factory=dict)

    @property
    def whole(self) -> slice:
        return slice(0, len(self.heard))

    def samples(self, steps: slice) -> Samples:
        return self.passage.samples[steps.start * STEP * FRAME : steps.stop * STEP * FRAME]

    def all_words(self, candidate: Fit) -> list[Placed]:
        return with_hesitations(
            candidate.words, find_hesitations(candidate.words, self.passage, self.heard, self.speech)
        )

    def fitted(self, text: str, steps: slice) -> Fit:
        return fit(readings_of(text), self.heard[steps], self.passage.owner[steps] >= 0, self.is_drawn_out)

    def refit(self, words: Iterable[Placed]) -> Fit:
        """Each word keeps its doubts."""
        copies = [replace(word, said=replace(word.said)) for word in words]
        before = {id(word.said): word for word in copies}
        found = fit(
            [[(word.said,)] for word in before.values()], self.heard, self.passage.owner >= 0, self.is_drawn_out
        )
        return replace(found, words=[replace(before[id(w.said)], first=w.first, last=w.last) for w in found.words])

    def badness(self, candidate: Fit) -> float:
        return candidate.cost - candidate.drop_cost + self.bare_cost(candidate)

    def bare_cost(self, candidate: Fit) -> float:
        return BARE_BURST_COST * max(
            len(self._bare_bursts(self.all_words(candidate))), len(self.bare_stretches(candidate))
        )

    @cached_property
    def _bursts(self) -> list[slice]:
        spans = (
            slice(*np.searchsorted(self.passage.frames, (start - MARK_BEFORE_FRAMES, end + MARK_AFTER_FRAMES)))
            for start, end in self.speech.bursts
        )
        sure = np.isin(self.passage.owner, [k for k, stretch in enumerate(self.passage.stretches) if stretch.sure])
        return [span for span in spans if sure[span].any()]

    def _bare_bursts(self, words: list[Placed]) -> list[slice]:
        # A drawn-out word or a spelled W is several bursts, and wav2vec2 places a vowel's name poorly.
        if self.is_drawn_out or is_spelled(" ".join(word.said.text for word in words)):
            return []
        bare = [span for span in self._bursts if not any(w.first < span.stop and w.last >= span.start for w in words)]
        # In a list each burst is a word. In running speech, one in which wav2vec2 hears no letter is a cough.
        listed = 0 < len(words) <= len(self._bursts)
        return [span for span in bare if listed or own_reading(self.heard[span])]

    def doubtful(self, candidate: Fit, limit: float = DOUBTFUL_MISFIT) -> bool:
        return bool(candidate.misfit.sum() > limit * np.count_nonzero(self.passage.owner >= 0))

    def disputed(self, candidate: Fit) -> bool:
        """Whether so many words are unclear that the speech may be babble, or not English."""
        unclear = sum(word.unclear for word in candidate.words)
        return unclear >= max(DISPUTED_SHARE * len(candidate.words), MIN_DISPUTED_WORDS)

    @cached_property
    def is_drawn_out(self) -> bool:
        lengths = [stretch.end - stretch.start for stretch in self.passage.stretches]
        letters = len(own_reading(self.heard).replace(" ", ""))
        return max(lengths) > SENTENCE_FRAMES and 0 < letters < DRAWN_OUT_LETTERS_A_SECOND * sum(lengths) * FRAME_S

    @property
    def is_running_speech(self) -> bool:
        """As against lone words, which Whisper hears without context."""
        lengths = [stretch.end - stretch.start for stretch in self.passage.stretches]
        return sum(length <= SENTENCE_FRAMES for length in lengths) < MIN_LIST_WORDS and max(lengths) > SENTENCE_FRAMES

    @property
    def said_of_whole(self) -> list[list[Text]]:
        return [texts for (start, stop, _), texts in self.proposed.items() if slice(start, stop) == self.whole]

    def language(self, candidate: Fit) -> str | None:
        """Another language than English, as last heard: what a short window suggests is checked in the full one.

        Whisper is seldom sure of a few words. Any of its guesses then counts if wav2vec2, which knows only English,
        disputes most of them. An accented spelling can do the same, so letters do not count.
        """
        latest_first = [texts[0] for texts in reversed(self.said_of_whole)]
        disputed = sum(word.unclear and not word.said.is_letter for word in candidate.words)
        if disputed >= MIN_DISPUTED_WORDS and 2 * disputed > len(candidate.words):
            return next((text.language for text in latest_first if text.language), None)
        return latest_first[0].language if latest_first and latest_first[0].sure_of_language else None

    def bare_stretches(self, candidate: Fit) -> list[int]:
        worded = {self.passage.owner[step] for word in self.all_words(candidate) for step in (word.first, word.last)}
        return [
            index
            for index, stretch in enumerate(self.passage.stretches)
            if index not in worded
            # The end of a drawn-out word may be a stretch of its own.
            and (
                (stretch.sure and not self.is_drawn_out)
                or len(own_reading(self.heard[self.passage.steps_of(index)])) > 1
            )
        ]

    def bare(self, candidate: Fit) -> list[slice]:
        """Each run of steps between two words that holds speech."""
        owner, bare = self.passage.owner, self.bare_stretches(candidate)
        words, free, spoken = self.all_words(candidate), np.ones(len(owner), bool), np.isin(owner, bare)
        for span in self._bare_bursts(words):
            spoken[span] = owner[span] >= 0
        for word in words:
            free[word.steps] = False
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

    def partly_bare_lone_words(self, candidate: Fit) -> list[int]:
        """The short stretches that hold one word, and speech beside it."""
        owner, stretches = self.passage.owner, self.passage.stretches
        words_in = Counter(owner[word.first] for word in candidate.words)
        with_bare = {int(index) for steps in self.bare(candidate) for index in owner[steps] if index >= 0}
        return [
            k
            for k in sorted(with_bare)
            if words_in[k] == 1 and stretches[k].end - stretches[k].start <= SENTENCE_FRAMES
        ]

    def _babbles(self, best: Fit) -> bool:
        likeliest = max((texts[0].log_probability for texts in self.said_of_whole if texts[0].text), default=0)
        guessed = len(best.words) >= MIN_BABBLE_WORDS and likeliest < BABBLE_LOG_PROBABILITY * len(best.words)
        return guessed and any(word.unclear for word in best.words)

    def warnings(self, best: Fit) -> list[str]:
        def span(steps: slice) -> str:
            start, end = map(self.speech.time_s, self.passage.frames[[steps.start, steps.stop - 1]])
            return f"{start:.1f} to {end:.1f} s"

        sure = [
            s for s in self.bare(best) if any(self.passage.stretches[k].sure for k in self.passage.owner[s] if k >= 0)
        ]
        found = [f"speech from {span(steps)} could not be transcribed" for steps in sure]
        if best.words and (language := self.language(best)):
            found.append(
                f"the speech from {span(self.whole)} seems not to be English (perhaps {language!r}), so its words may "
                "be a translation"
            )
        elif self._babbles(best):
            found.append(f"the speech from {span(self.whole)} may be babble: neither model can make it out")
        elif best.words and self.doubtful(best):
            found.append(f"the words from {span(self.whole)} are unclear and may be misheard")
        return found
