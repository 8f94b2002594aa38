import re
from functools import partial

import numpy as np
import pytest
from scripted import SUB_TASKS, dialogue, material

from gametime.suite import voices
from gametime.suite.choice import draw
from gametime.suite.material import load_material
from gametime_common.errors import SetupError
from gametime_common.tasks import ADVANCED, BASIC, task_named


def test_the_sub_tasks_are_as_many_as_the_benchmarks():
    families = [task_named(task).family for task in SUB_TASKS]
    assert [families.count(family) for family in BASIC] == [3, 2, 2, 3, 2, 2]
    assert [families.count(family) for family in ADVANCED] == [10, 7, 4, 4, 4, 1, 1]


RELEASE = {
    "1-a-Sequence-Number": "TimeFast TimeSlow TempoInterval TempoAdhere",
    "1-b-Sequence-Alphabet": "",
    "1-c-Sequence-Spell": "TimeFast TempoInterval TempoAdhere",
    "2-a-Repeat-Word": "",
    "2-b-Repeat-Sentence": "TimeSilence SimulSpeakShadow",
    "3-a-Compose-Word": "TimeFast TimeSlow",
    "3-b-Compose-Scenario": "TimeFast TimeSlow",
    "4-a-Recall-Vocabulary": "TimeFast TimeSilence TempoInterval TempoAdhere",
    "4-b-Recall-Letter": "TimeFast TimeSilence",
    "4-c-Recall-Rhyme": "TempoInterval TempoAdhere",
    "5-a-OpenEnded-QA": "TimeFast TimeSlow",
    "5-b-OpenEnded-Empathy": "TimeFast TimeSlow TimeSilence",
    "6-a-RolePlay-Scenario": "TimeFast TimeSlow",
    "6-b-RolePlay-Persona": "TimeFast TimeSlow",
}


def test_a_suite_has_the_releases_sub_tasks_and_each_is_recognised():
    advanced = [f"{base}-{suffix}" for base, suffixes in RELEASE.items() for suffix in suffixes.split()]
    assert sorted(SUB_TASKS) == sorted([*RELEASE, *advanced, "7-a-Game-RockPaperScissors-SimulSpeakCue"])
    for name in SUB_TASKS:
        task, (_, _, base, _, *suffix) = task_named(name), name.split("-")
        assert re.sub(r"\W", "", task.family) == (suffix[0].replace("Speak", "") if suffix else base)
        assert (task.base or "Game").replace("-", "") == base


def test_a_seed_fixes_the_prompts_and_another_changes_them():
    first, again, other = ([draw(task, 0, seed, material()) for task in SUB_TASKS] for seed in (1, 1, 2))
    assert first == again
    assert sum(a != b for a, b in zip(first, other, strict=True)) > 40


def test_every_agent_hears_the_same_prompt():
    assert dialogue(SUB_TASKS[-3], "oracle").user.words() == dialogue(SUB_TASKS[-3], "late").user.words()


def test_an_extension_adds_wordings_and_replaces_ranges(tmp_path):
    (path := tmp_path / "more.toml").write_text(
        '[ranges]\nsilence_s = [25, 25]\n[wordings]\nTimeSilence = ["hush for {seconds}. {task}"]'
    )
    briefs = [draw("2-a-Repeat-Word-TimeSilence", index, 0, load_material(path)) for index in range(30)]
    assert {brief.ask.timing.seconds for brief in briefs} == {25}
    assert 0 < sum(brief.text.startswith("Hush for twenty-five seconds") for brief in briefs) < 30


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[ranges]\ngap_s = [3, 1]", "must run upwards"),
        ("[ranges]\ngap = [1, 3]", "has no gap"),
        ('[wordings]\nTimeFast = ["{task.__class__} {seconds}"]', "same placeholders"),
        ("[lists]\nwords = [3]", "valid string"),
        ("[lists", "Expected"),
    ],
)
def test_a_bad_extension_is_named(tmp_path, text, cause):
    (path := tmp_path / "more.toml").write_text(text)
    with pytest.raises(SetupError, match=rf"more\.toml.*{cause}"):
        load_material(path)


@pytest.mark.parametrize("babbling_takes", [1, 3])
def test_babble_after_a_lone_word_is_not_kept(monkeypatch, babbling_takes):
    pytest.importorskip("piper", reason="needs the suite extra")
    word, pause = np.ones(7200, np.float32), np.zeros(7200, np.float32)
    takes = [np.concatenate([pause, word, pause, word, pause])] * babbling_takes + [
        np.concatenate([pause, word, pause])
    ]
    monkeypatch.setattr(voices, "synthesise", lambda *_: takes.pop(0))
    # Each case has a word of its own, since what a voice has said is remembered.
    word = "extraordinary" if babbling_takes == 1 else "extraordinarily"
    assert voices.PiperVoice(voices.PIPER_VOICES[0]).say(word).duration_s == 0.3
    assert len(takes) == (babbling_takes == 3)


@pytest.mark.slow
def test_the_voice_for_lone_words_can_say_every_letter_alone():
    pytest.importorskip("piper", reason="needs the suite extra")
    voice = voices.PiperVoice(voices.LONE_WORD_VOICE)
    assert all(0.15 < voice.say(letter).duration_s < 1.1 for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")


@pytest.mark.parametrize("before", ["please.", "Say it.."])
def test_what_was_said_before_leaves_nothing_in_the_next_text(before):
    pytest.importorskip("piper", reason="needs the suite extra")
    say = partial(voices._say.__wrapped__, voices.LONE_WORD_VOICE, pace=1)
    alone = say("Count to five.")
    say(before)
    assert say("Count to five.").duration_s == alone.duration_s


def test_a_sound_of_listening_is_not_spelled_out():
    pytest.importorskip("piper", reason="needs the suite extra")
    heard, meant = (voices.PiperVoice(voices.LONE_WORD_VOICE).say(text) for text in ("Mm-hmm", "um-hum"))
    assert heard.duration_s == meant.duration_s
