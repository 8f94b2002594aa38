"""The default aligner with its real models, on synthetic speech whose times are known."""

import numpy as np
import pytest
from conditions import NOISES, degrade, noise
from num2words import num2words

from gametime.suite import voices
from gametime.suite.tracks import Track
from gametime_align.engines import load_engine
from gametime_align.settings import RATE, choose_settings
from gametime_common.audio import resample
from gametime_judge.english.sounds import as_letter, as_number, likeness, same_word
from gametime_judge.english.tokens import tokens_of

USER, AGENT = (voices.PiperVoice(name) for name in voices.PIPER_VOICES[1::-1])
SENTENCE = "The library opens early on Mondays, so we can meet there."


@pytest.fixture(scope="module")
def engine():
    pytest.importorskip("piper", reason="needs the suite extra")
    return load_engine(choose_settings("small", "cpu"))


def paced(texts, gap_s, start_s=1.0, voice=AGENT):
    return Track().at(start_s, voice.say(texts[0])).after(gap_s, *map(voice.say, texts[1:]))


def hear(engine, agent, user=None, condition="clean"):
    length_s = max(agent.end_s, user.end_s if user else 0) + 1
    channels = (user or Track()).samples(length_s), agent.samples(length_s)
    channels = channels[0], degrade(condition, *channels)
    return engine.transcribe([tuple(resample(channel, voices.RATE, RATE) for channel in channels)])[0]


def assert_each_utterance_has_its_edges(transcript, track):
    for start_s, sound in track.placed:
        inside = [w for w in transcript.words if w.end_s > start_s and w.start_s < start_s + sound.duration_s]
        assert inside, f"no word for {sound.text!r} at {start_s} s"
        edges = inside[0].start_s, inside[-1].end_s
        assert edges == pytest.approx((start_s, start_s + sound.duration_s), abs=0.1), sound.text


def assert_same_but_for_mishearing(transcript, track):
    """As many words, each at least like the true one: "eat" may stand for "meet"."""
    for heard, true in zip(texts(transcript), tokens_of(track.words()), strict=True):
        assert likeness(heard, true.text) > 0.5, (heard, true.text)


def texts(transcript):
    return [token.text for token in tokens_of(transcript.words)]


@pytest.mark.parametrize(
    ("numbers", "form", "gap_s"),
    [
        (range(11, 17), "cardinal", 4),
        (range(1, 9), "cardinal", 0.1),
        (range(98, 103), "cardinal", 1),
        (range(1, 6), "ordinal", 1),
    ],
    ids=["slow", "fast", "hundreds", "ordinals"],
)
def test_each_number_has_its_own_span(engine, numbers, form, gap_s):
    track = paced([num2words(number, to=form) for number in numbers], gap_s)
    agent = hear(engine, track)[1]
    assert [as_number(token) for token in tokens_of(agent.words)] == list(map(str, numbers))
    assert_each_utterance_has_its_edges(agent, track)


def test_a_range_keeps_both_ends(engine):
    track = paced(["Say the numbers thirteen through nineteen."], 0)
    agent = hear(engine, track)[1]
    assert texts(agent)[-3:] == ["13", "through", "19"]
    assert_each_utterance_has_its_edges(agent, track)


def test_spelled_letters_after_a_sentence_are_words_of_their_own(engine):
    track = paced(["Okay, here I go.", *"WORLD"], 0.4)
    agent = hear(engine, track)[1]
    assert [as_letter(token) for token in tokens_of(agent.words)[-5:]] == list("world")
    assert_each_utterance_has_its_edges(agent, track)


@pytest.mark.slow
def test_a_word_said_many_times_is_written_as_often(engine):
    track = paced(["window"] * 14, 0.3)
    agent = hear(engine, track)[1]
    assert texts(agent) == ["window"] * 14
    assert_each_utterance_has_its_edges(agent, track)


@pytest.mark.parametrize("word", ["island", "mirror", "bottle", "pepper"])
def test_a_repeated_word_that_whisper_first_mishears_is_heard_again(engine, word):
    heard = texts(hear(engine, paced([word] * 3, 0.35, voice=USER))[1])
    assert [same_word(word, text) for text in heard] == [True] * 3, heard


@pytest.mark.parametrize(("word", "start_s"), [("yes", 1), ("rock", 21)])
def test_a_lone_syllable_is_found_however_late(engine, word, start_s):
    track = paced([word], 0, start_s)
    agent = hear(engine, track)[1]
    assert texts(agent) == [word]
    assert_each_utterance_has_its_edges(agent, track)


@pytest.mark.slow
def test_nothing_is_lost_at_the_30_s_border_or_in_ten_minutes(engine):
    track = Track()
    for start_s in (28.5, 59, 300, 595):
        track.at(start_s, AGENT.say(SENTENCE))
    agent = hear(engine, track, condition="hiss")[1]
    assert_same_but_for_mishearing(agent, track)
    assert_each_utterance_has_its_edges(agent, track)


@pytest.mark.parametrize("kind", NOISES)
def test_sound_without_speech_gets_no_words(engine, kind):
    for seed in range(3):
        sound = resample(noise(kind, 12 * voices.RATE, seed), voices.RATE, RATE)
        assert engine.transcribe([(np.zeros_like(sound), sound)])[0][1].words == ()


@pytest.mark.parametrize("condition", ["quiet", "offset", "hum", "opus"])
def test_a_poor_channel_keeps_its_words_and_times(engine, condition):
    track = paced(["monkey", "elephant", "tiger"], 1.5)
    agent = hear(engine, track, condition=condition)[1]
    assert_same_but_for_mishearing(agent, track)
    assert_each_utterance_has_its_edges(agent, track)


@pytest.mark.parametrize("condition", ["leak", "room"])
def test_a_leak_is_not_the_agent_but_shadowing_is(engine, condition):
    words = ["window", "monkey", "coffee", "summer"]
    user = paced(["Repeat each word right after I say it.", *words], 1.0, voice=USER)
    assert hear(engine, Track(), user, condition)[1].words == ()
    # The hardest shadow: the user's very own sound, a quarter of a second later.
    shadow = Track([(start_s + 0.25, sound) for start_s, sound in user.placed[1:]])
    agent = hear(engine, shadow, user, condition)[1]
    assert texts(agent) == words
    assert_each_utterance_has_its_edges(agent, shadow)


def test_a_prompt_is_heard_once_unless_it_differs_or_is_shifted(engine, monkeypatch):
    clips, whisper = [], engine._batcher._whisper
    monkeypatch.setattr(engine._batcher, "_whisper", lambda batch: clips.extend(batch) or whisper(batch))

    def user_words(text, start_s, length_s):
        prompt = resample(paced([text], 0, start_s, USER).samples(length_s), voices.RATE, RATE)
        clips.clear()
        return engine.transcribe([(prompt, np.zeros_like(prompt))])[0][0].words

    fresh = user_words("Please count to five.", 1, 6)
    assert clips
    assert (user_words("Please count to five.", 1, 31.7), clips) == (fresh, [])
    shifted = user_words("Please count to five.", 3, 6)
    assert [word.start_s - 2 for word in shifted] == pytest.approx([word.start_s for word in fresh], abs=0.05)
    assert tokens_of(user_words("Please count to nine.", 1, 6))[-1].text == "9"
