"""The hybrid judge: the grade by rule, with what that leaves open filled in by an LLM's answers to narrow questions."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from gametime_common.scores import Rating, Score
from gametime_judge.dialogue import Dialogue
from gametime_judge.grade import Grade, grade_of
from gametime_judge.llm import asks
from gametime_judge.llm.chat import Question
from gametime_judge.llm.meaning import TOPICS, Answers, Asked
from gametime_judge.llm.server import Server
from gametime_judge.prompts import with_ask, with_marks
from gametime_judge.read.wording import UnreadError
from gametime_judge.rules import RULES


@dataclass(frozen=True, slots=True)
class Verdict:
    """It stands only if no further answer is `wanted`."""

    grade: Grade
    score: Score
    wanted: list[Asked]


class Hybrid:
    # Its scores move with the rules too.
    name = f"hybrid-{RULES.rubric}"
    settings = (("hybrid", True),)

    def __init__(self) -> None:
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._readings: dict[str, dict[str, Any]] = {}

    def samples(self) -> list[Question[Any]]:
        return [*(topic.question(("a", "b")) for topic in TOPICS.values()), asks.question_for([])]

    async def score(self, server: Server, dialogue: Dialogue, seed: int) -> Score:
        return (await self.verdict(server, dialogue, seed)).score

    async def verdict(self, server: Server, dialogue: Dialogue, seed: int = 0) -> Verdict:
        read_by, known = "", dict[Asked, str]()
        if dialogue.ask is None and dialogue.prompt:
            dialogue = await self._read(server, dialogue)
            read_by = "LLM: read the prompt. " if dialogue.ask else ""
        while (found := verdict_of(dialogue, known, read_by)).wanted:
            for asked in found.wanted:
                known[asked] = (await server.ask(TOPICS[asked.topic].question(asked[1:]), seed)).answer
        return found

    async def _read(self, server: Server, dialogue: Dialogue) -> Dialogue:
        question = asks.question_for(dialogue.prompt)
        async with self._turns[question.message]:
            if question.message not in self._readings:
                self._readings[question.message] = await asks.answer_once(server, question)
        try:
            ask = asks.ask_from(self._readings[question.message], dialogue.prompt, dialogue.task)
            return with_ask(dialogue, with_marks(ask, dialogue.turns.prompt or dialogue.prompt))
        except UnreadError as error:
            return replace(dialogue, unread=f"{dialogue.unread}; with the LLM's reading, {error}")


def verdict_of(dialogue: Dialogue, known: dict[Asked, str], read_by: str = "") -> Verdict:
    """Response appropriateness is the grade for content and meaning, without timing. Each reason says who decided."""
    answers = Answers(dialogue, known)
    grade = grade_of(dialogue, answers)
    turn = grade.turn_taking
    if grade.content_grade is not None:
        remarks = "; ".join(done.answer.remark for done in grade.steps)
        fitting = Rating(grade.content_grade, f"{read_by}Code: {remarks}")
    elif dialogue.prompt and (not dialogue.turns.later or (dialogue.orders and grade.score)):
        check = answers.of_reply()
        fitting = Rating(check.score, f"LLM: {check.remark}")
    else:
        fitting = Rating(None, grade.reason)
    following = Rating(grade.score, grade.reason if grade.score is None else f"{read_by}Code: {grade.reason}")
    score = Score(Rating(turn.score, f"Code: {turn.reason}"), fitting, following, grade.stored())
    return Verdict(grade, score, answers.wanted)
