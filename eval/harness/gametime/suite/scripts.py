"""A brief spoken by the user, and answered by a scripted agent that knows the future."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gametime.suite.briefs import Brief
from gametime.suite.material import Material
from gametime.suite.options import VOICES, Flaw
from gametime.suite.oracle import REPLY_S, RUSHED_GAP_S, Oracle
from gametime.suite.voices import LONE_WORD_VOICE, PIPER_VOICES, PaperVoice, PiperVoice, Track, Voice
from gametime_common.asks import Cue, Prompt
from gametime_common.files.audio import Samples
from gametime_common.files.prompts import PromptLine
from gametime_common.words import Alignment, Word, text_of
from gametime_judge.english.tokens import tokens_of
from gametime_judge.families import is_reactive
from gametime_judge.prompts import with_beat
from gametime_judge.turn_taking import is_on_request

Agent = Literal["oracle", "chatty"] | Flaw
TAIL_S = 1.0
_LEAD_S, _PAUSE_S = 0.5, 0.8


@dataclass(frozen=True)
class Dialogue:
    brief: Brief
    prompt: Prompt
    user: Track
    agent: Track

    def alignment(self) -> Alignment:
        """The true words, without the exact request: a judge has to read that from them."""
        return Alignment(self.user.words(), self.agent.words())

    def channels(self) -> tuple[Samples, Samples]:
        length_s = max(self.user.end_s, self.agent.end_s) + TAIL_S
        return self.user.samples(length_s), self.agent.samples(length_s)


def perform(brief: Brief, agent: Agent, material: Material, *, aloud: bool = False, suite: str = "") -> Dialogue:
    """`chatty` is the oracle with a preamble and a closing remark wherever the task leaves room for them."""
    rng = random.Random(brief.text)
    has_lone_words = brief.own or brief.cues or any(each.marked for each in brief.spoken)
    asking = VOICES[brief.voice] if brief.voice else LONE_WORD_VOICE if has_lone_words else rng.choice(PIPER_VOICES)
    voices: list[Voice] = [PiperVoice(name) if aloud else PaperVoice() for name in (asking, LONE_WORD_VOICE)]
    user, marks_s = _spoken(brief, voices[0])
    fields, words, end_s = dict(brief.fields), user.words(), round(user.end_s, 3)
    if brief.voice or (aloud and not brief.own):
        fields["voice"] = next(speaker for speaker, name in VOICES.items() if name == asking)
    if brief.snr_db is not None:
        fields["snr"] = brief.snr_db
    cues = _speak_cues(user, brief.cues, voices[0], end_s + REPLY_S)
    text = text_of(brief.own.words) if brief.own else brief.text
    prompt = Prompt(suite, brief.task, text, brief.ask and brief.ask.at(marks_s), end_s, fields, cues, brief.snr_db)
    oracle = Oracle(Track(), voices[1], tokens_of(words), agent)
    return Dialogue(brief, prompt, user, _reply(brief, prompt, oracle, material, rng))


def reference_of(brief: Brief, prompt: Prompt, material: Material, user: Sequence[Word]) -> list[Word]:
    """The oracle's words at an ordinary pace, on the prompt's clock. Empty where they cannot be known from this."""
    steps = brief.ask.every_step if brief.ask and not user else ()
    if not brief.has_an_answer or any(s.after or s.with_ or any(c.measure == "pace" for c in s.checks) for s in steps):
        return []
    prompt = replace(prompt, cues=PromptLine.of_prompt(prompt).cues_due(prompt.end_s + REPLY_S))
    return _reply(brief, prompt, Oracle(Track(), PaperVoice(), tokens_of(user)), material, random.Random(0)).words()


def _reply(brief: Brief, prompt: Prompt, oracle: Oracle, material: Material, rng: random.Random) -> Track:
    track, start_s, ask = oracle.track, prompt.end_s + REPLY_S, prompt.ask
    if oracle.flaw == "silent" or not (ask and brief.has_an_answer):
        return track
    is_chatty = oracle.flaw == "chatty" and not (ask.only or is_on_request(ask.every_step[0]))
    if is_chatty:
        start_s = track.at(start_s, oracle.voice.say(rng.choice(material.lists["preambles"]))).end_s + _PAUSE_S
    if is_reactive(ask.timing):
        oracle.react(ask, brief.answers[0], prompt.cues, start_s, material)
        return track
    oracle.answer(with_beat(ask), brief.answers, prompt.end_s, start_s)
    return track.after(_PAUSE_S, oracle.voice.say(rng.choice(material.lists["closings"]))) if is_chatty else track


def _spoken(brief: Brief, voice: Voice) -> tuple[Track, list[float]]:
    """The prompt, and the starts of its marked words. A stated time is kept if the voice is free by then."""
    track, marks_s = Track(), []
    for each in (each for each in brief.spoken if any(map(str.isalnum, each.text))):
        start_s = track.end_s + (each.pause_s or _PAUSE_S) if track.placed else _LEAD_S
        if each.at_s is not None or each.beat_s:
            stated_s = track.placed[-1][0] + (each.beat_s or 0) if each.at_s is None else each.at_s
            start_s = max(stated_s, track.end_s + RUSHED_GAP_S)
        track.at(start_s, voice.say(each.text))
        marks_s += [track.placed[-1][0]] if each.marked else []
    return track, marks_s


def _speak_cues(user: Track, cues: Sequence[Cue], voice: Voice, answer_s: float) -> tuple[Cue, ...]:
    played: list[Cue] = []
    for cue in cues:
        start_s, sound = (
            cue.due_s(answer_s, user.end_s),
            voice.say(cue.text if " " in cue.text else cue.text.rstrip(".")),
        )
        user.at(start_s, replace(sound, text=cue.text))
        played.append(cue.at(start_s, sound.duration_s))
    return tuple(played)
