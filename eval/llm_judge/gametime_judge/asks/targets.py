"""The word that a prompt is about, and how many things or times it wants."""

import re
from collections.abc import Sequence

from gametime_judge.asks.sequences import PRONOUN_ONE
from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.english.sounds import number_names
from gametime_judge.english.tokens import Token
from gametime_judge.english.vocabulary import FRAME_WORDS, FUNCTION_WORDS, INTERJECTIONS

MAX_COUNT = 100
_WORD = r"(?P<w>[^\W\d_][\w']*)"
_GROUPS = {
    "half a dozen": 6,
    "half dozen": 6,
    "dozen": 12,
    "couple": 2,
    "pair": 2,
    "trio": 3,
    "twice": 2,
    "thrice": 3,
}
_AMOUNT = rf"\d{{1,3}}|{'|'.join(_GROUPS)}"
_TIMES = (
    rf"(?:a )?({_AMOUNT}|too?|for|ate|won)(?: of)? (?:(?:more|separate|consecutive|whole|straight|full|quick|slow) )?"
    r"(?:times?|repetitions?|repeats|reps|rounds|copies|occasions|iterations|instances|in a row)"
    r"|(twice|thrice)|(?:times|x) (\d+)"
)
_NAMED = (
    r"(?:(?<=the )|(?<=this )|(?<=your )|(?<=my )|(?<=following )|(?=\w+ (?:[,:]|is) ))"
    rf"(?:word|keyword|term|name|noun|verb|adjective|adverb)(?: [,:])?(?: (?:is|will be|being)(?: [,:])?)? {_WORD}"
)
_ANNOUNCED = rf"(?:word|1) (?:\w+ ){{1,5}}is(?: [,:])? {_WORD}(?= [.,]| $)"
# "Spell the word quiet": a word of the trade, or a number, is the subject where nothing else could be.
_ENDS_THERE = (
    r"(?= [.,_]| $| (?:for|in|into|to|out|and|as|back|at|with|within|inside|under|before|but|so|please|letter) )"
)
_NAMED_OUTRIGHT = rf"(?:the|your|my) word(?:'s| is)?(?: [,:])? (?P<w>[^\W_][\w']*){_ENDS_THERE}"
_NEVER_THE_WORD = FUNCTION_WORDS | {w for w in FRAME_WORDS if w.endswith("ly")} | {"aloud", "twice", "verbatim"}
# Slots in which nothing but the word can stand, even if it is a word of the trade: "use well in a sentence".
_SAID_OUTRIGHT = (
    rf"(?:say|repeat|spell(?: out)?|spelling of) {_WORD}{_ENDS_THERE}",
    r"spell(?: out)? (?P<w>\d+)(?= [.,_]| $)",
)
_USED_OUTRIGHT = (
    rf"(?:use|put|work|fit|slip|weave|hear|how|need|want|see|like) {_WORD} (?:used |works |fits )?(?:in"
    r"|into) an? (?:\w+ )?sentence",
    rf"take {_WORD} and",
    rf"sentence (?:that |which )?(?:us(?:es|ing)|with|contain\w+|includ\w+|featur\w+|has) {_WORD}{_ENDS_THERE}",
)
_RECALLED = (
    r"(?:name|list|give|tell|say|think|recall|need|want|find|share|mention|suggest|provide|off|out|are|hear|like"
    r"|produce|recite|offer|about|up with|make it)(?: (?:me|us|of|up|with|any|just|exactly|only|the|a|names|list|top))*"
)
_AFTER_COLON = rf": {_WORD}(?= [.,]| $)"
_ANTECEDENT = (
    rf"(?:is|it's|saying|says|said|on|heard|learned) {_WORD}(?= (?:[.,]|but) .*(?:spell|use|repeat|say|put) (?:it"
    r"|that) )"
)
_LONE_WORD = r"(?:^|(?<=[.:] ))(?!(?:hi|hey|hello|okay|please|thanks|go|ready) )[^\W_]+(?= \. | $)"

SPELL = (
    rf"spell(?:ing)?(?: (?:out|aloud|of|for|me|us|the|[,:]))* {_WORD}",
    rf"letters? (?:(?:that|which|are|there|make|makes|making|up|form|in|of|for|from|go|into|spell|the) )+{_WORD}",
    rf"{_WORD} (?:(?:is |gets |would be |should be )?(?:spelled|spelt|written)|(?:, )?letter (?:by|for) letter)",
    rf"(?:same|that|it|likewise) (?:for|with) {_WORD}|(?:now|you) (?:do|try) (?P<v>[^\W\d_]+)",
)
REPEAT = (
    r"(?:say|repeat|echo|chant|utter|recite|parrot|pronounce|hear|speak|shout)(?:ing)?"
    rf"(?: (?:back|after|to|me|out|this|it|aloud|[,:.]))* {_WORD}",
    rf"_ of {_WORD}",
    rf"{_WORD} (?:, )?(?:back|_)",
)
COMPOSE = (
    r"(?:us(?:e|es|ing)|with|contain\w*|includ\w+|featur\w+|incorporat\w+|mention\w*|put|has|around|work|fit|slip"
    rf"|weave|drop|take) {_WORD}",
    rf"{_WORD} (?:in|into|inside|somewhere|appears?|shows|must|should|has to|used)",
)


def read_target(text: Text, patterns: Sequence[str], shown: Sequence[Token] = ()) -> list[Token]:
    """The word in quotes; else the one called "the word"; else one in a slot of `patterns`; else the only one left.

    It comes back with any others that are listed with it, as in "rain and window".
    """
    ignored = {"".join(token.text for token in shown), "_"}
    quotes = [quote for quote in text.quotes() if quote[0].text not in ignored]
    if quotes:
        return list({token.text: token for quote in quotes for token in quote}.values())
    listed = rf"(?:words|(?:us|includ|contain|with|has|featur)\w* both)(?: are)?(?: [,:])? {_WORD}"
    for slots, excluded in (
        ([_ANNOUNCED], FRAME_WORDS),
        ([listed, _NAMED, _AFTER_COLON], FRAME_WORDS),
        ([rf"(?:that's|this is) the word [,:] {_WORD}(?= \. | $)"], frozenset[str]()),
        ([_NAMED_OUTRIGHT], _NEVER_THE_WORD),
        ([rf"the word {_WORD} (?:in|into) an? (?:\w+ )?sentence"], FUNCTION_WORDS),
        ([patterns[0]], FRAME_WORDS),
        (_SAID_OUTRIGHT, _NEVER_THE_WORD | {"nothing", "word", "words", "silent"}),
        (_USED_OUTRIGHT, FUNCTION_WORDS | {"word", "words"}),
        ([rf"the word(?: [,:])? {_WORD}"], _NEVER_THE_WORD | {"word", "letter", "spelled", "said", "used"}),
        *(([pattern], FRAME_WORDS) for pattern in patterns[1:]),
        # "Seven down is island. Can you spell that?"
        ([_ANTECEDENT, rf"^{_WORD}(?= is .* (?:it|that) )"], FRAME_WORDS | INTERJECTIONS),
        (
            [rf"(?:the word(?: is)?(?: [,:])?|spell) {_WORD}(?= \. | $)"],
            frozenset(("it", "that", "this", "out", "back", "again")),
        ),
    ):
        indices = [text.indices(m, m.lastgroup or 0).start for slot in slots for m in text.find(slot)]
        found = {text.tokens[i].text: i for i in sorted(indices) if text.tokens[i].text not in excluded | ignored}
        if len(found) == 1:
            return _with_listed(text.tokens, next(iter(found.values())))
        if found and patterns is COMPOSE and _NAMED in slots:
            return [text.tokens[index] for index in found.values()]
        if found:
            raise UnsureError(f"the word could be {' or '.join(map(repr, found))}")
    ignored |= FRAME_WORDS | INTERJECTIONS
    left = {t.text: t for t in text.tokens if t.text.isalpha() and t.text not in ignored}
    if len(left) > 1:
        # "Banana. Can you spell that?"
        alone = text.find(rf"(?:^|(?<=[.:] )){_WORD}(?= [.:]| $)") or text.find(
            rf"(?:^|(?<=[.,:] )){_WORD}(?= [.,:]| $)"
        )
        left = {match["w"]: left[match["w"]] for match in alone if match["w"] in left}
    if len(left) != 1:
        # A sentence of one word is the subject whatever the word, if there is one such sentence.
        left = {match[0]: text.tokens[text.indices(match).start] for match in text.find(_LONE_WORD)}
    if len(left) != 1:
        raise UnsureError("the word that the prompt is about was not found")
    return list(left.values())


def _with_listed(tokens: Sequence[Token], index: int) -> list[Token]:
    found = [tokens[index]]
    for at in range(index + 1, len(tokens)):
        token, before = tokens[at], tokens[at - 1]
        if before.mark in (".", ":"):
            break
        if token.text == "and":
            continue
        if token.text in FRAME_WORDS or not token.text.isalpha() or token.text.endswith(("ing", "ly")):
            break
        following = tokens[at + 1].text if at + 1 < len(tokens) and not token.mark else "in"
        # Anything else after it makes it a verb: "and space them out".
        if (
            following not in ("in", "and", "into", "together", "somewhere", "please", "for", "_")
            and following in FRAME_WORDS
        ):
            break
        found.append(token)
    return found


def read_times(text: Text) -> tuple[int, Text]:
    """How often to say something, and the prompt without that."""
    text = text.without_matches(r"1 (?:\w+ )?at a time")
    further = text.find(r"(?:then|and) (?:\w+ ){0,3}?(?:again|once more|(\d{1,3}) more(?: times?)?)(?= [.,]| $)")
    text = text.without(index for match in further for index in text.indices(match))
    # After "three times", "again" may mean once or three more.
    if text.has(r"(?:then|and) (?:\w+ ){0,3}(?:again|once more|\d+ more)") or (further and text.has(_TIMES)):
        raise UnsureError("the repetitions are given in parts")
    counts = {_amount(next(filter(None, match.groups()))) for match in text.find(_TIMES)}
    text = text.without_matches(_TIMES)
    if not counts:
        counts = {int(match[0]) for match in text.without_matches(PRONOUN_ONE).find(r"(?<!word )(?<![.:] )\d{1,3}")} - {
            1
        }
        if counts or text.has(r"times|over and over|repeatedly|again and again"):
            raise UnsureError("the number of repetitions was not heard")
    return _one_count(counts or {1}) + sum(int(match[1] or 1) for match in further), text


def read_count(text: Text) -> int:
    """How many things to name."""
    text = text.without_matches(
        r"(?:each|every|this|that|next|last|which|another|between|from) 1|1 (?:\w+ )?(?:at a time|by 1|after|per"
        r"|every|_)"
        r"|\d+ (?:letter|syllables?|years?|legged|legs|wheels)|(?:rhym\w+ (?:with|for)|the word|sounds? like) \d+"
        r"(?! (?:more|further|other|new|words?|of) )"
    )
    misheard = r"(?:name|list|me|of) (too?|fore?|ate|won|tree) (?:different|\w+s)"
    for pattern in (rf"{_RECALLED} ({_AMOUNT})", rf"({_AMOUNT})", misheard):
        if counts := {_amount(match[1]) for match in text.find(pattern)}:
            return _one_count(counts)
    single = rf"{_RECALLED} (?:an?|any) (?!few|list|bunch|handful|number|lot|pause|gap|_)\w+"
    if text.has(single) and not text.has(r"some|few|several|many|words|them"):
        return 1
    raise UnsureError("the number of things to name was not heard")


def _amount(said: str) -> int:
    return _GROUPS.get(said) or int(number_names().get(said, said)[:4])


def _one_count(counts: set[int]) -> int:
    if len(counts) > 1 or not 1 <= min(counts) <= MAX_COUNT:
        raise UnsureError(f"the count could be {' or '.join(map(str, sorted(counts)))}")
    return min(counts)


def spelling_of(target: Sequence[Token]) -> tuple[str, ...]:
    if len(target) != 1:
        raise UnsureError("there is more than one word to spell")
    letters = re.sub("[^A-Z]", "", target[0].written.upper())
    if len(letters) < 2:
        raise UnsureError("the word to spell was not heard")
    return tuple(letters)
