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

# Keeps a division by silence finite.
TINY = 1e-20

# The numbers below were chosen on generated speech in hiss, hum and codec noise; none has a source beyond that.
# The shortest sound that may be speech, that surely is, and that is a syllable; and the silence between two.
_SHORTEST_FRAMES, _SURE_FRAMES, _SYLLABLE_FRAMES, _BURST_GAP_FRAMES = 6, 12, 18, 5
# A frame is held against the loudest within half a second on either side.
_PEAK_WINDOW_FRAMES = 101
# Bands of 200 Hz. A vowel has this share of its power in those below 2 kHz.
_BANDS, _VOICED_BANDS, _VOICED_SHARE = 40, 10, 0.8
_BLOCK_FRAMES = 4096
# Noise wavers: this many times its mean is taken off, and a band stands out above the second multiple of it.
_NOISE_SUBTRACTED, _NOISE_EXCEEDED = 2, 3
# A frame is audible above this mean logarithm of its bands' excess, and this power.
_AUDIBLE_EXCESS, _AUDIBLE_POWER = 0.06, SILENT_POWER / 30
# What is left of digital silence: in a sample, a frame's power and a band's.
_ZERO_SAMPLE, _ZERO_POWER, _ZERO_BAND = 1e-6, 1e-12, 1e-16
# The noise is measured between utterances or, with fewer frames than this there, in the softest percent of all.
_MIN_NOISE_FRAMES, _SOFTEST_PERCENT = 30, 5
# Of those frames, the ones within this multiple of their lower quartile hold no cough or click.
_STEADY_MULTIPLE, _QUARTILE, _UNSTEADY_MULTIPLE = 2, 25, 10
# Silero's window in samples, how far it blurs an edge, and how late it reacts to a start and to an end.
_VAD_FRAME, _VAD_SLACK_FRAMES, _VAD_START_LAG_FRAMES, _VAD_END_LAG_FRAMES = 512, 25, 3, 8
# Silero hears each 3 s at this level, raised by 30 dB at most, with clicks ignored and the gain changing slowly.
_VAD_RMS, _VAD_LEVEL_FRAMES, _VAD_SOFTEST, _CLICK_FRAMES, _GAIN_FRAMES = 0.15, 301, 1e-3, 5, 50
_RUMBLE_HZ, _RUMBLE_ORDER = 70, 4
_HIGH_PASS = signal.butter(_RUMBLE_ORDER, _RUMBLE_HZ, "highpass", fs=RATE, output="sos")
# Silence after the end, so that the last word has an edge.
_TAIL_SAMPLES = RATE // 2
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
    probability: Levels  # Per frame: Silero's, that it is speech.
    floor: float  # The power of the noise between utterances.
    stretches: list[Stretch]
    bursts: list[tuple[int, int]]  # Syllables or more, between even the shortest silences.
    start_s: float = 0  # Where in the recording these samples begin.

    def time_s(self, frame: int) -> float:
        return round(self.start_s + frame * FRAME_S, 3)


def below(decibels: float) -> float:
    """As a share of power."""
    return float(10 ** (-decibels / 10))


def without_offset(samples: Samples) -> Samples:
    """No constant offset and no rumble. Digital silence stays exactly silent."""
    if not len(samples):
        return samples
    filtered = signal.sosfilt(_HIGH_PASS, samples - samples[0]).astype(np.float32)
    filtered[np.abs(filtered) < _ZERO_SAMPLE] = 0
    return filtered


def find_speech(samples: Samples) -> Speech:
    samples = np.pad(samples, (0, _TAIL_SAMPLES + -(len(samples) + _TAIL_SAMPLES) % FRAME))
    bands = _band_power(samples)
    total = bands.sum(axis=1)
    if total.max() < SILENT_POWER:
        return Speech(samples, total, total > SILENT_POWER, total > SILENT_POWER, total, 0, [], [])
    probability = _speech_probability(samples, total)
    near_speech = ndimage.maximum_filter1d(probability, 2 * _VAD_SLACK_FRAMES + 1) > MAYBE_SPEECH

    noise = _steady_noise(bands, total, near_speech)
    power = np.maximum(bands - _NOISE_SUBTRACTED * noise, 0).sum(axis=1)
    # Band by band, a soft "s" stands out from a hum, and a soft "m" from a hiss.
    above_noise = np.log(np.maximum(bands / (_NOISE_EXCEEDED * noise + _ZERO_BAND), 1)).mean(axis=1) > _AUDIBLE_EXCESS
    audible = above_noise & (power > _AUDIBLE_POWER)
    loud = audible & (power > ndimage.maximum_filter1d(power, _PEAK_WINDOW_FRAMES) * below(EDGE_DB))

    stretches = []
    for start, end in runs(loud & near_speech, PAUSE_FRAMES):
        likeliest = probability[start + _VAD_START_LAG_FRAMES : end + _VAD_END_LAG_FRAMES].max()
        if (
            loud[start:end].sum() >= _SHORTEST_FRAMES
            and likeliest > MAYBE_SPEECH
            and power[start:end].max() > SILENT_POWER
        ):
            stretches.append(Stretch(start, end, bool(likeliest > SURE_SPEECH and end - start >= _SURE_FRAMES)))
    voiced = bands[:, :_VOICED_BANDS].sum(axis=1) > _VOICED_SHARE * total
    bursts = [
        (start, end)
        for start, end in runs(loud, _BURST_GAP_FRAMES)
        if end - start >= _SYLLABLE_FRAMES and voiced[start:end].sum() >= _SHORTEST_FRAMES
    ]
    return Speech(samples, power, audible, voiced, probability, float(noise.sum()), stretches, bursts)


def runs(mask: NDArray[np.bool_], bridged: int = 1) -> list[tuple[int, int]]:
    """Each run of True as (start, end). Gaps shorter than `bridged` do not end a run."""
    true = np.flatnonzero(mask)
    if not len(true):
        return []
    breaks = np.flatnonzero(np.diff(true) > bridged)
    starts, lasts = true[np.r_[0, breaks + 1]], true[np.r_[breaks, -1]]
    return [(int(start), int(last) + 1) for start, last in zip(starts, lasts, strict=True)]


def _band_power(samples: Samples) -> Levels:
    """Frames by bands; a frame's bands add up to its mean square."""
    window = signal.windows.hann(2 * FRAME, sym=False).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, FRAME // 2), 2 * FRAME)[::FRAME]
    blocks = [
        np.square(np.abs(fft.rfft(frames[at : at + _BLOCK_FRAMES] * window)[:, 1:]))
        .reshape(-1, _BANDS, FRAME // _BANDS)
        .sum(axis=2)
        for at in range(0, len(frames), _BLOCK_FRAMES)
    ]
    return np.asarray(np.concatenate(blocks) / (FRAME * np.square(window).sum()), np.float32)


def _steady_noise(bands: Levels, total: Levels, near_speech: NDArray[np.bool_]) -> Levels:
    """The spectrum between utterances. Digital silence says nothing about the noise around the speech."""
    sounding = total > _ZERO_POWER
    # Silero takes a drawn-out "s" for no speech. What is far above the softest sounds is no steady noise.
    between = sounding & ~near_speech & (total <= _UNSTEADY_MULTIPLE * np.percentile(total[sounding], _SOFTEST_PERCENT))
    if between.sum() < _MIN_NOISE_FRAMES:
        recorded = np.arange(len(total)) <= np.flatnonzero(sounding)[-1]
        between = recorded & (total <= np.percentile(total[recorded], _SOFTEST_PERCENT))
    quiet = between & (total <= _STEADY_MULTIPLE * np.percentile(total[between], _QUARTILE))
    return np.asarray(bands[quiet].mean(axis=0))


def _speech_probability(samples: Samples, total: Levels) -> Levels:
    """Silero, as shipped inside faster-whisper, on audio brought to one level: it misses quiet voices."""
    from faster_whisper.vad import get_vad_model

    nearby = ndimage.maximum_filter1d(ndimage.median_filter(total, _CLICK_FRAMES), _VAD_LEVEL_FRAMES)
    level = np.sqrt(np.maximum(nearby, max(nearby.max() * _VAD_SOFTEST, SILENT_POWER)))
    gain = ndimage.uniform_filter1d(_VAD_RMS / level, _GAIN_FRAMES)
    levelled = np.clip(samples * np.repeat(gain, FRAME), -1, 1).astype(np.float32)
    probability = get_vad_model()(np.pad(levelled, (0, -len(levelled) % _VAD_FRAME))).ravel()
    return np.asarray(probability[np.arange(len(total)) * FRAME // _VAD_FRAME])
