"""What earlier releases promised. The files in released/ were written by them, and are never made again.

Those in a folder that is named for a commit are that commit's, and the others are of release 0.1.0.
"""

import hashlib
import inspect
import json
import re
import shutil
from pathlib import Path

import pytest
from scripted import SUB_TASKS, files_of

import gametime as api
from gametime.cli import build_parser
from gametime.suite.choice import draw
from gametime.suite.material import load_material
from gametime.suite.scripts import perform
from gametime_common.files.sidecars import read_sidecar
from gametime_common.made_from import is_edited

RELEASED = Path(__file__).with_name("released")
BATCH = "--overwrite --shard 0/2 --limit 1"
SLURM = "--slurm --partition p --gpus 1 --time 5 --jobs 2 --sbatch a=b"
ALIGN = "--model tiny --device cpu --plain --swap-channels"
LLM = "--url u --url v --judge-model m --no-thinking --transcript-only --concurrency 2"
SHOWN = "--scores s --criterion turn_taking"
COMMANDS = [
    "demo --out d",
    f"run r {ALIGN} {LLM} --scores s {BATCH} {SLURM} --serve",
    *(f"download {what} --model m --out d --limit 1" for what in ("prompts", "outputs", "alignments", "scores")),
    f"align r {ALIGN} {BATCH} {SLURM}",
    f"judge r {LLM} --scores s {BATCH} {SLURM} --serve script",
    *(f"scores r {SHOWN} --format {f} --by task --timing" for f in ("text", "markdown", "csv", "json", "latex")),
    f"compare a b --mixed-judges {SHOWN}",
    f"report r --out d --portable {SHOWN}",
    f"check-judge r a b {LLM}",
    *(
        f"suite d --seed 1 --per-task 1 --extend f --oracle o --flaw {f}"
        for f in ("late", "hurried", "off-beat", "silent")
    ),
    "record p m --agent a --url u --agent-model m --voice v --instructions i --turn-detection {} --lead-in 1 "
    f"--tail 1 --patience 1 --concurrency 1 {BATCH}",
    *("demo", "run", "align", "judge", "scores", "report", "check-judge"),
]
COLUMNS = """model category family task id key template status criterion score reason turn_taking
    response_appropriateness instruction_following silent reply_gap_s overlap_s silence_held_s task_duration_s
    gap_mean_s gap_spread_s user_beat_s agent_beat_s shadow_lag_s cue_offset_s judge aligner version suite audio
    alignment score_file"""
MEASUREMENTS = """asked agent_words prompt_end_s reply_gap_s overlap_s silence_held_s task_start_s task_duration_s
    gaps_s gap_mean_s gap_spread_s user_beat_s agent_beat_s shadow_lags_s shadow_lag_s cue_offset_s"""
PARAMETERS = {
    "Alignment": "user agent warnings aligner audio_sha256 prompt",
    "Word": "text start_s end_s unclear",
    "read_alignment": "path",
    "measure": "alignment task",
    "score_by_rule": "alignment task",
    "load_scores": "root scores",
}


def stored(pattern):
    return next(RELEASED.glob(pattern))


@pytest.mark.parametrize("command", COMMANDS)
def test_released_flags_are_still_taken(command):
    assert build_parser().parse_known_args(command.split())[1] == []


@pytest.mark.parametrize("name", PARAMETERS)
def test_released_functions_keep_their_parameters_and_need_no_others(name):
    released, today = PARAMETERS[name].split(), list(inspect.signature(getattr(api, name)).parameters.values())
    assert [parameter.name for parameter in today[: len(released)]] == released
    assert all(parameter.default is not parameter.empty for parameter in today[len(released) :])


def test_released_names_and_measurements_stay():
    assert {*PARAMETERS, "Agent", "GameTimeError"} <= set(api.__all__)
    measured = api.measure(api.read_alignment(stored("model/*/alignments/**/*.jsonl")))
    assert [name for name in MEASUREMENTS.split() if not hasattr(measured, name)] == []


def test_a_released_alignment_opens_whole():
    alignment = api.read_alignment(path := stored("model/*/alignments/**/*.jsonl"))
    user, agent = map(json.loads, path.read_text().splitlines())
    for words, line in ((alignment.user, user), (alignment.agent, agent)):
        assert [[word.text, [word.start_s, word.end_s]] for word in words] == [w[:2] for w in line["alignments"]]
    assert (alignment.aligner, alignment.audio_sha256) == (user["aligner"], user["audio_sha256"])
    assert alignment.prompt == read_sidecar(stored("model/*/audios/**/*.flac")).prompt


@pytest.mark.parametrize(
    ("folder", "score", "judge"),
    [
        ("scores-rules", 5, r"rules \(rubric rules-1\)"),
        ("scores", 4, r"judge \(rubric llm-\w{8}, thinking, measurements\)"),
    ],
)
def test_a_released_score_opens_whole_with_the_released_columns(folder, score, judge):
    frame = api.load_scores(RELEASED / "model", folder)
    assert list(frame.columns[: len(COLUMNS.split())]) == COLUMNS.split()
    (row,) = frame.to_dict("records")
    assert (row["status"], row["score"], row["family"], row["version"]) == ("scored", score, "Simul.-Cue", "0.1.0")
    assert row["cue_offset_s"] == json.loads(Path(row["score_file"]).read_text())["measurements"]["cue_offset_s"]
    assert re.fullmatch(judge, row["judge"])
    assert (row["aligner"], row["suite"]) == (
        "gametime-1 (openai/whisper-small, int8)",
        "generated, seed 0, material 133002",
    )


def test_a_released_suite_is_recorded_with_its_request(tmp_path, gametime):
    agent = f"{Path(__file__).parents[3]}/examples/parrot.py:Parrot"
    assert gametime("record", RELEASED / "suite", tmp_path, "--agent", agent, "--lead-in", 0).code == 0
    prompt = read_sidecar(next(tmp_path.rglob("*.wav"))).prompt
    written = json.loads(stored("suite/**/*.gametime.json").read_text())["prompt"]
    assert (prompt.text, list(prompt.ask.timing.marks_s)) == (written["text"], written["ask"]["timing"]["marks_s"])


def test_released_work_is_not_done_again(tmp_path, gametime):
    shutil.copytree(RELEASED / "model", tmp_path, dirs_exist_ok=True)
    for command in (["align"], ["judge", "--rules"]):
        assert ": 0 done" in gametime(*command, tmp_path).err
    assert files_of(tmp_path) == files_of(RELEASED / "model")


def test_a_released_suite_is_never_mixed_with_todays(tmp_path, gametime):
    pytest.importorskip("piper", reason="needs the suite extra")
    shutil.copytree(RELEASED / "suite", tmp_path, dirs_exist_ok=True)
    assert gametime("suite", tmp_path, "--per-task", 1, "--tasks", "Simul.-Cue").code == 2
    assert files_of(tmp_path) == files_of(RELEASED / "suite")


@pytest.mark.parametrize(("commit", "stated"), [("6fe8ad9", []), ("430a795", ["--prompts", "prompts.jsonl"])])
def test_a_later_releases_work_opens_whole_and_is_not_done_again(tmp_path, gametime, monkeypatch, commit, stated):
    monkeypatch.chdir(shutil.copytree(RELEASED / commit, tmp_path / "copy"))
    written = json.loads(next(Path().glob("model/**/scores-rules/**/*.json")).read_text())
    assert api.load_scores("model", "scores-rules")["score"].tolist() == [written["instruction_following"]["score"]]
    assert api.load_scores("model", "scores-people")["score"].tolist() == [3]
    for command in (["align", "model"], ["judge", "model", "--rules", *stated], ["import", "ratings.json", "model"]):
        assert ": 0 done" in gametime(*command).err
    assert files_of(Path()) == files_of(RELEASED / commit)

    shutil.rmtree(next(Path().glob("model/**/scores-people")))
    assert gametime("import", "ratings.json", "model").code == 0
    assert gametime("judge", "model", "--rules", "--overwrite", *stated).code == 0
    assert api.load_scores("model", "scores-people")["turn_taking"].tolist() == [5]
    assert api.load_scores("model", "scores-rules")["score"][0] >= 4


def test_a_released_suite_with_a_stated_cue_is_played_with_it(tmp_path, gametime):
    agent = f"{Path(__file__).parents[3]}/examples/parrot.py:Parrot"
    assert gametime("record", RELEASED / "430a795/suite", tmp_path, "--agent", agent).code == 0
    prompt = read_sidecar(next(tmp_path.rglob("*.wav"))).prompt
    assert (prompt.ask.timing.kind, [(cue.text, cue.delay_s) for cue in prompt.cues]) == ("stop", [("Stop.", 1.5)])
    assert prompt.fields["speaker"] == "A"


def texts_of(seed, material):
    """Everything that is said in a suite, by whom and when."""
    for task in SUB_TASKS:
        for index in range(3):
            made = perform(draw(task, index, seed, material), "chatty", material)
            for start_s, sound in made.user.placed + made.agent.placed:
                yield f"{made.brief.id} {start_s} {sound.text}"


@pytest.mark.parametrize(
    ("seed", "extension", "name", "texts"),
    [
        (0, "", "29cb4d", "1968ec9ff685"),
        (7, "", "29cb4d", "a0e081e2ef52"),
        (7, '[ranges]\ngap_s = [4, 6]\n[categories]\nmoons = ["Io", "Titan", "Europa"]', "531c49", "b5d931618a6f"),
    ],
)
def test_a_seed_keeps_its_texts_and_its_suite_its_name(tmp_path, seed, extension, name, texts):
    (path := tmp_path / "more.toml").write_text(extension)
    material = load_material(path)
    assert material.digest == name
    assert hashlib.sha256("\n".join(texts_of(seed, material)).encode()).hexdigest()[:12] == texts


def test_a_released_suites_prompts_are_known_to_be_unedited(tmp_path):
    path = shutil.copytree(RELEASED / "430a795/suite", tmp_path / "suite") / "prompts.jsonl"
    assert not is_edited(path)
    path.write_text(path.read_text() + "\n")
    assert is_edited(path)
