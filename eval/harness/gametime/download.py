"""The benchmark's release, from the Hugging Face Hub."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gametime.archives import member_path, unpack
from gametime_common.console import Tally, say
from gametime_common.errors import GameTimeError, InputError, SetupError
from gametime_common.layout import AUDIOS
from gametime_common.resuming import existing, pending
from gametime_common.writes import write_whole

PROMPTS, OUTPUTS = "gametime-benchmark/gametime", "gametime-benchmark/gametime-outputs"
_CATEGORIES = ("basic", "advanced")


@dataclass(frozen=True, slots=True)
class DownloadOptions:
    what: str
    model: str | None
    out: Path
    limit: int | None

    def __post_init__(self) -> None:
        if self.model if self.what == "prompts" else self.limit:
            raise SetupError("--limit is for prompts, and --model for outputs, alignments and scores.")


def download(options: DownloadOptions) -> int:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import HfApi, hf_hub_download

    repository = PROMPTS if options.what == "prompts" else OUTPUTS
    folder, tally = options.out / repository.partition("/")[2], Tally("download")
    with _hub_errors(repository, SetupError):
        files = HfApi().list_repo_files(repository, repo_type="dataset")
        if options.limit:
            _stream_prompts(files, folder, options.limit, tally)
    for name in [] if options.limit else _archives(files, options.what, options.model):
        try:
            with _hub_errors(f"{repository}/{name}", InputError):
                archive = Path(hf_hub_download(repository, name, repo_type="dataset"))
            unpack(archive, folder, tally, None if options.what == "outputs" else options.model)
        except InputError as error:
            tally.fail(error)
    say(f"The {options.what} are in {folder}.")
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
        first = (entry for entries in by_task.values() for entry in sorted(entries)[:limit])
        for path, name, group, row in pending(first, lambda entry: existing(entry[0]), tally):
            wanted[name, group].append((path, row))
        with tally.progress(sum(map(len, wanted.values()))):
            for (name, group), rows in wanted.items():
                audio = tables[name].read_row_group(group, ["audio_bytes"])["audio_bytes"]
                for path, row in rows:
                    write_whole(path, audio[row].as_py())
                    tally.succeed()
