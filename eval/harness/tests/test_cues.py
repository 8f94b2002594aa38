"""The recorder plays each cue when it falls due. Tones stand in for the voices."""

import json

import numpy as np
import pytest
import soundfile
from scripted import files_of
from stand_in_voices import PROTOCOLS, RATE, sounds_s, tone
from test_live_recording import CLOSE
from test_live_recording import record as record_live

from gametime import load_scores
from gametime_common.asks import Ask, Content, Cue, Prompt, Timing
from gametime_common.files.audio import write_audio
from gametime_common.files.sidecars import Sidecar, read_sidecar

AGENT = """
import numpy as np

class Agent:
    sample_rate, frame_samples, at = 16000, 700, 0

    def __init__(self, heard=None):
        self.heard = heard and open(heard, "wb", buffering=0)

    def said(self, spans_s):
        now = self.at + np.arange(700)
        return 0.5 * sum((now >= a * 16000) & (now < b * 16000) for a, b in spans_s) * (-1.0) ** now

    def step(self, frame):
        if self.heard:
            self.heard.write(frame.tobytes())
        said = self.said({spans})
        self.at += 700
        return said

class Batch(Agent):
    batch_size = 2

    def step_batch(self, frames):
        said = np.stack([self.said({spans}), self.said([(5, 6)])])
        self.at += 700
        return said
"""


def write_prompt(path, snr_db=None):
    """With the lead-in it sounds from 1 to 2 s. One cue is due 2 s into the answer, and another 3 s after that."""
    cues = (Cue("Wait.", "answer", 2, 4, 4.5), Cue("Go.", "cue", 3, 6, 6.25))
    prompt = Prompt("suite", "task", "text", Ask(Content("open"), Timing("resume")), 1, {}, cues, snr_db)
    silences = [np.zeros(round(seconds * RATE), np.float32) for seconds in (3, 1.5, 0.25)]
    audio = np.concatenate([tone(1), silences[0], tone(0.5), silences[1], tone(0.25), silences[2]])
    write_audio(path, [audio], RATE, Sidecar(prompt=prompt))
    return path


@pytest.fixture
def record(tmp_path, gametime):
    def run(spans_s, *flags, factory="Agent", model="model"):
        (path := tmp_path / "agent.py").write_text(AGENT.format(spans=spans_s))
        flags = ("--agent", f"{path}:{factory}", "--patience", 2, "--tail", 20, *flags)
        assert gametime("record", tmp_path / "prompts", tmp_path / model, *flags).code == 0
        takes = sorted((tmp_path / model).rglob("*.wav"))
        return [(soundfile.read(take)[0], read_sidecar(take).prompt.cues) for take in takes]

    return run


@pytest.mark.parametrize(
    ("spans_s", "begins_s"),
    [
        ([(2.503, 3)], 2.503),
        ([(11.25, 12)], 11.25),
        ([(0.2, 2.3), (4, 5)], 4),  # A greeting that runs past the prompt.
        ([(2.5, 2.52), (4, 5)], 4),  # A click.
    ],
)
def test_cues_count_from_the_start_of_the_answer_to_the_sample(record, tmp_path, spans_s, begins_s):
    write_prompt(tmp_path / "prompts/a.wav")
    ((audio, cues),) = record(spans_s)
    due_s = np.array([(2, 2.5), (5.5, 5.75)]) + begins_s
    assert np.array([(cue.start_s, cue.end_s) for cue in cues]) == pytest.approx(due_s, abs=0.001)
    assert np.array(sounds_s(audio[:, 0], 16000)) == pytest.approx(np.array([(1, 2), *due_s]), abs=0.001)
    assert len(audio) / 16000 >= due_s[-1, 1] + 2


def test_speech_that_never_pauses_is_the_answer_from_two_seconds_after_the_prompt(record, tmp_path):
    write_prompt(tmp_path / "prompts/a.wav")
    ((_, cues),) = record([(0.2, 9)])
    assert cues[0].start_s == pytest.approx(2 + 2 + 2, abs=0.025)


def test_an_agent_that_only_greets_gets_no_cue_and_its_take_ends(record, tmp_path):
    write_prompt(tmp_path / "prompts/a.wav")
    ((audio, cues),) = record([(0.1, 0.8)])
    assert (len(sounds_s(audio[:, 0], 16000)), [cue.start_s for cue in cues]) == (1, [None, None])


def test_each_row_of_a_batch_gets_its_own_cues(record, tmp_path):
    for name in "ab":
        write_prompt(tmp_path / f"prompts/{name}.wav")
    assert [cues[0].start_s for _, cues in record([(3, 4)], factory="Batch")] == [5, 7]


def test_noise_is_heard_by_the_model_alike_on_every_run_and_is_not_kept(record, tmp_path):
    write_prompt(tmp_path / "prompts/a.wav", snr_db=10)
    heard = []
    for name in ("first", "second"):
        ((audio, _),) = record([(3, 4)], "--agent-arg", f"heard={tmp_path / name}.raw", model=name)
        heard.append(np.fromfile(tmp_path / f"{name}.raw", np.float32))
    assert np.array_equal(*heard) and not audio[:15000, 0].any()
    noise = heard[0] - audio[:, 0]
    assert 20 * np.log10(tone(1).std() / noise.std()) == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.slow
def test_a_live_server_hears_the_cues_when_the_take_says_it_did(protocol, tmp_path):
    take, _, served = record_live(protocol, write_prompt(tmp_path / "a.wav"), [(0.2, "say", 0.4), (3, "say", 0.8, "b")])
    due_s = np.array([(1, 2), (5, 5.5), (8.5, 8.75)])
    assert np.array(sounds_s(take.tape.user.clean)) == pytest.approx(due_s, **CLOSE)
    assert np.array(sounds_s(np.concatenate(served.heard), served.rate)) == pytest.approx(due_s, abs=0.025)
    assert [cue.start_s for cue in take.tape.user.played] == pytest.approx([5, 8.5], **CLOSE)


@pytest.mark.slow
def test_a_reactive_task_of_ones_own_from_its_line_to_its_score(tmp_path, gametime):
    pytest.importorskip("piper", reason="needs the suite extra")
    cue = {"after": "answer", "start_s": 1.5, "text": "Please stop."}
    line = {"id": "a", "task": "React-Stop", "text": "Count from one to nine.", "utterances": [cue]}
    (source := tmp_path / "mine.jsonl").write_text(json.dumps(line))
    stated = tmp_path / "prompts.jsonl"
    assert gametime("prompts", source, "--out", stated).code == 0
    assert json.loads(stated.read_text())["utterances"] == [cue]
    suite, models = ["suite", tmp_path / "suite", "--from", stated, "--oracle"], tmp_path / "models"
    assert gametime(*suite, models / "oracle").code == gametime(*suite, models / "deaf", "--flaw", "deaf").code == 0
    before = files_of(tmp_path / "suite")
    assert "0 done" in gametime(*suite, models / "oracle").err and files_of(tmp_path / "suite") == before
    assert gametime("run", models, "--prompts", stated).code == 0
    rows = load_scores(models)[["category", "score", "fault"]]
    assert rows.to_numpy().tolist() == [["reactive", 2, "no reaction"], ["reactive", 5, None]]
