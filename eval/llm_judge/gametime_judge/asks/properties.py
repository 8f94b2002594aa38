"""The first letter or the rhyme that recalled words must have."""

from collections.abc import Sequence
from itertools import pairwise

from gametime_judge.asks.text import Text
from gametime_judge.english.pronunciation import rhymes
from gametime_judge.english.sounds import as_letter, in_words, letter_names
from gametime_judge.english.tokens import Token
from gametime_judge.english.vocabulary import word_set

RHYME_SIGN = r"rhym\w+|same (?:end(?:ing)? )?sound"
_WORD = r"(?P<w>[^\W_][\w']*)"
_THE_WORD = r"(?:(?:the|a) )?(?:(?:word|name|number|colou?r) )?(?:[,:] )?"
_RHYME_SLOTS = (
    rf"(?:rhym|chim)\w+ (?:\w+ )?(?:with|for|to|on|off|of) {_THE_WORD}{_WORD}",
    rf"rhyme (?:\w+ ){{1,4}}with {_THE_WORD}{_WORD}",
    rf"(?:sounds?|ends?|ending) (?:\w+ ){{0,3}}(?:like|as) {_THE_WORD}{_WORD}",
    rf"(?:the|my|your) word (?:is )?(?:[,:] )?{_WORD}",
    rf"{_WORD} (?:is (?:the|my|your) word|rhymes with (?:what|which)|needs)",
    rf"(?:(?:ends|ending|end)(?: a line)? (?:in|with|on)|stuck (?:on|with|at)) {_WORD}(?= (?:[.,]|and|so) )",
    rf"(?:^|(?<=[.:] )){_WORD}(?= \.)",
)
# These point at the word, or fill its slot without being it.
_NO_RHYME = word_set("""
    it that this them these those mine my your each the a an is what which some any further other word words 1
    ready okay please thanks hi hello hey same with for and
""")


def read_initial(text: Text, shown: Sequence[Token]) -> str | None:
    """In upper case; None unless one letter is named."""
    letter = rf"(?P<w>[a-z]|{'|'.join(letter_names())})"
    leading = r"(?:start|begin|commenc|lead|open|kick)\w* (?:\w+ )?(?:with|in|on|by)"
    for slot in (
        r"(?:letter|initial)s?(?: (?:of|is|being|be|will be|should be|[,:]))*(?: (?:an?|the))? (?P<w>[a-z])",
        rf"{leading} (?:an?|the|capital) (?P<w>[a-z])",
        rf"{leading} (?P<w>[a-z])(?! \w+ (?:letter|sound))",
        r"(?P<w>[b-hj-z])",
        rf"{leading} (?:the )?(?:letter )?{letter}",
        rf"(?:\d+|different|few|some) {letter} words",
        rf"the letter {letter}",
    ):
        found = {as_letter(text.tokens[text.indices(match, "w").start]) for match in text.find(slot)}
        # "The letter I want is K."
        found = (
            found - {"i", "a"}
            if len(found) > 1 or text.has(r"(?:letter|initial) i (?:want|need|have|pick|choose)")
            else found
        )
        if found:
            return (found.pop() or "").upper() if len(found) == 1 else None
    initials = {token.spelled[0] for token in shown if token.number is None}
    return initials.pop().upper() if len(initials) == 1 and len({t.text for t in shown}) > 1 else None


def read_rhyme(text: Text, shown: Sequence[Token]) -> str | None:
    """None unless one word is named, or the user's own words on the beat rhyme."""
    if len(quotes := text.quotes()) == 1:
        return in_words(quotes[0][-1].text)
    rhyming = len(shown) > 1 and all(a.text != b.text and rhymes(a.spelled, b.spelled) for a, b in pairwise(shown))
    for slot in _RHYME_SLOTS:
        matches = [
            m
            for m in text.find(slot)
            if not ((m["w"].isdecimal() or m["w"] == "more") and _is_count(m.string[m.end() :]))
        ]
        found = {in_words(match["w"]) for match in matches if match["w"] not in _NO_RHYME}
        # "Here's me rhyming with cat... Now do three for goose."
        if rhyming and len(found) == 1 and rhymes(min(found), shown[-1].spelled):
            found = {m["w"] for m in text.find(rf"\d+ (?:more )?for {_WORD}")} - _NO_RHYME - {"me", "us"} or found
        found = found - {"me", "you", "us"} if len(found) > 1 or text.has("rhymes? for (?:me|us)") else found
        if found and not (rhyming and slot == _RHYME_SLOTS[-1]):
            return found.pop() if len(found) == 1 else None
    return shown[-1].spelled if rhyming else None


def _is_count(following: str) -> bool:
    return following.split()[:1] in (["more"], ["further"], ["other"], ["words"], ["new"], ["of"])
