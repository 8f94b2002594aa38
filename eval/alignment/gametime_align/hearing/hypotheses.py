"""Choosing a chunk's words: propose texts for each segment, price each against the sound, and keep the cheapest.

A hypothesis costs its path (see `search`) plus the price of its source. Whisper is asked again only about what the
cheapest leaves unexplained. A word is unclear where another hypothesis is nearly as cheap, or where it fits badly.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, starmap

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from gametime_align.frames import Levels
from gametime_align.hearing.chunks import ROW, Chunk
from gametime_align.hearing.clips import Beams, LogProbabilities, Recogniser, greedy_decode, greedy_words
from gametime_align.hearing.search import NON_WORD_COST, Path, Placed, Search
from gametime_align.hearing.segments import SURE_SPEECH
from gametime_align.hearing.spoken_forms import Forms, forms_of, phones_of

# A nat of Whisper's is worth this many of the CTC model's, which is the more overconfident of the two.
WHISPER_WEIGHT = 5.0
# The CTC model's own text fits the sound by construction, and pays for that.
GREEDY_PRICE = 20.0
# A hypothesis within this of the cheapest might as well be the true one.
CLOSE_CALL = 10.0
# So might one that Whisper finds a third as likely, since the CTC model may be the one that is wrong.
WHISPER_CLOSE_CALL = 1.1 * WHISPER_WEIGHT
# The misfit at which about a third of a word's letters are in dispute.
UNCLEAR_MISFIT = 0.35
# Whisper is guessing below this log probability, if the CTC model disputes half of its letters.
GUESS, DISPUTED_MISFIT = -1.0, 0.5
# Silero's answers this far apart count as independent.
SYLLABLE_ROWS = 12
# So many rows of speech with no word are a syllable.
BARE_ROWS = 6
# Whisper is asked about one chunk no more often than this, which bounds the time that babble takes.
MAX_CLIPS = 3
# A longer chunk is slow to decode, and is heard again whole only if this share of it is unexplained.
SHORT_ROWS, THOROUGH_SHARE = 400, 0.1
# The CTC model places a letter to within this many rows.
_SLACK_ROWS = 2

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Hearing:
    """A chunk's words. `missed` has the rows of speech that Whisper never made out; `beams` is its answer.

    `letters` is how many the CTC model heard, and `misfit` the share of them that are in dispute.
    """

    chunk: Chunk
    words: Sequence[Placed]
    missed: Sequence[range] = ()
    beams: Beams | None = None
    letters: int = 0
    misfit: float = 0


class _Hypotheses:
    """All that has been proposed for a chunk."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._priced: dict[tuple[str, ...], tuple[float, Path]] = {}

    def propose(self, pieces: Sequence[Forms], price: float) -> None:
        key = tuple("".join(said.letters for said in forms[0]) for forms in pieces)
        if key not in self._priced:
            self._priced[key] = price, self._search.path(pieces)
        self._priced[key] = min(price, self._priced[key][0]), self._priced[key][1]

    def propose_within(self, rows: Rows, texts: Iterable[tuple[str, float]]) -> None:
        """Each text takes the place of the cheapest hypothesis's words in these rows."""
        price, best = self.ranked()[0]
        kept = [word for word in best.words if not word.inserted and word.first not in rows]
        for text, own_price in texts:
            found = [word for word in self._search.path(forms_of(text), rows).words if not word.inserted]
            words = sorted([*kept, *found], key=lambda word: word.first)
            self.propose([[(word.said,)] for word in words], price + own_price)

    def ranked(self) -> list[tuple[float, Path]]:
        return sorted(self._priced.values(), key=lambda each: each[0] + each[1].cost)

    @property
    def best(self) -> Path:
        return self.ranked()[0][1]


def hear(chunk: Chunk, heard: LogProbabilities, whisper: Recogniser) -> Hearing:
    hypotheses, speech = _Hypotheses(Search(chunk, heard)), chunk.speech.sustained[chunk.frames]
    decoded = greedy_decode(heard)
    for thorough in (False, True):
        beams = whisper(chunk.samples, thorough)
        if beams.echo and not thorough:
            continue
        for text, price in _priced(beams, speech):
            hypotheses.propose(forms_of(text), price)
        if phones_of(decoded):
            # Whisper found it less likely than any of its own.
            hypotheses.propose(forms_of(decoded), _priced(beams, speech)[-2][1] + GREEDY_PRICE)
        best = hypotheses.best
        guessed = beams.texts[0][1] < GUESS and best.misfit > DISPUTED_MISFIT and best.words
        lost = sum(map(len, unexplained(best, chunk)))
        if not (guessed or (lost and (len(speech) <= SHORT_ROWS or lost >= THOROUGH_SHARE * len(speech)))):
            break
    if len(chunk.segments) > 1 and _is_one_disputed_word(hypotheses.best):
        # Whisper copies a mishearing to each repeat. It hears one of them better alone.
        rows = np.asarray(chunk.segments[0])
        for text, price in _priced(whisper(chunk.samples.reshape(-1, ROW)[rows].ravel(), False), speech[rows])[:-1]:
            hypotheses.propose(forms_of(" ".join([text] * len(hypotheses.best.words))), price)
    asked = [list(chunk.segments)]
    while len(asked) < MAX_CLIPS:
        # What is unexplained is heard together, and then each span alone.
        left = unexplained(hypotheses.best, chunk)
        choices = [left, *([span] for span in sorted(left, key=len, reverse=True))]
        if not (spans := next((each for each in choices if each not in asked), None)):
            break
        asked.append(spans)
        rows = np.concatenate([np.asarray(span) for span in spans])
        again = whisper(chunk.samples.reshape(-1, ROW)[rows].ravel(), False)
        hypotheses.propose_within(rows, _priced(again, speech[rows]))
    best = hypotheses.best
    return Hearing(chunk, _with_doubts(hypotheses, heard), unexplained(best, chunk), beams, len(decoded), best.misfit)


def _is_one_disputed_word(path: Path) -> bool:
    return path.misfit > UNCLEAR_MISFIT and len({word.said.letters for word in path.words}) == 1


def _priced(beams: Beams, speech: Levels) -> list[tuple[str, float]]:
    """Whisper finds words in anything, so whether there are any is Silero's to say."""
    words, against = float(np.log(speech.max().clip(0.01))), np.log((1 - speech).clip(0.01))
    none = float(min(against.min(), against.sum() / SYLLABLE_ROWS))
    likelihoods = [*((text, words + likelihood) for text, likelihood in beams.texts), ("", none)]
    return [(text, -WHISPER_WEIGHT * likelihood) for text, likelihood in likelihoods]


def unexplained(path: Path, chunk: Chunk) -> list[range]:
    """The spans between the text's words that hold speech. A hesitation among words explains itself."""
    found = []
    for segment in chunk.segments:
        written = [w for w in path.words if w.first in segment and not (w.inserted or w.overlong)]
        starts = [segment.start, *(word.last + _SLACK_ROWS for word in written)]
        stops = [*(word.first - _SLACK_ROWS for word in written), segment.stop]
        found += [
            span
            for span in map(range, starts, stops)
            if sum(row in span for row in path.bare) >= BARE_ROWS
            or any(w.first in span and (w.unclear or not written) for w in path.words if w.inserted or w.overlong)
        ]
    return [span for span in found if chunk.speech_probability(span) > SURE_SPEECH]


def _with_doubts(hypotheses: _Hypotheses, heard: LogProbabilities) -> list[Placed]:
    (price, best), *others = hypotheses.ranked()
    close = [
        _replacements(best, path)
        for own_price, path in others
        if own_price + _fit(path) <= price + _fit(best) + CLOSE_CALL
        or (own_price <= price + WHISPER_CLOSE_CALL and len(path.words) == len(best.words))
    ]
    decoded = greedy_words(heard)

    def doubted(index: int, word: Placed) -> Placed:
        replaced = [each[index] for each in close if index in each]
        own = " ".join(text for text, first, last in decoded if first <= word.last and last >= word.first)
        # The CTC model is no judge of whether a letter was said, only of which.
        misfits = word.misfit > UNCLEAR_MISFIT and (not word.said.is_letter or len(own) == 1)
        # A slip of one letter counts where it makes another word.
        misfits |= own != word.said.letters and phones_of(own) not in (None, phones_of(word.said.pronounced))
        if not (replaced or misfits):
            return word
        return replace(word, unclear=True, alternatives=tuple(dict.fromkeys(filter(None, [*chain(*replaced), own]))))

    return list(starmap(doubted, enumerate(best.words)))


def _fit(path: Path) -> float:
    """Without the price of non-words. One that fits as well shows that the true word may be among none of the texts."""
    return path.cost - NON_WORD_COST * sum(not (w.inserted or phones_of(w.said.pronounced)) for w in path.words)


def _replacements(best: Path, other: Path) -> dict[int, list[str]]:
    """For each word of `best` that `other` lacks, what that has in its place."""
    ours, theirs = ([word.said.sound for word in path.words] for path in (best, other))
    found = {}
    for edit in Levenshtein.opcodes(ours, theirs):
        there = [word.said.bare.lower() for word in other.words[edit.dest_start : edit.dest_end]]
        for k in range(edit.src_end - edit.src_start if edit.tag != "equal" else 0):
            found[edit.src_start + k] = there[k : k + 1]
    return found


def place_known(text: str, chunks: Sequence[Chunk], heard: Sequence[LogProbabilities]) -> list[Hearing] | None:
    """A prompt's known words in their places, with no call to Whisper. None if the sound has others, more or fewer."""
    pieces, hearings = forms_of(text), []
    for chunk, rows in zip(chunks, heard, strict=True):
        share = len(pieces) if chunk is chunks[-1] else _pieces_in(greedy_decode(rows), pieces)
        path = Search(chunk, rows).path(pieces[:share])
        # Two prompts may differ in one number, so a single word counts. The CTC model is no judge of the shortest.
        disputed = any(w.inserted or (w.misfit > UNCLEAR_MISFIT and len(w.said.letters) > 2) for w in path.words)
        if disputed or path.recounted or unexplained(path, chunk):
            return None
        hearings.append(Hearing(chunk, path.words))
        pieces = pieces[share:]
    return hearings


def _pieces_in(decoded: str, pieces: Sequence[Forms]) -> int:
    sounds = [" ".join(said.letters for said in forms[0]) for forms in pieces]
    return min(range(len(pieces) + 1), key=lambda count: Levenshtein.distance(decoded, " ".join(sounds[:count])))
