"""A judge on one or more servers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from threading import Lock
from typing import Any, TypeVar

from gametime_common.console import say, several
from gametime_common.errors import SetupError
from gametime_common.files.scores import JudgeIdentity, Score
from gametime_common.system.cache import json_digest
from gametime_judge.dialogue import Dialogue
from gametime_judge.llm.chat import request_body
from gametime_judge.llm.connecting import ServerLostError, link_to, served_model
from gametime_judge.llm.hybrid import Hybrid
from gametime_judge.llm.meaning import Answers
from gametime_judge.llm.server import Server
from gametime_judge.llm.whole import Whole
from gametime_judge.options import JudgeChoice, ServerChoice

T = TypeVar("T")


class Servers:
    """Servers of one model. Each piece of work goes to the least busy, and a lost server's to the others."""

    def __init__(self, choice: ServerChoice) -> None:
        """Asks the servers what they hold, so that a wrong URL is found before any work."""
        self.all = [Server(link, *served_model(link, choice.judge_model)) for link in map(link_to, choice.urls)]
        if len({server.model for server in self.all}) > 1:
            served = ", ".join(f"{server.address}: {server.model}" for server in self.all)
            raise SetupError(f"The servers hold different judges ({served}). Give URLs of one model.")
        self._alive, self._busy, self._choosing = list(self.all), Counter[Server](), Lock()
        self._at_once = choice.concurrency * len(self.all)

    def call(self, work: Callable[[Server], T]) -> T:
        """The work's result from the least busy server. Raises ServerLostError only when none is left."""
        while True:
            with self._choosing:
                server = min(self._alive, key=lambda each: self._busy[each])
                self._busy[server] += 1
            try:
                return work(server)
            except ServerLostError:
                with self._choosing:
                    if self._alive == [server]:
                        raise
                    if server in self._alive:
                        self._alive.remove(server)
                        say(f"warning: lost the judge at {server.address}; going on with the others.")
            finally:
                with self._choosing:
                    self._busy[server] -= 1

    @contextmanager
    def map(self, work: Callable[[T], object], jobs: Sequence[T]) -> Iterator[Iterator[Any]]:
        """The results in any order. This kind of pool does not wait for open requests when the user stops the run."""
        fatal: list[SetupError] = []

        def unless_stopped(job: T) -> object:
            if fatal:
                raise fatal[0]
            try:
                return work(job)
            except SetupError as error:
                fatal.append(error)
                raise

        try:
            with ThreadPool(self._at_once) as pool:
                yield pool.imap_unordered(unless_stopped, jobs)
        finally:
            usage = sum((server.usage for server in self.all), Counter())
            tokens = f": {usage['prompt']:,} tokens in, {usage['completion']:,} tokens out" if usage["prompt"] else ""
            if usage["requests"]:
                say(f"The judge answered {several(usage['requests'], 'request')}{tokens}.")


class ServedJudge(Servers):
    def __init__(self, choice: JudgeChoice) -> None:
        super().__init__(choice)
        self._method = Hybrid() if choice.hybrid else Whole(choice)
        first, samples = self.all[0], self._method.samples()
        say(f"Judging with {first.model} at {', '.join(server.address for server in self.all)}.")
        # The rubric's name is a hash of whole requests, so it covers all that shapes them.
        digest = json_digest([request_body(question, "", first.kind, 0) for question in samples])
        self.identity = JudgeIdentity(first.model, f"{self._method.name}-{digest[:8]}", self._method.settings)
        self._sample = samples[0]

    def try_out(self) -> None:
        for server in self.all:
            server.try_out(self._sample)

    def answers(self, dialogue: Dialogue) -> Answers:
        return Hybrid().answers(self.all[0], dialogue)

    def score(self, dialogue: Dialogue, seed: int) -> Score:
        def by(server: Server) -> Score:
            score, name = self._method.score(server, dialogue, seed), server.answering_model(self._sample)
            judge = replace(self.identity, name=name).stored()
            judge |= {"asked_for": self.identity.name} if name != self.identity.name else {}
            judge |= {"refused": sorted(server.refused_fields)} if server.refused_fields else {}
            return replace(score, judge=judge)

        return self.call(by)
