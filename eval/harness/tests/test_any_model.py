"""Arguments, batches, turn-based models and a model's own text."""

import re
import time

import numpy as np
import pytest
import soundfile
from stand_in_voices import RATE, sounds_s, tone

from gametime import turn_based
from gametime_common.files.audio import write_audio
from gametime_common.files.sidecars import read_sidecar

MODELS = """
import numpy as np
import gametime

class Echo:
    sample_rate, frame_samples, batch_size = 24000, 2400, 7

    def __init__(self, checkpoint="none", rows="", device="", api_key=""):
        self.heard, self.text = [], checkpoint
        if rows:
            self.batch_size, self.text = int(rows), [checkpoint] * int(rows)
            self.step_batch, self.step = self.step, None

    def step(self, frame):
        self.heard.append(frame)
        return self.heard[-21] if len(self.heard) > 20 else frame * 0

@gametime.turn_based(24000)
def reply(audio, word="none"):
    loud = np.flatnonzero(np.abs(audio) > 0.1)
    return audio[loud[0] : loud[-1]], word
"""


@pytest.fixture
def record(tmp_path, gametime):
    for name, seconds in (("a", 1), ("b", 3), ("c", 2)):
        write_audio(tmp_path / f"prompts/{name}.wav", [tone(seconds)], RATE)
    (tmp_path / "models.py").write_text(MODELS)

    def run(folder, factory, *arguments):
        flags = [part for argument in arguments for part in ("--agent-arg", argument)]
        return gametime(
            "record", tmp_path / "prompts", tmp_path / folder, "--agent", f"{tmp_path}/models.py:{factory}", *flags
        )

    return run


def test_arguments_reach_the_factory_are_stored_and_tell_two_models_apart(record, tmp_path):
    assert record("m", "Echo", "checkpoint=step=2000", "device=cuda:0", "api_key=k").code == 0
    assert "3 already finished" in record("m", "Echo", "checkpoint=step=2000", "device=cuda:1").err
    made = read_sidecar(tmp_path / "m/audios/a.wav").recording
    assert (made["settings"]["agent_args"], made["text"]) == ({"checkpoint": "step=2000"}, "step=2000")
    assert "another model" in record("m", "Echo", "checkpoint=step-3000").err
    assert "unexpected keyword argument 'step'" in record("n", "Echo", "step=1").err
    assert "KEY=VALUE" in record("n", "Echo", "checkpoint").err


@pytest.mark.parametrize("value", ["4839201", "hf_Zq81secret", "https://me:secret@example.org/m?key=secret"])
def test_no_value_that_could_be_a_secret_is_stored_and_it_still_tells_models_apart(record, tmp_path, value):
    assert record("m", "Echo", f"device={value}", "rows=1", f"api_key={value}").code == 0
    assert record("n", "reply", f"word={value}", "thinking_s=0").code == 0
    for folder in "mn":
        assert not re.search(
            "secret|48392", str(read_sidecar(tmp_path / folder / "audios/a.wav").recording["settings"])
        )
    assert "3 already finished" in record("n", "reply", f"word={value}", "thinking_s=0").err
    assert "another model" in record("n", "reply", f"word={value}2", "thinking_s=0").err


def test_a_batch_gives_the_takes_that_one_at_a_time_does_and_a_bad_prompt_fails_alone(record, tmp_path):
    (tmp_path / "prompts/a0.wav").write_text("not audio")
    assert [
        "3 done, 0 already finished, 1 failed" in record(*how).err
        for how in (("one", "Echo"), ("many", "Echo", "rows=3"))
    ] == [True] * 2
    for name in "abc":
        assert (tmp_path / f"many/audios/{name}.wav").read_bytes() == (tmp_path / f"one/audios/{name}.wav").read_bytes()
    assert read_sidecar(tmp_path / "many/audios/c.wav").recording["text"] == "none"


def test_a_turn_based_model_replies_after_the_pause_and_its_fixed_thinking(record, tmp_path):
    assert record("m", "reply", "thinking_s=0.5", "word=hello").code == 0
    audio, _ = soundfile.read(path := tmp_path / "m/audios/a.wav")
    assert sounds_s(audio[:, 1]) == [pytest.approx((2 + 0.7 + 0.5, 4.2), abs=0.01)]
    assert read_sidecar(path).recording["text"] == "hello"


def test_thinking_is_timed_by_default_and_a_user_who_goes_on_is_heard_whole(monkeypatch):
    clock, heard = iter([0, 2, 10, 13]), []
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    agent = turn_based(RATE)(lambda audio: heard.append(len(sounds_s(audio))) or tone(1))()
    user = np.concatenate([tone(1), np.zeros(RATE), tone(1), np.zeros(6 * RATE)]).astype(np.float32)
    said = np.concatenate([agent.step(frame) for frame in user.reshape(-1, agent.frame_samples)])
    assert (heard, sounds_s(said)) == ([1, 2], [pytest.approx((3 + 0.7 + 3, 7.7), abs=0.01)])
