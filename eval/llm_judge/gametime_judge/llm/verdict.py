"""Reading the judge's reply. Nothing is repaired: a verdict is whole and on the scale, or there is none."""

import json
import re
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from gametime_common.json_files import as_text
from gametime_common.scores import Rating

MAX_REASON_CHARACTERS = 300


def _whole_characters(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value


def _no_truth_value(value: object) -> object:
    return str(value) if isinstance(value, bool) else value


class _Closed(BaseModel):
    # Strict schemas must forbid further keys. A server that adds one all the same has still given a verdict.
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, str_strip_whitespace=True)


class Rated(_Closed):
    # The reason comes first, so that the score follows from it.
    reason: Annotated[str, Field(min_length=1), BeforeValidator(_whole_characters)]
    score: Annotated[Literal[1, 2, 3, 4, 5], BeforeValidator(_no_truth_value)]


class Verdict(_Closed):
    turn_taking: Rated
    response_appropriateness: Rated
    instruction_following: Rated


@cache
def verdict_schema(bounded: bool) -> dict[str, Any]:
    """Hosted APIs refuse limits on length. Other servers need them, or a small model's reason never ends."""
    schema = Verdict.model_json_schema()
    reason = {"minLength": 1, "maxLength": MAX_REASON_CHARACTERS} if bounded else {}
    schema["$defs"]["Rated"]["properties"]["reason"] = {"type": "string", **reason}
    return schema


class VerdictError(Exception):
    pass


class NoCompletionError(VerdictError):
    """The server's fault, and not the model's."""


def read_verdict(reply: bytes) -> list[Rating]:
    """The ratings in a chat completion, in the order of CRITERIA."""
    try:
        choice = json.loads(reply)["choices"][0]
        content, finish = choice["message"].get("content"), choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise NoCompletionError(
            f"the reply is not a chat completion: {reply[:120].decode(errors='replace')!r}"
        ) from None
    if finish == "length":
        raise VerdictError("the judge ran out of tokens; try --no-thinking, or a server with a longer context")
    if finish not in ("stop", "eos", None):
        raise VerdictError(f"the judge stopped early ({finish})")
    # JSON among the thoughts is a draft, whether the server splits them off or not.
    answer = (
        content.rpartition("</think>")[2]
        if isinstance(content, str) and not content.lstrip().startswith("{")
        else content
    )
    if not isinstance(answer, str) or not answer.strip() or answer.lstrip().startswith("<think>"):
        raise VerdictError("the judge gave no answer after its thoughts; try --no-thinking")
    try:
        verdict = Verdict.model_validate(_only_object(answer))
    except ValidationError as error:
        first = error.errors()[0]
        raise VerdictError(f"{'.'.join(map(str, first['loc']))} is {first['input']!r:.40}: {first['msg']}") from None
    return [Rating(rated.score, rated.reason) for _, rated in verdict]


def _only_object(answer: str) -> dict[str, Any]:
    """Servers that ignore the schema wrap the object in prose or a code fence."""
    try:
        verdict, end = json.JSONDecoder(object_pairs_hook=_unique, strict=False).raw_decode(answer, answer.index("{"))
    except (ValueError, RecursionError):
        raise VerdictError(f"the verdict is not JSON: {answer[:120]!r}") from None
    if re.search(r'\{\s*"', answer[end:]):
        raise VerdictError("the judge gave more than one verdict")
    return dict(verdict)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise VerdictError("the verdict has a key twice")
    return dict(pairs)
