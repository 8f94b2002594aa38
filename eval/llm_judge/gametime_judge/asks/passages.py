"""The part of a prompt that is material and not instruction: a sentence to repeat, or words said alone."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from gametime_judge.asks.text import CLAUSE_PAUSE_S, Text, UnsureError
from gametime_judge.english.tokens import Token, breaks, phrases, sentences
from gametime_judge.english.vocabulary import COURTESY, FRAME_WORDS

# So much silence sets a word apart.
LONE_WORD_PAUSE_S = 0.25
# Beats of one demonstration differ by less than this share of their median.
BEAT_SPREAD = 0.3
_ASKING = re.compile(
    r"\b(?:repeat\w*|echo\w*|parrot|mimic|recite|restate|shadow\w*|copy|say|saying|sentence|phrase|verbatim|words?"
    r"|back to me|(?:this|it|that|right|straight) back|after me|_)\b"
)
_LEAD_IN = (
    r"after me|(?:this|the|following|my|next) (?:\w+ )?(?:sentence|phrase|line|statement|words)(?: is)?|the following"
    r"|what i (?:say|said)|word for word|verbatim|back(?: to me)?"
    r"|(?:repeat|say|echo|recite|parrot)(?: this(?! sentence | phrase | line ))?|here it is"
    r"|(?:repeat|repeated|say|said|echo|echoed|back) is|(?<=_ )(?:then )?(?:say|repeat)|_"
)
_AFTERTHOUGHT = (
    r"(?:right |straight )?back to me|after me|for me|please"
    r"|(?:(?:and|but|in|within|under|over|after|for|at|least|take|taking|less|than|no|more|finish|wait|a) )+_"
)


def read_sentence(text: Text) -> list[Token]:
    if quotes := [quote for quote in text.quotes() if len(quote) > 1]:
        return max(quotes, key=len)
    clauses = [part for clause in phrases(text.tokens, CLAUSE_PAUSE_S) for part in _split_run_on(clause)]
    asking = [index for index, clause in enumerate(clauses) if _is_instruction(clause) and _asks(clause)]
    if not asking:
        # The sub-task's name says that there is a sentence, and it is put last.
        *before, last = sentences(text.tokens)
        if before and len(last) > 2 and not _is_instruction(last):
            return last
        raise UnsureError("no request to repeat was heard")
    if (back := next((k for k, clause in enumerate(clauses) if k and _points_back(clause)), None)) is not None:
        return sentences([token for clause in clauses[:back] for token in clause])[-1]
    runs = []
    # What ends the prompt after a colon is the sentence, whatever its words.
    if len(clauses) > 1 and clauses[-2][-1].mark == ":" and asking[0] < len(clauses) - 1 and _is_plain(clauses[-1]):
        return clauses[-1]
    *_, last = said = sentences(text.tokens)
    if len(said) > 1 and said[-2][-1].mark == ":" and _asks(said[-2]) and len(last) > 1 and not _asks(last):
        return last
    for is_instruction, group in groupby(enumerate(clauses), key=lambda pair: _is_instruction(pair[1])):
        indices, members = zip(*group, strict=True)
        if not is_instruction and sum(map(len, members)) > 1:
            runs.append((indices[0], [token for clause in members for token in clause]))
    # The sentence follows the request; what comes before it is small talk, unless nothing follows.
    announced = [tokens for index, tokens in runs if index and _announces(clauses[index - 1])]
    candidates = announced or [tokens for index, tokens in runs if index > asking[0]] or [tokens for _, tokens in runs]
    if len(candidates) != 1 and not (candidates and candidates[-1][-1] is text.tokens[-1]):
        raise UnsureError("the sentence to repeat could not be told from the instruction")
    if len(sentences(candidates[-1])) > 1 and not announced:
        raise UnsureError("more than one sentence could be the one to repeat")
    return candidates[-1]


def _announces(clause: Sequence[Token]) -> bool:
    last = clause[-1]
    return last.mark == ":" or (
        last.mark == ","
        and last.text in ("sentence", "phrase", "line")
        and clause[0].text in ("here's", "here", "this")
    )


def _points_back(clause: Sequence[Token]) -> bool:
    return clause[0].text in ("that", "that's") and clause[-1].text in ("sentence", "phrase", "line")


def _is_plain(clause: Sequence[Token]) -> bool:
    return len(clause) > 1 and not _asks(clause)


def _asks(clause: Sequence[Token]) -> bool:
    return bool(_ASKING.search(" ".join(token.text for token in clause)))


def _is_instruction(clause: Sequence[Token]) -> bool:
    if any(token.text == "_" for token in clause):
        return True
    foreign = sum(t.text not in FRAME_WORDS and t.text not in COURTESY and t.text != "1" for t in clause)
    return foreign <= len(clause) * 0.34 if _asks(clause) or clause[-1].mark == ":" else not foreign and len(clause) < 6


def _split_run_on(clause: list[Token]) -> list[list[Token]]:
    """Cut "repeat after me the sky is blue in _" where the instruction ends and where it resumes."""
    text = Text(clause)
    foreign = [i for i, t in enumerate(clause) if t.text not in FRAME_WORDS | COURTESY | {"_", "1"}]
    ends = [text.indices(match).stop for match in text.find(_LEAD_IN)]
    start = max((end for end in ends if foreign and end <= foreign[0]), default=0)
    outright = [text.indices(match).stop for match in text.find("repeat after me")]
    if len(foreign) < 2 and outright and len(clause) - outright[0] > 2 and foreign and foreign[0] >= outright[0]:
        start = outright[0]
    elif not start or len(foreign) < 2:
        return [clause]
    resumes = [text.indices(match).start for match in text.find(_AFTERTHOUGHT)]
    stop = min((index for index in resumes if index > foreign[:2][-1]), default=len(clause))
    return [part for part in (clause[:start], clause[start:stop], clause[stop:]) if part]


def is_alone(tokens: Sequence[Token], index: int) -> bool:
    """Set off by a pause on one side, and by a pause or punctuation on the other."""
    sides = list(pairwise(tokens[max(index - 1, 0) : index + 2]))
    paused = [right.start_s - left.end_s >= LONE_WORD_PAUSE_S for left, right in sides]
    return all(paused) or (any(paused) and all(breaks(left, right, LONE_WORD_PAUSE_S) for left, right in sides))
