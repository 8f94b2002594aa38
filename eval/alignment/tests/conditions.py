"""What rooms, microphones and codecs do to a recording."""

import io
from contextlib import suppress

import av
import numpy as np
import soundfile
from scipy import signal

from gametime.suite.voices import EDGE_DB, RATE, Sound
from gametime_common.files.audio import Samples

NOISES = ("hiss", "hum", "clicks", "breaths", "music", "opus")
CONDITIONS = ("clean", "hiss", "quiet", "leak", "hum", "room", "offset", "opus")


def noise(kind: str, length: int, seed: int = 0) -> Samples:
    """A sound with no speech in it, at about the level of a soft voice."""
    rng, time_s = np.random.default_rng(seed), np.arange(length) / RATE
    sound = rng.standard_normal(length)
    if kind == "hum":
        sound = np.sum([np.sin(2 * np.pi * 60 * k * time_s) / k for k in range(1, 8)], axis=0)
    elif kind == "clicks":
        impulses = (rng.random(length) < 2 / RATE) * sound
        sound = signal.fftconvolve(impulses, rng.standard_normal(120) * np.exp(-np.arange(120) / 20), "same")
    elif kind == "breaths":
        airy = signal.sosfilt(signal.butter(2, (400, 2500), "bandpass", fs=RATE, output="sos"), sound)
        sound = airy * np.maximum(np.sin(2 * np.pi * time_s / 3) - 0.5, 0)
    elif kind == "music":
        pitch_hz = 220 * 2 ** (rng.choice([0, 2, 4, 5, 7, 9, 12], length) / 12)[(time_s * 2).astype(int)]
        tones = [np.sin(2 * np.pi * k * pitch_hz * time_s) / k for k in (1, 1.5, 2, 3)]
        sound = np.sum(tones, axis=0) * np.exp(-6 * (time_s % 0.5))
    elif kind == "opus":
        sound = _through_opus(noise("breaths", length, seed) + noise("clicks", length, seed)).astype(float)
    return np.asarray(0.02 * sound / max(float(sound.std()), 1e-9), np.float32)


def degrade(condition: str, user: Samples, agent: Samples, seed: int = 0) -> Samples:
    """The agent's channel as it would be recorded."""
    match condition:
        case "hiss" | "hum":
            return agent + np.float32(0.15) * noise(condition, len(agent), seed)
        case "quiet":
            return agent * np.float32(0.02)
        case "offset":
            return agent + np.float32(0.2)
        case "busy":
            return in_a_busy_room(agent, seed)
        case "opus":
            return _through_opus(agent)
        case "leak":
            return agent + np.float32(0.05) * user
        case "room":
            rng = np.random.default_rng(seed)
            echoes = 0.02 * rng.standard_normal(RATE // 4) * np.exp(-np.arange(RATE // 4) / (0.04 * RATE))
            response = np.concatenate([np.zeros(round(rng.uniform(0.01, 0.15) * RATE)), [1], echoes])
            leak = 0.1 * signal.fftconvolve(user, response)[: len(agent)]
            return np.asarray(agent + leak + 0.02 * noise("hiss", len(agent), seed), np.float32)
    return agent


def in_a_busy_room(samples: Samples, seed: int = 0) -> Samples:
    """Half a second of reverberation, and breaths about 18 dB under the voice."""
    time_s = np.arange(RATE // 2) / RATE
    response = np.random.default_rng(seed).standard_normal(len(time_s)) * 10 ** (-6 * time_s)
    response *= 0.5 / np.linalg.norm(response)
    response[0] = 1
    sound = signal.fftconvolve(samples, response)[: len(samples)]
    return np.asarray(
        sound + 0.3 * noise("breaths", len(sound), seed) + 0.1 * noise("hiss", len(sound), seed), np.float32
    )


def drawn_out(sound: Sound, slowness: float) -> Sound:
    """Slowed down at the same pitch, closures and all."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono")
    steps = [graph.add("atempo", f"{slowness ** (-1 / 3)}") for _ in range(3)]
    graph.link_nodes(source, *steps, graph.add("abuffersink")).configure()
    frame = av.AudioFrame.from_ndarray(np.pad(sound.samples, (0, RATE // 5))[None].astype(np.float32), "flt", "mono")
    frame.sample_rate, parts = RATE, []
    graph.push(frame)
    graph.push(None)
    with suppress(av.EOFError):
        while True:
            parts.append(graph.pull().to_ndarray()[0])
    return sound_with_edges(sound.text, np.concatenate(parts))


def sound_with_edges(text: str, samples: Samples) -> Sound:
    power = np.square(samples[: len(samples) // 120 * 120]).reshape(-1, 120).mean(axis=1)
    first, last = np.flatnonzero(power > power.max() * 10 ** (-EDGE_DB / 10))[[0, -1]] * 120 / RATE
    return Sound(text, last - first, samples, first)


def _through_opus(samples: Samples) -> Samples:
    encoded = io.BytesIO()
    soundfile.write(encoded, samples, RATE, format="OGG", subtype="OPUS", compression_level=0.97)
    encoded.seek(0)
    return np.asarray(soundfile.read(encoded, dtype="float32")[0][: len(samples)])
