"""What `run` would do, without doing it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from gametime.cluster import ClusterOptions
from gametime_align.options import AlignOptions
from gametime_align.stage import plan_aligning
from gametime_common.console import ALL_DONE, SOME_FAILED, printable, say
from gametime_common.errors import SetupError
from gametime_common.layout import Item
from gametime_common.provenance import JudgeIdentity
from gametime_common.resuming import Decision, Step, decide
from gametime_judge.options import JudgeOptions
from gametime_judge.stage import choose_judge, plan_judging

_VERBS = {Decision.MAKE: "to do", Decision.SKIP: "to skip", Decision.KEEP: "to keep", None: "would fail"}
# The hybrid judge's questions for one item. For Recall: whether each of three things is of the kind.
_HYBRID_REQUESTS = {"Sequence": 0, "Repeat": 0, None: 0, "Recall": 3}


def show_plan(aligning: AlignOptions, judging: JudgeOptions, where: ClusterOptions) -> int:
    where.check_judge(judging.judge)
    by_llm = bool(judging.judge.urls or where.serve)
    judging = replace(judging, scores=judging.scores_name(served=by_llm))
    aligned = plan_aligning(aligning)
    plans = {
        each.scores_name(): _after_aligning(plan_judging(each, None if where.serve else _identity(each)), aligned)
        for each in ([judging] if where.serve else judging.passes())
    }
    judged = [step for steps in plans.values() for step in steps]
    if not judged and not aligned:
        raise SetupError(
            f"{judging.root}: no recordings or alignments found. Parquet files are unpacked only by a real run."
        )
    _show("align", aligned)
    for scores, steps in plans.items():
        _show(f"judge, into {scores}/", steps)
    todo = [step.job for step in judged if step.decision is Decision.MAKE]
    if not by_llm:
        print(
            f"Requests: 0. {'The rules need no LLM' if judging.judge.rules else 'Meaning is judged in this process'}."
        )
    elif judging.judge.hybrid:
        count = sum(_HYBRID_REQUESTS.get(item.task.base, 1) for item in todo)
        print(f"Requests: about {count}. The hybrid judge asks only about meaning, so it depends on the replies.")
    else:
        print(f"Requests: {len(todo)}, one for each item. One that gets no verdict is sent again.")
    print("Nothing was written.")
    return SOME_FAILED if any(step.decision is None for step in (*aligned, *judged)) else ALL_DONE


def _identity(judging: JudgeOptions) -> JudgeIdentity | None:
    """An LLM's server is asked only for the name of its model, and need not be running yet."""
    judging.judge.check()
    try:
        return choose_judge(judging.judge).identity
    except SetupError as error:
        say(f"warning: {error}\nThe plan takes the stored LLM scores to be this judge's.")
        return None


def _after_aligning(judged: list[Step[Item]], aligned: list[Step[Item]]) -> list[Step[Item]]:
    steps = {(step.job.section, step.job.key): step for step in judged}
    for step in aligned:
        earlier = steps.get(key := (step.job.section, step.job.key))
        if step.decision is Decision.MAKE and (earlier is None or earlier.output):
            outdated = replace(earlier.output, stale=True) if earlier and earlier.output else None
            steps[key] = Step(step.job, decide(outdated), "it will have a new alignment")
    return list(steps.values())


def _show(stage: str, steps: Sequence[Step[Item]]) -> None:
    counts = {decision: sum(step.decision is decision for step in steps) for decision in _VERBS}
    parts = [f"{count} {_VERBS[decision]}" for decision, count in counts.items() if decision or count]
    print(f"{stage}: {', '.join(parts)}.")
    groups = defaultdict(list)
    for step in steps:
        groups[_VERBS[step.decision], step.why].append(step.job)
    for (verb, why), items in sorted(groups.items()):
        print(
            printable(f"  {len(items)} {verb}, such as {items[0].id} of {items[0].section.model}: {why.rstrip('.')}.")
        )
