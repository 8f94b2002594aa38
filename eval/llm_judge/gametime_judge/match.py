"""What was said, aligned with what was expected, by sound. This is the judge's one way to match words."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from gametime_judge.english.pronunciation import likeness, run_together, sounds_of
from gametime_judge.english.tokens import Speech, Token, said, tokens_in
from gametime_judge.english.vocabulary import is_word

# How like a word that the aligner doubts must be to what it is taken for. Unrelated words are about 0.3 alike.
MIN_LIKENESS = 0.5
# The same for a letter or a number. Those are all much alike, and another one is the usual mistake.
_MIN_ITEM_LIKENESS = 0.75
# An error costs 1. A wrong word is a little cheaper than a missing one, so that it is paired with what it replaced.
ERROR, ASIDE, _REPLACED = 1.0, 0.1, 0.95
# A doubtful word may be no word at all, so passing over it costs this share.
_UNSURE = 0.7
# No figure or compound is said in more words than this.
_MAX_PARTS = 8


class Pair(NamedTuple):
    """Expected words and the tokens in their place. `doubt` is 0 for the same sound, and None for a wrong word."""

    expected: range
    said: range
    doubt: float | None


def match(expected: Speech, tokens: Speech, skips: Sequence[float], whole: bool = True) -> list[Pair]:
    """The first run of tokens that is the cheapest edit of `expected`. What comes before and after the run is free.

    `skips` has the cost of passing over each token inside the run. One that costs an ERROR, or is doubtful, may replace
    an expected word. Unless it must be `whole`, the run may end before `expected` does.
    """
    if (start := _start_of_a_copy(expected, tokens, skips)) is not None:
        return [Pair(range(k, k + 1), range(start + k, start + k + 1), 0) for k in range(len(expected))]
    ending_at = _pairs_by_their_ends(expected, tokens)
    # Of two runs that are both right, the one of tokens that can only be items wins.
    penalties = [0 if skip == ERROR else ASIDE / 10 for skip in skips]
    replacing = [_REPLACED if skip == ERROR or t.unclear else 2 * ERROR for skip, t in zip(skips, tokens, strict=True)]
    passing = [skip * _UNSURE if token.unclear else skip for skip, token in zip(skips, tokens, strict=True)]

    def cost_with(pair: Pair) -> float:
        before = costs[pair.expected.start][pair.said.start]
        return before + (pair.doubt or 0) * _REPLACED / 2 + penalties[pair.said.start]

    # costs[i][j] is the least for the first i expected words, in a run that ends before token j.
    costs = [[0.0] * (len(tokens) + 1)]
    for pairs_at in ending_at[1:]:
        above, row = costs[-1], [best := costs[-1][0] + ERROR]
        for j, (diagonal, up, replace, skip) in enumerate(zip(above, above[1:], replacing, passing, strict=False), 1):
            best = min(best + skip, up + ERROR, diagonal + replace)
            if j in pairs_at:
                best = min(best, *map(cost_with, pairs_at[j]))
            row.append(best)
        costs.append(row)

    # Where it may end early, it ends where the right words outweigh the errors most.
    i = len(expected) if whole else max(range(len(costs)), key=lambda i: round(i - 2 * min(costs[i]), 6))
    j, pairs = costs[i].index(min(costs[i])), []
    while i and j:
        pair = next((each for each in ending_at[i].get(j, ()) if cost_with(each) == costs[i][j]), None)
        if pair is None and costs[i][j] == costs[i - 1][j - 1] + replacing[j - 1]:
            pair = Pair(range(i - 1, i), range(j - 1, j), None)
        if pair:
            pairs.append(pair)
            i, j = pair.expected.start, pair.said.start
        elif costs[i][j] == costs[i - 1][j] + ERROR:
            i -= 1
        else:
            j -= 1
    return pairs[::-1]


def occurrences(words: str, tokens: Speech) -> list[range]:
    """Each run of tokens that sounds like these words, or is doubtful and like them."""
    expected = tokens_in(words)
    ending_at = _pairs_by_their_ends(expected, tokens)
    starts = {(0, j): j for j in range(len(tokens))}
    for pair in (pair for pairs_at in ending_at for pairs in pairs_at.values() for pair in pairs):
        if (start := starts.get((pair.expected.start, pair.said.start))) is not None:
            starts.setdefault((pair.expected.stop, pair.said.stop), start)
    ends = {start: stop for (i, stop), start in starts.items() if i == len(expected)}
    return [range(start, ends[start]) for start in sorted(ends)]


def _start_of_a_copy(expected: Speech, tokens: Speech, skips: Sequence[float]) -> int | None:
    """Where the tokens first have the very words expected, each as an item. Most replies do, and need no search."""
    wanted, texts = [token.text for token in expected], [token.text for token in tokens]
    for start in range(len(texts) - len(wanted) + 1):
        if texts[start : start + len(wanted)] == wanted and set(skips[start : start + len(wanted)]) == {ERROR}:
            return start
    return None


def _pairs_by_their_ends(expected: Speech, tokens: Speech) -> list[dict[int, list[Pair]]]:
    """Every pair that may be the same words, under the end of its expected words and then of its tokens."""
    places: dict[tuple[str, tuple[str, ...] | None], list[int]] = {}
    for j, token in enumerate(tokens):
        places.setdefault((token.written, token.alternatives if token.unclear else None), []).append(j)
    found: list[dict[int, list[Pair]]] = [{} for _ in range(len(expected) + 1)]
    for i, word in enumerate(expected):
        for (written, alternatives), at in places.items():
            if alternatives is None and not _may_begin_alike(word.written, written):
                continue
            for j in at:
                for words, count, doubt in _readings(expected[i : i + _MAX_PARTS], tokens[j : j + _MAX_PARTS]):
                    pair = Pair(range(i, i + words), range(j, j + count), doubt)
                    found[i + words].setdefault(j + count, []).append(pair)
    return found


def _readings(expected: Speech, tokens: Speech) -> Iterator[tuple[int, int, float]]:
    """How many of the first words of each side may be the same speech, each time with the doubt that it takes."""
    word, token = expected[0], tokens[0]
    if word.text == token.text or _forms(word.written) & _forms(token.written):
        yield 1, 1, 0
        return
    yield from ((words, count, 0) for words, count in _with_other_boundaries(expected, tokens))
    if not token.unclear and is_word(token.written):
        return
    # A doubtful word may have swallowed its neighbour, or be a half of one.
    for words, count in ((1, 1), (2, 1), (1, 2)) if token.unclear else ((1, 1),):
        if words <= len(expected) and count <= len(tokens) and all(each.unclear for each in tokens[1:count]):
            heard = [said(tokens[:count]), *(map(str.lower, token.alternatives) if count == 1 else ())]
            alike = max(likeness(said(expected[:words]), text) for text in heard)
            is_an_item = len(token.text) == 1 or token.number is not None
            if alike >= (MIN_LIKENESS if token.unclear and not is_an_item and words == count else _MIN_ITEM_LIKENESS):
                yield words, count, max(1 - alike, ASIDE)


def _with_other_boundaries(expected: Speech, tokens: Speech) -> set[tuple[int, int]]:
    """How many words of each side make the same sound: "all right" and "alright", "twenty twenty-one" and 2021."""
    found = set()
    begun = [(ours, theirs, 1, 1) for ours, theirs in product(_forms(expected[0].written), _forms(tokens[0].written))]
    while begun:
        ours, theirs, words, count = begun.pop()
        if ours == theirs:
            found.add((words, count))
        elif theirs.startswith(ours) and words < len(expected):
            begun += [(more, theirs, words + 1, count) for more in _continued(ours, expected[words])]
        elif ours.startswith(theirs) and count < len(tokens):
            begun += [(ours, more, words, count + 1) for more in _continued(theirs, tokens[count])]
    return found


def _continued(sound: str, token: Token) -> set[str]:
    return {both for form in _forms(token.written) for both in run_together(sound, form)}


@lru_cache(maxsize=2**16)
def _forms(written: str) -> frozenset[str]:
    """A word's sounds and, for what no dictionary has, its spelling. Letters and digits do not join into words."""
    spelling = "".join(token.text for token in tokens_in(written))
    is_an_item = spelling.isascii() and (len(spelling) == 1 or spelling.isdecimal())
    sounds = sounds_of(written) | sounds_of(spelling) if written[0].isdigit() or not is_an_item else sounds_of(written)
    return sounds | {f"#{spelling}#" if is_an_item else spelling}


@lru_cache(maxsize=2**18)
def _may_begin_alike(one: str, other: str) -> bool:
    """Whether two words that were clearly heard are worth a closer look."""
    pairs = product(_forms(one), _forms(other))
    return not is_word(other) or any(ours.startswith(theirs) or theirs.startswith(ours) for ours, theirs in pairs)
