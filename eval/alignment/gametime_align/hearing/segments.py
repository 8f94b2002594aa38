"""Where the speech is in one channel.

Level gives sharp edges but takes a cough for a word; the Silero model knows speech but blurs its edges.
A segment needs both.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage, signal

from gametime_align.frames import EDGE_DB, FRAME, PAUSE_FRAMES, SILENT_POWER, TINY, Levels, Mask, below, runs
from gametime_align.hearing.timeline import Timeline
from gametime_common.files.audio import Samples

# Silero's own threshold, and the one at which it is worth asking the recognisers.
SURE_SPEECH, MAYBE_SPEECH = 0.5, 0.15
# Two syllables have a dip of this depth between them.
DIP_DB = 8
# A frame is voiced if it is this like itself one pitch period later. Noise reaches about 0.2.
MIN_PERIODICITY = 0.3
# A vowel under loud noise keeps about this share of the periodicity that the voice has elsewhere.
DROWNED_SHARE = 0.6
# No consonant stays this near the vowels' level for so many frames.
NOISE_DB, NOISE_FRAMES = 10, 40

# Chosen on generated speech in hiss, hum and codec noise.
_SHORTEST_FRAMES = 6
# Silero blurs an edge by so many frames, and reacts so many late.
_VAD_SLACK_FRAMES, _VAD_LAG_FRAMES = 25, 5
_VAD_FRAME = 512
_BANDS = 40
_BLOCK_FRAMES = 4096
# Lags of 400 to 70 Hz, in a spectrum cut off at 2 kHz.
_PITCH_LAGS = slice(10, 58)


@dataclass(frozen=True, eq=False)
class Speech:
    """The arrays have one value for each frame. `segments` are the frames of sound between two pauses."""

    timeline: Timeline
    power: Levels  # Less the steady noise.
    audible: Mask  # It stands out from the steady noise.
    probability: Levels  # Silero's, that it is speech.
    sustained: Levels  # The same over a syllable's length, which a note of music does not reach.
    strong: Mask  # Nearly as loud as anything near it.
    voice: Mask  # Strong, and it has a pitch.
    vowel: Mask  # Voice that is surely speech.
    dip: Mask  # The softest moment between two syllables.
    noise: Mask  # Loud enough to drown a word.
    floor: Levels  # The steady noise's power. In digital silence there is none.
    segments: list[tuple[int, int]]


def find_speech(timeline: Timeline) -> Speech:
    samples = timeline.samples[: len(timeline.samples) // FRAME * FRAME]
    bands = np.concatenate([_band_power(block) for block in _windows(samples, 2 * FRAME)])
    total = bands.sum(axis=1)
    if not total.any():
        none = total > 0
        return Speech(timeline, total, none, total, total, none, none, none, none, none, total, [])
    probability = _speech_probability(samples, total)
    likeliest = ndimage.maximum_filter1d(probability, 2 * _VAD_SLACK_FRAMES + 1)

    # Noise wavers, so twice its mean is taken off, and a band must reach three times it.
    steady = _steady_noise(bands, total, likeliest > MAYBE_SPEECH)
    power = np.maximum(bands - 2 * steady, 0).sum(axis=1)
    # Band by band, a soft "s" stands out from a hum, and a soft "m" from a hiss.
    audible = (np.log(np.maximum(bands / (3 * steady + TINY), 1)).mean(axis=1) > 0.06) & (power > SILENT_POWER)
    nearby = ndimage.maximum_filter1d(power, 101)
    loud = audible & (power > nearby * below(EDGE_DB))
    segments = [
        (start, stop)
        for start, stop in runs(loud & (likeliest > MAYBE_SPEECH), PAUSE_FRAMES)
        if loud[start:stop].sum() >= _SHORTEST_FRAMES
        and probability[start + _VAD_LAG_FRAMES : stop + _VAD_LAG_FRAMES].max() > MAYBE_SPEECH
    ]

    periodicity = np.concatenate([_periodicity(block) for block in _windows(samples, 4 * FRAME)])
    voiced = periodicity > MIN_PERIODICITY
    sustained = ndimage.uniform_filter1d(probability, _VAD_SLACK_FRAMES)
    strong = audible & (power > nearby * below(2 * DIP_DB))
    voice = voiced & strong
    vowel = voice & (ndimage.maximum_filter1d(sustained, 2 * _VAD_SLACK_FRAMES + 1) > SURE_SPEECH)
    dip, noise = np.zeros_like(loud), np.zeros_like(loud)
    level_db = 10 * np.log10(ndimage.uniform_filter1d(power, 3).clip(power.max() * 1e-5 + TINY))
    dip[signal.find_peaks(-level_db, prominence=DIP_DB)[0]] = True
    if vowel.any():
        clear = voiced & (periodicity > DROWNED_SHARE * np.median(periodicity[vowel]))
        drowning = ~ndimage.binary_opening(clear, np.ones(3, bool)) & (
            power > np.median(power[vowel]) * below(NOISE_DB)
        )
        noise = ndimage.binary_opening(drowning, np.ones(NOISE_FRAMES, bool))
    floor = steady.sum() * (total > 0)
    return Speech(timeline, power, audible, probability, sustained, strong, voice, vowel, dip, noise, floor, segments)


def _windows(samples: Samples, width: int) -> list[Samples]:
    """One around each frame, in blocks that bound the memory."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (width - FRAME) // 2), width)[::FRAME]
    return np.split(frames, range(_BLOCK_FRAMES, len(frames), _BLOCK_FRAMES))


def _band_power(windows: Samples) -> Levels:
    """Frames by bands; a frame's bands add up to its mean square."""
    taper = signal.windows.hann(windows.shape[1], sym=False).astype(np.float32)
    power = np.square(np.abs(fft.rfft(windows * taper)[:, 1:])) / (FRAME * np.square(taper).sum())
    return np.asarray(power.reshape(len(windows), _BANDS, -1).sum(axis=2), np.float32)


def _periodicity(windows: Samples) -> Levels:
    """The autocorrelation's peak. It is of magnitudes, so that a rumble or one formant does not pass for pitch."""
    taper = signal.windows.hann(windows.shape[1], sym=False).astype(np.float32)
    magnitudes = np.abs(fft.rfft(windows * taper, 1024)[:, :129])
    lags = fft.irfft(magnitudes)
    return np.asarray(lags[:, _PITCH_LAGS].max(axis=1) / (lags[:, 0] + TINY))


def _steady_noise(bands: Levels, total: Levels, near_speech: Mask) -> Levels:
    """The spectrum between utterances or, with under 0.3 s of that, of the softest frames. Silence is left out."""
    sounding = ndimage.binary_erosion(total > 0, iterations=2) if (total > 0).sum() > 30 else total > 0
    softest = np.percentile(total[sounding], 5) if sounding.any() else 0
    between = sounding & ~near_speech & (total <= 10 * softest)
    if between.sum() < 30:
        between = total <= softest
        between &= sounding | ~sounding.any()
    # What is far above the lower quartile is a cough or a click.
    return np.asarray(bands[between & (total <= 2 * np.percentile(total[between], 25))].mean(axis=0))


def _speech_probability(samples: Samples, total: Levels) -> Levels:
    """Silero misses quiet voices, so it hears each 3 s at one level: raised by 30 dB at most, with clicks ignored."""
    from faster_whisper.vad import get_vad_model

    nearby = ndimage.maximum_filter1d(ndimage.median_filter(total, 5), 301)
    level = np.sqrt(np.maximum(nearby, max(nearby.max() * below(30), SILENT_POWER)))
    levelled = np.clip(samples * np.repeat(ndimage.uniform_filter1d(0.15 / level, 50), FRAME), -1, 1).astype(np.float32)
    probability = get_vad_model()(np.pad(levelled, (0, -len(levelled) % _VAD_FRAME))).ravel()
    return np.asarray(probability[np.arange(len(total)) * FRAME // _VAD_FRAME])
