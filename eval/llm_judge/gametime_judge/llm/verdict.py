"""Reading the judge's reply. Nothing is repaired: a verdict is whole and on the scale, or there is none."""

import json
import re
from typing import Any

from gametime_common.json_files import as_text
from gametime_common.scores import CRITERIA, HIGHEST, LOWEST, Rating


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
    verdict = _only_object(answer)
    return [_rating(verdict, name) for name in CRITERIA]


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


def _rating(verdict: dict[str, Any], name: str) -> Rating:
    rating = verdict.get(name)
    if not isinstance(rating, dict):
        raise VerdictError(f"the verdict has no rating for {name}")
    score, reason = rating.get("score"), rating.get("reason")
    if isinstance(score, bool) or not isinstance(score, int | float) or score not in range(LOWEST, HIGHEST + 1):
        raise VerdictError(f"{name} is {score!r:.40}, not a whole number from 1 to 5")
    if not isinstance(reason, str) or not reason.strip():
        raise VerdictError(f"{name} has no reason")
    return Rating(int(score), as_text(reason).strip())
