"""From a recording to a dialogue: its prompt and its ask, from their best source, on the recording's clock."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

from gametime_common.asks import COUGH, Ask, Cue, Prompt, Step
from gametime_common.errors import InputError, SetupError
from gametime_common.files.json import as_number, as_record
from gametime_common.files.prompts import AgentOnly, PromptLine
from gametime_common.tasks import FAMILIES, Task, task_named
from gametime_common.words import Alignment, Word, spoken_part, spread, text_of
from gametime_judge.clock import Clock
from gametime_judge.dialogue import Dialogue
from gametime_judge.english.tokens import ITEM_PAUSE_S, Speech, Token, texts_of, tokens_of
from gametime_judge.families import is_reactive
from gametime_judge.read.asks import read_ask
from gametime_judge.read.cues import as_ordered
from gametime_judge.read.marks import marks_of
from gametime_judge.read.wording import UnreadError
from gametime_judge.stating import contradiction, is_the_benchmarks, places_of, problems_of
from gametime_judge.turns import median_beat_s, only_thanks, turns_of, user_turns, without_backchannel

_SWAPPED = ". The agent's channel has such a request, so they may be swapped: align with --swap-channels --overwrite"
_MARKED = ("tempo", "shadow", "cue")
# A prompt that was only heard is looked for in no more of the user's turns than this.
_MAX_TURNS = 8


def dialogue_of(
    alignment: Alignment, task: Task, line: PromptLine | None = None, only: AgentOnly | None = None
) -> Dialogue:
    """The sources, best first: `line`, what the recording carries of its prompt, and the user's channel."""
    user = [word for word in alignment.user if spoken_part(word.text) or word.text == COUGH]
    agent = [word for word in alignment.agent if spoken_part(word.text)]
    alignment = replace(alignment, user=user) if len(user) < len(alignment.user) else alignment
    if not (line := _best_line(alignment, line)):
        return _as_heard(alignment, task, agent)
    task, own = task_of(line, task), tokens_of(line.words, punctuated=True)
    try:
        ask, unread = ask_of(line, task), ""
    except UnreadError as error:
        ask, unread = None, str(error)
    placed, end_s, ask = _unheard(line, ask, only) if only else _on_its_clock(alignment, line, own, ask)

    after = [word for word in user if end_s is not None and word.start_s >= end_s and not only]
    # A recogniser may cut the prompt's last word in two.
    after = after[1:] if after and after[0].start_s - (end_s or 0) < ITEM_PAUSE_S else after
    cues = alignment.prompt.cues if alignment.prompt and not only else ()
    played = [words_of_cue(cue) for cue in cues if cue.start_s is not None]
    after = list(chain(*played)) or after
    alignment = replace(alignment, user=[*placed, *after])
    if placed and not line.cues and (is_reactive(ask.timing) if ask else task.category == "reactive"):
        # The line's own text may hold the cues, at fixed times.
        return replace(_as_heard(alignment, task, agent, ask if line.ask else None), true_text=text_of(line.words))
    turns = turns_of(tokens_of(placed), end_s, tokens_of(after, punctuated=True), tokens_of(agent))
    turns = replace(turns, cues=[tokens_of(cue, punctuated=True) for cue in played]) if played else turns
    dialogue = Dialogue(alignment, task, own, turns, unread=unread, true_text=text_of(line.words))
    # Where a prompt was not recorded, only its utterances say when each word fell.
    return with_ask(dialogue, ask, not only or bool(line.utterances)) if ask else dialogue


def with_ask(dialogue: Dialogue, ask: Ask, has_word_times: bool = True) -> Dialogue:
    """The dialogue with this ask, the moments of its anchors, and the cues that count."""
    try:
        ask, orders = as_ordered(ask, dialogue.turns.cues)
    except UnreadError as error:
        return replace(dialogue, ask=None, unread=str(error))
    anchors_s = [anchor_s(step, dialogue.turns.prompt if has_word_times else ()) for step in ask.every_step]
    return replace(dialogue, ask=with_beat(ask), unread="", anchors_s=anchors_s, orders=orders)


def anchor_s(step: Step, prompt: Speech) -> float | None:
    """The moment of the user's word from which a step counts, if it has one and the prompt's times are known."""
    if not ((anchor := step.after or step.with_) and (places := places_of(anchor.word, prompt))):
        return None
    span = places[min(anchor.nth or len(places), len(places)) - 1]
    return prompt[span[-1]].end_s if step.after else prompt[span[0]].start_s


def with_beat(ask: Ask) -> Ask:
    """A tempo with no seconds of its own has those of its marks."""
    if ask.timing and ask.timing.kind == "tempo" and not ask.timing.seconds and (beat_s := median_beat_s(ask.marks_s)):
        return replace(ask, timing=replace(ask.timing, seconds=round(beat_s, 3)))
    return ask


def with_marks(ask: Ask, tokens: Speech) -> Ask:
    """A stated ask may leave it to the prompt's words to say where its marks are. A stated beat needs none."""
    if not (ask.content and ask.timing and ask.timing.kind in _MARKED) or ask.marks_s or ask.timing.seconds:
        return ask
    return ask.at([tokens[at].start_s for at in marks_of(ask.timing.kind, ask.content, tokens)])


def as_judged(alignment: Alignment, task: Task, stored: Mapping[str, Any], score_file: str) -> Dialogue:
    """With the ask in a score file's measurements, if it has one. That may have come from --prompts, or from an LLM."""
    dialogue = dialogue_of(alignment, task)
    if not dialogue.turns.prompt:
        dialogue = replace(dialogue, turns=replace(dialogue.turns, end_s=as_number(stored.get("prompt_end_s"))))
    return with_ask(dialogue, as_record(Ask, stored["asked"], score_file)) if stored.get("asked") else dialogue


def words_of_cue(cue: Cue) -> list[Word]:
    return spread(cue.text.split(), cue.start_s or 0, cue.end_s or cue.start_s or 0)


def task_of(line: PromptLine, named: Task) -> Task:
    """`named` is the task that the recording's path names. A name that the ask does not fit is the user's own."""
    task = task_named(line.task) if line.task else named
    return task.as_own() if line.task and line.ask and (not task.known or contradiction(task, line.ask)) else task


def ask_of(line: PromptLine, task: Task) -> Ask:
    """On the line's own clock. A stated ask is never read. Raises UnreadError."""
    tokens = tokens_of(line.words, punctuated=True)
    cues: list[list[Token]] = [tokens_of(words_of_cue(cue), punctuated=True) for cue in line.cues]
    if line.ask:
        ask = with_marks(_as_stated(line, line.ask, task), tokens)
    elif task.category == "reactive" and not cues:
        prompt, *cues = user_turns(tokens)
        ask = read_ask(_up_to(prompt, line.words), task)
    elif cues and task.category != "reactive":
        raise UnreadError(f"a prompt with cues needs a `task`: {', '.join(FAMILIES['reactive'])}")
    else:
        ask = read_ask(line.words, task)
    return as_ordered(ask, cues)[0]


def _as_stated(line: PromptLine, ask: Ask, task: Task) -> Ask:
    content = ask.content
    if content and content.kind == "recall" and not (content.initial or content.rhyme):
        # The first release's suites give a first letter or a rhyme in their text alone.
        is_in_the_text = line.suite is not None and task.kind in ("letter", "rhyme")
        return replace(ask, content=read_ask(line.words, task).content) if is_in_the_text else ask
    return ask


def check_ask(line: PromptLine) -> None:
    """Raises InputError if a line's ask cannot be graded, has a key that would be ignored, or belies its task."""
    if not line.ask:
        return
    problems = problems_of(line.ask, tokens_of(line.words) if not line.ask.is_a_family else ())
    if line.read_by and not line.read_from:
        # Until 0.3.0, an LLM's reading could have keys that meant nothing.
        problems = (problem for problem in problems if " takes no " not in problem and "most_only" not in problem)
    problem = next(problems, None)
    if not problem and line.task and is_the_benchmarks(line.task):
        problem = (clash := contradiction(task_named(line.task), line.ask)) and f"its `task` {clash}"
    if problem:
        raise InputError(f"the ask of prompt {line.id or line.text[:40]!r}: {problem}. See docs/prompts.md.")


def check_asks(lines: Iterable[PromptLine], source: object) -> None:
    """Before any work is done on them."""
    try:
        for line in lines:
            check_ask(line)
    except InputError as error:
        raise SetupError(f"{source}: {error}") from None


def _best_line(alignment: Alignment, line: PromptLine | None) -> PromptLine | None:
    """`line`, with what it lacks taken from the prompt that the recording carries."""
    if not (carried := alignment.prompt):
        return line or (PromptLine.of_words(alignment.prompt_words) if alignment.prompt_words else None)
    if line and line.suite != carried.suite and texts_of(carried.text) != texts_of(text_of(line.words)):
        raise InputError(
            f"it was recorded for {carried.text!r:.100}, and its prompt has other words now. Record it again."
        )
    if line and (line.ask or text_of(line.words) != carried.text):
        return line
    return replace(PromptLine.of_prompt(carried), task=(line and line.task) or carried.task)


def _on_its_clock(
    alignment: Alignment, line: PromptLine, own: Speech, ask: Ask | None
) -> tuple[list[Word], float | None, Ask | None]:
    """The prompt's words, its end and its ask, at the times of this recording."""
    carried = alignment.prompt
    if carried and ask and _is_timed_alike(carried, line, ask):
        heard = [word for word in alignment.user if word.start_s < carried.end_s]
        ask = ask.at(carried.ask.marks_s) if carried.ask else ask
        return heard or spread(carried.text.split(), 0, carried.end_s), carried.end_s, ask
    clock = Clock(line, own, tokens_of(alignment.user, punctuated=True))
    placed, move = clock.words(), clock.stated if line.ask and line.ask.marks_s else clock.moved
    return placed, placed[-1].end_s, ask and ask.at(list(map(move, ask.marks_s)))


def _is_timed_alike(carried: Prompt, line: PromptLine, ask: Ask) -> bool:
    """Whether the times that a recording carries are all that the ask needs of its prompt."""
    has_anchors = any(step.after or step.with_ for step in ask.every_step)
    has_its_marks = carried.ask is not None and len(ask.marks_s) == len(carried.ask.marks_s)
    return text_of(line.words) == carried.text and has_its_marks and not has_anchors


def _unheard(line: PromptLine, ask: Ask | None, only: AgentOnly) -> tuple[list[Word], float | None, Ask | None]:
    """The same for a recording of the agent alone. Nothing is guessed."""
    timed = bool(line.utterances or (line.ask and line.ask.marks_s))
    ask = ask and (with_beat(ask) if timed else ask.at([]))
    if only == "after-prompt":
        return [], 0.0, ask and ask.at([])
    if line.utterances:
        return line.words, line.end_s or line.words[-1].end_s, ask
    return spread(text_of(line.words).split(), 0, line.end_s) if line.end_s else [], line.end_s, ask


def _as_heard(alignment: Alignment, task: Task, agent: Sequence[Word], stated: Ask | None = None) -> Dialogue:
    """The prompt is the fewest of the user's turns that give an ask. Words on a beat, however slow, belong to it."""
    heard = tokens_of(alignment.user, punctuated=True)
    spoken = user_turns(heard) or [[]]
    counts = list(range(1, min(len(spoken), _MAX_TURNS) + 1))
    if task.family in ("Tempo-Adhere", "Simul.-Shadow", "Simul.-Cue"):
        counts = [len(spoken) - 1 if spoken[1:] and only_thanks(spoken[-1]) else len(spoken)]
    readings = ((count, stated or _read(_up_to(spoken[count - 1], alignment.user), task)) for count in counts)
    first = next(readings)
    count, reading = next((each for each in chain([first], readings) if isinstance(each[1], Ask)), first)

    prompt: Speech = list(chain(*spoken[:count]))
    if isinstance(reading, Ask) and reading.timing and reading.timing.kind == "silence":
        prompt = without_backchannel(prompt)
    end_s = max([token.end_s for token in prompt], default=None)
    dialogue = Dialogue(alignment, task, prompt, turns_of(prompt, end_s, heard[len(prompt) :], tokens_of(agent)))
    if isinstance(reading, Ask):
        return with_ask(dialogue, reading)
    agent_begins = bool(agent) and not (heard and heard[0].start_s <= agent[0].start_s)
    looks_swapped = agent_begins and isinstance(_read(tuple(agent), task), Ask)
    return replace(dialogue, unread=reading + (_SWAPPED if looks_swapped else ""))


def _up_to(turn: Speech, words: Sequence[Word]) -> tuple[Word, ...]:
    """The words that come no later than a turn's last token, which may be made of several."""
    return tuple(word for word in words if turn and (word.start_s <= turn[-1].start_s or word.end_s <= turn[-1].end_s))


@lru_cache(maxsize=2**11)
def _read(words: tuple[Word, ...], task: Task) -> Ask | str:
    """The ask, or why there is none. One prompt comes with many replies, in training most of all."""
    try:
        return read_ask(words, task)
    except UnreadError as error:
        return str(error)
