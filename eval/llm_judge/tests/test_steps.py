"""Asks that are stated as steps and checks."""

import json

import pytest
from scripted import exchange, track

from gametime import Alignment, GameTimeError, Word, grade, load_scores, score_by_rule
from gametime_common.files.alignments import write_alignment

COUNT = {"kind": "numbers", "items": [1, 2, 3, 4]}
TICKS = "After each tick, say tock. |1| Tick. |2| Tick."


def saying(word, **step):
    return {"content": {"kind": "words", "items": [word]}, **step}


def check(measure, **bounds):
    return {"measure": measure, **bounds}


def graded(ask, reply, gap_s=0.5, prompt="Do the task now."):
    return grade(exchange(prompt, reply, gap_s), {"text": prompt, "ask": ask})


@pytest.mark.parametrize(
    ("wait_s", "gap_s", "score", "fault", "named"),
    [(2, 1, 5, None, "waited 2.0 s"), (0.5, 1, 2, "early", "a wait of about 2 s"), (2, 2, 2, "too slow", "gaps of")],
)
def test_the_lowest_check_gives_the_grade_and_is_named(wait_s, gap_s, score, fault, named):
    ask = {"content": COUNT, "checks": [check("wait", about=2), check("gap", about=1)]}
    result = graded(ask, f" |{gap_s}| ".join("1234"), wait_s)
    assert (result.score, result.timing_grade, result.fault, named in result.reason) == (score, score, fault, True)


@pytest.mark.parametrize(("pause_s", "passes"), [(3, True), (1, False), (6, False)])
def test_a_step_counts_from_the_end_of_the_one_before(pause_s, passes):
    ask = {"steps": [saying("start"), saying("stop", checks=[check("wait", about=3)])]}
    assert (graded(ask, f"Okay. |1| start |{pause_s}| stop").score >= 4) == passes


@pytest.mark.parametrize(("late_s", "passes"), [(0.4, True), (1.6, False), (-0.8, False)])
def test_a_step_may_count_from_a_word_of_the_users(late_s, passes):
    soon, user = [check("wait", min=0, max=1)], track(TICKS).words()
    ask = {"steps": [saying("tock", after={"word": "tick", "nth": nth}, checks=soon) for nth in (2, 3)]}
    agent = [word for tick in user[-2:] for word in track("tock", tick.end_s + late_s).words()]
    line = {"text": "After each tick, say tock. Tick. Tick.", "ask": ask}
    assert (grade(Alignment(user, agent), line).score >= 4) == passes


@pytest.mark.parametrize(("only", "score"), [(False, 5), (True, 3)])
def test_only_allows_nothing_but_the_steps(only, score):
    assert graded({"content": COUNT, "only": only}, "Sure thing. |0.5| 1 2 3 4").score == score


def test_a_wait_that_was_asked_for_is_good_turn_taking():
    line = {"text": "Go.", "ask": saying("now", checks=[check("wait", about=9)])}
    assert score_by_rule(exchange("Go.", "now", 9), line).turn_taking.score == 5


@pytest.mark.parametrize(("beat_s", "passes"), [(1, True), (1.5, False)])
def test_a_rate_is_a_beat(beat_s, passes):
    said = exchange("Count to four at 60 beats a minute.", f" |{beat_s - 0.3}| ".join("1234"))
    assert (grade(said).score >= 4) == (grade(said, "Sequence-Number-TempoInterval").score >= 4) == passes


def test_items_may_be_written_as_floats():
    assert graded({"content": {"kind": "numbers", "items": [1.0, 2.0]}}, "one two").score == 5


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"ask": {"content": {"kind": "words", "items": ["go"], "count": 3}}}, "takes no `count`"),
        ({"ask": {"content": COUNT, "timing": {"kind": "within", "seconds": 3, "least_only": True}}}, "`least_only`"),
        ({"ask": {"content": COUNT, "timing": {"kind": "within", "seconds": 3}}, "task": "Time-Slow"}, "Time-Slow"),
        ({"ask": {"content": COUNT, "checks": [check("wait", about=1, min=0)]}}, "needs `about`, or else"),
        ({"ask": {"content": COUNT, "checks": [check("wait", min=3, max=1)]}}, "`min` above"),
        ({"ask": saying("go", checks=[check("gap", about=1)])}, "two items or more"),
        ({"ask": saying("go", after={"word": "tick"}, checks=[check("wait", max=1)])}, "'tick' 0 times"),
        ({"ask": {"content": COUNT, "steps": [saying("go")]}}, "or else `steps`"),
        ({"ask": {"steps": [saying("go")] * 51}}, "50 steps"),
        ({"ask": {"content": {"kind": "numbers", "items": list(range(100_000))}}}, "500 items"),
    ],
)
def test_a_field_that_would_be_ignored_is_refused_with_the_lines_id(line, cause):
    with pytest.raises(GameTimeError, match=f"my-line.*{cause}"):
        grade(exchange("Go.", "1 2 3 4"), {"id": "my-line", "text": "Go.", **line})


@pytest.mark.parametrize(
    ("text", "reply", "passes"),
    [
        ("It is all right", "It is alright", True),
        ("We ran 5 km", "We ran five kilometres", True),
        ("It was in 2021", "It was in twenty twenty one", True),
        ("It was in 2021", "It was in twenty twenty two", False),
        ("We went to the market", "We went to the mic it", False),
    ],
)
def test_words_are_matched_by_sound_across_their_boundaries(text, reply, passes):
    assert (graded({"content": {"kind": "sentence", "items": text.split()}}, reply).score >= 4) == passes


def test_a_move_that_is_denied_is_not_played():
    assert graded({"content": {"kind": "move", "items": ["rock", "paper"]}}, "Not rock.").score == 1


def test_tables_and_the_report_show_a_users_own_tasks(tmp_path, gametime):
    ask = {"steps": [saying("start"), saying("stop", checks=[check("wait", about=3)])]}
    lines = [{"id": "a", "text": "Go.", "ask": ask, "task": "Stopwatch"}, {"id": "b", "text": "Go.", "ask": ask}]
    (prompts := tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)))
    for name in "ab":
        write_alignment(tmp_path / f"m/alignments/{name}.jsonl", exchange("Go.", "start |3| stop"))
    assert "Stopwatch" in gametime("run", tmp_path / "m", "--prompts", prompts).out
    rows = load_scores(tmp_path / "m")[["category", "family", "score"]].values.tolist()
    assert sorted(rows) == [["own", "Own tasks", 5], ["own", "Stopwatch", 5]]
    drawn = "".join(path.read_text() for path in (tmp_path / "m/report").rglob("*.js"))
    assert "step 2" in drawn and "a wait of about 3 s" in drawn


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("Okay, let's start. |1.5| Start. |4| Stop.", None),
        ("Start. |0.5| Okay. |3.2| Stop.", None),
        ("Start. |1| Stop. |2.7| Stop.", "early"),
        ("Start. And now I shall be very quiet for you my friend. Stop.", "early"),
        ("Start.", "wrong content"),
    ],
)
def test_a_step_is_neither_its_announcement_nor_a_second_try_and_its_wait_is_silent(reply, fault):
    result = graded({"steps": [saying("start"), saying("stop", checks=[check("wait", about=4)])]}, reply)
    assert (result.fault, result.timing_grade is None) == (fault, reply == "Start.")


def test_a_fast_beat_is_held_to_its_share():
    ask = {"content": COUNT, "checks": [check("beat", about=0.25)]}

    def at_a_beat_of(beat_s):
        said = [Word(str(k), 5 + k * beat_s, 5.2 + k * beat_s) for k in range(1, 5)]
        return grade(Alignment([], said), {"text": "Count.", "end_s": 4.5, "ask": ask}).score

    assert (at_a_beat_of(0.26), at_a_beat_of(0.37)) == (5, 2)


@pytest.mark.parametrize(
    ("reply", "played"),
    [
        *(
            (reply, "no move")
            for reply in ("no rock", "anything but rock", "not rock or paper", "neither rock nor paper")
        ),
        *((reply, "paper") for reply in ("not rock, paper", "no |0.3| paper")),
    ],
)
def test_a_denial_is_of_the_move_that_follows_it(reply, played):
    assert (
        graded({"content": {"kind": "move", "items": ["rock", "paper", "scissors"]}}, reply).reason
        == f"played {played}"
    )


def test_a_least_duration_is_no_time_fast():
    line = {"text": "Count.", "task": "Time-Fast", "ask": {"content": COUNT, "checks": [check("duration", min=5)]}}
    with pytest.raises(GameTimeError, match="another timing"):
        grade(Alignment([], []), line)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("It costs $1.50 today.", "It costs one dollar and fifty cents today."),
        ("It costs $4.50 today.", "It costs four dollars and fifty cents today."),
        ("We meet at 7:45 tomorrow.", "We meet at seven forty-five tomorrow."),
    ],
)
def test_a_figure_is_repeated_as_it_is_spoken(written, spoken):
    assert grade(exchange(f"Repeat after me. {written}", spoken, 0.5), "Repeat-Sentence").score == 5


@pytest.mark.parametrize(("unclear", "score"), [(True, 4), (False, 2)])
def test_things_that_are_doubted_may_be_their_alternatives(unclear, score):
    heard = (("tall", ()), ("Wang", ("wall",)), ("Fang", ("fa", "fall")))
    said = [Word(text, 5 + k, 5.4 + k, unclear and bool(others), others) for k, (text, others) in enumerate(heard)]
    assert grade(Alignment([], said), {"text": "Name three words that rhyme with ball.", "end_s": 4.5}).score == score
