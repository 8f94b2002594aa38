"""Suites for training: splits that share nothing, and a right answer for each prompt."""

import json
from collections import defaultdict
from dataclasses import asdict, replace
from itertools import chain, combinations
from typing import get_args

import pytest
from scripted import dialogue

from gametime import Alignment, GameTimeError, Word, grade
from gametime.suite.choice import chosen_briefs
from gametime.suite.material import load_material
from gametime.suite.options import Split, SuiteOptions

SPLITS = get_args(Split)
EVERYTHING = ("basic", "advanced", "reactive", "Time-Exact")


def lines_of(gametime, folder, *flags):
    result = gametime("suite", folder, *flags)
    assert result.code == 0, result.err
    return [json.loads(line) for line in (folder / "prompts.jsonl").read_text().splitlines()]


def pieces_of(material):
    """Each wording, cue, sentence and word, and the name of each list or question."""
    tables = asdict(material)
    del tables["ranges"]
    texts = [text for name in ("wordings", "cues", "lists") for each in tables.pop(name).values() for text in each]
    return {text.lower() for text in (*texts, *(key for table in tables.values() for key in table))}


def graded(line):
    return grade(Alignment([], [Word(**word) for word in line["reference"]]), line)


def test_no_two_splits_share_anything_nor_any_with_the_plain_suite():
    for one, other in combinations([load_material(), *(load_material(split=split) for split in SPLITS)], 2):
        assert pieces_of(one) & pieces_of(other) == set()


def test_an_extension_is_dealt_out_among_the_splits(tmp_path):
    sentences = [f"This is sentence {k}." for k in range(20)]
    (path := tmp_path / "more.toml").write_text(f"[lists]\nsentences = {json.dumps(sentences)}")
    dealt = [[s for s in load_material(path, split).lists["sentences"] if s in sentences] for split in SPLITS]
    assert all(dealt) and sorted(chain(*dealt)) == sorted(sentences)


@pytest.mark.parametrize("split", SPLITS)
def test_200_prompts_of_a_sub_task_are_nine_tenths_distinct(tmp_path, split):
    options = SuiteOptions(tmp_path, 3, 200, tasks=EVERYTHING, split=split)
    texts = defaultdict(set)
    for brief in chosen_briefs(options, load_material(split=split))[1]:
        texts[brief.task].add((brief.text, *(cue.text for cue in brief.cues)))
    assert len(texts) == 58 and {task: len(each) for task, each in texts.items() if len(each) < 180} == {}


@pytest.mark.parametrize("split", SPLITS)
def test_every_line_has_a_reference_answer_that_passes(tmp_path, gametime, split):
    lines = lines_of(gametime, tmp_path, "--text-only", "--split", split, "--per-task", 12, "--tasks", *EVERYTHING)
    assert lines[0]["suite"].startswith(f"generated-4 {split}, seed 0")
    grades = [(line["text"], graded(line)) for line in lines]
    assert [(text, each.reason) for text, each in grades if each.fault or (each.reward or 1) < 0.8] == []


def test_a_training_split_has_tasks_that_only_meaning_can_grade_only_if_asked(tmp_path, gametime):
    flags = "--text-only", "--per-task", 1, "--split"
    lines = lines_of(gametime, tmp_path / "a", *flags, "train")
    assert len(lines) == 24 and all(graded(line).content_grade for line in lines)
    assert len(lines_of(gametime, tmp_path / "b", *flags, "train", "--tasks", "Open-Ended")) == 2
    assert len(lines_of(gametime, tmp_path / "c", *flags, "validation")) == 45


def test_a_voiced_suite_has_its_references_too_and_keeps_a_file_that_was_edited(tmp_path, gametime):
    pytest.importorskip("piper", reason="needs the suite extra")
    lines_of(gametime, tmp_path, "--per-task", 1, "--tasks", "Simul.-Cue")
    lines = lines_of(gametime, tmp_path, "--per-task", 1, "--tasks", "1-a-Sequence-Number-ReactResume")
    assert [graded(line).score for line in lines] == [5, 5]
    (tmp_path / "prompts.jsonl").write_text(json.dumps(edited := lines[0] | {"mine": 1}))
    assert lines_of(gametime, tmp_path, "--per-task", 1, "--tasks", "Simul.-Cue") == [edited]


def test_a_prompt_of_ones_own_has_a_reference_unless_only_an_llm_could_write_one(tmp_path, gametime):
    (path := tmp_path / "mine.txt").write_text("Count from one to three.\nWhy is grass green? Answer in five seconds.")
    counted, asked = lines_of(gametime, tmp_path / "suite", "--from", path, "--text-only")
    assert ([word["text"] for word in counted["reference"]], asked["reference"]) == (["one", "two", "three"], None)


def test_an_edited_reference_is_kept(tmp_path, gametime):
    flags = "--text-only", "--per-task", 1, "--tasks", "Sequence"
    first, *_ = lines_of(gametime, tmp_path, *flags)
    first["reference"][0]["text"] = "mine"
    (tmp_path / "prompts.jsonl").write_text(edited := json.dumps(first))
    assert (gametime("suite", tmp_path, *flags).code, (tmp_path / "prompts.jsonl").read_text()) == (2, edited)


def test_a_take_is_not_graded_by_the_line_of_another_split():
    made = dialogue("1-a-Sequence-Number")
    line = {"id": made.brief.id, "text": f"{made.prompt.text} Twice.", "suite": "generated-4 train, seed 0"}
    with pytest.raises(GameTimeError, match="was recorded for"):
        grade(replace(made.alignment(), prompt=made.prompt), line)
