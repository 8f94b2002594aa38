"""`--slurm`: a stage as an array of shards."""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from gametime import slurm
from gametime.served_judge import SERVE_SCRIPT, served_judge
from gametime_align.cli import align_root
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, run_command, say
from gametime_common.errors import SetupError, require_extra
from gametime_common.layout import ALIGNMENTS, AUDIOS, LLM_SCORES, find_sections
from gametime_common.selection import positive, selection_from
from gametime_common.writes import check_writable
from gametime_judge.cli import check_server, judge_root, scores_name_from

Stage = Callable[[argparse.Namespace], int]
DEFAULT_JOBS, DEFAULT_MINUTES = 4, 60


def add_slurm_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("on a cluster")
    group.add_argument("--slurm", action="store_true", help="run as a Slurm job array")
    group.add_argument("--partition", metavar="NAME")
    group.add_argument("--gpus", type=int, metavar="N", help="for each aligning job, and for --serve (1)")
    group.add_argument("--time", type=positive, metavar="MINUTES", help=f"for each job ({DEFAULT_MINUTES})")
    group.add_argument("--jobs", type=positive, metavar="N", help=f"the size of the array ({DEFAULT_JOBS})")
    group.add_argument(
        "--sbatch", action="append", metavar="KEY=VALUE", help="any other sbatch option, such as mem=16G"
    )


def add_serve_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--serve",
        nargs="?",
        type=Path,
        const=SERVE_SCRIPT,
        metavar="SCRIPT",
        help="with --slurm: start the LLM judge as a job (run_serve.sh)",
    )


def wanted(args: argparse.Namespace) -> bool:
    serve = getattr(args, "serve", None)
    if not args.slurm and any(
        v is not None for v in (args.partition, args.gpus, args.time, args.jobs, args.sbatch, serve)
    ):
        raise SetupError("--partition, --gpus, --time, --jobs, --sbatch and --serve are for a cluster. Add --slurm.")
    if serve and args.url:
        raise SetupError("--serve starts a judge and --url names one. Give one of them.")
    if serve and not serve.is_file():
        raise SetupError(f"{serve}: not found. Run from a clone of the project, or give --serve your own script.")
    if args.slurm:
        require_extra("slurm", "submitit")
        if not shutil.which("sbatch"):
            raise SetupError("--slurm: sbatch is not on PATH. Run this on the cluster's login node.")
    return bool(args.slurm)


def scores_name(args: argparse.Namespace) -> str:
    return LLM_SCORES if args.serve and not args.scores else scores_name_from(args)


def align(args: argparse.Namespace) -> int:
    gpus = 0 if args.device == "cpu" and args.gpus is None else _gpus(args)
    return _run_shards(align_root, args, (AUDIOS, ALIGNMENTS, ".jsonl"), gpus)


def judge(args: argparse.Namespace) -> int:
    # The server takes so many requests at once, however many jobs send them.
    args = _changed(args, concurrency=max(args.concurrency // (args.jobs or DEFAULT_JOBS), 1))
    with ExitStack() as stack:
        if args.serve:
            logs = _log_folder(args.root)
            args = _changed(
                args, url=[stack.enter_context(served_judge(args.serve, logs, _resources(args, _gpus(args))))]
            )
        check_server(args)
        code = _run_shards(judge_root, args, (ALIGNMENTS, scores_name_from(args), ".json"), gpus=0)
    if args.serve and code == ALL_DONE:
        shutil.rmtree(logs, ignore_errors=True)
    return code


def _gpus(args: argparse.Namespace) -> int:
    return 1 if args.gpus is None else int(args.gpus)


def _resources(args: argparse.Namespace, gpus: int) -> slurm.Resources:
    options = [option.lstrip("-").partition("=") for option in args.sbatch or ()]
    if not all(key and value for key, _, value in options):
        raise SetupError("--sbatch takes KEY=VALUE, such as --sbatch account=speech.")
    return slurm.Resources(
        args.partition, gpus, args.time or DEFAULT_MINUTES, {key: value for key, _, value in options}
    )


def _changed(args: argparse.Namespace, **changes: object) -> argparse.Namespace:
    return argparse.Namespace(**vars(args) | changes)


def _log_folder(root: Path) -> Path:
    """Under ROOT, because that is one place that every node can reach."""
    check_writable(root / ".slurm")
    return Path(tempfile.mkdtemp(prefix=".slurm-", dir=root.absolute()))


def _run_shards(stage: Stage, args: argparse.Namespace, files: tuple[str, str, str], gpus: int) -> int:
    source, target, suffix = files
    items = [item for section in find_sections(args.root) for item in section.items(source)]
    if not items:
        return stage(args)  # It says what is missing.
    waiting = [item.path(target, suffix) for item in selection_from(args).pick(items)]
    before = {path: path.stat().st_mtime_ns for path in waiting if args.overwrite and path.exists()}
    index, count = args.shard
    jobs = args.jobs or DEFAULT_JOBS
    shards = [(stage, _changed(args, shard=(index + count * job, count * jobs))) for job in range(jobs)]
    total = len(waiting)
    resources, logs = _resources(args, gpus), _log_folder(args.root)
    with (
        slurm.queue(logs, target, resources) as queue,
        tqdm(total=total, desc=target, unit="item") as bar,
    ):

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


def _run_shard(shard: tuple[Stage, argparse.Namespace]) -> int:
    stage, args = shard
    return run_command(lambda: stage(args))
