"""Which judge a run uses, and on what."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from gametime_common.errors import SetupError
from gametime_common.files.layout import HYBRID_SCORES, LLM_SCORES, RULE_SCORES, check_scores_name
from gametime_common.options import Dialogues, flag, scores_flag, switch

_SERVE_SCRIPT = Path(__file__).resolve().parents[1] / "run_serve.sh"


@dataclass(frozen=True)
class ServerChoice:
    urls: tuple[str, ...] = flag(
        "URL",
        "an OpenAI-compatible LLM; repeat for several",
        (),
        name="--url",
        action="extend",
        nargs=None,
        type=lambda text: text.split(","),
    )
    judge_model: str | None = flag("NAME", "one of the server's models; with no --url, one on the Hub")
    # What run_serve.sh lets the server take at once.
    concurrency: int = flag("N", "requests at once to each server", 32)


@dataclass(frozen=True)
class JudgeChoice(ServerChoice):
    """With `urls`, an LLM gives all three scores. Without, the rules do, and then a small model of meaning."""

    no_thinking: bool = switch("turn the judge's thinking off")
    transcript_only: bool = switch("send no measurements, as in the paper")
    hybrid: bool = switch("with --url: code grades timing and form, and the LLM only meaning")
    rules: bool = switch("stop after the rules, with no model of meaning")

    def __post_init__(self) -> None:
        if self.hybrid and self.transcript_only:
            raise SetupError("--transcript-only is the paper's protocol, and --hybrid is not. Give one of them.")
        if self.rules and (self.urls or self.hybrid or self.judge_model):
            raise SetupError("--rules stops before any model. Leave it out, or --url, --hybrid and --judge-model.")

    def or_rules(self) -> "JudgeChoice":
        """For a command that uses a model only if one is asked for."""
        return replace(self, rules=not (self.urls or self.hybrid or self.judge_model))

    def check(self) -> None:
        if not (self.urls or self.hybrid) and (self.no_thinking or self.transcript_only):
            raise SetupError("--no-thinking and --transcript-only need an LLM's server. Add --url.")


@dataclass(frozen=True)
class JudgeOptions(Dialogues):
    judge: JudgeChoice = field(default_factory=JudgeChoice)
    scores: str | None = scores_flag()
    serve: Path | None = flag(
        "SCRIPT", "with --slurm: start the LLM judge as a job (run_serve.sh)", nargs="?", const=_SERVE_SCRIPT
    )

    def __post_init__(self) -> None:
        if self.agent_only and not self.prompts:
            raise SetupError("--agent-only recordings do not have the user's words. Add --prompts.")
        if not self.serve:
            self.judge.check()
        elif self.judge.urls or self.judge.rules:
            raise SetupError("--serve starts a judge, and --url or --rules names one. Give one of them.")
        elif not self.serve.is_file():
            raise SetupError(
                f"{self.serve}: not found. Run from a clone of the project, or give --serve your own script."
            )

    @property
    def has_a_server(self) -> bool:
        return bool(self.judge.urls or self.serve)

    @property
    def in_process(self) -> bool:
        """Whether a model of meaning is to run in the process that judges."""
        return not (self.has_a_server or self.judge.rules)

    @property
    def scores_name(self) -> str:
        by_llm = self.has_a_server and not self.judge.hybrid
        usual = RULE_SCORES if self.judge.rules else LLM_SCORES if by_llm else HYBRID_SCORES
        return check_scores_name(self.scores or usual)

    def passes(self) -> list["JudgeOptions"]:
        """What a run goes through. The rules come before a model in this process, each into its own folder."""
        if self.in_process and self.scores == RULE_SCORES:
            return [self.by_rule()]
        return [self.by_rule(), self] if self.in_process and not self.scores else [self]

    def by_rule(self) -> "JudgeOptions":
        return replace(self, judge=JudgeChoice(rules=True))
