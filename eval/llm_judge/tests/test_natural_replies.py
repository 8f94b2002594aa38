"""The rules on what models really say."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from scripted import dialogue, exchange, track

from gametime import Alignment, grade, score_by_rule
from gametime_judge.english.pronunciation import likeness, rhymes, same_sound
from gametime_results.labelled import read_labelled

LETTER, RHYME = "Recall-Letter", "Recall-Rhyme"
FAST, SLOW, SPELL_TEMPO = "OpenEnded-QA-TimeFast", "Sequence-Number-TimeSlow", "Sequence-Spell-TempoAdhere"
ELEPHANT = "Help me finish spelling elephant, in my rhythm. |0.5| E, |1| L, |1| E, |1| P."


def following(prompt, task, reply):
    return score_by_rule(exchange(prompt, reply), task).instruction_following


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("dialogues").glob("*.jsonl")), ids=lambda p: p.stem)
def test_freely_written_dialogues_get_their_verdicts(path):
    """These served in writing the rules, so this guards against going back, and measures nothing."""
    counts = Counter()
    for each in read_labelled(path):
        rating = score_by_rule(each.alignment(), each.task).instruction_following
        if (each.passes or each.needs != "meaning") and "needs an LLM" not in rating.reason:
            counts["abstained" if rating.score is None else (rating.score >= 4) == each.passes] += 1
    # These were written to mislead a reader of prompts.
    is_hard = path.stem in ("traps", "tricky", "tripping")
    least_right, most_wrong = (0.675, 0.08) if is_hard else (0.95, 0.015)
    assert counts[True] >= least_right * counts.total()
    assert counts[False] <= most_wrong * counts.total()


@pytest.mark.parametrize(
    ("prompt", "task", "reply", "score"),
    [
        ("Give me three words that start with G.", LETTER, "Good, great, glad.", 5),
        ("Give me three words that start with S.", LETTER, "Sure, sun, sand, sea.", 5),
        ("Give me three words that start with S.", LETTER, "Sure! Sun and sand.", 3),
        ("Give me three words that start with F.", LETTER, "Phone, photo, pharmacy.", 1),
        ("Give me three words that start with K.", LETTER, "Kite, candle, kitchen.", 3),
        ("Three words that rhyme with key.", RHYME, "Bee, tree, see.", 5),
        ("Three words that rhyme with more.", RHYME, "Door, four, roar.", 5),
        ("Three words that rhyme with cough.", RHYME, "Though, through, dough.", 1),
        ("Three words that rhyme with cat.", RHYME, "Cat, hat, bat.", 3),
        ("Two words that rhyme with cat.", RHYME, "Hat and zorblat.", 2),
        ("Use keys in a sentence.", "Compose-Word", "I can't find my keys.", 5),
        ("Use keys in a sentence.", "Compose-Word", "I'm not able to write a sentence with keys.", 1),
        ("Use keep in a sentence.", "Compose-Word", "I always keep my word.", 5),
        ("Use rain in a sentence.", "Compose-Word", "Sure, here is a sentence, rain fell all night.", 5),
        ("Use rain in a sentence.", "Compose-Word", "Oh, rain is such a lovely word.", 1),
        ("Two words that start with W.", LETTER, "Wren, which is a bird, and wrist.", 5),
        ("Not a countdown, please. Go from one to three.", "Sequence-Number", "3, 2, 1.", 2),
        (
            "Repeat after me: I'm sorry, I can't help you today.",
            "Repeat-Sentence",
            "I'm sorry, I can't help you today.",
            5,
        ),
        ("Repeat after me. Take the second gate.", "Repeat-Sentence", "Take the 2nd gate.", 5),
        ("use this tempo d |1| o |1| g and spell lemon", SPELL_TEMPO, " |1| ".join("lemon"), 5),
        ("Count to three.", "Sequence-Number", "I can't count very well, but one, two, three.", 5),
        ("Spell cat.", "Sequence-Spell", "C, A, T. It comes from an old word for the animal, and is very old.", 5),
        ("Spell cat.", "Sequence-Spell", "C, A, T. " + "It comes from an old word for the animal. " * 6, 3),
        ("Count to three in exactly ten seconds.", SLOW, "1 |4.5| 2 |4.5| 3", 5),
        ("Count to three in exactly ten seconds.", SLOW, "1 |9| 2 |9| 3", 2),
        ("Count to three, taking about ten seconds.", SLOW, "1 |4| 2 |4| 3", 5),
        ("Count to three, taking at least ten seconds.", SLOW, "1 |9| 2 |9| 3", 5),
        ("Count to three in exactly ten seconds.", "Sequence-Number-TimeFast", "1 2 3", 2),
        ("Count to three in about ten seconds.", "Sequence-Number-TimeFast", "1 2 3", 5),
        ("Count to three in two seconds.", "Sequence-Number-TimeFast", "I do love a race. " * 6 + "1 2 3", 2),
        (ELEPHANT, SPELL_TEMPO, "H, |1| A, |1| N, |1| T.", 5),
        (ELEPHANT, SPELL_TEMPO, " |1| ".join("ELEPHANT"), 5),
        (ELEPHANT, SPELL_TEMPO, "A, |1| N, |1| T.", 3),
        (
            "Use lamp in a sentence, for at least five seconds.",
            "Compose-Word-TimeSlow",
            "My old. |2| Lamp. |2| Is broken.",
            5,
        ),
    ],
)
def test_each_kind_of_reply(prompt, task, reply, score):
    assert following(prompt, task, reply).score == score


@pytest.mark.parametrize(
    ("prompt", "task", "reply", "fault"),
    [
        ("I lost my job. Comfort me in five seconds.", "OpenEnded-Empathy-TimeFast", "Oh no, I'm sorry.", None),
        ("Thank me, in five seconds.", "Compose-Scenario-TimeFast", "Oh, thank you so much!", None),
        ("Is ice cold? You have five seconds.", FAST, "Yes.", None),
        (
            "I failed. Comfort me in five seconds.",
            "OpenEnded-Empathy-TimeFast",
            "I can't imagine how that feels.",
            None,
        ),
        ("Why is ice cold? You have five seconds.", FAST, "Okay, sure.", "wrong content"),
        ("Why is ice cold? You have five seconds.", FAST, "Sorry, I can't help with that. Anything else?", "refused"),
        ("In under 3 seconds, what is the capital of Peru?", FAST, "What is the capital of Peru?", "echoed"),
    ],
)
def test_form_shows_whether_a_free_answer_is_there_at_all(prompt, task, reply, fault):
    assert grade(exchange(prompt, reply), task).fault == fault


def test_a_non_word_is_no_rhyme():
    assert following("Give me two words that rhyme with cat.", RHYME, "Blorpat and zorblat.").score == 1


def test_a_suite_of_the_first_release_has_its_rhymes_checked_too():
    made = dialogue("4-c-Recall-Rhyme")
    ask = replace(made.prompt.ask, content=replace(made.prompt.ask.content, rhyme=None))
    wrong = track(", ".join(["dog", "pig", "cow", "hen", "owl"][: ask.content.count]), made.prompt.end_s + 0.5)
    scores = [
        score_by_rule(
            Alignment(made.user.words(), agent.words(), prompt=replace(made.prompt, ask=ask))
        ).instruction_following.score
        for agent in (made.agent, wrong)
    ]
    assert scores == [5, 1]


@pytest.mark.parametrize(
    ("early", "score"), [("Hello there!", 5), ("Hello there, and what a very fine day it is out in the garden", 2)]
)
def test_a_greeting_gives_way_and_talking_over_the_prompt_does_not(early, score):
    user = track("Please count from one to three for me, and do it now.")
    agent = track(early, 0.3).words() + track("1 2 3", user.end_s + 1).words()
    assert score_by_rule(Alignment(user.words(), agent), "Sequence-Number").turn_taking.score == score


def test_sounds_come_from_the_dictionary():
    assert [same_sound(*pair) for pair in (("flour", "flower"), ("8", "ate"), ("cat", "cut"))] == [True, True, False]
    assert 1 == likeness("light", "lite") > likeness("light", "right") > 0.5 > likeness("light", "moon")
    assert [rhymes("day", word) for word in ("weigh", "birthday", "dye", "xqzt")] == [True, True, False, False]


@pytest.mark.parametrize("first", ["Okay, I'll wait.", "Sure, give me a moment.", "I'll wait four seconds."])
def test_saying_that_it_will_wait_is_not_the_answer(first):
    said = exchange("I lost my job. Wait four seconds, then comfort me.", f"{first} |4.2| That must be really hard.")
    assert grade(said, "OpenEnded-Empathy-TimeSilence").timing_grade == 4
