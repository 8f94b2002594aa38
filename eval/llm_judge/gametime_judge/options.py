"""Which judge a run uses, and on what."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from gametime_common.errors import SetupError
from gametime_common.layout import HYBRID_SCORES, LLM_SCORES, RULE_SCORES, check_scores_name
from gametime_common.prompt_lines import AgentOnly
from gametime_common.selection import Selection

# What run_serve.sh lets the server take at once.
DEFAULT_CONCURRENCY = 32


@dataclass(frozen=True, slots=True)
class JudgeChoice:
    """Without `urls`: the rules and then, unless it is to be the `rules` alone, a model of meaning in this process."""

    urls: tuple[str, ...] = ()
    judge_model: str | None = None
    no_thinking: bool = False
    transcript_only: bool = False
    hybrid: bool = False
    concurrency: int = DEFAULT_CONCURRENCY
    rules: bool = False

    def __post_init__(self) -> None:
        if self.hybrid and self.transcript_only:
            raise SetupError("--transcript-only is the paper's protocol, and --hybrid is not. Give one of them.")
        if self.rules and (self.urls or self.hybrid or self.judge_model):
            raise SetupError("--rules stops before any model. Leave it out, or --url, --hybrid and --judge-model.")

    @property
    def in_process(self) -> bool:
        return not (self.urls or self.rules)

    def or_rules(self) -> "JudgeChoice":
        """For a command that uses a model only if one is asked for."""
        return replace(self, rules=not (self.urls or self.hybrid or self.judge_model))

    def check(self) -> None:
        if not (self.urls or self.hybrid) and (self.no_thinking or self.transcript_only):
            raise SetupError("--no-thinking and --transcript-only need an LLM's server. Add --url.")


@dataclass(frozen=True, slots=True)
class JudgeOptions:
    root: Path
    judge: JudgeChoice = field(default_factory=JudgeChoice)
    scores: str | None = None
    prompts: Path | None = None
    selection: Selection = field(default_factory=Selection)
    agent_only: AgentOnly | None = None

    def __post_init__(self) -> None:
        if self.agent_only and not self.prompts:
            raise SetupError("--agent-only recordings do not have the user's words. Add --prompts.")

    def scores_name(self, served: bool = False) -> str:
        """`served` says that an LLM's server is yet to be started."""
        by_llm = bool(self.judge.urls or served) and not self.judge.hybrid
        usual = RULE_SCORES if self.judge.rules else LLM_SCORES if by_llm else HYBRID_SCORES
        return check_scores_name(self.scores or usual)

    def passes(self) -> list["JudgeOptions"]:
        """What a run goes through. The rules come before a model in this process, each into its own folder."""
        if not self.judge.in_process:
            return [self]
        self.judge.check()
        if self.scores:
            return [self.by_rule() if self.scores == RULE_SCORES else self]
        return [self.by_rule(), self]

    def by_rule(self) -> "JudgeOptions":
        return replace(self, judge=JudgeChoice(rules=True))
