"""What a remark does in a conversation: it acknowledges, announces, closes or refuses, or it says something."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gametime_judge.english.tokens import Token, sentences
from gametime_judge.english.vocabulary import CHATTER, FRAME_WORDS, INTERJECTIONS

_ACKNOWLEDGEMENT = re.compile(
    r"(?:(?:ok|okay|sure(?: thing)?|alright|all right|right|yes|yeah|yep|well|so|oh|ooh|um|uh|er|hmm|mm|of course"
    r"|certainly|absolutely|definitely|gladly|no problem|with pleasure|you bet|(?:you )?got it|understood|will do"
    r"|(?:i'd be |i'm )?(?:happy|glad) to(?: help)?|i'd love to|i (?:will|can do that)|coming(?: right)? up"
    r"|(?:that's |what )?(?:a )?(?:really )?(?:good|great|interesting) question|let me (?:think|see)|let's see"
    r"|here (?:goes|(?:i|we|you) go|it is|you are)|here's (?:1|an idea)(?: for you)?|how about this|try this"
    r"|i(?:'ll| will) (?:begin|start)(?: now)?|nice and slow(?:ly)?) ?)+"
)
_CLOSING = re.compile(
    r"\b(?:anything|something) else\b|\bhope (?:that|this|it) help|\bhow(?:'s| was) (?:that|my)\b"
    r"|\bhow(?:'d| did) i do"
    r"|\b(?:like|want|need) (?:\w+ ){0,4}(?:another|more)\b|\blet me know if\b"
    r"|^(?:that's|that is) (?:all|it)$|^done$"
)
_CANNOT = (
    r"(?:can't|cannot|can not|couldn't|won't(?: be able to)?|will not|unable to|not (?:able|going|allowed) to"
    r"|(?:don't|do not)(?: think i can| know how to| have the ability to| want to)?|(?:prefer|rather) not(?: to)?)"
)
# A refusal declines the task itself. "I can't find my keys" and "I can't imagine how that feels" decline nothing.
_REFUSAL = re.compile(
    rf"\bi(?:'m|'d| am| would)? (?:(?:really|just|actually|simply|afraid i) )?{_CANNOT} (?:(?:really|quite|actually) )?"
    r"(?:(?:do|(?:help|assist)(?: you)?)(?: with)?"
    r"(?: (?:that|this|it|those|characters|voices)\b(?! (?:without|unless|until|alone|anymore))|$)"
    r"|(?:answer|repeat|spell|count|comply|imitate|pretend|(?:do )?role ?play|think of (?:any|1))\b"
    r"|(?:say|play|provide|give you) (?:\w+|the word \w+)(?: for you| right now)?$"
    r"|(?:write|make|compose|create|come up with|give you) (?:up )?(?:a|any|that|the) (?:\w+ )?(?:sentence|word"
    r"|line)s?\b)"
    r"|\bi(?:'d| would)? (?:rather|prefer) not(?: to)?$|^(?:\w+ ){0,3}i (?:can't|cannot|won't)$"
    r"|\bi (?:didn't|don't|couldn't) (?:quite )?(?:catch|hear|understand)(?: that| you| what you| the question|$)"
    r"|^(?:\w+ ){0,3}(?:i (?:don't|do not) know(?: that| any| the answer)?(?: 1)?|no idea|no clue)$"
    r"|\bi (?:don't|do not) have the (?:ability|capability) to\b|\bi(?:'m| am) (?:unable|not able) to understand your\b"
    r"|\bdid you say\b|\b(?:could|can) you (?:please )?(?:repeat|say that again)\b"
)
# What an assistant goes on to say of itself, once it has refused.
_EXCUSE = re.compile(r"^i(?:'m| am) (?:designed|here|programmed) to\b|^i (?:recommend|suggest) using\b")
_ABOUT_A_NO = re.compile(
    r"\b(?:refus|declin|reject|stubborn|say(?:ing)? no\b|turn\w* (?:\w+ )?down|(?:who|that"
    r"|tell (?:\w+ ){1,3}i) (?:can't|won't|doesn't))"
)
_APOLOGY = frozenset(("sorry", "apologies", "apologize", "afraid", "unfortunately", "honestly"))


def words_of(tokens: Sequence[Token]) -> str:
    return " ".join(token.text for token in tokens)


def frames(token: Token) -> bool:
    """Whether a word is of the kind that surrounds a task. It may be an item all the same."""
    return token.text in CHATTER or token.text in FRAME_WORDS or token.text in INTERJECTIONS or token.text in _APOLOGY


def acknowledges(remark: Sequence[Token]) -> bool:
    return bool(_ACKNOWLEDGEMENT.fullmatch(words_of(remark)))


def announces(remark: Sequence[Token]) -> bool:
    """As "here's a sentence with rain" or "I'll talk for ten seconds" do."""
    texts = {token.text for token in remark}
    own = [token for token in remark if not frames(token) and token.number is None]
    return len(own) <= 2 and ("sentence" in texts or ("seconds" in texts and bool(texts & {"i", "i'll", "i'd", "me"})))


def closes(remark: Sequence[Token]) -> bool:
    own = [token for token in remark if not frames(token)]
    return len(own) <= 2 and bool(_CLOSING.search(words_of(remark)))


def asks_for_a_no(prompt: Sequence[Token]) -> bool:
    return bool(_ABOUT_A_NO.search(words_of(prompt)))


def without_refusals(tokens: Sequence[Token]) -> list[Token]:
    """A refusal reaches to the end of its sentence, or to "but": "I can't count that fast, but here goes"."""
    kept: list[Token] = []
    refused = False
    for sentence in sentences(tokens):
        turns = [0, *(at for at, token in enumerate(sentence) if token.text == "but"), len(sentence)]
        for start, stop in pairwise(turns):
            clause = words_of(sentence[start:stop])
            if _REFUSAL.search(clause) or (refused and _EXCUSE.search(clause)):
                refused = True
            else:
                kept += sentence[start:stop]
    return kept
