"""Finding the stretches of speech in one channel.

Level gives sharp edges but takes a cough for a word; the Silero model knows speech but blurs its edges.
A stretch needs both.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

from gametime_align.settings import RATE
from gametime_common.audio import Samples

FRAME = 160
FRAME_S = FRAME / RATE
# Longer than the closure in "eight" or "six", shorter than the gap in a slow count.
PAUSE_FRAMES = 20
# Speech sinks about this far below its loudest vowel before a listener takes it for over.
EDGE_DB = 32
# Below two steps of 16-bit audio nothing can be heard.
SILENT_POWER = (2 / 32768) ** 2
# Silero's own threshold, and the one at which it is worth asking the recognisers.
SURE_SPEECH, MAYBE_SPEECH = 0.5, 0.15

_VAD_FRAME = 512
_SHORTEST_FRAMES, _SYLLABLE_FRAMES = 6, 18
_VAD_SLACK_FRAMES = 25
_HIGH_PASS = signal.butter(4, 70, "highpass", fs=RATE, output="sos")
Levels = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Stretch:
    """Frames of sound between two pauses. One that is not `sure` may go without a word."""

    start: int
    end: int
    sure: bool


@dataclass(frozen=True, slots=True, eq=False)
class Speech:
    samples: Samples
    power: Levels  # Per frame, less the steady noise.
    audible: NDArray[np.bool_]  # Per frame: stands out from the noise.
    voiced: NDArray[np.bool_]  # Per frame: most of its power lies below 2 kHz, as a vowel's does.
    stretches: list[Stretch]
    bursts: list[tuple[int, int]]  # Syllables or more, between even the shortest silences.


def without_offset(samples: Samples) -> Samples:
    """No constant offset and no rumble. Digital silence stays exactly silent."""
    if not len(samples):
        return samples
    filtered = signal.sosfilt(_HIGH_PASS, samples - samples[0]).astype(np.float32)
    filtered[np.abs(filtered) < 1e-6] = 0
    return filtered


def find_speech(samples: Samples) -> Speech:
    samples = np.pad(samples, (0, RATE // 2 + -(len(samples) + RATE // 2) % FRAME))
    bands = _band_power(samples)
    total = bands.sum(axis=1)
    if total.max() < SILENT_POWER:
        return Speech(samples, total, total > SILENT_POWER, total > SILENT_POWER, [], [])
    probability = _speech_probability(samples, total)
    near_speech = ndimage.maximum_filter1d(probability, 2 * _VAD_SLACK_FRAMES + 1) > MAYBE_SPEECH

    noise = _steady_noise(bands, total, near_speech)
    power = np.maximum(bands - 2 * noise, 0).sum(axis=1)
    # Band by band, a soft "s" stands out from a hum, and a soft "m" from a hiss.
    above_noise = np.log(np.maximum(bands / (3 * noise + 1e-16), 1)).mean(axis=1) > 0.06
    audible = above_noise & (power > SILENT_POWER / 30)
    loud = audible & (power > ndimage.maximum_filter1d(power, 101) * 10 ** (-EDGE_DB / 10))

    stretches = []
    for start, end in runs(loud & near_speech, PAUSE_FRAMES):
        # Silero reacts late, so look a little past the end.
        likeliest = probability[start + 3 : end + 8].max()
        if (
            loud[start:end].sum() >= _SHORTEST_FRAMES
            and likeliest > MAYBE_SPEECH
            and power[start:end].max() > SILENT_POWER
        ):
            stretches.append(Stretch(start, end, bool(likeliest > SURE_SPEECH and end - start >= 12)))
    voiced = bands[:, :10].sum(axis=1) > 0.8 * total
    bursts = [
        (start, end)
        for start, end in runs(loud, 5)
        if end - start >= _SYLLABLE_FRAMES and voiced[start:end].sum() >= _SHORTEST_FRAMES
    ]
    return Speech(samples, power, audible, voiced, stretches, bursts)


def runs(mask: NDArray[np.bool_], bridged: int = 1) -> list[tuple[int, int]]:
    """Each run of True as (start, end). Gaps shorter than `bridged` do not end a run."""
    true = np.flatnonzero(mask)
    if not len(true):
        return []
    breaks = np.flatnonzero(np.diff(true) > bridged)
    starts, lasts = true[np.r_[0, breaks + 1]], true[np.r_[breaks, -1]]
    return [(int(start), int(last) + 1) for start, last in zip(starts, lasts, strict=True)]


def _band_power(samples: Samples) -> Levels:
    """Frames by 40 bands of 200 Hz; a frame's bands add up to its mean square."""
    window = signal.windows.hann(2 * FRAME, sym=False).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, FRAME // 2), 2 * FRAME)[::FRAME]
    blocks = [
        np.square(np.abs(fft.rfft(frames[at : at + 4096] * window)[:, 1:])).reshape(-1, 40, 4).sum(axis=2)
        for at in range(0, len(frames), 4096)
    ]
    return np.asarray(np.concatenate(blocks) / (FRAME * np.square(window).sum()), np.float32)


def _steady_noise(bands: Levels, total: Levels, near_speech: NDArray[np.bool_]) -> Levels:
    """The spectrum between utterances. Digital silence says nothing about the noise around the speech."""
    sounding = total > 1e-12
    between = sounding & ~near_speech
    if between.sum() < 30:
        between = total <= np.percentile(total[: np.flatnonzero(sounding)[-1] + 1], 5)
    quiet = between & (total <= 2 * np.percentile(total[between], 25))
    return np.asarray(bands[quiet].mean(axis=0))


def _speech_probability(samples: Samples, total: Levels) -> Levels:
    """Silero, as shipped inside faster-whisper, on audio brought to one level: it misses quiet voices."""
    from faster_whisper.vad import get_vad_model

    nearby = ndimage.maximum_filter1d(ndimage.median_filter(total, 5), 301)
    gain = ndimage.uniform_filter1d(0.15 / np.sqrt(np.maximum(nearby, max(nearby.max() * 1e-3, SILENT_POWER))), 50)
    levelled = np.clip(samples * np.repeat(gain, FRAME), -1, 1).astype(np.float32)
    probability = get_vad_model()(np.pad(levelled, (0, -len(levelled) % _VAD_FRAME))).ravel()
    return np.asarray(probability[np.arange(len(total)) * FRAME // _VAD_FRAME])
