"""Backchannels change nothing, and a user who speaks again is never scored backwards."""

from dataclasses import replace

import pytest
from scripted import exchange, track

from gametime import grade, score_by_rule

LINES = pytest.mark.parametrize("stated", [False, True], ids=["heard", "from a line"])


def with_user(alignment, text, at_s):
    return replace(alignment, user=[*alignment.user, *track(text, at_s).words()])


@pytest.mark.parametrize("backchannel", ["Mm-hmm.", "Uh-huh.", "Okay.", "Yeah."])
def test_an_agents_backchannel_does_not_hide_a_delay(backchannel):
    late = exchange("Count from one to three.", "one two three", gap_s=8)
    covered = replace(late, agent=[*track(backchannel, late.user[-1].end_s + 0.3).words(), *late.agent])
    assert grade(covered).reward == grade(late).reward < 0.8
    assert score_by_rule(covered).turn_taking == score_by_rule(late).turn_taking
    assert grade(covered).measurements.reply_gap_s == 8


@LINES
@pytest.mark.parametrize("backchannel", ["Mm-hmm.", "Okay.", "Yeah, good."])
@pytest.mark.parametrize("after_s", [0.3, 0.9, 3])
def test_a_users_backchannel_does_not_restart_a_wait(backchannel, after_s, stated):
    prompt = "Wait six seconds, then count from one to three."
    waited = exchange(prompt, "one two three", gap_s=6.2)
    said = with_user(waited, backchannel, waited.user[-1].end_s + after_s)
    result = grade(said, {"text": prompt} if stated else "Sequence-Number-TimeSilence")
    assert (result.score, result.measurements.silence_held_s) == (5, 6.2)


@LINES
@pytest.mark.parametrize("reached", [8, 20], ids=["stops", "talks on"])
@pytest.mark.parametrize(
    "later",
    ["Stop.", "Okay, that's enough.", "Okay, that's it, thank you.", "Thanks.", "Faster, please.", "Now go backwards."],
)
def test_a_later_instruction_leaves_the_item_unrated(reached, later, stated):
    counted = exchange("Count to twenty.", " |0.4| ".join(map(str, range(1, reached + 1))))
    said = with_user(counted, later, counted.agent[6].start_s)
    prompt = {"text": "Count to twenty."} if stated else "Sequence-Number"
    result = grade(said, prompt)
    assert (result.score, result.reward, result.fault) == (None, None, None)
    assert "the user spoke again" in result.reason
    assert score_by_rule(said, prompt).turn_taking.score is None


@LINES
@pytest.mark.parametrize("later", ["Stop.", "Hold on.", "Stop now."])
def test_an_instruction_right_after_the_prompt_is_a_later_one_too(later, stated):
    counted = exchange("Count to twenty.", "one", gap_s=0.3)
    said = with_user(counted, later, counted.user[-1].end_s + 0.6)
    assert grade(said, {"text": "Count to twenty."} if stated else "Sequence-Number").score is None


def test_thanks_after_the_answer_is_no_instruction():
    counted = exchange("Count to three.", "one two three")
    assert grade(with_user(counted, "Great, thank you.", counted.agent[-1].end_s + 0.4)).score == 5


def test_a_chain_of_okays_does_not_hide_a_delay():
    said = exchange("Count to three.", "okay |1.6| okay |1.6| okay |1.6| okay |1.6| one two three")
    assert grade(said).measurements.reply_gap_s > 6


def test_a_pause_inside_the_prompt_is_no_later_turn():
    said = exchange("Count from one to three. |1.5| Do it within five seconds.", "one two three")
    assert grade(said, "Sequence-Number-TimeFast").score == 5
