"""Keeping one or more judge servers busy."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

from gametime_common.console import say
from gametime_common.errors import SetupError
from gametime_common.scores import Score
from gametime_common.tasks import Task
from gametime_common.words import Alignment
from gametime_judge.llm.request import JudgeSettings, dialogue_message
from gametime_judge.llm.server import Server, ServerLostError, connect
from gametime_judge.measuring import examine

T = TypeVar("T")


@asynccontextmanager
async def connected(urls: Sequence[str], model: str | None) -> AsyncIterator[list[Server]]:
    async with AsyncExitStack() as stack:
        servers = []
        for url in urls:
            servers.append(await connect(url, model))
            stack.push_async_callback(servers[-1].client.close)
        if len({server.model for server in servers}) > 1:
            served = ", ".join(f"{server.address}: {server.model}" for server in servers)
            raise SetupError(f"The servers hold different judges ({served}). Give URLs of one model.")
        say(f"Judging with {servers[0].model} at {', '.join(server.address for server in servers)}.")
        yield servers


async def score_by_llm(
    server: Server, alignment: Alignment, task: Task, settings: JudgeSettings, seed: int = 0
) -> Score:
    evidence = examine(alignment, task)
    turn, response, instruction = await server.rate(dialogue_message(alignment, evidence, settings), settings, seed)
    return Score(turn, response, instruction, evidence.measurements.as_dict(), settings.identity(server.model))


async def share_out(
    jobs: Iterable[T],
    servers: Sequence[Server],
    concurrency: int,
    work: Callable[[Server, T], Awaitable[None]],
) -> None:
    """Do every job, `concurrency` at a time on each server. A lost server's jobs go to the others."""
    waiting, alive = deque(jobs), list(servers)

    async def worker(server: Server) -> None:
        while waiting and server in alive:
            job = waiting.popleft()
            try:
                await work(server, job)
            except ServerLostError:
                waiting.appendleft(job)
                if server in alive:
                    alive.remove(server)
                    if not alive:
                        raise
                    say(f"warning: lost the judge at {server.address}; going on with the others.")

    while waiting:
        workers = [asyncio.create_task(worker(server)) for _ in range(concurrency) for server in alive]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in workers:
                task.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
