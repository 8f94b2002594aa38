"""Writing a TextGrid for each alignment."""

from contextlib import suppress
from pathlib import Path

import soundfile

from gametime.exchange.textgrids import SUFFIX, as_textgrid, model_of, names_of, read_tiers, tiers_of
from gametime_common.console import Tally, say
from gametime_common.errors import SetupError
from gametime_common.files.alignments import read_alignment
from gametime_common.files.layout import ALIGNMENTS, AUDIOS, OUTPUT_MARKER, Item, items_under
from gametime_common.made_from import is_edited, origin_of, write_editable
from gametime_common.resuming import Output, pending, plan
from gametime_common.system.cache import json_digest
from gametime_common.system.writes import check_writable, write_whole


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
        stale = theirs != ours and origin is not None and origin.shared != json_digest(ours)
        # Any edit counts, such as a tier of notes.
        return Output(target, stale, alike=theirs == ours, precious=is_edited(target))

    check_writable(target_of(items[0]))
    for top in {folder / names_of(item)[0] for item in items}:
        # Or it would be taken for a model, unless it is one.
        if not any(path.is_dir() for stage in (AUDIOS, ALIGNMENTS) for path in top.rglob(stage)):
            write_whole(top / OUTPUT_MARKER, "")
    for item in pending(plan(items, output_of, overwrite), tally):
        with tally.counting():
            tiers, recording = tiers_of(read_alignment(item.sources[0])), recordings.get((item.section, item.key))
            grid, words = as_textgrid(tiers, _duration_s(recording)), json_digest(tiers)
            write_editable(target_of(item), grid, model=model_of(item), exported=words, shared=words)
    say(f"The TextGrids are in {folder}. Correct them there, then run `gametime import DIR ROOT`.")
    return tally.report("They may hold corrections: import them, or replace them with --overwrite.")


def _duration_s(recording: Item | None) -> float:
    """So that a word can be added after the last one. 0 if it is not known."""
    with suppress(soundfile.SoundFileError):
        return max((float(soundfile.info(file).duration) for file in recording.files), default=0) if recording else 0
    return 0
