"""The hybrid judge: code grades timing and form, and an LLM answers narrow questions on meaning."""

import asyncio
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gametime_common.asks import Content
from gametime_common.memory import recall, remember
from gametime_common.network import without_keys
from gametime_common.scores import Rating, Score
from gametime_common.tasks import Task
from gametime_common.words import Word, text_of
from gametime_judge.asks.text import UnsureError
from gametime_judge.content.attempt import few, normalised
from gametime_judge.content.recall import grade_of, has_property
from gametime_judge.diagnosis import findings, timing_grades
from gametime_judge.english.pronunciation import sounds_of
from gametime_judge.english.remarks import frames, words_of
from gametime_judge.english.tokens import Token, tokens_of
from gametime_judge.evidence import Evidence
from gametime_judge.grades import PASS, Grade
from gametime_judge.llm import meaning, prompt_reading
from gametime_judge.llm.chat import Question, request_body
from gametime_judge.llm.server import Server
from gametime_judge.measuring import examine
from gametime_judge.options import JudgeChoice
from gametime_judge.rules import RULES, needs_meaning, turn_taking, with_warnings
from gametime_judge.understanding import Understanding

# With more words of its own than this beside the things, a reply may have misled the code about which they are.
_MAX_PLAIN_ASIDES = 3


class Hybrid:
    # Its scores move with the rules too.
    name = f"hybrid-{RULES.rubric}"
    settings = (("hybrid", True),)

    def __init__(self, choice: JudgeChoice) -> None:
        self.thinking = False if choice.no_thinking else None
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._readings: dict[str, dict[str, Any]] = {}

    def samples(self) -> list[Question[Any]]:
        asked = [topic.question(("a", "b"), self.thinking) for topic in meaning.TOPICS]
        return asked + prompt_reading.sample_questions(self.thinking)

    async def score(self, server: Server, known: Understanding, seed: int) -> Score:
        read_by = "" if known.ask else "LLM: read the prompt. "
        known = known if known.ask else await self._read(server, known)
        evidence = examine(known)
        asker = _Asker(self, server, known, evidence, seed)
        turn = turn_taking(evidence)
        turn = Rating(turn.score, f"Code: {turn.reason}")
        if known.ask is None:
            return Score(
                turn,
                await asker.appropriateness(),
                Rating(None, f"not sure what was asked: {known.doubt}"),
                findings(evidence),
            )
        form, sense = await asker.content(known.ask.content)
        following = _rating(read_by, form + timing_grades(evidence, known.ask), sense)
        found = findings(evidence, min([*form, *filter(None, [sense])], key=lambda grade: grade.score))
        return Score(turn, _rating(read_by, form, sense), with_warnings(following, known.alignment), found)

    async def once(self, server: Server, question: Question[Any]) -> dict[str, Any]:
        """For a question about a prompt. The answer is remembered, so that a model judged later is held to it too."""
        key = hashlib.sha256(json.dumps(request_body(question, server.model, server.kind, 0)).encode()).hexdigest()
        async with self._turns[key]:
            if key not in self._readings:
                answer = recall("readings", key)
                if not isinstance(answer, dict):
                    remember("readings", key, answer := (await server.ask(question)).model_dump())
                self._readings[key] = answer
        return self._readings[key]

    async def _read(self, server: Server, known: Understanding) -> Understanding:
        question = prompt_reading.question_for(known.tokens, known.task, self.thinking)
        if question is None:
            return known
        try:
            return known.asking(prompt_reading.ask_from(await self.once(server, question), known.tokens, known.task))
        except UnsureError as error:
            return replace(known, doubt=f"{known.doubt}; with the LLM's reading, {error}")


@dataclass(frozen=True, slots=True)
class _Asker:
    """The questions about one dialogue."""

    judge: Hybrid
    server: Server
    known: Understanding
    evidence: Evidence
    seed: int

    async def content(self, content: Content) -> tuple[list[Grade], Grade | None]:
        """The code's grade, where it stands, and the LLM's, where one is needed."""
        attempt = self.evidence.attempt
        if attempt.grade is None:
            return [], await self._recount(content)
        form = [Grade(attempt.grade, attempt.remark, attempt.fault)]
        if not needs_meaning(content) or not attempt.items:
            return form, None
        if content.kind == "recall":
            graded = await self._things(content, attempt.items) if attempt.grade >= PASS else None
            if (not graded or graded.score < PASS) and self._is_chatty():
                return [], await self._recount(content)
            return form, graded
        if attempt.grade < PASS:
            return form, None
        return form, await self._sort(meaning.SENTENCE if content.kind == "compose" else _topic(self.known.task))

    async def appropriateness(self) -> Rating:
        """Where nothing is known of what was asked."""
        if not self.evidence.reply:
            return _rating("", [Grade(1, "said nothing")], None)
        if not self.evidence.user:
            return Rating(None, "the user's channel has no words")
        return _rating("", [], await self._sort(_topic(self.known.task)))

    def _is_chatty(self) -> bool:
        """Only what stands before the last thing, or between the things, counts."""
        things, heard = self.evidence.attempt.items, {token.text for token in self.evidence.user}
        said = [token for token in self.evidence.reply if token.start_s < things[-1].end_s]
        own = sum(not frames(token) and token.text not in heard and token.number is None for token in said)
        return own - len(words_of(things).split()) >= _MAX_PLAIN_ASIDES

    async def _recount(self, content: Content) -> Grade:
        """The LLM picks the things out of the talk. Code counts them, and takes only what the reply has."""
        named = await self._ask(meaning.NAMED, await self._kind(), text_of(self.known.alignment.agent))
        said, count = f" {words_of(self.evidence.reply)}", content.count or 1
        things = [
            t for t in dict.fromkeys(" ".join(normalised(each.split())) for each in named) if t and f" {t}" in said
        ]
        if len(things) != count:
            remark = f"found {len(things)} different thing(s) ({few(things) or 'none'}); {count} were asked for"
            return Grade(grade_of(abs(len(things) - count), count) if things else 1, remark)
        graded = await self._things(content, [Token(thing, 0, 0) for thing in things])
        return Grade(graded.score, f"found {few(things)}; {graded.remark}")

    async def _things(self, content: Content, things: Sequence[Token]) -> Grade:
        kind = await self._kind()
        misfits = [thing for thing in things if not await self._fits(content, kind, thing.text)]
        if not misfits:
            return Grade(5, f"all are {kind}")
        if len(misfits) == 1 < len(things) and await self._misheard(content, kind, misfits[0]):
            return Grade(PASS, f"all are {kind}, if {misfits[0].text!r} was misheard")
        score = 1 if len(misfits) == len(things) else grade_of(len(misfits), len(things))
        return Grade(score, f"not {kind}: {few([thing.text for thing in misfits])}")

    async def _misheard(self, content: Content, kind: str, thing: Token) -> bool:
        """Whether the aligner doubts it, and it is no word at all or what else was heard there fits."""
        if thing.unclear and not all(map(sounds_of, thing.text.split())):
            return True
        return any([await self._fits(content, kind, rival) for rival in thing.rivals])

    async def _fits(self, content: Content, kind: str, thing: str) -> bool:
        by_dictionary = has_property(content, Token(thing, 0, 0)) if content.initial or content.rhyme else None
        if by_dictionary is False or (by_dictionary and not content.of_a_kind):
            return by_dictionary
        return bool(await self._ask(meaning.THING, kind, thing) == "yes")

    async def _kind(self) -> str:
        question = meaning.KIND.question([text_of(self.known.alignment.user)], self.judge.thinking)
        words = without_keys(str((await self.judge.once(self.server, question))["answer"])).split()
        # A small model may keep the count, and one tree is not "three trees".
        counted = len(words) > 1 and any(token.number for token in tokens_of([Word(words[0], 0, 0)]))
        return " ".join(words[1:] if counted else words)

    async def _sort(self, topic: meaning.Topic) -> Grade:
        alignment = self.known.alignment
        score, remark = topic.answers[await self._ask(topic, text_of(alignment.user), text_of(alignment.agent))]
        return Grade(score, f"the reply {remark}")

    async def _ask(self, topic: meaning.Topic, *values: str) -> Any:
        return (await self.server.ask(topic.question(values, self.judge.thinking), self.seed)).answer


def _topic(task: Task) -> meaning.Topic:
    if task.base == "Role-Play":
        return meaning.ROLE
    if task.base == "Compose":
        return meaning.SCENARIO
    return meaning.EMPATHY if task.kind == "empathy" else meaning.QUESTION


def _rating(read_by: str, by_code: list[Grade], by_llm: Grade | None) -> Rating:
    """The lowest grade, with a reason that says who decided what."""
    parts = [f"Code: {'; '.join(grade.remark for grade in by_code)}"] if by_code else []
    if by_llm:
        parts.append(f"LLM: {by_llm.remark}")
    return Rating(min(grade.score for grade in [*by_code, *filter(None, [by_llm])]), read_by + ". ".join(parts))
