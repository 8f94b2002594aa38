"""No wrong number without a word, and no work replaced unasked."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scripted import exchange, files_of, write_model
from stand_in_judge import serving

from gametime import Alignment, GameTimeError, Word, load_scores
from gametime_align import jobs
from gametime_align.timing.warnings import Transcript
from gametime_common import errors
from gametime_common.files.audio import write_audio

pytestmark = pytest.mark.skipif(not errors.can_align_here(), reason="the aligner has no build for this machine")
TASK, RELEASED = "1-a-Sequence-Number", Path(__file__).with_name("released")


class CountingEngine:
    """Hears a count to 3, done right by a loud agent and cut short by a soft one."""

    files_at_once = 1

    def transcribe(self, _user, agent, _prompt):
        heard = exchange("Count to 3.", "1 2 3" if agent.max() > 0.3 else "1")
        return Transcript(tuple(heard.user)), Transcript(tuple(heard.agent))


@pytest.fixture(autouse=True)
def engine(monkeypatch):
    monkeypatch.setattr(jobs, "load_engine", lambda _settings: CountingEngine())


def record(path, loud=True):
    write_audio(path, [np.full(1600, level, np.float32) for level in (0.1, 0.5 if loud else 0.2)], 16000)
    return path


def convert(wav):
    soundfile.write(wav.with_suffix(".flac"), *soundfile.read(wav, dtype="int16"))
    wav.unlink()


def scored(root):
    return {row.model: row.status if row.score != row.score else row.score for row in load_scores(root).itertuples()}


def test_two_folders_with_the_same_recordings_are_two_models(tmp_path, gametime):
    for name in ("good", "poor"):
        record(tmp_path / f"{name}/{TASK}-01.flac", name == "good")
    (tmp_path / "screen.mov").touch()
    assert gametime("run", tmp_path).code == 0
    assert scored(tmp_path) == {"good": 5, "poor": 2}


def test_models_that_were_pooled_earlier_get_a_warning(tmp_path, gametime):
    for name in ("good", "poor"):
        record(tmp_path / f"audios/{name}/{TASK}-01.flac")
    assert "count as one model's" in gametime("run", tmp_path).out


def test_a_model_further_down_stays_in_the_table_and_one_that_cannot_be_opened_is_named(tmp_path, gametime):
    for folder in ("a", "runs/b", "c/c"):
        write_model(tmp_path / folder, tasks=[TASK])
    gametime("judge", tmp_path)
    assert scored(tmp_path) == {"a": 5, "runs/b": 5, "c": 5}
    (tmp_path / "d").symlink_to(tmp_path / "unmounted")
    assert "d: cannot be opened" in gametime("scores", tmp_path).err


def test_means_over_different_items_are_flagged(tmp_path, gametime):
    for name, count in (("all", 3), ("some", 1)):
        write_model(tmp_path / name, tasks=[TASK], per_task=count)
    assert "over different items. Missing, but scored for another model: 2 of some" in gametime("run", tmp_path).out


@pytest.mark.parametrize("change", ["replaced", "broken", "replaced and its alignment deleted"])
def test_a_score_does_not_outlive_its_recording(tmp_path, gametime, change):
    path = record(tmp_path / f"m/{TASK}.wav")
    gametime("run", tmp_path / "m")
    path.write_text("broken") if change == "broken" else record(path, loud=False)
    if "deleted" in change:
        (tmp_path / f"m/alignments/{TASK}.jsonl").unlink()
    assert scored(tmp_path / "m") == {"m": "not aligned"}


def test_a_converted_copy_beside_the_recording_hides_no_score(tmp_path, gametime):
    path = record(tmp_path / f"{TASK}.wav")
    gametime("run", tmp_path)
    shutil.copy(path, path.with_suffix(".flac"))
    assert scored(tmp_path) == {tmp_path.name: 5}


def test_a_correction_outlasts_a_change_of_the_audio_and_shows_in_the_signature(tmp_path, gametime):
    wav, path = record(tmp_path / f"{TASK}.wav"), tmp_path / f"alignments/{TASK}.jsonl"
    gametime("run", tmp_path)
    path.write_text(corrected := path.read_text().replace('["2"', '["7"'))
    convert(wav)
    result = gametime("run", tmp_path)
    assert (path.read_text(), "int8), corrected by hand" in result.out, scored(tmp_path)[tmp_path.name]) == (
        corrected,
        True,
        2,
    )
    record(wav.with_suffix(".flac"), loud=False)
    assert "input has since changed" in gametime("align", tmp_path).err
    assert (path.read_text(), scored(tmp_path)[tmp_path.name]) == (corrected, "not aligned")


def test_a_released_alignment_that_may_be_corrected_is_kept_as_a_copy(tmp_path, gametime):
    shutil.copytree(RELEASED / "model", tmp_path, dirs_exist_ok=True)
    before = (path := next(tmp_path.rglob("*.jsonl"))).read_bytes()
    record(next(tmp_path.rglob("*.flac")))
    assert "may hold corrections" in gametime("align", tmp_path).err
    assert path.with_suffix(".replaced").read_bytes() == before != path.read_bytes()


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("resave", ["line endings", "pretty"])
def test_saving_an_alignment_anew_is_no_change(tmp_path, gametime, released, resave):
    if released:
        shutil.copytree(RELEASED / "model", tmp_path, dirs_exist_ok=True)
    else:
        with serving() as judge:
            gametime("judge", write_model(tmp_path, tasks=[TASK]), "--url", judge.url)
    lines = (path := next(tmp_path.rglob("*.jsonl"))).read_text().splitlines()
    lines = lines if resave == "line endings" else [json.dumps(json.loads(line), indent=2) for line in lines]
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert "0 done" in gametime("judge", tmp_path, "--scores", "scores").err
    assert scored(tmp_path) == {tmp_path.name: 4}


def test_the_rules_never_replace_an_llms_score_even_an_outdated_one(tmp_path, gametime):
    with serving() as judge:
        gametime("judge", write_model(tmp_path, tasks=[TASK]), "--url", judge.url)
    next(tmp_path.rglob("*.jsonl")).write_text("[]\n[]")
    before = files_of(tmp_path)
    assert "input has since changed" in gametime("judge", tmp_path, "--rules", "--scores", "scores").err
    assert files_of(tmp_path) == before


@pytest.mark.parametrize("name", ["basic.pdf", "advanced.svg", "report.css", "items/cell-0.js"])
@pytest.mark.parametrize("reported_before", [False, True])
def test_a_report_replaces_none_of_the_users_files(tmp_path, gametime, name, reported_before):
    gametime("judge", root := write_model(tmp_path / "m", tasks=[TASK]))
    if reported_before and name != "report.css":
        gametime("report", root, "--out", tmp_path / "out")
    (path := tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    result = gametime("report", root, "--out", tmp_path / "out")
    assert (result.code, name in result.err, path.read_text()) == (2, True, "mine")


@pytest.mark.parametrize("span", [(float("nan"), 1), (0, float("inf")), (2, 1), (-1, 1), (500, 800), (3700, 3701)])
def test_the_api_refuses_the_times_that_the_file_reader_does(span):
    with pytest.raises(GameTimeError, match="seconds"):
        Alignment([Word("count", *span)], [])


def test_the_api_puts_words_in_order_as_the_file_reader_does():
    assert [word.text for word in Alignment([Word("b", 1, 2), Word("a", 0, 1)], []).user] == ["a", "b"]


@pytest.mark.slow
def test_where_the_aligner_has_no_build_the_demo_runs_and_align_says_why(tmp_path, gametime, monkeypatch):
    monkeypatch.setattr(errors.sys, "platform", "darwin")
    monkeypatch.setattr(errors.platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(errors, "find_spec", lambda _name: None)
    assert gametime("demo", "--out", tmp_path).code == 0
    assert "no build for this kind of machine" in gametime("align", tmp_path, "--overwrite").err
