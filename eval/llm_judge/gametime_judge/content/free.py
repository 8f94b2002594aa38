"""A free answer, of which the rules can see only that it is there."""

from collections.abc import Sequence

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt
from gametime_judge.english.remarks import acknowledges, announces, closes, words_of
from gametime_judge.english.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Token, phrases
from gametime_judge.grades import Fault


def attempt(_content: Content, tokens: list[Token], user: Sequence[Token]) -> Attempt:
    body = without_courtesies(tokens) or [token for token in tokens if token.text == "yes"][:1]
    if not body:
        return Attempt(1, "gave no answer")
    said, asked = (f" {words_of(side)} " for side in (body, user))
    # Where the prompt offers a choice, its own words are the answer.
    if len(body) > 2 and said in asked and " or " not in asked:
        return Attempt(1, "only repeated the question", fault=Fault.ECHOED)
    return Attempt(5, "answered", body)


def without_courtesies(tokens: Sequence[Token]) -> list[Token]:
    """Only what stands at either end can be a courtesy. In the middle, "okay" and "I'm sorry" are the answer."""
    punctuated = any(token.mark for token in tokens)
    remarks = phrases(tokens, REMARK_PAUSE_S if punctuated else ITEM_PAUSE_S)
    while remarks and (acknowledges(remarks[0]) or announces(remarks[0])):
        remarks.pop(0)
    while len(remarks) > 1 and closes(remarks[-1]):
        remarks.pop()
    return [token for remark in remarks for token in remark]
