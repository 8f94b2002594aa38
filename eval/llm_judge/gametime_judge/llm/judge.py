"""A judge that needs an LLM's server."""

import asyncio
import hashlib
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from gametime_common.console import say, several
from gametime_common.errors import InputError, SetupError
from gametime_common.provenance import JudgeIdentity
from gametime_common.scores import Score
from gametime_judge.cases import AnyCase, Case, Outcome, naming
from gametime_judge.dialogue import Dialogue
from gametime_judge.llm.chat import Question, request_body
from gametime_judge.llm.pool import connected, share_out
from gametime_judge.llm.server import Server
from gametime_judge.options import JudgeChoice

T = TypeVar("T")


class Method(Protocol):
    """A way to score with an LLM. `samples` are questions in which every wording that it sends appears."""

    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> tuple[tuple[str, bool], ...]: ...

    def samples(self) -> list[Question[Any]]: ...

    async def score(self, server: Server, dialogue: Dialogue, seed: int) -> Score: ...


class ServedJudge:
    def __init__(self, choice: JudgeChoice, method: Method) -> None:
        """Asks the servers what they hold, so that a wrong URL is found before any work."""
        self._choice, self._method = choice, method
        self.identity = _finish(self._identify())

    async def _identify(self) -> JudgeIdentity:
        """The rubric's name is a hash of whole requests, so it covers all that shapes them."""
        async with connected(self._choice.urls, self._choice.judge_model) as servers:
            model, kind = servers[0].model, servers[0].kind
            say(f"Judging with {model} at {', '.join(server.address for server in servers)}.")
        requests = json.dumps([request_body(question, "", kind, 0) for question in self._method.samples()])
        rubric = f"{self._method.name}-{hashlib.sha256(requests.encode()).hexdigest()[:8]}"
        return JudgeIdentity(model, rubric, self._method.settings)

    def on_the_servers(self, work: Callable[[list[Server]], Awaitable[T]]) -> T:
        async def run() -> T:
            async with connected(self._choice.urls, self.identity.name) as servers:
                if (now := servers[0].model) != self.identity.name:
                    raise SetupError(f"The judge has changed from {self.identity.name} to {now}. Run again.")
                return await work(servers)

        return _finish(run())

    def try_out(self) -> None:
        sample = self._method.samples()[0]
        self.on_the_servers(lambda servers: asyncio.gather(*(server.try_out(sample) for server in servers)))

    def prepare(self, cases: Sequence[Case]) -> None:
        """The server has its model."""

    def rate(self, cases: Sequence[AnyCase], done: Callable[[AnyCase, Outcome], None]) -> None:
        sample = self._method.samples()[0]

        async def rate_one(server: Server, case: AnyCase) -> None:
            try:
                opened = case.open()
                with naming(case):
                    score = await self._method.score(server, opened.dialogue(), opened.seed)
                name = await server.answering_model(sample)
                judge = replace(self.identity, name=name).stored()
                judge |= {"asked_for": self.identity.name} if name != self.identity.name else {}
                judge |= {"refused": sorted(server.refused_fields)} if server.refused_fields else {}
                await asyncio.to_thread(case.save, opened, replace(score, judge=judge))
            except InputError as error:
                done(case, error)
            else:
                done(case, score)

        async def rate_all(servers: list[Server]) -> None:
            try:
                await share_out(cases, servers, self._choice.concurrency, rate_one)
            finally:
                _say_usage(sum((server.usage for server in servers), Counter()))

        self.on_the_servers(rate_all)


def _finish(work: Coroutine[Any, Any, T]) -> T:
    """A notebook's thread already runs a loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)


def _say_usage(usage: Counter[str]) -> None:
    if usage["prompt"]:
        say(
            f"The judge answered {several(usage['requests'], 'request')}: {usage['prompt']:,} tokens in, "
            f"{usage['completion']:,} tokens out."
        )
    elif usage["requests"]:
        say(f"The judge answered {several(usage['requests'], 'request')}. Its server does not count tokens.")
