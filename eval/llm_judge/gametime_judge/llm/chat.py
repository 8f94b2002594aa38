"""One question to an LLM: the request that asks it, and the reading of the reply.

Nothing is repaired: an answer is whole and fits its schema, or there is none.
"""

import json
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from gametime_common.files.json import as_number, as_text, object_at

# Half of run_serve.sh's context; thoughts count against it.
MAX_REPLY_TOKENS = 8192
# vLLM ends a thought after so many tokens, which leaves room for the verdict.
MAX_THINKING_TOKENS = 7168
# Hosted APIs refuse limits on a text's length. Other servers need them, or a small model's reason never ends.
MAX_TEXT_CHARACTERS = 300
# Servers that take `top_k` and `chat_template_kwargs`, by the `owned_by` of their models.
OPEN_SERVERS = ("vllm", "llamacpp")
INSTRUCTIONS = tomllib.loads(Path(__file__).with_name("instructions.toml").read_text(encoding="utf-8"))
Messages = list[dict[str, str]]
_THOUGHTS = "(?i:think|thinking|thoughts?|reasoning)"


class Form(BaseModel):
    """What an answer must look like."""

    # Strict schemas must forbid further keys. A server that adds one all the same has still answered.
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, str_strip_whitespace=True)


Answer = TypeVar("Answer", bound=Form)


@dataclass(frozen=True)
class Question(Generic[Answer]):
    """With `thinking` None, it is off, or as low as the model allows. False is off, or else an error."""

    messages: Messages
    form: type[Answer]
    thinking: bool | None = None


def as_messages(system: str, message: str, examples: Iterable[tuple[str, str]] = ()) -> Messages:
    """`examples` are earlier questions with their answers."""
    shown = (turn for asked, answer in examples for turn in (("user", asked), ("assistant", answer)))
    return [{"role": role, "content": content} for role, content in (("system", system), *shown, ("user", message))]


class AnswerError(Exception):
    pass


class NoCompletionError(AnswerError):
    """The server's fault, and not the model's."""


def quoted(value: object) -> str:
    """As JSON with no angle brackets, so that no word can close a tag or spell a chat template's special token."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c").replace(">", "\\u003e")


def request_body(question: Question[Any], model: str, server_kind: str, seed: int) -> dict[str, Any]:
    is_open = server_kind in OPEN_SERVERS
    schema = {"name": question.form.__name__.lower(), "strict": True, "schema": _schema(question.form, is_open)}
    body: dict[str, Any] = {
        "model": model,
        "messages": question.messages,
        "response_format": {"type": "json_schema", "json_schema": schema},
        "max_completion_tokens" if is_open else "max_tokens": MAX_REPLY_TOKENS,
        # For thinking, this and the values below are those of Qwen3.6's card. Without them, thoughts run in circles.
        "temperature": 1.0 if question.thinking else 0,
    }
    if is_open:
        body |= {
            "seed": seed,
            "top_p": 0.95,
            "top_k": 20,
            "chat_template_kwargs": {"enable_thinking": bool(question.thinking)},
        }
        body |= {"presence_penalty": 1.5} if question.thinking else {}
    elif not question.thinking:
        body["reasoning_effort"] = "none"
    if server_kind == "vllm" and question.thinking:
        body["thinking_token_budget"] = MAX_THINKING_TOKENS
    return body


def _schema(form: type[Form], bounded: bool) -> dict[str, Any]:
    schema = form.model_json_schema()
    for part in (schema, *schema.get("$defs", {}).values()):
        part["required"] = list(part["properties"])
        for field in part["properties"].values():
            field.pop("default", None)
            if field.get("type") == "string" and "enum" not in field:
                field.pop("minLength", None)
                if bounded:
                    field |= {"minLength": 1, "maxLength": MAX_TEXT_CHARACTERS}
    return schema


@dataclass(frozen=True)
class Completion:
    content: str
    finish: object
    model: str | None
    prompt_tokens: float | None
    completion_tokens: float | None


def read_completion(reply: bytes) -> Completion:
    try:
        whole = json.loads(reply)
        choice = whole["choices"][0]
        content = choice["message"].get("content") or ""
        if isinstance(content, list):
            content = "".join(
                p["text"] for p in content if p.get("type", "text") in ("text", "output_text") and not p.get("thought")
            )
        tokens = (as_number(object_at(whole, "usage").get(name)) for name in ("prompt_tokens", "completion_tokens"))
        return Completion(
            content.strip(), choice.get("finish_reason"), as_text(whole.get("model") or "") or None, *tokens
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NoCompletionError(
            f"the reply is not a chat completion: {reply[:120].decode(errors='replace')!r}"
        ) from None


def read_answer(completion: Completion, form: type[Answer]) -> Answer:
    if completion.finish == "length":
        raise AnswerError("the judge ran out of tokens; try --no-thinking, or a server with a longer context")
    if completion.finish not in ("stop", "eos", None):
        raise AnswerError(f"the judge stopped early ({completion.finish})")
    # JSON among the thoughts is a draft, whether the server splits them off or not.
    answer = completion.content
    if not answer.startswith("{"):
        answer = re.split(rf"</{_THOUGHTS}>", answer)[-1]
    if not answer.strip() or re.search(rf"<{_THOUGHTS}>", answer.partition("{")[0]):
        raise AnswerError("the judge gave no answer after its thoughts; try --no-thinking")
    try:
        return form.model_validate(_only_object(answer))
    except ValidationError as error:
        first = error.errors()[0]
        raise AnswerError(f"{'.'.join(map(str, first['loc']))} is {first['input']!r:.40}: {first['msg']}") from None


def _only_object(answer: str) -> dict[str, Any]:
    """Servers that ignore the schema wrap the object in prose or a code fence."""
    try:
        verdict, end = json.JSONDecoder(object_pairs_hook=_unique, strict=False).raw_decode(answer, answer.index("{"))
    except (ValueError, RecursionError):
        raise AnswerError(f"the verdict is not JSON: {answer[:120]!r}") from None
    if re.search(r'\{\s*"', answer[end:]):
        raise AnswerError("the judge gave more than one verdict")
    return dict(verdict)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise AnswerError("the verdict has a key twice")
    return dict(pairs)
