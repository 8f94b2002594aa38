import av
import numpy as np
import pytest
import soundfile

from gametime_common.errors import InputError
from gametime_common.files import media
from gametime_common.files.audio import read_dialogue


def stereo(rate):
    """A tone from 0.5 to 1 s on the left, and from 1.5 to 2 s on the right."""
    time_s = np.arange(3 * rate) / rate
    return np.stack([0.5 * np.sin(2000 * time_s) * (abs(time_s - at_s) < 0.25) for at_s in (0.75, 1.75)], axis=1)


def onsets_s(*sources):
    return [np.argmax(np.abs(channel) > 0.2) / 16000 for channel in read_dialogue(sources, 16000)]


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        *(("a.wav", subtype, 24000) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        *(("a.WAV", "PCM_16", rate) for rate in (8000, 44100, 96000)),
        ("a.flac", "PCM_24", 48000),
        *((f"a.{suffix}", "PCM_16", 44100) for suffix in ("aiff", "rf64", "w64")),
        ("a.ogg", "VORBIS", 44100),
        ("a.ogg", "OPUS", 48000),
        ("a.mp3", "MPEG_LAYER_III", 44100),
    ],
)
def test_every_format_keeps_the_clock(tmp_path, name, subtype, rate):
    soundfile.write(tmp_path / name, stereo(rate), rate, subtype)
    assert onsets_s(tmp_path / name) == pytest.approx([0.5, 1.5], abs=0.005)


@pytest.mark.parametrize("stated", [0, 2**32 - 1, 2**31 - 1, 2_000_000_000, 500_000_000])
def test_a_streamed_wav_is_read_to_its_end(tmp_path, stated):
    length = stated.to_bytes(4, "little")
    soundfile.write(path := tmp_path / "a.wav", stereo(16000), 16000)
    data = path.read_bytes()
    path.write_bytes(data[:4] + length + data[8:40] + length + data[44:])
    assert onsets_s(path) == pytest.approx([0.5, 1.5], abs=0.005)


def test_a_flac_that_was_written_to_a_pipe_is_read_to_its_end(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", stereo(16000), 16000)
    data = path.read_bytes()
    path.write_bytes(data[:22] + bytes(4) + data[26:])  # The header's count of samples.
    assert onsets_s(path) == pytest.approx([0.5, 1.5], abs=0.005)


def test_a_pair_of_mono_files_may_differ_in_rate_and_length(tmp_path):
    soundfile.write(tmp_path / "input.wav", stereo(16000)[:20000, 0], 16000)
    soundfile.write(tmp_path / "output.wav", stereo(24000)[:, 1], 24000)
    assert onsets_s(tmp_path / "input.wav", tmp_path / "output.wav") == pytest.approx([0.5, 1.5], abs=0.005)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (stereo(8000)[:, 0], "found 1 .mono."),
        (stereo(8000)[:, [0, 1, 1]], "found 3"),
        (stereo(8000)[:, [0, 0]], "identical"),
        (stereo(8000)[:0], "empty"),
        (stereo(8000) * np.nan, "NaN"),
    ],
)
def test_unusable_audio_is_named(tmp_path, samples, cause):
    soundfile.write(tmp_path / "a.wav", samples, 8000, "FLOAT")
    with pytest.raises(InputError, match=rf"a\.wav: .*{cause}"):
        onsets_s(tmp_path / "a.wav")


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.mp3", "a.aiff", "a.rf64", "a.w64", "a.caf"])
def test_a_file_that_was_cut_short_is_not_taken_for_a_short_reply(tmp_path, name):
    soundfile.write(path := tmp_path / name, np.random.default_rng(0).uniform(-0.5, 0.5, (96000, 2)), 16000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="cut short"):
        onsets_s(path)


def write_media(path, codec, samples):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 48000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T, np.float32), "fltp", "stereo")
        frame.sample_rate, frame.pts = 48000, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.m4a", "alac"), ("a.mp4", "aac"), ("a.webm", "libopus")]
)
def test_what_phones_and_browsers_save_keeps_the_clock_and_is_not_read_if_cut(tmp_path, name, codec):
    write_media(path := tmp_path / name, codec, stereo(48000))
    assert onsets_s(path) == pytest.approx([0.5, 1.5], abs=0.005)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short"):
        onsets_s(path)


def test_a_recording_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(media, "MAX_RECORDING_S", 2)
    soundfile.write(tmp_path / "a.wav", stereo(8000), 8000)
    with pytest.raises(InputError, match="longer than 2 s"):
        onsets_s(tmp_path / "a.wav")


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_files_that_were_joined_with_cat_are_read_whole(tmp_path, name):
    path, parts = tmp_path / name, []
    for _ in range(2):
        write_media(path, {"a.mp3": "libmp3lame", "a.ogg": "libopus"}[name], stereo(48000))
        parts.append(path.read_bytes())
    path.write_bytes(b"".join(parts))
    agent = read_dialogue([path], 16000)[1]
    assert np.flatnonzero(np.abs(agent) > 0.2)[-1] / 16000 == pytest.approx(3 + 2, abs=0.1)


def test_joined_wavs_are_not_read_as_the_first(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", stereo(16000), 16000)
    path.write_bytes(2 * path.read_bytes())
    with pytest.raises(InputError, match="more audio than its header says"):
        onsets_s(path)
