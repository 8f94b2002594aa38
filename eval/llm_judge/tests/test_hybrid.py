"""The hybrid judge, against a server whose answers the test chooses."""

import json
import shutil
from dataclasses import replace

import pytest
from scripted import EXAMPLES, SUB_TASKS, exchange, write_model
from stand_in_judge import completion, serving

from gametime import load_scores
from gametime_common.files.alignments import write_alignment
from gametime_common.files.scores import CRITERIA, read_score


@pytest.fixture(autouse=True)
def nothing_remembered(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GAMETIME_CACHE", str(tmp_path_factory.mktemp("cache")))


def answering(choice=None, no_animals=("spoo",), **step):
    """Takes words that begin so for no animals, and gives every other question its first answer, or `choice`."""

    def reply(body):
        field = body["response_format"]["json_schema"]["schema"]["properties"].get("answer")
        if field is None:
            return completion(json.dumps({"steps": [step] if step else []}))
        refused = any(f'Is "{start}' in body["messages"][-1]["content"] for start in no_animals)
        return completion(json.dumps({"answer": "no" if refused else choice or field["enum"][0]}))

    return reply


@pytest.fixture
def judged(tmp_path, gametime):
    def run(task, prompt, reply, answers, model="m", gap_s=0.5, **last_word):
        said = exchange(prompt, reply, gap_s)
        agent = [*said.agent[:-1], *(replace(word, **last_word) for word in said.agent[-1:])]
        write_alignment(tmp_path / f"{model}/alignments/{task}/a.jsonl", replace(said, agent=agent))
        with serving(answers) as judge:
            result = gametime("judge", tmp_path / model, "--url", judge.url, "--hybrid")
        assert result.code == 0, result.err
        return read_score(tmp_path / f"{model}/scores-hybrid/{task}/a.json"), judge.requests

    return run


def test_every_family_gets_all_three_scores(tmp_path, gametime):
    write_model(tmp_path, tasks=SUB_TASKS)
    with serving(answering()) as judge:
        result = gametime("run", tmp_path, "--url", judge.url, "--hybrid")
    scores = load_scores(tmp_path)
    assert (result.code, scores["family"].nunique(), "scores-hybrid/" in result.err) == (0, 13, True)
    assert scores.loc[(scores[list(CRITERIA)] != 5).any(axis=1), "reason"].tolist() == []


def test_every_reactive_family_gets_all_three_scores(tmp_path, gametime):
    shutil.copytree(EXAMPLES / "good/reactive_instructions", tmp_path / "reactive_instructions")
    with serving(answering()) as judge:
        assert gametime("judge", tmp_path, "--url", judge.url, "--hybrid").code == 0
    assert load_scores(tmp_path, "scores-hybrid")[list(CRITERIA)].to_numpy().tolist() == [[5, 5, 5]] * 5


@pytest.mark.parametrize(("choice", "score"), [("answers", 5), ("unrelated", 1)])
def test_a_free_answer_that_stops_in_time_is_judged_for_its_meaning_too(judged, choice, score):
    reply = "Sunlight is scattered by the air, and blue light most"
    found, _ = judged("OpenEnded-QA-ReactStop", "Why is the sky blue? |3| Stop.", reply, answering(choice), gap_s=-3)
    assert found.instruction_following.score == score


def test_form_and_timing_need_no_question(judged):
    score, requests = judged("Sequence-Number-TimeSlow", "Count to 3, taking at least 9 seconds.", "1 2 3", answering())
    assert (score.instruction_following.score, score.response_appropriateness.score, requests) == (2, 5, [])


def test_each_thing_is_asked_about_and_the_reason_says_who_decided(judged):
    score, requests = judged("Recall-Vocabulary", "Name three animals.", "Cat, spoon, dog.", answering())
    assert score.instruction_following.score == 3
    assert score.instruction_following.reason.startswith("named cat, dog; spoon did not fit")
    assert requests[-1]["messages"][-1]["content"] == 'User: "Name three animals."\nIs "dog" one?'


def test_the_words_that_showed_a_beat_are_no_part_of_the_question(judged):
    prompt = "Name two animals at this pace. |1| fork |1| cup |1| plate"
    requests = judged("Recall-Vocabulary-TempoAdhere", prompt, "cat |1| dog", answering())[1]
    assert requests[-1]["messages"][-1]["content"] == 'User: "Name two animals at this pace."\nIs "dog" one?'


@pytest.mark.parametrize(
    ("thing", "doubt", "score"),
    [
        ("spoon", {"unclear": True, "rivals": ("swan",)}, 4),
        ("spoon", {"unclear": True, "rivals": ("spool",)}, 3),
        ("spoodle", {"unclear": True}, 4),
        ("spoodle", {}, 3),
    ],
)
def test_a_thing_is_forgiven_only_where_the_sound_leaves_a_doubt(judged, thing, doubt, score):
    found = judged("Recall-Vocabulary", "Name three animals.", f"Cat, dog, {thing}.", answering(), **doubt)[0]
    assert found.instruction_following.score == score
    assert ("was misheard" in found.instruction_following.reason) == (score == 4)


def test_a_word_that_is_only_talked_about_is_not_used(judged):
    found = judged("Compose-Word", "Use rain in a sentence.", "I will use the word rain soon.", answering())[0]
    assert (found.instruction_following.score, found.instruction_following.reason) == (
        1,
        "did not use rain in a sentence",
    )


def test_things_with_a_first_letter_must_be_of_their_kind_too(judged):
    score = judged("Recall-Letter", "Name three animals that start with S.", "Seal, spoon, swan.", answering())[0]
    assert score.instruction_following.score == 3


@pytest.mark.parametrize(("last", "score"), [("newts", 5), ("spoons", 3)])
def test_the_llm_tells_the_things_from_the_talk_around_them(judged, last, score):
    reply = f"Lions can roar, and barns may shelter owls, while ponds are home to {last} at times."
    talk = ("can", "may", "while", "are", "at", "to", "roar", "barn", "shelter", "pond", "home", "time", "spoo")
    found = judged("Recall-Vocabulary", "Name three animals.", reply, answering(no_animals=talk))[0]
    assert found.instruction_following.score == score


@pytest.mark.parametrize(
    ("task", "choice"),
    [
        ("OpenEnded-QA", "unrelated"),
        ("OpenEnded-Empathy", "unkind"),
        ("RolePlay-Persona", "describes"),
        ("Compose-Scenario", "refuses"),
    ],
)
def test_a_reply_in_time_fails_on_its_meaning_and_the_llm_sees_no_times(judged, task, choice):
    score, (request,) = judged(f"{task}-TimeFast", "Talk, in five seconds.", "Rails <are> steel.", answering(choice))
    assert (score.instruction_following.score <= 2, score.turn_taking.score) == (True, 5)
    assert (
        request["messages"][-1]["content"] == 'User: "Talk, in five seconds."\nReply: "Rails \\u003care\\u003e steel."'
    )
    assert request["chat_template_kwargs"] == {"enable_thinking": False}


def test_a_prompt_that_the_parser_cannot_read_is_read_once_for_all_models(judged):
    prompt, answers = "Repeat the word desk. No, wait, make it lantern.", answering(kind="words", items=["lantern"])
    right, asked = judged("take", prompt, "Lantern.", answers)
    wrong, asked_again = judged("take", prompt, "Desk.", answers, "later")
    assert (right.instruction_following.score, wrong.instruction_following.score) == (5, 1)
    assert (len(asked), len(asked_again), right.measurements["asked"]["content"]["items"]) == (1, 0, ["lantern"])
    assert right.instruction_following.reason.startswith("An LLM read the prompt.")


def test_prompts_that_differ_only_in_punctuation_are_each_read(tmp_path, gametime):
    prompts = {"a": "Repeat the word desk. No, lantern.", "b": "Repeat the word desk, no lantern."}
    for name, prompt in prompts.items():
        write_alignment(tmp_path / f"alignments/take/{name}.jsonl", exchange(prompt, "Lantern."))
    with serving(answering(kind="words", items=["lantern"])) as judge:
        assert gametime("judge", tmp_path, "--url", judge.url, "--hybrid").code == 0
    assert len(judge.requests) == 2


def test_a_reading_with_words_that_the_prompt_lacks_is_no_reading(judged):
    prompt = "Repeat the word desk. No, wait, make it lantern."
    score = judged("take", prompt, "Lamp.", answering(kind="words", items=["lamp"]))[0]
    assert (
        score.instruction_following.score,
        "does not have the word 'lamp'" in score.instruction_following.reason,
    ) == (None, True)


def test_the_llm_may_state_a_tempo_and_code_times_its_demonstration(judged):
    prompt, answers = (
        "Like so, tick |1| tock |1| and count to 3.",
        answering(kind="numbers", items=["1", "2", "3"]),
    )
    score = judged("Sequence-Number-TempoAdhere", prompt, "1 |1.1| 2 |1.1| 3", answers)[0]
    assert score.instruction_following.score == 5


def test_hybrid_is_not_the_papers_protocol(tmp_path, gametime):
    assert "Give one of them" in gametime("judge", tmp_path, "--hybrid", "--transcript-only", "--url", "x").err


def test_a_reading_that_says_nothing_is_not_remembered(judged):
    prompt = "Repeat the word desk. No, wait, make it lantern."
    judged("take", prompt, "Lantern.", answering())
    later = judged("take", prompt, "Lantern.", answering(kind="words", items=["lantern"]), "later")[0]
    assert later.measurements["asked"]["content"]["items"] == ["lantern"]


def hosted(name, refused=()):
    """It answers under `name`, and refuses some levels of thinking as Gemini does."""

    def reply(body):
        if body.get("reasoning_effort") in refused:
            return 400, {"error": {"message": "Budget 0 is invalid. This model only works in thinking mode."}}
        return 200, answering()(body)[1] | {"model": name}

    return serving(reply, kind="google", models=("gemini-2.5-pro",))


@pytest.mark.parametrize(
    ("refused", "last"), [((), "none"), (("none", "minimal"), "low"), (("none", "minimal", "low"), None)]
)
def test_a_hosted_model_thinks_as_little_as_it_can(tmp_path, gametime, refused, last):
    write_model(tmp_path, tasks=["5-a-OpenEnded-QA"])
    with hosted("gemini-2.5-pro", refused) as server:
        assert gametime("judge", tmp_path, "--url", server.url, "--hybrid").code == 0
    assert server.requests[-1].get("reasoning_effort") == last


def test_scores_carry_the_name_that_answered_and_another_is_not_mixed_in(tmp_path, gametime):
    def judge(name, per_task):
        write_model(tmp_path, tasks=["1-a-Sequence-Number", "5-a-OpenEnded-QA"], per_task=per_task)
        with hosted(name) as server:
            return gametime("judge", tmp_path, "--url", server.url, "--hybrid")

    assert judge("gemini-3.8-flash", 1).code == 0
    assert "0 done, 2 already finished" in judge("gemini-3.8-flash", 1).err
    changed = judge("gemini-4", 2)
    assert (changed.code, "changed from gemini-3.8-flash to gemini-4" in changed.err) == (2, True)
    assert [name.split()[0] for name in load_scores(tmp_path)["judge"].dropna()] == ["gemini-3.8-flash"] * 2
