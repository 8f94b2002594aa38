"""Decoding an audio file to the end of its data, with FFmpeg through PyAV."""

import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Any, Literal

import av
import numpy as np
import soxr
from numpy.typing import NDArray

from gametime_common.errors import InputError
from gametime_common.words import MAX_RECORDING_S

Samples = NDArray[np.float32]
MIN_RATE, MAX_RATE, MAX_CHANNELS = 8_000, 192_000, 8
# A file's content must not choose a reader that opens other files or addresses.
_READERS = "mov,mp4,m4a,matroska,webm,aac,asf,caf,wav,w64,aiff,flac,ogg,mp3"
# Timestamps jitter. Audio that comes later than this after the audio before it has silence between.
_GAP_S = 0.05
# A file whose clock begins later than this was cut from a longer stream, and begins with its first packet.
_LATEST_START_S = 60
# An encoder's padding, and a last block that is not full, may be counted in a stated length.
_PADDING_S = 0.3
# A program that writes to a pipe cannot know the length, and states one like these.
_PLACEHOLDER_S, _PLACEHOLDER_BYTES = 1.25 * MAX_RECORDING_S, 2 * 10**9
# Beside uncompressed samples, a file has no more bytes than this: a short one of headers, and a long one of tags too.
_MAX_HEADER_BYTES, _MAX_TAG_BYTES = 2**14, 2**17
# Where the formats that cannot be joined have the eight bytes that name them.
_SIGNATURES = {"wav": slice(8, 16), "aiff": slice(8, 16), "caf": slice(8), "mov": slice(4, 12)}
# Where a header states its file's bytes: after which mark, in which of the bytes that follow, and in which order.
_SIZE_FIELDS: dict[str, tuple[bytes, slice, Literal["little", "big"]]] = {
    "wav": (b"RIFF", slice(4), "little"),
    "w64": (b"riff", slice(12, 20), "little"),
    "caf": (b"data", slice(8), "big"),
}
# The tags that stand in the middle of MP3s that were joined.
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
# FFmpeg's log level is the whole process's.
_ONE_AT_A_TIME = threading.Lock()


def read_audio(path: Path, rate: int) -> Samples:
    """Frames by channels at `rate`, each where its timestamp says. Raises InputError rather than lose any."""
    try:
        with _ONE_AT_A_TIME, _errors_logged() as log, path.open("rb") as file:
            if not file.peek(1):
                raise InputError("the file is empty. Record or copy it again.")
            with av.open(file, "r", options={"format_whitelist": _READERS}, metadata_errors="ignore") as container:
                return _read_whole(container, path, rate, log)
    except (av.FFmpegError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", error)
        if not os.access(path, os.R_OK) or path.is_dir():
            raise InputError(f"{path}: cannot be read ({cause}). Check the link or permissions.") from None
        raise InputError(f"{path}: damaged, cut short or not audio ({cause}). Save it again as WAV or FLAC.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_whole(container: Any, path: Path, rate: int, log: list[tuple[int, str, str]]) -> Samples:
    if len(container.streams.audio) != 1:
        raise InputError(f"expected one audio track, found {len(container.streams.audio)}. Export it as stereo WAV.")
    stream, opening = container.streams.audio[0], len(log)
    if not stream.codec_context:
        raise InputError("its sound is in a format that FFmpeg cannot decode. Export it as stereo WAV.")
    if not (MIN_RATE <= stream.rate <= MAX_RATE and stream.channels <= MAX_CHANNELS):
        raise InputError(f"has {stream.channels} channels at {stream.rate} Hz. Export 2 channels at 8 to 192 kHz.")
    # Resampled block by block, so that an hour at 96 kHz fits in memory.
    resampler = soxr.ResampleStream(stream.rate, rate, stream.channels)
    blocks = [block if stream.rate == rate else resampler.resample_chunk(block) for block in _placed(container)]
    blocks.append(resampler.resample_chunk(np.zeros((0, stream.channels), np.float32), last=True))
    samples = np.concatenate(blocks)
    if not len(samples):
        raise InputError("empty, with a header and no samples. Record it again.")

    held_s = len(samples) / rate
    length_is_a_guess = any("Estimating duration" in message for *_, message in log)
    if not length_is_a_guess and held_s + _PADDING_S < _stated_s(container) < _PLACEHOLDER_S:
        raise InputError(f"cut short; it holds {held_s:.1f} s of {_stated_s(container):.1f}. Copy or record it again.")
    if any("ended prematurely" in message for *_, message in log) or _ends_in_a_chunk(container, path):
        raise InputError("cut short. Copy or record it again.")
    if _holds_more(container, path, held_s):
        raise InputError("has more audio than its header says, as when files are joined. Export it again as one.")
    # Packets that the reader passed over would be taken for a gap.
    for level, source, message in log[opening:]:
        if source == container.format.name and level <= av.logging.ERROR:
            raise InputError(f"damaged ({message.strip()}). Copy or record it again.")
    return samples


def _placed(container: Any) -> Iterator[Samples]:
    """Blocks of frames by channels, with silence where the timestamps leave a gap."""
    stream = container.streams.audio[0]
    rate, channels, as_floats = stream.rate, stream.channels, av.AudioResampler("fltp")
    start_s = (container.start_time or 0) / av.time_base
    # An MP3's clock begins after its encoder's delay.
    origin_s = start_s if start_s > _LATEST_START_S or container.format.name == "mp3" else 0
    position = 0
    for frame in _decoded(container):
        if (frame.rate, len(frame.layout.channels)) != (rate, channels):
            raise InputError("its sample rate or its channels change in the middle. Export it again as one file.")
        due = position if frame.time is None else round((frame.time - origin_s) * rate)
        if max(due, position) > MAX_RECORDING_S * rate:
            raise InputError(f"longer than {MAX_RECORDING_S} s. Save one file for each dialogue.")
        if due - position > _GAP_S * rate:
            yield from (np.zeros((min(rate, due - at), channels), np.float32) for at in range(position, due, rate))
            position = due
        for floats in as_floats.resample(frame):
            block = np.ascontiguousarray(floats.to_ndarray().T, np.float32)
            if not (np.abs(block) < 2.0**32).all():
                raise InputError("has NaN or infinite samples. Check the model's output and save it again.")
            position += len(block)
            yield block


def _decoded(container: Any) -> Iterator[Any]:
    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            if not bytes(packet).startswith(_TAGS):
                raise


def _stated_s(container: Any) -> float:
    """The length that FFmpeg gives the sound, or 0. A video may outlast its sound."""
    stream, start_s = container.streams.audio[0], (container.start_time or 0) / av.time_base
    if stream.duration:
        return float(stream.duration * stream.time_base)
    return 0 if container.streams.video else float((container.duration or 0) / av.time_base - start_s)


def _holds_more(container: Any, path: Path, held_s: float) -> bool:
    """Whether the file goes on where FFmpeg stopped: with a second file, or with samples that its header leaves out."""
    stream, place = container.streams.audio[0], _SIGNATURES.get(container.format.name.partition(",")[0])
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if place and data.find(data[place], place.stop) > 0:
            return True
        if not stream.codec.name.startswith("pcm_"):
            return False
        read_bytes = held_s * stream.bit_rate / 8
        return bool(len(data) - read_bytes > np.clip(read_bytes / 2, _MAX_HEADER_BYTES, _MAX_TAG_BYTES))


def _ends_in_a_chunk(container: Any, path: Path) -> bool:
    """Whether the file ends before its last chunk does. In these formats FFmpeg takes that for the end."""
    if container.format.name == "ogg":
        page = path.read_bytes().rpartition(b"OggS\0")[2]
        # After its mark, a page has 21 bytes, the number of its segments, their sizes, and the segments.
        return len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
    if container.format.name not in _SIZE_FIELDS:
        return False
    mark, field, order = _SIZE_FIELDS[container.format.name]
    with path.open("rb") as file:
        stated = int.from_bytes(file.read(_MAX_TAG_BYTES).partition(mark)[2][field], order)
    placeholder = min(_PLACEHOLDER_BYTES, _PLACEHOLDER_S * (container.streams.audio[0].bit_rate or inf) / 8)
    return path.stat().st_size < stated < placeholder


@contextmanager
def _errors_logged() -> Iterator[list[tuple[int, str, str]]]:
    level, skips = av.logging.get_level(), av.logging.get_skip_repeated()
    av.logging.set_level(av.logging.WARNING)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as log:
            yield log
    finally:
        av.logging.set_level(level)
        av.logging.set_skip_repeated(skips)
