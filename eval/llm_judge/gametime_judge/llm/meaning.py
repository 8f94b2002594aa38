"""The narrow questions on meaning that the grader puts to an LLM. Each is answered by one of a few fixed words."""

import json
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import create_model

from gametime_common.tasks import Task
from gametime_common.words import text_of
from gametime_judge.dialogue import Dialogue
from gametime_judge.findings import Fault, Finding
from gametime_judge.llm.chat import Form, Question, quoted


@dataclass(frozen=True)
class Topic:
    """`answers` has the grade of each answer, and what it says of the reply. The first is the only one that passes."""

    name: str
    answers: dict[str, tuple[int, str]]
    template: str = "User: {0}\nReply: {1}"

    @property
    def system(self) -> str:
        return str(_wordings()[self.name]["system"])

    @property
    def examples(self) -> list[tuple[str, str]]:
        return [(self.message(given), answer) for *given, answer in _wordings()[self.name]["examples"]]

    def message(self, values: Sequence[str]) -> str:
        return self.template.format(*map(quoted, values))

    def question(self, values: Sequence[str]) -> Question[Any]:
        examples = tuple((message, json.dumps({"answer": answer})) for message, answer in self.examples)
        return Question(self.system, self.message(values), _one_of(tuple(self.answers)), None, examples)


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


class Asked(NamedTuple):
    """A topic's name, the prompt, and the reply or one thing in it."""

    topic: str
    prompt: str
    said: str


@dataclass(frozen=True)
class Answers:
    """The grader's `Meaning` for one dialogue. `answer` gives an LLM's word for a question."""

    dialogue: Dialogue
    answer: Callable[[Asked], str]

    def of_reply(self, topic: str | None = None) -> Finding:
        score, remark = self._answer(topic or _topic_of(self.dialogue.task), text_of(self.dialogue.alignment.agent))
        return Finding(score, f"the reply {remark}", Fault.REFUSED if remark == _DECLINES else Fault.WRONG_CONTENT)

    def is_of_the_kind(self, thing: str) -> bool:
        return self._answer(THING.name, thing) == THING.answers["yes"]

    def _answer(self, topic: str, said: str) -> tuple[int, str]:
        return TOPICS[topic].answers[self.answer(Asked(topic, _request(self.dialogue), said))]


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
def _wordings() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _one_of(answers: tuple[str, ...]) -> type[Form]:
    fields: dict[str, Any] = {"answer": (Literal[answers], ...)}
    return create_model("Sorted", __base__=Form, **fields)
