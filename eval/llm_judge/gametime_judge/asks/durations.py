"""The duration in a prompt."""

import re
from dataclasses import dataclass

from gametime_judge.asks.text import Text, UnsureError
from gametime_judge.english.sounds import number_names

_NUMBER = r"\d{1,6}(?:\.\d+)?"
_HALF = r"(?: and (?:a|1) half| and half| 1 2)"
_ADJECTIVE = r"(?:(?:full|whole|entire|complete|good|long|short|quick|silent|quiet|solid|single|more|\w{4,}ly) )*"
_UNIT = r"(?P<unit>seconds?|secs?|second's|minutes?|mins?|minute's|milliseconds?|ms)"
_AMOUNTS = {
    r"(?:a |1 )?half(?: of)?(?: a)?": 0.5,
    r"3 (?:quarters|4ths)(?: of)? a": 0.75,
    r"(?:a |1 )?quarter(?: of)?(?: a)?": 0.25,
    r"(?:a |1 )3rd of a": 1 / 3,
    r"half a dozen": 6,
    r"a dozen": 12,
    r"a (?:couple|pair)(?: of)?|every (?:other|second|2nd)|(?:on )?alternate": 2,
    r"an?|every|each|per|the": 1,
}
_AMOUNT = rf"(?P<amount>{'|'.join(_AMOUNTS)}|{_NUMBER}(?:st|nd|rd|th)?|won|too?|fore?|ate)"
_DURATION = rf"{_AMOUNT}(?P<half>{_HALF})? {_ADJECTIVE}{_UNIT}(?P<tail>{_HALF}|(?: and)? (?P<more>\d\d?) seconds?)?"
MORE = (
    r"at least|(?:no|not) (?:less|fewer|sooner|faster|shorter) than|or (?:more|longer)|minimum"
    r"|(?<!no )(?<!not )(?:more|longer) than|stretch\w*|slowly|drag"
)
LESS = (
    r"within|under|at most|(?:no|not) (?:more|longer) than|or (?:less|fewer)|maximum|max|tops|only"
    r"|(?<!no )(?<!not )(?:less|fewer) than|limit|quickly|fast"
)
# Before the duration, and after it.
_EXACTLY = r"exactly|precisely|exact|precise", r"exactly|precisely|sharp|on the (?:dot|nose)"
_ABOUT = r"about|around|roughly|approximately|close to|nearly", r"or so|give or take|ish"
_BOUND = r"at (?:the )?(?:very )?(?:least|most)|minimum|maximum|max|tops|within|under|or (?:more|longer|less|fewer)"
_AT_LEAST = r"at least|(?:no|not) (?:less|fewer|shorter) than|(?:a )?minimum(?: of)?"
_AT_MOST = r"at most|(?:no|not) (?:more|longer) than|(?:a )?maximum(?: of)?"


@dataclass(frozen=True, slots=True)
class Duration:
    seconds: float
    indices: range
    explicit: bool  # "one minute" is, "give me a minute" is not.


@dataclass(frozen=True, slots=True)
class AskedDuration:
    """The duration that a prompt is about, what is said next to it, and the prompt without it."""

    seconds: float
    at_least: bool
    at_most: bool
    exactly: bool
    about: bool
    for_each: bool
    rest: Text

    def check_is_for_the_whole(self, contradicted: bool) -> None:
        if contradicted:
            raise UnsureError("the prompt's words and the sub-task's name disagree")
        if self.for_each:
            raise UnsureError("the duration is for each item, and the sub-task's is for the whole")


def find_durations(text: Text) -> list[Duration]:
    found = []
    for match in text.find(_DURATION):
        amount, unit = match["amount"], match["unit"]
        if amount in number_names() and not unit.endswith("s") and not text.has(f"an? {match[0]}"):
            continue
        seconds = _amount(amount)
        if match["half"] or (match["tail"] and not match["more"]):
            seconds += 0.5
        seconds *= 60 if unit.startswith("min") else 0.001 if unit.startswith("m") else 1
        seconds += float(match["more"] or 0)
        indices = text.indices(match)
        rate = re.search(r"(?<!\S)(\d+) (?:\w+s )?$", text.string[: match.start()])
        if (
            amount in ("per", "a", "every", "each")
            and rate
            and int(rate[1])
            and (amount == "per" or " beats " in rate[0])
        ):
            seconds, indices = (
                seconds / int(rate[1]),
                range(indices.start - len(rate[0].split()), indices.stop),
            )
        if amount != "the" and seconds > 0:
            found.append(Duration(round(seconds, 3), indices, amount not in ("a", "an") or bool(match["tail"])))
    return found


def _amount(amount: str) -> float:
    for pattern, value in _AMOUNTS.items():
        if re.fullmatch(pattern, amount):
            return value
    return float(number_names().get(amount) or amount.rstrip("stndrh"))


def has_duration(text: Text) -> bool:
    return any(duration.explicit for duration in find_durations(text))


def read_duration(text: Text, cue: str) -> AskedDuration:
    """Of several durations, the one that has the pattern `cue` near it."""
    everything = find_durations(text)
    durations = [d for d in everything if d.explicit] or everything
    if len({d.seconds for d in durations}) > 1:
        # Small talk is in minutes: "my bus leaves in ten minutes".
        durations = [d for d in durations if d.seconds < 60] or durations
    if len({d.seconds for d in durations}) > 1:
        durations = [d for d in durations if _around(text, d, 4, 3).has(cue)]
    if len({d.seconds for d in durations}) != 1:
        raise UnsureError("the prompt names several durations" if everything else "no duration was heard in the prompt")
    chosen = durations[0]
    if text.has(r"(?:only|just) (?:get|have|need|got) \d+ [.,]|(?:make|do) (?:it|yours|that) (?:in )?\d+ [.,]"):
        raise UnsureError("a number without a unit may be the duration")
    before, after = _around(text, chosen, 4, None).string, _around(text, chosen, None, 3).string
    if re.search(r"(?:\d or|between \d+ and|(?:for|of|wait|pause|take|leave|in|about) \d+ (?:to|-)) $", before):
        raise UnsureError("the duration is a range")
    least, most = (bool(re.search(rf"(?:{bound}) (?:an? )?$", before)) for bound in (_AT_LEAST, _AT_MOST))
    bounded = text.has(_BOUND)
    exactly, about = (
        not bounded and bool(re.search(rf"\b(?:{early}) (?:an? )?$", before) or re.match(rf"(?:{late}) ", after))
        for early, late in (_EXACTLY, _ABOUT)
    )
    for_each = bool(re.match(r"(?:per|each|apart|between|(?:on|for) (?:each|every)) ", after))
    spans = [d.indices for d in everything if d.seconds == chosen.seconds]
    return AskedDuration(
        chosen.seconds, least, most, exactly, about, for_each, text.without(k for span in spans for k in span)
    )


def _around(text: Text, duration: Duration, before: int | None, after: int | None) -> Text:
    """A few tokens on either side, with the duration itself if both sides are wanted."""
    first, last = duration.indices.start, duration.indices.stop
    if after is None:
        return Text(text.tokens[max(first - (before or 0), 0) : first])
    if before is None:
        return Text([] if text.tokens[last - 1].mark else text.tokens[last : last + after])
    return Text(text.tokens[max(first - before, 0) : last + after])
