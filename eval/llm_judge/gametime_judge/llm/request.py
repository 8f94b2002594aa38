"""What the LLM judge is sent."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from gametime_common.provenance import JudgeIdentity
from gametime_common.tasks import TIMING_OF_FAMILY
from gametime_common.words import Alignment
from gametime_judge.constraints import constraint_named
from gametime_judge.evidence import Evidence
from gametime_judge.llm.verdict import verdict_schema

RUBRIC = Template(Path(__file__).with_name("rubric.txt").read_text(encoding="utf-8")).substitute(
    constraints="\n".join(f"{family}: {constraint_named(kind).rubric}" for family, kind in TIMING_OF_FAMILY.items())
)
# Half of run_serve.sh's context; thoughts count against it.
MAX_REPLY_TOKENS = 8192
# Servers that take `top_k` and `chat_template_kwargs`, by the `owned_by` of their models.
OPEN_SERVERS = ("vllm", "llamacpp")
_MEASURED = {
    "prompt_end_s": "prompt ends at",
    "reply_gap_s": "from end of prompt to reply",
    "overlap_s": "both speaking at once",
    "silence_held_s": "longest silence before the task",
    "task_duration_s": "task lasts",
    "gaps_s": "silences between items",
    "agent_beat_s": "agent's time from item to item",
    "user_beat_s": "user's time from item to item",
    "shadow_lags_s": "lag behind each of the user's words",
    "cue_offset_s": "from cue to move",
}


@dataclass(frozen=True, slots=True)
class JudgeSettings:
    thinking: bool = True
    transcript_only: bool = False

    def identity(self, model: str) -> JudgeIdentity:
        rubric = f"llm-{hashlib.sha256(RUBRIC.encode()).hexdigest()[:8]}"
        return JudgeIdentity(model, rubric, (("thinking", self.thinking), ("measurements", not self.transcript_only)))


def dialogue_message(alignment: Alignment, evidence: Evidence, settings: JudgeSettings) -> str:
    data: dict[str, Any] = {"family": evidence.task.family} if evidence.task.known else {}
    for speaker, words in (("user", alignment.user), ("agent", alignment.agent)):
        data[speaker] = [[word.text, round(word.start_s, 2), round(word.end_s, 2)] for word in words]
    if not settings.transcript_only:
        values = {label: getattr(evidence.measurements, name) for name, label in _MEASURED.items()}
        data["measured"] = {label: _rounded(value) for label, value in values.items() if value not in (None, ())}
    if unclear := [[word.text, round(word.start_s, 2)] for word in (*alignment.user, *alignment.agent) if word.unclear]:
        data["unclear"] = unclear
    if alignment.warnings:
        data["warnings"] = list(alignment.warnings)
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    # With no angle brackets, no word can close the tag or spell a chat template's special token.
    return "<dialogue>\n" + text.replace("<", "\\u003c").replace(">", "\\u003e") + "\n</dialogue>"


def _rounded(value: float | tuple[float, ...]) -> float | list[float]:
    return [round(part, 2) for part in value] if isinstance(value, tuple) else round(value, 2)


def request_body(message: str, model: str, server_kind: str, settings: JudgeSettings, seed: int) -> dict[str, Any]:
    is_open = server_kind in OPEN_SERVERS
    body: dict[str, Any] = {
        "model": model,
        "messages": [{"role": "system", "content": RUBRIC}, {"role": "user", "content": message}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "verdict", "strict": True, "schema": verdict_schema(bounded=is_open)},
        },
        "max_completion_tokens" if is_open else "max_tokens": MAX_REPLY_TOKENS,
        # Qwen's card advises sampling when it thinks: greedy thoughts run in circles.
        "temperature": 0.6 if settings.thinking else 0,
    }
    if is_open:
        body |= {
            "seed": seed,
            "top_p": 0.95,
            "top_k": 20,
            "chat_template_kwargs": {"enable_thinking": settings.thinking},
        }
    elif not settings.thinking:
        body["reasoning_effort"] = "none"
    return body
