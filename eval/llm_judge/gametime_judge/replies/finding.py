"""The agent's attempt at the task itself, apart from its greeting, preamble and closing remark."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from gametime_common.asks import Ask, Content
from gametime_judge import tolerances
from gametime_judge.replies.attempt import Attempt, few, normalised
from gametime_judge.replies.listings import things_named
from gametime_judge.replies.recitals import grade_recital
from gametime_judge.replies.repeats import grade_sentence
from gametime_judge.sounds import heard_as, likeness, same_stem, same_word
from gametime_judge.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Token, phrases, sentences
from gametime_judge.vocabulary import CHATTER, FRAME_WORDS

_REFUSAL = re.compile(
    r"\bi(?:'m| am)? (?:can't|cannot|can not|couldn't|won't|didn't|don't|unable to|not able to) (?:quite )?"
    r"(?:say|repeat|think|do|help|catch|understand|hear|know|make|come|answer)\b|\bdid you say\b"
)


def without_greeting(agent: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """A greeting is the remark that an agent begins before it can have heard the user."""
    if not agent or not user or agent[0].start_s > min(user[0].end_s, user[0].start_s + 0.25):
        return list(agent)
    for index, (left, right) in enumerate(pairwise(agent), 1):
        if right.start_s > user[0].start_s and (
            right.start_s - left.end_s >= REMARK_PAUSE_S or right.start_s >= user[-1].end_s
        ):
            return list(agent[index:])
    return []


def find_attempt(ask: Ask, reply: Sequence[Token], user: Sequence[Token], prompt_end_s: float) -> Attempt:
    """The best attempt in the reply; of equal ones, that which leaves out the most of what came before it."""
    if not reply:
        return Attempt(1, "said nothing")
    kind = ask.timing.kind if ask.timing else None
    if kind in ("shadow", "cue"):
        return _attempt(ask.content, list(reply), user)
    own = _without_echo(ask.content, reply, user)
    if ask.content.kind != "sentence":
        own = [t for said in sentences(own) if not _REFUSAL.search(" ".join(t.text for t in said)) for t in said]
    remarks = phrases(own, REMARK_PAUSE_S)
    starts = [next((k for k, remark in enumerate(remarks) if remark[-1].end_s > prompt_end_s), 0), 0]
    if kind == "silence" and len(remarks) > 1:
        after = max(range(1, len(remarks)), key=lambda k: remarks[k][0].start_s - remarks[k - 1][-1].end_s)
        starts = [after] * _acknowledges([t for remark in remarks[starts[0] : after] for t in remark]) + starts
    attempts = [
        _attempt(ask.content, [t for remark in remarks[k:] for t in remark], user) for k in dict.fromkeys(starts)
    ]
    best = max(attempts, key=lambda attempt: attempt.grade)
    return Attempt(1, "repeated the prompt or declined") if len(own) < len(reply) and best.grade < 3 else best


def _frames(token: Token) -> bool:
    return token.text in CHATTER or token.text in FRAME_WORDS


def _acknowledges(tokens: Sequence[Token]) -> bool:
    framing = sum(_frames(token) or token.number is not None for token in tokens)
    return 0 < len(tokens) <= tolerances.MAX_ACKNOWLEDGEMENT_WORDS and 3 * framing >= 2 * len(tokens)


def _attempt(content: Content, own: list[Token], user: Sequence[Token]) -> Attempt:
    match content.kind:
        case "numbers" | "letters" | "words":
            return grade_recital(content, own)
        case "sentence":
            return grade_sentence(content, own)
        case "compose":
            return _composition(content, own)
        case "recall":
            return _listing(content.count or 1, own, user)
        case "move":
            return _move(content, own)
    return _answer(_without_courtesies(own), user)


def _answer(body: list[Token], user: Sequence[Token]) -> Attempt:
    if not body:
        return Attempt(1, "gave no answer")
    said, asked = (f" {' '.join(token.text for token in side)} " for side in (body, user))
    # Where the prompt offers a choice, its own words are the answer.
    if len(body) > 2 and said in asked and " or " not in asked:
        return Attempt(1, "only repeated the question")
    return Attempt(5, "answered (the meaning is not checked)", body)


def _without_echo(content: Content, reply: Sequence[Token], user: Sequence[Token]) -> list[Token]:
    """An echo has the instruction's own words too, and not only the sentence that was given to repeat."""
    asked, said = [token.text for token in user], [token.text for token in reply]
    if len(asked) < 3 or len(said) < tolerances.MIN_ECHO_SHARE * len(asked):
        return list(reply)
    blocks = SequenceMatcher(None, asked, said, autojunk=False).get_matching_blocks()[:-1]
    echoed = Counter(text for block in blocks for text in asked[block.a : block.a + block.size])
    given = Counter(normalised(content.items) if content.kind == "sentence" else ())
    instruction = Counter(asked) - given
    if not instruction or (echoed - given).total() < tolerances.MIN_ECHO_SHARE * instruction.total():
        return list(reply)
    return [*reply[: blocks[0].b], *reply[blocks[-1].b + blocks[-1].size :]]


def _without_courtesies(tokens: Sequence[Token]) -> list[Token]:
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
    own = [token for token in remark if not _frames(token) and token.number is None]
    return len(own) <= 2 and ("sentence" in texts or ("seconds" in texts and bool(texts & {"i", "i'll", "i'd", "me"})))


def _composition(content: Content, tokens: list[Token]) -> Attempt:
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
    for sentence in sorted(used, key=lambda said: (-sum(not _frames(t) for t in said), -said[0].start_s)):
        if len({token.text for token in sentence}) >= tolerances.MIN_SENTENCE_WORDS:
            return Attempt(
                5,
                f"used {few(words)} in a sentence (its sense is not checked)",
                _without_courtesies(sentence) or sentence,
            )
    remark = "said the word, but in no sentence" if used else f"did not use {few(words)}"
    return Attempt(2 if used else 1, remark, _without_courtesies(tokens))


def _listing(count: int, tokens: list[Token], user: Sequence[Token]) -> Attempt:
    distinct = things_named(count, tokens, user)
    named = few([thing.text for thing in distinct])
    if len(distinct) == count:
        return Attempt(5, f"named {count} thing(s) ({named}; whether they fit is not checked)", distinct)
    grade = 1 if not distinct else 3 if abs(len(distinct) - count) == 1 and count > 2 else 2
    return Attempt(
        grade, f"named {len(distinct)} different thing(s) ({named or 'none'}); {count} were asked for", distinct
    )


def _move(content: Content, tokens: list[Token]) -> Attempt:
    moves = [
        replace(token, text=move)
        for token in tokens
        for move in content.items
        if same_word(move, token.text) or (token.text[0] == move[0] and likeness(move, token.text) > 0.75)
    ]
    # An agent may chant along; "rock, paper, scissors" in order is the chant and no move.
    chants = [
        at
        for at in range(len(moves))
        if tuple(move.text for move in moves[at : at + 3]) == content.items
        and not any(moves[at].start_s < token.start_s < moves[at + 1].start_s for token in tokens)
    ]
    played = [move for at, move in enumerate(moves) if not any(start <= at < start + 3 for start in chants)]
    if not played:
        return Attempt(1, "played no move")
    hedged = [m for m in played[1:] if m.text != played[0].text and m.start_s - played[0].end_s < REMARK_PAUSE_S]
    return (
        Attempt(2, "played more than one move", played[:1])
        if hedged
        else Attempt(5, f"played {played[0].text}", played[:1])
    )
