"""What a suite is made with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from gametime_common.errors import SetupError
from gametime_common.options import argument, flag, switch

Flaw = Literal["late", "hurried", "off-beat", "silent", "deaf", "startled"]
Split = Literal["train", "validation", "test"]

# Piper's voices on the Hub, by their speakers.
VOICES = {"ljspeech": "en_US-ljspeech-medium", "john": "en_US-john-medium", "cori": "en_GB-cori-high"}
MIN_SNR_DB, MAX_SNR_DB = -20, 100


def _speaker(name: str) -> str:
    return next((speaker for speaker, full in VOICES.items() if name == full), name.lower())


@dataclass(frozen=True)
class SuiteOptions:
    folder: Path = argument("DIR", "where the prompts go")
    seed: int = flag("N", "the same seed gives the same suite", 0, type=int)
    per_task: int = flag("N", "prompts for each sub-task", 5)
    tasks: tuple[str, ...] = flag("NAME", "families, sub-tasks, or `reactive` for all five (the benchmark's 45)", ())
    split: Split | None = flag(
        None, "wordings, sentences and words that no other split or suite has", choices=get_args(Split)
    )
    voice: str | None = flag(None, "who speaks the prompts (one of the three for each)", type=_speaker, choices=VOICES)
    snr: tuple[int, ...] = flag("DB", "`record` adds noise so far under the voice; a prompt for each", (), type=int)
    extend: Path | None = flag("FILE", "a TOML file of further wordings and words, or other ranges")
    source: Path | None = flag("FILE", "your own prompts: one on each line, or a prompts.jsonl", name="--from")
    text_only: bool = switch("write DIR/prompts.jsonl, and no audio")
    oracle: Path | None = flag("MODEL_DIR", "also write a perfect agent's recordings")
    flaw: Flaw | None = flag(None, "give the oracle this flaw", choices=get_args(Flaw))

    def __post_init__(self) -> None:
        if self.text_only and self.oracle:
            raise SetupError("--text-only makes no audio, and --oracle is a set of recordings. Give one of them.")
        if self.source and (self.extend or self.split):
            raise SetupError("--from voices your own prompts; --extend and --split shape ours. Give one.")
        if self.source and self.tasks:
            raise SetupError("--tasks picks among our prompts, and --from voices all of yours. Give one of them.")
        if self.text_only and (self.voice or self.snr):
            raise SetupError("--text-only makes no audio, and --voice and --snr shape it. Give one kind.")
        if not all(MIN_SNR_DB <= level <= MAX_SNR_DB for level in self.snr):
            raise SetupError(f"--snr: give decibels from {MIN_SNR_DB} to {MAX_SNR_DB}, such as --snr 20 10 0.")
        if self.flaw and not self.oracle:
            raise SetupError("--flaw changes the oracle's recordings. Add --oracle MODEL_DIR.")
        if self.oracle and self.oracle.resolve() == self.folder.resolve():
            raise SetupError("--oracle needs a folder apart from the prompts, such as data/models/oracle.")
