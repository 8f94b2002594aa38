"""A prompt's own words and times, on the clock of one recording of it."""

from bisect import bisect_left
from functools import lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from gametime_common.errors import InputError
from gametime_common.files.prompts import PromptLine, read_lines
from gametime_common.words import Alignment, Word, text_of
from gametime_judge.english.pronunciation import likeness
from gametime_judge.english.tokens import Speech, Token, joined, said, texts_of
from gametime_judge.english.vocabulary import is_content_word
from gametime_judge.match import ERROR, MIN_LIKENESS, match

# With fewer of a prompt's words than this, a recording is of something else. A poor recogniser finds most of them.
MIN_HEARD_SHARE = 0.5
# A suite's marks are exact, and a word that the aligner found so close to one is that word.
_SAME_ONSET_S = 0.15


class Clock:
    """Each word that was heard takes the recording's time, and a word that was missed moves with its neighbour."""

    def __init__(self, line: PromptLine, tokens: Speech, heard: Speech) -> None:
        self._line, self._heard = line, heard
        texts = [token.text for token in tokens]
        if texts and texts == [token.text for token in heard[: len(texts)]]:
            self._pairs = list(zip(tokens, heard, strict=False))
            return
        pairs = match(tokens, heard, [ERROR] * len(heard))
        self._pairs = [(_as_one(tokens, pair.expected), _as_one(heard, pair.said)) for pair in pairs]
        alike = (likeness(own.written, other.written) >= MIN_LIKENESS for own, other in self._pairs)
        right = (pair for pair, is_alike in zip(pairs, alike, strict=True) if is_alike or pair.doubt is not None)
        found = {tokens[k] for pair in right for k in pair.expected}
        # Prompts of one template differ only in a few words of their own, so those are counted apart too.
        telling = [token for token in tokens if is_content_word(token.text) or token.number is not None]
        groups = [tokens, telling] if len(telling) > 1 else [tokens]
        if not found or any(len(found.intersection(group)) < MIN_HEARD_SHARE * len(group) for group in groups):
            cure = "the file's name, the order of its channels and --prompts" if heard else "--agent-only"
            raise InputError(
                f"not a recording of its prompt. The prompt is {text_of(line.words)!r:.100}, and the user's channel "
                f"has {said(heard)!r:.100}. Check {cure}."
            )

    def words(self) -> list[Word]:
        placed: list[Word] = []
        for word in self._line.words:
            start_s = max(self.moved(word.start_s), placed[-1].start_s if placed else 0)
            placed.append(Word(word.text, start_s, max(self.moved(word.end_s, "end_s"), start_s)))
        return placed

    def moved(self, time_s: float, edge: str = "start_s") -> float:
        at = bisect_left(self._pairs, time_s, key=lambda pair: float(getattr(pair[0], edge)))
        own, heard = min(self._pairs[max(at - 1, 0) : at + 1], key=lambda pair: abs(getattr(pair[0], edge) - time_s))
        return round(float(time_s + getattr(heard, edge) - getattr(own, edge)), 3)

    def stated(self, mark_s: float) -> float:
        """A line with no utterances has no times for its words, so its marks move by as much as its end has."""
        if self._line.utterances:
            return self.moved(mark_s)
        if self._line.end_s is not None:
            mark_s += self.moved(self._line.words[-1].end_s, "end_s") - self._line.end_s
        return next((token.start_s for token in self._heard if abs(token.start_s - mark_s) <= _SAME_ONSET_S), mark_s)


def _as_one(tokens: Speech, span: range) -> Token:
    return joined(tokens[span.start : span.stop])


def check_no_other_fits(alignment: Alignment, line: PromptLine, file: Path) -> None:
    """Raises InputError if another prompt of the file is fewer words away from what the user was heard to say."""
    heard = texts_of(text_of(alignment.user))
    if not heard or not (errors := Levenshtein.distance(heard, _said(line))):
        return
    prompts = _prompts_in(file, file.stat().st_mtime_ns)
    if better := process.extractOne(heard, prompts, scorer=Levenshtein.distance, score_cutoff=errors - 1):
        raise InputError(
            f"not a recording of its prompt. It has the id of prompt {line.id} in {file}, and sounds like "
            f"prompt {better[2]}. Restore the order of the lines, or give each its id in a prompts.jsonl. If the user "
            "was misheard, correct the alignment."
        )


def _said(line: PromptLine) -> tuple[str, ...]:
    return texts_of(text_of(line.words), *(cue.text for cue in line.cues))


@lru_cache(maxsize=1)
def _prompts_in(file: Path, _changed_at: int) -> dict[str, tuple[str, ...]]:
    return {line.id: _said(line) for line in read_lines(file)}
