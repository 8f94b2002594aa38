"""Words may move only with METHOD_REVISION. After raising it, pin anew: python eval/harness/make_examples.py"""

import numpy as np
import pytest
from scripted import EXAMPLES

from gametime import Aligner, read_alignment
from gametime_align.settings import RATE
from gametime_common.files.audio import read_dialogue
from gametime_judge.english.tokens import tokens_of


@pytest.mark.slow
def test_the_examples_words_move_only_with_the_methods_revision():
    """Processors round differently, which may change a comma, tip a close call, or move an edge by a frame."""
    aligner, audios = Aligner("small", "cpu"), sorted(EXAMPLES.glob("good/*/audios/*/*/*.flac"))[::2]
    users, agents = zip(*(read_dialogue([audio], RATE) for audio in audios), strict=True)
    off_s = []
    for audio, found in zip(audios, aligner.align(users, agents, RATE), strict=True):
        pinned = read_alignment(next(EXAMPLES.glob(f"good/*/alignments/*/*/{audio.stem}.jsonl")))
        assert found.aligner == pinned.aligner
        today, then = (tokens_of(each.user) + tokens_of(each.agent) for each in (found, pinned))
        assert not [
            (a.text, b.text) for a, b in zip(today, then, strict=True) if b.text not in (a.text, *a.alternatives)
        ]
        off_s += [(a.start_s - b.start_s, a.end_s - b.end_s) for a, b in zip(today, then, strict=True)]
    assert np.percentile(np.abs(off_s), 95) == pytest.approx(0, abs=0.005)
