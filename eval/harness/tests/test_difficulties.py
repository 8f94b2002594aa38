"""A suite's difficulties, and scores grouped by its prompts' fields."""

import json
from dataclasses import replace

import habits
import pytest
from scripted import material

from gametime import Alignment, Word, grade
from gametime.suite.choice import EVERY_TASK, draw
from gametime.suite.material import load_material
from gametime.suite.scripts import perform
from gametime_common.files.alignments import write_alignment
from gametime_common.files.prompts import read_lines
from gametime_common.files.sidecars import read_sidecar
from gametime_common.tasks import task_named


def lines_of(gametime, folder, *flags):
    assert gametime("suite", folder, "--text-only", *flags).code == 0
    return read_lines(folder / "prompts.jsonl")


def test_with_no_flag_a_suite_is_the_benchmarks_45_at_three_difficulties(tmp_path, gametime):
    lines = lines_of(gametime, tmp_path, "--per-task", 3)
    assert (len({line.task for line in lines}), lines[0].suite.split(",")[0]) == (45, "generated-4")
    timed = {(line.task, line.own["difficulty"]) for line in lines if line.ask.timing}
    assert len(timed) == 31 * 3


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["reactive"], 10),
        (["React-Stop", "timeexact"], 5),
        (["TempoAdjust"], 2),
        (["Sequence"], 3),
        (["Sequence-Spell"], 1),
    ],
)
def test_tasks_are_picked_by_category_family_or_name(tmp_path, gametime, names, count):
    assert len(lines_of(gametime, tmp_path, "--per-task", 1, "--tasks", *names)) == count


def test_a_task_that_does_not_exist_is_refused_with_those_that_do(tmp_path, gametime):
    result = gametime("suite", tmp_path, "--tasks", "React-Jump")
    assert (result.code, "React-Stop" in result.err) == (2, True)


def test_a_larger_suite_holds_a_smaller_one(tmp_path, gametime):
    assert lines_of(gametime, tmp_path, "--per-task", 1) == lines_of(gametime, tmp_path, "--per-task", 2)[::2]


def test_a_text_only_line_keeps_its_cues_and_grades_a_recording_made_elsewhere(tmp_path, gametime):
    (line, *_) = lines_of(gametime, tmp_path, "--per-task", 1, "--tasks", "React-Resume")
    made = perform(draw(line.task, 0, 0, material()), "oracle", material())
    assert line.cues == made.brief.cues and grade(made.alignment(), line.stored()).score == 5


def test_an_extensions_range_replaces_the_difficulties_own(tmp_path):
    (path := tmp_path / "more.toml").write_text("[ranges]\nsilence_s = [40, 55]")
    drawn = [draw("4-b-Recall-Letter-TimeSilence", k, 0, load_material(path)) for k in range(12)]
    assert all(40 <= brief.ask.timing.seconds <= 55 for brief in drawn)
    assert all(brief.ask.timing.seconds >= 50 for brief in drawn if brief.fields["difficulty"] == "hard")


def test_the_oracle_passes_every_timed_task_at_every_difficulty():
    briefs = (draw(task, k, 0, material()) for task in EVERY_TASK for k in range(6))
    made = [perform(brief, "oracle", material()) for brief in briefs if brief.ask.timing]
    assert [each.brief.id for each in made if not habits.passes(each, each.agent)] == []


@pytest.mark.parametrize("family", ["Time-Fast", "Time-Exact", "Simul.-Cue", "React-Stop"])
def test_no_ordinary_habit_passes_much_over_a_third(family):
    share, _ = habits.best_habit(habits.dialogues_of(family, 30), habits.habits(family, material(), extreme=False))
    assert share <= 0.4


def test_a_voice_and_each_noise_level_give_prompts_that_differ_in_nothing_else(tmp_path, gametime):
    pytest.importorskip("piper", reason="needs the suite extra")
    flags = ["--tasks", "Sequence-Spell", "--per-task", 1, "--voice", "john", "--snr", 10, -5]
    assert gametime("suite", tmp_path, *flags).code == 0
    files = sorted(tmp_path.rglob("*.wav"))
    prompts = [read_sidecar(file).prompt for file in files]
    assert [(each.snr_db, each.fields["snr"], each.fields["voice"]) for each in prompts] == [
        (-5, -5, "john"),
        (10, 10, "john"),
    ]
    assert files[0].read_bytes() == files[1].read_bytes()


@pytest.fixture
def root(tmp_path, gametime):
    """A model that fails the hard prompts alone."""
    for index in range(12):
        brief = draw("4-b-Recall-Letter-TimeSilence", index, 0, material())
        made = perform(brief, "hurried" if brief.fields["difficulty"] == "hard" else "oracle", material())
        prompt = replace(made.prompt, fields=made.prompt.fields | {"note": "<b>" if index % 2 else ["a", 1]})
        path = tmp_path / "m" / task_named(brief.task).folder / f"alignments/{brief.stem}.jsonl"
        write_alignment(path, replace(made.alignment(), prompt=prompt))
    gametime("judge", tmp_path)
    return tmp_path


def test_scores_by_a_field_show_where_the_model_breaks(root, gametime):
    records = json.loads(gametime("scores", root, "--by", "difficulty", "--format", "json").out)
    assert [(each["difficulty"], each["pass_rate"], each["scored"]) for each in records] == [
        ("easy", 1, 4),
        ("medium", 1, 4),
        ("hard", 0, 4),
    ]
    assert records[0]["pass_low"] < 0.5 < records[2]["pass_high"] < 1
    by_seconds = json.loads(gametime("scores", root, "--by", "asked_s", "--format", "json").out)
    assert (by_seconds[0]["pass_rate"], by_seconds[-1]["pass_rate"]) == (1, 0)
    assert "where difficulty is hard" in gametime("scores", root, "--by", "difficulty", "--faults").out
    assert json.loads(gametime("scores", root, "--by", "difficulty", "--format", "metrics").out)[
        "advanced/Time-Silence/difficulty_hard/mean"
    ] == pytest.approx(2)


def test_a_field_that_no_prompt_has_is_refused_with_those_that_there_are(root, gametime):
    result = gametime("scores", root, "--by", "hardness")
    assert (result.code, "difficulty, length, note" in result.err) == (2, True)


def test_the_report_draws_the_pass_rate_against_each_field(root, gametime):
    assert gametime("report", root).code == 0
    page = (root / "report/index.html").read_text()
    assert "m, hard: 0% pass [0%," in page and "m, &lt;b&gt;: " in page


@pytest.mark.parametrize("family", ["React-Stop", "React-Resume", "React-Tempo", "React-Switch"])
@pytest.mark.parametrize("beat_s", [0.15, 0.3, 0.45, 0.6, 1, 1.5, 3, 8])
def test_a_deaf_agent_fails_at_any_pace(family, beat_s):
    scores = []
    for made in habits.dialogues_of(family, 18):
        starts_s = [(item, made.prompt.end_s + 0.5 + k * beat_s) for k, item in enumerate(made.brief.answers[0])]
        said = [Word(item, at_s, at_s + min(beat_s, 0.3)) for item, at_s in starts_s]
        scores.append(grade(Alignment(made.user.words(), said, prompt=made.prompt)).score)
    assert sum(score is not None and score < 4 for score in scores) >= 0.9 * len(scores), scores
