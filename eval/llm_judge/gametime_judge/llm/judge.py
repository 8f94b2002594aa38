"""The paper's judge: an LLM gives all three scores."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from gametime_common.console import say
from gametime_common.errors import InputError
from gametime_common.provenance import JudgeIdentity
from gametime_common.scores import Score
from gametime_judge.cases import AnyCase, Case, Dialogue, Outcome
from gametime_judge.llm.pool import connected, share_out
from gametime_judge.llm.request import JudgeSettings, dialogue_message
from gametime_judge.llm.server import Server
from gametime_judge.measuring import examine
from gametime_judge.options import JudgeChoice


class LlmJudge:
    def __init__(self, choice: JudgeChoice) -> None:
        """Asks the servers what they hold, so that a wrong URL is found before any work."""
        self._choice = choice
        self._settings = JudgeSettings(not choice.no_thinking, choice.transcript_only)
        self._model = asyncio.run(self._served_model())

    async def _served_model(self) -> str:
        async with connected(self._choice.urls, self._choice.judge_model) as servers:
            say(f"Judging with {servers[0].model} at {', '.join(server.address for server in servers)}.")
            return servers[0].model

    @property
    def identity(self) -> JudgeIdentity:
        return self._settings.identity(self._model)

    def rate(self, cases: Sequence[AnyCase], done: Callable[[AnyCase, Outcome], None]) -> None:
        async def rate_one(server: Server, case: AnyCase) -> None:
            try:
                dialogue = case.open()
                score = await self._named_on_failure(server, case, dialogue)
                await asyncio.to_thread(case.save, dialogue, score)
            except InputError as error:
                done(case, error)
            else:
                done(case, score)

        async def rate_all() -> None:
            async with connected(self._choice.urls, self._model) as servers:
                await share_out(cases, servers, self._choice.concurrency, rate_one)

        asyncio.run(rate_all())

    async def _named_on_failure(self, server: Server, case: Case, dialogue: Dialogue) -> Score:
        try:
            return replace(await self._score(server, dialogue), judge=self.identity.stored())
        except InputError as error:
            raise InputError(f"{case.name}: {error}") from None

    async def _score(self, server: Server, dialogue: Dialogue) -> Score:
        evidence = examine(dialogue.alignment, dialogue.task)
        message = dialogue_message(dialogue.alignment, evidence, self._settings)
        turn, response, instruction = await server.rate(message, self._settings, dialogue.seed)
        return Score(turn, response, instruction, evidence.measurements.as_dict())
