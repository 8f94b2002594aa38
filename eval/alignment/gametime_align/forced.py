"""Forced alignment: the best path of a transcript through wav2vec2's letter probabilities.

It differs from WhisperX's in three ways. No word may cross a pause. A piece of text may have several readings,
and the sound picks one. A word for which there is no sound may be left out, at a price.
"""

import string
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gametime_align.spelling import Readings, Said

SIGNS = "_ '" + string.ascii_lowercase
BLANK, SPACE = 0, 1
_GAP, _INNER_GAP = len(SIGNS), len(SIGNS) + 1
# wav2vec2 is overconfident: one letter that it hears otherwise must not outweigh a whole word.
MAX_STEP_COST = 7.0
# Speech left without a word costs more than a misheard word on it, and less than a word stretched over it.
BARE_STEP_COST, BARE_LETTER_COST = 0.7, 2.0
# In drawn-out speech a stop's closure is as long as a pause, so there a word may cross one, at a price.
CLOSURE_STEP_COST = 0.3
# To leave a word out: fixed, and for each letter. Whisper loses count of repeats, so a repeat goes when there is
# little sound for it. Any other word goes only when there is no room, since wav2vec2 mishears more than Whisper.
REPEAT_DROP_COST, DROP_COST = (6.0, 3.5), (20.0, MAX_STEP_COST + 1)

# Misfit for each letter at which about a third of a word is in dispute.
UNCLEAR_MISFIT = 2.3
# wav2vec2 places a letter to within this many steps.
SLACK_STEPS = 2

_MOST_LETTER_REPEATS = 3
# The least that a word takes: a letter and a gap.
_STEPS_PER_WORD = 2

LogProbabilities = NDArray[np.float32]  # Steps by SIGNS.


@dataclass(frozen=True, slots=True)
class Placed:
    """A word, the steps of its first and last letter, whether it is in doubt, and what else was heard there."""

    said: Said
    first: int
    last: int
    unclear: bool = False
    rivals: tuple[str, ...] = ()

    @property
    def steps(self) -> slice:
        return slice(max(self.first - SLACK_STEPS, 0), self.last + SLACK_STEPS + 1)


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """`misfit` is, for each step, how much likelier wav2vec2's own reading is than the transcript's."""

    words: list[Placed]
    misfit: NDArray[np.float32]
    cost: float
    drop_cost: float


@dataclass
class _Graph:
    signs: list[int] = field(default_factory=list)
    word_of: list[int] = field(default_factory=list)
    sources: list[list[tuple[int, float]]] = field(default_factory=list)
    words: list[tuple[int, Said]] = field(default_factory=list)

    def add(self, sign: int, sources: list[int], word: int = -1) -> int:
        state = len(self.signs)
        self.signs.append(sign)
        self.word_of.append(word)
        self.sources.append([(source, 0.0) for source in (state, *sources)])
        return state

    def add_word(self, piece: int, said: Said, gap: int) -> list[int]:
        """The word's states after `gap`; returns those in which it may end."""
        self.words.append((piece, said))
        letter, rest = gap, self.add(BLANK, [gap])
        for index, sign in enumerate(said.letters):
            if sign == " ":
                continue
            doubled = said.letters[index - 1 : index] == sign
            letter = self.add(SIGNS.index(sign), [rest] if doubled else [rest, letter], len(self.words) - 1)
            rest = self.add(_INNER_GAP if said.letters[index + 1 : index + 2] in ("", " ") else BLANK, [letter])
        return [letter, rest]


def fit(pieces: list[Readings], heard: LogProbabilities, in_speech: NDArray[np.bool_], drawn_out: bool = False) -> Fit:
    pieces = pieces[: len(heard) // _STEPS_PER_WORD]
    drop_costs = _drop_costs(pieces)
    graph = _graph(pieces, drop_costs)
    either = np.logaddexp(heard[:, BLANK], heard[:, SPACE])[:, None]
    misfit = np.clip(heard.max(axis=1, keepdims=True) - np.hstack([heard, either, either]), 0, MAX_STEP_COST)
    costs = misfit.copy()
    costs[~in_speech, :_GAP] = costs[~in_speech, _INNER_GAP] = np.inf
    if drawn_out:
        costs[~in_speech, BLANK] = CLOSURE_STEP_COST
    costs[:, _GAP] = np.minimum(costs[:, _GAP], BARE_LETTER_COST) + BARE_STEP_COST * in_speech
    path, cost = _viterbi(graph, costs)

    word_at, path_misfit = np.asarray(graph.word_of)[path], misfit[np.arange(len(path)), np.asarray(graph.signs)[path]]
    used, words = [int(word) for word in np.unique(word_at) if word >= 0], []
    for word in used:
        said, (first, last) = graph.words[word][1], map(int, np.flatnonzero(word_at == word)[[0, -1]])
        placed = Placed(said, first, last)
        words.append(
            replace(placed, unclear=bool(path_misfit[placed.steps].sum() > UNCLEAR_MISFIT * len(said.letters)))
        )
    kept = {graph.words[word][0] for word in used}
    drop_cost = sum(price for index, price in enumerate(drop_costs) if index not in kept)
    return Fit(words, path_misfit, cost, drop_cost)


def _drop_costs(pieces: list[Readings]) -> list[float]:
    sounds = ["".join(said.letters for said in readings[0]) for readings in pieces]
    pairs = Counter(pairwise(sounds))
    # Letters come again in any spelling, and wav2vec2 is often deaf to one.
    repeated = {
        sound for pair, count in pairs.items() if count > 1 or pair[0] == pair[1] for sound in pair if len(sound) > 1
    }
    repeated |= {one for (one, _), count in pairs.items() if count > _MOST_LETTER_REPEATS}
    prices = [REPEAT_DROP_COST if sound in repeated else DROP_COST for sound in sounds]
    return [fixed + each * len(sound) for sound, (fixed, each) in zip(sounds, prices, strict=True)]


def _graph(pieces: list[Readings], drop_costs: list[float]) -> _Graph:
    graph = _Graph()
    gap = graph.add(_GAP, [])
    for index, readings in enumerate(pieces):
        ends: list[int] = []
        for reading in readings:
            last = graph.add_word(index, reading[0], gap)
            for said in reading[1:]:
                last = graph.add_word(index, said, graph.add(_GAP, last))
            ends += last
        before, gap = gap, graph.add(_GAP, ends)
        graph.sources[gap].append((before, drop_costs[index]))
    return graph


def _viterbi(graph: _Graph, costs: NDArray[np.float32]) -> tuple[NDArray[np.intp], float]:
    count, width = len(graph.signs), max(map(len, graph.sources))
    sources, prices = np.zeros((count, width), np.intp), np.full((count, width), np.inf, np.float32)
    for state, arcs in enumerate(graph.sources):
        sources[state, : len(arcs)], prices[state, : len(arcs)] = zip(*arcs, strict=True)
    states, signs = np.arange(count), np.asarray(graph.signs)
    total = np.where(states == 0, 0, np.inf).astype(np.float32)
    choices = np.empty((len(costs), count), np.uint8)
    for step, step_costs in enumerate(costs):
        options = total[sources] + prices
        choices[step] = best = options.argmin(axis=1)
        total = options[states, best] + step_costs[signs]
    path = np.empty(len(costs), np.intp)
    state = count - 1
    for step in reversed(range(len(costs))):
        path[step] = state
        state = sources[state, choices[step, state]]
    return path, float(total[-1])


def own_reading(heard: LogProbabilities) -> str:
    """What wav2vec2 hears with no transcript."""
    best = heard.argmax(axis=1)
    return "".join(SIGNS[sign] for sign in best[np.diff(best, prepend=-1) != 0] if sign != BLANK).strip()
