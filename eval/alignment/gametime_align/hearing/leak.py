"""Removing one channel's sound from the other.

A leak is a soft, filtered copy of all that the other side says. An agent that shadows the user says the same
words with another waveform, which no filter predicts, so it is left alone.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

from gametime_align.frames import TINY
from gametime_align.settings import RATE
from gametime_common.files.audio import Samples

# Loudspeaker to microphone, with a sound card's buffers. A later copy is taken for a reply.
MAX_DELAY_S = 0.35
# A copy that is within 6 dB of its source is somebody speaking.
MAX_LEAK_GAIN = 0.5
# How far the delay's correlation must stand out, in standard deviations; chance reaches about 5.
MIN_PEAK = 10
# What is left after subtraction is the channel's own sound if it peaks above the first share of the leak's
# power, and for as long as it stays above the second.
OWN_SOUND_SHARES = (1.0, 0.1)

_WINDOW, _HOP = 512, 256
_TAPS = range(-1, 14)  # 220 ms of echoes after the direct sound.
_FIT_FRAMES = 1500
# The numbers below were chosen on simulated rooms.
# The other side speaks where it is within 40 dB of its peak.
_SPEAKING = 1e-4
# A leak is real if subtracting it leaves less than this share of the power, in at least the second share of frames.
_LEFT_SHARE, _MIN_EXPLAINED = 0.7, 0.2
# What remains of a leak is smeared over so many frames, and dies away as this one-pole filter does.
_SMEAR_FRAMES, _RINGING = 5, ([0.15], [1, -0.85])
# Percentiles of power: the noise floor, and the frames that hold nothing but noise.
_FLOOR_PERCENT, _NOISE_PERCENT = 10, 15
# As multiples of the floor: what own sound must clear, and the softest leak that is worth replacing.
_OWN_ABOVE_FLOOR, _LEAK_ABOVE_FLOOR = 2, 0.25
_OWN_MARGIN_FRAMES = 2
# The cross-spectrum is flattened in so many bands. Neither that nor the levelling raises what is nearly empty.
_FLATTENED_BANDS, _EMPTY_BAND, _EMPTY_POWER = 500, 1e-3, 1e-7
# Least squares: its rounds, the share of a frame's power and the percentile that bound its weight, and the ridge.
_ROUNDS, _WEIGHT_SHARE, _WEIGHT_PERCENT, _RIDGE, _NONZERO = 3, 0.05, 30, 1e-4, 1e-12
_STFT = signal.ShortTimeFFT(signal.windows.hann(_WINDOW, sym=False), _HOP, RATE)
Spectrum = NDArray[np.complex64]


def without_leak(channel: Samples, other: Samples) -> Samples:
    """`channel` less what leaked from `other`; the very same array if nothing did."""
    delay = _delay(channel, other)
    if delay is None:
        return channel
    heard, source = _spectrum(channel), _spectrum(np.pad(other, (delay, 0))[: len(other)])
    source_power = _power(source)
    speaking = np.flatnonzero(source_power > source_power.max() * _SPEAKING)
    leak = _predict(heard, source, speaking[:: len(speaking) // _FIT_FRAMES + 1])
    rest = heard - leak
    leak_power, rest_power = _power(leak), _power(rest)
    explained = np.mean(rest_power[speaking] < _LEFT_SHARE * _power(heard)[speaking])
    if leak_power.sum() > MAX_LEAK_GAIN**2 * source_power.sum() or explained < _MIN_EXPLAINED:
        return channel

    # Codecs and long echoes leave a whisper of the leak, and Whisper would transcribe it.
    ringing = np.maximum(ndimage.maximum_filter1d(leak_power, _SMEAR_FRAMES), signal.lfilter(*_RINGING, leak_power))
    floor = np.percentile(rest_power, _FLOOR_PERCENT)
    surely, maybe = (rest_power - _OWN_ABOVE_FLOOR * floor > share * ringing for share in OWN_SOUND_SHARES)
    own = ndimage.binary_propagation(ndimage.binary_opening(surely), mask=maybe)
    leaked = np.flatnonzero(
        ~ndimage.binary_dilation(own, iterations=_OWN_MARGIN_FRAMES) & (ringing > floor * _LEAK_ABOVE_FLOOR)
    )
    # The room's own noise takes its place: a hole, or the whisper turned down, would pass for an event.
    noise = np.flatnonzero(rest_power <= np.percentile(rest_power, _NOISE_PERCENT))
    rest[:, leaked] = rest[:, np.resize(noise, len(leaked))]
    return np.asarray(_STFT.istft(rest, k1=len(channel)), np.float32)


def _delay(channel: Samples, other: Samples) -> int | None:
    """Samples by which a copy of `other` lags in `channel`, from phase alone: loud double talk cannot hide it."""
    longest = int(MAX_DELAY_S * RATE)
    if len(channel) < 2 * longest or not channel.any() or not other.any():
        return None
    size = fft.next_fast_len(len(channel) + longest, real=True)
    cross = fft.rfft(_levelled(channel), size) * np.conj(fft.rfft(_levelled(other), size))
    magnitude = ndimage.uniform_filter1d(np.abs(cross), size // _FLATTENED_BANDS)
    correlation = np.abs(fft.irfft(cross / (magnitude + _EMPTY_BAND * magnitude.mean() + TINY), size)[:longest])
    peak = int(correlation.argmax())
    return peak if correlation[peak] > MIN_PEAK * np.sqrt(np.mean(correlation**2)) else None


def _levelled(samples: Samples) -> Samples:
    power = np.maximum(ndimage.uniform_filter1d(np.square(samples), _WINDOW * 2), 0)
    return np.asarray(samples / np.sqrt(power + _EMPTY_POWER * power.max() + TINY), np.float32)


def _predict(heard: Spectrum, source: Spectrum, frames: NDArray[np.intp]) -> Spectrum:
    """Least squares in each frequency band, reweighted so that the channel's own speech hardly counts."""
    padded = np.pad(source, ((0, 0), (_TAPS[-1], -_TAPS[0])))
    shifted = [padded[:, _TAPS[-1] - tap :][:, : source.shape[1]] for tap in _TAPS]
    inputs = np.stack([part[:, frames] for part in shifted], axis=2)
    target = rest = heard[:, frames]
    for _ in range(_ROUNDS):
        power = _power(rest) + _WEIGHT_SHARE * _power(target)
        weighted = (inputs.conj() / (power + np.percentile(power, _WEIGHT_PERCENT) + _NONZERO)[:, None]).transpose(
            0, 2, 1
        )
        normal = (weighted @ inputs).astype(np.complex128)
        ridge = (_RIDGE * np.einsum("fii->f", normal).real / len(_TAPS) + _NONZERO)[:, None, None] * np.eye(len(_TAPS))
        taps = np.linalg.solve(normal + ridge, weighted @ target[..., None]).astype(np.complex64)
        rest = target - (inputs @ taps)[..., 0]
    leak = np.zeros_like(heard)
    for index, part in enumerate(shifted):
        leak += part * taps[:, index]
    return leak


def _spectrum(samples: Samples) -> Spectrum:
    return np.asarray(_STFT.stft(samples), np.complex64)


def _power(spectrum: Spectrum) -> NDArray[np.float32]:
    return np.asarray(np.square(np.abs(spectrum)).sum(axis=0))
