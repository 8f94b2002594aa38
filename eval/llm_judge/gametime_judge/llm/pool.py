"""Keeping one or more judge servers busy."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

from gametime_common.console import say
from gametime_common.errors import SetupError
from gametime_judge.llm.connecting import ServerLostError, link_to, served_model
from gametime_judge.llm.server import Server

T = TypeVar("T")


@asynccontextmanager
async def connected(urls: Sequence[str], model: str | None) -> AsyncIterator[list[Server]]:
    async with AsyncExitStack() as stack:
        servers = []
        for url in urls:
            link = link_to(url)
            stack.push_async_callback(link.client.close)
            servers.append(Server(link, *await served_model(link, model)))
        if len({server.model for server in servers}) > 1:
            served = ", ".join(f"{server.address}: {server.model}" for server in servers)
            raise SetupError(f"The servers hold different judges ({served}). Give URLs of one model.")
        yield servers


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
