"""A sentence that must use a given word."""

from collections.abc import Sequence
from itertools import pairwise

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt, few, normalised
from gametime_judge.content.free import without_courtesies
from gametime_judge.english.remarks import frames
from gametime_judge.english.sounds import heard_as, same_stem
from gametime_judge.english.tokens import REMARK_PAUSE_S, Token, sentences

MIN_SENTENCE_WORDS = 3


def _whole_sentences(tokens: list[Token]) -> list[list[Token]]:
    """A recogniser may end a sentence at every pause of slow speech."""
    body = without_courtesies(tokens)
    pieces = sentences(body)
    paused = all(right[0].start_s - left[-1].end_s >= REMARK_PAUSE_S for left, right in pairwise(pieces))
    return [body] if len(pieces) > 2 and paused and len(body) <= MIN_SENTENCE_WORDS * len(pieces) else sentences(tokens)


def attempt(content: Content, tokens: list[Token], _user: Sequence[Token]) -> Attempt:
    words = normalised(content.items)
    used = []
    for sentence in _whole_sentences(tokens):
        texts = [token.text for token in sentence]
        # "a sentence with the word rain" mentions the word and does not use it.
        about = {"word", "sentence"} - set(words)
        uses = [
            token
            for at, token in enumerate(sentence)
            if not about & {*texts[max(at - 3, 0) : at], *texts[at + 2 : at + 4]} or texts[at - 1] == "is"
        ]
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
    remark = "said the word, but in no sentence" if used else f"did not use {few(words)}"
    return Attempt(2 if used else 1, remark, without_courtesies(tokens))
