"""The lines with which `gametime demo` ends. The aligner is a stand-in that replays the examples' own words."""

import re
from dataclasses import replace

import pytest
from scripted import EXAMPLES
from stand_in_judge import serving

from gametime import demo, read_alignment
from gametime_align import jobs
from gametime_align.settings import RATE
from gametime_align.timing.warnings import Transcript
from gametime_common.errors import can_align_here
from gametime_common.files.audio import read_dialogue
from gametime_common.made_from import samples_digest

pytestmark = pytest.mark.slow


class Replay:
    files_at_once, late_s = 1, 0

    def __init__(self):
        self._stored = {}
        for audio in EXAMPLES.glob("*/*/audios/*/*/*.flac"):
            words = audio.parents[3] / "alignments" / audio.relative_to(audio.parents[2]).with_suffix(".jsonl")
            self._stored[samples_digest(*read_dialogue([audio], RATE))] = read_alignment(words)

    def transcribe(self, user, agent, _prompt):
        stored = self._stored[samples_digest(user, agent)]
        late = [replace(w, start_s=w.start_s + self.late_s, end_s=w.end_s + self.late_s) for w in stored.agent]
        return Transcript(tuple(stored.user)), Transcript(tuple(late))


@pytest.fixture
def engine(monkeypatch):
    if not can_align_here():
        pytest.skip("the aligner has no build for this machine")
    made = Replay()
    monkeypatch.setattr(jobs, "load_engine", lambda _settings: made)
    for name in ("ctc_model_folder", "whisper_folder"):
        monkeypatch.setattr(demo, name, lambda *_: None)
    return made


def test_a_sound_machine_passes_and_a_rerun_proves_no_other_model(engine, tmp_path, gametime):
    result = gametime("demo", "--out", tmp_path, "--device", "cpu")
    device, _, verdicts, speed = result.out.splitlines()[-4:]
    assert (result.code, verdicts) == (0, "Verdicts by rule: 30 of 30 are the known ones.")
    assert "cpu, openai/whisper-small in int8" in device and re.match(r"Speed: \d+ s of dialogue", speed)
    again = gametime("demo", "--out", tmp_path, "--device", "cpu", "--model", "tiny")
    assert (again.code, "made with other settings" in again.out, "not measured" in again.out) == (1, True, True)


def test_word_times_that_are_off_fail_with_a_likely_cause(engine, tmp_path, gametime):
    engine.late_s = 0.3
    result = gametime("demo", "--out", tmp_path, "--device", "cpu")
    assert result.code == 1
    assert re.search("Word times: .* falls short. Try .*--device cpu", result.out)


def test_a_judge_that_passes_everything_falls_short(engine, tmp_path, gametime):
    with serving() as judge:
        result = gametime("demo", "--out", tmp_path, "--device", "cpu", "--url", judge.url)
    assert (result.code, "by rule: 30 of 30" in result.out) == (1, True)
    assert re.search("of the LLM: 1. of 30 .* falls short", result.out)
