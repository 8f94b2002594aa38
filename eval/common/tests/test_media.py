"""Containers as browsers, cameras and pipes write them."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest

from gametime_common.errors import InputError
from gametime_common.files.media import read_audio
from gametime_common.files.sidecars import Sidecar, read_sidecar, write_sidecar

RATE, FRAME = 48_000, 960
CODECS = {"webm": ("webm", "libopus"), "mkv": ("matroska", "flac"), "flac": ("flac", "flac"), "m4a": ("mp4", "aac")}
CODECS |= {"opus": ("ogg", "libopus"), "caf": ("caf", "alac"), "wav": ("wav", "pcm_s16le")}


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def write(path, sounds_s, piped=False):
    """Only the sounds are sent, each with its timestamps."""
    (form, codec), data = CODECS[path.suffix[1:]], Pipe() if piped else io.BytesIO()
    with av.open(data, "w", format=form, options={"page_duration": "20000"} if form == "ogg" else {}) as container:
        stream = container.add_stream(codec, rate=RATE, layout="stereo")
        for start_s, end_s in sounds_s:
            for at in range(round(start_s * RATE), round(end_s * RATE), FRAME):
                tone = (9000 * np.sin((at + np.arange(FRAME)) / 17)).astype(np.int16)
                frame = av.AudioFrame.from_ndarray(np.repeat(tone, 2)[None], "s16", "stereo")
                frame.sample_rate, frame.pts, frame.time_base = RATE, at, Fraction(1, RATE)
                container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    path.write_bytes(data.getvalue())
    return path


def sounds_of(path):
    loud = np.flatnonzero(np.abs(read_audio(path, 16_000)[:, 0]) > 0.1) / 16_000
    return np.array([(run[0], run[-1]) for run in np.split(loud, np.flatnonzero(np.diff(loud) > 0.1) + 1)])


@pytest.mark.parametrize(
    ("name", "sounds_s", "piped"),
    [
        ("a.webm", [(0, 0.4), (2.4, 2.8), (4.8, 5.2)], True),
        ("a.webm", [(0, 0.4), (2.4, 2.8)], False),
        ("a.opus", [(0, 1), (6, 7)], False),
        ("a.mkv", [(1.4, 2.4)], False),
        ("a.m4a", [(0, 1)], False),
        ("a.flac", [(0, 1)], True),
    ],
)
def test_audio_lies_where_its_timestamps_say(tmp_path, name, sounds_s, piped):
    assert sounds_of(write(tmp_path / name, sounds_s, piped)) == pytest.approx(np.array(sounds_s), abs=0.04)


def test_a_part_of_a_long_stream_begins_with_its_first_packet(tmp_path):
    assert sounds_of(write(tmp_path / "a.mkv", [(5000, 5001)])) == pytest.approx(np.array([(0, 1)]), abs=0.03)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("share", [0.5, 0.97])
def test_a_webm_that_is_cut_off_is_a_failure(tmp_path, share, piped):
    data = (path := write(tmp_path / "a.webm", [(0, 4)], piped)).read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    for _ in range(2):
        with pytest.raises(InputError, match="cut short"):
            read_audio(path, 16_000)


@pytest.mark.parametrize(
    ("sides", "named_for"),
    [
        (("a_user.wav", "a_agent.wav"), "a.wav"),
        (("a_user.wav", "a_agent.wav"), "a_agent.wav"),
        (("a/input.wav", "a/output.wav"), "a.wav"),
        (("a/input.wav", "a/output.wav"), "a/output.wav"),
    ],
)
def test_a_pairs_sidecar_may_have_the_name_of_the_item_or_of_either_side(tmp_path, sides, named_for):
    write_sidecar(tmp_path / named_for, sidecar := Sidecar(warnings=("found",)))
    assert read_sidecar(*(tmp_path / side for side in sides)) == sidecar


def test_a_damaged_part_is_no_silence(tmp_path):
    data = bytearray((path := write(tmp_path / "a.webm", [(0, 6)])).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        read_audio(path, 16_000)


@pytest.mark.parametrize("loud_first", [True, False])
def test_an_mp3_that_states_no_length_is_read_to_its_end_whatever_its_first_frames_suggest(tmp_path, loud_first):
    noise, quiet = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 3 * RATE)), np.zeros((2, 9 * RATE))
    samples = np.hstack([noise, quiet] if loud_first else [quiet, noise]).astype(np.float32)
    with av.open(data := Pipe(), "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", RATE, {"flags": "+qscale", "global_quality": "472"})
        frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    (path := tmp_path / "a.mp3").write_bytes(data.getvalue())
    assert len(read_audio(path, 16_000)) / 16_000 == pytest.approx(12, abs=0.1)


@pytest.mark.parametrize("suffix", ["m4a", "caf", "wav"])
def test_a_short_file_is_read_and_two_that_cannot_be_joined_are_refused(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}", [(0, 0.4)])
    assert len(read_audio(path, 16_000)) == pytest.approx(6400, abs=800)
    path.write_bytes(2 * path.read_bytes())
    with pytest.raises(InputError, match=r"joined|damaged"):
        read_audio(path, 16_000)
