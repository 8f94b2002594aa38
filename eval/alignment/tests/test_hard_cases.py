"""The default aligner with its real models, on synthetic speech whose times are known."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from conditions import NOISES, degrade, drawn_out, noise
from num2words import num2words
from scripted import EXAMPLES

from gametime import Aligner, Alignment, GameTimeError, read_alignment, score_by_rule
from gametime.suite import voices
from gametime.suite.voices import Track
from gametime_align import jobs
from gametime_align.engines import load_engine
from gametime_align.settings import RATE, choose_settings
from gametime_common.files.audio import read_mono, resample
from gametime_common.files.prompts import PromptLine
from gametime_common.words import text_of
from gametime_judge.english.pronunciation import letter_named, likeness, number_named, same_sound
from gametime_judge.english.tokens import tokens_of

pytestmark = pytest.mark.slow
USER, AGENT = (voices.PiperVoice(name) for name in voices.PIPER_VOICES[1::-1])
SENTENCE = "The library opens early on Mondays, so we can meet there."


@pytest.fixture(scope="module")
def aligner():
    pytest.importorskip("piper", reason="needs the suite extra")
    return Aligner("small", "cpu")


@pytest.fixture(scope="module")
def engine(aligner):
    return aligner.engine


@pytest.fixture
def clips(engine, monkeypatch):
    """What Whisper has been asked."""
    asked, whisper = [], engine.models.whisper
    noting = replace(engine.models, whisper=lambda *clip: asked.append(clip) or whisper(*clip))
    monkeypatch.setattr(engine, "models", noting)
    return asked


def paced(texts, gap_s, start_s=1.0, voice=AGENT):
    return Track().at(start_s, voice.say(texts[0])).after(gap_s, *map(voice.say, texts[1:]))


def hear(engine, agent, user=None, condition="clean"):
    length_s = max(agent.end_s, user.end_s if user else 0) + 1
    channels = (user or Track()).samples(length_s), agent.samples(length_s)
    channels = channels[0], degrade(condition, *channels)
    return engine.transcribe(*(resample(channel, voices.RATE, RATE) for channel in channels))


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
    assert [token.rank or number_named(token.text) for token in tokens_of(agent.words)] == list(numbers)
    assert_each_utterance_has_its_edges(agent, track)


def test_a_range_keeps_both_ends(engine):
    track = paced(["Say the numbers thirteen through nineteen."], 0)
    agent = hear(engine, track)[1]
    assert texts(agent)[-3:] == ["13", "through", "19"]
    assert_each_utterance_has_its_edges(agent, track)


def test_spelled_letters_after_a_sentence_are_words_of_their_own(engine):
    track = paced(["Okay, here I go.", *"WORLD"], 0.4)
    agent = hear(engine, track)[1]
    assert [letter_named(token.text) for token in tokens_of(agent.words)[-5:]] == list("world")
    assert_each_utterance_has_its_edges(agent, track)


def test_a_word_said_many_times_is_written_as_often(engine):
    track = paced(["window"] * 14, 0.3)
    agent = hear(engine, track)[1]
    assert texts(agent) == ["window"] * 14
    assert_each_utterance_has_its_edges(agent, track)


@pytest.mark.parametrize("word", ["island", "mirror", "bottle", "pepper"])
def test_a_repeated_word_that_whisper_first_mishears_is_put_right_or_has_the_right_alternative(engine, word):
    heard = tokens_of(hear(engine, paced([word] * 3, 0.35, voice=USER))[1].words)
    assert [any(same_sound(word, text) for text in (each.text, *each.alternatives)) for each in heard] == [True] * 3, (
        heard
    )


@pytest.mark.parametrize(("word", "start_s"), [("yes", 1), ("rock", 21)])
def test_a_lone_syllable_is_found_however_late(engine, word, start_s):
    track = paced([word], 0, start_s)
    agent = hear(engine, track)[1]
    assert texts(agent) == [word]
    assert_each_utterance_has_its_edges(agent, track)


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
        assert engine.transcribe(np.zeros_like(sound), sound)[1].words == ()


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


def test_a_rooms_tail_and_breaths_do_not_swallow_the_pauses(engine):
    track = paced(["The train was late again.", "Nobody seemed to mind.", "seven", "yellow", "We walked home."], 0.7)
    assert_each_utterance_has_its_edges(hear(engine, track, condition="busy")[1], track)


def test_drawn_out_words_keep_their_length(engine):
    track = Track().after(
        1.0, *(drawn_out(AGENT.say(word), 4) for word in ("twelve", "thirteen", "fourteen", "fifteen"))
    )
    agent = hear(engine, track)[1]
    edges = [(start_s, start_s + sound.duration_s) for start_s, sound in track.placed]
    assert np.array([(token.start_s, token.end_s) for token in tokens_of(agent.words)]) == pytest.approx(
        np.array(edges), abs=0.3
    )


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("The hall holds 12,500 people.", "The hall holds twelve thousand five hundred people."),
        ("She was born in 1987.", "She was born in nineteen eighty-seven."),
        ("The ticket costs $4.50 today.", "The ticket costs four dollars and fifty cents today."),
        ("We meet at 7:45 tomorrow.", "We meet at seven forty-five tomorrow."),
        ("It weighs 2.75 pounds.", "It weighs two point seven five pounds."),
    ],
)
def test_figures_come_out_as_they_were_spoken_and_pass_as_a_repeat(engine, written, spoken):
    agent = hear(engine, paced([spoken], 0, start_s=6, voice=USER))[1]
    assert texts(agent) == [token.text for token in tokens_of(PromptLine("", spoken).words)]
    repeat = Alignment(PromptLine("", f"Repeat after me. {written}").words, agent.words)
    assert score_by_rule(repeat, "Repeat-Sentence").instruction_following.score == 5


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Gerne. Eins, zwei, drei, vier, f\u00fcnf."),
        ("fr", "Bien s\u00fbr. Un, deux, trois, quatre, cinq."),
        ("nl", "Natuurlijk. Een, twee, drie, vier, vijf."),
        ("sv", "Javisst. Ett, tv\u00e5, tre, fyra, fem."),
        ("es", "Uno, dos, tres, cuatro, cinco."),
    ],
)
def test_a_count_in_another_language_gets_a_warning_and_no_pass(aligner, tmp_path, language, text):
    subprocess.run(["espeak-ng", "-v", language, "-s", "130", "-w", tmp_path / "said.wav", text], check=True)
    user = paced(["Count from one to five."], 0).samples(3)
    found = aligner.align(user, np.pad(read_mono(tmp_path / "said.wav", voices.RATE), len(user)), voices.RATE)
    assert found.language and "not to be English" in found.warnings[0]
    assert (score_by_rule(found, "Sequence-Number").instruction_following.score or 0) < 4


def test_a_loop_keeps_its_length_and_is_named(aligner):
    track = paced(["I can help you with that."] * 12, 0.08)
    agent = track.samples(track.end_s + 1)
    found = aligner.align(np.zeros_like(agent), agent, voices.RATE)
    assert (found.agent[0].start_s, found.agent[-1].end_s) == pytest.approx((1, track.end_s), abs=0.1)
    assert "loops on" in found.warnings[-1]


def test_noise_over_a_sentence_and_a_reply_that_is_cut_off_are_named(engine):
    sound = resample(paced([SENTENCE], 0).samples(6), voices.RATE, RATE)
    cut = sound[: 2 * RATE]
    assert engine.transcribe(np.zeros_like(cut), cut)[1].cut_off
    sound[2 * RATE : 3 * RATE] += 10 * noise("hiss", RATE)
    agent = engine.transcribe(np.zeros_like(sound), sound)[1]
    assert (agent.cut_off, "loud noise" in agent.warnings[-1]) == (False, True)
    assert pytest.approx((2, 3), abs=0.15) in agent.hidden_s
    assert not any(word.start_s < 2.1 and word.end_s > 2.9 for word in agent.words)


def test_babble_gets_a_warning_and_sense_does_not(engine):
    babble = "Inna the prossle wendy, chup a lorrin fazz and tibby glome, so nurfle the ashpen drodge."
    assert "may be babble" in hear(engine, paced([babble], 0))[1].warnings[-1]
    assert hear(engine, paced([SENTENCE], 0))[1].warnings == ()


def test_a_known_prompt_is_placed_without_whisper_unless_the_sound_says_otherwise(engine, clips):
    track = paced(["Count from three to seven.", "Take your time."], 1.0, voice=USER)
    user = resample(track.samples(track.end_s + 1), voices.RATE, RATE)

    def user_words(known):
        clips.clear()
        return engine.transcribe(user, np.zeros_like(user), known)[0]

    placed = user_words("Count from 3 to 7. Take your time.")
    assert (text_of(placed.words), clips) == ("Count from 3 to 7. Take your time.", [])
    assert_each_utterance_has_its_edges(placed, track)
    for other in (
        "Count from 3 to 9. Take your time.",
        "Count from 3 to 7.",
        "Count from 3 to 7, quickly. Take your time.",
    ):
        assert texts(user_words(other)) == texts(placed) and clips


def test_the_library_gives_the_commands_words_one_at_a_time_or_in_a_batch(aligner, tmp_path, gametime, monkeypatch):
    monkeypatch.setattr(jobs, "load_engine", lambda _settings: aligner.engine)
    for path in sorted(EXAMPLES.glob("*/basic*/audios/1-a*/test/*.flac")):
        shutil.copy(path, tmp_path / f"{path.parts[-6]}.flac")
    assert gametime("align", tmp_path, "--device", "cpu").code == 0
    stored = [read_alignment(path).words_digest for path in sorted(tmp_path.glob("alignments/*"))]
    (one, rate), (other, _) = (soundfile.read(path, dtype="int16") for path in sorted(tmp_path.glob("*.flac")))
    assert aligner.align(*(one.T / 32768), rate).words_digest == stored[0]
    assert [
        each.words_digest for each in aligner.align([one[:, 0], other[:, 0]], [one[:, 1], other[:, 1]], rate)
    ] == stored
    for user, given_rate, cause in ((one, rate, "shape"), (one[:, 0] * np.nan, rate, "NaN"), (one[:, 0], 16, "rate")):
        with pytest.raises(GameTimeError, match=cause):
            aligner.align(user, one[:, 1], given_rate)


def test_the_large_models_path_gives_words_and_edges():
    """Turbo has large-v3's encoder, its 128 mel bands and its vocabulary."""
    track = paced(["Okay, here I go.", "seven", "eight", "nine"], 0.6)
    agent = hear(load_engine(choose_settings("large-v3-turbo", "cpu")), track)[1]
    assert texts(agent)[-3:] == ["7", "8", "9"]
    assert_each_utterance_has_its_edges(agent, track)


def test_a_prompt_is_heard_once_unless_it_differs_or_is_shifted(engine, clips):

    def user_words(text, start_s, length_s):
        prompt = resample(paced([text], 0, start_s, USER).samples(length_s), voices.RATE, RATE)
        clips.clear()
        return engine.transcribe(prompt, np.zeros_like(prompt))[0].words

    fresh = user_words("Please count to five.", 1, 6)
    assert clips
    assert (user_words("Please count to five.", 1, 31.7), clips) == (fresh, [])
    shifted = user_words("Please count to five.", 3, 6)
    assert [word.start_s - 2 for word in shifted] == pytest.approx([word.start_s for word in fresh], abs=0.05)
    assert tokens_of(user_words("Please count to nine.", 1, 6))[-1].text == "9"
