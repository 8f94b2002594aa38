"""`--slurm`: a stage as an array of shards."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from gametime import slurm
from gametime.served_judge import served_judge
from gametime_align.options import AlignOptions
from gametime_align.stage import align_root
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, progress_bar, run_command, say
from gametime_common.errors import SetupError, require_extra
from gametime_common.layout import ALIGNMENTS, AUDIOS, items_under
from gametime_common.writes import check_writable
from gametime_judge.judging import choose_judge, judge_root
from gametime_judge.options import JudgeChoice, JudgeOptions

DEFAULT_JOBS, DEFAULT_MINUTES = 4, 60
Options = TypeVar("Options", AlignOptions, JudgeOptions)


@dataclass(frozen=True, slots=True)
class ClusterOptions:
    slurm: bool = False
    partition: str | None = None
    gpus: int | None = None
    time: int | None = None
    jobs: int | None = None
    sbatch: tuple[str, ...] = ()
    serve: Path | None = None

    def __post_init__(self) -> None:
        given = (self.partition, self.gpus, self.time, self.jobs, self.sbatch or None, self.serve)
        if not self.slurm and any(value is not None for value in given):
            raise SetupError(
                "--partition, --gpus, --time, --jobs, --sbatch and --serve are for a cluster. Add --slurm."
            )
        if self.serve and not self.serve.is_file():
            raise SetupError(
                f"{self.serve}: not found. Run from a clone of the project, or give --serve your own script."
            )
        if self.slurm:
            require_extra("slurm", "submitit")
            if not shutil.which("sbatch"):
                raise SetupError("--slurm: sbatch is not on PATH. Run this on the cluster's login node.")

    def check_judge(self, choice: JudgeChoice) -> None:
        if self.serve and choice.urls:
            raise SetupError("--serve starts a judge and --url names one. Give one of them.")


def align(options: AlignOptions, where: ClusterOptions) -> int:
    gpus = 0 if options.aligner.device == "cpu" and where.gpus is None else _gpus(where)
    return _run_shards(align_root, options, where, (AUDIOS, ALIGNMENTS, ".jsonl"), gpus)


def judge(options: JudgeOptions, where: ClusterOptions) -> int:
    where.check_judge(options.judge)
    # The server takes so many requests at once, however many jobs send them.
    choice = replace(options.judge, concurrency=max(options.judge.concurrency // (where.jobs or DEFAULT_JOBS), 1))
    with ExitStack() as stack:
        if where.serve:
            logs = _log_folder(options.root)
            url = stack.enter_context(served_judge(where.serve, logs, _resources(where, _gpus(where))))
            choice = replace(choice, urls=(url,))
        choose_judge(choice)
        options = replace(options, judge=choice)
        code = _run_shards(judge_root, options, where, (ALIGNMENTS, options.scores_name(), ".json"), gpus=0)
    if where.serve and code == ALL_DONE:
        shutil.rmtree(logs, ignore_errors=True)
    return code


def _gpus(where: ClusterOptions) -> int:
    return 1 if where.gpus is None else where.gpus


def _resources(where: ClusterOptions, gpus: int) -> slurm.Resources:
    options = [option.lstrip("-").partition("=") for option in where.sbatch]
    if not all(key and value for key, _, value in options):
        raise SetupError("--sbatch takes KEY=VALUE, such as --sbatch account=speech.")
    return slurm.Resources(
        where.partition, gpus, where.time or DEFAULT_MINUTES, {key: value for key, _, value in options}
    )


def _log_folder(root: Path) -> Path:
    """Under ROOT, because that is one place that every node can reach."""
    check_writable(root / ".slurm")
    return Path(tempfile.mkdtemp(prefix=".slurm-", dir=root.absolute()))


def _run_shards(
    stage: Callable[[Options], int], options: Options, where: ClusterOptions, files: tuple[str, str, str], gpus: int
) -> int:
    source, target, suffix = files
    items, selection = items_under(options.root, source), options.selection
    if not items:
        return stage(options)  # It says what is missing.
    waiting = [item.path(target, suffix) for item in selection.pick(items)]
    before = {path: path.stat().st_mtime_ns for path in waiting if selection.overwrite and path.exists()}
    (index, count), jobs = selection.shard, where.jobs or DEFAULT_JOBS
    parts = (replace(selection, shard=(index + count * job, count * jobs)) for job in range(jobs))
    shards = [(stage, replace(options, selection=part)) for part in parts]
    total = len(waiting)
    resources, logs = _resources(where, gpus), _log_folder(options.root)
    with slurm.queue(logs, target, resources) as queue, progress_bar(target, total) as bar:

        def show(status: str) -> None:
            waiting[:] = [path for path in waiting if not path.exists() or path.stat().st_mtime_ns == before.get(path)]
            bar.set_postfix_str(status, refresh=False)
            bar.update(total - len(waiting) - bar.n)

        codes = set(slurm.run_array(queue, _run_shard, shards, show))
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
