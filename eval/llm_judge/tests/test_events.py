"""What happened in a whole conversation. In a script, `|@7|` lasts until 7 s."""

import json

import pytest
from scripted import exchange

from gametime import events, measure
from gametime_common.files.alignments import write_alignment
from gametime_results.labelled import Labelled

# The first turn ends at 2 s, and the second runs from 6 to 7.5 s.
TWO_TURNS = "|@1.64| Tides? |@6| Never mind |@7.18| that."
TALK = "water rises and falls twice a day "


def heard(user, agent):
    return Labelled("", user, 0, agent, "", "", None).alignment()


def found(user, agent):
    return [(event.kind, event.start_s, event.seconds) for event in events(heard(user, agent))]


def test_each_turn_has_its_response_and_an_interruption_its_stop():
    agent = f"|@2.5| {TALK} |@5.3| the moon pulls |@6.5| them |@8.3| All right then."
    assert found(TWO_TURNS, agent) == [("response", 2.5, 0.5), ("stop", 6, 0.82), ("response", 8.3, 0.8)]


def test_a_turn_that_gets_no_answer_has_no_response():
    assert found(TWO_TURNS, "|@8.8| All right then.") == [("response", 8.8, 1.3)]


def test_an_agent_that_cuts_in_has_a_negative_response():
    assert found("Tell me all about the |@2.14| tides.", f"|@1.5| {TALK}") == [("response", 1.5, -1)]


@pytest.mark.parametrize("pause_s", [0.8, 2.2])
def test_speech_in_a_pause_is_a_takeover_and_a_sound_of_listening_is_not(pause_s):
    user = f"I want to go |@1.72| to |{pause_s}| the station, please."
    assert found(user, "|@2.46| Where would that be") == [("takeover", 2.46, 0.5)]
    assert found(user, "|@2.46| Yeah.") == [("backchannel", 2.46, 0.32)]


def test_a_users_backchannel_takes_no_turn():
    assert [kind for kind, *_ in found("|@1.64| Tides? |@4| Mm-hmm.", f"|@2.5| {TALK * 2}")] == ["response"]


def test_the_prompt_ends_at_the_same_moment_beside_any_agent():
    user = "So I was thinking. |0.9| What makes the tides?"
    assert len({measure(heard(user, agent)).prompt_end_s for agent in ("", f"|@2| {TALK}", f"|@6| {TALK}")}) == 1


def test_overlap_is_all_the_time_that_both_speak_and_several_turns_have_no_reply_gap():
    measured = measure(heard(TWO_TURNS, f"|@5| {TALK * 2}"))
    assert (measured.overlap_s, measured.reply_gap_s) == (pytest.approx(1.03), None)


def timing(gametime, root):
    records = json.loads(gametime("scores", root, "--timing", "--format", "json").out)
    return {(each["measurement"], each["asked_s"]): each for each in records if each["measured"]}


@pytest.mark.parametrize("judged", [True, False])
def test_timing_has_the_events_of_every_recording(tmp_path, gametime, judged):
    for name, agent in (("a", "|@2.5| Water. |@8.5| Fine then."), ("b", "|@9| Fine then.")):
        write_alignment(tmp_path / f"alignments/{name}.jsonl", heard(TWO_TURNS, agent))
    if judged:
        gametime("judge", tmp_path, "--rules")
    records = timing(gametime, tmp_path)
    names = ("rate", "lower_quartile_s", "median_s", "upper_quartile_s")
    assert [records["response", None][name] for name in names] == [0.75, 0.75, 1, 1.25]
    assert ("reply_gap_s", None) not in records
    for form in ("text", "markdown", "latex", "csv", "metrics"):
        assert "response" in gametime("scores", tmp_path, "--timing", "--format", form).out


def test_timing_does_not_pool_different_asked_times(tmp_path, gametime):
    for seconds in (3, 9):
        said = exchange(f"Wait {seconds} seconds, then say go.", "go", seconds)
        write_alignment(tmp_path / f"alignments/Repeat-Word-TimeSilence/p{seconds}.jsonl", said)
    gametime("judge", tmp_path, "--rules")
    records = timing(gametime, tmp_path)
    assert [records[name, s]["median_s"] for name in ("silence_held_s", "response") for s in (3, 9)] == [3, 9, 3, 9]


def test_brisk_questions_are_turns_of_their_own():
    user, agent = "|@1.64| Tides? |@3.3| Waves?", "|@2.3| Moon. |@4| Wind."
    assert [kind for kind, *_ in found(user, agent)] == ["response", "response"]


def test_a_yes_into_the_agents_silence_is_a_turn():
    agent = "|@2.5| Shall I explain? |@6| They rise."
    assert [kind for kind, *_ in found("|@1.64| Tides? |@5| Yes.", agent)] == ["response", "response"]


@pytest.mark.parametrize("agent", ["|@1| oh no |@3.9| They rise.", "|@2.8| mhm |0.35| They rise and fall."])
def test_a_passing_remark_is_a_backchannel_and_not_the_start_of_the_response(agent):
    user = "Tell me all about the tides if you will."
    (backchannel, *_), (response, start_s, _) = found(user, agent)
    assert (backchannel, response, start_s > 3.4) == ("backchannel", "response", True)


def test_timing_needs_no_judge_to_keep_asked_times_apart(tmp_path, gametime):
    for seconds in (3, 9):
        said = exchange(f"Wait {seconds} seconds, then say go.", "go", seconds)
        write_alignment(tmp_path / f"alignments/Repeat-Word-TimeSilence/p{seconds}.jsonl", said)
    assert {("response", 3), ("response", 9), ("overlap_s", None)} <= timing(gametime, tmp_path).keys()


def test_timing_has_each_check_of_a_users_own_task(tmp_path, gametime):
    text = "Say start, then wait 4 seconds, then say stop."
    write_alignment(tmp_path / "m/alignments/1.jsonl", exchange(text, "start |3.5| stop", 0.5))
    (tmp_path / "mine.txt").write_text(text)
    gametime("judge", tmp_path / "m", "--rules", "--prompts", tmp_path / "mine.txt")
    records = timing(gametime, tmp_path / "m")
    assert (records["step 2 wait", 4]["median_s"], records["response", None]["median_s"]) == (3.5, 0.5)
    assert "not the official test set" in gametime("scores", tmp_path / "m", "--method").out


def test_a_short_phrase_amid_the_agents_own_speech_is_no_stop():
    user = "|@1| Tell me all about the tides and the moon and the sun if you will."
    assert [kind for kind, *_ in found(user, "|@0.1| So as I said |0.6| high water |0.6| comes twice")] == ["stop"]
