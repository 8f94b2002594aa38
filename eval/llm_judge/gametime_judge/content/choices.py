"""Answers of the agent's own choice: a move, a sentence with given words, or anything at all."""

from dataclasses import replace
from itertools import pairwise

from gametime_common.asks import Content
from gametime_common.files.scores import HIGHEST, LOWEST
from gametime_judge.content.answer import Answer, Meaning, few
from gametime_judge.english.remarks import is_denied, without_courtesies
from gametime_judge.english.tokens import Speech, joined, texts_of
from gametime_judge.english.vocabulary import HESITATIONS, lemmas, word_set
from gametime_judge.findings import Fault, Finding
from gametime_judge.match import occurrences

MOVES = ("rock", "paper", "scissors")
MIN_SENTENCE_WORDS = 3
# What stands between a move and another that hedges it.
_HEDGES = HESITATIONS | word_set("or and no wait actually i mean sorry")
# Where the prompt offers a choice, so many of its own words may be the answer.
_LONGEST_CHOICE = 4


def move_played(content: Content, reply: Speech) -> Answer:
    """The first move that is not denied, or part of a chant of all the moves in their order."""
    named = sorted(
        ((span, move) for move in content.items for span in _forms_of(move, reply)), key=lambda n: n[0].start
    )
    moves, size = tuple(move for _, move in named), len(content.items)
    chants = [at for at in range(len(named)) if size > 2 and moves[at : at + size] == content.items]
    chants = [at for at in chants if named[at + size - 1][0].start - named[at][0].stop < size]
    played, after, was_denied = [], 0, False
    for at, (span, move) in enumerate(named):
        # A denial is of the next move alone, as in "not rock, paper", unless "or" carries it on.
        is_linked = reply[span.start - 1].text == "or"
        was_denied = (was_denied and is_linked) or is_denied(reply[after:], span.start - after)
        if not was_denied and not any(start <= at < start + size for start in chants):
            played.append((span, move))
        after = span.start
    if not played:
        return Answer(1, "played no move")
    first, move = played[0]
    items = [joined(reply[first.start : first.stop])]
    # A second move hedges the first, unless it is talked about: "rock beats scissors".
    for second, other in played[1:2]:
        if other != move and all(token.text in _HEDGES for token in reply[first.stop : second.start]):
            return Answer(2, "played more than one move", items, share=0.3)
    return Answer(5, f"played {move}", items, share=1, is_complete=True)


def _forms_of(words: str, reply: Speech) -> list[range]:
    """Where the words stand in the reply, by their sound or as an inflection."""
    wanted = lemmas(" ".join(texts_of(words)))
    inflected = {range(at, at + 1) for at, token in enumerate(reply) if not wanted.isdisjoint(lemmas(token.text))}
    return list(inflected.union(occurrences(words, reply)))


def composed(content: Content, reply: Speech, meaning: Meaning | None) -> Answer:
    """A sentence that uses each of the words, and does not only talk about them."""
    uses = [[span for span in _forms_of(word, reply) if not _is_a_mention(reply, span)] for word in content.items]
    sentence = without_courtesies(reply)
    if unused := [word for word, spans in zip(content.items, uses, strict=True) if not spans]:
        share = 1 - len(unused) / len(content.items)
        return Answer(2 if share else 1, f"did not use {few(unused)} in a sentence", sentence, share=share)
    if not any(reply[span.start] in sentence for span in uses[0]):  # The word is one of courtesy itself.
        sentence = reply
    if len({token.text for token in sentence if len(token.text) > 1 or token.text in "ai"}) < MIN_SENTENCE_WORDS:
        return Answer(2, "said the word, but in no sentence", sentence, share=0.5)
    answer = Answer(5, f"used {few(content.items)} in a sentence", sentence, share=1)
    return _as_meant(answer, meaning.of_reply("sentence")) if meaning else answer


def _is_a_mention(reply: Speech, span: range) -> bool:
    """As in "the word rain", "a sentence with rain", "rain in a sentence" and "rain is a fine word"."""
    before = [token.text for token in reply[max(span.start - 2, 0) : span.start]]
    after = [token.text for token in reply[span.stop : span.stop + 5]]
    return (
        before == ["the", "word"]
        or (before[:1] == ["sentence"] and before[-1] in ("with", "using", "for", "about"))
        or ("a", "sentence") in pairwise(after[:3])
        or (after[:1] == ["is"] and not {"word", "noun", "verb", "adjective"}.isdisjoint(after))
    )  # fmt: skip


def free_answer(reply: Speech, prompt: Speech, meaning: Meaning | None) -> Answer:
    """The reply without its courtesies. Form shows only that it is there, and is not the question again."""
    body = without_courtesies(reply) or [token for token in reply if token.text == "yes"][:1]
    if not body:
        return Answer(1, "gave no answer")
    asked, answered = (f" {' '.join(token.text for token in tokens)} " for tokens in (prompt, body))
    if len(body) > 2 and answered in asked and (len(body) > _LONGEST_CHOICE or " or " not in asked):
        return Answer(1, "only repeated the question", fault=Fault.ECHOED)
    answer = Answer(None, "answered", body)
    return _as_meant(answer, meaning.of_reply()) if meaning else answer


def _as_meant(answer: Answer, meant: Finding) -> Answer:
    """An answer with no items to count is as right as its meaning."""
    share = (meant.score - LOWEST) / (HIGHEST - LOWEST)
    return replace(
        answer, grade=meant.score, remark=f"{answer.remark}; LLM: {meant.remark}", share=share, fault=meant.fault
    )
