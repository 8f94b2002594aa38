"""The one cost of a text against the sound: its cheapest path through the CTC model's rows, in nats.

Every choice is an arc with a price. A piece of text has several spoken forms. A word may be left out or said again,
and so may the whole text. Between any two words there may be one that the text lacks: a hesitation, or whatever the
CTC model spells there. No word crosses a pause, and a vowel that no word covers is paid for.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_opening

from gametime_align.frames import runs
from gametime_align.hearing.chunks import Chunk
from gametime_align.hearing.clips import BLANK, SIGNS, SPACE, LogProbabilities, greedy_decode, greedy_words
from gametime_align.hearing.spoken_forms import Forms, Said, phones_of, syllables_in

# The CTC model is overconfident: one letter that it hears otherwise must not outweigh a whole word.
MAX_ROW_COST = 3.5
# For each row of a vowel that no word covers.
BARE_VOWEL_COST = 1.5
# For a word to go on through a dip in level, or through a row of noise, with no letter there.
DIP_COST = 2.0
# A word that the text lacks. It pays for itself with a quarter of a second of vowel.
INSERTION_COST = 16.0
# Whisper loses count of repeats, so one more or fewer is cheap where it wrote several.
RECOUNT_COST = 6.0
# Of one word in a row, a large model writes too many. To drop one must cost less than to squeeze it in beside another.
ONE_FEWER_COST = 1.0
# Any other word is left out only where there is no room for it, since the CTC model mishears more than Whisper.
DELETION_COST = 20.0
# And it is said again only where the CTC model hears more than this share of its letters.
AGAIN_SHARE = 0.8
# A word may have one syllable more than the dictionary gives it. Each further one has this price.
SYLLABLE_COST = 8.0
# A spelling that no dictionary has can be made to fit any sound.
NON_WORD_COST = 6.0

# The kinds of row beside the signs: between words, at a word's edge, between its parts, and in an inserted word.
_GAP, _EDGE, _JOINT, _INSERTED = range(len(SIGNS), len(SIGNS) + 4)
_HESITATION = re.compile("[aeiu]?[hm]?")


@dataclass(frozen=True)
class Placed:
    """A word, with the rows of its first and last letter. `misfit` is the cost of its letters, for each letter.

    `inserted` marks a word that was not in the text, and `overlong` one with more syllables than it can have.
    `alternatives` are what else the sound could be.
    """

    said: Said
    first: int
    last: int
    misfit: float = 0
    inserted: bool = False
    overlong: bool = False
    unclear: bool = False
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True)
class Path:
    """`bare` has the rows of speech that no word covers. `misfit` is the share of the letters that are in dispute.

    `recounted` says that a word of the text was left out or said again.
    """

    words: tuple[Placed, ...]
    cost: float
    bare: tuple[int, ...]
    misfit: float
    recounted: bool


@dataclass
class _Graph:
    """For each state: its kind of row, the word that it spells, and the arcs into it."""

    kinds: list[int] = field(default_factory=list)
    words: list[Said | None] = field(default_factory=list)
    arcs: list[list[tuple[int, float]]] = field(default_factory=list)

    def add(self, kind: int, sources: Sequence[int], word: Said | None = None, price: float = 0) -> int:
        state = len(self.kinds)
        self.kinds.append(kind)
        self.words.append(word)
        self.arcs.append([(state, 0), *((source, price) for source in sources)])
        return state

    def add_gap(self, sources: Sequence[int]) -> int:
        gap = self.add(_GAP, sources)
        self.arcs[gap].append((self.add(_INSERTED, [gap], price=INSERTION_COST), 0))
        return gap

    def add_word(self, said: Said, gap: int) -> list[int]:
        """Returns the states in which it may end."""
        # One sign that stands for several syllables is marked once, so the word goes on through dips before it.
        letter, rest = gap, self.add(_JOINT if syllables_in(said.pronounced) > len(said.letters) else _EDGE, [gap])
        for before, sign, after in zip(f" {said.letters}", said.letters, [*said.letters[1:], ""], strict=False):
            if sign != " ":
                letter = self.add(SIGNS.index(sign), [rest] if sign == before else [rest, letter], said)
                rest = self.add({"": _EDGE, " ": _JOINT}.get(after, BLANK), [letter])
        return [letter, rest]


class Search:
    """The costs of one chunk's rows."""

    def __init__(self, chunk: Chunk, heard: LogProbabilities) -> None:
        self.chunk, self.heard = chunk, heard
        vowel, dip, noise = map(chunk.rows_of, (chunk.speech.vowel, chunk.speech.dip, chunk.speech.noise))
        no_letter = np.logaddexp(heard[:, BLANK], heard[:, SPACE])[:, None]
        self._misfit = np.clip(heard.max(axis=1)[:, None] - np.hstack([heard, *[no_letter] * 4]), 0, MAX_ROW_COST)
        self._vowel, costs = vowel & chunk.spoken, self._misfit.copy()
        costs[:, _GAP] += BARE_VOWEL_COST * self._vowel
        costs[dip | noise, BLANK] += DIP_COST
        costs[dip | noise, _EDGE] = costs[noise | (dip & (costs[:, _GAP] == 0)), _INSERTED] = np.inf
        costs[np.ix_(~chunk.spoken, np.arange(costs.shape[1]) != _GAP)] = np.inf
        self._costs, self._nucleus = costs, binary_opening(self._vowel & ~dip, np.ones(2, bool))

    def path(self, pieces: Sequence[Forms], rows: NDArray[np.intp] | None = None) -> Path:
        rows = np.arange(len(self.heard)) if rows is None else rows
        # A word takes two rows at least.
        graph = _graph(pieces[: len(rows) // 2])
        states, cost = _viterbi(graph, self._costs[rows])
        kinds = np.asarray(graph.kinds)[states]
        misfit, words = self._misfit[rows, kinds], []
        for start, stop in runs(kinds != _GAP):
            if kinds[start] == _INSERTED:
                words += self._inserted(rows[start:stop])
                continue
            letters = [k for k in range(start, stop) if graph.words[states[k]]]
            said = graph.words[states[letters[0]]]
            assert said
            each = float(misfit[start:stop].sum()) / len(said.letters) / MAX_ROW_COST
            spare = len(runs(self._nucleus[rows[start:stop]])) - syllables_in(said.pronounced) - 1
            cost += max(spare, 0) * SYLLABLE_COST
            cost += 0 if phones_of(said.pronounced) else NON_WORD_COST
            overlong = spare > 0
            words.append(Placed(said, int(rows[letters[0]]), int(rows[letters[-1]]), each, False, overlong, overlong))
        bare = (kinds == _GAP) & (self._vowel[rows] | (misfit > 0))
        marked = (misfit > 0) | ((kinds > SPACE) & (kinds < _GAP))
        # A word's states follow those of the word before it.
        entered = [states[start] for start, _ in runs(kinds != _GAP) if kinds[start] != _INSERTED]
        recounted = len(entered) < len(pieces) or any(right <= left + 1 for left, right in pairwise(entered))
        share = float((misfit > 0).sum() / max(marked.sum(), 1))
        return Path(tuple(words), cost, tuple(rows[bare].tolist()), share, recounted)

    def _inserted(self, rows: NDArray[np.intp]) -> list[Placed]:
        vowels = rows[self._vowel[rows]]
        if _HESITATION.fullmatch(letters := greedy_decode(self.heard[rows]).replace(" ", "")):
            text = "um" if "m" in letters else "uh"
            return [Placed(Said(text, text), int(vowels[0]), int(vowels[-1]), inserted=True)] if len(vowels) else []
        return [
            Placed(Said(text, text), int(rows[first]), int(rows[last]), inserted=True, unclear=True)
            for text, first, last in greedy_words(self.heard[rows])
        ]


def _graph(pieces: Sequence[Forms]) -> _Graph:
    graph = _Graph()
    first = gap = graph.add_gap([])
    sounds = ["".join(said.letters for said in forms[0]) for forms in pieces]
    repeated, doubled = _repeated(sounds), {left for left, right in pairwise(sounds) if left == right}
    for forms, sound in zip(pieces, sounds, strict=True):
        ends: list[int] = []
        for form in forms:
            last = graph.add_word(form[0], gap)
            for said in form[1:]:
                last = graph.add_word(said, graph.add(_GAP, last))
            ends += last
        if sound in repeated:
            fewer = ONE_FEWER_COST if sound in doubled else RECOUNT_COST + MAX_ROW_COST / 2 * len(sound)
            more = RECOUNT_COST
        else:
            fewer, more = DELETION_COST + MAX_ROW_COST * len(sound), _price_again(sound)
        before, gap = gap, graph.add_gap(ends)
        graph.arcs[gap].append((before, fewer))
        graph.arcs[before] += [(end, more) for end in ends]
    graph.arcs[first].append((gap, _price_again("".join(sounds))))
    return graph


def _price_again(letters: str) -> float:
    return INSERTION_COST + AGAIN_SHARE * MAX_ROW_COST * len(letters)


def _repeated(sounds: list[str]) -> set[str]:
    """A letter comes again in any spelling, so it counts only when it loops."""
    pairs = Counter(pairwise(sounds))
    return {
        sound
        for pair, count in pairs.items()
        for sound in pair
        if count > 3 or (len(sound) > 1 and (count > 1 or pair[0] == pair[1]))
    }


def _viterbi(graph: _Graph, costs: NDArray[np.float32]) -> tuple[NDArray[np.intp], float]:
    count, width = len(graph.kinds), max(map(len, graph.arcs))
    sources, prices = np.zeros((count, width), np.intp), np.full((count, width), np.inf, np.float32)
    for state, arcs in enumerate(graph.arcs):
        sources[state, : len(arcs)], prices[state, : len(arcs)] = zip(*arcs, strict=True)
    # Only the totals are kept. The way back asks again, for one state in each row.
    totals = np.full((len(costs) + 1, count), np.inf, np.float32)
    totals[0, 0] = 0
    # Most states have three arcs at most, and are not made to pay for the few that have many.
    wide = np.flatnonzero(np.isfinite(prices[:, 3:]).any(axis=1))
    few_sources, few_prices = sources[:, :3].T.copy(), prices[:, :3].T.copy()
    many_sources, many_prices = sources[wide].T.copy(), prices[wide].T.copy()
    for before, after, row_costs in zip(totals, totals[1:], costs[:, graph.kinds], strict=False):
        best = (before[few_sources] + few_prices).min(axis=0)
        best[wide] = (before[many_sources] + many_prices).min(axis=0)
        np.add(best, row_costs, out=after)
    # The last gap is followed by its inserted word.
    path, state = np.empty(len(costs), np.intp), count - 2
    for row in reversed(range(len(costs))):
        path[row] = state
        state = sources[state, (totals[row, sources[state]] + prices[state]).argmin()]
    return path, float(totals[-1, count - 2])
