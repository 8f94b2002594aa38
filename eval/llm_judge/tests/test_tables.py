"""Tables of scores, in every format."""

import csv
import io
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from score_files import cells, put
from scripted import dialogue, exchange, write_model

from gametime import load_scores
from gametime_common.files.alignments import write_alignment
from gametime_common.files.scores import CRITERIA

HOSTILE = "=cmd|x_1 & <b>"


def test_a_familys_mean_is_over_its_items_and_only_basic_open_ended_shows_appropriateness(tmp_path, gametime):
    put(tmp_path, "m", "1-a-Sequence-Number", [5, 5, 5])
    put(tmp_path, "m", "1-c-Sequence-Spell", [1])
    put(tmp_path, "m", "5-b-OpenEnded-QA", [5])
    put(tmp_path, "m", "5-b-OpenEnded-QA-TimeSilence", [5], "advanced")
    means = {family: cell["mean"] for (_, family), cell in cells(gametime, tmp_path).items()}
    assert means == {"Sequence": 4, "Open-Ended": 2, "Time-Silence": 5}
    assert cells(gametime, tmp_path, "--by", "task")["m", "1-c-Sequence-Spell"]["mean"] == 1
    assert cells(gametime, tmp_path, "--criterion", "turn_taking")["m", "Sequence"]["mean"] == 1
    row = next(line for line in gametime("scores", tmp_path).out.splitlines() if line.startswith("m "))
    assert row.split() == ["m", "4.00", "-", "-", "-", "2.00", "-", "3.00"]


def test_a_released_score_counts_even_if_its_alignment_cannot_be_read(tmp_path, gametime):
    put(tmp_path, "m", "Sequence", [5, 1])
    (folder := tmp_path / "m/basic_instructions/alignments/Sequence").mkdir(parents=True)
    (folder / "Sequence-01.jsonl").write_text("{")
    assert cells(gametime, tmp_path)["m", "Sequence"]["mean"] == 3
    assert "Sequence-01.jsonl" in gametime("scores", tmp_path).err


def test_each_reason_for_having_no_score_is_counted_apart_from_silence(tmp_path, gametime):
    for model, agent in (("full", "oracle"), ("part", "silent")):
        write_model(tmp_path / model, agent, ["1-a-Sequence-Number"], per_task=6, audio=True)
    gametime("judge", tmp_path, "--rules")
    audios, alignments, scores = (
        sorted(tmp_path.glob(f"part/*/{s}/*/test/*")) for s in ("audios", "alignments", "scores-rules")
    )
    for path in (audios[0], *alignments[:2], *scores[:3]):
        path.unlink()
    alignments[3].write_text("[]\n[]")
    scores[4].write_text("{")
    cell = cells(gametime, tmp_path)["part", "Sequence"]
    names = ("expected", "not_recorded", "not_aligned", "not_judged", "unreadable", "scored", "silent", "mean")
    assert [cell[name] for name in names] == [6, 1, 1, 2, 1, 1, 1, 1]
    result = gametime("scores", tmp_path)
    assert (result.code, "(5 missing)" in result.out, scores[4].name in result.err) == (1, True, True)
    assert "not the paper's LLM scores" in result.out and "Judge: rules (rubric rules-7)" in result.out
    assert load_scores(tmp_path).groupby("model")["score"].count().to_dict() == {"full": 6, "part": 1}


def test_a_reply_that_is_unrated_counts_as_not_passed_and_the_cell_says_how_many(tmp_path, gametime):
    put(tmp_path, "plain", "4-c-Recall-Rhyme", [5, 5, 5, 1])
    put(tmp_path, "murky", "4-c-Recall-Rhyme", [5, None, None, None])
    found, out = cells(gametime, tmp_path), gametime("scores", tmp_path).out
    assert [(found[m, "Recall"]["mean"], found[m, "Recall"]["pass_rate"]) for m in ("plain", "murky")] == [
        (4, 0.75),
        (2, 0.25),
    ]
    assert "(3 unrated)" in out and "floor" not in out


@settings(max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([None, 1, 2, 3, 4, 5]), min_size=2, max_size=6).filter(any), st.data())
def test_making_one_reply_worse_never_raises_a_mean_or_a_pass_rate(tmp_path_factory, gametime, scores, data):
    at, root = data.draw(st.sampled_from([k for k, score in enumerate(scores) if score])), tmp_path_factory.mktemp("m")
    worse = data.draw(st.sampled_from([None, *range(1, scores[at])]))
    put(root, "before", "Sequence", scores)
    put(root, "after", "Sequence", [*scores[:at], worse, *scores[at + 1 :]])
    before, after = (cells(gametime, root)[model, "Sequence"] for model in ("before", "after"))
    assert after["mean"] <= before["mean"] and after["pass_rate"] <= before["pass_rate"]


def test_a_fields_name_is_no_formula_in_a_header(tmp_path, gametime):
    write_alignment(tmp_path / "m/alignments/a.jsonl", exchange("Count to two.", "one two"))
    (prompts := tmp_path / "p.jsonl").write_text(json.dumps({"id": "a", "text": "Count to two.", "=x": 1}))
    gametime("judge", tmp_path / "m", "--prompts", prompts)
    header = next(csv.reader(io.StringIO(gametime("scores", tmp_path / "m", "--by", "=x", "--format", "csv").out)))
    assert "'=x" in header and "=x" not in header


def test_the_releases_score_format_is_read_with_its_nulls(tmp_path):
    (folder := tmp_path / "m/basic_instructions/scores/5-a-OpenEnded-QA/test").mkdir(parents=True)
    (folder / "5-a-OpenEnded-QA-test-01.json").write_text(
        json.dumps({"scores": dict(zip(CRITERIA, (5, 4, None), strict=True))})
    )
    (row,) = load_scores(tmp_path).to_dict("records")
    assert (row["score"], row["turn_taking"], np.isnan(row["instruction_following"])) == (4, 5, True)


def test_an_unknown_name_gets_its_own_column_and_each_judge_its_block(tmp_path, gametime):
    put(tmp_path, "a", "9-Sing", [3], judge="one")
    put(tmp_path, "b", "9-Sing", [3], judge="two")
    result = gametime("scores", tmp_path)
    assert "9-Sing" in result.out and "9-Sing: not the name of a Game-Time family" in result.err
    assert "own judge" in result.out


def test_a_models_name_stays_text_in_every_format(tmp_path, gametime):
    put(tmp_path, HOSTILE, "1-a-Sequence-Number", [4, 5])
    out = {
        form: gametime("scores", tmp_path, "--format", form).out
        for form in ("text", "markdown", "csv", "json", "latex")
    }
    assert f"\n{HOSTILE}  4.50" in out["text"]
    assert r"| =cmd\|x\_1 &amp; &lt;b&gt; | 4.50" in out["markdown"]
    assert next(csv.DictReader(io.StringIO(out["csv"])))["model"] == f"'{HOSTILE}"
    assert json.loads(out["json"])[0]["model"] == HOSTILE
    assert r"=cmd\textbar{}x\_1 \& \textless{}b\textgreater{} &" in out["latex"]


def test_the_timing_table_is_in_seconds_even_for_scores_without_measurements(tmp_path, gametime):
    task = "7-a-Game-RockPaperScissors-SimulSpeakCue"
    write_model(tmp_path, "late", [task])
    gametime("judge", tmp_path)
    next(tmp_path.rglob("*.json")).write_text('{"instruction_following": 2}')
    records = json.loads(gametime("scores", tmp_path, "--timing", "--format", "json").out)
    assert {record["measurement"]: record["median_s"] for record in records}["cue_offset_s"] == 2.5


def test_checkpoints_sort_by_their_step_and_give_a_tracker_the_same_names(tmp_path, gametime):
    names = ["step-200", "step-1000", "step-2k"]
    for score, name in enumerate(names, 1):
        put(tmp_path, name, "SimulSpeakCue", [score] * 2, "advanced")
    assert [
        line.split()[0]
        for line in gametime("scores", tmp_path).out.splitlines()
        if line.startswith("step") and ":" not in line
    ] == names
    first, last = (json.loads(gametime("scores", tmp_path / name, "--format", "metrics").out) for name in names[::2])
    assert first.keys() == last.keys() and (first["advanced/Simul-Cue/mean"], last["advanced/Overall/mean"]) == (1, 3)
    assert (
        json.loads(gametime("scores", tmp_path, "--format", "metrics").out)["step-1000/advanced/Simul-Cue/prompts"] == 2
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("flags", [[], ["--by", "task"], ["--faults"], ["--timing"]])
def test_latex_compiles_and_fits_a_two_column_page(tmp_path, gametime, flags):
    for model, agent in (
        (HOSTILE + "$%#~^\\", "oracle"),
        ("gemini-live-2.5-flash-preview", "late"),
        ("Zo\u00eb \u6a21\u578b", "wrong"),
    ):
        write_model(tmp_path / "models" / model, agent, per_task=2)
    gametime("judge", tmp_path / "models")
    tables = gametime("scores", tmp_path / "models", "--format", "latex", *flags).out
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\textwidth=178mm\textheight=229mm"
    (tmp_path / "paper.tex").write_text(
        f"{preamble}\\begin{{document}}Text.\n{tables}\\end{{document}}", encoding="utf-8"
    )
    log = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b""
    ).stdout.decode("latin-1")
    assert "Output written" in log and "Overfull" not in log and "too large" not in log, log


def test_pass_rates_stand_beside_the_means(tmp_path, gametime):
    put(tmp_path, "m", "Sequence", [5, 4, 3, 1])
    assert (
        cells(gametime, tmp_path)["m", "Sequence"]["pass_rate"],
        "50% pass" in gametime("scores", tmp_path).out,
    ) == (0.5, True)


def test_papers_tables_mark_the_best_and_those_that_cannot_be_told_from_it(tmp_path, gametime):
    for model, passes in (("best", 18), ("near", 17), ("far", 2)):
        put(tmp_path, model, "Sequence", [5] * passes + [1] * (20 - passes))
    markdown, latex = (gametime("scores", tmp_path, "--format", form).out for form in ("markdown", "latex"))
    assert all(text in markdown for text in ("| **4.60** [", "| *4.40* [", "| 1.40 ["))
    assert (latex.count(r"\textbf{4.60}"), latex.count(r"\underline{4.40}"), latex.count(r"\underline")) == (2, 2, 2)


def test_the_method_paragraph_says_what_made_the_scores_and_what_was_left_out(tmp_path, gametime):
    gametime("judge", write_model(tmp_path / "m_1", tasks=["1-a-Sequence-Number", "5-a-OpenEnded-QA"], per_task=2))
    text = gametime("scores", tmp_path, "--method", "--format", "latex").out
    assert len(text.splitlines()) == 1
    assert all(
        part in text
        for part in ("2 prompts", "toolkit 0.", "rules-7", r"m\_1, 2 scored, 0 unrated, 2 left out", "Wilson")
    )


def test_a_new_score_replaces_the_old_one_whatever_its_spelling(tmp_path, gametime):
    write_model(tmp_path, tasks=["1-a-Sequence-Number"])
    gametime("judge", tmp_path, "--rules")
    path = next(tmp_path.rglob("*.jsonl"))
    path.rename(path.parents[1] / path.name).write_text("[]\n[]")
    assert (gametime("judge", tmp_path, "--rules").code, len(list(tmp_path.rglob("*.json")))) == (0, 1)


def test_each_judges_models_are_a_block_with_no_marks_across_blocks(tmp_path, gametime):
    put(tmp_path, "released", "1-a-Sequence-Number", [3] * 4, judge="gemini")
    put(tmp_path, "other", "1-a-Sequence-Number", [2] * 4, judge="gemini")
    gametime("judge", write_model(tmp_path / "mine", tasks=["1-a-Sequence-Number"]), "--rules")
    out = gametime("scores", tmp_path, "--format", "markdown").out
    rows = [[cell.strip()[:8] for cell in line.split("|")[1:4]] for line in out.splitlines() if line.startswith("|")]
    assert [row[:2] for row in rows[2:]] == [["gemini (", "other"], ["", "released"], ["rules (r", "mine"]]
    assert [row[2] for row in rows[3:]] == ["**3.00**", "5.00 100"] and "not judged" not in out


def test_a_latex_table_has_a_label_one_line_for_a_cell_and_nothing_empty(tmp_path, gametime):
    put(tmp_path, "m", "Sequence", [5, 4, 1])
    put(tmp_path, "m", "Recall", [None, None])
    put(tmp_path, "m", "TimeFast", [None], "advanced")
    out = gametime("scores", tmp_path, "--format", "latex").out
    assert [out.count(text) for text in (r"\begin{tabular}", r"\caption", r"\label{tab:")] == [1, 1, 1]
    assert r"model & Sequence & Overall \\" in out


def test_a_note_stands_once_and_nothing_printed_has_a_plural_in_brackets(tmp_path, gametime):
    result = gametime("run", write_model(tmp_path, tasks=["1-a-Sequence-Number", "1-a-Sequence-Number-TimeFast"]))
    assert (result.out.count("Means over"), result.out.count("Judge:"), "(s)" in result.out + result.err) == (
        1,
        1,
        False,
    )


def test_a_users_own_prompts_are_no_generated_suite(tmp_path, gametime):
    made = dialogue("1-a-Sequence-Number")
    write_alignment(
        tmp_path / "alignments/a.jsonl", replace(made.alignment(), prompt=replace(made.prompt, suite="own (p)"))
    )
    out = gametime("run", tmp_path).out + gametime("scores", tmp_path, "--method").out
    assert "generated" not in out and "arXiv:2509.26388" in out and "tolerances of version rules-7" in out


def test_a_shared_model_with_another_score_folder_is_a_block_of_its_own(tmp_path, gametime):
    for model in "ab":
        gametime("judge", write_model(tmp_path / model, tasks=["1-a-Sequence-Number"]))
    shutil.rmtree(next(tmp_path.glob("a/*/scores-rules")))
    shutil.rmtree(next(tmp_path.glob("b/*/scores-hybrid")))
    assert set(load_scores(tmp_path)["status"]) == {"scored"}
    out = gametime("scores", tmp_path, "--by", "task", "--format", "latex").out
    assert r"sub-task & a & b \\" in out and "b by rules" in out


def test_a_footer_counts_items_that_are_left_out_as_its_cells_do(tmp_path, gametime):
    gametime("judge", write_model(tmp_path / "m", tasks=["1-a-Sequence-Number", "5-a-OpenEnded-QA"], per_task=2))
    assert "m: 2 scored, 2 left out." in gametime("scores", tmp_path).out
