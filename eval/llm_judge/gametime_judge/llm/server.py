"""Asking one judge server a question, for as long as that has a chance."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock, Timer
from typing import Any

import openai

from gametime_common.console import say
from gametime_common.errors import InputError, SetupError
from gametime_common.system.network import Patience, is_used_up, redacted
from gametime_judge.llm.chat import (
    OPEN_SERVERS,
    Answer,
    AnswerError,
    Completion,
    NoCompletionError,
    Question,
    read_answer,
    read_completion,
    request_body,
)
from gametime_judge.llm.connecting import (
    MAX_REPLY_BYTES,
    REPLY_TIMEOUT_S,
    START,
    Link,
    ServerLostError,
    TooLargeError,
    served_model,
)

VERDICT_ATTEMPTS = 3
QUIET_WARNING_S = 30.0
# This many items in a row refused by the server mean that it, and not they, are at fault.
MAX_REFUSALS_IN_A_ROW = 12
# No tokeniser makes so few tokens of English.
_MAX_CHARACTERS_PER_TOKEN = 6
# Ollama lists its models as owned by this. Its smallest context is 2,048 tokens, and our rubric is under half of that.
_OLLAMA, _OLLAMA_SAFE_TOKENS = "library", 1000
# What a server may refuse without changing what is judged.
_OPTIONAL_FIELDS = ("max_tokens", "temperature", "response_format", "thinking_token_budget")
# From the least. Gemini refuses a level with "Budget 0 is invalid", and does not name the field.
_EFFORTS, _ABOUT_EFFORT = ("none", "minimal", "low"), re.compile("reasoning|thinking|budget", re.IGNORECASE)


@dataclass(eq=False)
class Server:
    """It may be asked from several threads."""

    link: Link
    model: str
    kind: str
    refused_fields: set[str] = field(default_factory=set)
    # The requests that were answered, and the tokens in and out that their replies state.
    usage: Counter[str] = field(default_factory=Counter)
    _refusals: int = 0
    _replies: int = 0
    # Hosted APIs answer under a dated name, so the first reply's is what later ones are held to.
    _answers_as: str | None = None
    _asking_its_name: Lock = field(default_factory=Lock)
    _refused_efforts: set[str] = field(default_factory=set)
    _said: set[str] = field(default_factory=set)

    @property
    def address(self) -> str:
        return self.link.address

    def ask(self, question: Question[Answer], seed: int = 0) -> Answer:
        """Raises InputError if this question gets no answer, and SetupError if none will."""
        problem = AnswerError()
        for attempt in range(VERDICT_ATTEMPTS):
            body = request_body(question, self.model, self.kind, seed + attempt)
            try:
                completion = self._complete(body, question.thinking is None)
                self._check_all_was_read(body, completion)
                answer = read_answer(completion, question.form)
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

    def try_out(self, question: Question[Any]) -> None:
        """A list of models may be open to all, so only a request shows that the key and the model's name will do."""
        try:
            self._complete(_shortened(request_body(question, self.model, self.kind, 0)), question.thinking is None)
        except (InputError, NoCompletionError) as error:
            raise SetupError(redacted(f"{self.address} cannot judge: {error}.")) from None

    def answering_model(self, sample: Question[Any]) -> str:
        """A hosted API may pass a retired name on to another model. If nothing has been asked yet, `sample` is."""
        if self.kind in OPEN_SERVERS:
            return self.model
        with self._asking_its_name:
            if not self.usage["requests"]:
                self.try_out(sample)
        if self._answers_as not in (None, self.model):
            self._say_once(f"{self.model} is answered by {self._answers_as}. The scores carry that name.")
        return self._answers_as or self.model

    def _complete(self, body: dict[str, Any], may_think: bool = True) -> Completion:
        completion = read_completion(self._post(body, may_think))
        self._check_model(completion)
        self.usage.update(
            requests=1, prompt=int(completion.prompt_tokens or 0), completion=int(completion.completion_tokens or 0)
        )
        return completion

    def _check_model(self, completion: Completion) -> None:
        self._answers_as = self._answers_as or completion.model
        if completion.model not in (None, self._answers_as):
            raise self._changed(f"{self._answers_as} to {completion.model}")

    def _changed(self, how: str) -> SetupError:
        return SetupError(
            f"The model at {self.address} has changed from {how}. Serve the first again, or use another --scores."
        )

    def _check_all_was_read(self, body: dict[str, Any], completion: Completion) -> None:
        """Raises InputError if the server counted too few tokens to have read the whole request.

        Ollama drops what does not fit its context, the rubric first, and answers all the same. So it is asked again
        without the rubric, to see whether the count falls.
        """
        if not (read := completion.prompt_tokens):
            return
        lengths = [len(message["content"]) for message in body["messages"]]
        dropped = read * _MAX_CHARACTERS_PER_TOKEN < sum(lengths)
        if self.kind == _OLLAMA and read > _OLLAMA_SAFE_TOKENS and not dropped:
            alone = self._complete(_shortened(body | {"messages": body["messages"][1:]}))
            dropped = (read - (alone.prompt_tokens or 0)) * _MAX_CHARACTERS_PER_TOKEN < lengths[0]
        if dropped:
            raise InputError(
                f"the server read only {read} tokens of the request. Give it a longer context; "
                "for Ollama, set OLLAMA_CONTEXT_LENGTH=16384"
            )

    def _post(self, body: dict[str, Any], may_think: bool) -> bytes:
        """With `may_think`, a model that cannot stop thinking is asked to think as little as it can."""
        patience = Patience()
        while True:
            sent = {name: value for name, value in body.items() if name not in self.refused_fields}
            efforts = [effort for effort in _EFFORTS if effort not in self._refused_efforts]
            if sent.pop("reasoning_effort", None) and efforts:
                sent["reasoning_effort"] = efforts[0]
            try:
                with self._watching():
                    reply = self.link.request("/chat/completions", sent)
            except TooLargeError:
                raise self._refusal(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MB") from None
            except openai.APITimeoutError:
                raise self._refusal(f"no reply in {REPLY_TIMEOUT_S:g} s; lower --concurrency") from None
            except openai.APIConnectionError:
                raise ServerLostError(f"The judge at {self.address} has gone. {START}") from None
            except openai.APIStatusError as error:
                self._recover(error, sent, may_think, patience)
            else:
                # A server that restarted may hold another model, and echo the name that it is sent.
                may_have_restarted = reply.retries_taken and self.kind in OPEN_SERVERS
                if may_have_restarted and (now := served_model(self.link, self.model)[0]) != self.model:
                    raise self._changed(f"{self.model} to {now}")
                self._replies += 1
                return reply.read()

    def _recover(self, error: openai.APIStatusError, sent: dict[str, Any], may_think: bool, patience: Patience) -> None:
        """Returns when the request is worth sending again."""
        status, said = error.status_code, redacted(error.response.text[:2000])[:300]
        is_invalid, named = status in (400, 422), [name for name in _OPTIONAL_FIELDS if name in sent and name in said]
        if is_invalid and "reasoning_effort" in sent and _ABOUT_EFFORT.search(error.response.text):
            if not may_think:
                raise SetupError(f"{self.address} cannot turn thinking off ({said}). Leave out --no-thinking.")
            self._refused_efforts.add(sent["reasoning_effort"])
            self._say_once(f"warning: {self.address} cannot turn thinking off, so it is set as low as it goes.")
        elif is_invalid and named and "input_tokens" not in said:
            for name in named:
                self._say_once(f"warning: {self.address} refuses {name}, so the requests go without it.")
            self.refused_fields.update(named)
        elif status == 429 and is_used_up(error.response.text):
            raise SetupError(
                f"{self.address}: the quota is used up ({said}). Run the same command again when there is more."
            )
        elif status == 429:
            self._say_once(f"warning: {self.address} limits the rate, so the run slows down.")
            if (wait_s := patience.next_wait_s(self._replies, error.response.headers.get("retry-after"))) is None:
                raise self._failure(status, said)
            time.sleep(wait_s)
        else:
            raise self._failure(status, said)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        replies = self._replies

        def warn() -> None:
            if self._replies == replies:
                self._say_once(
                    f"warning: no reply from {self.address} for {QUIET_WARNING_S:g} s. It may be slow or stuck; "
                    f"each request gets {REPLY_TIMEOUT_S:g} s."
                )

        timer = Timer(QUIET_WARNING_S, warn)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            say(message)

    def _failure(self, status: int, said: str) -> InputError | SetupError:
        if status in (404, 405, 501):
            return SetupError(
                f"{self.address} does not serve {self.model} for chat ({status}: {said}). Check --judge-model. {START}"
            )
        if "input_tokens" in said or "context size" in said or (status < 500 and "context" in said):
            return InputError(f"too long for the judge ({said}). Serve it with a larger --max-model-len")
        cure = "; lower --concurrency" if status == 429 else ""
        return self._refusal(f"the server answered {status}: {said}{cure}")

    def _refusal(self, problem: str) -> InputError | SetupError:
        self._refusals += 1
        if self._refusals >= MAX_REFUSALS_IN_A_ROW:
            return ServerLostError(f"The judge at {self.address} fails on every item: {problem}. {START}")
        return InputError(problem)


def _shortened(body: dict[str, Any]) -> dict[str, Any]:
    """For a request whose answer does not matter."""
    return body | {name: 16 for name in ("max_tokens", "max_completion_tokens") if name in body}
