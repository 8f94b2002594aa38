"""Writing a TextGrid for each alignment."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import soundfile

from gametime.exchange.textgrids import SUFFIX, Tiers, as_textgrid, read_tiers, tiers_of
from gametime_common.alignment_files import read_alignment
from gametime_common.console import Tally, say
from gametime_common.errors import InputError, SetupError
from gametime_common.json_files import as_record, read_values
from gametime_common.layout import ALIGNMENTS, AUDIOS, Item, items_under
from gametime_common.resuming import Output, pending
from gametime_common.writes import check_writable, write_whole


def digest_of(tiers: Tiers) -> str:
    return hashlib.sha256(json.dumps(tiers).encode()).hexdigest()[:16]


def _record_of(grid: Path) -> Path:
    return grid.with_name(f".{grid.name}.origin")


def origin_of(grid: Path) -> str | None:
    """The digest of the words that a TextGrid last shared with its alignment. An editor keeps no such thing inside."""
    return as_record(str, read_values(record)[0], record) if (record := _record_of(grid)).exists() else None


def note_origin(grid: Path, tiers: Tiers) -> None:
    write_whole(_record_of(grid), json.dumps(digest_of(tiers)), sync=False)


def names_of(item: Item) -> list[str]:
    """The parts of an item's path, from its model's name to its id."""
    category = [item.section.folder.name] if item.section.category else []
    return [*item.section.model.split("/"), *category, *item.stem.split("/")]


def export(root: Path, folder: Path, overwrite: bool) -> int:
    if not (items := items_under(root, ALIGNMENTS)):
        raise SetupError(f"{root}: no alignments found. Make them with `gametime align ROOT`.")
    recordings, tally = {(item.section, item.key): item for item in items_under(root, AUDIOS)}, Tally("export")

    def target_of(item: Item) -> Path:
        return folder / f"{'/'.join(names_of(item))}{SUFFIX}"

    def output_of(item: Item) -> Output | None:
        if not (target := target_of(item)).exists():
            return None
        theirs, ours, origin = read_tiers(target), tiers_of(read_alignment(item.sources[0])), origin_of(target)
        stale = theirs != ours and origin not in (None, digest_of(ours))
        return Output(target, stale, alike=theirs == ours, precious=digest_of(theirs) != origin)

    check_writable(target_of(items[0]))
    for item in pending(items, output_of, tally, overwrite):
        try:
            tiers = tiers_of(read_alignment(item.sources[0]))
            write_whole(
                target_of(item), as_textgrid(tiers, _duration_s(recordings.get((item.section, item.key)))), sync=False
            )
            note_origin(target_of(item), tiers)
        except InputError as error:
            tally.fail(error)
        else:
            tally.succeed()
    say(f"The TextGrids are in {folder}. Correct them there, then run `gametime import DIR ROOT`.")
    return tally.report("They may hold corrections: import them, or replace them with --overwrite.")


def _duration_s(recording: Item | None) -> float:
    """So that a word can be added after the last one. 0 if it is not known."""
    with suppress(soundfile.SoundFileError):
        return max((float(soundfile.info(file).duration) for file in recording.files), default=0) if recording else 0
    return 0
