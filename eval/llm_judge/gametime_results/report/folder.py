"""Which files in a report's folder are ours. Nothing else there is ever replaced or removed."""

import re
from pathlib import Path

from gametime_common.errors import SetupError
from gametime_common.files.layout import OUTPUT_MARKER
from gametime_common.system.writes import check_writable
from gametime_common.tasks import FAMILIES

ASSETS = Path(__file__).with_name("assets")
COPIED = ("report.css", "report.js", "cells.js", "player.js", "timeline.js")
AUDIO_FOLDER, COPY_NAME_LENGTH = "audio", 24
CHART_FORMS, CURVES = ("svg", "pdf"), "-curves"
# In the page's title and in each chart's metadata.
SIGN = "Game-Time report"


def check_folder(folder: Path, portable: bool = False) -> None:
    check_writable(folder / "index.html")
    named = [
        folder / "index.html",
        *(folder / name for name in COPIED),
        *_charts(folder),
        *folder.glob("items/cell-*.js"),
    ]
    if theirs := [path for path in named if path.exists() and not _is_ours(path, folder)]:
        raise SetupError(
            f"{theirs[0]} is not from a report of ours, and would be replaced. Move it, or give `gametime report` "
            "another --out."
        )
    audio = folder / AUDIO_FOLDER
    if portable and any(audio.glob("[!.]*")) and not (audio / OUTPUT_MARKER).exists():
        raise SetupError(f"{audio} holds other files. Give --out another folder.")


def earlier_files(folder: Path) -> set[Path]:
    """What an earlier report left in a checked folder. Another model's audio must not be sent on with this one."""
    audio = folder / AUDIO_FOLDER
    copies = audio.glob("[0-9a-f]" * COPY_NAME_LENGTH + ".*") if (audio / OUTPUT_MARKER).exists() else ()
    return {*_charts(folder), *folder.glob("items/cell-*.js"), *copies}


def _charts(folder: Path) -> list[Path]:
    return [
        folder / f"{category}{kind}.{form}" for category in FAMILIES for kind in ("", CURVES) for form in CHART_FORMS
    ]


def _is_ours(path: Path, folder: Path) -> bool:
    data, page = path.read_bytes(), folder / "index.html"
    if path == page:
        return f"<title>{SIGN}".encode() in data
    if path.parent != folder:
        return data.startswith(b"receiveCell(")
    linked = page.exists() and f'"{path.name}"'.encode() in page.read_bytes()
    if path.name in COPIED:
        return linked or data == (ASSETS / path.name).read_bytes()
    # The charts of release 0.1.0 have no sign, and unlike most figures no date.
    return SIGN.encode() in data or (linked and b"Matplotlib" in data and not re.search(rb"CreationDate|dc:date", data))
