"""The stages one after another, here or on a cluster."""

from gametime import cluster
from gametime.cluster import ClusterOptions
from gametime.parquet import unpack_outputs
from gametime_align.options import AlignOptions
from gametime_align.stage import align_root
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, say
from gametime_common.layout import ALIGNMENTS, AUDIOS, REPORT, RULE_SCORES, find_sections, fullest, items_under
from gametime_judge.options import JudgeOptions
from gametime_judge.stage import choose_judge, judge_root, prompts_for
from gametime_results.report.folder import check_folder


def align(options: AlignOptions, where: ClusterOptions) -> int:
    unpacked = unpack_outputs(options.root)
    return max(unpacked, cluster.align(options, where) if where.slurm else align_root(options))


def judge(options: JudgeOptions, where: ClusterOptions) -> int:
    return cluster.judge(options, where) if where.slurm else judge_root(options)


def _check_ahead(judging: JudgeOptions, where: ClusterOptions, long_work: bool) -> None:
    """What would stop a later stage is found before hours of aligning, and not after."""
    where.check_judge(judging.judge)
    prompts_for(judging)
    if judging.selection.shard[1] == 1:
        check_folder(judging.root / REPORT)
    if where.serve:
        return
    judging.judge.check()
    if long_work and (judging.judge.urls or judging.judge.hybrid):
        choose_judge(judging.judge).try_out()


def run(aligning: AlignOptions, judging: JudgeOptions, where: ClusterOptions) -> int:
    root = judging.root
    only_alignments = bool(items_under(root, ALIGNMENTS)) and not items_under(root, AUDIOS)
    _check_ahead(judging, where, long_work=not only_alignments)
    if only_alignments:
        say("No recordings; going on from the alignments.")
    aligned = ALL_DONE if only_alignments else align(aligning, where)
    if aligned == NOT_STARTED or not items_under(root, ALIGNMENTS):
        return aligned
    return max(aligned, judge_and_show(judging, where))


def judge_and_show(judging: JudgeOptions, where: ClusterOptions) -> int:
    root, scores = judging.root, judging.scores_name(served=bool(where.serve))
    # Without a model of its own, judging needs no GPU and little else, so it does not wait in the aligner's queue.
    judged = judge(judging, where) if where.serve or judging.judge.in_process else judge_root(judging)
    if judging.judge.in_process and not where.serve:
        scores = fullest(find_sections(root), (scores, RULE_SCORES))
    if judged == NOT_STARTED or (judged == SOME_FAILED and not items_under(root, scores)):
        return judged
    if judging.selection.shard[1] > 1:
        say("When every shard is done, `gametime scores ROOT` prints the tables and `gametime report ROOT` the page.")
        return judged

    from gametime_results.report.page import write_report
    from gametime_results.tables import printing

    results = printing.load(root, scores, measured=True)
    printing.show_results(results)
    print()
    write_report(results, root / REPORT)
    return max(judged, printing.exit_code(results))
