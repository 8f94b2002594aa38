"""The adapter against a real Socket.IO server, on the real clock."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile
from stand_in_voices import RATE, sounds_s, tone

from gametime.recording import stage
from gametime_common.files.audio import write_audio

pytestmark = pytest.mark.slow


@contextmanager
def serving(max_users):
    command = [sys.executable, Path(__file__).with_name("freeze_omni_server.py"), str(max_users)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f"https://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.kill()


@pytest.fixture
def record(tmp_path, gametime, monkeypatch):
    monkeypatch.setattr(stage, "RETRY_WAITS_S", (0, 0))
    write_audio(tmp_path / "prompts/a.wav", [np.concatenate([tone(0.5), np.zeros(RATE, np.float32), tone(0.5)])], RATE)
    return lambda url, *flags: gametime(
        "record", tmp_path / "prompts", tmp_path / "m", "--agent", "freeze-omni", "--url", url, *flags
    )


def test_a_reply_is_placed_where_it_was_heard_and_is_cut_off_when_the_server_says_so(record, tmp_path):
    with serving(1) as url:
        # The stand-in takes its instructions for the length of a reply.
        assert record(url, "--instructions", "2.5", "--patience", 1).code == 0
    audio, _ = soundfile.read(tmp_path / "m/audios/a.wav")
    sounds = sounds_s(audio[:, 1])
    # The second reply replaces the first. Had it queued behind it, it would end at 7 s.
    assert (sounds[0][0], sounds[-1][1]) == pytest.approx((2, 3.5 + 2.5), abs=0.4)


def test_a_full_server_and_an_absent_one_are_failures_and_no_take(record, tmp_path):
    with serving(0) as url:
        assert "too many users" in record(url).err
    result = record(url)
    assert (result.code, "no Socket.IO server answers" in result.err, list(tmp_path.glob("m/**/*.wav"))) == (
        2,
        True,
        [],
    )
