"""The user's side of a take: the prompt, each cue when it falls due, and the noise that the model hears over them."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gametime_common.asks import Cue
from gametime_common.errors import InputError
from gametime_common.files.audio import Samples, read_mono
from gametime_common.files.sidecars import read_sidecar, sidecar_path

# Cut out with a cue, on each side, for a soft first or last sound.
CUE_MARGIN_S = 0.1
# The prompt's level is that of its 20 ms blocks within 30 dB of the loudest.
_BLOCK_S, _ACTIVE_SHARE = 0.02, 1e-3


@dataclass(frozen=True, eq=False)
class Script:
    """`clips` has the sound of each cue. `seed` makes the noise the same for every model."""

    prompt: Samples
    rate: int
    cues: tuple[Cue, ...] = ()
    clips: tuple[Samples, ...] = ()
    snr_db: float | None = None
    seed: int = 0


def read_script(audio: Path, rate: int) -> Script:
    """A suite's file has its cues after the prompt, as for an agent that answers at once. They are cut out of it."""
    samples, known = read_mono(audio, rate), read_sidecar(audio).prompt
    if known is None:
        return Script(samples, rate)
    spans = [
        slice(round(((cue.start_s or 0) - CUE_MARGIN_S) * rate), round(((cue.end_s or 0) + CUE_MARGIN_S) * rate))
        for cue in known.cues
    ]
    if not all(0 < span.start < span.stop <= len(samples) + 1 for span in spans):
        raise InputError(f"{sidecar_path(audio)}: a cue lies outside the audio. Delete both, and run `gametime suite`.")
    end = min(round((known.end_s + 2 * CUE_MARGIN_S) * rate), spans[0].start) if spans else None
    clips = tuple(samples[span] for span in spans)
    return Script(samples[:end], rate, known.cues, clips, known.snr_db, zlib.crc32(audio.name.encode(errors="replace")))


class UserChannel:
    """`clean` is what the take keeps. `played` are the cues so far, at the times at which they fell."""

    def __init__(self, script: Script, lead_s: float, tail_s: float) -> None:
        self._script, self.rate, self.played = script, script.rate, list[Cue]()
        lead = round(lead_s * script.rate)
        for_cues = sum(round(cue.delay_s * self.rate) for cue in script.cues) + sum(map(len, script.clips))
        self.clean = np.pad(script.prompt, (lead, for_cues + round(tail_s * self.rate)))
        # Where the user's sound ends, so far.
        self.end = lead + len(script.prompt)
        self._noise = None if script.snr_db is None else _noise(script, script.snr_db, len(self.clean))

    @property
    def waiting(self) -> tuple[Cue, ...]:
        return tuple(replace(cue, start_s=None, end_s=None) for cue in self._script.cues[len(self.played) :])

    def frame(self, start: int, length: int, answer_s: float | None = None) -> Samples:
        """`answer_s` is when the agent began its answer. A cue whose time has already been sent comes at once."""
        while answer_s is not None and self.waiting:
            due_s = self.waiting[0].due_s(answer_s, self.played[-1].end_s or 0 if self.played else 0)
            if (due_s - CUE_MARGIN_S) * self.rate >= start + length or not self._play(
                max(due_s, start / self.rate + CUE_MARGIN_S)
            ):
                break
        frame = self.clean[start : start + length]
        frame = frame if self._noise is None else np.clip(frame + self._noise[start : start + length], -1, 1)
        return np.pad(frame, (0, length - len(frame)))

    def follow(self, other: "UserChannel") -> None:
        """Play the cues when the same script, at another rate, has played them."""
        for cue in other.played[len(self.played) :]:
            self._play(cue.start_s or 0)

    def _play(self, start_s: float) -> bool:
        """False if the take ends too soon for it."""
        cue, clip = self._script.cues[len(self.played)], self._script.clips[len(self.played)]
        first = round((start_s - CUE_MARGIN_S) * self.rate)
        if first + len(clip) > len(self.clean):
            return False
        self.clean[first : first + len(clip)] += clip
        self.played.append(cue.at(start_s, (cue.end_s or 0) - (cue.start_s or 0)))
        self.end = first + len(clip)
        return True


def _noise(script: Script, snr_db: float, length: int) -> Samples:
    """Pink, from 100 Hz to 8 kHz, so that a model's sample rate hardly changes it."""
    block = round(_BLOCK_S * script.rate)
    powers = np.square(script.prompt[: len(script.prompt) // block * block]).reshape(-1, block).mean(axis=1)
    level = np.sqrt(powers[powers >= powers.max(initial=0) * _ACTIVE_SHARE].mean())
    hertz = np.fft.rfftfreq(length, 1 / script.rate)
    spectrum = np.fft.rfft(np.random.default_rng(script.seed).standard_normal(length))
    pink = np.fft.irfft(spectrum * ((hertz >= 100) & (hertz <= 8000)) / np.sqrt(hertz.clip(1)), length)
    return np.asarray(pink * level / pink.std() / 10 ** (snr_db / 20), np.float32)
