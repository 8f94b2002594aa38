"""Prompts whose task changes while the agent speaks."""

import random
from dataclasses import replace

from gametime.suite.briefs import (
    DIFFICULTIES,
    Brief,
    Spoken,
    as_sentence,
    draw_content,
    level_of,
    on_top_of,
    spoken_duration,
)
from gametime.suite.material import Material
from gametime_common.asks import COUGH, Ask, Content, Cue, Timing
from gametime_common.tasks import FAMILIES, TIMING_OF_FAMILY, task_named
from gametime_judge.read.cues import SCALES
from gametime_judge.read.named import beat_between

REACTIVE_TASKS = on_top_of(**{family.replace("-", ""): "1-a 1-b" for family in FAMILIES["reactive"]})
# Each prompt asks for one or two items a second. An agent that races would be done before the cue, and one that crawls
# would have no beat yet.
_STEADY = beat_between(1, 2)
# Long enough that the briskest such agent is still at it when the cue comes. With a decoy before that, it is longer.
_LENGTH, _LENGTH_WITH_A_DECOY, _NEW_LENGTH = (19, 22), (26, 26), (5, 7)
_FIRST_CUE_S, _A_DECOY_S, _AFTER_A_DECOY_S = (2.5, 3, 3.5), (2, 2.5), (1.5, 2)
_WAITS_S = ((3, 4), (5, 6), (8, 10))
_GAPS_S = (2, 2.5)


def draw_reactive(task: str, index: int, rng: random.Random, material: Material) -> Brief:
    """In two of three tasks to stop or to wait, a decoy comes first, so that it is no use to stop at any sound."""
    kind, scale, level = TIMING_OF_FAMILY[task_named(task).family], task.split("-")[3], level_of(task, index)

    def words(name: str, **values: str) -> str:
        return as_sentence(rng.choice(material.cues[name]).format(**values))

    def sequence(of: str, length: tuple[int, int]) -> tuple[int, str, Content, tuple[str, ...]]:
        values, content, answer = draw_content(
            "Sequence", of, rng, replace(material, ranges=material.ranges | {"sequence_length": length})
        )
        template = rng.randrange(len(wordings := material.wordings[f"Sequence-{of}"]))
        return template, wordings[template].format(**values), content, answer

    timing, texts = Timing(kind), list[str]()
    decoy = [words(("listening", "aside")[level - 1])] if level and kind in ("stop", "resume") else []
    if kind == "stop":
        texts = [words("enough" if level == 2 else "stop")]
    elif kind == "resume":
        texts = [words("wait"), words("go_on")]
    elif kind == "hold":
        texts = [(words("listening"), COUGH, words("aside"))[level]]
    elif kind == "new_tempo" and level == 2:
        timing = replace(timing, seconds=(gap_s := rng.choice(_GAPS_S)))
        texts = [words("gap", seconds=spoken_duration(gap_s))]
    elif kind == "new_tempo":
        timing = replace(timing, change="faster" if level else "slower")
        texts = [words(str(timing.change))]
    elif level == 0:
        _, request, then, _ = sequence("Alphabet" if scale == "Number" else "Number", _NEW_LENGTH)
        timing, texts = replace(timing, then=then), [words("instead", task=request)]
    elif level == 1:
        other = "letters" if scale == "Number" else "numbers"
        timing, texts = replace(timing, then=SCALES[other], least_only=True), [words(other)]
    else:
        timing, texts = replace(timing, change="backwards"), [words("backwards")]

    choices_s = (_A_DECOY_S, _AFTER_A_DECOY_S, _WAITS_S[level]) if decoy else (_FIRST_CUE_S, _WAITS_S[level])
    delays_s = list(map(rng.choice, choices_s))
    cues = tuple(Cue(text, "cue" if k else "answer", delays_s[k]) for k, text in enumerate([*decoy, *texts]))
    long_cue = bool(decoy) or len(texts[0].split()) > 6
    template, request, content, answer = sequence(scale, _LENGTH_WITH_A_DECOY if long_cue else _LENGTH)
    text = words("slowly" if timing.change == "faster" else "steadily", task=request)
    fields = {"difficulty": DIFFICULTIES[level], "length": len(content.items), "cue_s": delays_s[0]}
    ask = Ask(content, timing, (_STEADY,))
    return Brief(task, f"{task}-{template:02}-{index:03}", (Spoken(text),), ask, (answer,), cues, fields)
