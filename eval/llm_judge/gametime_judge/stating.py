"""Whether an ask is one that can be graded, with no key that would be passed over."""

import re
from collections.abc import Iterator, Sequence

from gametime_common.asks import Ask, Check, Content, Step, Timing, as_written
from gametime_common.tasks import SUB_TASKS_OF_CONTENT, TIMING_OF_FAMILY, Task, task_named
from gametime_common.words import MAX_RECORDING_S
from gametime_judge.content.answer import PROSE
from gametime_judge.english.tokens import Speech, texts_of
from gametime_judge.families import FAMILIES, limits_of

MAX_STEPS, MAX_CHECKS, MAX_ITEMS, MAX_WORDS, MAX_COUNT = 50, 12, 500, 1000, 50
_TAKES = {"recall": ("count", "initial", "rhyme", "of_a_kind"), "open": (), "compose": ("items",), "move": ("items",)}
_CHANGES = {"new_tempo": ("faster", "slower"), "switch": ("backwards",)}
# The measures by which an ask may state a family's demand. A least duration is no Time-Fast, nor a longest a Time-Slow.
_STAND_INS = {
    "within": "duration", "at_least": "duration", "exact": "duration", "silence": "wait", "shadow": "wait",
    "cue": "wait", "interval": "gap beat", "tempo": "beat pace",
}  # fmt: skip
_BELIED_BY = {"within": "min", "at_least": "max"}
# A name with no other words than these is the benchmark's. With others, it may be a user's own.
_BENCHMARK_WORDS = re.compile(
    r"^\d+-[a-z]-|[\W\d_]|sequence|repeat|compose|recall|openended|roleplay|game|rockpaperscissors|numbers?|alphabet"
    r"|spell|words?|sentence|scenario|vocabulary|letters?|rhyme|empathy|persona|qa|time|fast|slow|silence|exact|tempo"
    r"|interval|adhere|simul|speak|shadow|cue|react|stop|resume|switch|hold|open|ended|role|play"
)


def problems_of(ask: Ask, prompt: Speech) -> Iterator[str]:
    """What is wrong with an ask for this prompt, each as a sentence without its full stop."""
    if bool(ask.steps) == any((ask.content, ask.timing, ask.checks, ask.after, ask.with_)) or not ask.every_step:
        yield "give `content` with its checks, or else `steps`, with each step's keys inside it"
    steps = ask.every_step
    items = [item for step in steps for item in (*step.content.given, *step.content.items)]
    if len(steps) > MAX_STEPS or len(items) > MAX_ITEMS or sum(len(item.split()) for item in items) > MAX_WORDS:
        yield f"an ask may have at most {MAX_STEPS} steps, and {MAX_ITEMS} items of {MAX_WORDS} words in all"
    for number, step in enumerate(steps, 1):
        problems = [
            *_problems_in_content(step.content),
            *_problems_in_anchors(step, prompt),
            *_problems_in_checks(step),
        ]
        problems += _problems_in_timing(step.timing, step, bool(ask.steps)) if step.timing else ()
        yield from (f"step {number}: {problem}" if ask.steps else problem for problem in problems)


def _problems_in_content(content: Content) -> Iterator[str]:
    name, takes = f"content of the kind {content.kind}", _TAKES.get(content.kind, ("items", "given"))
    yield from _ignored(content, name, takes)
    items = (*content.given, *content.items)
    if "items" in takes and not (content.items and len(items) <= MAX_ITEMS and all(map(texts_of, items))):
        yield f"{name} needs `items`, each with a letter or a digit"
    if content.kind == "letters" and any(len(item) != 1 for item in items):
        yield f"{name} needs `items` of one letter each"
    if content.kind == "recall" and not 1 <= (content.count or 0) <= MAX_COUNT:
        yield f"{name} needs a `count` from 1 to {MAX_COUNT}"
    if content.initial is not None and not (len(content.initial) == 1 and content.initial.isalpha()):
        yield "an `initial` is one letter"
    if content.rhyme is not None and not texts_of(content.rhyme):
        yield "a `rhyme` is a word"


def _ignored(record: Content | Timing, name: str, takes: Sequence[str]) -> Iterator[str]:
    return (f"{name} takes no `{key}`" for key in as_written(record) if key not in ("kind", *takes))


def _problems_in_anchors(step: Step, prompt: Speech) -> Iterator[str]:
    if not (anchor := step.after or step.with_):
        return
    count = len(places_of(anchor.word, prompt))
    if not 1 <= (count if anchor.nth is None else anchor.nth) <= count:
        yield f"`text` has the word {anchor.word!r:.40} {count} times, and `nth` counts it from 1"
    if step.after and step.with_:
        yield "give `after` or `with`, and not both"
    if step.timing and FAMILIES[step.timing.kind].is_timed_by_the_user:
        yield "this `timing` has its own moment to count from, so it takes no `after` or `with`"
    elif not step.timing and all(check.measure != "wait" for check in step.checks):
        yield "`after` and `with` say where a `wait` counts from, so give a check of the wait"


def places_of(word: str, prompt: Speech) -> list[range]:
    """Where a prompt has this very word, or these words in a row."""
    wanted, texts = texts_of(word), tuple(token.text for token in prompt)
    spans = (range(at, at + len(wanted)) for at in range(len(texts)) if wanted)
    return [span for span in spans if texts[span.start : span.stop] == wanted]


def _problems_in_checks(step: Step) -> Iterator[str]:
    if len(step.checks) > MAX_CHECKS:
        yield f"a step may have at most {MAX_CHECKS} checks"
    for check in step.checks:
        yield from (f"the check of `{check.measure}` {problem}" for problem in _problems_in_check(check, step.content))


def _problems_in_check(check: Check, content: Content) -> Iterator[str]:
    bounds = [bound for bound in (check.min, check.max) if bound is not None]
    if bool(bounds) == (check.about is not None):
        yield "needs `about`, or else one or both of `min` and `max`"
    if bounds != sorted(bounds):
        yield "has its `min` above its `max`"
    lowest = -MAX_RECORDING_S if check.measure == "wait" else 0
    if not all(lowest <= value <= MAX_RECORDING_S for value in bounds or [check.about or 0]):
        yield f"needs values from {lowest} to {MAX_RECORDING_S}"
    if check.measure in ("gap", "beat") and _has_one_item(content):
        yield "needs two items or more"


def _has_one_item(content: Content) -> bool:
    if content.kind in PROSE:
        return False
    return content.kind == "move" or (content.count or len(texts_of(*content.items))) < 2


def _problems_in_timing(timing: Timing, step: Step, among_steps: bool) -> Iterator[str]:
    family, name = FAMILIES[timing.kind], f"timing of the kind {timing.kind}"
    yield from _ignored(timing, name, family.takes)
    needs_seconds = not family.is_timed_by_the_user and (among_steps or "marks_s" not in family.takes)
    if (needs_seconds or timing.seconds is not None) and not 0 < (timing.seconds or 0) <= MAX_RECORDING_S:
        yield f"{name} needs `seconds`, above 0 and up to {MAX_RECORDING_S}"
    if among_steps and (family.is_timed_by_the_user or timing.marks_s):
        yield f"{name} is for a whole ask, and not for one of its `steps`"
    if timing.kind in ("interval", "tempo", "new_tempo") and _has_one_item(step.content):
        yield "a rhythm needs two items or more"
    if timing.change not in (None, *_CHANGES.get(timing.kind, ())) or (timing.change and timing.seconds):
        yield f"{name} takes no such `change`, nor one beside `seconds`"
    if timing.most_only and (timing.least_only or (timing.kind == "within" and not timing.near)):
        yield "`most_only` goes with `near`, or with an interval that has no `least_only`"
    if timing.first_gap_s is not None and timing.first_gap_s <= 0:
        yield "`first_gap_s` must be above 0"
    yield from (f"`then`: {problem}" for problem in (_problems_in_content(timing.then) if timing.then else ()))


def contradiction(task: Task, ask: Ask) -> str | None:
    """How a task's name says something else than its ask, if it does. Checks may stand in for a family's `timing`."""
    kind, steps = TIMING_OF_FAMILY.get(task.family), ask.every_step
    stated = {(limit.measure, limit.bound) for step in steps for limit in limits_of(step) if limit.is_asked}
    if ask.timing or not kind:
        fits = ask.timing.kind == kind if ask.timing else not stated
    else:
        fits = any(
            measure in _STAND_INS.get(kind, "").split() and bound != _BELIED_BY.get(kind) for measure, bound in stated
        )
    if task.known and not fits:
        return f"is {task.family}, and the ask has another timing"
    bases = {task_named(name).base for step in steps for name in SUB_TASKS_OF_CONTENT[step.content.kind]}
    # The days of the week are words, whatever the task.
    if task.base not in (None, *bases) and not (bases == {"Repeat"} and task.base in ("Sequence", "Recall")):
        return f"is {task.base}, and the ask has another kind of content"
    return None


def is_the_benchmarks(name: str) -> bool:
    return task_named(name).known and not _BENCHMARK_WORDS.sub("", name.lower())
