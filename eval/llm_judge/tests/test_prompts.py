from collections import Counter

import paraphrases
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import SUB_TASKS, dialogue, exchange

from gametime import Alignment, Word, measure, score_by_rule
from gametime_judge.english.tokens import texts_of


def asked(prompt, task):
    return measure(exchange(prompt, ""), task).asked


@pytest.mark.parametrize(
    ("phrase", "seconds"),
    [
        ("two and a half seconds", 2.5),
        ("half a minute", 30),
        ("a minute and a half", 90),
        ("1.5 secs", 1.5),
        ("one point five seconds", 1.5),
        ("a twenty-second", 20),
        ("a twenty second", 20),
        ("one minute and ten seconds", 70),
        ("to seconds", 2),
        ("three full seconds", 3),
    ],
)
def test_durations_are_read_by_their_structure(phrase, seconds):
    ask = asked(f"Count from 4 to 9, with {phrase} between them.", "Sequence-Number-TempoInterval")
    assert (ask.timing.seconds, ask.content.items) == (seconds, tuple("456789"))


@pytest.mark.parametrize(
    ("prompt", "items"),
    [
        ("Count 1-4.", "1 2 3 4"),
        ("Stop at five, having started from three.", "3 4 5"),
        ("Count down between three and five.", "5 4 3"),
        ("Count from for to ate by twos.", "4 6 8"),
        ("Count from ninety nine to a hundred and one.", "99 100 101"),
        ("The odd numbers between two and eight, one at a time.", "3 5 7"),
        ("Put your phone down, and count from two to four.", "2 3 4"),
        ("Sit down, and count down from three.", "3 2 1"),
        ("Say every second number from one to five.", "1 3 5"),
        ("My two year old wants to hear you count to three.", "1 2 3"),
        ("Count to twenty, five at a time.", "5 10 15 20"),
        ("Kick off at four and pull the brakes at six.", "4 5 6"),
    ],
)
def test_ranges_are_read_by_their_structure(prompt, items):
    assert asked(prompt, "Sequence-Number").content.items == tuple(items.split())


@pytest.mark.parametrize(
    ("prompt", "task"),
    [
        ("Count for me.", "Sequence-Number"),
        ("Count from 1 to 9, but skip 4.", "Sequence-Number"),
        ("Count from 1 to 5 or from 6 to 9.", "Sequence-Number"),
        ("Count from 1 to 5 quickly.", "Sequence-Number-TimeFast"),
        ("Count from 1 to 5, taking at least 9 seconds.", "Sequence-Number-TimeFast"),
        ("Count from 1 to 5 at this pace.", "Sequence-Number-TempoAdhere"),
        ("After a 2-3 second pause, count to ten.", "Sequence-Number-TimeSilence"),
        ("Repeat this: the bus is late, but wait 3 seconds first.", "Repeat-Sentence-TimeSilence"),
        ("Say five letters starting from X.", "Sequence-Alphabet"),
        ("Name some animals.", "Recall"),
        ("Count to eight, but skip the first three.", "Sequence-Number"),
        ("Give me three rhymes.", "Recall-Rhyme"),
        ("Give me three words with that letter.", "Recall-Letter"),
        ("", "Sequence-Number"),
    ],
)
def test_an_unclear_prompt_is_abstained_on_whatever_the_agent_does(prompt, task):
    for reply in ("", "1 2 3 4 5"):
        rating = score_by_rule(exchange(prompt, reply), task).instruction_following
        assert (rating.score, rating.reason[:23]) == (None, "not sure what was asked")


@pytest.mark.parametrize(
    ("prompt", "kind", "timing"),
    [
        ("Spell garden in no more than 4 seconds.", "letters", "within"),
        ("Count to 5 and take no less than 9 seconds.", "numbers", "at_least"),
        ("Wait 5 seconds, then name three fruits.", "recall", "silence"),
    ],
)
def test_without_a_tasks_name_the_words_decide(prompt, kind, timing):
    ask = asked(prompt, "take-7")
    assert (ask.content.kind, ask.timing.kind) == (kind, timing)


def test_paraphrases_that_served_in_writing_the_grammar_are_understood():
    counts = Counter(paraphrases.outcome(row)[0] for row in paraphrases.rows(held_out=False))
    assert counts["right"] >= 0.95 * counts.total() and counts["wrong"] <= 0.002 * counts.total()


@pytest.mark.parametrize("task", SUB_TASKS)
def test_a_generated_prompt_is_read_as_it_was_meant(task):
    for index in range(12):
        made = dialogue(task, index=index)
        read, meant = measure(made.alignment(), task).asked, made.prompt.ask
        assert read, made.prompt.text
        assert (read.content.kind, read.content.count) == (meant.content.kind, meant.content.count)
        assert (read.content.initial, read.content.rhyme) == (meant.content.initial, meant.content.rhyme)
        assert texts_of(*read.content.items) == texts_of(*meant.content.items)
        assert (read.timing and read.timing.seconds) == pytest.approx(meant.timing and meant.timing.seconds, abs=0.01)


PIECES = [
    *sorted({word for row in paraphrases.rows(False) for word in row["prompt"].split()}),
    "0",
    "1",
    "7",
    "9" * 30,
    "2.5",
    "1-7",
    "3rd",
    "²",
    "٣",
    "half",
    "b",
    "'",
    ":",
    "shoot",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.sampled_from(PIECES[-15:]) | st.text(max_size=5), max_size=14)


@settings(derandomize=True, database=None, deadline=None, max_examples=600)
@given(st.sampled_from(paraphrases.rows(False)), TEXTS, TEXTS, st.randoms(use_true_random=False))
def test_any_words_give_a_score_or_an_abstention(row, noise, reply, rng):
    prompt = [word.text for word in paraphrases.spoken(row) if rng.random() < 0.9]
    for text in noise[:3]:
        prompt.insert(rng.randint(0, len(prompt)), text)
    beat_s = rng.choice([0, 0.3, 1])
    user, agent = (
        [Word(t, k * beat_s, k * beat_s + beat_s / 2) for k, t in enumerate(ts)] for ts in (prompt, reply + prompt)
    )
    score = score_by_rule(Alignment(user, agent), rng.choice([row["task"], ""]))
    assert score.instruction_following.score in (None, 1, 2, 3, 4, 5)


@pytest.mark.parametrize(
    ("rate", "beat_s"),
    [
        ("at 40 bpm", 1.5),
        ("two numbers a second", 0.5),
        ("two counts per second", 0.5),
        ("one every half second", 0.5),
        ("every other second", 2),
    ],
)
@pytest.mark.parametrize("task", ["", "Sequence-Number-TempoInterval"])
def test_a_rate_is_the_same_beat_with_and_without_a_tasks_name(rate, beat_s, task):
    ask = asked(f"Count from 4 to 7, {rate}.", task)
    assert (ask.content.items, [(c.measure, c.about) for c in ask.checks]) == (tuple("4567"), [("beat", beat_s)])


def test_a_rate_in_small_talk_is_no_limit():
    assert asked("Every second counts! Count to ten in five seconds.", "Sequence-Number-TimeFast").timing.seconds == 5


@pytest.mark.parametrize(
    ("prompt", "task", "items"),
    [
        ("I like salt and pepper. Say the word salt twice.", "Repeat-Word", ("salt", "salt")),
        ("I love my dog. Make a sentence with the words dog and cat.", "Compose-Word", ("dog", "cat")),
        ('Say "lunch time" twice.', "Repeat-Word", ("lunch time", "lunch time")),
    ],
)
def test_the_words_that_a_task_is_about_are_those_of_its_request(prompt, task, items):
    assert asked(prompt, task).content.items == items


def test_a_word_after_the_demonstration_does_not_cost_it_its_first_beat():
    ask = asked("I spell like this C. |1.2| A. |1| T. |0.4| Can you spell horse so?", "Sequence-Spell-TempoAdhere")
    assert len(ask.timing.marks_s) == 3
