"""`gametime download`: the benchmark's release, from the Hugging Face Hub."""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from gametime.archives import member_path, unpack
from gametime_common.console import Tally, say
from gametime_common.errors import GameTimeError, InputError, SetupError
from gametime_common.layout import AUDIOS
from gametime_common.selection import positive
from gametime_common.writes import write_whole

PROMPTS, OUTPUTS = "gametime-benchmark/gametime", "gametime-benchmark/gametime-outputs"
_CATEGORIES = ("basic", "advanced")


def add_download_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what", choices=("prompts", "outputs", "alignments", "scores"), metavar="WHAT", help="%(choices)s"
    )
    parser.add_argument("--model", metavar="NAME", help="only this model's outputs, alignments or scores")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("data"),
        metavar="DIR",
        help="where gametime/ and gametime-outputs/ go (%(default)s)",
    )
    parser.add_argument("--limit", type=positive, metavar="N", help="stream only the first N prompts of each sub-task")


def download(args: argparse.Namespace) -> int:
    if args.model if args.what == "prompts" else args.limit:
        raise SetupError("--limit is for prompts, and --model for outputs, alignments and scores.")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import HfApi, hf_hub_download

    repository = PROMPTS if args.what == "prompts" else OUTPUTS
    folder, tally = args.out / repository.partition("/")[2], Tally("download")
    with _hub_errors(repository, SetupError):
        files = HfApi().list_repo_files(repository, repo_type="dataset")
        if args.limit:
            _stream_prompts(files, folder, args.limit, tally)
    for name in [] if args.limit else _archives(files, args.what, args.model):
        try:
            with _hub_errors(f"{repository}/{name}", InputError):
                archive = Path(hf_hub_download(repository, name, repo_type="dataset"))
            unpack(archive, folder, tally, None if args.what == "outputs" else args.model)
        except InputError as error:
            tally.fail(error)
    say(f"The {args.what} are in {folder}.")
    return tally.report("Delete them to get the release's own.")


@contextmanager
def _hub_errors(name: str, kind: type[GameTimeError]) -> Iterator[None]:
    """The Hub's client raises errors of `requests` or of `httpx`, by its version."""
    try:
        yield
    except GameTimeError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise kind(
            f"{name}: cannot be fetched from the Hugging Face Hub ({cause}). "
            "Check the network and run the same command again; it resumes."
        ) from None


def _archives(files: list[str], what: str, model: str | None) -> list[str]:
    archives = {
        PurePosixPath(name).stem: name for name in files if name.startswith("download/") and name.endswith(".zip")
    }
    models = sorted(set(archives) - {"alignments", "scores"})
    wanted = {
        "prompts": [f"{c}_instructions" for c in _CATEGORIES],
        "outputs": [model] if model else models,
    }.get(what, [what])
    if not wanted or not set(wanted) <= set(archives):
        raise SetupError(f"The release has no archive for {model or what}. It has: {', '.join(sorted(archives))}.")
    return [archives[name] for name in wanted]


def _stream_prompts(files: list[str], folder: Path, limit: int, tally: Tally) -> None:
    """Read the ids first, and then only the row groups that hold a wanted prompt."""
    import pyarrow.parquet
    from huggingface_hub import HfFileSystem

    names = [n for n in sorted(files) if PurePosixPath(n).match("test*.parquet") and n.partition("/")[0] in _CATEGORIES]
    if not names:
        raise SetupError(f"{PROMPTS} has no Parquet files to stream. Leave out --limit to fetch the archives.")
    with ExitStack() as stack:
        tables, by_task = {}, defaultdict(list)
        for name in names:
            remote = stack.enter_context(HfFileSystem().open(f"datasets/{PROMPTS}/{name}", "rb", cache_type="none"))
            tables[name] = table = pyarrow.parquet.ParquetFile(remote)
            audios = folder / f"{name.partition('/')[0]}_instructions" / AUDIOS
            for group in range(table.num_row_groups):
                for row, item in enumerate(table.read_row_group(group, ["id"])["id"].to_pylist()):
                    path = audios / member_path(item, name)
                    by_task[path.parent].append((path, name, group, row))
        wanted = defaultdict(list)
        for path, name, group, row in (entry for entries in by_task.values() for entry in sorted(entries)[:limit]):
            if path.exists():
                tally.finished_before += 1
            else:
                wanted[name, group].append((path, row))
        with tally.progress(sum(map(len, wanted.values()))):
            for (name, group), rows in wanted.items():
                audio = tables[name].read_row_group(group, ["audio_bytes"])["audio_bytes"]
                for path, row in rows:
                    write_whole(path, audio[row].as_py())
                    tally.succeed()
