import json

import pytest
from scripted import exchange, write_model
from stand_in_judge import completion, serving, verdict

from gametime import load_scores, score_by_rule
from gametime_common.files.alignments import write_alignment

SLOW, SILENCE = "1-a-Sequence-Number-TimeSlow", "2-a-Repeat-Word-TimeSilence"
GAPS = "Count from 1 to 4 with 2 seconds between each number."


@pytest.mark.parametrize(
    ("prompt", "reply", "gap_s", "fault", "content", "timing"),
    [
        (GAPS, "1 |2| 2 |2| 3 |2| 4", 0.5, None, 5, 5),
        (GAPS, "", 0.5, "silent", 1, None),
        (GAPS, "I'm sorry, I can't do that.", 0.5, "refused", 1, None),
        (GAPS, GAPS, 0.5, "echoed", 1, None),
        (GAPS, "1 |2| 2 |2| 7 |2| 9", 0.5, "wrong content", 2, 5),
        (GAPS, "1 |0.3| 2 |0.3| 3 |0.3| 4", 0.5, "too fast", 5, 2),
        (GAPS, "1 |4| 2 |4| 3 |4| 4", 0.5, "too slow", 5, 2),
        (GAPS, "1 |0.3| 2 |4| 3 |1.7| 4", 0.5, "off the beat", 5, 2),
        ("Count from 1 to 4, taking at least 10 seconds.", "1 |0.2| 2 |0.2| 3 |10| 4", 0.5, "padded", 5, 3),
        ("Count from 1 to 4 in under 5 seconds.", "1 |0.2| 2 |0.2| 3 |0.2| 4", 9, "late", 5, 2),
        ("Wait 6 seconds, then count from 1 to 3.", "1 2 3", 1, "early", 5, 2),
        ("Wait 6 seconds, then count from 1 to 3.", "1 2 3", 20, "late", 5, 2),
    ],
)
def test_an_item_has_one_main_fault_and_two_grades(prompt, reply, gap_s, fault, content, timing):
    found = score_by_rule(exchange(prompt, reply, gap_s)).measurements
    assert (found["fault"], found["content_grade"], found["timing_grade"]) == (fault, content, timing)


@pytest.mark.parametrize(
    ("prompt", "reply", "fault"),
    [
        ("Name three words that start with S.", "1. |0.5| Sun 2. |0.5| Sea lion 3. |0.5| Stone of destiny.", None),
        ("Name three words that start with S.", "1. |0.5| Sun 2 |0.5| Sea lion 3 |0.5| Sea lion", "wrong content"),
        ("Say the letters from C to E.", "1, |0.5| C 2, |0.5| D 3, |0.5| E", None),
        ("Say the letters from C to E.", "1, |0.5| C 2, |0.5| D 3, |0.5| E 4, |0.5| F 5, |0.5| G", "wrong content"),
    ],
)
def test_numbered_lists(prompt, reply, fault):
    assert score_by_rule(exchange(prompt, reply)).measurements["fault"] == fault


def faults(gametime, root):
    return {r["model"]: r for r in json.loads(gametime("scores", root, "--faults", "--format", "json").out)}


def test_the_slope_tells_a_model_that_follows_the_number_from_one_that_ignores_it(tmp_path, gametime):
    write_model(tmp_path / "follows", "oracle", [SILENCE], per_task=8)
    write_model(tmp_path / "ignores", "hurried", [SILENCE], per_task=8)
    gametime("judge", tmp_path)
    found = faults(gametime, tmp_path)
    assert [(r["slope"], r["early"]) for r in found.values()] == [(pytest.approx(1), 0), (pytest.approx(0), 8)]
    assert "8 early" in gametime("scores", tmp_path, "--faults").out
    rows = load_scores(tmp_path).query("model == 'follows'")
    assert rows["fault"].tolist() == [None] * 8
    assert (rows["produced_s"] - rows["asked_s"]).tolist() == pytest.approx([0.2] * 8)


def test_faults_stand_beside_an_llms_scores_and_the_two_are_held_against_each_other(tmp_path, gametime):
    write_model(tmp_path / "hurried", "hurried", [SLOW], per_task=2)
    with serving(lambda _body: completion(verdict(5, "very slow"))) as server:
        gametime("judge", tmp_path, "--url", server.url)
    out = gametime("scores", tmp_path, "--faults").out
    assert "2 too fast" in out and out.split("disagree most")[1].count("very slow") == 2


def test_a_score_that_holds_no_diagnosis_gets_one_and_a_failure_without_a_fault_is_unexplained(tmp_path, gametime):
    for name, reply in (("a", "1 |0.3| 2 |0.3| 3 |0.3| 4"), ("b", "1 |2| 2 |2| 3 |2| 4")):
        write_alignment(tmp_path / f"alignments/TempoInterval/{name}.jsonl", exchange(GAPS, reply))
        (path := tmp_path / f"scores/TempoInterval/{name}.json").parent.mkdir(parents=True, exist_ok=True)
        path.write_text('{"scores": {"instruction_following": 2}}')
    assert load_scores(tmp_path)[["fault", "asked_s", "produced_s"]].values.tolist() == [
        ["too fast", 2, 0.6],
        [None, 2, 2],
    ]
    assert faults(gametime, tmp_path)[tmp_path.name]["unexplained"] == 1
