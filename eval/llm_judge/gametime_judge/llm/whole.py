"""The paper's design: an LLM reads the timed transcript and gives all three scores."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from gametime_common.asks import Ask
from gametime_common.files.json import as_text
from gametime_common.files.scores import Rating, Score
from gametime_common.system.network import without_keys
from gametime_common.tasks import ADVANCED, TIMING_OF_FAMILY, task_named
from gametime_common.words import Alignment, Word
from gametime_judge.checking import wanted
from gametime_judge.dialogue import Dialogue
from gametime_judge.english.tokens import tokens_of
from gametime_judge.families import FAMILIES, limits_of
from gametime_judge.grade import grade_of, is_timeable
from gametime_judge.llm.chat import Form, Question, as_messages, quoted
from gametime_judge.llm.server import Server
from gametime_judge.options import JudgeChoice
from gametime_judge.prompts import dialogue_of
from gametime_judge.turns import overlap_s, runs_s

_RUBRIC = Template(Path(__file__).with_name("rubric.txt").read_text(encoding="utf-8"))
# Has every part that a request can have, so that a change to any of them changes the judge's identity.
_SAMPLE = Alignment([Word("a", 0, 1), Word("b", 1.25, 2)], [Word("c", 1.5, 3.125, True), Word("d", 3.5, 4)], ["e"])


def rubric_for(family: str, ask: Ask | None = None) -> str:
    """The LLM's instructions: a line for each of the benchmark's timed families, for this one, and for stated checks.

    A family that the benchmark lacks is explained only where it is judged, so that adding one moves no other score.
    """
    families = dict.fromkeys(name for name in (*ADVANCED, family) if name in TIMING_OF_FAMILY)
    lines = [f"{name}: {FAMILIES[TIMING_OF_FAMILY[name]].rubric}" for name in families]
    if ask and not ask.is_a_family:
        lines.append(f"This task: {'; '.join(_checks_in_words(ask))}.")
    return _RUBRIC.substitute(constraints="\n".join(lines))


def _checks_in_words(ask: Ask) -> Iterator[str]:
    for number, step in enumerate(ask.every_step, 1):
        limits = " and ".join(wanted(limit) for limit in limits_of(step) if limit.is_asked) or "no timing"
        anchor, edge = step.after or step.with_, "end" if step.after else "start"
        origin = (
            f"the {edge} of the user's {quoted(anchor.word)} ({anchor.nth or 'last'})" if anchor else "what came before"
        )
        yield f"step {number}, counted from {origin}, has {limits}"
    if ask.only:
        yield "nothing else may be said"


def _whole_characters(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value


def _no_truth_value(value: object) -> object:
    return str(value) if isinstance(value, bool) else value


class Rated(Form):
    # The reason comes first, so that the score follows from it.
    reason: Annotated[str, Field(min_length=1), BeforeValidator(_whole_characters)]
    score: Annotated[Literal[1, 2, 3, 4, 5], BeforeValidator(_no_truth_value)]


class Verdict(Form):
    turn_taking: Rated
    response_appropriateness: Rated
    instruction_following: Rated


class Whole:
    name = "llm"

    def __init__(self, choice: JudgeChoice) -> None:
        self._thinking, self._measured = not choice.no_thinking, not choice.transcript_only
        self.settings = (("thinking", self._thinking), ("measurements", self._measured))

    def samples(self) -> list[Question[Any]]:
        return [self._question(dialogue_of(_SAMPLE, task_named("Time-Fast")))]

    def score(self, server: Server, dialogue: Dialogue, seed: int) -> Score:
        verdict, grade = server.ask(self._question(dialogue), seed), grade_of(dialogue)
        turn, response, instruction = (Rating(rated.score, without_keys(rated.reason)) for _, rated in verdict)
        if dialogue.prompt and not dialogue.turns.prompt:  # The LLM could only guess when the user spoke.
            turn = grade.turn_taking
            instruction = instruction if is_timeable(dialogue) else Rating(None, grade.reason)
        return Score(turn, response, instruction, grade.stored())

    def _question(self, dialogue: Dialogue) -> Question[Verdict]:
        """Of the ask, it has only the checks that a user has stated."""
        alignment, task = dialogue.alignment, dialogue.task
        data: dict[str, Any] = {"family": task.family} if task.known else {}
        for speaker, words in (("user", alignment.user), ("agent", alignment.agent)):
            data[speaker] = [[word.text, round(word.start_s, 2), round(word.end_s, 2)] for word in words]
        if dialogue.prompt and not alignment.user:
            ended = "before the recording began" if dialogue.turns.end_s == 0 else "at times that are not known"
            data["user"] = f"Said {ended}: {dialogue.text}"
        if self._measured:
            data["measured"] = _measured(dialogue)
        if unclear := [
            [word.text, round(word.start_s, 2)] for word in (*alignment.user, *alignment.agent) if word.unclear
        ]:
            data["unclear"] = unclear
        if alignment.warnings:
            data["warnings"] = list(alignment.warnings)
        message = f"<dialogue>\n{quoted(data)}\n</dialogue>"
        return Question(as_messages(rubric_for(task.family, dialogue.ask), message), Verdict, self._thinking)


def _measured(dialogue: Dialogue) -> dict[str, Any]:
    """The seconds that spare the LLM its arithmetic. A run of speech is given as its start and its length."""

    def speaking(words: Sequence[Word]) -> dict[str, Any]:
        spans_s = runs_s(tokens_of(words))
        return _rounded(
            {
                "runs": tuple((start_s, end_s - start_s) for start_s, end_s in spans_s),
                "silences": tuple(right[0] - left[1] for left, right in pairwise(spans_s)),
                "start to start": tuple(right[0] - left[0] for left, right in pairwise(spans_s)),
                "first to last word": spans_s[-1][1] - spans_s[0][0] if spans_s else None,
            }
        )

    turns, alignment = dialogue.turns, dialogue.alignment
    between = {
        "from end of prompt to reply": turns.reply[0].start_s - turns.end_s
        if turns.reply and turns.end_s is not None
        else None,
        "both speaking at once": overlap_s(turns.prompt, turns.agent),
    }
    return {"user": speaking(alignment.user), "agent": speaking(alignment.agent), **_rounded(between)}


def _rounded(values: dict[str, Any]) -> dict[str, Any]:
    """What does not apply is left out."""

    def rounded(value: Any) -> Any:
        return list(map(rounded, value)) if isinstance(value, tuple) else round(value, 2)

    return {label: rounded(value) for label, value in values.items() if value not in (None, ())}
