"""What must not change the words or their edges: silence before, between and after utterances, gain, and the rate."""

import numpy as np
import pytest
from conditions import degrade

from gametime import Aligner
from gametime.suite import voices
from gametime.suite.voices import Track
from gametime_align.settings import RATE
from gametime_common.files.audio import resample
from gametime_judge.english.tokens import tokens_of

pytestmark = pytest.mark.slow
TEXTS = ("The library opens early on Mondays, so we can meet there.", "seven", "Nobody seemed to mind.")
CONDITIONS = ("clean", "hiss", "busy", "hum")
TWO_FRAMES_S = 0.021
# Resampling also shifts the sound by part of a frame.
RESAMPLED_S = TWO_FRAMES_S + 0.01


@pytest.fixture(scope="module")
def aligner():
    pytest.importorskip("piper", reason="needs the suite extra")
    return Aligner("small", "cpu")


def heard(aligner, sounds, silences_s, gain=1, rate=RATE):
    """The tokens, and their edges from the start of their own utterance."""
    silences = [np.zeros(round(silence_s * RATE), np.float32) for silence_s in silences_s]
    parts = [part for pair in zip(silences, sounds, strict=False) for part in pair]
    starts_s = np.cumsum([len(part) for part in parts])[::2] / RATE
    agent = resample(np.float32(gain) * np.concatenate([*parts, silences[-1]]), RATE, rate)
    tokens = tokens_of(aligner.align(np.zeros_like(agent), agent, rate).agent)
    edges_s = np.array([(token.start_s, token.end_s) for token in tokens])
    return tokens, edges_s - starts_s[starts_s.searchsorted(edges_s[:, 1:]) - 1]


@pytest.mark.parametrize("seed", range(len(CONDITIONS)))
def test_silence_gain_and_rate_change_no_word_and_move_no_edge(aligner, seed):
    """Each utterance has a noise or a room of its own, with digital silence around it."""
    rng, voice = np.random.default_rng(seed), voices.PiperVoice(voices.PIPER_VOICES[1 - seed % 2])
    tracks = [Track().at(0.3, voice.say(str(text))) for text in rng.permutation(TEXTS)]
    sounds = [
        resample(degrade(CONDITIONS[seed], None, track.samples(track.end_s + 0.3), seed), voices.RATE, RATE)
        for track in tracks
    ]
    tokens, edges_s = heard(aligner, sounds, [0, 0.3, 0.3, 0])
    silences_s, gain = rng.uniform(0.3, 5, 4), 10 ** rng.uniform(-1.5, 0)

    padded, padded_s = heard(aligner, sounds, silences_s, gain)
    assert [token.text for token in padded] == [token.text for token in tokens]
    assert padded_s == pytest.approx(edges_s, abs=TWO_FRAMES_S)

    # Resampling changes the sound a little, which may tip what was a close call.
    resampled, resampled_s = heard(aligner, sounds, silences_s, gain, int(rng.choice([22_050, 44_100, 48_000])))
    assert all(a.text == b.text or a.unclear or b.unclear for a, b in zip(resampled, tokens, strict=True))
    assert np.mean(np.abs(resampled_s - edges_s) < RESAMPLED_S) >= 0.9
