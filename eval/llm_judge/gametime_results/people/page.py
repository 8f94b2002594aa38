"""Writing the folder that raters are sent."""

import json
from pathlib import Path

import numpy as np

from gametime_common.console import Tally, printable, progress_bar, say
from gametime_common.errors import SetupError
from gametime_common.files.alignments import read_alignment
from gametime_common.files.audio import read_dialogue, write_audio
from gametime_common.files.layout import ALIGNMENTS, AUDIOS, OUTPUT_MARKER, Item, items_under
from gametime_common.system.cache import digest_of
from gametime_common.system.writes import check_writable, write_whole
from gametime_results.people.sampling import TOKEN_LENGTH, draw, token_of

_ASSETS = Path(__file__).with_name("assets")
_TITLE = b"<title>Game-Time rating"
# One rate and one form for all, since a model can be known by its own.
_RATE, _PEAK = 24_000, 0.9
# Recorders wait long after the last word, each for its own time. What is 40 dB under the peak is taken for silence.
_TAIL_S, _SILENT_SHARE = 1.5, 0.01


def write_rating_page(root: Path, folder: Path, per_family: int, seed: int) -> int:
    if not (recordings := items_under(root, AUDIOS)):
        raise SetupError(
            f"{root}: no recordings found. People rate the sound; give a model's folder or a folder of models."
        )
    page = folder / "index.html"
    ours = _TITLE in page.read_bytes() if page.exists() else (folder / OUTPUT_MARKER).exists()
    if not ours and any(folder.glob("[!.]*")):
        raise SetupError(f"{folder} holds other files, which the raters would be sent. Give --out an empty folder.")
    check_writable(page)
    write_whole(folder / OUTPUT_MARKER, "")
    drawn, tokens, tally = draw(recordings, per_family, seed), dict[str, None](), Tally("rate")
    # A full disk ends the command here, and leaves any earlier page as it was.
    with progress_bar("rate", len(drawn)) as bar:
        for item in drawn:
            with tally.counting():
                _write_blind(item, folder / "audio" / f"{(token := token_of(item))}.flac")
                tokens[token] = None
            bar.update()
    if not tokens:
        raise SetupError(f"{root}: none of the recordings that were drawn can be read, so there is no page.")
    sample = {"id": digest_of("".join(tokens).encode())[:8], "items": list(tokens)}
    write_whole(folder / "sample.js", f"const SAMPLE = {json.dumps(sample)};\n")
    for asset in _ASSETS.iterdir():
        write_whole(folder / asset.name, asset.read_bytes())
    for earlier in folder.glob(f"audio/{'[0-9a-f]' * TOKEN_LENGTH}.flac"):
        if earlier.stem not in tokens:
            earlier.unlink()
    if tally.failed:
        say(f"warning: the sample has only {len(tokens)} of {len(drawn)} recordings. Mend the rest before sending it.")
        return tally.report()
    print(f"Send the folder {printable(str(folder))} to each rater, who opens index.html in it.")
    print("Put the files that come back in a folder DIR, and run `gametime import DIR ROOT`.")
    return tally.report()


def _write_blind(item: Item, target: Path) -> None:
    """Written afresh, so that no tag of the original goes along."""
    channels, alignment = read_dialogue(item.sources, _RATE), item.path(ALIGNMENTS, ".jsonl")
    if alignment.exists() and read_alignment(alignment).aligner.get("swap_channels"):
        channels = channels[::-1]
    level = np.maximum(*map(np.abs, channels))
    peak = max(float(level.max()), 1e-4)
    end = int(np.flatnonzero(level > peak * _SILENT_SHARE).max(initial=0) + _TAIL_S * _RATE)
    write_audio(target, [channel[:end] * np.float32(_PEAK / peak) for channel in channels], _RATE)
