"""One judge server: finding out what it serves, and asking it for a verdict."""

import asyncio
import json
import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import openai

from gametime_common.console import say
from gametime_common.errors import InputError, SetupError
from gametime_common.json_files import as_number
from gametime_judge.llm.chat import Answer, AnswerError, NoCompletionError, Question, read_answer, request_body

PROBE_TIMEOUT_S = 5.0
# 8,192 tokens of thought, at the pace of one request among 32.
REPLY_TIMEOUT_S = 900.0
VERDICT_ATTEMPTS = 3
BACKOFF_S = (0.5, 1.0, 2.0, 4.0)
MAX_RETRY_AFTER_S = 60.0
# This many items in a row refused by the server mean that it, and not they, are at fault.
MAX_REFUSALS_IN_A_ROW = 12
# What a server may refuse without changing what is judged.
_OPTIONAL_FIELDS = ("max_tokens", "temperature", "response_format")
_START = "Start one with `bash eval/llm_judge/run_serve.sh`, or leave out the URL to score by rule."


class ServerLostError(SetupError):
    pass


def _api_key() -> str:
    return (os.environ.get("GAMETIME_API_KEY") or os.environ.get("OPENAI_API_KEY") or "").strip()


def redacted(text: str) -> str:
    """Servers quote a key that they reject."""
    return text.replace(key, "[key]") if len(key := _api_key()) > 5 else text


@dataclass
class Server:
    client: openai.AsyncOpenAI
    address: str
    model: str
    kind: str
    refused_fields: set[str] = field(default_factory=set)
    _refusals: int = 0

    async def ask(self, question: Question[Answer], seed: int = 0) -> Answer:
        """Raises InputError if this question gets no answer, and SetupError if none will."""
        problem = AnswerError()
        for attempt in range(VERDICT_ATTEMPTS):
            reply = await self._post(request_body(question, self.model, self.kind, seed + attempt))
            try:
                answer = read_answer(reply, question.form)
            except AnswerError as error:
                problem = error
            else:
                self._refusals = 0
                return answer
        said = redacted(f"no verdict in {VERDICT_ATTEMPTS} attempts: {problem}")
        if isinstance(problem, NoCompletionError):
            raise self._refusal(said)
        self._refusals = 0
        raise InputError(said)

    async def _post(self, body: dict[str, Any]) -> bytes:
        waits_s = list(BACKOFF_S)
        while True:
            sent = {name: value for name, value in body.items() if name not in self.refused_fields}
            try:
                reply = await self.client.post("/chat/completions", body=sent, cast_to=bytes)
            except openai.APITimeoutError:
                raise self._refusal(f"no reply in {REPLY_TIMEOUT_S:g} s; lower --concurrency") from None
            except openai.APIConnectionError:
                if not waits_s:
                    raise ServerLostError(f"The judge at {self.address} has gone. {_START}") from None
                await asyncio.sleep(waits_s.pop(0))
            except openai.APIStatusError as error:
                status, said = error.status_code, redacted(error.response.text)[:300]
                named = [name for name in _OPTIONAL_FIELDS if name in sent and name in said]
                if status in (400, 422) and named and "input_tokens" not in said:
                    for name in set(named) - self.refused_fields:
                        say(f"warning: {self.address} refuses {name}, so the requests go without it.")
                    self.refused_fields.update(named)
                elif waits_s and (status in (408, 409, 429) or status >= 500):
                    asked_s = as_number(error.response.headers.get("retry-after")) or 0
                    await asyncio.sleep(min(max(waits_s.pop(0), asked_s), MAX_RETRY_AFTER_S))
                else:
                    raise self._failure(status, said) from None
            else:
                return reply

    def _failure(self, status: int, said: str) -> InputError | SetupError:
        if status in (401, 403):
            return _unauthorised(self.address, status)
        if status in (404, 405, 501):
            return SetupError(
                f"{self.address} does not serve {self.model} for chat ({status}: {said}). Check --judge-model. {_START}"
            )
        if "reasoning_effort" in said:
            return SetupError(f"{self.address} cannot turn thinking off ({said}). Leave out --no-thinking.")
        if "input_tokens" in said or "context size" in said or (status < 500 and "context" in said):
            return InputError(f"too long for the judge ({said}). Serve it with a larger --max-model-len")
        cure = "; lower --concurrency" if status == 429 else ""
        return self._refusal(f"the server answered {status}: {said}{cure}")

    def _refusal(self, problem: str) -> InputError | SetupError:
        self._refusals += 1
        if self._refusals >= MAX_REFUSALS_IN_A_ROW:
            return ServerLostError(f"The judge at {self.address} fails on every item: {problem}. {_START}")
        return InputError(problem)


async def connect(url: str, model: str | None) -> Server:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError:
        raise SetupError("--url: expected an address like http://127.0.0.1:8002/v1.") from None
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    client = openai.AsyncOpenAI(
        base_url=parts._replace(path=path).geturl(),
        api_key=_api_key() or "none",
        max_retries=0,
        timeout=openai.Timeout(REPLY_TIMEOUT_S, connect=PROBE_TIMEOUT_S),
    )
    try:
        served = await _served_models(client, address, model)
        if model is None and len(served) != 1:
            raise SetupError(
                f"{address} serves {len(served)} models. Choose with --judge-model: {', '.join(list(served)[:30])}"
            )
        model = model or next(iter(served))
        kind = served.get(model) or next(iter(served.values()), "")
        if model not in served and kind == "vllm":
            raise SetupError(f"{address} serves {', '.join(served)}, not {model}. Leave out --judge-model.")
        if kind == "llamacpp" and len(served) == 1:
            model = next(iter(served))  # It accepts any name, and the score must hold the true one.
    except BaseException:
        await client.close()
        raise
    return Server(client, address, model, kind)


async def _served_models(client: openai.AsyncOpenAI, address: str, model: str | None) -> dict[str, str]:
    try:
        listing = await asyncio.wait_for(client.get("/models", cast_to=bytes), PROBE_TIMEOUT_S)
        return {str(entry["id"]): str(entry.get("owned_by")) for entry in json.loads(listing)["data"]}
    except (openai.APIConnectionError, TimeoutError):
        raise ServerLostError(f"No judge answers at {address}. {_START}") from None
    except openai.APIStatusError as error:
        if error.status_code in (401, 403):
            raise _unauthorised(address, error.status_code) from None
        if model and error.status_code in (404, 405):
            return {}
        problem = f"it answered {error.status_code} when asked for its models"
    except (ValueError, LookupError, TypeError, AttributeError):
        problem = "its list of models is unreadable"
    raise SetupError(
        f"{address} is not a ready OpenAI-compatible server: {problem}. The URL usually ends in /v1. {_START}"
    )


def _unauthorised(address: str, status: int) -> SetupError:
    return SetupError(f"{address} refused the API key ({status}). Put the right one in GAMETIME_API_KEY.")
