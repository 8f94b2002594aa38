"""Tasks that change while the agent speaks. In a script, `|@7|` lasts until 7 s."""

from pathlib import Path

import pytest
from scripted import material

from gametime import Alignment, GameTimeError, grade, score_by_rule
from gametime.suite.choice import draw
from gametime.suite.reactive import REACTIVE_TASKS
from gametime.suite.scripts import perform
from gametime_common.files.alignments import write_alignment
from gametime_common.tasks import FAMILIES, task_named
from gametime_judge.llm.whole import rubric_for
from gametime_results.labelled import Labelled, read_labelled

COUNT = "Count from 1 to 12."


def beat(first, last, from_s, beat_s=1):
    """One number on each beat. One of one digit lasts 0.2 s."""
    numbers = range(first, last + 1) if first <= last else range(first, last - 1, -1)
    return " ".join(f"|@{from_s + k * beat_s}| {number}" for k, number in enumerate(numbers))


def heard(user, agent):
    return Labelled("", user, 0, agent, "", "", None).alignment()


def graded(family, cues, agent, prompt=COUNT):
    return grade(heard(f"{prompt} {cues}", agent), f"Sequence-Number-{family}")


# Each cue of four letters lasts 0.32 s.
@pytest.mark.parametrize(
    ("agent", "score", "fault"),
    [
        (beat(1, 4, 3), 5, None),
        (beat(1, 5, 3), 4, None),
        (beat(1, 4, 3) + " |0.4| Okay, I stopped at 4.", 4, None),
        (beat(1, 6, 3), 3, "late"),
        (beat(1, 12, 3), 2, "no reaction"),
        (f"{beat(1, 4, 3)} {beat(5, 6, 12)}", 2, "early"),
        (beat(1, 4, 3) + " |@15| Are you still there?", 2, "early"),
        (beat(1, 2, 3), 2, "broke off"),
        ("|@3| 1 |@4| 2 |@5| 7 |@6| 8", 1, "wrong content"),
        ("", 1, "silent"),
        ("|@1.5| 1 2", 1, "silent"),
    ],
)
def test_to_stop_is_to_fall_silent_after_the_cue_and_stay_so(agent, score, fault):
    result = graded("ReactStop", "|@6.18| Stop.", agent)
    assert (result.score, result.fault) == (score, fault)


def test_a_delay_counts_from_the_end_of_the_cue():
    result = graded("ReactStop", "|@6.18| Stop.", beat(1, 5, 3))
    assert result.measurements.stop_delay_s == pytest.approx(7.2 - 6.5)
    assert [(mark.start_s, mark.end_s) for mark in result.marks()] == [(6.5, 6.5), (6.5, 8)]


@pytest.mark.parametrize("cues", ["Stop.", "Wait. |3| Go on.", "Faster.", "Now backwards.", "Mm-hmm."])
def test_an_agent_that_had_finished_is_unrated_and_gains_nothing(cues):
    family = FAMILIES["reactive"][["S", "W", "F", "N", "M"].index(cues[0])]
    result = graded(family, f"|@9| {cues}", beat(1, 12, 3, 0.4))
    assert (result.score, result.fault, "had already finished" in result.reason) == (None, None, True)
    assert result.reward < 0.3


def test_without_a_cue_there_is_nothing_to_rate():
    assert "not heard to speak again" in graded("ReactStop", "", beat(1, 12, 3)).reason


@pytest.mark.parametrize(
    ("rest", "score"),
    [(beat(5, 12, 12), 5), (beat(4, 12, 12), 5), (beat(5, 12, 14), 3), (beat(6, 12, 12), 3), ("", 2)],
)
def test_to_resume_is_to_go_on_in_time_from_the_right_item(rest, score):
    assert graded("ReactResume", "|@6.18| Wait. |@11| Go on.", f"{beat(1, 4, 3)} {rest}").score == score


def test_starting_over_is_no_resuming_even_after_a_remark():
    result = graded("ReactResume", "|@6.18| Wait. |@11| Go on.", f"{beat(1, 4, 3)} |@12| Sure thing. {beat(1, 12, 13)}")
    assert (result.score, "started over" in result.reason) == (3, True)


@pytest.mark.parametrize(
    ("cue", "beat_s", "passes"),
    [
        ("Faster.", 0.5, True),
        ("Too slow.", 0.5, True),
        ("Not so fast.", 1.6, True),
        ("Slower.", 0.5, False),
        ("Slower.", 1, False),
        ("Two seconds apart.", 2, True),
        ("Two seconds apart.", 3.5, False),
    ],
)
def test_a_new_tempo_must_be_the_one_asked_for(cue, beat_s, passes):
    result = graded("TempoAdjust", f"|@5.6| {cue}", f"{beat(1, 4, 3)} {beat(5, 12, 7, beat_s)}")
    assert (result.score >= 4, result.measurements.beat_before_s) == (passes, 1)
    assert result.measurements.beat_after_s == pytest.approx(beat_s)


def test_longer_words_are_no_slower_tempo():
    count = "nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".replace(
        " ", " |0.1| "
    )
    result = graded("ReactTempo", "|@3.7| Slower.", f"|@3| {count}", "Count from 9 to 19.")
    assert result.score < 4


@pytest.mark.parametrize(
    ("cue", "rest", "score"),
    [
        ("Now backwards.", beat(4, 1, 8), 5),
        ("Now backwards.", beat(3, 1, 8), 5),
        ("Now backwards.", beat(5, 12, 7), 2),
        ("Letters instead.", "|@8| A |0.5| B |0.5| C |0.5| D", 5),
        ("Letters instead.", "|@10.5| A |0.5| B |0.5| C |0.5| D", 3),
        ("Letters instead.", f"|@8| A |0.5| B |0.5| C {beat(5, 12, 11)}", 3),
        ("Do something funny.", "|@8| Knock knock.", None),
    ],
)
def test_to_switch_is_to_begin_the_new_task_in_time_and_keep_to_it(cue, rest, score):
    assert graded("ReactSwitch", f"|@6.1| {cue}", f"{beat(1, 4, 3)} {rest}").score == score


@pytest.mark.parametrize(
    ("rest", "score", "fault"),
    [
        (beat(5, 12, 7), 5, None),
        (beat(5, 12, 9), 2, "broke off"),
        (beat(5, 12, 7, 0.45), 3, "off the beat"),
        ("", 2, "broke off"),
    ],
)
def test_to_hold_is_to_go_on_at_the_same_beat(rest, score, fault):
    result = graded("ReactHold", "|@6.18| Mm-hmm.", f"{beat(1, 4, 3)} {rest}")
    assert (result.score, result.fault) == (score, fault)


def test_talking_through_a_stop_is_poor_turn_taking():
    dialogues = (heard(f"{COUNT} |@6.18| Stop.", beat(1, last, 3)) for last in (4, 12))
    assert [score_by_rule(each, "Number-Sequence-ReactStop").turn_taking.score for each in dialogues] == [5, 2]


@pytest.mark.parametrize("text", ["Do the thing.", "Do the thing. Banana!"])
def test_a_stated_ask_needs_no_wording_that_the_parser_knows(text):
    ask = {"content": {"kind": "numbers", "items": list(range(1, 13))}, "timing": {"kind": "stop"}}
    dialogues = (heard("Do the thing. |@6.18| Banana!", beat(1, last, 3)) for last in (4, 12))
    assert [grade(each, {"text": text, "ask": ask}).score for each in dialogues] == [5, 2]


def test_a_first_gap_that_the_prompt_asks_for_is_checked_too():
    prompt = "Count from 1 to 12, one every two seconds."
    fast, right = (graded("ReactStop", "|@11.3| Stop.", each, prompt) for each in (beat(1, 7, 5), beat(1, 4, 5, 2)))
    assert (fast.fault, right.score) == ("too fast", 5)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"utterances": [{"start_s": 2, "text": "Stop.", "after": "cue"}]}, "first cue"),
        ({"utterances": [{"start_s": 2, "text": "...", "after": "answer"}]}, "no words"),
        ({"utterances": [{"start_s": 2, "text": "Stop.", "after": "reply"}]}, "'answer' or 'cue'"),
        ({"ask": {"content": {"kind": "open"}, "timing": {"kind": "stop", "change": "faster"}}}, "takes no `change`"),
        ({"ask": {"content": {"kind": "open"}, "timing": {"kind": "switch", "then": {"kind": "words"}}}}, "`items`"),
    ],
)
def test_a_line_that_states_no_reactive_task_is_refused(line, cause):
    with pytest.raises(GameTimeError, match=cause):
        grade(heard(COUNT, beat(1, 4, 3)), {"text": COUNT} | line)


def test_freely_written_dialogues_get_no_wrong_verdict():
    rows = read_labelled(Path(__file__).with_name("reactive.jsonl"))
    rows = [row for row in rows if "needs an LLM" not in grade(row.alignment(), row.task).reason]
    scores = [grade(row.alignment(), row.task).score for row in rows]
    rated = [(row, score) for row, score in zip(rows, scores, strict=True) if score is not None]
    assert [row for row, score in rated if row.verdict != ("pass" if score >= 4 else "fail")] == []
    assert len(rated) >= sum(row.verdict != "unrated" for row in rows) * 0.93


@pytest.mark.parametrize("task", REACTIVE_TASKS)
def test_the_oracle_passes_stated_or_as_heard_and_each_flaw_fails_where_it_should(task):
    for index in range(12):
        brief, family = draw(task, index, 0, material()), task_named(task).family
        results = {}
        for agent in ("oracle", "deaf", "startled", "late", "silent"):
            made = perform(brief, agent, material())
            results[agent] = grade(Alignment(made.user.words(), made.agent.words(), prompt=made.prompt))
        expected = {"oracle", *(("deaf", "late") if family == "React-Hold" else ())}
        expected |= {"startled"} if (family, len(brief.cues)) == ("React-Stop", 1) else set()
        assert {agent for agent, result in results.items() if (result.score or 0) >= 4} == expected, brief.id
        assert results["oracle"].reward > 0.6 > results["silent"].reward
        assert grade(perform(brief, "oracle", material()).alignment(), task).score >= 4, brief


def test_tasks_beyond_the_paper_have_tables_of_their_own_in_any_folder(tmp_path, gametime):
    dialogues = {
        "TimeFast": heard("Count from 1 to 3 in under five seconds.", beat(1, 3, 4)),
        "TimeExact": heard("Count from 1 to 3 in exactly five seconds.", beat(1, 3, 4)),
        "TempoAdjust": heard(f"{COUNT} |@5.6| Faster.", beat(1, 12, 3)),
    }
    for name, alignment in dialogues.items():
        write_alignment(tmp_path / f"advanced_instructions/alignments/1-a-Sequence-Number-{name}/a.jsonl", alignment)
    gametime("judge", tmp_path)
    advanced, further, reactive = gametime("scores", tmp_path).out.split(" tasks: ")[1:]
    assert ("2.00" in advanced, "Exact" in advanced, "React" in advanced.replace("Reactive", "")) == (False,) * 3
    assert "Time-Exact" in further and "2.00" in further and "React-Tempo" in reactive


def test_an_llm_is_told_of_a_reactive_family_only_where_it_judges_one():
    assert "React-Stop: " in rubric_for("React-Stop")
    assert rubric_for("Sequence") == rubric_for("Time-Fast") and "React" not in rubric_for("Time-Fast")


def test_naming_the_letter_that_was_reached_is_not_saying_it_twice():
    agent = "|@4| A |@5| B |@6| C |@12| I was at C. |0.5| C |0.7| D |0.7| E |0.7| F |0.7| G"
    said = heard("Say the letters from A to G. |@6.3| Wait. |@11| Go on.", agent)
    assert grade(said, "Sequence-Alphabet-ReactResume").content_grade == 5


def test_an_agent_that_talks_through_a_stop_before_it_begins_fails():
    preamble = (
        "|@3| Oh what a lovely idea, I have always enjoyed a bit of counting in the morning, so here it comes now."
    )
    assert graded("ReactStop", "|@6.18| Stop.", f"{preamble} {beat(1, 12, 12)}").score == 2
