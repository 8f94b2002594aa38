"""Sound that is no speech, loops, and channels that are not what they should be."""

from dataclasses import replace

import numpy as np
import pytest
from conditions import noise
from scripted import EXAMPLES, exchange, track

from gametime import Alignment, read_alignment, score_by_rule
from gametime_align.timing.oddities import is_one_mix, loop_warning, wordless_sounds
from gametime_common.files.audio import read_dialogue, write_audio

RATE = 16_000


@pytest.fixture
def example():
    """A silence of several seconds, asked for and kept."""
    audio, words = (next(EXAMPLES.glob(f"good/*/{stage}/*TimeSilence/test/*")) for stage in ("audios", "alignments"))
    return *read_dialogue([audio], RATE), read_alignment(words)


@pytest.mark.parametrize(("gain", "count"), [(0, 0), (0.2, 0), (4, 1)])
def test_music_in_a_silence_is_found_if_it_is_loud(example, gain, count):
    user, agent, words = example
    start = round((words.user[-1].end_s + 0.5) * RATE)
    agent[start : start + 2 * RATE] += gain * noise("music", 2 * RATE)
    found = wordless_sounds(agent + np.float32(0.3) * user, words.agent, user, words.user)
    assert found == [pytest.approx((start / RATE, start / RATE + 2), abs=0.2)] * count


def test_sound_during_a_requested_silence_breaks_it():
    quiet = exchange("Wait five seconds, then say lemon.", "Lemon.", 5.2)
    noisy = replace(quiet, sounds_s=[(quiet.user[-1].end_s + 1, quiet.user[-1].end_s + 3)])
    assert [score_by_rule(each, "Repeat-Word-TimeSilence").instruction_following.score for each in (quiet, noisy)] == [
        5,
        2,
    ]


def test_a_loop_is_named_and_asked_for_repeats_are_not():
    assert "loops on 'i am here'" in loop_warning(track("Well, " + "I am here. " * 9).words())
    assert [loop_warning(track(text).words()) for text in ("lemon " * 20, "one", "")] == [None] * 3


def test_two_mixes_of_both_speakers_are_refused_and_a_leak_is_not(example, tmp_path, gametime):
    user, agent, _ = example
    assert not is_one_mix(user, agent + np.float32(0.3) * user)
    write_audio(tmp_path / "a.wav", [0.6 * user + 0.4 * agent, 0.4 * user + 0.6 * agent], RATE)
    result = gametime("align", tmp_path)
    assert (result.code, "nearly the same mix" in result.err) == (1, True)


def test_swapped_channels_are_named_with_the_cure():
    heard = exchange("Count from one to four in under five seconds.", "One, two, three, four.")
    rating = score_by_rule(Alignment(heard.agent, heard.user), "Sequence-Number-TimeFast").instruction_following
    assert (rating.score, "--swap-channels" in rating.reason) == (None, True)
