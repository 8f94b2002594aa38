"""`--slurm`: a stage as an array of shards."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from gametime import slurm
from gametime.served_judge import served_judge
from gametime_align.settings import AlignOptions
from gametime_align.stage import align_root
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, progress_bar, run_command, say
from gametime_common.errors import SetupError, require_extra
from gametime_common.files.layout import ALIGNMENTS, AUDIOS, items_under
from gametime_common.options import flag, switch
from gametime_common.system.writes import check_writable
from gametime_judge.options import JudgeOptions
from gametime_judge.stage import choose_judge, judge_root

DEFAULT_JOBS, DEFAULT_MINUTES = 4, 60
# The aligner peaks at 4.5 GB on an hour of audio. vLLM reads the judge's 35 GB of weights through memory.
_ALIGNING, _JUDGING, _SERVING = slurm.Needs(4, 12_000), slurm.Needs(1, 2_000), slurm.Needs(8, 64_000)
_URLS = "GAMETIME_JOB_URLS"
Options = TypeVar("Options", AlignOptions, JudgeOptions)


@dataclass(frozen=True)
class ClusterOptions:
    slurm: bool = switch("run as a Slurm job array")
    partition: str | None = flag("NAME", "with --slurm: where the jobs go")
    gpus: int | None = flag("N", "with --slurm: for each aligning job, and for --serve (1)", type=int)
    time: int | None = flag("MINUTES", f"with --slurm: for each job ({DEFAULT_MINUTES})")
    jobs: int | None = flag("N", f"with --slurm: the size of the array ({DEFAULT_JOBS})")
    sbatch: tuple[str, ...] = flag(
        "KEY=VALUE", "any other sbatch option, such as mem=16G", (), action="append", nargs=None
    )

    def __post_init__(self) -> None:
        if not self.slurm and (self.partition or self.gpus is not None or self.time or self.jobs or self.sbatch):
            raise SetupError("--partition, --gpus, --time, --jobs and --sbatch are for a cluster. Add --slurm.")
        if not all(re.fullmatch(r"-*\w[\w-]*=.+", option) for option in self.sbatch):
            raise SetupError("--sbatch takes KEY=VALUE, such as --sbatch account=speech.")
        if self.slurm:
            require_extra("slurm", "submitit")
            if not shutil.which("sbatch"):
                raise SetupError("--slurm: sbatch is not on PATH. Run this on the cluster's login node.")

    def check_it_can_serve(self, judging: JudgeOptions) -> None:
        if judging.serve and not self.slurm:
            raise SetupError("--serve starts the judge as a job on a cluster. Add --slurm.")


def align(options: AlignOptions, where: ClusterOptions) -> int:
    gpus = 0 if options.aligner.device == "cpu" and where.gpus is None else _gpus(where)
    if gpus and options.aligner.device == "auto":
        # A job that finds no GPU must fail, and not go on with the CPU's smaller model.
        options = replace(options, aligner=replace(options.aligner, device="cuda"))
    return _run_shards(align_root, options, where, (AUDIOS, ALIGNMENTS, ".jsonl"), _resources(where, gpus, _ALIGNING))


def judge(options: JudgeOptions, where: ClusterOptions) -> int:
    if options.serve:
        logs = _log_folder(options.root)
        with served_judge(options.serve, logs, _resources(where, _gpus(where), _SERVING)) as url:
            # Sending requests is light work, and a job for it would wait in the GPUs' queue while the server idled.
            code = judge_root(replace(options, judge=replace(options.judge, urls=(url,)), serve=None))
        if code == ALL_DONE:
            shutil.rmtree(logs, ignore_errors=True)
        return code
    choose_judge(options.judge)
    if options.in_process:
        asks_for_a_model = options.judge.hybrid or where.gpus is not None
        resources = _resources(where, _gpus(where) if asks_for_a_model else 0, _ALIGNING)
    else:
        resources = _resources(where, 0, _JUDGING).without_gpus()
    # An address may hold a key, so jobs inherit it, and it is in no file of ours.
    os.environ[_URLS] = " ".join(options.judge.urls)
    # The server takes so many requests at once, however many jobs send them.
    concurrency = max(options.judge.concurrency // (where.jobs or DEFAULT_JOBS), 1)
    choice = replace(options.judge, urls=("inherited",) if options.judge.urls else (), concurrency=concurrency)
    files = ALIGNMENTS, options.scores_name, ".json"
    return _run_shards(_judge_in_a_job, replace(options, judge=choice), where, files, resources)


def _judge_in_a_job(options: JudgeOptions) -> int:
    return judge_root(replace(options, judge=replace(options.judge, urls=tuple(os.environ[_URLS].split()))))


def _gpus(where: ClusterOptions) -> int:
    return 1 if where.gpus is None else where.gpus


def _resources(where: ClusterOptions, gpus: int, needs: slurm.Needs) -> slurm.Resources:
    extra = {key.lstrip("-"): value for key, _, value in (option.partition("=") for option in where.sbatch)}
    return slurm.Resources(where.partition, gpus, where.time or DEFAULT_MINUTES, needs, extra)


def _log_folder(root: Path) -> Path:
    """Under ROOT, because that is one place that every node can reach."""
    check_writable(root / ".slurm")
    return Path(tempfile.mkdtemp(prefix=".slurm-", dir=root.absolute()))


def _run_shards(
    stage: Callable[[Options], int],
    options: Options,
    where: ClusterOptions,
    files: tuple[str, str, str],
    resources: slurm.Resources,
) -> int:
    source, target, suffix = files
    items, selection = items_under(options.root, source), options.selection
    if not items:
        return stage(options)  # It says what is missing.
    targets = {item.path(target, suffix): item for item in selection.pick(items)}
    waiting = list(targets)
    before = {path: path.stat().st_mtime_ns for path in waiting if selection.overwrite and path.exists()}
    (index, count), jobs = selection.shard, where.jobs or DEFAULT_JOBS
    parts = (replace(selection, shard=(index + count * job, count * jobs)) for job in range(jobs))
    shards = [(stage, replace(options, selection=part)) for part in parts]
    total = len(waiting)
    logs = _log_folder(options.root)
    with slurm.queue(logs, target, resources) as queue, progress_bar(target, total) as bar:

        def show(status: str) -> None:
            waiting[:] = [path for path in waiting if not path.exists() or path.stat().st_mtime_ns == before.get(path)]
            bar.set_postfix_str(status, refresh=False)
            bar.update(total - len(waiting) - bar.n)

        def resumed(shard: tuple[object, Options]) -> tuple[object, Options]:
            rewritten = (targets[path] for path in targets.keys() - waiting if selection.overwrite)
            return stage, replace(shard[1], selection=shard[1].selection.without(rewritten))

        codes = set(slurm.run_array(queue, _run_shard, shards, show, resumed))
        warnings = [
            line for job in queue.jobs for line in (job.stdout() or "").splitlines() if line.startswith("warning:")
        ]
    for warning in warnings:
        say(warning)
    if codes == {ALL_DONE}:
        shutil.rmtree(logs, ignore_errors=True)
        return ALL_DONE
    say(f"The rest is saved, and the logs are in {logs}. Running the same command again tries only what failed.")
    return NOT_STARTED if codes == {NOT_STARTED} else SOME_FAILED


def _run_shard(shard: tuple[Callable[[Any], int], object]) -> int:
    stage, options = shard
    return run_command(lambda: stage(options))
