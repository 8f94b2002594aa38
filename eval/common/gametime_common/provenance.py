"""What made a score. It is a record until the moment that it is printed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gametime_common.json_files import as_text, object_at

RULE_JUDGE = "rules"
UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class AlignerIdentity:
    method: str
    model: str
    precision: str

    def __str__(self) -> str:
        return f"{self.method} ({self.model}, {self.precision})"


@dataclass(frozen=True, slots=True)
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
