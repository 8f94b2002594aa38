"""A prompt's own words and request, on the clock of one recording of it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from gametime_common.asks import Ask
from gametime_common.errors import InputError
from gametime_common.prompt_sets import Script
from gametime_common.words import Word, text_of
from gametime_judge.english.remarks import frames
from gametime_judge.english.sounds import MIN_MISHEARD_LIKENESS, likeness
from gametime_judge.english.tokens import Token, tokens_of
from gametime_judge.turns import median_beat_s

# With fewer of a prompt's words than this, a recording is of something else. A poor recogniser finds most of them.
MIN_HEARD_SHARE = 0.5
# A suite's marks are exact, and a word that the aligner found so close to one is that word.
_SAME_ONSET_S = 0.15


class Placement:
    """Each word that was heard takes the recording's time, and a word that was missed moves with its neighbour."""

    def __init__(self, script: Script, user: Sequence[Word]) -> None:
        self._script, self._heard = script, tokens_of(user)
        self.tokens = tokens_of(script.words)
        matcher = SequenceMatcher(None, [t.text for t in self.tokens], [t.text for t in self._heard], autojunk=False)
        self._pairs: list[tuple[Token, Token]] = [
            (self.tokens[start + k], self._heard[heard_start + k])
            for _, start, stop, heard_start, heard_stop in matcher.get_opcodes()
            if stop - start == heard_stop - heard_start
            for k in range(stop - start)
        ]
        if not self._was_heard():
            raise InputError(
                f"not a recording of its prompt. The prompt is {text_of(script.words)!r:.100}, and the user's channel "
                f"has {text_of(user)!r:.100}. Check the file's name, the order of its channels and --prompts."
            )

    def _was_heard(self) -> bool:
        """Prompts of one template differ only in a few words of their own, so those are counted apart too."""
        found = {own for own, heard in self._pairs if likeness(own.text, heard.text) >= MIN_MISHEARD_LIKENESS}
        telling = [token for token in self.tokens if not frames(token)]
        groups = [self.tokens, telling] if len(telling) > 2 else [self.tokens]
        return bool(found) and all(
            sum(token in found for token in group) >= MIN_HEARD_SHARE * len(group) for group in groups
        )

    def words(self) -> list[Word]:
        placed: list[Word] = []
        for word in self._script.words:
            start_s = max(self._moved(word.start_s, "start_s"), placed[-1].start_s if placed else 0)
            placed.append(Word(word.text, start_s, max(self._moved(word.end_s, "end_s"), start_s)))
        return placed

    def ask(self, ask: Ask) -> Ask:
        """`ask` was read from `tokens`, or is the suite's."""
        timing = ask.timing
        if not timing or not timing.marks_s:
            return ask
        marks_s = (
            self._exact(timing.marks_s) if self._script.exact else [self._moved(m, "start_s") for m in timing.marks_s]
        )
        # Seconds beside marks are the beat of those marks.
        seconds = timing.seconds and round(median_beat_s(marks_s) or timing.seconds, 3)
        return replace(ask, timing=replace(timing, seconds=seconds, marks_s=tuple(marks_s)))

    def _moved(self, time_s: float, edge: str) -> float:
        at = bisect_left(self._pairs, time_s, key=lambda pair: float(getattr(pair[0], edge)))
        own, heard = min(self._pairs[max(at - 1, 0) : at + 1], key=lambda pair: abs(getattr(pair[0], edge) - time_s))
        return round(float(time_s + getattr(heard, edge) - getattr(own, edge)), 3)

    def _exact(self, marks_s: Sequence[float]) -> list[float]:
        """A suite's words have no times, so its marks move by as much as its end has."""
        assert self._script.exact
        delay_s = self.words()[-1].end_s - self._script.exact.end_s
        onsets_s = [token.start_s for token in self._heard]
        return [
            next(
                (onset_s for onset_s in onsets_s if abs(onset_s - mark_s - delay_s) <= _SAME_ONSET_S),
                round(mark_s + delay_s, 3),
            )
            for mark_s in marks_s
        ]
