"""What the user says in mid-answer: which cue counts, and what it asks for."""

import string
from collections.abc import Sequence
from dataclasses import replace

from gametime_common.asks import Ask, Content, Timing
from gametime_judge.content.answer import ENDLESS, FIXED
from gametime_judge.english.tokens import Speech
from gametime_judge.families import is_reactive
from gametime_judge.read.named import content_in
from gametime_judge.read.wording import Wording, durations_in
from gametime_judge.turns import only_listens

SCALES = {
    "letters": Content("letters", tuple(string.ascii_uppercase)),
    "numbers": Content("numbers", tuple(map(str, range(1, ENDLESS + 1)))),
}
_HALT = (
    "(?<!dont )(stop|wait|pause|halt)|enough|(hold|hang) (on|it|up)|quiet|hush|shh+|cancel|never mind|thatll do"
    "|(1|a) (moment|second|sec|minute)"
)
_GO_ON = "(go|carry) (on|ahead)|continue|keep going|resume|proceed|im back|where you"
_FASTER = r"fast\w*|quick\w*|hurry|speed (it )?up|pick (it )?up|snapp\w+|rush\w*|rapid\w*|brisk\w*|shorter|double time"
_SLOWER = r"slow\w*|leisurely|longer|drag\w*|take (your time|it easy)|more (time|space|room)|half speed|keep up"
# Before a word of tempo, these ask for the opposite: "too fast", "not so slowly", "you're rushing".
_COMPLAINT = "too|not|dont|stop|youre"
_BACKWARDS = "backwards?|reverse|countdown|(count|go|come|back|now) down|other (way|direction)"
_SIGNS = {
    "stop": _HALT,
    "resume": _HALT,
    "new_tempo": f"{_FASTER}|{_SLOWER}|seconds?|gaps?|pace|tempo",
    "switch": f"instead|switch|now|change|{_BACKWARDS}",
}
# The word that shows each kind of new task.
_NEW_TASKS = {
    "spell": "spell",
    "alphabet": "(?<!with the )letters?(?! by)|alphabet|abcs",
    "number": r"count\w*|numbers?",
    "word": "say|repeat",
    "vocabulary": "name|list",
}
# A new task that is not named is like the old one.
_LIKE = {"numbers": "number", "letters": "alphabet", "words": "word", "recall": "vocabulary"}


def orders_among(cues: Sequence[Speech], family: str) -> list[Speech]:
    """The cue that counts and, where the agent is to be silent, the one after which it may speak again.

    The first with the family's words counts. Without one, it is the first that is more than a backchannel.
    """
    speaking = [cue for cue in cues if not only_listens(cue)]
    signed = [cue for cue in cues if Wording(cue).has(_SIGNS.get(family, r"\w+"))]
    main = (signed or speaking or cues)[0]
    later = [cue for cue in cues if cue[0].start_s > main[-1].end_s]
    if family == "resume":
        return [main, *([cue for cue in later if Wording(cue).has(_GO_ON)][:1] or later[-1:])]
    return [main, *[cue for cue in later if cue in speaking and not Wording(cue).has(_HALT)][:1]]


def as_ordered(ask: Ask, cues: Sequence[Speech]) -> tuple[Ask, list[Speech]]:
    """A reactive ask with what it leaves open read from its cue, and the cues that count. Raises UnreadError."""
    if not (cues and ask.content and (timing := ask.timing) and is_reactive(timing)):
        return ask, []
    orders = orders_among(cues, timing.kind)
    if timing.kind in ("new_tempo", "switch") and not (timing.seconds or timing.change or timing.then):
        cue = Wording(orders[0])
        timing = _new_task(timing, ask.content, cue) if timing.kind == "switch" else _new_tempo(timing, cue)
    return replace(ask, timing=timing), orders


def _new_tempo(timing: Timing, cue: Wording) -> Timing:
    """The timing with the gap that the cue names, or else with the direction that it asks for."""
    if len(seconds := {duration.seconds for duration in durations_in(cue)}) == 1 and 0 not in seconds:
        return replace(timing, seconds=seconds.pop())
    wants_faster = {
        is_fast != cue.part(at - 3, at).has(rf"({_COMPLAINT})( \w+)* \.(?= $)")
        for pattern, is_fast in ((_FASTER, True), (_SLOWER, False))
        for at in cue.places(pattern)
    }
    if seconds or len(wants_faster) != 1:
        raise cue.unclear("what the new tempo is")
    return replace(timing, change="faster" if wants_faster.pop() else "slower")


def _new_task(timing: Timing, old: Content, cue: Wording) -> Timing:
    """The timing with the task to switch to: the `old` one backwards, or the last one that the cue names."""
    if old.kind in FIXED and cue.has(_BACKWARDS) and not cue.has(r"from (\d+|[b-z])|spell (?!it)\w+"):
        ends = cue.texts(r"(to|at|until) (the )?(number |letter )?(?P<it>\d+|[a-z]) [,.]")
        last = Content(old.kind, tuple(ends[:1])) if ends else None
        return replace(timing, change="backwards", then=last)
    # What dismisses the old task comes first, so the new one is the last that is named.
    at, kind = max(((at, kind) for kind, sign in _NEW_TASKS.items() for at in cue.places(sign)), default=(0, ""))
    if not kind and not (old.kind in _LIKE and cue.has(r"\d+|[b-z]")):
        raise cue.unclear("what the new task is")
    request, kind = cue.part(max(each.start for each in cue.sentences() if each.start <= at)), kind or _LIKE[old.kind]
    new = content_in(request, kind, may_be_endless=kind != "word")
    # "Say letters instead" asks for some of the alphabet, and not for all of it.
    is_endless = len(new.items) >= ENDLESS or (new in SCALES.values() and not request.has("z|whole|entire"))
    return replace(timing, then=new, least_only=is_endless)
