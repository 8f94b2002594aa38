"""Taking in other tools' files: which kind each is, which item it belongs to, and what it may replace."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from gametime.exchange import textgrids, whisperx_json
from gametime.exchange.textgrids import model_of, names_of
from gametime_common.console import Tally, say
from gametime_common.errors import InputError, SetupError
from gametime_common.files.alignments import read_alignment, write_alignment
from gametime_common.files.json import read_values
from gametime_common.files.layout import ALIGNMENTS, AUDIOS, CATEGORY_FOLDERS, ONE_SIDE, Item, items_under
from gametime_common.files.sidecars import read_sidecar
from gametime_common.made_from import audio_digest, origin_of
from gametime_common.resuming import Output, pending, plan
from gametime_common.system.cache import json_digest
from gametime_common.system.writes import write_whole
from gametime_common.words import Alignment
from gametime_results.people import raters, ratings

_PAIRED = {"input": "USER", "output": "AGENT"}
_WHISPERX = {"method": "whisperx-imported", "model": "unknown", "precision": "unknown"}


@dataclass(frozen=True)
class _Place:
    """One dialogue under ROOT. It has a recording, an alignment or both."""

    item: Item
    recording: Item | None
    alignment: Path


@dataclass(frozen=True)
class _Change:
    place: _Place
    words: Alignment
    output: Output | None
    grid: Path | None = None


class _Places:
    """Which dialogue under ROOT each file in `source` is of."""

    def __init__(self, root: Path, source: Path) -> None:
        self._top = (source if source.is_dir() else source.parent).absolute()
        found = {(i.section, i.key): _Place(i, i, i.path(ALIGNMENTS, ".jsonl")) for i in items_under(root, AUDIOS)}
        for item in items_under(root, ALIGNMENTS):
            recorded = found.get((item.section, item.key))
            found[item.section, item.key] = _Place(item, recorded.item if recorded else None, Path(item.files[0]))
        self._by_id: dict[str, list[_Place]] = defaultdict(list)
        for place in found.values():
            self._by_id[place.item.id].append(place)

    def of(self, stem: Path, file: Path, model: str | None = None) -> _Place:
        """By its id and its model, if that is known or its path names one, and then by the names of its folders."""
        names = stem.absolute().relative_to(self._top.parent).parts
        model = model or next((above for above, name in pairwise(names[1:]) if name in CATEGORY_FOLDERS), None)
        candidates = [place for place in self._by_id[stem.name] if model in (None, model_of(place.item))]
        if not candidates:
            whose = f" of the model {model}" if model else ""
            raise InputError(
                f"{file}: no recording or alignment{whose} under ROOT has the id {stem.name}. Check ROOT and the "
                "file's name."
            )

        def fit(place: _Place) -> tuple[bool, int]:
            own = names_of(place.item)
            return list(names[-len(own) :]) == own, len({*names} & {*own})

        best, *others = sorted(candidates, key=fit, reverse=True)
        if others and fit(others[0]) == fit(best):
            raise InputError(
                f"{file}: {len(candidates)} items under ROOT have this id. Put the file in a folder with its model's "
                "name, or give one model's folder as ROOT."
            )
        return best


def import_files(source: Path, root: Path, overwrite: bool) -> int:
    tally = Tally("import")
    grids, transcripts, rated = _sorted_by_kind(source, tally)
    if not (grids or transcripts or rated or tally.failed):
        raise SetupError(f"{source}: no TextGrid, JSON of WhisperX or rater's file is there. The order is DIR ROOT.")
    if rated:
        ratings.import_ratings(rated, root, tally, overwrite)
    places = _Places(root, source)
    by_place: dict[Path, list[_Change]] = defaultdict(list)
    makers: list[Callable[[], _Change | None]] = [
        *(partial(_from_textgrid, grid, places) for grid in grids),
        *(partial(_from_whisperx, stem, files, places) for stem, files in _by_dialogue(transcripts).items()),
    ]
    for make in makers:
        try:
            if change := make():
                by_place[change.place.alignment].append(change)
            else:
                tally.finished_before += 1
        except InputError as error:
            tally.fail(error)
    for target, changes in by_place.items():
        if len(changes) > 1:
            tally.fail(f"{target}: {len(changes)} files in {source} would change it. Keep one of them.")
    changes = [found[0] for found in by_place.values() if len(found) == 1]
    for change in pending(plan(changes, lambda change: change.output, overwrite), tally):
        with tally.counting():
            _save(change)
    return tally.report("They differ from the files given. --overwrite replaces them.")


def _sorted_by_kind(source: Path, tally: Tally) -> tuple[list[Path], list[Path], list[Path]]:
    if not source.exists():
        raise SetupError(f"{source}: no such folder. Give the one that holds the files to take in.")
    files = [source] if source.is_file() else sorted(source.rglob("[!.]*"))
    grids, transcripts = [path for path in files if path.suffix.lower() == textgrids.SUFFIX.lower()], []
    rated = list(filter(raters.holds_ratings, files))
    for path in (path for path in files if path.suffix.lower() == ".json" and path not in rated):
        try:
            keys = set(first) if isinstance(first := read_values(path)[0], dict) else set()
        except InputError as error:
            tally.fail(error)
            continue
        if raters.MARK in keys:
            rated.append(path)
        elif keys & whisperx_json.MARKS:
            transcripts.append(path)
        elif not path.name.endswith(".gametime.json"):
            say(f"warning: {path} is passed over: it is neither WhisperX's nor a rater's.")
    return grids, transcripts, rated


def _from_textgrid(grid: Path, places: _Places) -> _Change | None:
    """None for one that nobody has changed."""
    tiers, origin = textgrids.read_tiers(grid), origin_of(grid)
    if origin and json_digest(tiers) == origin.exported == origin.shared:
        return None
    place = places.of(grid.with_suffix(""), grid, origin.model if origin else None)
    if not place.alignment.exists():
        return _Change(place, textgrids.corrected(_of_recording(Alignment((), ()), place), tiers), None, grid)
    stored = read_alignment(place.alignment)
    if (current := textgrids.tiers_of(stored)) == tiers:
        return None
    # If the alignment has changed since the export, this would undo that. Without a record, only a correction shows.
    moved_on = origin.shared != json_digest(current) if origin else stored.corrected
    output = Output(place.alignment, stale=True, precious=True) if moved_on else None
    return _Change(place, textgrids.corrected(stored, tiers), output, grid)


def _by_dialogue(files: Sequence[Path]) -> dict[Path, dict[str | None, Path]]:
    found: dict[Path, dict[str | None, Path]] = defaultdict(dict)
    for path in files:
        if side := ONE_SIDE.fullmatch(path.stem):
            found[path.with_name(side[1])][side[2].upper()] = path
        elif path.stem.lower() in _PAIRED:
            found[path.absolute().parent][_PAIRED[path.stem.lower()]] = path
        else:
            found[path.with_suffix("")][None] = path
    return found


def _from_whisperx(stem: Path, files: dict[str | None, Path], places: _Places) -> _Change:
    place, words = places.of(stem, next(iter(files.values()))), whisperx_json.read_whisperx(files)
    words = replace(_of_recording(words, place), aligner=_WHISPERX, words_sha256=words.words_digest)
    if not place.alignment.exists():
        return _Change(place, words, None)
    alike = read_alignment(place.alignment).words_digest == words.words_digest
    return _Change(place, words, Output(place.alignment, alike=alike))


def _of_recording(words: Alignment, place: _Place) -> Alignment:
    if not place.recording:
        return words
    sidecar = read_sidecar(*place.recording.sources)
    return replace(
        words,
        warnings=(*sidecar.warnings, *words.warnings),
        audio_sha256=audio_digest(place.recording.sources),
        prompt=sidecar.prompt,
        prompt_words=sidecar.prompt_words,
    )


def _save(change: _Change) -> None:
    target, origin = change.place.alignment, origin_of(change.grid) if change.grid else None
    if change.grid and not origin and target.exists():
        write_whole(copy := target.with_suffix(".replaced"), target.read_bytes())
        say(f"warning: {change.grid} has no record of its export, so the alignment that it replaces is kept as {copy}.")
    write_alignment(target, change.words)
    if change.grid and origin:
        # So that it can be corrected further. If the folder is read-only, that will take --overwrite.
        with suppress(InputError, SetupError):
            replace(origin, shared=json_digest(textgrids.tiers_of(change.words))).save(change.grid)
