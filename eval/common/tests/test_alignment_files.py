import json

import pytest

from gametime_common.errors import InputError
from gametime_common.files.alignments import read_alignment, write_alignment
from gametime_common.files.json import MAX_JSON_BYTES
from gametime_common.words import Alignment, Word

USER, AGENT = [["count", [0.5, 0.8], "USER"]], [["un", [3.1, 3.4], "AGENT"], ["déjà", [4.0, 4.5], "AGENT"]]
EXPECTED = (Word("count", 0.5, 0.8),), (Word("un", 3.1, 3.4), Word("déjà", 4.0, 4.5))


def lines(*channels, **options):
    return "\n".join(json.dumps({"alignments": words}, ensure_ascii=False, **options) for words in channels)


def read(tmp_path, content):
    (path := tmp_path / "item.jsonl").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_alignment(path)


FORMS = {
    "no final newline": lines(USER, AGENT),
    "agent first": lines(AGENT, USER) + "\n",
    "other labels": lines(AGENT, USER).replace('"USER', '"SPEAKER_USER').replace("AGENT", "speaker_agent"),
    "no labels": lines(*([word[:2] for word in words] for words in (USER, AGENT))),
    "agent first, unlabelled": lines([word[:2] for word in AGENT], USER),
    "bare lists": f"{json.dumps(USER)}\n{json.dumps(AGENT)}",
    "one line": lines(AGENT + USER),
    "one array": json.dumps([{"alignments": USER}, {"alignments": AGENT}]),
    "windows": "\ufeff" + lines(USER, AGENT).replace("\n", "\r\n\r\n"),
    "utf-16": lines(USER, AGENT).encode("utf-16"),
    "pretty": lines(USER, AGENT, indent=2),
    "strings": lines([["count", ["0.5", " 0.8"], "user"]], AGENT),
    "out of order": lines(USER, AGENT[::-1]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_words(tmp_path, form):
    alignment = read(tmp_path, FORMS[form])
    assert (alignment.user, alignment.agent) == EXPECTED


def test_a_silent_agent_listed_first_is_still_the_agent(tmp_path):
    alignment = read(tmp_path, lines([], USER))
    assert (alignment.user, alignment.agent) == (EXPECTED[0], ())


@pytest.mark.parametrize("span", [None, [], [None, None], [float("nan")] * 2])
def test_a_word_without_times_is_kept_and_warned_of(tmp_path, span):
    alignment = read(tmp_path, lines(USER, [AGENT[0], ["2", span, "AGENT"], AGENT[1]]))
    assert alignment.agent[1] == Word("2", 3.4, 3.4)
    assert "1 word had no time" in alignment.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (lines(USER), "only one channel"),
        (lines(USER, USER), "both lines are labelled USER"),
        (lines(USER, AGENT, AGENT), "3 lines"),
        (lines(USER, AGENT)[:-9], "not valid JSON"),
        (lines(USER, AGENT).encode("latin-1"), "not UTF-8"),
        (lines([["count", [500, 800], "USER"]], []), "milliseconds"),
        (lines([["count", [3, 0.4], "USER"]], []), "ends before it starts"),
        (lines([["count", ["0,5", 1], "USER"]], []), "has the time"),
        (lines([["count", [0, 1], "NARRATOR"]], []), "unknown speaker"),
        ('{"segments": []}\n{}', "segments"),
        pytest.param("[" * 100_000, "nested", id="deep"),
        pytest.param(" " * (MAX_JSON_BYTES + 1), "larger than", id="large"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"item\.jsonl: .*{cause}"):
        read(tmp_path, content)


def test_what_is_written_is_read_back(tmp_path):
    agent = (Word("三", 3.1, 3.4, unclear=True),)
    alignment = Alignment(EXPECTED[0], agent, ("a doubt",), {"model": "tiny"}, "abc")
    write_alignment(tmp_path / "a.jsonl", alignment)
    assert read_alignment(tmp_path / "a.jsonl") == alignment
