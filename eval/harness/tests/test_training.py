"""What a trainer needs: several takes of a prompt, data in its own form, and an evaluation inside its process."""

import json
import logging
import random
import shutil
import signal
import tempfile

import numpy as np
import pytest
import soundfile
from scripted import REPOSITORY, dialogue, files_of, write_model

from gametime import Aligner, GameTimeError, evaluate, load_scores
from gametime_common.files.audio import write_audio
from gametime_common.files.scores import read_score
from gametime_common.system.cache import cache_folder

TASK = "1-a-Sequence-Number-TimeSlow"
PARROT = f"{REPOSITORY}/examples/parrot.py:Parrot"


@pytest.fixture
def root(tmp_path, gametime):
    for model, agent in (("good", "oracle"), ("poor", "hurried")):
        write_model(tmp_path / "models" / model, agent, [TASK], per_task=2, audio=True)
    gametime("judge", tmp_path / "models", "--rules")
    return tmp_path / "models"


def exported(gametime, root, out, *flags):
    result = gametime("export", root, "--format", "moshi-finetune", "--out", out, *flags)
    assert result.code == 0, result.err
    return [json.loads(line) for line in (out / "data.jsonl").read_text().splitlines()]


def test_the_trainers_own_reader_finds_the_agent_on_the_left_and_its_words_beside_it(root, gametime, tmp_path):
    sphn = pytest.importorskip("sphn", reason="needs the record extra")
    lines = exported(gametime, root / "good", tmp_path / "data")
    manifest = str(tmp_path / "data/data.jsonl")
    samples = list(sphn.dataset_jsonl(manifest, duration_sec=100, sample_rate=24000, pad_last_segment=True).seq())
    assert len(samples) == len(lines) == 2
    for sample in samples:
        with open(sample["path"].removesuffix(".wav") + ".json") as file:  # noqa: PTH123 (as the trainer does)
            words = json.load(file)["alignments"]
        made = dialogue(TASK, index=int(sample["path"][-5]))
        assert words == [[w.text, [w.start_s, w.end_s], "SPEAKER_MAIN"] for w in made.agent.words()]
        first_sounds_s = [np.flatnonzero(np.abs(side) > 0.1)[0] / 24000 for side in sample["data"]]
        assert first_sounds_s == pytest.approx([words[0][1][0], 0.5], abs=0.01)


def test_takes_of_one_prompt_are_a_group_and_a_least_score_keeps_the_good_ones(root, gametime, tmp_path):
    lines = exported(gametime, root, out := root / "data")
    assert [line["group_id"] for line in lines] == [dialogue(TASK, index=k).brief.id for k in (0, 1)] * 2
    assert [line["reward"] > 0.6 for line in lines] == [True, True, False, False]
    assert all(line["duration"] == soundfile.info(out / line["path"]).duration for line in lines)
    assert exported(gametime, root, out, "--min-score", 4) == lines[:2]
    assert set(load_scores(root)["model"]) == {"good", "poor"}


def test_without_scores_there_is_no_reward_and_another_manifest_is_kept(root, gametime, tmp_path):
    for folder in root.glob("*/*/scores-rules"):
        shutil.rmtree(folder)
    assert set(exported(gametime, root, tmp_path / "a")[0]) == {"path", "duration"}
    flags = "export", root, "--format", "moshi-finetune", "--out"
    assert "no scores" in gametime(*flags, tmp_path / "b", "--min-score", 4).err
    (tmp_path / "data.jsonl").write_text("mine")
    assert (gametime(*flags, tmp_path).code, (tmp_path / "data.jsonl").read_text()) == (2, "mine")


def test_an_export_keeps_what_was_edited_and_what_came_from_another_root(root, gametime, tmp_path):
    flags = "--format", "moshi-finetune", "--out", tmp_path / "data"
    first = exported(gametime, root / "good", tmp_path / "data")[0]
    assert "was exported from" in gametime("export", root / "poor", *flags).err
    for path, code in ((tmp_path / "data" / first["path"]).with_suffix(".json"), 0), (tmp_path / "data/data.jsonl", 2):
        path.write_text("edited")
        result = gametime("export", root / "good", *flags)
        assert (result.code, str(path) in result.err, path.read_text()) == (code, True, "edited")
        assert exported(gametime, root / "good", tmp_path / "data", "--overwrite")[0] == first


def test_an_earlier_releases_score_gets_its_reward_unless_an_llm_found_the_meaning_wrong(root):
    first, second = sorted(root.glob("good/**/scores-rules/**/*.json"))
    for path, content_grade in ((first, 5), (second, 2)):
        stored = json.loads(path.read_text())
        del stored["measurements"]["reward"]
        stored["measurements"]["content_grade"] = content_grade
        path.write_text(json.dumps(stored))
    assert load_scores(root / "good")["reward"].tolist() == pytest.approx([1, np.nan], nan_ok=True)


def test_more_samples_add_to_those_that_are_there(tmp_path, gametime):
    write_audio(tmp_path / "prompts/a.wav", [np.sin(np.arange(8000) / 5).astype(np.float32) / 4], 16000)
    record = "record", tmp_path / "prompts", tmp_path / "m", "--agent", PARROT, "--patience", 1, "--samples"
    assert gametime(*record, 2).code == 0
    assert "1 done, 2 already finished" in gametime(*record, 3).err
    assert sorted(path.stem for path in tmp_path.glob("m/audios/*.wav")) == [f"a_sample_{k}" for k in range(3)]
    assert "leaves 1 earlier take" in gametime(*record, 2, "--overwrite").err


class Echo:
    """It draws random numbers, as a model that samples does."""

    sample_rate, frame_samples = 16_000, 1600

    def __init__(self, delay_frames=5):
        self.waiting = [np.zeros(self.frame_samples, np.float32)] * delay_frames

    def step(self, frame):
        np.random.random(), random.random()
        self.waiting.append(frame)
        return self.waiting.pop(0)


def state_of_the_caller():
    import torch

    root = logging.getLogger()
    generators = random.getstate(), np.random.get_state()[1].tobytes(), torch.get_rng_state().numpy().tobytes()
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    return *generators, np.random.get_state()[2], torch.get_num_threads(), root.level, list(root.handlers), handlers


@pytest.mark.slow
def test_an_evaluation_is_the_commands_own_and_leaves_the_caller_and_the_disk_as_they_were(tmp_path, monkeypatch):
    from gametime.cli import main

    suite = tmp_path / "suite"
    assert main(["suite", str(suite), "--per-task", "1", "--tasks", "Simul.-Shadow"]) == 0
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    state = state_of_the_caller()
    aligner = Aligner()
    files = files_of(tmp_path), sorted(cache_folder().glob("[!m]*/*"))
    found = evaluate(Echo, suite, aligner)
    assert state_of_the_caller() == state
    assert (files_of(tmp_path), sorted(cache_folder().glob("[!m]*/*"))) == files
    assert (found["score"].tolist(), found["reward"].min() > 0.8, found["audio"].tolist()) == ([5], True, [None])

    kept = evaluate(Echo, suite, aligner, out=tmp_path / "step-1")
    assert kept.equals(load_scores(tmp_path / "step-1")) and kept["reward"].equals(found["reward"])
    assert read_score(next(tmp_path.glob("step-1/**/scores-rules/**/*.json"))).judge["suite"].startswith("generated")
    with pytest.raises(GameTimeError, match="holds other takes"):
        evaluate(lambda: Echo(9), suite, aligner, out=tmp_path / "step-1")


@pytest.mark.slow
def test_grpo_learns_to_meet_a_cue_from_the_reward():
    import grpo

    passing, _ = grpo.curve("Simul.-Cue", "reward")
    assert passing[0] < 0.1 and passing[-1] >= 0.9
