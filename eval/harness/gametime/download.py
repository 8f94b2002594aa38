"""The benchmark's release, from the Hugging Face Hub."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gametime.archives import unpack
from gametime.parquet import model_of, unpack_rows
from gametime_align.model_files import fetch_models
from gametime_align.settings import CUDA_MODEL, model_name
from gametime_common.console import ALL_DONE, Tally, say
from gametime_common.errors import InputError, SetupError
from gametime_common.files.parquet import ParquetTable
from gametime_common.options import argument, flag
from gametime_common.system.hub import fetching
from gametime_common.tasks import PAPERS_CATEGORIES

PROMPTS, OUTPUTS = "gametime-benchmark/gametime", "gametime-benchmark/gametime-outputs"
_AGAIN = "Check the network and run the same command again; it resumes."


@dataclass(frozen=True)
class DownloadOptions:
    what: str = argument("WHAT", "%(choices)s", choices=("prompts", "outputs", "alignments", "scores", "models"))
    model: str | None = flag(
        "NAME", "only this model's outputs, alignments or scores; for models, the Whisper (large-v3)"
    )
    out: Path = flag("DIR", "where gametime/ and gametime-outputs/ go", Path("data"))
    limit: int | None = flag("N", "stream only the first N of each sub-task")

    def __post_init__(self) -> None:
        if self.model if self.what == "prompts" else self.limit and self.what != "outputs":
            raise SetupError("--limit is for prompts and outputs, and --model for all but prompts.")


def download(options: DownloadOptions) -> int:
    if options.what == "models":
        fetch_models(model_name(options.model or CUDA_MODEL))
        return ALL_DONE
    from huggingface_hub import HfApi, hf_hub_download

    repository = PROMPTS if options.what == "prompts" else OUTPUTS
    folder, tally = options.out / repository.partition("/")[2], Tally("download")
    with fetching(repository, _AGAIN):
        files = HfApi().list_repo_files(repository, repo_type="dataset")
        tables = _parquet_files(files, options)
        zipped = f"download/{options.model}.zip" in files if options.model else any(f.endswith(".zip") for f in files)
        streamed = options.limit or (options.what == "outputs" and tables and not zipped)
        if streamed:
            _stream(repository, tables, folder, options.limit, tally)
    for name in [] if streamed else _archives(files, options.what, options.model):
        try:
            with fetching(f"{repository}/{name}", _AGAIN, InputError):
                archive = Path(hf_hub_download(repository, name, repo_type="dataset"))
            unpack(archive, folder, tally, None if options.what == "outputs" else options.model)
        except InputError as error:
            tally.fail(error)
    say(f"The {options.what} are in {folder}.")
    return tally.report("Delete them to get the release's own.")


def _archives(files: list[str], what: str, model: str | None) -> list[str]:
    archives = {
        PurePosixPath(name).stem: name for name in files if name.startswith("download/") and name.endswith(".zip")
    }
    models = sorted(set(archives) - {"alignments", "scores"})
    wanted = {
        "prompts": [f"{c}_instructions" for c in PAPERS_CATEGORIES],
        "outputs": [model] if model else models,
    }.get(what, [what])
    if not wanted or not set(wanted) <= set(archives):
        raise SetupError(f"The release has no archive for {model or what}. It has: {', '.join(sorted(archives))}.")
    return [archives[name] for name in wanted]


def _parquet_files(files: list[str], options: DownloadOptions) -> list[str]:
    names = [name for name in sorted(files) if name.endswith(".parquet")]
    if options.what == "prompts":
        return [
            name for name in names if PurePosixPath(name).match("test*") and name.partition("/")[0] in PAPERS_CATEGORIES
        ]
    return [name for name in names if model_of(Path(name)) and options.model in (None, model_of(Path(name)))]


def _stream(repository: str, names: list[str], folder: Path, limit: int | None, tally: Tally) -> None:
    from huggingface_hub import HfFileSystem

    if not names:
        raise SetupError(f"{repository} has no such Parquet files to stream. Leave out --limit to fetch the archives.")
    with ExitStack() as stack:
        sources = {}
        for name in names:
            remote = stack.enter_context(HfFileSystem().open(f"datasets/{repository}/{name}", "rb", cache_type="none"))
            sources[ParquetTable(Path(name), remote)] = folder / model_of(Path(name))
        unpack_rows(sources, limit, tally)
