"""Reading and writing audio, with no ffmpeg command."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from gametime_common.errors import InputError
from gametime_common.files.media import Samples as Samples
from gametime_common.files.media import read_audio
from gametime_common.files.sidecars import Sidecar, write_sidecar
from gametime_common.system.writes import writing

_PCM16_SCALE = 32768
_EXPORT = "Export it with the user on channel 0 and the agent on channel 1."


def read_dialogue(sources: Sequence[Path], rate: int, agent_only: bool = False) -> tuple[Samples, Samples]:
    """The user's and the agent's channel, from one stereo file or a pair of mono files, or from the agent's alone."""
    if agent_only:
        audio = read_audio(sources[0], rate)
        if len(sources) > 1 or any(other.any() and not _identical(audio[:, 0], other) for other in audio.T[1:]):
            raise InputError(f"{sources[0]}: there is more than the agent's channel. Leave out --agent-only.")
        return np.zeros(len(audio), np.float32), np.ascontiguousarray(audio[:, 0])
    if len(sources) == 2:
        user, agent = (read_mono(path, rate) for path in sources)
        length = max(len(user), len(agent))
        user, agent = (np.pad(channel, (0, length - len(channel))) for channel in (user, agent))
    else:
        audio = read_audio(sources[0], rate)
        if audio.shape[1] != 2:
            found = "1 (mono)" if audio.shape[1] == 1 else audio.shape[1]
            alone = " If it has only the agent, give --prompts and --agent-only." if audio.shape[1] == 1 else ""
            raise InputError(f"{sources[0]}: expected 2 audio channels, found {found}. {_EXPORT}{alone}")
        user, agent = (np.ascontiguousarray(channel) for channel in audio.T)
    if user.any() and _identical(user, agent):
        raise InputError(f"{sources[0]}: the two channels are identical, as in a mixdown. {_EXPORT}")
    return user, agent


def read_mono(path: Path, rate: int) -> Samples:
    """One speaker. Further channels are accepted if they are silent or copies of the first."""
    first, *others = read_audio(path, rate).T
    if any(other.any() and not _identical(first, other) for other in others):
        raise InputError(f"{path}: expected one speaker, found {len(others) + 1} channels. Export it as mono.")
    return np.ascontiguousarray(first)


def _identical(one: Samples, other: Samples) -> bool:
    # Within 40 dB, since a lossy codec or dither makes copies differ a little.
    return bool(np.square(one - other).sum() <= 1e-4 * np.square(one).sum())


def resample(samples: Samples, from_rate: int, to_rate: int) -> Samples:
    return samples if from_rate == to_rate else np.asarray(soxr.resample(samples, from_rate, to_rate))


def to_pcm16(samples: Samples) -> NDArray[np.int16]:
    return np.clip(np.rint(samples * _PCM16_SCALE), -_PCM16_SCALE, _PCM16_SCALE - 1).astype("<i2")


def from_pcm16(data: bytes) -> Samples:
    return np.asarray(np.frombuffer(data, "<i2") / _PCM16_SCALE, np.float32)


def encoded(channels: Sequence[Samples], rate: int, form: str) -> bytes:
    """As 16-bit "wav" or "flac". Shorter channels are padded with silence."""
    length = max(map(len, channels))
    frames = np.stack([np.pad(to_pcm16(channel), (0, length - len(channel))) for channel in channels], axis=1)
    soundfile.write(data := io.BytesIO(), frames, rate, format=form, subtype="PCM_16")
    return data.getvalue()


def write_audio(path: Path, channels: Sequence[Samples], rate: int, sidecar: Sidecar | None = None) -> None:
    data = encoded(channels, rate, path.suffix[1:])
    with writing(path) as file:
        file.write(data)
        file.flush()
        if sidecar:
            # The audio marks an item as finished: an older take must not be left under the new sidecar.
            path.unlink(missing_ok=True)
            write_sidecar(path, sidecar)
