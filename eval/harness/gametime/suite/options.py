"""What a suite is made with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from gametime_common.errors import SetupError

Flaw = Literal["late", "hurried", "off-beat", "silent", "deaf", "startled"]
Split = Literal["train", "validation", "test"]

# Piper's voices on the Hub, by their speakers.
VOICES = {"ljspeech": "en_US-ljspeech-medium", "john": "en_US-john-medium", "cori": "en_GB-cori-high"}
MIN_SNR_DB, MAX_SNR_DB = -20, 100


@dataclass(frozen=True, slots=True)
class SuiteOptions:
    folder: Path
    seed: int
    per_task: int
    extend: Path | None
    oracle: Path | None
    flaw: Flaw | None
    text_only: bool = False
    source: Path | None = None
    tasks: Sequence[str] | None = None
    voice: str | None = None
    snr: Sequence[int] | None = None
    split: Split | None = None

    def __post_init__(self) -> None:
        if self.text_only and self.oracle:
            raise SetupError("--text-only makes no audio, and --oracle is a set of recordings. Give one of them.")
        if self.source and (self.extend or self.split):
            raise SetupError("--from voices your own prompts; --extend and --split shape ours. Give one.")
        if self.source and self.tasks:
            raise SetupError("--tasks picks among our prompts, and --from voices all of yours. Give one of them.")
        if self.text_only and (self.voice or self.snr):
            raise SetupError("--text-only makes no audio, and --voice and --snr shape it. Give one kind.")
        if not all(MIN_SNR_DB <= level <= MAX_SNR_DB for level in self.snr or ()):
            raise SetupError(f"--snr: give decibels from {MIN_SNR_DB} to {MAX_SNR_DB}, such as --snr 20 10 0.")
        if self.flaw and not self.oracle:
            raise SetupError("--flaw changes the oracle's recordings. Add --oracle MODEL_DIR.")
        if self.oracle and self.oracle.resolve() == self.folder.resolve():
            raise SetupError("--oracle needs a folder apart from the prompts, such as data/models/oracle.")
