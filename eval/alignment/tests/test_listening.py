"""Forced alignment, listening again and batching, with stand-ins for the two models."""

import numpy as np
import pytest

from gametime_align.batching import Batcher
from gametime_align.clips import Clip, Text
from gametime_align.forced import SIGNS, fit
from gametime_align.listening import listen
from gametime_align.speech import FRAME, Speech, Stretch
from gametime_align.spelling import readings_of
from gametime_common.errors import SetupError


def letters_heard(steps):
    """One sign a step; "." is a step in a pause."""
    heard = np.full((len(steps), len(SIGNS)), -12, np.float32)
    heard[np.arange(len(steps)), [SIGNS.index(sign) for sign in steps.replace(".", "_")]] = 0
    return heard


def fitted(text, steps):
    words = fit(readings_of(text), letters_heard(steps), np.array([sign != "." for sign in steps])).words
    return [(word.said.text, word.first, word.last) for word in words]


@pytest.mark.parametrize(
    ("text", "steps", "expected"),
    [
        ("21", ".twenty one.", [("21", 1, 10)]),
        ("21", ".two...one.", [("2", 1, 3), ("1", 7, 9)]),
        ("910", ".nine..ten.", [("9", 1, 4), ("10", 7, 9)]),
        ("1-6", ".one to six.", [("1", 1, 3), ("to", 5, 6), ("6", 8, 10)]),
        ("R-B", ".are..be.", [("R", 1, 3), ("B", 6, 7)]),
        ("EF", ".e..f.", [("E", 1, 1), ("F", 4, 4)]),
        ("Q Z", ".ku..zed.", [("Q", 1, 2), ("Z", 5, 7)]),
        ("3rd", ".third.", [("3rd", 1, 5)]),
    ],
)
def test_the_sound_decides_how_text_is_read(text, steps, expected):
    assert fitted(text, steps) == expected


def test_no_word_spans_a_pause():
    ((_, first, last),) = fitted("window", ".win___....___dow.")
    assert last <= 6 or first >= 11


def test_a_repeat_without_a_sound_is_dropped_but_a_misheard_word_is_not():
    assert len(fitted("tiger tiger tiger", ".tiger_______..tiger_______.")) == 2
    assert len(fitted("the lemon fell", ".the_______fel_l.")) == 3


def three_words():
    """Three stretches of 0.4 s, a second apart, and the letters in their closed-up passage."""
    stretches = [Stretch(start, start + 40, True) for start in (100, 200, 300)]
    loud = np.zeros(500, bool)
    for stretch in stretches:
        loud[stretch.start : stretch.end] = True
    level = loud.astype(np.float32)
    speech = Speech(np.repeat(level, FRAME), level, loud, loud, level, 0, stretches, [])
    return speech, lambda _samples: letters_heard("".join(f"{word:_^34}" for word in ("one", "two", "six")))


def transcribe(whisper):
    batcher = Batcher(lambda clips: [[Text(whisper(clip), -1)] for clip in clips], 1)
    return batcher.run([listen(*three_words(), short_first=True)])[0]


def test_a_dropped_word_is_listened_to_again():
    transcript = transcribe(lambda clip: "one six" if len(clip.samples) > 16000 else "two")
    assert [(w.text, w.start_s, w.end_s) for w in transcript.words] == [
        ("one", 1, 1.4),
        ("two", 2, 2.4),
        ("six", 3, 3.4),
    ]
    assert [word.unclear for word in transcript.words] == [False, True, False]


@pytest.mark.parametrize(
    ("word", "rare", "unclear"), [("sixo", True, True), ("sixo", False, False), ("six", True, False)]
)
def test_a_rare_word_is_unclear_where_the_two_models_differ_by_a_letter(word, rare, unclear):
    text = Text(f"one two {word}", -1, frozenset([word] * rare))
    transcript = Batcher(lambda clips: [[text]] * len(clips), 1).run([listen(*three_words(), short_first=True)])[0]
    assert [word.unclear for word in transcript.words] == [False, False, unclear]


def test_speech_that_stays_without_a_word_is_a_warning():
    transcript = transcribe(lambda clip: "one six" if len(clip.samples) > 16000 else "")
    assert transcript.warnings == ("speech from 1.9 to 2.5 s could not be transcribed",)


def echoing(*numbers):
    answers = []
    for number in numbers:
        answers += yield Clip(np.array([number]), 30)
    return answers


class SmallGpu:
    def __init__(self, room):
        self.room, self.batches = room, []

    def __call__(self, clips):
        if len(clips) > self.room:
            raise RuntimeError("CUDA failed with error out of memory")
        self.batches.append(len(clips))
        return [[int(clip.samples[0])] for clip in clips]


def test_batches_are_filled_across_channels_and_answers_go_back_to_each():
    gpu = SmallGpu(room=4)
    assert Batcher(gpu, 4).run([echoing(1, 2), echoing(), echoing(3), echoing(4, 5)]) == [[1, 2], [], [3], [4, 5]]
    assert gpu.batches == [3, 2]


def test_the_batch_is_halved_until_it_fits():
    gpu = SmallGpu(room=5)
    assert Batcher(gpu, 16).run([echoing(k) for k in range(16)]) == [[k] for k in range(16)]
    assert gpu.batches == [4, 4, 4, 4]
    with pytest.raises(SetupError, match="smaller --model"):
        Batcher(SmallGpu(room=0), 16).run([echoing(1)])
