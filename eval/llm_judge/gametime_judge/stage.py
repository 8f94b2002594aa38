"""The judging stage: which alignments need a score, and writing it."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gametime_common import VERSION
from gametime_common.alignment_files import digest_of, parse_alignment
from gametime_common.console import Tally, say
from gametime_common.errors import InputError
from gametime_common.json_files import read_bytes
from gametime_common.layout import JSON_SUFFIXES, Item
from gametime_common.processes import on_every_core
from gametime_common.scores import Score, read_score, write_score
from gametime_common.words import Alignment
from gametime_common.writes import check_writable
from gametime_judge.llm.request import JudgeSettings
from gametime_judge.rules import RULES, score_by_rule

if TYPE_CHECKING:
    from gametime_judge.llm.server import Server


@dataclass(frozen=True, slots=True)
class LlmJudge:
    urls: Sequence[str]
    model: str | None
    settings: JudgeSettings
    concurrency: int


def judge_by_rule(items: Sequence[Item], scores: str, overwrite: bool) -> int:
    say(f"Judging by rule, into {scores}/.")
    tally, abstained = Tally("judge"), 0

    if pending := _pending(items, scores, RULES, overwrite, tally):
        with tally.progress(len(pending)), on_every_core(partial(_judge_one_by_rule, scores), pending) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, InputError):
                    tally.fail(outcome)
                else:
                    abstained += outcome is None
                    tally.succeed()
    if abstained:
        say(f"The rules abstained on {abstained} item(s); each score file gives the reason.")
    return tally.report()


def _judge_one_by_rule(scores: str, item: Item) -> float | InputError | None:
    try:
        alignment, digest = _load(item)
        _save(item, scores, score := score_by_rule(alignment, item.task.name), alignment, digest, sync=False)
    except InputError as error:
        return error
    return score.instruction_following.score


def judge_by_llm(items: Sequence[Item], scores: str, overwrite: bool, judge: LlmJudge) -> int:
    from gametime_judge.llm.pool import connected, score_by_llm, share_out

    tally = Tally("judge")

    async def judge_one(server: "Server", item: Item) -> None:
        try:
            alignment, digest = _load(item)
            try:
                score = await score_by_llm(server, alignment, item.task, judge.settings)
            except InputError as error:
                raise InputError(f"{item.files[0]}: {error}") from None
            await asyncio.to_thread(_save, item, scores, score, alignment, digest)
        except InputError as error:
            tally.fail(error)
        else:
            tally.succeed()

    async def judge_all() -> None:
        async with connected(judge.urls, judge.model) as servers:
            if pending := _pending(items, scores, judge.settings.identity(servers[0].model), overwrite, tally):
                with tally.progress(len(pending)):
                    await share_out(pending, servers, judge.concurrency, judge_one)

    asyncio.run(judge_all())
    return tally.report()


def _pending(items: Sequence[Item], scores: str, judge: Mapping[str, Any], overwrite: bool, tally: Tally) -> list[Item]:
    stored = {
        (section, score.key): score for section in {item.section for item in items} for score in section.items(scores)
    }
    pending = []
    for item in items:
        found = stored.get((item.section, item.key))
        try:
            if overwrite or not found or _is_stale(item, found.sources[0], judge, tally):
                pending.append(item)
        except InputError as error:
            tally.fail(error)
    if pending:
        check_writable(pending[0].path(scores, ".json"))
    return pending


def _is_stale(item: Item, score_path: Path, judge: Mapping[str, Any], tally: Tally) -> bool:
    made_by = read_score(score_path).judge
    if made_by.get("input_sha256") not in (None, digest_of(read_bytes(item.sources[0]))):
        return True
    if all(made_by.get(key) == value for key, value in judge.items()):
        tally.finished_before += 1
    else:
        tally.kept.append(str(score_path))
    return False


def _load(item: Item) -> tuple[Alignment, str]:
    data = read_bytes(path := item.sources[0])
    return parse_alignment(data, path), digest_of(data)


def _save(item: Item, scores: str, score: Score, alignment: Alignment, digest: str, sync: bool = True) -> None:
    judge = {**score.judge, "version": VERSION, "aligner": alignment.aligner, "input_sha256": digest}
    judge |= {"suite": alignment.prompt.suite} if alignment.prompt else {}
    write_score(item.path(scores, ".json"), replace(score, judge=judge), sync=sync)
    # The score that this one replaces may have had another suffix, or differed in the test/ level.
    folder, _, name = item.key.rpartition("/")
    for stem in {item.stem, item.key, f"{folder}/test/{name}".lstrip("/")}:
        for suffix in JSON_SUFFIXES:
            if (stem, suffix) != (item.stem, ".json"):
                with suppress(FileNotFoundError):
                    os.unlink(f"{item.section.folder}/{scores}/{stem}{suffix}")  # noqa: PTH108 (pathlib is slower)
