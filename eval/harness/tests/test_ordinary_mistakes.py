"""What a hurried user types, and what they are told."""

import shutil

import pytest
from scripted import EXAMPLES, files_of

PARROT = f"--agent {EXAMPLES}/parrot.py:Parrot"


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "models")
    shutil.copytree(EXAMPLES / "good/basic_instructions/audios", tmp_path / "prompts/audios")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("judge models --prompts models/good", "a model's recordings"),
        (f"record prompts models {PARROT} --overwrite", "is a folder of models"),
        (f"record models/good prompts {PARROT}", "The order is PROMPTS MODEL_DIR"),
        ("scores models --scores rules", "Choose with --scores: scores-rules"),
        ("judge models/README.md", "is a file"),
    ],
)
def test_a_slip_is_named_and_changes_nothing(tmp_path, gametime, command, told):
    before, result = files_of(tmp_path), gametime(*command.split())
    assert (result.code, told in result.err, files_of(tmp_path)) == (2, True, before), result.err


def test_a_renamed_category_and_a_replaced_recording_are_named(tmp_path, gametime):
    (tmp_path / "models/poor/basic_instructions").rename(tmp_path / "models/poor/basic")
    (replaced := next(tmp_path.glob("models/good/**/*.flac"))).write_bytes(b"other")
    err = gametime("scores", "models").err
    assert "poor/basic is passed over" in err
    assert f"{replaced.stem} of good: the recording has changed" in err
