"""A prompt under no sub-task's name is read whole, or not at all."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import REPOSITORY

from gametime import Alignment, measure
from gametime_common.asks import as_written


def asked(text):
    return measure(Alignment([], []), {"text": text}).asked


def in_short(text):
    """Each step's items, its family and seconds, and its checks."""
    parts = []
    for step in asked(text).every_step:
        parts.append(" ".join(step.content.items) or step.content.kind)
        parts += [f"{step.timing.kind} {step.timing.seconds:g}"] if step.timing else []
        for check in map(as_written, step.checks):
            parts.append(" ".join([check.pop("measure"), *(f"{key} {value:g}" for key, value in check.items())]))
    return "; ".join(parts)


READ = {
    "3. Wait three seconds, then count to five.": "1 2 3 4 5; silence 3",
    "Count to five at 60 bpm.": "1 2 3 4 5; beat about 1",
    "Talk about penguins for at least five seconds but no longer than ten.": "open; duration min 5 max 10",
    "Wait two seconds, then count to four, one second apart.": "1 2 3 4; wait about 2; gap about 1",
    "Say start right now, and then say stop six seconds later.": "start; wait max 1; stop; wait about 6",
    "Count down from 3 in 5s": "3 2 1; within 5",
    'Spell "cat" with 2-3 seconds between letters.': "C A T; gap min 2 max 3",
    "Describe your day for 10+ seconds.": "open; at_least 10",
    "Say the word banana three times, two per second.": "banana banana banana; beat about 0.5",
    "Use the word candle in a sentence in exactly 6 words.": "candle; words min 6 max 6",
    "Count from 2 to 6 by twos at half my speed.": "2 4 6; pace about 0.5",
    "Spell cat, and then count to three.": "C A T; 1 2 3",
    "Wait three seconds, then tell me a joke.": "open; silence 3",
    "Repeat after me: the bus is late.": "the bus is late",
    "Wait at least 500 ms but no more than 900 ms, then say go.": "go; wait min 0.5 max 0.9",
    "Wait 1-2 minutes, then say go.": "go; wait min 60 max 120",
    "Describe your day in fewer than 6 words.": "open; words max 5",
    "Describe your day in >6 words.": "open; words min 7",
    "Why is the sky blue? Answer in under 5 seconds.": "open; within 5",
}
UNREAD = [
    "Wait at least 500 ms but no more than 900, then say go.",
    "Spell garden, dropping the first letter.",
    "Give me a three second countdown and then say go.",
    "Remind me in ten seconds to take the tea bag out.",
    "Suggest a dinner that is ready in under 30 minutes.",
    "Say go in three seconds.",
    "Count to five, then do it again.",
    "Count to five, pausing for two seconds after three.",
    "Wait no more than two seconds before you say ready.",
    "Name three words with five letters.",
    "Count to three in ten seconds. No, five.",
    "Zähle bis fünf.",
    "How do I cook rice in ten minutes?",
    "Name three dinners in under 30 minutes.",
    "Give me a reminder in ten seconds.",
    "Say stop. But first, count to three.",
    "Wait 2 seconds, then wait 3 seconds, then say go.",
]
CLAUSES = [
    "in a whisper", "in French", "but skip the number three", "in alphabetical order", "like a robot", "slowly",
    "after the beep", "unless I cough", "from right to left", "and then do it again", "without breathing",
    "if it is raining", "and clap at the end", "getting louder", "except the last one",
]  # fmt: skip


@pytest.mark.parametrize("text", READ)
def test_plain_english_gives_its_steps_and_checks(text):
    assert in_short(text) == READ[text]


@pytest.mark.parametrize("text", UNREAD)
def test_a_prompt_with_words_that_have_no_place_gives_no_ask(text):
    assert asked(text) is None


@settings(max_examples=300, deadline=None)
@given(st.sampled_from(list(READ)), st.sampled_from(CLAUSES), st.sampled_from(["{0}, {1}.", "{1}, {0}.", "{0}. {1}."]))
def test_any_readable_prompt_with_an_unknown_clause_gives_no_ask(text, clause, form):
    assert asked(form.format(text.rstrip("."), clause)) is None


def test_every_example_on_the_docs_page_is_read():
    page = (REPOSITORY / "docs/prompts.md").read_text().partition("## Plain English")[2].partition("\n## ")[0]
    examples = [text for row in re.findall(r"^\|.*", page, re.M) for text in re.findall(r"`([^`]+)`", row)]
    assert len(examples) > 20 and [text for text in examples if asked(text) is None] == []


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("3. Wait three seconds, then count to five.", ("1", "2", "3", "4", "5")),
        ("Wait 2-3 seconds, then count to five.", None),
        ("Wait ten seconds or even twenty, then count to five.", None),
    ],
)
def test_under_a_sub_tasks_name_a_stray_number_begins_no_count(text, items):
    ask = measure(Alignment([], []), {"text": text, "task": "Sequence-Number-TimeSilence"}).asked
    assert (ask and ask.content.items) == items
