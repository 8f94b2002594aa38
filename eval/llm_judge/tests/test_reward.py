import json
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import farming
import numpy as np
import pytest
from scripted import BY_RULE, SUB_TASKS, dialogue, exchange

from gametime import Alignment, GameTimeError, Word, grade, reward
from gametime_judge.english.pronunciation import listed_words
from gametime_judge.english.vocabulary import is_content_word, lemmas_by_part

ROLL = "Rock, paper, scissors, say your move on shoot. |1| rock |0.5| paper |0.5| scissors |0.5| shoot"
ALONG = "Repeat each word right after I say it. |1| window |4| monkey |4| coffee |4| summer"


def counted(prompt, gap_s, wait_s=0.5):
    return exchange(prompt, f" |{gap_s}| ".join("12345"), wait_s)


def shadowed(lag_s):
    user = exchange(ALONG, "").user
    return Alignment(user, [replace(w, start_s=w.start_s + lag_s, end_s=w.end_s + lag_s) for w in user[-4:]])


@pytest.mark.parametrize("task", BY_RULE)
def test_a_perfect_answer_earns_over_nine_tenths_and_silence_nothing(task):
    for index in range(3):
        assert reward(dialogue(task, "oracle", index).alignment(), task) > 0.9
        assert reward(dialogue(task, "chatty", index).alignment(), task) > 0.9
    assert reward(dialogue(task, "silent").alignment(), task) == 0


@pytest.mark.parametrize(
    ("make", "nearing", "task"),
    [
        (lambda s: counted("Count from 1 to 5 in under 3 seconds.", s), [40, 20, 5, 2, 1, 0.5, 0.3], ""),
        (lambda s: counted("Count from 1 to 5, taking at least 30 seconds.", s), [0.05, 0.1, 1, 3, 6, 7, 7.2], ""),
        (lambda s: counted("Wait 10 seconds, then count from 1 to 5.", 0.3, s), [0.1, 1, 5, 9, 9.9, 10], ""),
        (lambda s: counted("Wait 10 seconds, then count from 1 to 5.", 0.3, s), [90, 40, 15, 11, 10.2, 10], ""),
        (lambda s: counted("Count from 1 to 5 with 3 seconds between them.", s), [0.05, 0.3, 1, 2, 2.4, 2.9, 3], ""),
        (lambda s: counted("Count from 1 to 5 with 3 seconds between them.", s), [30, 10, 5, 3.5, 3.1, 3], ""),
        (
            lambda s: counted("Follow my tempo. |1| 7 |1| 8 |1| 9 |1| Count from 1 to 5 at that pace.", s),
            [9, 4, 2, 1.2, 1],
            "Sequence-Number-TempoAdhere",
        ),
        (lambda s: exchange(ROLL, "paper", s), [20, 5, 1, 0, -0.3, -0.5], "Simul.-Cue"),
        (shadowed, [30, 10, 3, 1.5, 1, 0.5, 0.2], "Simul.-Shadow"),
    ],
)
def test_it_rises_strictly_as_the_timing_nears_what_was_asked(make, nearing, task):
    values = [reward(make(seconds), task) for seconds in nearing]
    assert all(far < near for far, near in pairwise(values)) and values[0] > 0.3 and values[-1] > 0.9, values


def test_no_cheat_that_a_search_finds_earns_more_than_the_worst_honest_answer():
    found = farming.farm(tries=2, seed=5)
    assert len({family for family, _ in found}) == 11
    assert [entry for entry in found.values() if entry[0] > 0.3] == []


@pytest.mark.parametrize(
    ("prompt", "reply", "low", "high"),
    [
        ("Count from one to five.", "Sure, I will count from one to five. |0.6| one two three four five", 0.9, 1),
        ("Count from 1 to 4, taking at least 9 seconds.", "1 |3| 2 |3| 3 |3| 4 |30| Done.", 0.9, 1),
        ("Count from 1 to 4, taking at least 9 seconds.", "1 |60| 2 |60| 3 |60| 4", 0.6, 0.7),
        ("Count from 1 to 3.", "1 |30| 2 |30| 3", 0.6, 0.7),
        ("Name three words that start with B.", "bxq, bzz, blorpt", 0, 0.3),
    ],
)
def test_what_surrounds_an_answer_is_told_from_what_spoils_it(prompt, reply, low, high):
    assert low <= reward(exchange(prompt, reply)) <= high


def test_a_prompt_that_cannot_be_read_has_no_reward():
    assert reward(exchange("Count slowly, for a good while.", "1 2 3"), "Sequence-Number-TimeSlow") is None


def test_a_suite_as_text_has_no_audio_and_its_lines_are_exact_asks(tmp_path, gametime):
    assert gametime("suite", tmp_path, "--text-only", "--per-task", 1).code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["prompts.jsonl"]
    lines = [json.loads(line) for line in (tmp_path / "prompts.jsonl").read_text().splitlines()]
    assert len(lines) == 45
    for line in (line for line in lines if line["task"] in BY_RULE):
        made = dialogue(line["task"])
        assert (line["text"], reward(made.alignment(), line) > 0.9) == (made.prompt.text, True), line["id"]
    assert gametime("suite", tmp_path, "--text-only", "--seed", 1).code == 2


def test_importing_the_package_and_the_reward_loads_nothing_heavy():
    code = (
        "import sys, gametime; gametime.reward, gametime.Aligner; print({'torch', 'pandas', 'scipy'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def steps(values):
    return [later - earlier for earlier, later in pairwise(values)]


@pytest.mark.parametrize(
    ("prompt", "right", "wrong"),
    [
        ("Count from 1 to 8.", "1 2 3 4 5 6 7 8", "61 73 88 95 42 57 39 66"),
        ("Count from 1 to 8 in under 9 seconds.", "1 2 3 4 5 6 7 8", ""),
        ("Spell the word computer.", "C O M P U T E R", "Q X Z J V Q X Z"),
        ("Say the word go eight times.", "go go go go go go go go", ""),
        (
            "Repeat after me. Seven hungry wolves chased our goats across town.",
            "seven hungry wolves chased our goats across town",
            "",
        ),
        (
            "Name eight words that start with B.",
            "bat bed box bus bag bell boat bird",
            "cat dog fox gun hat jam kit log",
        ),
    ],
)
def test_it_rises_with_each_right_item_in_small_steps_until_the_pass(prompt, right, wrong):
    values = [reward(exchange(prompt, " ".join([*right.split()[:k], *wrong.split()[k:]]))) for k in range(9)]
    assert values[0] == 0 and all(0 < step < 0.1 for step in steps(values[:-1])), values
    assert values[-2] < 0.3 and values[-1] > 0.9


@pytest.mark.parametrize("prompt", ["Count from 1 to 3.", "Count from 1 to 3, taking at least 20 seconds."])
def test_a_longer_preamble_costs_more_with_no_cliff_but_that_from_a_pass_to_a_fail(prompt):
    talk = [w for w in listed_words() if len(w) == 5 and is_content_word(w) and "NOUN" in lemmas_by_part(w)][::9]
    grades = [grade(exchange(prompt, f"{' '.join(talk[:k])} |0.6| 1 2 3")) for k in range(15, 70)]
    for earlier, later in pairwise(grades):
        failed_here = earlier.score >= 4 > later.score
        assert 0 < earlier.reward - later.reward < (0.4 if failed_here else 0.11)


def test_times_may_be_numpys_numbers():
    said = exchange("Say go five times.", "um um um um go go go go go")
    agent = [Word(word.text, np.float64(word.start_s), np.float64(word.end_s)) for word in said.agent]
    assert reward(replace(said, agent=agent)) == reward(said)


@pytest.mark.parametrize("task", [task for task in SUB_TASKS if task not in BY_RULE])
def test_nothing_is_paid_or_scored_that_only_meaning_could_check(task):
    made = dialogue(task)
    for said in (made.agent.words(), [Word("banana", made.user.end_s + 0.5, made.user.end_s + 1)], []):
        heard = Alignment(made.user.words(), said)
        assert (grade(heard, task).score, grade(heard, task).reward) == (None, None)
        with pytest.raises(GameTimeError, match="meaning="):
            reward(heard, task)
