"""`gametime run`: plan, align, judge, show; here or on a cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from gametime import cluster
from gametime.cluster import ClusterOptions
from gametime.parquet import unpack_outputs
from gametime_align.jobs import plan_aligning
from gametime_align.settings import AlignOptions
from gametime_align.stage import align_root, jobs_under, picked
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, printable, say
from gametime_common.errors import SetupError
from gametime_common.files.layout import (
    ALIGNMENTS,
    AUDIOS,
    REPORT,
    RULE_SCORES,
    Item,
    find_sections,
    fullest,
    items_under,
)
from gametime_common.files.scores import JudgeIdentity
from gametime_common.resuming import Decision, Planned, decide
from gametime_judge.options import JudgeOptions
from gametime_judge.stage import choose_judge, judge_root, plan_judging, prompts_for
from gametime_results.report.folder import check_folder

# The hybrid judge's questions for one item. For Recall: whether each of three things is of the kind.
_HYBRID_REQUESTS = {"Sequence": 0, "Repeat": 0, None: 0, "Recall": 3}
Plan = list[Planned[Item]]


def run(aligning: AlignOptions, judging: JudgeOptions, where: ClusterOptions) -> int:
    root = judging.root
    only_alignments = bool(items_under(root, ALIGNMENTS)) and not items_under(root, AUDIOS)
    _check_ahead(judging, long_work=not only_alignments)
    if only_alignments:
        say("No recordings; going on from the alignments.")
    aligned = ALL_DONE if only_alignments else align(aligning, where)
    if aligned == NOT_STARTED or not items_under(root, ALIGNMENTS):
        return aligned
    return max(aligned, judge_and_show(judging, where))


def _check_ahead(judging: JudgeOptions, long_work: bool) -> None:
    """What would stop a later stage is found before hours of aligning, and not after."""
    prompts_for(judging)
    if judging.selection.shard[1] == 1:
        check_folder(judging.root / REPORT)
    if long_work and not judging.serve and (judging.judge.urls or judging.judge.hybrid):
        choose_judge(judging.judge).try_out()


def align(options: AlignOptions, where: ClusterOptions) -> int:
    unpacked = unpack_outputs(options.root)
    return max(unpacked, cluster.align(options, where) if where.slurm else align_root(options))


def judge(options: JudgeOptions, where: ClusterOptions) -> int:
    return cluster.judge(options, where) if where.slurm else judge_root(options)


def judge_and_show(judging: JudgeOptions, where: ClusterOptions) -> int:
    root, scores = judging.root, judging.scores_name
    # Without a model of its own, judging needs no GPU and little else, so it does not wait in the aligner's queue.
    judged = judge(judging, where) if judging.serve or judging.in_process else judge_root(judging)
    if judging.in_process:
        scores = fullest(find_sections(root), (scores, RULE_SCORES))
    if judged == NOT_STARTED or (judged == SOME_FAILED and not items_under(root, scores)):
        return judged
    if judging.selection.shard[1] > 1:
        say("When every shard is done, `gametime scores ROOT` prints the tables and `gametime report ROOT` the page.")
        return judged
    return max(judged, show(root, scores))


def show(root: Path, scores: str) -> int:
    from gametime_results.report.page import write_report
    from gametime_results.tables import printing

    results = printing.load(root, scores, measured=True)
    printing.show_results(results)
    print()
    write_report(results, root / REPORT)
    return printing.exit_code(results)


def show_plan(aligning: AlignOptions, judging: JudgeOptions) -> int:
    """Prints the plans that the two stages would carry out."""
    jobs, settings = picked(jobs_under(aligning), aligning), aligning.settings(for_work=False)
    plans = {"align": _of_items(plan_aligning(jobs, settings, aligning.selection.overwrite))}
    for each in judging.passes():
        judged = _after_aligning(_of_items(plan_judging(each, _identity(each))), plans["align"])
        plans[f"judge, into {each.scores_name}/"] = judged
    if not any(plans.values()):
        raise SetupError(
            f"{judging.root}: no recordings or alignments found. Parquet files are unpacked only by a real run."
        )
    for stage, planned in plans.items():
        _print_plan(stage, planned)
    todo = [each.job for each in judged if each.decision is Decision.MAKE]
    if not judging.has_a_server:
        local = " A small model is loaded only if an item needs meaning." if judging.in_process else ""
        print(f"Requests: 0. No server is used.{local}")
    elif judging.judge.hybrid:
        count = sum(_HYBRID_REQUESTS.get(item.task.base, 1) for item in todo)
        print(f"Requests: about {count}. The hybrid judge asks only about meaning, so it depends on the replies.")
    else:
        print(f"Requests: {len(todo)}, one for each item. One that gets no verdict is sent again.")
    print("Nothing was written.")
    return SOME_FAILED if any(each.decision is Decision.FAIL for each in chain(*plans.values())) else ALL_DONE


def _of_items(planned: Iterable[Planned[Any]]) -> Plan:
    return [replace(each, job=each.job.item) for each in planned]


def _identity(judging: JudgeOptions) -> JudgeIdentity | None:
    """An LLM's server is asked only for the name of its model, and need not be running yet."""
    try:
        return None if judging.serve else choose_judge(judging.judge).identity
    except SetupError as error:
        say(f"warning: {error}\nThe plan takes the stored LLM scores to be this judge's.")
        return None


def _after_aligning(judged: Plan, aligned: Plan) -> Plan:
    """The judge's plan as it will be once the new alignments are there."""
    planned = {(each.job.section, each.job.key): each for each in judged}
    for item in (each.job for each in aligned if each.decision is Decision.MAKE):
        earlier = planned.get((item.section, item.key))
        if earlier is None or earlier.output:
            outdated = replace(earlier.output, stale=True) if earlier and earlier.output else None
            planned[item.section, item.key] = replace(decide(item, outdated), why="it will have a new alignment")
    return list(planned.values())


def _print_plan(stage: str, planned: Plan) -> None:
    counts, groups = Counter(each.decision for each in planned), defaultdict(list)
    parts = [f"{counts[each]} {each.value}" for each in Decision if counts[each] or each is not Decision.FAIL]
    print(f"{stage}: {', '.join(parts)}.")
    for each in planned:
        groups[each.decision.value, each.why.rstrip(".")].append(each.job)
    for (verb, why), items in sorted(groups.items()):
        print(printable(f"  {len(items)} {verb}, such as {items[0].id} of {items[0].section.model}: {why}."))
