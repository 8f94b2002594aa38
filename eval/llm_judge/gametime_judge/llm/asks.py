"""A prompt that the reader cannot read, read by an LLM into steps and checks. It may use only what the prompt says."""

import json
from collections.abc import Sequence
from typing import Any

from gametime_common.asks import Ask, Check, Content, ContentKind, Step, Timing, UserWord
from gametime_common.system.cache import recall, remember
from gametime_common.tasks import TIMING_OF_FAMILY, Task
from gametime_judge.english.tokens import Speech, texts_of
from gametime_judge.families import FAMILIES
from gametime_judge.llm.chat import INSTRUCTIONS, Form, Question, as_messages, quoted, request_body
from gametime_judge.llm.server import Server
from gametime_judge.read.asks import in_its_family
from gametime_judge.read.plain import as_an_ask
from gametime_judge.read.wording import UnreadError, Wording, durations_in
from gametime_judge.stating import problems_of

# The measures whose values must stand in the prompt. A beat may come from a rate, and a pace from "half".
_QUOTED_MEASURES = ("wait", "duration", "gap")


class StatedStep(Form):
    kind: ContentKind
    items: tuple[str, ...] = ()
    count: int | None = None
    initial: str | None = None
    rhyme: str | None = None
    after: str | None = None
    checks: tuple[Check, ...] = ()


class Stated(Form):
    """A server is told that every key is required, so this is flatter than an ask."""

    steps: list[StatedStep]
    only: bool = False
    left_over: str | None = None


def question_for(tokens: Speech) -> Question[Any]:
    told, prompt = INSTRUCTIONS["ask"], " ".join(token.written + token.mark for token in tokens)
    examples = [(f"Instruction: {quoted(text)}", Stated(**ask).model_dump_json()) for text, ask in told["examples"]]
    return Question(as_messages(told["system"], f"Instruction: {quoted(prompt)}", examples), Stated)


def answer_once(server: Server, question: Question[Any]) -> dict[str, Any]:
    """For a question about a prompt. The answer is remembered, so that a model judged later is held to it too."""
    model = server.answering_model(question)
    key = json.dumps(request_body(question, model, server.kind, 0)).encode()
    if isinstance(answer := recall("readings", key), dict):
        return answer
    answer = dict(server.ask(question).model_dump())
    # A model that did not read the prompt gives no steps, and is asked again next time.
    if answer["steps"]:
        remember("readings", key, answer)
    return answer


def ask_from(answer: dict[str, Any], tokens: Speech, task: Task) -> Ask:
    """Without marks. Raises UnreadError if the answer is no whole ask, or holds what the prompt does not."""
    reading = Stated.model_validate(answer)
    if reading.left_over or not reading.steps:
        raise UnreadError(f"could not place {reading.left_over or 'any of it'!r:.80}")
    steps = list(map(_step, reading.steps))
    _check_against_the_prompt(steps, tokens)
    ask, family = as_an_ask(steps, reading.only), TIMING_OF_FAMILY.get(task.family)
    if family and "marks_s" in FAMILIES[family].takes:
        ask = Ask(steps[-1].content, Timing(family))
    if problem := next(problems_of(ask := in_its_family(ask, task), tokens), None):
        raise UnreadError(problem)
    return ask


def _step(step: StatedStep) -> Step:
    items = step.items if step.kind != "sentence" else tuple(" ".join(step.items).split())
    content = Content(step.kind, () if step.kind == "open" else items)
    if step.kind == "recall":
        content = Content("recall", (), step.count, step.initial or None, step.rhyme or None, of_a_kind=True)
    return Step(content, None, step.checks, UserWord(step.after) if step.after else None)


def _check_against_the_prompt(steps: Sequence[Step], tokens: Speech) -> None:
    """Its words and seconds must be in the prompt, and each length of time in the prompt must be in it."""
    copied = [
        item for step in steps if step.content.kind in ("words", "sentence", "compose") for item in step.content.items
    ]
    if invented := set(texts_of(*copied, *(step.content.rhyme or "" for step in steps))) - {t.text for t in tokens}:
        raise UnreadError(f"the prompt does not have the word {min(invented)!r:.40}")
    checks = [check for step in steps for check in step.checks]
    said_s = {duration.seconds for duration in durations_in(Wording(tokens))}
    asked_s = {value for c in checks if c.measure in _QUOTED_MEASURES for value in (c.min, c.max, c.about) if value}
    if invented_s := asked_s - said_s - {token.number or 0 for token in tokens}:
        raise UnreadError(f"the prompt does not have {min(invented_s):g} seconds")
    # A time may also be a part of the words to say, or of a rate from which a beat was worked out.
    if said_s - asked_s and "seconds" not in texts_of(*copied) and all(check.measure != "beat" for check in checks):
        raise UnreadError(f"what it asks with {min(said_s - asked_s):g} seconds was left out")
