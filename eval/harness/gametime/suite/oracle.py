"""A scripted agent that knows the future. It follows the limits of each step, or breaks them in one way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import inf

from gametime.suite.briefs import ORDINARY_GAP_S
from gametime.suite.material import Material
from gametime.suite.voices import Sound, Track, Voice
from gametime_common.asks import Ask, Content, Cue, Step, Timing
from gametime_judge.content.recall import has_the_form
from gametime_judge.content.reply import needs_meaning
from gametime_judge.english.pronunciation import in_words, listed_words
from gametime_judge.english.tokens import Token, tokens_of
from gametime_judge.english.vocabulary import is_content_word, lemmas_by_part
from gametime_judge.families import limits_of
from gametime_judge.measures import words_a_second
from gametime_judge.prompts import anchor_s, words_of_cue
from gametime_judge.read.cues import orders_among

REPLY_S, RUSHED_GAP_S = 0.5, 0.12
# A late agent is so late: to begin, on a cue, and after an order in mid-answer.
_LATE_S, _OFF_THE_CUE_S, _LATE_TO_REACT_S = 7.0, {"late": 2.5, "hurried": -2.0}, 6.0
_BRISK, _FASTEST, _PAST_A_SILENCE_S = 1.3, 2.5, 0.2
# In a reactive task, the beat with which it begins, and a slow one.
_BEAT_S, _SLOW_BEAT_S = 0.85, 1.1
# It ends a task that has no end after so many items.
_ENOUGH = 6


def right_answer(content: Content, material: Material) -> tuple[str, ...]:
    """The utterances of a right answer; none where only an LLM could write one."""
    if needs_meaning(content):
        return ()
    if content.kind == "recall":
        familiar = chain(*material.initials.values(), *material.rhymes.values(), material.lists["words"])
        fitting = (word for word in chain(familiar, listed_words()) if has_the_form(content, word.lower()))
        nouns = (word for word in fitting if word in lemmas_by_part(word).get("NOUN", ()) and is_content_word(word))
        things = tuple(dict.fromkeys(islice(nouns, 3 * (content.count or 0))))[: content.count]
        return things if len(things) == content.count else ()
    if content.kind == "compose":
        return (f"We talked about {' and '.join(content.items)} all afternoon.",)
    if content.kind == "sentence" and " " not in content.items[0]:
        return (" ".join(content.items),)
    return content.items[:1] if content.kind == "move" else tuple(map(in_words, content.items))


@dataclass(frozen=True)
class Oracle:
    """It speaks onto `track`, and has heard the `user`. Without a `flaw`, it is perfect."""

    track: Track
    voice: Voice
    user: Sequence[Token]
    flaw: str = ""

    def answer(self, ask: Ask, answers: Sequence[Sequence[str]], from_s: float, start_s: float) -> None:
        """The first step counts from `from_s`. If it has no wait, it begins at `start_s`."""
        for step, texts in zip(ask.every_step, answers, strict=True):
            if (moment_s := anchor_s(step, self.user)) is not None:
                from_s, start_s = moment_s, moment_s + REPLY_S
            if (wait_s := _aim(step, "wait", "silence", usual=REPLY_S)) is not None and self.flaw != "hurried":
                start_s = from_s + wait_s + (_PAST_A_SILENCE_S if step.timing else 0)
            if step.timing and step.timing.kind == "cue":
                start_s = step.timing.marks_s[-1] + _OFF_THE_CUE_S.get(self.flaw, 0)
            elif self.flaw == "late":
                start_s += _LATE_S + 2 * ((step.timing and step.timing.seconds) or 0)
            if step.timing and step.timing.kind == "shadow" and self.flaw != "late":
                for mark_s, text in zip(step.timing.marks_s, _in_parts(texts, 1), strict=False):
                    self.track.at(mark_s + REPLY_S, self.voice.say(text))
            else:
                for sound, gap_s in self._timed(step, texts):
                    start_s = self.track.at(start_s, sound).end_s + gap_s
            from_s, start_s = self.track.end_s, self.track.end_s + ORDINARY_GAP_S

    def _timed(self, step: Step, texts: Sequence[str]) -> list[tuple[Sound, float]]:
        """Each utterance, with the gap that follows it."""
        if self.flaw == "hurried":
            return [(self.voice.say(text, 1.2), RUSHED_GAP_S) for text in texts]
        gap_s, beat_s = _aim(step, "gap", "spacing", usual=ORDINARY_GAP_S), _aim(step, "beat", usual=_BEAT_S)
        texts = _in_parts(texts, 1) if gap_s is not None or beat_s is not None else texts
        usual_s = sum(self.voice.say(text).duration_s + ORDINARY_GAP_S for text in texts) - ORDINARY_GAP_S
        length_s = _aim(step, "duration", "finish", usual=usual_s)
        if pace := _aim(step, "pace", usual=1):
            length_s = len(" ".join(texts).split()) / (pace * words_a_second(self.user))
        if beat_s is not None:
            sounds = [self._within([text], max(beat_s - RUSHED_GAP_S, 0.1))[0] for text in texts]
            gaps_s = [max(beat_s - sound.duration_s, 0.02) for sound in sounds]
        elif gap_s is not None or length_s is None:
            sounds, gaps_s = list(map(self.voice.say, texts)), [ORDINARY_GAP_S if gap_s is None else gap_s] * len(texts)
        else:
            # With only one gap, a long time would be filled by one pause.
            texts = _in_parts(texts, 1 if pace or len(texts[0].split()) < 5 else 2) if length_s > usual_s else texts
            sounds = self._within(texts, length_s, pace if pace and pace < 1 else 1)
            spare_s = length_s - sum(sound.duration_s for sound in sounds)
            gaps_s = [max(spare_s / max(len(sounds) - 1, 1), RUSHED_GAP_S)] * len(sounds)
        if self.flaw == "off-beat":
            gaps_s = [RUSHED_GAP_S if k % 2 else 2 * each_s + 1 for k, each_s in enumerate(gaps_s)]
        return list(zip(sounds, gaps_s, strict=True))

    def _within(self, texts: Sequence[str], length_s: float, pace: float = 1) -> list[Sound]:
        """As slowly as will fit. A voice speeds up by less than it is told to, and pauses between sentences."""
        while True:
            sounds = [self.voice.say(re.sub(r"[.,?!] ", " ", text) if pace > 1 else text, pace) for text in texts]
            excess = sum(sound.duration_s for sound in sounds) / max(length_s - (len(texts) - 1) * RUSHED_GAP_S, 0.1)
            if excess <= 1 or pace >= _FASTEST:
                return sounds
            pace = min(round(pace * excess + 0.05, 1), _FASTEST)

    def react(self, ask: Ask, texts: Sequence[str], cues: Sequence[Cue], start_s: float, material: Material) -> None:
        """A `deaf` agent never reacts, a `late` one does in the end, and a `startled` one falls silent at any sound."""
        timing, texts, late_s = ask.timing, _in_parts(texts, 1), _LATE_TO_REACT_S if self.flaw == "late" else 0
        assert timing and ask.content
        orders = orders_among([tokens_of(words_of_cue(cue)) for cue in cues], timing.kind)
        cue_s = inf if self.flaw == "deaf" or timing.kind == "hold" else orders[0][-1].end_s + late_s
        beat_s = _aim(ask.every_step[0], "beat", usual=_BEAT_S) or _BEAT_S
        beat_s, gap_s = max(beat_s, _SLOW_BEAT_S) if timing.change == "faster" else beat_s, timing.first_gap_s
        until_s = (cues[0].start_s or 0) if self.flaw == "startled" else cue_s
        said = self._recite(texts, start_s, beat_s, gap_s, until_s)
        if self.flaw == "startled" or cue_s == inf or timing.kind == "stop":
            return
        rest, at_s = texts[said:], max(self.track.end_s, cue_s) + REPLY_S
        if timing.kind == "resume":
            at_s = max((cues[-1].end_s or 0) + late_s, self.track.end_s) + REPLY_S
        elif timing.kind == "new_tempo":
            gap_s = timing.seconds or (RUSHED_GAP_S if timing.change == "faster" else 2 * (gap_s or 0.35) + REPLY_S)
            at_s = max(self.track.end_s + gap_s, cue_s)
        else:
            rest = _new_task(timing, ask.content, texts[:said], material)
        self._recite(rest, at_s, beat_s, gap_s, pace=_BRISK if timing.change == "faster" else 1)

    def _recite(
        self,
        texts: Sequence[str],
        at_s: float,
        beat_s: float,
        gap_s: float | None,
        until_s: float = inf,
        pace: float = 1,
    ) -> int:
        """On a beat, unless there is a gap to keep. Returns how many were begun in time."""
        for count, text in enumerate(texts):
            sound = self.voice.say(text, pace)
            if at_s >= until_s or at_s + sound.duration_s > until_s + REPLY_S:
                return count
            at_s = self.track.at(at_s, sound).end_s + (gap_s or max(beat_s - sound.duration_s, RUSHED_GAP_S))
        return len(texts)


def _aim(step: Step, *measures: str, usual: float) -> float | None:
    """A value that is safely inside the step's limits on these measures; None if it has none."""
    asked = [limit for limit in limits_of(step) if limit.measure in measures and limit.is_asked]
    low, high, about = ({each.bound: each.value for each in asked}.get(bound) for bound in ("min", "max", "about"))
    if low is not None and high is not None:
        return (low + high) / 2
    if low is not None:
        return max(usual, 1.1 * low)
    return about if high is None else min(usual, high - 0.1 * abs(high))


def _in_parts(texts: Sequence[str], size: int) -> Sequence[str]:
    """One utterance as several of so many words."""
    words = texts[0].split()
    return texts if texts[1:] else [" ".join(words[at : at + size]) for at in range(0, len(words), size)]


def _new_task(timing: Timing, old: Content, said: Sequence[str], material: Material) -> Sequence[str]:
    if timing.change:
        items = [item.upper() for item in old.items]
        end = items.index(last) if timing.then and (last := timing.then.items[-1].upper()) in items else 0
        return said[end:-1][::-1]
    return right_answer(timing.then, material)[: _ENOUGH if timing.least_only else None] if timing.then else ()
