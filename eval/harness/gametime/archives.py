"""Unpacking a zip archive into its folder, and nowhere else."""

import shutil
import stat
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from gametime_common.console import Tally
from gametime_common.errors import InputError, SetupError
from gametime_common.resuming import Output, pending, plan
from gametime_common.system.writes import writing

# One model's recordings come to about 5 GB in 1,475 files.
MAX_UNPACKED_BYTES = 100 * 2**30
MAX_MEMBERS = 500_000


def member_path(name: str, where: object) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/"))
    if not path.parts or path.is_absolute() or ".." in path.parts or ":" in path.parts[0] or "\0" in name:
        raise InputError(f"{where}: {name!r} would land outside its folder, so nothing was taken. Tell its authors.")
    return path


def unpack(path: Path, folder: Path, tally: Tally, model: str | None = None) -> None:
    """Files that exist are never replaced: they may be the user's own alignments or scores."""
    try:
        with zipfile.ZipFile(path) as archive:
            targets = {folder / relative: member for member, relative in _members(archive, path, model)}

            def output_of(target: Path) -> Output | None:
                if not target.exists():
                    return None
                return Output(target, alike=target.stat().st_size == targets[target].file_size)

            missing = {target: targets[target] for target in pending(plan(targets, output_of), tally)}
            folder.mkdir(parents=True, exist_ok=True)
            if (needed := sum(member.file_size for member in missing.values())) > shutil.disk_usage(folder).free:
                raise SetupError(f"{folder}: {needed / 2**30:.1f} GB are needed. Free some space, or use --out.")
            with tally.progress(len(missing)):
                for target, member in missing.items():
                    with archive.open(member) as source, writing(target) as file:
                        shutil.copyfileobj(source, file)
                    tally.succeed()
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{path}: a damaged archive ({error}). Delete {path.resolve()} and run again.") from None


def _members(archive: zipfile.ZipFile, path: Path, model: str | None) -> list[tuple[zipfile.ZipInfo, PurePosixPath]]:
    files = [member for member in archive.infolist() if not member.is_dir()]
    if len(files) > MAX_MEMBERS or sum(member.file_size for member in files) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path}: unpacks to over {MAX_UNPACKED_BYTES >> 30} GB or {MAX_MEMBERS} files, which is not the release."
        )
    if links := [member.filename for member in files if stat.S_ISLNK(member.external_attr >> 16)]:
        raise InputError(f"{path}: {links[0]!r} is a link, so nothing was taken. Tell its authors.")
    members = [(member, member_path(member.filename, path)) for member in files]
    members = [(m, name) for m, name in members if name.parts[0] != "__MACOSX" and not name.name.startswith(".")]
    models = sorted({name.parts[0] for _, name in members})
    if model is not None and model not in models:
        raise SetupError(f"{path.name} has no model named {model}. It has: {', '.join(models)}.")
    return [(member, name) for member, name in members if model in (None, name.parts[0])]
