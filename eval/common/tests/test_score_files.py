import json

import pytest

from gametime_common.errors import InputError
from gametime_common.files.scores import CRITERIA, read_score

NUMBERS = dict(zip(CRITERIA, (4, 3, 2), strict=True))
OBJECTS = {name: {"score": str(score), "reason": "why"} for name, score in NUMBERS.items()}


def read(tmp_path, *values):
    (path := tmp_path / "item.json").write_text("\ufeff" + "\r\n".join(json.dumps(v, indent=1) for v in values))
    return read_score(path)


@pytest.mark.parametrize(
    "values",
    [[NUMBERS], [OBJECTS], [{"id": 1, "result": OBJECTS}], [[NUMBERS]], [{name: n} for name, n in NUMBERS.items()]],
)
def test_the_releases_possible_forms_are_read(tmp_path, values):
    assert {name: rating.score for name, rating in read(tmp_path, *values).ratings.items()} == NUMBERS


@pytest.mark.parametrize("value", [0, 7, 90, -1, True, "five", "4/5", float("nan"), [4]])
def test_a_score_off_the_scale_is_refused_and_not_clamped(tmp_path, value):
    with pytest.raises(InputError, match="not a score from 1 to 5"):
        read(tmp_path, NUMBERS | {"turn_taking": value})


@pytest.mark.parametrize(
    ("values", "cause"),
    [([{"grade": 4}], "found .'grade'."), ([NUMBERS, NUMBERS], "more than once"), ([NUMBERS | {"format": 2}], "newer")],
)
def test_anything_else_says_what_was_found(tmp_path, values, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, *values)
