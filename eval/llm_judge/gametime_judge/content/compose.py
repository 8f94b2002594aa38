"""A sentence that must use a given word."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt, few, normalised
from gametime_judge.content.free import without_courtesies
from gametime_judge.english.remarks import frames, words_of
from gametime_judge.english.sounds import heard_as, same_stem
from gametime_judge.english.tokens import REMARK_PAUSE_S, Token, sentences

MIN_SENTENCE_WORDS = 3


def _whole_sentences(tokens: list[Token]) -> list[list[Token]]:
    """A recogniser may end a sentence at every pause of slow speech."""
    body = without_courtesies(tokens)
    pieces = sentences(body)
    paused = all(right[0].start_s - left[-1].end_s >= REMARK_PAUSE_S for left, right in pairwise(pieces))
    return [body] if len(pieces) > 2 and paused and len(body) <= MIN_SENTENCE_WORDS * len(pieces) else sentences(tokens)


def _is_mention(sentence: Sequence[Token], at: int) -> bool:
    """Both "a sentence with the word rain" and "rain is a fine word" talk about the word, and do not use it."""
    before, after = words_of(sentence[max(at - 4, 0) : at]), words_of(sentence[at + 1 : at + 6])
    named = re.search(
        r"\b(?:the word|sentence (?:that )?(?:with|for|about|us\w+|contain\w+|includ\w+|featur\w+))$", before
    )
    described = re.match(r"(?:in|into) (?:a|your|the) sentence|is (?:such |quite )?an? (?:\w+ )?word\b", after)
    return bool((named and not sentence[at - 1].mark) or described)


def attempt(content: Content, tokens: list[Token], _user: Sequence[Token]) -> Attempt:
    words = normalised(content.items)
    used = []
    for sentence in _whole_sentences(tokens):
        uses = [token for at, token in enumerate(sentence) if not _is_mention(sentence, at)]
        if all(any(same_stem(word, token.text) or heard_as(word, token) for token in uses) for word in words):
            used.append(sentence)
    # "Sure, I can use rain" is a preamble: the sentence is the one that says the most of its own.
    for sentence in sorted(used, key=lambda said: (-sum(not frames(t) for t in said), -said[0].start_s)):
        if len({token.text for token in sentence}) >= MIN_SENTENCE_WORDS:
            return Attempt(
                5,
                f"used {few(words)} in a sentence",
                without_courtesies(sentence) or sentence,
            )
    if used:
        return Attempt(2, "said the word, but in no sentence", without_courtesies(tokens))
    mentioned = all(any(same_stem(word, token.text) for token in tokens) for word in words)
    return Attempt(1, f"{'only talked about' if mentioned else 'did not use'} {few(words)}", without_courtesies(tokens))
