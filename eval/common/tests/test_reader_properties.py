"""Any input gives a sound result or one of our own errors."""

import io
import json

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from gametime_common.errors import InputError
from gametime_common.files.alignments import read_alignment
from gametime_common.files.audio import read_dialogue
from gametime_common.files.scores import CRITERIA, read_score

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
KEYS = st.sampled_from(
    ["alignments", "warnings", "unclear", "prompt", "aligner", "score", "format", "judge", *CRITERIA]
)
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.sampled_from(["USER", 3])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=8)
WORDS = st.lists(st.tuples(LEAVES, st.lists(LEAVES | st.floats(0, 9), max_size=2), st.sampled_from([None, "USER"])))
FILES = st.binary() | st.lists(VALUES | WORDS, max_size=2).map(
    lambda values: "\n".join(map(json.dumps, values)).encode()
)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("any") / "file"


def read_or_none(reader, path, data):
    path.write_bytes(data)
    try:
        return reader(path)
    except InputError as error:
        assert str(path) in str(error)
        return None


@seeded
@given(FILES)
def test_any_alignment_file(scratch, data):
    if alignment := read_or_none(read_alignment, scratch, data):
        for words in (alignment.user, alignment.agent):
            assert all(0 <= word.start_s <= word.end_s <= 3600 for word in words)
            assert [word.start_s for word in words] == sorted(word.start_s for word in words)


@seeded
@given(FILES)
def test_any_score_file(scratch, data):
    if score := read_or_none(read_score, scratch, data):
        assert all(rating.score is None or 1 <= rating.score <= 5 for rating in score.ratings.values())


@seeded
@given(
    st.sampled_from(["WAV", "FLAC", "OGG"]), st.dictionaries(st.integers(0, 120), st.integers(0, 255)), st.floats(0, 2)
)
def test_any_damage_to_a_recording(scratch, form, changes, kept):
    soundfile.write(file := io.BytesIO(), np.random.default_rng(0).uniform(-1, 1, (800, 2)), 8000, format=form)
    data = bytearray(file.getvalue())
    for at, byte in changes.items():
        data[at] = byte
    if channels := read_or_none(lambda path: read_dialogue([path], 16000), scratch, data[: int(kept * len(data))]):
        assert len(channels[0]) == len(channels[1]) > 0
        assert np.isfinite(channels).all()
