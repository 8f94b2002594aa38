"""Ranges of numbers or letters: their ends, direction and step."""

import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.english.sounds import as_letter, as_number, letter_names, number_names
from gametime_judge.english.tokens import Token

MAX_ITEMS = 500
_PLURALS = {
    "ones": 1, "twos": 2, "threes": 3, "fours": 4, "fives": 5, "sixes": 6, "sevens": 7, "eights": 8, "nines": 9,
    "tens": 10, "elevens": 11, "twelves": 12, "twenties": 20, "fifties": 50, "hundreds": 100, "pairs": 2,
}  # fmt: skip
_NAMED = r"(?:(?:the|a|capital|number|letter|digit|floor|page) )*"
_MOTION = (
    r"(?:(?:,|and|go|going|count|counting|all|the|way|right|straight|on|up|upwards?|down|downwards?|back|backwards?"
    r"|forwards?|in|reverse) )*"
)
_LINK = r"(?:to|too|through(?: to)?|thru|until|till|til|-|up to and including)"
_START = (
    r"from|(?:start|begin|kick|open|lead|pick|commenc)\w*(?: (?!to |and |until )\w+){0,3}? (?:at|with|was|on|from|is)"
    r"|start\w*|begin\w*|1st (?:\w+ ){0,3}(?:is|be)"
)
_END = (
    r"to|until|till|til|through|thru|reach\w*|hit\w*|as far as|as (?:high|low) as|including|(?:no|not go|don't go) "
    r"(?:\w+er than|past|beyond)|(?:end|stop|finish|land|arriv|clos|conclud|wrap|halt|quit)\w*"
    r"(?: (?!from |and )\w+){0,3}? "
    r"(?:at|with|was|on|after|is|say|said)|last (?:\w+ ){0,3}(?:is|be)"
)
# "Down" gives a direction only beside counting or a range. Anywhere else it belongs to a verb: "slow your pace down".
_DOWN = (
    r"(?:count\w*|go|going|work\w*|way|head\w*|step\w*|move|moving|come|back|straight|right|\d+|[b-hj-z])"
    r"(?: (?:me|us|it|them|slowly|quickly|aloud|on))?(?: ,)? down|down (?:from|to|through|until|by|_)"
    r"|downwards?|backwards?|reversed?|descend\w*|decreas\w*|countdown|count(?:ing)? back|subtract\w*"
    r"|(?:highest|largest|biggest) (?:to|1st)"
)
# Changes of pace or volume, and the user's own note-taking.
_NO_DIRECTION = (
    r"(?:slow|calm|settl|sit|writ|jot|not|tak|tone|dial)\w* (?:(?:it|this|that|these|them|things|right|way|on) )*down"
    r"|(?:decreas|increas)\w* (?:your|the) (?:pace|speed|tempo|volume)|look\w* forward"
    r"|(?:not|no|don't|never) (?:a |go |going |count |in )?(?:countdown|down|backwards?|reverse)"
)
_UP = (
    r"ascend\w*|increas\w*|upwards?|forwards?|(?:count|go)(?:ing)? up|(?:lowest|smallest) (?:to|1st)"
    r"|alphabetical(?:ly)?"
)
# "one" as a pronoun or a manner.
PRONOUN_ONE = (
    r"1 (?:\w+ )?(?:at a time|by 1|after (?:the )?(?:an)?other|per|every|each)"
    r"|1 (?:number|letter|word|go|breath|more|for you)"
    r"|(?:each|every|this|that|next|last|no|which|quick|easy|single|another|previous|simple|fun|tricky|new) 1"
    r"|between 1 (?:\w+ )?and the next|from 1 (?:\w+ )?to the next"
)
_STEP = (
    r"(?:steps?|increments?|jumps?|intervals?|multiples|leaps?|hops?|step size|decrements?) (?:of|is) (\d+)"
    r"|(?:by|adding|add|subtracting|subtract|plus|minus|dropping|taking away|take away) (\d+)(?:'?s)?"
    r"|in (\d+)'?s|(\d+) (?:at a time|each time|apart|times table)|every (\d+)(?:rd|th|nd)?"
    rf"|(?:by|in) ({'|'.join(_PLURALS)})|(?:skip\w* )?(?:every (other|second)|(alternate))"
)
_EXCEPTION = (
    r"except|exclu\w+|(?:skip\w*|omit\w*|without|but not|leav\w+ out) (?:the )?(?:number |letter )?(?:\d+|[b-hj-z])"
    r"|(?:skip\w*|omit\w*|leav\w+ out) the (?:1st|last|middle)"
    r"|primes?|squares|square numbers|vowels|consonants|negative|twice|\d+ times(?! out )|(?:and|then) back"
)
_CARRY_ON = (
    r"continu\w+|carry|keep (?:\w+ )?(?:going|counting)|pick|rest|next|take (?:it )?over|there|finish|go on|more"
)
# A sound-alike counts as an end only where one of these follows, since nothing else could stand there.
_CLOSED = (
    r"(?= (?:[.,:_-]|and|to|then|in|at|with|for|but|please|by|through|until|till|up|down|as|all|so|using|within"
    r"|without|\w+ing|\w+ly)(?!\S)| $)"
)


@dataclass(frozen=True, slots=True)
class _Scale:
    """Numbers or letters as positions. `sure` matches what can only be one; `maybe` adds sound-alikes."""

    noun: str
    sure: str
    maybe: str
    position: Callable[[Token], int | None]


def _letter_position(token: Token) -> int | None:
    letter = as_letter(token)
    return string.ascii_lowercase.find(letter) + 1 or None if letter else None


@cache
def _numbers() -> _Scale:
    def position(token: Token) -> int | None:
        return int(number) if (number := as_number(token)) else None

    return _Scale("numbers", r"\d{1,6}", rf"\d{{1,6}}|{'|'.join(number_names())}", position)


@cache
def _letters() -> _Scale:
    return _Scale("letters", "[b-hj-z]", f"[a-z]|{'|'.join(letter_names())}", _letter_position)


def read_numbers(text: Text, shown: Sequence[Token]) -> tuple[str, ...]:
    return tuple(map(str, _read_range(text, _numbers(), shown)))


def read_letters(text: Text, shown: Sequence[Token]) -> tuple[str, ...]:
    positions = _read_range(text, _letters(), shown)
    if not all(1 <= position <= 26 for position in positions):
        raise UnsureError("the range runs out of the alphabet")
    return tuple(string.ascii_uppercase[position - 1] for position in positions)


def _read_range(text: Text, scale: _Scale, shown: Sequence[Token]) -> range:
    """`shown` is the user's demonstration of a tempo, from which a count may carry on."""
    text = text.without_matches(PRONOUN_ONE)
    steps = {_step(match) for match in text.find(_STEP)} - {0}
    text = text.without_matches(_STEP)
    parities = {
        match[1] == "odd" for match in text.find(r"(odd|even)(?:s|(?= (?:numbers?|ones|integers|digits|only)))")
    }
    if len(steps) > 1 or len(parities) > 1 or text.has(_EXCEPTION):
        raise UnsureError("the range has exceptions or more than one step")
    if parities and text.has(r"(?:skip\w*|no|without|omit\w*|leav\w+ out) (?:all |the )*(?:odd|even)s?"):
        parities = {not parities.pop()}
    step = steps.pop() if steps else 2 if parities else 1
    text = text.without_matches(_NO_DIRECTION)
    down, up = text.has(_DOWN), text.has(_UP)

    counted = text.find(
        rf"(?:(1st|last|final|next|following) (\d+)|(?<!to )(?<!through )(\d+) (?:more|(?:\w+ )?{scale.noun}))"
    )
    first, last = _ends(text, scale)
    if (first is None or last is None) and counted:
        first, last = _ends(text.without(text.indices(counted[0])), scale)
    carried = scale.position(shown[-1]) if shown else None
    # With no start named, a demonstration from the very beginning may be the start of the count too.
    begun = carried is not None and scale.position(shown[0]) == step == 1 and (last or 0) > carried + 1 and not down
    if first is None and carried is not None and (begun or text.has(_CARRY_ON)):
        if (before := scale.position(shown[-2])) is not None and before != carried:
            step, down = abs(carried - before), carried < before
        first = carried + (-step if down else step)
    if counted and (first is None or last is None):
        which, count = counted[0][1], int(counted[0][2] or counted[0][3])
        first, last = _from_count(text, scale, (first, last), which, count, -step if down else step, parities)
    if (
        first is None
        and last is None
        and scale is _letters()
        and text.has(r"(?:whole|entire|full|complete|the) alphabet|abcs?|abc's")
    ):
        if text.has(rf"{scale.sure}|from|start\w*|until|half|part|between"):
            raise UnsureError("the ends of the range were not heard")
        first, last = 1, 26
    if first is None and last is not None and not down:
        if text.has(r"from|start\w*|begin\w*") and not text.has(r"(?:from|at) the (?:very )?(?:start|beginning|top)"):
            raise UnsureError("the start of the range was not heard")
        first = step if scale is _numbers() and not parities else 1
    if last is None and first is not None:
        if (down and not text.has(r"to|until|stop\w*|end\w*")) or (
            down and text.has("the (?:very )?(?:start|beginning)")
        ):
            last = 1
        elif scale is _letters() and text.has(r"the (?:very )?end|rest|onwards?|remaining|finish|last letter"):
            last = 26
    if first is None or last is None or first == last:
        raise UnsureError("the ends of the range were not heard")

    if (down and not up and first < last) or (up and not down and first > last):
        first, last = last, first
    sign = 1 if last > first else -1
    if parities and first % 2 != parities.pop():
        first += sign
    positions = range(first, last + sign, sign * step)
    if not 2 <= len(positions) <= MAX_ITEMS:
        raise UnsureError(f"the range would have {len(positions)} items")
    return positions


def _step(match: re.Match[str]) -> int:
    said = next(group for group in match.groups() if group)
    return int(said) if said.isdecimal() else _PLURALS.get(said, 2)


def _ends(text: Text, scale: _Scale) -> tuple[int | None, int | None]:
    def value(match: re.Match[str], group: str) -> int | None:
        return scale.position(text.tokens[text.indices(match, group).start])

    end = rf"(?:{scale.sure}|(?:{scale.maybe}){_CLOSED})"
    for pattern in (
        rf"(?:from|between) {_NAMED}(?P<a>{scale.maybe}) {_MOTION}"
        rf"(?:{_LINK}|2(?= {scale.sure} )) {_NAMED}(?P<b>{scale.maybe})",
        rf"between {_NAMED}(?:{scale.noun} )?(?P<a>{scale.maybe}) and {_NAMED}(?P<b>{scale.maybe})",
        rf"(?P<a>{scale.sure}|(?<={scale.noun} )(?:{scale.maybe})|a) {_MOTION}{_LINK} {_NAMED}(?P<b>{end})",
        rf"(?P<a>(?!you |are )(?:{scale.maybe})) through (?P<b>{end})",
        rf"(?P<a>{scale.sure}) through (?P<b>{scale.maybe})",
        rf"(?P<a>{scale.maybe}) {_LINK} (?P<b>{scale.sure})" if scale is _letters() else r"from (?P<a>\d+) (?P<b>\d+)",
    ):
        matches = [
            m
            for m in text.find(pattern)
            if not re.search(r"(?:you|would|will) $|^you to", m.string[: m.start()] if m["a"] == "be" else m[0])
        ]
        pairs = {(value(match, "a"), value(match, "b")) for match in matches}
        if len({frozenset(pair) for pair in pairs}) > 1:
            raise UnsureError("the prompt names more than one range")
        if matches:
            return value(matches[0], "a"), value(matches[0], "b")

    ends: list[int | None] = []
    for cue, trailing in ((_START, "1st|start\\w*"), (_END, "last|end\\w*|stop\\w*|finish\\w*")):
        matches = text.find(rf"(?:{cue}) {_NAMED}(?P<v>{end})")
        matches = matches or text.find(
            rf"(?P<v>{scale.sure}) (?:is|as|comes|being|should be|your) (?:\w+ ){{0,2}}(?:{trailing})"
        )
        sure = [match for match in matches if re.fullmatch(scale.sure, match["v"])]
        values = {value(match, "v") for match in sure or matches}
        if len(values) > 1:
            raise UnsureError("the prompt names more than one range")
        ends.append(values.pop() if values else None)
    # Where one end has its cue and only one other item is named, that is the other end.
    others = {value(match, "v") for match in text.find(rf"(?:at|on|by|is) {_NAMED}(?P<v>{scale.sure})")} - {*ends}
    if ends.count(None) == 1 and len(others) == 1:
        ends[ends.index(None)] = others.pop()
    return ends[0], ends[1]


def _from_count(
    text: Text,
    scale: _Scale,
    ends: tuple[int | None, int | None],
    which: str | None,
    count: int,
    step: int,
    parities: set[bool],
) -> tuple[int | None, int | None]:
    """The ends of "the first five", "four letters starting at K" or "the three numbers after ten"."""
    first, last = ends
    length = (count - 1) * step
    beside = text.find(rf"(after|follow\w*|before|preced\w+) {_NAMED}({scale.maybe})")
    anchor = scale.position(text.tokens[text.indices(beside[0], 2).start]) if beside else None
    if first is None and anchor is not None:
        low = anchor + abs(step) if beside[0][1][0] in "af" else anchor - count * abs(step)
        return low, low + abs(length)
    if first is not None:
        if which in ("next", "following") and text.has("after"):
            first += step
        return first, first + length
    if last is not None:
        return last - length, last
    if which == "1st":
        low = 1 if scale is _letters() or parities == {True} else abs(step)
        return low, low + abs(length)
    return (26 - abs(length), 26) if which in ("last", "final") and scale is _letters() else (None, None)
