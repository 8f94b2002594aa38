"""`gametime prompts`: each prompt's ask, read once into a file that people check, correct and share."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from filelock import FileLock

from gametime.prompt_merging import merged, stamped
from gametime_common.asks import Ask
from gametime_common.console import ALL_DONE, SOME_FAILED, Tally, say, several
from gametime_common.errors import InputError, SetupError
from gametime_common.files.prompt_sets import open_prompts
from gametime_common.files.prompts import PromptLine, Utterance, read_lines, write_lines
from gametime_common.system.writes import check_writable
from gametime_common.tasks import task_named, without_indices
from gametime_common.words import text_of
from gametime_judge.english.tokens import ITEM_PAUSE_S, tokens_of
from gametime_judge.options import ServerChoice
from gametime_judge.prompts import ask_of, check_asks, task_of, with_beat, with_marks
from gametime_judge.read.wording import UnreadError

_UNREAD_SHOWN = 20
_TO_FILL_IN = {
    "steps": [
        {"content": {"kind": "numbers", "items": ["1", "2"]}, "checks": [{"measure": "gap", "about": 1}]},
        {"content": {"kind": "words", "items": ["go"]}, "checks": [{"measure": "wait", "min": 2, "max": 3}]},
    ]
}


def write_prompts(source: Path, out: Path, llm: ServerChoice) -> int:
    if out.suffix.lower() != ".jsonl":
        raise SetupError(f"--out {out}: give a file that ends in .jsonl, such as prompts.jsonl.")
    check_writable(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    tally = Tally("prompts")
    # Two runs into one file take turns.
    with FileLock(out.with_name(f".{out.name}.lock")):
        earlier = read_lines(out) if out.exists() and out.stat().st_size else []
        check_asks(earlier, out)
        in_place = bool(earlier) and source.exists() and source.samefile(out)
        lines = list(map(with_ask, earlier if in_place else merged(earlier, lines_from(source), source, out)))
        try:
            if llm.urls:
                _read_by_llm(lines, llm, tally)
        finally:
            if (lines := list(map(stamped, lines))) != earlier:
                write_lines(out, lines)
    unread = [line for line in lines if line.ask is None]
    say_unread(unread)
    say(f"{out} has {several(len(lines), 'prompt')}: {len(lines) - len(unread)} with an ask, {len(unread)} without.")
    return SOME_FAILED if tally.failed else ALL_DONE


def lines_from(source: Path) -> list[PromptLine]:
    prompts = open_prompts(source)
    assert prompts
    check_asks(lines := prompts.lines(), source)
    return lines


def say_unread(lines: Sequence[PromptLine]) -> None:
    for line in lines[:_UNREAD_SHOWN]:
        say(f"warning: prompt {line.id} has no ask: {line.unread}")
    if lines:
        more = f" {len(lines) - _UNREAD_SHOWN} more have none." if lines[_UNREAD_SHOWN:] else ""
        say(
            f"A prompt with no ask is left out of the tables.{more} Reword it, give --url to have an LLM read it, or "
            f'copy this into its line and fill it in (docs/prompts.md):\n"ask": {json.dumps(_TO_FILL_IN)}'
        )


def with_ask(line: PromptLine) -> PromptLine:
    if line.ask:
        return replace(line, unread=None)
    try:
        return _stating(line, ask_of(line, task_of(line, task_named(without_indices(line.id)))))
    except UnreadError as error:
        return replace(_in_utterances(line, ()), unread=str(error))


def _stating(line: PromptLine, ask: Ask) -> PromptLine:
    """A text with no times gets no marks and no beat. Those are then found in each recording."""
    ask = with_beat(ask) if line.utterances else ask.at([])
    return replace(_in_utterances(line, ask.marks_s), ask=ask, unread=None)


def _in_utterances(line: PromptLine, marks_s: Sequence[float]) -> PromptLine:
    """Words that come with a time each are joined, except at a pause or a mark, so that a line can be read."""
    if not line.utterances or any(" " in each.text or each.end_s is None for each in line.utterances):
        return line
    words = line.words
    parted = (
        right.start_s - left.end_s >= ITEM_PAUSE_S or {left.start_s, right.start_s} & {*marks_s}
        for left, right in pairwise(words)
    )
    cuts = [0, *(at for at, cut in enumerate(parted, 1) if cut), len(words)]
    runs = (words[start:stop] for start, stop in pairwise(cuts))
    return replace(line, utterances=tuple(Utterance(run[0].start_s, text_of(run), run[-1].end_s) for run in runs))


def _read_by_llm(lines: list[PromptLine], llm: ServerChoice, tally: Tally) -> None:
    from gametime_judge.llm import asks
    from gametime_judge.llm.served import Servers

    servers = Servers(llm)

    def read(index: int) -> str | None:
        """What went wrong, if anything did."""
        line, tokens = lines[index], tokens_of(lines[index].words, punctuated=True)
        try:
            answer = servers.call(lambda server: asks.answer_once(server, asks.question_for(tokens)))
            ask = asks.ask_from(answer, tokens, task_of(line, task_named(without_indices(line.id))))
            lines[index] = replace(_stating(line, with_marks(ask, tokens)), read_by=servers.all[0].model)
        except UnreadError as error:
            say(f"warning: prompt {line.id}, with the LLM's reading: {error}")
        except InputError as error:
            return f"prompt {line.id}: {error}"
        return None

    waiting = [index for index, line in enumerate(lines) if line.ask is None]
    with servers.map(read, waiting) as problems, tally.progress(len(waiting)):
        for problem in problems:
            if problem:
                tally.fail(problem)
            else:
                tally.succeed()
