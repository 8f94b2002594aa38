"""What an aligning run is asked to do."""

from dataclasses import dataclass, field
from pathlib import Path

from gametime_common.selection import Selection


@dataclass(frozen=True, slots=True)
class AlignerChoice:
    """As the user gave it. `choose_settings` settles it on the machine that does the work."""

    model: str | None = None
    device: str = "auto"
    plain: bool = False
    swap_channels: bool = False


@dataclass(frozen=True, slots=True)
class AlignOptions:
    root: Path
    aligner: AlignerChoice = field(default_factory=AlignerChoice)
    selection: Selection = field(default_factory=Selection)
    prompts: Path | None = None
