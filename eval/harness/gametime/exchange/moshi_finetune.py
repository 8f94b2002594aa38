"""Training data, as kyutai-labs/moshi-finetune loads it: stereo takes, a transcript beside each, and a manifest."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import soundfile

from gametime.exchange.textgrids import names_of
from gametime_common.console import Tally, say, several
from gametime_common.errors import InputError, SetupError
from gametime_common.files.alignments import read_alignment
from gametime_common.files.audio import read_dialogue, write_audio
from gametime_common.files.json import json_lines
from gametime_common.files.layout import (
    ALIGNMENTS,
    AUDIOS,
    OUTPUT_MARKER,
    Item,
    find_sections,
    items_under,
    score_folders,
)
from gametime_common.made_from import audio_digest, has_same_audio, is_edited, write_editable
from gametime_common.resuming import Output, pending, plan
from gametime_common.system.writes import check_writable, write_whole
from gametime_common.tasks import prompt_id
from gametime_results.tables.printing import load

MANIFEST, AUDIO_FOLDER, SPEAKER = "data.jsonl", "data_stereo", "SPEAKER_MAIN"
# Mimi's.
RATE = 24_000
# The loader drops a word with no length.
_SHORTEST_S = 0.01


@dataclass(frozen=True)
class _Judged:
    score: float | None = None
    reward: float | None = None
    suite: str | None = None


@dataclass(frozen=True)
class _Example:
    take: Item
    audio: Path
    transcript: bytes
    swapped: bool

    def output(self) -> Output | None:
        path = self.audio.with_suffix(".json")
        if not (path.exists() and self.audio.exists()):
            return None
        return Output(path, stale=path.read_bytes() != self.transcript, precious=is_edited(path))

    def write(self) -> None:
        channels = read_dialogue(self.take.sources, RATE)
        write_audio(self.audio, channels if self.swapped else channels[::-1], RATE)
        write_editable(self.audio.with_suffix(".json"), self.transcript)


def export(root: Path, folder: Path, min_score: float | None, scores: str | None, overwrite: bool) -> int:
    takes, aligned = items_under(root, AUDIOS), {(i.section, i.key): i for i in items_under(root, ALIGNMENTS)}
    if not (takes and aligned):
        raise SetupError(f"{root}: training data needs recordings and their alignments. Run `gametime run ROOT`.")
    if not overwrite:
        _check_is_ours(root, folder)
    check_writable(folder / MANIFEST)
    judged = _judged(root, scores) if scores or min_score or score_folders(find_sections(root)) else {}
    found = {take: judged.get(take.files, _Judged()) for take in takes}
    if not (chosen := [take for take in takes if (found[take].score or 0) >= (min_score or 0)]):
        raise SetupError(f"{root}: no take has a score of {min_score:g} or more. Lower --min-score.")
    write_whole(folder / AUDIO_FOLDER / OUTPUT_MARKER, bytes(root.resolve()))
    tally, examples = Tally("export"), list[_Example]()
    for take in chosen:
        try:
            examples.append(_example(take, aligned.get((take.section, take.key)), folder))
        except InputError as error:
            tally.fail(error)
    with tally.progress(len(waiting := pending(plan(examples, _Example.output, overwrite), tally))):
        for example in waiting:
            with tally.counting():
                example.write()
    groups = dict(zip(takes, _groups([(found[take].suite, take) for take in takes]), strict=True))
    lines = [
        {"path": each.audio.relative_to(folder).as_posix(), "duration": soundfile.info(each.audio).duration}
        | ({"reward": found[each.take].reward, "group_id": groups[each.take]} if judged else {})
        for each in examples
        if (output := each.output()) and (output.precious or not output.stale)
    ]
    if lines:
        write_editable(folder / MANIFEST, json_lines(lines))
        say(f"{folder / MANIFEST} lists {len(lines)} of {several(len(takes), 'take')}. Give it as `train_data`.")
    if unrewarded := sum(line.get("reward", 0) is None for line in lines):
        say(
            f"warning: the reward is null for {several(unrewarded, 'take')} with no grade. --min-score leaves them out."
        )
    return tally.report()


def _check_is_ours(root: Path, folder: Path) -> None:
    cure, marker = "Give another --out, or --overwrite.", folder / AUDIO_FOLDER / OUTPUT_MARKER
    if is_edited(folder / MANIFEST):
        raise SetupError(f"{folder / MANIFEST} is another data set's, or has been edited since it was exported. {cure}")
    if marker.exists() and (source := os.fsdecode(marker.read_bytes())) != str(root.resolve()):
        raise SetupError(f"{folder} was exported from {source}. For both, export the folder above them. {cure}")


def _judged(root: Path, scores: str | None) -> dict[Any, _Judged]:
    """By the take's files."""
    rows = load(root, scores, measured=True).items[["audio", "score", "reward", "provenance"]].to_numpy()
    return {
        audio: _Judged(None if pd.isna(score) else score, None if pd.isna(reward) else reward, made.suite)
        for audio, score, reward, made in rows
        if made
    }


def _example(take: Item, aligned: Item | None, folder: Path) -> _Example:
    alignment = read_alignment(aligned.sources[0]) if aligned else None
    if not alignment or not has_same_audio(alignment, take.sources):
        raise InputError(f"{take.files[0]}: it has no alignment, or has changed since. Run `gametime align ROOT`.")
    if alignment.aligner.get("agent_only"):
        raise InputError(f"{take.files[0]}: only the agent was recorded, and a trainer needs the user's channel too.")
    words = [[w.text, [w.start_s, max(w.end_s, w.start_s + _SHORTEST_S)], SPEAKER] for w in alignment.agent]
    swapped = bool(alignment.aligner.get("swap_channels"))
    transcript = {"alignments": words, "source_sha256": audio_digest(take.sources), "swapped": swapped}
    audio = folder / AUDIO_FOLDER / f"{'/'.join(names_of(take))}.wav"
    return _Example(take, audio, json.dumps(transcript).encode(), swapped)


def _groups(takes: Sequence[tuple[str | None, Item]]) -> list[str]:
    """The prompt's id, with its folder and its suite where that is needed to tell two prompts apart."""
    names = [(prompt_id(t.id), prompt_id(t.key), f"{suite}/{prompt_id(t.key)}") for suite, t in takes]
    mixes_suites = len({suite for suite, _ in takes} - {None}) > 1
    level = 2 if mixes_suites else int(len({each[0] for each in names}) < len({each[1] for each in names}))
    return [each[level] for each in names]
