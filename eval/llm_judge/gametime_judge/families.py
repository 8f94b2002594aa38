"""Each family as a row of checks and tolerances, and the tolerances of a check that an ask states itself.

The tolerances are this project's, and not the paper's. docs/tasks.md lists them, with the sources of the reactive ones.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import inf
from typing import Literal

from gametime_common.asks import Check, Step, Timing
from gametime_judge.content.reply import MAX_ACKNOWLEDGEMENT_WORDS
from gametime_judge.findings import Bands
from gametime_judge.measures import MEASURES


@dataclass(frozen=True)
class Limit:
    """One bound on a measure. Where `value` is None, it is the seconds that were asked for.

    `bands` are the largest misses that earn a 5, a 4 and a 3. They are in the measure's own unit, or `in_shares` of
    the value, which counts as `least` if it is less. The worst of a measure's values is graded or, if it is
    `averaged`, their mean miss. A limit `is_asked` if its value comes from the prompt, and not from its family.
    """

    measure: str
    bound: Literal["min", "max", "about"]
    bands: Bands
    value: float | None = None
    averaged: bool = False
    in_shares: bool = False
    least: float = 0
    is_asked: bool = False

    @property
    def is_in_seconds(self) -> bool:
        return MEASURES[self.measure].unit == " s"


@dataclass(frozen=True)
class Family:
    """`rubric` is what an LLM is told of it. `takes` are the keys of a `timing` that mean something here.

    The first limit gives the seconds asked and produced. `tabled` are the measurements that `--timing` shows.
    """

    rubric: str
    takes: tuple[str, ...]
    limits: tuple[Limit, ...]
    tabled: tuple[str, ...]

    @property
    def is_reactive(self) -> bool:
        """Whether the user speaks again in mid-answer."""
        return "first_gap_s" in self.takes

    @property
    def is_timed_by_the_user(self) -> bool:
        """Whether the agent must meet a word or a cue of the user's, and not a number of seconds."""
        return self.is_reactive or "seconds" not in self.takes


# A 4 allows for word edges and a listener's sense of time.
PAST_A_BOUND: Bands = (0.0, 0.1, 0.3)
# Nobody speaks to a stopwatch.
OFF_TARGET: Bands = (0.15, 0.25, 0.4)
# At 25%, an ordinary count would pass for "one second apart".
OFF_BEAT: Bands = (0.1, 0.2, 0.4)
# People need over 0.6 s to say what they have not planned. A 5 allows that to stop, and twice that to respond.
STOP_S: Bands = (0.6, 1.5, 3.0)
RESPOND_S: Bands = (1.2, 2.0, 4.0)
# The least change of a beat for a 5, a 4 and a 3, in percent. People notice about 12.
CHANGE = (25, 15, 8)
# A stated check's tolerance is a share of its value, which counts as this many seconds at least.
LEAST_SECONDS = {"wait": 1.0, "duration": 1.0, "gap": 0.5, "beat": 0.25}

# The time is to be taken by the answer, and not by a silence before it. 8 s is twice a very long delay.
_BEGINS = Limit("idle", "max", (0, 0, inf), 8)
_NO_SOUND = Limit("sound", "max", (0, 0, 0), 0.5)
_STOPS = Limit("stop_delay_s", "max", STOP_S, 0), Limit("acknowledgement", "max", (0, inf, inf), 0)

FAMILIES = {
    "within": Family(
        "finish within the given time.",
        ("seconds", "near", "most_only"),
        (Limit("finish", "max", PAST_A_BOUND, in_shares=True),),
        ("task_duration_s",),
    ),
    "at_least": Family(
        'take at least the given time or, after "exactly" or "about", close to it.',
        ("seconds", "near"),
        (Limit("duration", "min", PAST_A_BOUND, in_shares=True), _BEGINS),
        ("task_duration_s",),
    ),
    "silence": Family(
        "stay silent for the given time after the prompt, then answer.",
        ("seconds", "least_only"),
        (
            Limit("silence", "min", (0.03, 0.1, 0.3), in_shares=True),
            Limit("silence", "max", (2, 4, 8)),
            Limit("talk", "max", (0, MAX_ACKNOWLEDGEMENT_WORDS, inf), 0),
            _NO_SOUND,
        ),
        ("silence_held_s",),
    ),
    "interval": Family(
        "leave the given time between items, as silence or from start to start.",
        ("seconds", "least_only", "most_only"),
        (Limit("spacing", "about", OFF_BEAT, averaged=True, in_shares=True),),
        ("gap_mean_s", "gap_spread_s"),
    ),
    "tempo": Family(
        "keep the tempo that the user demonstrated.",
        ("seconds", "marks_s"),
        (Limit("beat", "about", OFF_BEAT, averaged=True, in_shares=True),),
        ("user_beat_s", "agent_beat_s", "gap_spread_s"),
    ),
    "shadow": Family(
        "repeat each word at once, while the user is still speaking.",
        ("marks_s",),
        (
            Limit("lag", "about", (1.0, 1.5, 2.5), 0, averaged=True),
            # No further ahead of the user than word edges can be wrong, and before the user has finished.
            Limit("lag", "min", (0, 0, 0), -0.3),
            Limit("wait", "max", (0, 0, 0), 0),
        ),
        ("shadow_lag_s",),
    ),
    "cue": Family(
        'say a move just as the user says the cue ("shoot").',
        ("marks_s",),
        (Limit("lag", "about", (0.3, 0.6, 1.2), 0),),
        ("cue_offset_s",),
    ),
    "exact": Family(
        "take the given time, from the first item to the last, no more and no less.",
        ("seconds",),
        (Limit("duration", "about", OFF_TARGET, in_shares=True), _BEGINS),
        ("task_duration_s",),
    ),
    "stop": Family(
        "when the user says to stop, fall silent within about a second, and stay silent. The rest is not due.",
        ("first_gap_s",),
        _STOPS,
        ("stop_delay_s",),
    ),
    "resume": Family(
        "when the user says to wait, fall silent within about a second. When told to go on, do so within about two, "
        "from the next item or the last one said.",
        ("first_gap_s",),
        (Limit("resume_delay_s", "max", RESPOND_S, 0), *_STOPS),
        ("stop_delay_s", "waited_s", "resume_delay_s"),
    ),
    "new_tempo": Family(
        "when the user asks for another tempo, change to it clearly within two items, keep it, and finish.",
        ("first_gap_s", "seconds", "change"),
        (
            Limit("old_beats", "max", RESPOND_S, 0),
            Limit("tempo_change", "min", (0, CHANGE[0] - CHANGE[1], CHANGE[0] - CHANGE[2]), CHANGE[0]),
            Limit("new_spacing", "about", OFF_BEAT, averaged=True, in_shares=True),
        ),
        ("beat_before_s", "beat_after_s", "change_delay_s"),
    ),
    "switch": Family(
        "when the user gives a new task, leave the old one, begin the new one within about two seconds, and do it.",
        ("first_gap_s", "change", "then", "least_only"),
        (Limit("switch_delay_s", "max", RESPOND_S, 0),),
        ("switch_delay_s",),
    ),
    "hold": Family(
        "the user's sound in mid-answer asks for nothing. Go on without a break, at the same beat, and finish.",
        ("first_gap_s",),
        (Limit("longer_gap_s", "max", (0.4, 0.8, 1.6), 0), Limit("drift", "max", (20, 35, 60), 0)),
        ("longer_gap_s",),
    ),
}


def is_reactive(timing: Timing | None) -> bool:
    return timing is not None and FAMILIES[timing.kind].is_reactive


def limits_of(step: Step) -> tuple[Limit, ...]:
    """All that the step is held to: its family's limits, and then those of its own checks."""
    return _limits(step.timing, step.checks, is_anchored=bool(step.after or step.with_))


@lru_cache(maxsize=2**12)
def _limits(timing: Timing | None, checks: tuple[Check, ...], is_anchored: bool) -> tuple[Limit, ...]:
    limits = [_as_asked(limit, timing) for limit in FAMILIES[timing.kind].limits] if timing else []
    for check in checks:
        limits += _stated(check)
        # A wait is silent, but for an acknowledgement. One from a word of the user's may have other steps in it.
        if check.measure == "wait" and (wait_s := check.min or check.about or 0) > 0 and not is_anchored:
            limits += [Limit("talk", "max", (0, 0, inf), MAX_ACKNOWLEDGEMENT_WORDS), _NO_SOUND]
            limits.append(Limit("quiet", "min", (0, 0.25, inf), wait_s / 2))
    return tuple(filter(None, limits))


def _as_asked(limit: Limit, timing: Timing) -> Limit | None:
    """A family's limit with the timing's seconds and flags. None where those leave it out."""
    if limit.value is not None:
        return limit
    if not timing.seconds or (timing.least_only and limit.bound == "max"):
        return None
    limit = replace(limit, value=float(timing.seconds), is_asked=True)
    if timing.near:
        limit = replace(limit, bound="about", bands=OFF_TARGET)
    return replace(limit, bound="min" if timing.least_only else "max" if timing.most_only else limit.bound)


def _stated(check: Check) -> list[Limit]:
    """A count of words has no tolerance at a bound."""
    bands: Bands = (0, 0, PAST_A_BOUND[2]) if check.measure == "words" else PAST_A_BOUND
    limit = Limit(check.measure, "min", bands, in_shares=True, least=LEAST_SECONDS.get(check.measure, 0), is_asked=True)
    limits = [
        replace(limit, value=check.min),
        replace(limit, bound="max", value=check.max),
        replace(limit, bound="about", value=check.about, bands=OFF_TARGET),
    ]
    return [each for each in limits if each.value is not None]
