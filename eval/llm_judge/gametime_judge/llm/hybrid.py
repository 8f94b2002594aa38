"""The hybrid judge: the grade by rule, with what that leaves open filled in by an LLM's answers to narrow questions."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from threading import Lock
from typing import Any

from gametime_common.files.scores import Rating, Score
from gametime_judge.dialogue import Dialogue
from gametime_judge.grade import grade_of
from gametime_judge.judges import RULES
from gametime_judge.llm import asks
from gametime_judge.llm.chat import Question
from gametime_judge.llm.meaning import TOPICS, Answers
from gametime_judge.llm.server import Server
from gametime_judge.prompts import with_ask, with_marks
from gametime_judge.read.wording import UnreadError


class Hybrid:
    # Its scores move with the rules too.
    name = f"hybrid-{RULES.rubric}"
    settings = (("hybrid", True),)

    def __init__(self) -> None:
        self._turns: defaultdict[str, Lock] = defaultdict(Lock)
        self._readings: dict[str, dict[str, Any]] = {}

    def samples(self) -> list[Question[Any]]:
        return [*(topic.question(("a", "b")) for topic in TOPICS.values()), asks.question_for([])]

    def score(self, server: Server, dialogue: Dialogue, seed: int) -> Score:
        answers = self.answers(server, dialogue, seed)
        return hybrid_score(answers, "An LLM read the prompt. " if answers.dialogue.ask and not dialogue.ask else "")

    def answers(self, server: Server, dialogue: Dialogue, seed: int = 0) -> Answers:
        """The server's answers about the dialogue, whose prompt it reads too if the rules could not."""

        @cache
        def answer(topic: str, *values: str) -> str:
            return str(server.ask(TOPICS[topic].question(values), seed).answer)

        return Answers(self._read(server, dialogue) if dialogue.ask is None and dialogue.prompt else dialogue, answer)

    def _read(self, server: Server, dialogue: Dialogue) -> Dialogue:
        """The dialogue with the LLM's reading of its prompt as its ask. Each prompt is asked about once."""
        question = asks.question_for(dialogue.prompt)
        text = question.messages[-1]["content"]
        with self._turns[text]:
            if text not in self._readings:
                self._readings[text] = asks.answer_once(server, question)
        try:
            ask = asks.ask_from(self._readings[text], dialogue.prompt, dialogue.task)
            return with_ask(dialogue, with_marks(ask, dialogue.turns.prompt or dialogue.prompt))
        except UnreadError as error:
            return replace(dialogue, unread=f"{dialogue.unread}; with the LLM's reading, {error}")


def hybrid_score(answers: Answers, read_by: str = "") -> Score:
    """Response appropriateness is the grade for content and meaning, without timing.

    In a reason, "LLM:" marks what the model decided.
    """
    dialogue = answers.dialogue
    grade = grade_of(dialogue, answers)
    if grade.content_grade is not None:
        remarks = "; ".join(done.answer.remark for done in grade.steps)
        fitting = Rating(grade.content_grade, read_by + remarks)
    elif dialogue.prompt and (not dialogue.turns.later or (dialogue.orders and grade.score)):
        check = answers.of_reply()
        fitting = Rating(check.score, f"LLM: {check.remark}")
    else:
        fitting = Rating(None, grade.reason)
    following = Rating(grade.score, read_by + grade.reason)
    return Score(grade.turn_taking, fitting, following, grade.stored())
