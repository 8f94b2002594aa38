"""Taking in other tools' files: which kind each is, which item it belongs to, and what it may replace."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gametime.exchange import textgrids, whisperx_json
from gametime.exchange.exporting import digest_of, names_of, note_origin, origin_of
from gametime_common.alignment_files import read_alignment, write_alignment
from gametime_common.console import Tally, say
from gametime_common.digests import Digests
from gametime_common.errors import InputError, SetupError
from gametime_common.json_files import read_values
from gametime_common.layout import ALIGNMENTS, AUDIOS, ONE_SIDE, Item, items_under
from gametime_common.resuming import Output, pending
from gametime_common.sidecars import read_sidecar
from gametime_common.words import Alignment
from gametime_judge.people import ratings

_PAIRED = {"input": "USER", "output": "AGENT"}
_WHISPERX = {"method": "whisperx-imported", "model": "unknown", "precision": "unknown"}


@dataclass(frozen=True, slots=True)
class _Place:
    """One dialogue under ROOT. It has a recording, an alignment or both."""

    item: Item
    recording: Item | None
    alignment: Path


@dataclass(frozen=True, slots=True)
class _Change:
    place: _Place
    words: Alignment
    output: Output | None
    grid: Path | None = None


def import_files(source: Path, root: Path, overwrite: bool) -> int:
    tally = Tally("import")
    grids, transcripts, rated = _sorted_by_kind(source, tally)
    if not (grids or transcripts or rated or tally.failed):
        raise SetupError(f"{source}: no TextGrid, JSON of WhisperX or rater's file is there. The order is DIR ROOT.")
    if rated:
        ratings.import_ratings(rated, root, tally, overwrite)
    places, digests = _places(root), Digests()
    by_place: dict[Path, list[_Change]] = defaultdict(list)
    makers: list[Callable[[], _Change | None]] = [
        *(partial(_from_textgrid, grid, places, digests) for grid in grids),
        *(partial(_from_whisperx, stem, files, places, digests) for stem, files in _by_dialogue(transcripts).items()),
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
    for change in pending(changes, lambda change: change.output, tally, overwrite):
        try:
            _save(change)
        except InputError as error:
            tally.fail(error)
        else:
            tally.succeed()
    digests.save()
    return tally.report()


def _sorted_by_kind(source: Path, tally: Tally) -> tuple[list[Path], list[Path], list[Path]]:
    if not source.exists():
        raise SetupError(f"{source}: no such folder. Give the one that holds the files to take in.")
    files = [source] if source.is_file() else sorted(source.rglob("[!.]*"))
    grids, transcripts, rated = [path for path in files if path.suffix.lower() == textgrids.SUFFIX.lower()], [], []
    for path in (path for path in files if path.suffix.lower() == ".json"):
        try:
            keys = set(first) if isinstance(first := read_values(path)[0], dict) else set()
        except InputError as error:
            tally.fail(error)
            continue
        if ratings.MARK in keys:
            rated.append(path)
        elif keys & whisperx_json.MARKS:
            transcripts.append(path)
        elif not path.name.endswith(".gametime.json"):
            say(f"warning: {path} is passed over: it is neither WhisperX's nor a rater's.")
    return grids, transcripts, rated


def _places(root: Path) -> dict[str, list[_Place]]:
    """By id."""
    found = {(i.section, i.key): _Place(i, i, i.path(ALIGNMENTS, ".jsonl")) for i in items_under(root, AUDIOS)}
    for item in items_under(root, ALIGNMENTS):
        recorded = found.get((item.section, item.key))
        found[item.section, item.key] = _Place(item, recorded.item if recorded else None, Path(item.files[0]))
    places = defaultdict(list)
    for place in found.values():
        places[place.item.id].append(place)
    return places


def _place_of(stem: Path, file: Path, places: dict[str, list[_Place]]) -> _Place:
    """By its id and, where several items have that, by the names of the folders above it."""
    if not (candidates := places.get(stem.name)):
        raise InputError(
            f"{file}: no recording or alignment under ROOT has the id {stem.name}. Name the file after one."
        )
    folders = stem.absolute().parts

    def fit(place: _Place) -> tuple[bool, int]:
        names = names_of(place.item)
        return list(folders[-len(names) :]) == names, len({*folders} & {*names})

    best, *others = sorted(candidates, key=fit, reverse=True)
    if others and fit(others[0]) == fit(best):
        raise InputError(
            f"{file}: {len(candidates)} items under ROOT have this id. Put the file in a folder with its model's name, "
            "or give one model's folder as ROOT."
        )
    return best


def _from_textgrid(grid: Path, places: dict[str, list[_Place]], digests: Digests) -> _Change | None:
    """None for one that nobody has changed."""
    tiers, origin = textgrids.read_tiers(grid), origin_of(grid)
    if digest_of(tiers) == origin:
        return None
    place = _place_of(grid.with_suffix(""), grid, places)
    if not place.alignment.exists():
        return _Change(place, textgrids.corrected(_of_recording(Alignment((), ()), place, digests), tiers), None, grid)
    stored = read_alignment(place.alignment)
    if (current := textgrids.tiers_of(stored)) == tiers:
        return None
    # If the alignment has changed since the export, this would undo that. Without a record, only a correction shows.
    moved_on = origin != digest_of(current) if origin else stored.corrected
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


def _from_whisperx(
    stem: Path, files: dict[str | None, Path], places: dict[str, list[_Place]], digests: Digests
) -> _Change:
    place, words = _place_of(stem, next(iter(files.values())), places), whisperx_json.read_whisperx(files)
    words = replace(_of_recording(words, place, digests), aligner=_WHISPERX, words_sha256=words.words_digest)
    if not place.alignment.exists():
        return _Change(place, words, None)
    alike = read_alignment(place.alignment).words_digest == words.words_digest
    return _Change(place, words, Output(place.alignment, alike=alike))


def _of_recording(words: Alignment, place: _Place, digests: Digests) -> Alignment:
    if not place.recording:
        return words
    sidecar = read_sidecar(place.recording.sources[0])
    return replace(
        words,
        warnings=(*sidecar.warnings, *words.warnings),
        audio_sha256=digests.of(place.recording.sources),
        prompt=sidecar.prompt,
        prompt_words=sidecar.prompt_words,
    )


def _save(change: _Change) -> None:
    write_alignment(change.place.alignment, change.words)
    if change.grid and origin_of(change.grid):
        # So that it can be corrected further. The folder may be read-only, and then --overwrite does that.
        with suppress(InputError, SetupError):
            note_origin(change.grid, textgrids.tiers_of(change.words))
