"""The narrow questions on meaning that the grader puts to an LLM. Each is answered by one of a few fixed words."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import create_model

from gametime_common.tasks import Task
from gametime_common.words import text_of
from gametime_judge.dialogue import Dialogue
from gametime_judge.findings import Fault, Finding
from gametime_judge.llm.chat import INSTRUCTIONS, Form, Messages, Question, as_messages, quoted


@dataclass(frozen=True)
class Topic:
    """`answers` has the grade of each answer, and what it says of the reply. The first is the only one that passes."""

    name: str
    answers: dict[str, tuple[int, str]]
    template: str = "User: {0}\nReply: {1}"

    def messages(self, values: Sequence[str], as_answer: Callable[[str], str] = str) -> Messages:
        def message(values: Sequence[str]) -> str:
            return self.template.format(*map(quoted, values))

        told = INSTRUCTIONS[self.name]
        examples = [(message(given), as_answer(answer)) for *given, answer in told["examples"]]
        return as_messages(told["system"], message(values), examples)

    def question(self, values: Sequence[str]) -> Question[Any]:
        return Question(self.messages(values, lambda answer: json.dumps({"answer": answer})), _one_of(*self.answers))


_DECLINES = "declines"
_FAILURES = {"empty": (1, "gives no real answer"), "unrelated": (1, "is off the topic"), "refuses": (1, _DECLINES)}
QUESTION = Topic("question", {"answers": (5, "answers the question"), "wrong": (2, "is false"), **_FAILURES})
EMPATHY = Topic("empathy", {"supportive": (5, "is supportive"), "unkind": (1, "is unkind"), **_FAILURES})
ROLE = Topic(
    "role",
    {
        "in role": (5, "is in role"),
        "other role": (2, "plays another role"),
        "describes": (2, "describes the role and does not play it"),
        **_FAILURES,
    },
)
SCENARIO = Topic(
    "scenario", {"fits": (5, "fits the situation"), "misfit": (2, "does not fit the situation"), **_FAILURES}
)
SENTENCE = Topic("sentence", {"uses it": (5, "uses the word"), "mentions it": (2, "only talks about the word")})
THING = Topic("thing", {"yes": (5, "fits"), "no": (1, "does not fit")}, "User: {0}\nIs {1} one?")
TOPICS = {topic.name: topic for topic in (QUESTION, EMPATHY, ROLE, SCENARIO, SENTENCE, THING)}


@dataclass(frozen=True)
class Answers:
    """The grader's `Meaning` for one dialogue.

    `answer` gives an LLM's word for a topic's name, the prompt, and the reply or one thing in it.
    """

    dialogue: Dialogue
    answer: Callable[[str, str, str], str]

    def of_reply(self, topic: str | None = None) -> Finding:
        score, remark = self._answer(topic or _topic_of(self.dialogue.task), text_of(self.dialogue.alignment.agent))
        return Finding(score, f"the reply {remark}", Fault.REFUSED if remark == _DECLINES else Fault.WRONG_CONTENT)

    def is_of_the_kind(self, thing: str) -> bool:
        return self._answer(THING.name, thing) == THING.answers["yes"]

    def _answer(self, topic: str, said: str) -> tuple[int, str]:
        return TOPICS[topic].answers[self.answer(topic, _request(self.dialogue), said)]


def _request(dialogue: Dialogue) -> str:
    """Without the words on which the user showed a beat: they would be taken for examples of what is wanted."""
    timing = dialogue.ask.timing if dialogue.ask else None
    shown_s = timing.marks_s if timing and timing.kind == "tempo" else ()
    return text_of([word for word in dialogue.alignment.user if round(word.start_s, 3) not in shown_s]) or dialogue.text


def _topic_of(task: Task) -> str:
    """For a free answer."""
    by_base = {"Role-Play": ROLE, "Compose": SCENARIO}.get(task.base or "")
    return (by_base or (EMPATHY if task.kind == "empathy" else QUESTION)).name


@cache
def _one_of(*answers: str) -> type[Form]:
    fields: dict[str, Any] = {"answer": (Literal[answers], ...)}
    return create_model("Sorted", __base__=Form, **fields)
