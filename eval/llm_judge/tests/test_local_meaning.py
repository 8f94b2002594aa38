"""The judge of meaning with no server. The model here is real, and too small to be right."""

import pytest
from scripted import exchange, write_model
from stand_in_judge import completion, serving

from gametime import MeaningJudge, grade, load_scores, reward
from gametime_common.files.alignments import write_alignment
from gametime_common.system.hub import model_folder
from gametime_judge.llm import local
from gametime_judge.llm.meaning import THING

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
BANANA = exchange("Why is the sky blue? Answer within five seconds.", "Banana.")


class Doubter:
    """Says no to a banana, and yes to all else."""

    def __init__(self):
        self.asked = []

    def chances(self, topic, values):
        self.asked.append(message := topic.messages(values)[-1]["content"])
        return [float("anana" not in message), *[0.1] * (len(topic.answers) - 1)]


@pytest.fixture
def doubter(monkeypatch):
    pytest.importorskip("transformers", reason="needs the align extra")
    model = Doubter()
    monkeypatch.setattr(local, "free_bytes", lambda: 10**10)
    monkeypatch.setattr(local, "model_folder", lambda name, *_, **__: name)
    monkeypatch.setattr("gametime_judge.llm.local_model.LocalModel", lambda *_: model)
    return model


def test_a_stray_word_earns_little(doubter):
    assert reward(BANANA, "OpenEnded-QA-TimeFast", meaning=MeaningJudge()) < 0.1


def test_with_no_flag_the_rules_go_on_to_the_model(tmp_path, gametime, doubter):
    write_alignment(tmp_path / "alignments/OpenEnded-QA-TimeFast/a.jsonl", BANANA)
    assert gametime("judge", tmp_path).code == 0
    by_rule, by_default = load_scores(tmp_path, "scores-rules"), load_scores(tmp_path)
    assert (by_rule["score"].isna().all(), by_default["score"].tolist()) == (True, [2])


def test_where_the_model_cannot_run_the_rules_stand_and_one_line_says_what_to_do(tmp_path, gametime):
    write_model(tmp_path, tasks=["1-a-Sequence-Number", "5-a-OpenEnded-QA"])
    result = gametime("judge", tmp_path)
    assert (result.code, result.err.count("To complete them"), list(tmp_path.rglob("scores-hybrid"))) == (0, 1, [])
    assert load_scores(tmp_path)["score"].dropna().tolist() == [5]


def test_the_things_of_a_reply_are_asked_about_only_once(doubter):
    meaning, said = MeaningJudge(), exchange("Name three animals.", "Cat, banana, dog.")
    assert [grade(said, "Recall-Vocabulary", meaning).score for _ in range(2)] == [3, 3]
    assert len(doubter.asked) == 3


def test_only_things_of_the_kind_earn_a_part_of_the_reward(doubter):
    few, wrong = (exchange("Name three animals.", reply) for reply in ("Cat.", "Banana."))
    assert reward(few, "Recall-Vocabulary", MeaningJudge()) > reward(wrong, "Recall-Vocabulary", MeaningJudge()) == 0


def test_the_same_object_asks_a_server_if_it_is_given_one():
    with serving(lambda _body: completion('{"answer": "unrelated"}')) as server:
        meaning = MeaningJudge(server.url)
        assert (grade(BANANA, "OpenEnded-QA-TimeFast", meaning).score, len(server.requests)) == (1, 1)
        assert (reward(exchange("Count to 2.", "1 2"), meaning=meaning), len(server.requests)) == (1, 1)


def test_hybrid_with_no_url_scores_free_answers_and_a_rerun_loads_no_model(tmp_path, gametime, doubter):
    write_model(tmp_path, tasks=["5-a-OpenEnded-QA", "6-b-RolePlay-Persona"], per_task=3)
    assert gametime("judge", tmp_path, "--hybrid").code == 0
    scores = load_scores(tmp_path, "scores-hybrid")
    assert (scores["score"].tolist(), scores["judge"][0].startswith(local.DEFAULT_MODEL)) == ([5] * 6, True)
    doubter.asked.clear()
    assert "0 done, 6 already finished" in gametime("judge", tmp_path, "--hybrid").err
    assert doubter.asked == []


@pytest.mark.slow
def test_in_int8_an_answer_is_near_that_of_transformers_and_does_not_move_with_earlier_questions():
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from gametime_judge.llm.local_model import LocalModel

    folder = model_folder(TINY)
    messages = [("Name pets.", "cat"), ("Name pets.", "bear"), ("Fruit?", "fig")]
    model, tokenizer = LocalModel(folder, "cpu"), AutoTokenizer.from_pretrained(folder)
    whole, answers = AutoModelForCausalLM.from_pretrained(folder), [tokenizer.encode(a)[0] for a in THING.answers]
    found = [model.chances(THING, message) for message in messages]
    for message, chances in zip(messages, found, strict=True):
        tokens = tokenizer.apply_chat_template(THING.messages(message), add_generation_prompt=True)
        with torch.inference_mode():
            assert chances == pytest.approx(
                whole(torch.tensor([tokens])).logits[0, -1, answers].softmax(0).tolist(), abs=0.04
            )
    assert [model.chances(THING, message) for message in messages[::-1]] == found[::-1]


def test_a_folder_that_the_user_names_is_the_only_one_written_with_or_without_the_model(tmp_path, gametime):
    assert gametime("judge", write_model(tmp_path, tasks=["5-a-OpenEnded-QA"]), "--scores", "mine").code == 0
    assert [path.relative_to(tmp_path).parts[1] for path in tmp_path.rglob("*.json")] == ["mine"]


def test_scores_in_int8_and_in_bfloat16_are_told_apart(monkeypatch):
    on_the_cpu = local.LocalJudge(None).identity
    monkeypatch.setattr(local, "cuda_devices", lambda: 1)
    monkeypatch.setattr(pytest.importorskip("torch").cuda, "is_available", lambda: True)
    assert ("int8" in str(on_the_cpu), "bfloat16" in str(local.LocalJudge(None).identity)) == (True, True)
