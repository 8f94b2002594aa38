import json
import subprocess
import sys

import pytest
from scripted import REPOSITORY, files_of

from gametime import load_scores
from gametime.suite import briefs, choice, scripts, voices


@pytest.fixture(autouse=True)
def small_suite(monkeypatch):
    pytest.importorskip("piper", reason="needs the suite extra")
    monkeypatch.setattr(choice, "SUB_TASKS", ("1-a-Sequence-Number-TempoInterval", briefs.SUB_TASKS[-1]))
    monkeypatch.setattr(scripts, "PIPER_VOICES", voices.PIPER_VOICES[:2])


@pytest.mark.slow
def test_the_walk_through_from_a_new_suite_to_the_report(tmp_path, gametime):
    suite, models = ["suite", tmp_path / "suite", "--seed", 5, "--per-task", 1], tmp_path / "models"
    assert gametime(*suite, "--oracle", models / "oracle").code == 0
    assert gametime(*suite, "--oracle", models / "hurried", "--flaw", "hurried").code == 0
    agent = f"{REPOSITORY}/examples/parrot.py:Parrot"
    assert gametime("record", tmp_path / "suite", models / "parrot", "--agent", agent).code == 0
    result = gametime("run", models)
    assert result.code == 0
    assert "Suite: generated-4, seed 5" in result.out and "not the official" in result.out
    scores = load_scores(models).groupby("model")["score"]
    assert (scores.count().tolist(), scores.min()["oracle"]) == ([2, 2, 2], 5)
    assert scores.max()["hurried"] <= 2 and scores.max()["parrot"] <= 3
    assert "parrot" in (models / "report/index.html").read_text()


def test_a_seed_gives_the_same_files_and_another_is_not_mixed_in(tmp_path, gametime):
    for name in ("a", "b"):
        command = ["suite", tmp_path / name, "--seed", "1", "--per-task", "1", "--tasks", "Simul.-Cue"]
        subprocess.run([sys.executable, "-m", "gametime", *command], check=True)
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b") != {}
    assert "holds other audio" in gametime("suite", tmp_path / "a", "--seed", 2).err


@pytest.mark.slow
def test_a_stated_ask_is_voiced_with_its_oracle_and_passes_from_audio(tmp_path, gametime):
    waits = [{"measure": "wait", "about": 2}]
    steps = [
        {"content": {"kind": "numbers", "items": [1, 2, 3]}, "checks": [{"measure": "beat", "about": 1.5}]},
        {"content": {"kind": "words", "items": ["finished"]}, "checks": waits},
    ]
    line = {"id": "a", "text": "Count to three slowly, rest, and tell me that you finished.", "ask": {"steps": steps}}
    (source := tmp_path / "p.jsonl").write_text(json.dumps(line))
    assert gametime("suite", tmp_path / "suite", "--from", source, "--oracle", tmp_path / "m/oracle").code == 0
    agent = f"{REPOSITORY}/examples/parrot.py:Parrot"
    assert gametime("record", tmp_path / "suite", tmp_path / "m/parrot", "--agent", agent).code == 0
    assert gametime("run", tmp_path / "m").code == 0
    assert (load_scores(tmp_path / "m")["score"] >= 4).tolist() == [True, False]
