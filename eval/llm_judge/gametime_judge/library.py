"""The judge for a dialogue in memory."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gametime_common.asks import Prompt
from gametime_common.errors import SetupError
from gametime_common.files.prompts import line_from
from gametime_common.files.scores import Score
from gametime_common.tasks import task_named, without_indices
from gametime_common.words import Alignment, text_of
from gametime_judge.dialogue import Dialogue
from gametime_judge.grade import Grade, grade_of, is_for_meaning
from gametime_judge.judges import rule_score
from gametime_judge.measurements import Measurements
from gametime_judge.options import JudgeChoice
from gametime_judge.prompts import check_ask, dialogue_of

Asked = str | Mapping[str, Any]


class MeaningJudge:
    """Pass it as `meaning=` to `grade`, `reward` or `evaluate`. Keep it: it loads its model once.

    Without a `url`, a small model runs in this process. `url` and `model` are as `--url` and `--judge-model`.
    """

    def __init__(self, url: str | None = None, model: str | None = None) -> None:
        from gametime_judge.llm.local import LocalJudge
        from gametime_judge.llm.served import ServedJudge

        self.choice = JudgeChoice((url,) if url else (), model, hybrid=True)
        self.judge = ServedJudge(self.choice) if url else LocalJudge(model)


def grade(alignment: Alignment, prompt: Asked = "", meaning: MeaningJudge | None = None) -> Grade:
    """`prompt` is the name of a sub-task or a family, or a line of prompts.jsonl. Without it, the user's words decide.

    With a line, the user's channel may be empty. The agent's times then count from the start of the prompt, and the
    line's cues fall when they are due. A free answer, or things of a kind, get a score only with `meaning`.
    """
    dialogue = dialogue_of(alignment, task_named(prompt)) if isinstance(prompt, str) else _by_line(alignment, prompt)
    answers = meaning.judge.answers(dialogue) if meaning else None
    return grade_of(answers.dialogue if answers else dialogue, answers)


def _by_line(alignment: Alignment, prompt: Mapping[str, Any]) -> Dialogue:
    """The dialogue for a line of prompts.jsonl. If the user's channel is empty, the line's own times stand in."""
    line = line_from({"id": ""} | dict(prompt) if isinstance(prompt, Mapping) else prompt, "the prompt")
    task = task_named(without_indices(line.id))
    check_ask(line)
    if alignment.user or alignment.prompt:
        return dialogue_of(alignment, task, line)
    if line.cues and line.end_s is not None:
        starts_s = (word.start_s for word in alignment.agent if word.start_s >= line.end_s)
        cues = line.cues_due(next(starts_s, line.end_s))
        played = Prompt(line.suite or "", line.task or task.name, text_of(line.words), line.ask, line.end_s, cues=cues)
        return dialogue_of(replace(alignment, user=line.words, prompt=played), task, line)
    return dialogue_of(alignment, task, line, "with-prompt")


def measure(alignment: Alignment, task: Asked = "") -> Measurements:
    """The measurements of `grade`."""
    return grade(alignment, task).measurements


def score_by_rule(alignment: Alignment, task: Asked = "") -> Score:
    """`grade` as the three ratings. A rating's `score` is None where the rules leave it unrated."""
    return rule_score(grade(alignment, task))


def reward(alignment: Alignment, task: Asked = "", meaning: MeaningJudge | None = None) -> float | None:
    """The reward of `grade`: 0 to 1, rising as the reply nears what was asked; None where no reply could be graded."""
    graded = grade(alignment, task, meaning)
    if meaning is None and graded.dialogue.ask and is_for_meaning(graded.dialogue.ask):
        raise SetupError(
            f"Only meaning can tell whether a reply to {graded.dialogue.text!r:.80} is right, so no rule rewards it. "
            "Pass meaning=gametime.MeaningJudge(), or leave such prompts out."
        )
    return graded.reward
