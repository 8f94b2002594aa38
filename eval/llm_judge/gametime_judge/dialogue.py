"""One dialogue with its ask, from the best source that there is for it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from gametime_common.asks import Ask, Cue
from gametime_common.errors import InputError, SetupError
from gametime_common.prompt_lines import AgentOnly, PromptLine
from gametime_common.tasks import FAMILIES, Task, task_named
from gametime_common.words import Alignment, Word, spoken_part, text_of
from gametime_judge.ask import checked, read_ask, reading_of, with_beat, with_cues, with_marks
from gametime_judge.clock import Clock
from gametime_judge.constraints import constraint_of
from gametime_judge.english.tokens import ITEM_PAUSE_S, Token, said, texts_of, tokens_of
from gametime_judge.grammar.clauses import UnsureError
from gametime_judge.turns import Turns, turns_of, user_turns, without_backchannel

_SWAPPED = ". The agent's channel has such a request, so they may be swapped: align with --swap-channels --overwrite"


@dataclass(frozen=True, slots=True)
class Dialogue:
    """`turns` are facts. `ask` is an interpretation, on the recording's clock, and `doubt` says why there is none.

    `prompt` has the prompt's words even where the recording lacks them; `turns.prompt` is empty then. In `alignment`,
    the user's words are the prompt's own where those are known.
    """

    alignment: Alignment
    task: Task
    prompt: Sequence[Token]
    turns: Turns
    ask: Ask | None
    doubt: UnsureError | None = None

    @property
    def text(self) -> str:
        return text_of(self.alignment.user) or said(self.prompt)


def dialogue_of(
    alignment: Alignment, task: Task, line: PromptLine | None = None, only: AgentOnly | None = None
) -> Dialogue:
    """The sources, best first: `line`, what the recording carries of its prompt, and the user's channel."""
    carried, agent = alignment.prompt, tokens_of(word for word in alignment.agent if spoken_part(word.text))
    heard = tokens_of((word for word in alignment.user if spoken_part(word.text)), punctuated=True)
    on_its_clock = carried is not None and (line is None or text_of(line.words) == carried.text)
    if carried and line and line.suite != carried.suite and texts_of(carried.text) != texts_of(text_of(line.words)):
        raise InputError(
            f"it was recorded for {carried.text!r:.100}, and its prompt has other words now. Record it again."
        )
    if carried and on_its_clock and not (line and line.ask):
        line = replace(PromptLine.of_prompt(carried), task=(line and line.task) or carried.task)
    elif line is None and alignment.prompt_words:
        line = PromptLine.of_words(alignment.prompt_words)
    if line is None:
        return _with_its_cues(_as_heard(alignment, task, heard, agent))

    task = task_of(line, task)
    own = tokens_of(line.words, punctuated=True)
    try:
        ask, doubt = ask_of(line, own, task), None
    except UnsureError as error:
        ask, doubt = None, error
    stated = bool(line.ask and line.ask.marks_s)
    if only:
        user, end_s, ask = _unheard(line, ask, only)
    elif carried and carried.ask and on_its_clock and ask and len(ask.marks_s) == len(carried.ask.marks_s):
        end_s, ask = carried.end_s, ask.at(list(carried.ask.marks_s))
        user = [word for word in alignment.user if word.start_s < end_s] or _spread(line.words, end_s)
    else:
        clock = Clock(line, own, heard)
        user = clock.words()
        end_s, ask = user[-1].end_s, ask and ask.at(list(map(clock.stated if stated else clock.moved, ask.marks_s)))
    after = [word for word in alignment.user if end_s is not None and word.start_s >= end_s and not only]
    # A recogniser may cut the prompt's last word in two.
    after = after[1:] if after and after[0].start_s - (end_s or 0) < ITEM_PAUSE_S else after
    played = [words_of_cue(cue) for cue in carried.cues if cue.start_s is not None] if carried and not only else []
    after = list(chain(*played)) or after
    alignment = replace(alignment, user=[*user, *after])
    if user and not line.cues and (reading_of(ask) or (not ask and task.category == "reactive")):
        # The line's own text may hold the cues, at fixed times.
        words = tokens_of(alignment.user, punctuated=True)
        return _with_its_cues(_as_heard(alignment, task, words, agent, ask if line.ask else None))
    turns = turns_of(tokens_of(user), end_s, tokens_of(after, punctuated=True), agent)
    turns = replace(turns, cues=[tokens_of(cue, punctuated=True) for cue in played]) if played else turns
    return _with_its_cues(Dialogue(alignment, task, own, turns, ask and with_beat(ask), doubt))


def _with_its_cues(dialogue: Dialogue) -> Dialogue:
    if not (dialogue.ask and dialogue.turns.cues and dialogue.turns.spoken):
        return dialogue
    try:
        return replace(dialogue, ask=with_cues(dialogue.ask, dialogue.turns.cues))
    except UnsureError as error:
        return replace(dialogue, ask=None, doubt=error)


def words_of_cue(cue: Cue) -> list[Word]:
    texts, start_s = cue.text.split(), cue.start_s or 0
    word_s = ((cue.end_s or start_s) - start_s) / len(texts)
    return [Word(text, start_s + k * word_s, start_s + (k + 1) * word_s) for k, text in enumerate(texts)]


def task_of(line: PromptLine, named: Task) -> Task:
    """`named` is the task that the recording's path names."""
    return task_named(line.task) if line.task else named


def ask_of(line: PromptLine, tokens: Sequence[Token], task: Task) -> Ask:
    """On the line's own clock. A stated ask is never parsed."""
    cues: list[list[Token]] = [tokens_of(words_of_cue(cue), punctuated=True) for cue in line.cues]
    if line.ask is None and task.category != "reactive":
        if cues:
            raise UnsureError(f"a prompt with cues needs a `task`: {', '.join(FAMILIES['reactive'])}")
        return read_ask(tokens, task)
    if line.ask is None:
        prompt, *cues = [list(tokens), *cues] if cues else user_turns(tokens, [])
        return with_cues(read_ask(prompt, task), cues)
    content = line.ask.content
    bare = content.kind == "recall" and not (content.initial or content.rhyme)
    if bare and line.suite is not None and task.kind in ("letter", "rhyme"):
        # The first release's suites give a first letter or a rhyme in their text alone.
        return replace(line.ask, content=read_ask(tokens, task).content)
    return with_cues(with_marks(_stated(line, line.ask), tokens), cues)


def _stated(line: PromptLine, ask: Ask) -> Ask:
    try:
        return checked(ask)
    except UnsureError as error:
        raise InputError(f"the ask of prompt {line.id or line.text[:40]!r}: {error}. See docs/prompts.md.") from None


def check_asks(lines: Iterable[PromptLine], source: object) -> None:
    """Before any work is done on them."""
    try:
        for line in lines:
            _ = line.ask and _stated(line, line.ask)
    except InputError as error:
        raise SetupError(f"{source}: {error}") from None


def _unheard(line: PromptLine, ask: Ask | None, only: AgentOnly) -> tuple[list[Word], float | None, Ask | None]:
    """The user's words, the prompt's end and the ask, for a recording of the agent alone. Nothing is guessed."""
    timed = bool(line.utterances or (line.ask and line.ask.marks_s))
    ask = ask and (with_beat(ask) if timed else ask.at([]))
    if only == "after-prompt":
        return [], 0.0, ask and ask.at([])
    if line.end_s is None:
        return [], None, ask
    return line.words if line.utterances else _spread(line.words, line.end_s), line.end_s, ask


def _spread(words: Sequence[Word], end_s: float) -> list[Word]:
    """For a prompt of which only the end is known."""
    scale = end_s / words[-1].end_s
    return [Word(word.text, scale * word.start_s, scale * word.end_s) for word in words]


def _as_heard(
    alignment: Alignment, task: Task, heard: Sequence[Token], agent: Sequence[Token], stated: Ask | None = None
) -> Dialogue:
    """The prompt is the fewest of the user's turns that ask for something, with every word that times the answer."""
    spoken = user_turns(heard, agent) or [[]]
    readings = {count: stated or _reading(spoken[:count], task) for count in {1, len(spoken)}}
    whole = readings[len(spoken)]
    last_mark_s = whole.marks_s[-1] + 0.001 if isinstance(whole, Ask) and whole.marks_s else 0
    least = max(sum(bool(turn) and turn[0].start_s <= last_mark_s for turn in spoken), 1)
    for count in range(least, min(len(spoken), least + 8) + 1):
        reading = readings[count] = readings.get(count) or _reading(spoken[:count], task)
        if isinstance(reading, Ask) and (reading.timing or reading.content.kind != "open"):
            break
    else:
        unread = task.category != "reactive" and not any(isinstance(each, Ask) for each in (whole, readings[1]))
        count, reading = 1, whole if unread else readings[1]
    prompt: Sequence[Token] = list(chain(*spoken[:count]))
    constraint = constraint_of(reading) if isinstance(reading, Ask) else None
    if constraint and constraint.sets_turn and not constraint.simultaneous:
        prompt = without_backchannel(prompt)
    turns = turns_of(prompt, max([token.end_s for token in prompt], default=None), heard[len(prompt) :], agent)
    if isinstance(reading, Ask):
        return Dialogue(alignment, task, prompt, turns, with_beat(reading))
    doubt = UnsureError(f"{reading}{_SWAPPED}") if _looks_swapped(alignment, task) else reading
    return Dialogue(alignment, task, prompt, turns, None, doubt)


def _reading(turns: Sequence[Sequence[Token]], task: Task) -> Ask | UnsureError:
    return _read(tuple(chain(*turns)), task)


@lru_cache(maxsize=2**11)
def _read(tokens: tuple[Token, ...], task: Task) -> Ask | UnsureError:
    """One prompt comes with many replies, in training most of all."""
    try:
        return read_ask(tokens, task)
    except UnsureError as error:
        return error.with_traceback(None)


def _looks_swapped(alignment: Alignment, task: Task) -> bool:
    """The agent speaks first, and what it says reads as the sub-task's instruction."""
    if not alignment.agent or (alignment.user and alignment.user[0].start_s <= alignment.agent[0].start_s):
        return False
    ask = _reading([tokens_of(alignment.agent, punctuated=True)], task)
    return isinstance(ask, Ask) and (ask.timing is not None or ask.content.kind != "open")
