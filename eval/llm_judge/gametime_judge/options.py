"""Which judge a run uses, and on what."""

from dataclasses import dataclass, field
from pathlib import Path

from gametime_common.errors import SetupError
from gametime_common.layout import LLM_SCORES, RULE_SCORES, check_scores_name
from gametime_common.selection import Selection

# What run_serve.sh lets the server take at once.
DEFAULT_CONCURRENCY = 32


@dataclass(frozen=True, slots=True)
class JudgeChoice:
    """Without `urls`, the rules."""

    urls: tuple[str, ...] = ()
    judge_model: str | None = None
    no_thinking: bool = False
    transcript_only: bool = False
    concurrency: int = DEFAULT_CONCURRENCY

    def check(self) -> None:
        if not self.urls and (self.judge_model or self.no_thinking or self.transcript_only):
            raise SetupError("--judge-model, --no-thinking and --transcript-only are for an LLM judge. Add --url.")


@dataclass(frozen=True, slots=True)
class JudgeOptions:
    root: Path
    judge: JudgeChoice = field(default_factory=JudgeChoice)
    scores: str | None = None
    selection: Selection = field(default_factory=Selection)

    def scores_name(self, served: bool = False) -> str:
        """`served` says that an LLM's server is yet to be started."""
        return check_scores_name(self.scores or (LLM_SCORES if served or self.judge.urls else RULE_SCORES))
