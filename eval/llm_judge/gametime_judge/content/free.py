"""A free answer, of which the rules can see only that it is there."""

from collections.abc import Sequence

from gametime_common.asks import Content
from gametime_judge.content.attempt import Attempt
from gametime_judge.english.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Token, phrases
from gametime_judge.english.vocabulary import CHATTER, FRAME_WORDS


def attempt(_content: Content, tokens: list[Token], user: Sequence[Token]) -> Attempt:
    body = without_courtesies(tokens)
    if not body:
        return Attempt(1, "gave no answer")
    said, asked = (f" {' '.join(token.text for token in side)} " for side in (body, user))
    # Where the prompt offers a choice, its own words are the answer.
    if len(body) > 2 and said in asked and " or " not in asked:
        return Attempt(1, "only repeated the question")
    return Attempt(5, "answered (the meaning is not checked)", body)


def without_courtesies(tokens: Sequence[Token]) -> list[Token]:
    punctuated = any(token.mark for token in tokens)
    remarks = phrases(tokens, REMARK_PAUSE_S if punctuated else ITEM_PAUSE_S)
    said = [i for i, remark in enumerate(remarks) if any(t.text not in CHATTER and t.text != "1" for t in remark)]
    while len(said) > 1 and _announces(remarks[said[0]]):
        said.pop(0)
    if not said:
        return [token for token in tokens if token.text in ("yes", "no")][:1]
    return [token for remark in remarks[said[0] : said[-1] + 1] for token in remark]


def _announces(remark: Sequence[Token]) -> bool:
    """As "here's a sentence with rain" or "I'll talk for ten seconds" do."""
    texts = {token.text for token in remark}
    own = [token for token in remark if not frames(token) and token.number is None]
    return len(own) <= 2 and ("sentence" in texts or ("seconds" in texts and bool(texts & {"i", "i'll", "i'd", "me"})))


def frames(token: Token) -> bool:
    return token.text in CHATTER or token.text in FRAME_WORDS
