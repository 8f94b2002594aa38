import numpy as np
import pytest
import soundfile
from scripted import files_of
from stand_in_voices import sounds_s, tone

from gametime import turn_based
from gametime.recording import stage
from gametime_common.asks import Ask, Content, Prompt, Timing
from gametime_common.files.audio import write_audio
from gametime_common.files.sidecars import Sidecar, read_sidecar

AGENT = """
import numpy as np

class Agent:
    sample_rate, frame_samples, at = 16000, 700, 0

    def step(self, frame):
        now = self.at + np.arange(700)
        self.at += 700
        return {}
"""


@pytest.fixture
def record(tmp_path, gametime, monkeypatch):
    monkeypatch.setattr(stage, "RETRY_WAITS_S", (0, 0))
    prompt = Prompt("suite", "task", "text", Ask(Content("move"), Timing("cue", marks_s=(0.5,))), 1.0)
    write_audio(tmp_path / "prompts/basic_instructions/audios/t/test/a.wav", [tone(1)], 24000, Sidecar(prompt=prompt))

    def run(step, *flags, name="agent"):
        (path := tmp_path / f"{name}.py").write_text(AGENT.format(step))
        return gametime("record", tmp_path / "prompts", tmp_path / "model", "--agent", f"{path}:Agent", *flags)

    return run


def test_a_reply_is_placed_to_the_sample_even_after_a_long_wait(record, tmp_path):
    assert record("0.5 * ((now >= 400_123) & (now < 408_000)) * (-1.0) ** now").code == 0
    audio, rate = soundfile.read(path := tmp_path / "model/basic_instructions/audios/t/test/a.wav")
    assert (rate, sounds_s(audio[:, 1], 16000)) == (16000, [(400_123 / 16000, 25.5)])
    assert sounds_s(audio[:, 0], rate) == [pytest.approx((1, 2), abs=0.001)]
    assert len(audio) / rate == pytest.approx(25.5 + 12, abs=0.1)
    known = read_sidecar(path).prompt
    assert (known.ask.timing.marks_s, known.end_s) == ((1.5,), 2.0)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("frame[:5]", "shape"),
        ("frame * np.nan", "NaN"),
        ("frame * 32767", "outside"),
        ("1 / 0", "ZeroDivisionError"),
        ("__import__('sys').exit()", "SystemExit"),
    ],
)
def test_a_faulty_agent_is_a_failure_and_not_a_silent_model(record, tmp_path, step, cause):
    result = record(step)
    assert (result.code, cause in result.err, (tmp_path / "model").exists()) == (1, True, False)


def test_a_slow_task_without_known_times_is_heard_out_across_long_gaps(record, tmp_path):
    write_audio(tmp_path / "prompts/advanced_instructions/audios/Sequence-TimeSlow/a.wav", [tone(1)], 24000)
    record("0.5 * np.isin(now // 16000, (3, 19, 35)) * (-1.0) ** now")
    slow, other = (soundfile.read(path)[0][:, 1] for path in sorted(tmp_path.glob("model/**/a.wav")))
    assert (sounds_s(slow, 16000), sounds_s(other, 16000)) == ([(3, 4), (19, 20), (35, 36)], [(3, 4)])


def test_a_model_may_run_an_event_loop_of_its_own(record):
    assert record("(a := __import__('asyncio')).run(a.sleep(0, 0 * frame))", "--tail", 0).code == 0


def test_a_setting_that_would_be_ignored_is_refused(record):
    assert "--voice does not apply" in record("frame", "--voice", "Ada").err


def test_recordings_with_other_settings_are_kept(record):
    record("0 * frame", "--tail", 1)
    assert "kept 1 file" in record("0 * frame", "--tail", 2).err


def test_two_models_never_share_a_folder(record, tmp_path):
    record("0 * frame", "--tail", 1)
    before, result = files_of(tmp_path / "model"), record("frame", "--tail", 1, name="later")
    assert (result.code, "of another model" in result.err, files_of(tmp_path / "model")) == (2, True, before)
    assert "agent's file has changed" in record("frame", "--tail", 1).err
    assert "1 done" in record("frame", "--tail", 1, "--overwrite", name="later").err


def test_a_converted_take_is_finished_from_any_working_folder(record, tmp_path, gametime, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_text(AGENT.format("0 * frame"))
    gametime("record", "prompts", "model", "--agent", "a.py:Agent", "--tail", 1)
    (take := next(tmp_path.glob("model/**/a.wav"))).rename(take.with_suffix(".flac"))
    monkeypatch.chdir("model")
    result = gametime("record", "../prompts", ".", "--agent", "../a.py:Agent", "--tail", 1)
    assert (result.code, "0 done" in result.err) == (0, True)


def test_overwriting_only_some_of_another_models_takes_is_a_warning(record, tmp_path):
    write_audio(tmp_path / "prompts/basic_instructions/audios/t/test/b.wav", [tone(1)], 24000)
    record("0 * frame", "--tail", 1)
    assert "leaves 1 earlier take" in record("frame", "--tail", 1, "--overwrite", "--limit", 1, name="later").err


def test_a_take_of_another_prompt_is_kept(record, tmp_path):
    record("0 * frame", "--tail", 1)
    before = files_of(tmp_path / "model")
    write_audio(next(tmp_path.glob("prompts/**/a.wav")), [tone(2)], 24000)
    assert "input has since changed" in record("0 * frame", "--tail", 1).err
    assert files_of(tmp_path / "model") == before


def test_an_agent_that_changes_the_working_folder_does_not_move_its_takes(record, tmp_path, gametime, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wanderer.py").write_text("import os; os.chdir('prompts')" + AGENT.format("0 * frame"))
    assert gametime("record", "prompts", "model", "--agent", "wanderer.py:Agent", "--tail", 1).code == 0
    assert len(list(tmp_path.glob("model/**/a.wav"))) == 1


def test_a_recording_never_replaces_its_prompt(tmp_path, gametime):
    write_audio(tmp_path / "audios/a.wav", [tone(1)], 24000)
    result = gametime("record", tmp_path / "audios", tmp_path, "--agent", "any.py:Agent", "--overwrite")
    assert (result.code, "would replace its prompt" in result.err) == (2, True)


@pytest.mark.parametrize("form", [lambda audio: (audio, 24_000), lambda audio: (np.int64(24_000), audio, "hi")])
def test_a_reply_that_comes_with_its_own_rate_plays_at_its_own_speed(form):
    reply = form(np.full(24_000, 0.3, np.float32))
    agent = turn_based(16_000)(lambda _audio: reply)(thinking_s=0)
    heard = [np.sin(np.arange(320, dtype=np.float32)), *[np.zeros(320, np.float32)] * 150]
    assert (np.concatenate(list(map(agent.step, heard))) > 0.15).sum() == pytest.approx(16_000, abs=10)
    assert agent.text == "".join(reply[2:])
