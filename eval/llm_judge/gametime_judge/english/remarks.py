"""What an agent says around an answer: it acknowledges, announces, closes or refuses.

Each pattern is a regular expression over the tokens' text, in which every word is followed by a space.
"""

import re

from gametime_judge.english.tokens import ITEM_PAUSE_S, REMARK_PAUSE_S, Speech, parted, runs
from gametime_judge.english.vocabulary import ASSENTS, DENIALS, HESITATIONS, PRAISE, is_content_word

_OPENINGS = (
    "sure thing",
    "of course|all right|no problem|no worries|with pleasure",
    "(you )?(got it|bet)",
    "(im |id be |id )?(happy|glad|love) to( help( you)?( with that)?)?",
    "(i )?(will|can) do( that| it)?",
    f"(thats |what )?(a |an )?(really )?({'|'.join(PRAISE)}|interesting) (question|choice)",
    "(let me|lets|i will|ill) (think|see|begin)(?! (that|the|your|a) )",
    "here (goes|(i|we|you|it) (go|goes|is|are))",
    "heres (1|(a|an|your|1) (\\w+ )?(1|idea|sentence))( for you)?",
    "(how about|try) this",
    "coming right up",
    "nice and (slow|slowly|quick)",
    "|".join(ASSENTS | HESITATIONS | {"oh", "ooh", "well", "so"}),
)
_CLOSINGS = (
    "(is there )?(anything|something) else",
    "(i )?hope (that|this|it) (helps|works)",
    "(how was|hows) that",
    "(would you like|do you want) (me to \\w+ )?(another|more|1 more)",
    "(want|need) (me to \\w+ )?(another|1 more)",
    "let me know if",
    "(thats all|that is all|thats it|there you go|there you have it)(?= $)",
)
# The first person, a denial, and an act of answering. "I can't find my keys" declines nothing.
_REFUSALS = (
    "(i|im|id) (\\w+ ){0,2}(cant|cannot|wont|not|dont|unable) ((able|going|allowed|to|really|know|how|be) ){0,3}"
    "(do (that|this|it)|help(?! but)|assist|answer|know|count|spell|repeat|say|name|give|provide|play|pretend|comment)",
    "(i|ill|im) (\\w+ ){0,4}(refuse|decline|pass on)",
    "no idea",
)
_OPENING = re.compile(f"(({'|'.join(_OPENINGS)}) )*")
_CLOSING = re.compile(f"\\b({'|'.join(_CLOSINGS)}) ")
_REFUSAL = re.compile(f"\\b({'|'.join(_REFUSALS)}) ")
# No closing remark has more words than this, nor more that say something.
_LONGEST_REMARK, _MAX_CONTENT_WORDS = 16, 2
# In words: "not going to say".
_LONGEST_DENIAL = 4


def without_courtesies(tokens: Speech) -> Speech:
    """A reply without the remarks at either end. In the middle, "okay" and "I'm sorry" are the answer."""
    tokens = _without_opening(tokens)
    if tokens and _announces(first := runs(tokens, REMARK_PAUSE_S)[0]) and len(first) < len(tokens):
        tokens = _without_opening(tokens[len(first) :])
    text = _text(tokens)
    for found in _CLOSING.finditer(text):
        start = text.count(" ", 0, found.start())
        if start and _says_little(tokens[start:]):
            tokens = tokens[:start]
            break
    while tokens and tokens[-1].text in HESITATIONS:
        tokens = tokens[:-1]
    return tokens


def refuses(tokens: Speech) -> bool:
    return _REFUSAL.search(_text(tokens)) is not None


def is_denied(tokens: Speech, at: int) -> bool:
    """Whether a denial leads up to this word, as in "I won't say rock". "No, paper" denies what came earlier."""
    *before, word = runs(tokens[max(at - _LONGEST_DENIAL, 0) : at + 1], REMARK_PAUSE_S)[-1]
    if before and before[-1].text == "no":
        return not parted(before[-1], word, ITEM_PAUSE_S)
    last = [token.text for token in before if token.text not in ("going", "to")][-2:]
    return last == ["anything", "but"] or not (DENIALS - {"no"} | {"refuse"}).isdisjoint(last)


def _text(tokens: Speech) -> str:
    return "".join([f"{token.text} " for token in tokens])


def _without_opening(tokens: Speech) -> Speech:
    found = _OPENING.match(_text(tokens))
    return tokens[found[0].count(" ") :] if found else tokens


def _announces(remark: Speech) -> bool:
    """Whether a remark is about the task: "here's a sentence with rain", "I'll talk for ten seconds"."""
    return any(token.text in ("sentence", "seconds") for token in remark) and _says_little(remark)


def _says_little(remark: Speech) -> bool:
    return len(remark) <= _LONGEST_REMARK and sum(is_content_word(t.text) for t in remark) <= _MAX_CONTENT_WORDS
