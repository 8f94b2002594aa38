"""Scores, what made them, and the files that hold them."""

import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gametime_common.errors import InputError
from gametime_common.files.json import as_number, as_text, object_at, read_values
from gametime_common.system.writes import write_whole

FORMAT = 1
CRITERIA = ("turn_taking", "response_appropriateness", "instruction_following")
LOWEST, HIGHEST = 1, 5


@dataclass(frozen=True)
class Rating:
    """`score` is 1 to 5, or None where the judge does not rate this; `reason` says why."""

    score: float | None
    reason: str


@dataclass(frozen=True)
class Score:
    turn_taking: Rating
    response_appropriateness: Rating
    instruction_following: Rating
    measurements: Mapping[str, Any] = field(default_factory=dict)
    judge: Mapping[str, Any] = field(default_factory=dict)

    @property
    def ratings(self) -> dict[str, Rating]:
        return {criterion: getattr(self, criterion) for criterion in CRITERIA}


def key_of(rater: str) -> str:
    """A rater's id or name, however it was typed."""
    return " ".join(unicodedata.normalize("NFKC", rater).lower().split())


def write_score(path: Path, score: Score, *, sync: bool = True) -> None:
    ratings = {name: {"score": r.score, "reason": r.reason} for name, r in score.ratings.items()}
    content = {"format": FORMAT, **ratings, "measurements": score.measurements, "judge": score.judge}
    write_whole(path, json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n", sync=sync)


def read_score(path: Path) -> Score:
    """Read a score of ours, or one that holds the three criteria at the top or one level down."""
    values = read_values(path)
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    objects = [value for value in values if isinstance(value, dict)]
    holders = [o for o in objects if _has_ratings(o)] or [
        inner for o in objects for inner in o.values() if _has_ratings(inner)
    ]
    if not holders:
        keys = [key for o in objects for key in o][:12]
        raise InputError(f"{path}: expected the keys {', '.join(CRITERIA)}; found {keys}. See docs/formats.md.")
    top = objects[0]
    if (as_number(top.get("format")) or FORMAT) > FORMAT:
        raise InputError(f"{path}: score format {top['format']} is newer than this release. Upgrade gametime.")
    found: dict[str, Rating] = {}
    for name, value in (pair for holder in holders for pair in holder.items() if pair[0] in CRITERIA):
        if name in found:
            raise InputError(f"{path}: {name} is rated more than once. Keep one verdict in each file.")
        found[name] = _rating(value, name, path)
    turn, response, instruction = (found.get(name, Rating(None, "not in the file")) for name in CRITERIA)
    return Score(turn, response, instruction, object_at(top, "measurements"), object_at(top, "judge"))


def _has_ratings(value: object) -> bool:
    return isinstance(value, dict) and any(name in value for name in CRITERIA)


def _rating(value: object, name: str, path: Path) -> Rating:
    reason = ""
    if isinstance(value, dict):
        if "score" not in value:
            raise InputError(f"{path}: {name} has the keys {list(value)[:8]} and no 'score'. See docs/formats.md.")
        value, reason = value["score"], as_text(value.get("reason") or "")
    if value is None:
        return Rating(None, reason)
    number = as_number(value)
    if number is None or not LOWEST <= number <= HIGHEST:
        raise InputError(f"{path}: {name} is {value!r:.40}, not a score from 1 to 5. Delete it and judge again.")
    return Rating(int(number) if number.is_integer() else number, reason)


RULE_JUDGE = "rules"
UNKNOWN = "unknown"


@dataclass(frozen=True)
class JudgeIdentity:
    """Scores are comparable only where this is equal. Each setting is a switch."""

    name: str
    rubric: str
    settings: tuple[tuple[str, bool], ...] = ()

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "JudgeIdentity":
        name, rubric = (as_text(stored.get(key, UNKNOWN)) for key in ("name", "rubric"))
        return cls(name, rubric, tuple((as_text(key), bool(on)) for key, on in object_at(stored, "settings").items()))

    def with_switch(self, name: str) -> "JudgeIdentity":
        return replace(self, settings=(*self.settings, (name, True)))

    def stored(self) -> dict[str, Any]:
        return {"name": self.name, "rubric": self.rubric, "settings": dict(self.settings)}

    def __str__(self) -> str:
        switches = [name if on else f"no {name}" for name, on in self.settings]
        return f"{self.name} ({', '.join([f'rubric {self.rubric}', *switches])})"


@dataclass(frozen=True)
class AlignerIdentity:
    method: str
    model: str
    precision: str

    def __str__(self) -> str:
        return f"{self.method} ({self.model}, {self.precision})"


@dataclass(frozen=True)
class Provenance:
    judge: JudgeIdentity
    aligner: AlignerIdentity | None
    version: str
    suite: str | None
    corrected: bool
    # Whether what was asked came from the prompt's own words, and not from a transcript.
    prompt_known: bool

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "Provenance":
        """From the `judge` object of a score file."""
        aligner = object_at(stored, "aligner")
        return cls(
            JudgeIdentity.of(stored),
            AlignerIdentity(*(as_text(aligner.get(key)) for key in ("method", "model", "precision")))
            if aligner
            else None,
            as_text(stored.get("version", UNKNOWN)),
            as_text(stored["suite"]) if "suite" in stored else None,
            stored.get("corrected") is True,
            stored.get("prompt_known") is True or "suite" in stored,
        )

    def printed(self) -> dict[str, str | None]:
        return {
            "judge": str(self.judge),
            "aligner": f"{self.aligner or UNKNOWN}{', corrected by hand' if self.corrected else ''}",
            "version": self.version,
            "suite": self.suite,
        }
