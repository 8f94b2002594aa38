"""The two channels of a recording in progress, on one clock that counts samples."""

import numpy as np

from gametime.recording.settings import Settings
from gametime.recording.user_channel import Script, UserChannel
from gametime_common.files.audio import Samples

# -50 dB from full scale: above a neural codec's noise, below a quiet voice.
SPEECH_RMS = 0.003
# A move on the cue or a shadowed word may be over before the prompt is; a greeting is over long before.
REPLY_FROM_S = -1.0
# Speech this close to the limit may have been cut off by it.
CUT_OFF_WITHIN_S = 2.0
# Speech that began over the prompt is the answer from this long after it.
GREETING_ENDS_S = 2.0
# A shorter silence lies inside a phrase, and a shorter sound is no word.
_PAUSE_S, _CLICK_S = 0.25, 0.1
_BLOCK_S = 0.02


class Tape:
    """Audio is written where it will be heard, which may lie ahead of the present.

    `asked_s` is the longest that the prompt may ask the agent to wait or to take.
    """

    def __init__(self, script: Script, settings: Settings, asked_s: float = 0) -> None:
        self.rate = rate = script.rate
        self._block = round(_BLOCK_S * rate)
        self.user = UserChannel(script, settings.lead_in_s, max(settings.tail_s, 2 * asked_s))
        self.limit = len(self.user.clean)
        self._patience = round(max(settings.patience_s, asked_s and asked_s + 4) * rate)
        self.agent = np.zeros(self.limit, np.float32)
        self.written = 0
        self.prompt_end = self.user.end
        self._last_word = self.prompt_end - len(script.prompt) + self._last_sound(script.prompt)
        self._reply_from = self._last_word + round(REPLY_FROM_S * rate)
        self._checked = self._spoke_until = self._sound_from = 0
        # When the agent began its answer.
        self.answer_s: float | None = None

    def user_frame(self, start: int, length: int) -> Samples:
        return self.user.frame(start, length, self.answer_s)

    @property
    def awaits_a_cue(self) -> bool:
        return self.answer_s is not None and bool(self.user.waiting)

    def play(self, samples: Samples, now: int = 0) -> None:
        """From the later of `now` and the end of what is already queued."""
        start = max(now, self.written)
        self.write(start, samples)
        self.written = start + len(samples) if len(samples) else self.written

    def write(self, start: int, samples: Samples) -> None:
        room = self.agent[start : start + len(samples)]
        room[:] = samples[: len(room)]

    def interrupt(self, now: int) -> None:
        """Drop what has not been played by `now`."""
        self.agent[now:], self.written = 0, min(self.written, now)

    def has_replied(self) -> bool:
        return self._spoke_until > max(self._reply_from, 0)

    def is_over(self, now: int) -> bool:
        """At the limit, or once the agent has replied and then kept quiet. Silence before a reply ends nothing."""
        now = min(now, self.limit)
        if now - self._checked >= self._block:
            for block in self._loud_blocks(self.agent[self._checked : now]):
                self._hear(self._checked + block * self._block)
            self._checked = now - (now - self._checked) % self._block
        quiet = now - max(self._spoke_until, self.user.end) >= self._patience and not self.awaits_a_cue
        return now == self.limit or (
            self.has_replied() and quiet and not self._last_sound(self.agent[now : self.written])
        )

    def was_cut_off(self, end: int) -> bool:
        return end >= self.limit and self._spoke_until > max(self.limit - CUT_OFF_WITHIN_S * self.rate, self.prompt_end)

    def _hear(self, start: int) -> None:
        """A loud block of the agent's. What it began before the prompt ended is a greeting, unless it goes on."""
        if start - self._spoke_until >= _PAUSE_S * self.rate or not self._spoke_until:
            block = self.agent[start : start + self._block]
            self._sound_from = start + int(np.argmax(np.abs(block - np.median(block)) > SPEECH_RMS))
        self._spoke_until = start + self._block
        if self.answer_s is None:
            greeting = self._sound_from < self._last_word
            begin = self._last_word + round(GREETING_ENDS_S * self.rate) if greeting else self._sound_from
            self.answer_s = begin / self.rate if self._spoke_until - begin >= _CLICK_S * self.rate else None

    def _loud_blocks(self, samples: Samples) -> list[int]:
        blocks = samples[: len(samples) // self._block * self._block].reshape(-1, self._block)
        return list(np.flatnonzero(blocks.std(axis=1) > SPEECH_RMS).tolist())

    def _last_sound(self, samples: Samples) -> int:
        return (loud[-1] + 1) * self._block if (loud := self._loud_blocks(samples)) else 0
