"""A sentence that must use a given word."""

from collections.abc import Sequence

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt, few, normalised
from gametime_judge.content.free import frames, without_courtesies
from gametime_judge.english.sounds import heard_as, same_stem
from gametime_judge.english.tokens import Token, sentences

MIN_SENTENCE_WORDS = 3


def attempt(content: Content, tokens: list[Token], _user: Sequence[Token]) -> Attempt:
    words = normalised(content.items)
    used = []
    for sentence in sentences(tokens):
        texts = [token.text for token in sentence]
        # "a sentence with the word rain" mentions the word and does not use it.
        about = {"word", "sentence"} - set(words)
        uses = [
            t for at, t in enumerate(sentence) if not about & {*texts[max(at - 2, 0) : at], *texts[at + 2 : at + 4]}
        ]
        if all(any(same_stem(word, token.text) or heard_as(word, token) for token in uses) for word in words):
            used.append(sentence)
    # "Sure, I can use rain" is a preamble: the sentence is the one that says the most of its own.
    for sentence in sorted(used, key=lambda said: (-sum(not frames(t) for t in said), -said[0].start_s)):
        if len({token.text for token in sentence}) >= MIN_SENTENCE_WORDS:
            return Attempt(
                5,
                f"used {few(words)} in a sentence (its sense is not checked)",
                without_courtesies(sentence) or sentence,
            )
    remark = "said the word, but in no sentence" if used else f"did not use {few(words)}"
    return Attempt(2 if used else 1, remark, without_courtesies(tokens))
