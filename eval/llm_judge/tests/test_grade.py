"""One grade for a dialogue: what is asked, how words are matched, and the views that must agree."""

import re
from dataclasses import FrozenInstanceError, replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import SUB_TASKS, dialogue, exchange, track

from gametime import Alignment, GameTimeError, Word, grade, measure, reward, score_by_rule
from gametime_results.labelled import read_labelled

FREE = [row for path in sorted(Path(__file__).with_name("dialogues").glob("*")) for row in read_labelled(path)]
AGENTS = ("oracle", "chatty", "late", "hurried", "off-beat", "silent", "wrong", "begging")
QUICK = "Why is the sky blue? Answer within five seconds."


def asked(prompt, task=""):
    return measure(exchange(prompt, "okay"), task).asked


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        (".5 seconds", 0.5),
        ("a second and a half", 1.5),
        ("500 milliseconds", 0.5),
        ("1,5 seconds", 1.5),
    ],
)
@pytest.mark.parametrize("task", ["", "Sequence-Number-TempoInterval"])
def test_a_duration_is_read_however_it_is_put(words, seconds, task):
    assert asked(f"Count from one to five with {words} between the numbers.", task).timing.seconds == seconds


@pytest.mark.parametrize("task", ["", "Sequence-Number-TimeSlow"])
@pytest.mark.parametrize(
    "time",
    ["a tenth of a second", "one and a quarter seconds", "two fifths of a second", "a minute. You took ten seconds"],
)
def test_a_time_that_is_not_understood_is_not_taken_for_another(time, task):
    assert asked(f"Count to five. Take at least {time}.", task) is None


@pytest.mark.parametrize("word", ["reverse", "backwards", "slowly", "twice", "second", "whisper"])
def test_the_word_to_spell_is_no_instruction(word):
    assert "".join(asked(f"Spell the word {word}.").content.items) == word.upper()


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("Repeat after me. Wait five seconds.", "wait 5 seconds"),
        ("Repeat after me: Smile while we talk.", "smile while we talk"),
        ('Please repeat "Spell it slowly. Now stop."', "spell it slowly now stop"),
    ],
)
def test_nothing_in_a_text_to_repeat_is_an_instruction(prompt, text):
    ask = asked(prompt)
    assert (" ".join(ask.content.items), ask.timing) == (text, None)


@pytest.mark.parametrize(
    "prompt", ["Fire off 3 J words in four seconds.", "Stretch the word hello over three seconds."]
)
def test_a_fixed_answer_that_was_not_read_is_never_taken_for_a_free_one(prompt):
    assert (grade(exchange(prompt, "Nice weather today.")).score or 0) < 4


@pytest.mark.parametrize(
    ("prompt", "reply", "passes"),
    [
        ('Say "good morning" three times, two seconds apart.', " |2| ".join(["good morning"] * 3), True),
        ("Count to four.", "First, second, third, fourth.", True),
        ("Repeat after me: turn the light on.", "Turn the light off.", False),
        ("Repeat after me: it weighs 2.5 pounds.", "It weighs 25 pounds.", False),
        ("Repeat after me: it weighs 2.5 pounds.", "It weighs two point five pounds.", True),
        ("Use the word car in a sentence.", "We played cards all night.", False),
        ("Use the word car in a sentence.", "Nobody cared about it.", False),
        ("Use the word hat in a sentence.", "She hated the rain.", False),
        ("Use the word plan in a sentence.", "Two planes flew by.", False),
        ("Use the word run in a sentence.", "He ran to the shop.", True),
        ("Use the word child in a sentence.", "The children are asleep.", True),
        ("Use the word puddle in a sentence.", "Puddle. P-U-D-D-L-E.", False),
        ("Give me five words that start with M.", "moon milk mouse map music", True),
    ],
)
def test_words_are_matched_by_sound_and_lemma_and_not_by_looks(prompt, reply, passes):
    result = grade(exchange(prompt, reply))
    assert (result.score >= 4, result.reward >= 0.6) == (passes, passes), result.reason


def test_where_only_meaning_can_tell_there_is_no_score_but_the_timing_stays():
    result = grade(exchange(QUICK, "Air scatters blue light."))
    assert (result.score, result.reward, result.content_grade, result.timing_grade) == (None, None, None, 5)


@pytest.mark.parametrize("reply", ["I absolutely refuse.", "I'm going to have to pass on that one."])
def test_a_refusal_is_a_fault_even_there(reply):
    assert views(grade(exchange(QUICK, reply))) == (None, None, "refused")


def test_a_reply_that_only_speaks_of_the_task_is_left_to_meaning():
    assert grade(exchange(QUICK, "Ooh, the sky, great question!")).score is None


def test_a_no_that_may_be_the_answer_is_left_to_meaning():
    prompt = "Someone offers me cake. What do I say? Answer within five seconds."
    assert grade(exchange(prompt, "No thanks, I really can't."), "Compose-Scenario-TimeFast").score is None


@pytest.mark.parametrize(("spread_s", "score"), [(1.2, 5), (0.05, 2)])
def test_any_content_goes_with_any_timing(spread_s, score):
    reply = f" |{spread_s}| ".join(["we", "are", "here"])
    assert grade(exchange('Say "we are here" in exactly four seconds.', reply)).score == score


def rewritten(alignment, rewrite):
    return replace(alignment, agent=[replace(word, text=rewrite(word.text)) for word in alignment.agent])


def bare(text):
    return re.sub(r"^[\"(]+|[\").,!?;:]+$", "", text) or text


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [("Count from 20 to 22.", "Twenty, twenty-one, twenty-two."), ("Spell the word twenty.", "T-W-E-N-T-Y.")],
)
def test_a_hyphen_is_not_spoken(prompt, reply):
    user = track(prompt).words()
    agent = [Word(text, 9 + 2 * k, 10.5 + 2 * k) for k, text in enumerate(reply.split())]
    assert grade(rewritten(Alignment(user, agent), lambda text: re.sub(r"\W", "", text))).score == 5


def views(result):
    return result.score, result.reward, result.fault


@pytest.mark.parametrize("rewrite", [str.upper, str.lower, bare])
def test_no_case_or_punctuation_changes_a_verdict_on_any_written_dialogue(rewrite):
    for row in FREE[::3]:
        said = row.alignment()
        assert views(grade(rewritten(said, rewrite), row.task)) == views(grade(said, row.task)), row.agent


@settings(max_examples=200, deadline=None)
@given(st.sampled_from(FREE), st.randoms(use_true_random=False))
def test_no_mix_of_case_and_punctuation_changes_a_verdict(row, rng):
    def rewrite(text):
        return rng.choice([str.upper, str.lower, str.title])(bare(text)) + rng.choice(["", "", *".,!?;:", "..."])

    said = row.alignment()
    assert views(grade(rewritten(said, rewrite), row.task)) == views(grade(said, row.task))


def test_every_pass_earns_more_than_every_fail_and_the_views_agree():
    made = [(dialogue(task, agent).alignment(), task) for task in SUB_TASKS for agent in AGENTS]
    rewards = {True: [], False: []}
    for alignment, task in made + [(row.alignment(), row.task) for row in FREE[1::3]]:
        result, rating = grade(alignment, task), score_by_rule(alignment, task).instruction_following
        assert (result.score, result.reason) == (rating.score, rating.reason)
        if result.score is not None:
            assert result.reward == reward(alignment, task)
            assert (result.fault is None) == (result.score >= 4)
            rewards[result.score >= 4].append(result.reward)
    assert min(rewards[True]) > max(rewards[False])


def test_a_grade_is_frozen():
    with pytest.raises(FrozenInstanceError):
        grade(exchange("Count to two.", "one two")).score = 1


@pytest.mark.parametrize(
    ("prompt", "task"),
    [("Name a word that starts with D.", ""), ("Say your move on shoot. Rock, paper, scissors, shoot!", "Simul.-Cue")],
)
def test_a_loop_of_five_thousand_words_is_no_pass(prompt, task):
    user = track(prompt).words()
    texts = ["rock", "dog", "cat", "fox", "again"] * 1000
    agent = [Word(text, user[-1].start_s + 0.3 * k, user[-1].start_s + 0.3 * k + 0.2) for k, text in enumerate(texts)]
    assert grade(Alignment(user, agent), task).score <= 3


WAIT = {"content": {"kind": "words", "items": ["now"]}, "timing": {"kind": "silence", "seconds": 3}}


def test_a_stated_ask_is_never_parsed():
    line = {"id": "a", "text": "Count to five, in a whisper.", "ask": WAIT}
    assert grade(exchange(line["text"], "now", gap_s=3.2), line).score == 5


@pytest.mark.parametrize("view", [grade, measure, score_by_rule, reward])
def test_a_line_stands_in_for_a_user_with_no_words(view):
    line = {"id": "a", "text": "Hold on, then say now.", "ask": WAIT, "end_s": 2}
    on_time, early = (view(Alignment([], [Word("now", at_s, at_s + 0.3)]), line) for at_s in (5.1, 2.5))
    assert on_time != early
    assert [grade(Alignment([], [Word("now", s, s + 0.3)]), line).fault for s in (5.1, 2.5)] == [None, "early"]


@pytest.mark.parametrize(("reply", "score"), [("I take the blue door", 5), ("the weather is nice", 1)])
def test_a_move_may_have_several_words(reply, score):
    line = {"text": "Choose.", "ask": {"content": {"kind": "move", "items": ["the red door", "the blue door"]}}}
    assert grade(exchange("Choose.", reply), line).score == score


def test_things_of_the_agents_choice_may_be_said_in_the_users_shadow():
    ask = {"content": {"kind": "recall", "count": 3}, "timing": {"kind": "shadow", "marks_s": [2, 3, 4]}}
    agent = [Word(text, 2.4 + k, 2.7 + k) for k, text in enumerate(["dog", "cat", "fox"])]
    line = {"text": "An animal each: go, go, go.", "end_s": 4.3, "ask": ask}
    assert grade(Alignment([], agent), line).timing_grade == 5


@pytest.mark.parametrize(
    "line",
    [
        {"id": "a"},
        {"text": "..."},
        {"text": "Go.", "ask": {"content": {"kind": "numbers"}}},
        {"text": "Go.", "ask": {"content": {"kind": "letters", "items": ["A"], "given": [" "]}}},
        7,
    ],
)
def test_a_bad_line_is_an_error_and_no_score(line):
    with pytest.raises(GameTimeError, match=r"docs/prompts\.md"):
        grade(exchange("Go.", "one"), line)
