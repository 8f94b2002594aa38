"""The two channels of a recording in progress, on one clock that counts samples."""

import numpy as np

from gametime.recording.settings import Settings
from gametime_common.audio import Samples

# -50 dB from full scale: above a neural codec's noise, below a quiet voice.
SPEECH_RMS = 0.003
# A move on the cue or a shadowed word may be over before the prompt is; a greeting is over long before.
REPLY_FROM_S = -1.0
# Speech this close to the limit may have been cut off by it.
CUT_OFF_WITHIN_S = 2.0
_BLOCK_S = 0.02


class Tape:
    """Audio is written where it will be heard, which may lie ahead of the present.

    `asked_s` is the longest that the prompt may ask the agent to wait or to take.
    """

    def __init__(self, prompt: Samples, rate: int, settings: Settings, asked_s: float = 0) -> None:
        self.rate, self._block = rate, round(_BLOCK_S * rate)
        lead = round(settings.lead_in_s * rate)
        self.limit = lead + len(prompt) + round(max(settings.tail_s, 2 * asked_s) * rate)
        self._patience = round(max(settings.patience_s, asked_s and asked_s + 4) * rate)
        self.user = np.pad(prompt, (lead, self.limit - lead - len(prompt)))
        self.agent = np.zeros(self.limit, np.float32)
        self.written = 0
        self.prompt_end = lead + len(prompt)
        self._reply_from = lead + self._last_sound(prompt) + round(REPLY_FROM_S * rate)
        self._checked = self._spoke_until = 0

    def user_frame(self, start: int, length: int) -> Samples:
        frame = self.user[start : start + length]
        return np.pad(frame, (0, length - len(frame))) if len(frame) < length else frame.copy()

    def play(self, samples: Samples, now: int = 0) -> None:
        """From the later of `now` and the end of what is already queued."""
        start = max(now, self.written)
        room = self.agent[start : start + len(samples)]
        room[:] = samples[: len(room)]
        self.written = start + len(samples) if len(samples) else self.written

    def interrupt(self, now: int) -> int:
        """Drop what has not been played by `now`, and say how many samples that was."""
        dropped = max(self.written - now, 0)
        self.agent[now : self.written] = 0
        self.written -= dropped
        return dropped

    def has_replied(self) -> bool:
        return self._spoke_until > max(self._reply_from, 0)

    def is_over(self, now: int) -> bool:
        """At the limit, or once the agent has replied and then kept quiet. Silence before a reply ends nothing."""
        now = min(now, self.limit)
        if now - self._checked >= self._block:
            if last := self._last_sound(self.agent[self._checked : now]):
                self._spoke_until = self._checked + last
            self._checked = now - (now - self._checked) % self._block
        quiet = now - max(self._spoke_until, self.prompt_end) >= self._patience
        return now == self.limit or (
            self.has_replied() and quiet and not self._last_sound(self.agent[now : self.written])
        )

    def was_cut_off(self, end: int) -> bool:
        return end >= self.limit and self._spoke_until > max(self.limit - CUT_OFF_WITHIN_S * self.rate, self.prompt_end)

    def _last_sound(self, samples: Samples) -> int:
        blocks = samples[: len(samples) // self._block * self._block].reshape(-1, self._block)
        loud = np.flatnonzero(blocks.std(axis=1) > SPEECH_RMS)
        return (int(loud[-1]) + 1) * self._block if len(loud) else 0
