"""One model, seed or judge held against another."""

import json
import shutil
from dataclasses import replace

import pytest
from score_files import cells, put
from scripted import exchange

from gametime_common.files.alignments import write_alignment


def rhyming(root, model, right, otherwise):
    for index in range(100):
        said = exchange("Name two words that rhyme with cat.", "hat, bat" if index < right else otherwise)
        write_alignment(root / model / f"alignments/4-c-Recall-Rhyme/p-{index:02}-00.jsonl", said)


def test_a_model_that_says_non_words_does_not_rank_first(tmp_path, gametime):
    rhyming(tmp_path, "A", 80, "dog, pig")
    rhyming(tmp_path, "B", 40, "blorpat, zorblat")
    gametime("judge", tmp_path)
    found = cells(gametime, tmp_path)
    assert [(found[model, "Recall"]["mean"], found[model, "Recall"]["pass_rate"]) for model in "AB"] == [
        (pytest.approx(4.2), 0.8),
        (pytest.approx(2.6), 0.4),
    ]
    assert "B is worse" in gametime("compare", tmp_path / "A", tmp_path / "B").out


def test_compare_gives_no_verdict_that_the_unrated_replies_could_overturn(tmp_path, gametime):
    put(tmp_path, "a", "Sequence", [5] * 30)
    put(tmp_path, "b", "Sequence", [5] * 5 + [None] * 25)
    out = gametime("compare", tmp_path / "a", tmp_path / "b").out
    assert "too many unrated replies to say" in out and "is worse" not in out


def test_compare_refuses_different_aligners(tmp_path, gametime):
    for model in "ab":
        said = replace(exchange("Count to two.", "one two"), aligner={"name": "gametime-1", "model": model})
        write_alignment(tmp_path / model / "alignments/1-a-Sequence-Number/p.jsonl", said)
    gametime("judge", tmp_path)
    result = gametime("compare", tmp_path / "a", tmp_path / "b")
    assert (result.code, "aligner" in result.err) == (2, True)


def test_compare_pairs_items_and_lists_the_worst(tmp_path, gametime):
    put(tmp_path, "a", "1-a-Sequence-Number", [5] * 25)
    put(tmp_path, "b", "1-a-Sequence-Number", [1] + [3] * 19)
    put(tmp_path, "a", "3-a-Compose-Word", [4, 2] * 10)
    put(tmp_path, "b", "3-a-Compose-Word", [2, 4] * 10)
    lines = gametime("compare", tmp_path / "a", tmp_path / "b").out.splitlines()
    sequence, compose = lines[4:6]
    assert sequence.split()[:5] == ["Sequence", "20", "5.00", "2.90", "-2.10"] and sequence.endswith("B is worse")
    assert "too few items to say" in compose and lines[6].startswith("Overall")
    assert lines[lines.index("Items on which B lost the most") + 4].split() == ["1-a-Sequence-Number-00", "5", "1"]


def test_a_tiny_p_is_not_printed_as_zero(tmp_path, gametime):
    put(tmp_path, "a", "1-a-Sequence-Number", [1] * 25)
    put(tmp_path, "b", "1-a-Sequence-Number", [5] * 25)
    assert "<0.001  B is better" in gametime("compare", tmp_path / "a", tmp_path / "b").out


def test_too_few_items_are_not_called_noise(tmp_path, gametime):
    put(tmp_path, "a", "1-a-Sequence-Number", [1] * 5)
    put(tmp_path, "b", "1-a-Sequence-Number", [5] * 5)
    assert "too few items to say; about 6 would do" in gametime("compare", tmp_path / "a", tmp_path / "b").out


def test_no_difference_takes_enough_items_and_as_many_as_were_suggested_do(tmp_path, gametime):
    def verdict(a, b):
        shutil.rmtree(tmp_path / "a", ignore_errors=True)
        for family in ("Sequence", "Repeat", "Compose", "Recall", "Role-Play", "Time-Fast", "Time-Slow"):
            put(tmp_path, "a", family, a, category := "advanced" if "Time" in family else "basic")
            put(tmp_path, "b", family, b, category)
        return [
            line.split("  ")[-1].strip()
            for line in gametime("compare", tmp_path / "a", tmp_path / "b").out.splitlines()[4:12:7]
        ]

    assert verdict([1] * 8, [5] * 8) == ["too few items to say; about 9 would do", "B is better"]
    assert verdict([1] * 9, [5] * 9)[0] == "B is better"
    assert verdict([4, 2] * 2, [4, 2] * 2)[0].startswith("too few")
    assert verdict([4, 2] * 13, [4, 2] * 13) == ["no difference"] * 2


def test_the_samples_of_a_prompt_count_once_and_show_consistency(tmp_path, gametime):
    put(tmp_path, "once", "Sequence", [5, 1, 5])
    put(tmp_path, "often", "Sequence", [5, 1, 5])
    for path in sorted(tmp_path.glob("often/**/*.json"))[:2]:
        for k in range(4):
            path.with_stem(f"{path.stem}_sample_{k}").write_text(
                path.read_text().replace(": 5", ": 1" if k == 3 else ": 5")
            )
        path.unlink()
    once, often = (cells(gametime, tmp_path)[model, "Sequence"] for model in ("once", "often"))
    assert (often["mean"], often["prompts"], often["consistency"]) == (pytest.approx((4 + 1 + 5) / 3), 3, 0.5)
    assert (once["expected"], often["expected"], once["consistency"]) == (3, 9, None)
    assert gametime("compare", tmp_path / "once", tmp_path / "often").out.splitlines()[4].split()[:2] == [
        "Sequence",
        "3",
    ]


def test_compare_refuses_different_judges_unless_told(tmp_path, gametime):
    put(tmp_path, "a", "1-a-Sequence-Number", [5, 4], judge="one")
    put(tmp_path, "b", "1-a-Sequence-Number", [5, 4], judge="two")
    assert gametime("compare", tmp_path / "a", tmp_path / "b").code == 2
    assert gametime("compare", tmp_path / "a", tmp_path / "b", "--mixed-judges").code == 0


def test_two_score_folders_are_held_against_each_other(tmp_path, gametime):
    put(tmp_path, "m", "1-a-Sequence-Number", [1, 2, 3, 5])
    shutil.move(tmp_path / "m/basic_instructions/scores", tmp_path / "m/basic_instructions/theirs")
    put(tmp_path, "m", "1-a-Sequence-Number", [1, 4, 3, 5])
    out = gametime("check-judge", tmp_path, "theirs", "scores").out
    assert out.splitlines()[4].split()[-6:] == ["4", "0.800", "[-0.82,", "1.00]", "+0.50", "0.50"]
    assert "1-a-Sequence-Number-01" in out


def test_several_models_against_the_first_are_adjusted_together_in_any_format(tmp_path, gametime):
    for model, passes in (("a", 10), ("b", 18), ("c", 10)):
        put(tmp_path, model, "Sequence", [5] * passes + [1] * (30 - passes))

    def compared(*models, form="json"):
        return gametime("compare", *(tmp_path / model for model in models), "--format", form).out

    alone, (first, _, second, _) = json.loads(compared("a", "b"))[0], json.loads(compared("a", "b", "c"))
    assert (first["p"], first["p_unadjusted"]) == (pytest.approx(2 * alone["p"]), alone["p"])
    assert (first["pass_rate"], second["difference"], first["detectable"] > alone["detectable"]) == (0.6, 0, True)
    assert json.loads(compared("a", "b", form="metrics"))["basic/Overall/difference"] == pytest.approx(32 / 30)
    assert len(compared("a", "b", "c", form="csv").splitlines()) == 5 and r"\toprule" in compared(
        "a", "b", form="latex"
    )


def test_seeds_that_disagree_widen_the_interval_and_withhold_a_verdict(tmp_path, gametime):
    for system, passes in (("base", (20, 20, 20)), ("steady", (32, 32, 32)), ("wild", (16, 40, 40))):
        for seed, count in enumerate(passes):
            put(tmp_path, f"{system}/seed-{seed}", "Sequence", [5] * count + [1] * (40 - count))
    found = cells(gametime, tmp_path, "--pool-seeds")
    steady, wild = (found[f"{system} (3 seeds)", "Sequence"] for system in ("steady", "wild"))
    assert steady["mean"] == pytest.approx(wild["mean"]) and wild["low"] < steady["low"] - 0.5
    lines = gametime(
        "compare", *(tmp_path / name for name in ("base", "steady", "wild")), "--pool-seeds", "--format", "json"
    )
    assert [line["verdict"] for line in json.loads(lines.out)[::2]] == ["B is better", "too few seeds to say"]


def test_only_runs_that_differ_in_nothing_but_a_seed_are_pooled(tmp_path, gametime):
    for model in ("m", "m-run1", "m-run2", "sft-run1-seed1", "sft-run2-seed1", "ckpt/100", "ckpt/5000"):
        put(tmp_path, model, "Sequence", [5, 1])
    names = {model for model, _ in cells(gametime, tmp_path, "--pool-seeds")}
    assert names == {"m", "m (2 seeds)", "sft-run1-seed1", "sft-run2-seed1", "ckpt/100", "ckpt/5000"}
    assert "m (2 seeds) is m-run1, m-run2." in gametime("scores", tmp_path, "--pool-seeds").err


def test_a_seed_with_another_judge_is_not_hidden_among_the_others(tmp_path, gametime):
    for model, scores, judge in (("a", [3], "x"), ("b/seed1", [1], "x"), ("b/seed2", [5], "y")):
        put(tmp_path, model, "Sequence", scores, judge=judge)
    assert "different judges" in gametime("compare", tmp_path / "a", tmp_path / "b", "--pool-seeds").err
