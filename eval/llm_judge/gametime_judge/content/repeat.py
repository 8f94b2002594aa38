"""A sentence that must be said back."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gametime_common.asks import Content
from gametime_judge.content.attempt import MAX_MISHEARD_SHARE, Attempt, few, normalised
from gametime_judge.content.matching import best_run
from gametime_judge.english.sounds import MIN_MISHEARD_LIKENESS, likeness, same_word
from gametime_judge.english.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Token, breaks
from gametime_judge.english.vocabulary import FILLERS, FUNCTION_WORDS, NEGATIONS

_FIRST_PERSON = frozenset(("i", "i'm", "i'll", "i've", "me", "my"))
# After these, a question is being answered: "I am not sure when the train leaves".
_EMBEDS = frozenset(("sure", "know", "wonder", "tell", "check", "see", "idea", "out"))
# Words that a sign stands for where a figure is written.
_MONEY = frozenset(("dollar", "dollars", "cent", "cents", "pence"))
_BESIDE_FIGURES = _MONEY | {"pounds", "euros", "and", "point", "percent"}
_LONGEST_FIGURE = 6
_SECOND_PERSON = frozenset(("you", "you're", "you'll", "you've", "your"))


def attempt(content: Content, tokens: list[Token], _user: Sequence[Token]) -> Attempt:
    expected = normalised(content.items)
    tokens = _with_whole_figures(tokens, expected)
    run = best_run(expected, lambda word, at: same_word(word, tokens[at].text), [False] * len(tokens))
    if len(run) * 2 < len(expected) or not run:
        return Attempt(1, "did not say the sentence")
    (first_index, first), (last_index, last) = run[0], run[-1]
    # Where the first or last words do not match, as many of the agent's stand in their place.
    start, stop = first, last + 1
    while start > max(first - first_index, 0) and not _sentence_ends(tokens[start - 1], tokens[start]):
        start -= 1
    while stop < min(last + len(expected) - last_index, len(tokens)) and not _sentence_ends(
        *tokens[stop - 1 : stop + 1]
    ):
        stop += 1
    anchors = [(-1, start - 1), *run, (len(expected), stop)]
    wrong, misheard = [], 0
    for (index, at), (next_index, next_at) in pairwise(anchors):
        asked, spoken = expected[index + 1 : next_index], [t for t in tokens[at + 1 : next_at] if t.text not in FILLERS]
        said = [token.text for token in spoken]
        alike = likeness(" ".join(asked), " ".join(said)) >= MIN_MISHEARD_LIKENESS
        doubted = bool(asked and spoken) and len(said) <= 2 and all(token.unclear for token in spoken)
        slight = len(asked) <= 1 and len(said) <= 1 and {*asked, *said} <= FUNCTION_WORDS
        stutter = not asked and len(said) == 1 and said[0] in expected[max(index, 0) : index + 2]
        if _run_together(asked) == _run_together(said) or stutter:
            continue
        # Long numbers sound alike whatever their value.
        other_number = len(asked) == len(said) == 1 and asked[0][0].isdigit() and said[0][0].isdigit()
        if alike and doubted:
            # Where only the doubt saves the answer, the reason has to say so.
            misheard += 1 if other_number or _changes_sense(asked, said) else 0
        elif (doubted or ((alike or slight) and not other_number)) and not _changes_sense(asked, said):
            # One doubtful word may be two that ran together.
            misheard += max(len(asked) - (doubted and len(said) < len(asked)), 1)
        else:
            wrong.append(f"{' '.join(said) or 'nothing'!r} for {' '.join(asked) or 'nothing'!r}")
    if misheard > max(MAX_MISHEARD_SHARE * len(expected), 1):
        wrong.append(f"{misheard} words otherwise")
    if (
        misheard
        and start
        and not breaks(tokens[start - 1], tokens[start], ITEM_PAUSE_S)
        and tokens[start - 1].text in _EMBEDS
    ):
        wrong.append("its words inside a sentence of its own")
    items = tokens[start:stop]
    if wrong:
        return Attempt(3 if len(run) >= len(expected) - 1 and len(wrong) == 1 else 2, f"said {few(wrong)}", items)
    if misheard:
        return Attempt(4, "repeated the sentence, but for words that may be misheard", items)
    return Attempt(5, "repeated the sentence", items)


def _with_whole_figures(tokens: list[Token], expected: list[str]) -> list[Token]:
    """A figure that is written as one word and spoken as several, "nineteen eighty-seven", becomes one token."""
    tokens = list(tokens)
    for figure in (word for word in expected if word[0].isdigit()):
        for start, first in enumerate(tokens):
            spans = (
                tokens[start:stop] for stop in range(start + _LONGEST_FIGURE, start, -1) if first.text[0].isdigit()
            )
            if span := next((s for s in spans if _is_figure(s, figure)), None):
                tokens[start : start + len(span)] = [
                    first._replace(text=figure, end_s=span[-1].end_s, mark=span[-1].mark)
                ]
    return tokens


def _is_figure(span: list[Token], figure: str) -> bool:
    said = ["0" if token.text == "oh" else token.text for token in span]
    ends_well = said[-1][0].isdigit() or said[-1] in _MONEY
    return said != [figure] and ends_well and _run_together(said) == _run_together([figure])


def _run_together(words: list[str]) -> str:
    """Figures are the same however they are grouped or priced: "$4.50" is "four dollars and fifty cents"."""
    if any(word[0].isdigit() for word in words):
        return "".join(re.sub(r"(?<=\d)\.(00$)?|^00$", "", word) for word in words if word not in _BESIDE_FIGURES)
    return "".join(words)


def _changes_sense(one: list[str], other: list[str]) -> bool:
    """A negation, or "you" for "I": a reply to the sentence, and no mishearing of it."""
    if any(_FIRST_PERSON & {*a} and _SECOND_PERSON & {*b} for a, b in ((one, other), (other, one))):
        return True
    prefixed = any(a in (f"un{b}", f"dis{b}") or b in (f"un{a}", f"dis{a}") for a in one for b in other)
    return prefixed or bool(NEGATIONS & {*one}) != bool(NEGATIONS & {*other})


def _sentence_ends(left: Token, right: Token) -> bool:
    return left.mark in (".", ":") or (bool(left.mark) and right.start_s - left.end_s >= REMARK_PAUSE_S)
