"""Which prompts a suite has, and the name under which tables keep it apart from others."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gametime.suite.briefs import EXACT_TASKS, SUB_TASKS, Brief, draw_brief
from gametime.suite.material import Material
from gametime.suite.options import SuiteOptions
from gametime.suite.own import own_briefs
from gametime.suite.reactive import REACTIVE_TASKS, draw_reactive
from gametime_common.console import say, several
from gametime_common.errors import SetupError
from gametime_common.tasks import task_named, without_indices

# A suite's name stands for its texts, so a change to what is drawn needs the next number.
TITLE = "generated-4"
EVERY_TASK = (*SUB_TASKS, *EXACT_TASKS, *REACTIVE_TASKS)
ONLY_BY_MEANING = ("OpenEnded", "RolePlay", "Compose-Scenario", "Recall-Vocabulary")
_ATTEMPTS = 12


def draw(task: str, index: int, seed: int | str, material: Material) -> Brief:
    """Depends on nothing but its arguments, so a larger suite holds a smaller one of the same seed."""
    rng = random.Random(f"{seed}/{task}/{index}")
    return (draw_reactive if task_named(task).category == "reactive" else draw_brief)(task, index, rng, material)


def chosen_briefs(options: SuiteOptions, material: Material) -> tuple[str, list[Brief]]:
    tasks = _picked(options.tasks) if options.tasks else SUB_TASKS
    name = f"{TITLE}{f' {options.split}' if options.split else ''}, seed {options.seed}, material {material.digest}"
    if options.source:
        name, drawn = f"own ({options.source.stem})", own_briefs(options.source, material)
    elif options.split:
        drawn = [each for task in _of_split(tasks, options) for each in _distinct(task, options, material)]
    else:
        drawn = [draw(task, index, options.seed, material) for task in tasks for index in range(options.per_task)]
    name += (f", voice {options.voice}" if options.voice else "") + (", with noise" if options.snr else "")
    drawn = [replace(brief, voice=options.voice) for brief in drawn]
    return name, [_in_noise(brief, level) for brief in drawn for level in dict.fromkeys(options.snr or ())] or drawn


def _of_split(tasks: Sequence[str], options: SuiteOptions) -> Sequence[str]:
    """Some tasks have no reward without a judge of meaning, so training leaves them out unless they are named."""
    by_meaning = [task for task in tasks if any(name in task for name in ONLY_BY_MEANING)]
    if options.split != "train" or not by_meaning:
        return tasks
    about = f"{several(len(by_meaning), 'sub-task')} that only meaning can grade, such as {by_meaning[0]}"
    if options.tasks:
        say(f"warning: this has {about}. Train on them with `meaning=gametime.MeaningJudge()`.")
        return tasks
    say(f"Left out: {about}. `--tasks basic advanced` has them too.")
    return [task for task in tasks if task not in by_meaning]


def _distinct(task: str, options: SuiteOptions, material: Material) -> Iterator[Brief]:
    """A text that came before is drawn again, for as long as the material may have another."""
    seen = set[object]()
    for index in range(options.per_task):
        for attempt in range(_ATTEMPTS):
            seed = f"{options.split}/{options.seed}/{attempt}"
            brief = draw(task, index, seed, material)
            opener = random.Random(f"{seed}/{task}/{index}/opener").choice(["", *material.lists["openers"]])
            first, *rest = brief.spoken
            brief = replace(brief, spoken=(replace(first, text=f"{opener} {first.text}".strip()), *rest))
            if (heard := (brief.text, *(cue.text for cue in brief.cues))) not in seen:
                break
        seen.add(heard)
        yield brief


def _in_noise(brief: Brief, snr_db: int) -> Brief:
    """The id keeps its template and its number at its end."""
    head = without_indices(brief.id)
    return replace(brief, id=f"{head}-snr{snr_db}dB{brief.id[len(head) :]}", snr_db=snr_db)


def _picked(names: Sequence[str]) -> tuple[str, ...]:
    """A name is that of a category, a family or a sub-task, in any case, with or without its number."""

    def plain(name: str) -> str:
        return re.sub(r"^\d+-[a-z]-|[^a-z]", "", name.lower())

    def picks(name: str, task: str) -> bool:
        own, named = task_named(task), task_named(name)
        alias = named.known and named.family == own.family and not (named.base or named.kind)
        return alias or plain(name) in map(plain, (own.category, own.family, task))

    tasks = EVERY_TASK
    for name in names:
        if not any(picks(name, task) for task in tasks):
            families = ", ".join(dict.fromkeys(task_named(task).family for task in tasks))
            raise SetupError(
                f"--tasks {name}: there is no such task. Give a sub-task such as {tasks[0]}, a category "
                f"such as basic, or a family: {families}."
            )
    return tuple(task for task in tasks if any(picks(name, task) for name in names))
