"""--prompts: every model that heard a prompt is held to the same reading of it."""

import json
from dataclasses import replace

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from scripted import EXAMPLES, dialogue, files_of, track
from stand_in_judge import serving

from gametime import Alignment, Word, load_scores, read_alignment
from gametime_align import jobs
from gametime_align.timing.warnings import Transcript
from gametime_common.files.alignments import write_alignment
from gametime_common.files.audio import write_audio
from gametime_common.files.scores import read_score
from gametime_common.files.sidecars import Sidecar

COUNT, TEMPO = "1-a-Sequence-Number", "1-a-Sequence-Number-TempoAdhere"
PROMPT, BEATS = "Please count from 1 to 4 for me.", "Keep my pace. |1| 1 |1| 2 |1| 3 |1| Now count from 5 to 7."


def put_prompt(folder, script, task=COUNT, category="basic"):
    path = folder / f"{category}_instructions/alignments/{task}/{task}-11-01.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    words = [[word.text, [word.start_s, word.end_s], "SPEAKER_USER"] for word in track(script, 0).words()]
    path.write_text(json.dumps({"alignments": words}))
    return folder


def put(model, heard, reply, task=COUNT, category="basic", suffix=""):
    user = track(heard, 3)
    path = model / f"{category}_instructions/alignments/{task}/test/{task}-11-01{suffix}.jsonl"
    write_alignment(path, Alignment(user.words(), track(reply, user.end_s + 0.5).words()))


def only_score(folder):
    (path,) = folder.rglob("scores-rules/*/*/*.json")
    return read_score(path)


def test_a_misheard_word_no_longer_changes_the_task(tmp_path, gametime):
    put(tmp_path / "r/clear", PROMPT, "1 2 3 4")
    put(tmp_path / "r/muffled", PROMPT.replace("4", "40"), "1 2 3 4", suffix="_sample_2")
    gametime("judge", tmp_path / "r", "--scores", "heard")
    assert gametime("run", tmp_path / "r", "--prompts", put_prompt(tmp_path / "p", PROMPT)).code == 0
    assert [load_scores(tmp_path / "r", name)["score"].dropna().tolist() for name in ("heard", None)] == [
        [5, 1],
        [5, 5],
    ]
    score = only_score(tmp_path / "r/muffled")
    assert (score.measurements["reply_gap_s"], score.judge["settings"]) == (0.5, {"prompts": True})


@pytest.mark.parametrize("heard", [BEATS, BEATS.replace("|1| 2 |1|", "|2.3|")], ids=["all heard", "a beat missed"])
def test_the_times_come_from_the_recording(tmp_path, gametime, heard):
    put(tmp_path / "m", heard, "5 |1| 6 |1| 7", TEMPO, "advanced")
    gametime("judge", tmp_path / "m", "--prompts", put_prompt(tmp_path / "p", BEATS, TEMPO, "advanced"))
    score = only_score(tmp_path / "m")
    assert score.measurements["asked"]["timing"]["marks_s"] == [4.9, 6.2, 7.5]
    assert score.instruction_following.score == 5


def test_the_llm_reads_the_prompts_own_words(tmp_path, gametime):
    put(tmp_path / "m", PROMPT.replace("4", "40"), "1 2 3 4")
    with serving() as judge:
        gametime("judge", tmp_path / "m", "--url", judge.url, "--prompts", put_prompt(tmp_path / "p", PROMPT))
    message = judge.requests[0]["messages"][1]["content"]
    assert ('["Please",3.0,' in message, '"40"' in message) == (True, False)


def test_a_table_says_when_only_some_models_prompts_were_known(tmp_path, gametime):
    put(tmp_path / "theirs", PROMPT, "1 2 3 4")
    put(tmp_path / "mine", PROMPT, "1 2 3 4")
    alignment = read_alignment(path := next(tmp_path.glob("mine/**/*.jsonl")))
    write_alignment(path, replace(alignment, prompt_words=alignment.user))
    assert "for theirs, what was asked was read from the recordings" in gametime("run", tmp_path).out


@pytest.mark.parametrize("heard", ["What is the capital of Peru?", "Please count from 12 to 19 for me.", ""])
def test_a_recording_of_something_else_is_named_and_gets_no_score(tmp_path, gametime, heard):
    put(tmp_path / "m", heard, "Lima.")
    result = gametime("judge", tmp_path / "m", "--prompts", put_prompt(tmp_path / "p", PROMPT))
    assert (result.code, "11-01.jsonl: not a recording of its prompt" in result.err) == (1, True)
    assert list(tmp_path.rglob("scores-rules")) == []


def test_a_missing_prompt_is_a_warning_and_a_changed_one_is_judged_again(tmp_path, gametime):
    put(tmp_path / "m", PROMPT, "1 2 3 4")
    put(tmp_path / "m", PROMPT, "1 2 3 4", suffix="b")
    command = "judge", tmp_path / "m", "--prompts", put_prompt(tmp_path / "p", PROMPT)
    assert "has no prompt for 1 item" in gametime(*command).err
    assert "0 done, 2 already finished" in gametime(*command).err
    put_prompt(tmp_path / "p", PROMPT.replace("4", "5"))
    assert "1 done, 1 already finished" in gametime(*command).err


@pytest.mark.parametrize("name", ["absent", "empty"])
def test_a_folder_without_prompts_stops_the_run(tmp_path, gametime, name):
    put(tmp_path / "m", PROMPT, "1 2 3 4")
    (tmp_path / "empty").mkdir()
    before, result = files_of(tmp_path), gametime("run", tmp_path / "m", "--prompts", tmp_path / name)
    assert (result.code, "download prompts" in result.err, files_of(tmp_path)) == (2, True, before)


def test_a_parquet_prompts_pause_tags_are_pauses(tmp_path, gametime):
    text = 'Keep my pace. <sil="1s"/> tick <sil="900ms"/>tock<sil="900ms"/> ping <sil="1000ms"/> Now count from 5 to 7.'
    (tmp_path / "p/advanced").mkdir(parents=True)
    table = pyarrow.table({"id": [f"{TEMPO}/test/{TEMPO}-11-01.wav"], "text": [text], "alignment": [""]})
    pyarrow.parquet.write_table(table, tmp_path / "p/advanced/test-00000.parquet")
    heard = "Keep my pace. |1| tick |1| talk |1| ping |1| Now count from 5 to 70."
    put(tmp_path / "m", heard, "5 |1.15| 6 |1.15| 7", TEMPO, "advanced")
    gametime("judge", tmp_path / "m", "--prompts", tmp_path / "p")
    score = only_score(tmp_path / "m")
    assert (score.measurements["user_beat_s"], score.instruction_following.score) == (1.45, 5)


def test_a_suites_exact_request_is_moved_to_the_recordings_clock(tmp_path, gametime):
    made = dialogue("7-a-Game-RockPaperScissors-SimulSpeakCue")
    write_audio(
        tmp_path / f"p/advanced_instructions/audios/{made.brief.stem}.wav",
        [np.zeros(9, "f")],
        16000,
        Sidecar(prompt=made.prompt),
    )
    user, agent = ([Word(w.text, w.start_s + 2, w.end_s + 2) for w in side.words()] for side in (made.user, made.agent))
    write_alignment(tmp_path / f"m/advanced_instructions/alignments/{made.brief.stem}.jsonl", Alignment(user, agent))
    gametime("judge", tmp_path / "m", "--prompts", tmp_path / "p")
    assert only_score(tmp_path / "m").measurements["cue_offset_s"] == 0


def test_record_keeps_the_prompts_words_and_the_judge_needs_no_flag(tmp_path, gametime, monkeypatch):
    class Muffled:
        files_at_once = 1

        def transcribe(self, _user, _agent, _prompt):
            user = track(PROMPT.replace("4", "40"), 1)
            return Transcript(tuple(user.words())), Transcript(tuple(track("1 2 3 4", user.end_s + 1).words()))

    monkeypatch.setattr(jobs, "load_engine", lambda _settings: Muffled())
    prompts = put_prompt(tmp_path / "p", PROMPT)
    write_audio(prompts / f"basic_instructions/audios/{COUNT}/test/{COUNT}-11-01.wav", [np.ones(1600, "f") / 4], 16000)
    gametime("record", prompts, tmp_path / "m", "--agent", f"{EXAMPLES}/parrot.py:Parrot", "--tail", 1)
    gametime("align", tmp_path / "m")
    gametime("judge", tmp_path / "m")
    assert only_score(tmp_path / "m").instruction_following.score == 5
