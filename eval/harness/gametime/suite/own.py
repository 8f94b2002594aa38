"""A user's own prompts as briefs."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from gametime.prompt_file import lines_from, say_unread, with_ask
from gametime.suite.briefs import Brief, Spoken
from gametime.suite.material import Material
from gametime.suite.oracle import RUSHED_GAP_S, right_answer
from gametime_common.errors import SetupError
from gametime_common.files.prompts import PromptLine
from gametime_common.tasks import task_named
from gametime_common.words import text_of
from gametime_judge.english.tokens import ITEM_PAUSE_S, Token, tokens_of
from gametime_judge.families import is_reactive
from gametime_judge.prompts import anchor_s, ask_of, with_marks
from gametime_judge.read.marks import beats_in
from gametime_judge.read.wording import UnreadError

# For words to shadow and for a chant, where the prompt gives them no times.
SHADOW_BEAT_S, CUE_BEAT_S = 1.6, 1.0
_FILE_NAME = re.compile(r"\w[\w .,+=@-]{0,150}")


def own_briefs(source: Path, material: Material) -> list[Brief]:
    lines = list(map(with_ask, lines_from(source)))
    for line in lines:
        if not _FILE_NAME.fullmatch(line.id):
            raise SetupError(f"{source}: the id {line.id!r:.60} cannot name a file. Use letters, digits and hyphens.")
    say_unread([line for line in lines if line.ask is None])
    try:
        return [_brief(line := each, material) for each in lines]
    except UnreadError as error:
        raise SetupError(f"{source}: prompt {line.id}: {error}. See docs/prompts.md.") from None


def _brief(line: PromptLine, material: Material) -> Brief:
    if line.ask and line.cues:
        line = replace(line, ask=ask_of(line, task_named(line.task or "")))
    # Cues at fixed times are no part of a script.
    steps = line.ask.every_step if line.ask and (line.cues or not is_reactive(line.ask.timing)) else ()
    answers = tuple(right_answer(step.content, material) for step in steps)
    task = line.task or (line.ask.task_name() if line.ask else "Other")
    return Brief(task, line.id, _spoken(line), line.ask, answers, line.cues, line.own, line)


def _marks_s(line: PromptLine, tokens: list[Token]) -> tuple[float, ...]:
    """On the clock of the line's words. A beat that is stated need not be shown."""
    if not (line.ask and (timing := line.ask.timing)) or (line.utterances and timing.marks_s):
        return line.ask.marks_s if line.ask else ()
    try:
        return with_marks(replace(line.ask, timing=replace(timing, seconds=None, marks_s=())), tokens).marks_s
    except UnreadError:
        if timing.seconds:
            return ()
        raise


def _spoken(line: PromptLine) -> tuple[Spoken, ...]:
    """The text is cut at its pauses, and around each word that is said on a beat."""
    words, tokens, timing = line.words, tokens_of(line.words, punctuated=True), line.ask and line.ask.timing
    marks_s = _marks_s(line, tokens)
    marked = {min(range(len(words)), key=lambda k: abs(words[k].start_s - mark_s)) for mark_s in marks_s}
    paced, beat_s = set(marked), (timing and timing.seconds) or SHADOW_BEAT_S
    if len(marked) == 1:  # A cue, which a chant may lead up to.
        onsets_s = [tokens[k].start_s for k in beats_in(tokens, 3)]
        paced |= {k for k, word in enumerate(words) if word.start_s in onsets_s and marks_s[0] in onsets_s}
        beat_s = CUE_BEAT_S
    stated_s = {utterance.start_s for utterance in line.utterances or ()}
    stated_marks_s = dict(zip(sorted(marked), timing.marks_s if timing else (), strict=False))
    gaps_s = [0.0, *(round(right.start_s - left.end_s, 3) for left, right in pairwise(words))]
    # Only the edges of an utterance are known exactly, so one begins or ends where a step counts from.
    anchors_s = {anchor_s(step, tokens) for step in line.ask.every_step} if line.ask else set()
    cuts = [
        k
        for k, word in enumerate(words)
        if not k or gaps_s[k] >= ITEM_PAUSE_S or {k - 1, k} & paced or word.start_s in stated_s | anchors_s
    ]
    found = []
    for start, stop in pairwise([*cuts, len(words)]):
        text = text_of(words[start:stop])
        at_s = words[start].start_s if words[start].start_s in stated_s else stated_marks_s.get(start)
        on_beat = {start - 1, start} <= paced and gaps_s[start] < ITEM_PAUSE_S
        found.append(
            Spoken(
                text if stop > start + 1 else text.strip(".,;:!?\"'"),
                at_s,
                max(gaps_s[start], 0 if {start - 1, start} & paced else RUSHED_GAP_S),
                beat_s if on_beat else None,
                start in marked,
            )
        )
    return tuple(found)
