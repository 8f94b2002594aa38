"""prompts.jsonl: written once, corrected in an editor, and obeyed by every command."""

import json
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import jsonschema
import pytest
import soundfile
from scripted import REPOSITORY, exchange, files_of, track
from stand_in_judge import completion, serving

from gametime import Alignment, load_scores
from gametime_common.files.alignments import write_alignment
from gametime_common.files.audio import write_audio
from gametime_common.files.prompts import line_schema
from gametime_common.files.sidecars import read_sidecar

SCHEMA = json.loads((REPOSITORY / "docs/prompts.schema.json").read_text())
RELEASED = Path(__file__).with_name("released")
COUNT, ODD = "Count from one to three.", "Count to three in a whisper."
WAIT = "Wait three seconds, then count from one to three."


def rows_of(path):
    return [json.loads(row) for row in path.read_text(encoding="utf-8").splitlines()]


def write(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def counting(*items):
    return {"content": {"kind": "numbers", "items": list(map(str, items))}}


def test_the_published_schema_is_the_codes():
    """To renew it, write `line_schema()` to the file."""
    assert line_schema() == SCHEMA


def test_a_text_file_gives_each_line_its_number_and_its_ask_or_the_words_not_read(tmp_path, gametime):
    (tmp_path / "p.txt").write_bytes(f"\ufeff{COUNT}\r\n\r\n{ODD}\r\n".encode())
    result = gametime("prompts", tmp_path / "p.txt", "--out", tmp_path / "p.jsonl")
    read, unread = rows_of(tmp_path / "p.jsonl")
    assert (read["id"], read["text"], read["ask"]) == ("1", COUNT, counting(1, 2, 3))
    assert (result.code, unread["id"], unread["ask"], "in a whisper" in unread["unread"]) == (0, "3", None, True)
    assert "prompt 3 has no ask" in result.err and "in a whisper" in result.err


@pytest.mark.parametrize("source", ["prompts.jsonl", "suite"])
def test_released_prompts_stay_valid_and_keep_their_asks(tmp_path, gametime, source):
    assert gametime("prompts", RELEASED / source, "--out", tmp_path / "p.jsonl").code == 0
    written = rows_of(tmp_path / "p.jsonl")
    released = rows_of(RELEASED / source) if source != "suite" else []
    for row in written + released:
        jsonschema.validate(row, SCHEMA)
        assert row["ask"]["content"]["kind"]
    for old, new in zip(released, written, strict=False):
        assert old["ask"]["content"]["items"] == new["ask"]["content"].get("items", [])
        assert (old["id"], old["end_s"], old["utterances"]) == (new["id"], new["end_s"], new["utterances"])


def test_the_releases_prompts_give_their_beats(tmp_path, gametime):
    path = tmp_path / "p/advanced_instructions/alignments/Sequence-Number-TempoAdhere/a-01-02.jsonl"
    path.parent.mkdir(parents=True)
    words = track("Keep my pace. |1| 1 |1| 2 |1| 3 |1| Now count from 5 to 7.", 0).words()
    path.write_text(json.dumps({"alignments": [[w.text, [w.start_s, w.end_s], "SPEAKER_USER"] for w in words]}))
    gametime("prompts", tmp_path / "p", "--out", tmp_path / "p.jsonl")
    (row,) = rows_of(tmp_path / "p.jsonl")
    assert (row["id"], row["task"]) == ("a-01-02", "Sequence-Number-TempoAdhere")
    assert row["ask"]["timing"] == {"kind": "tempo", "seconds": 1.3, "marks_s": [w.start_s for w in words[3:6]]}


def test_a_correction_is_never_overwritten(tmp_path, gametime):
    (source := tmp_path / "p.txt").write_text(f"{COUNT}\n{ODD}\n")
    out = write(tmp_path / "p.jsonl", {"id": "1", "text": COUNT, "ask": counting(3, 2, 1), "note": "checked"})
    with serving(lambda _: completion(json.dumps({"steps": []}))) as llm:
        for flags in ([], ["--url", llm.url]):
            assert gametime("prompts", source, "--out", out, *flags).code == 0
            assert rows_of(out)[0] | {"read_from": 0} == {
                "read_from": 0,
                "id": "1",
                "text": COUNT,
                "ask": counting(3, 2, 1),
                "note": "checked",
            }
    assert (len(rows_of(out)), [COUNT.lower() in str(each) for each in llm.requests]) == (2, [False])


def test_a_line_with_no_ask_follows_its_source_only_while_nobody_has_edited_it(tmp_path, gametime):
    source, out = tmp_path / "p.txt", tmp_path / "p.jsonl"
    source.write_text(f"{ODD}\n{ODD}\n")
    gametime("prompts", source, "--out", out)
    untouched, edited = rows_of(out)
    write(out, untouched, edited | {"end_s": 3})
    source.write_text(f"{COUNT}\n{COUNT}\n")
    for _ in range(2):
        assert "no longer has prompt 2" in gametime("prompts", source, "--out", out).err
        found = {row["id"]: (row["text"], row.get("end_s")) for row in rows_of(out)}
        assert found == {"1": (COUNT, None), "2": (ODD, 3), "3": (COUNT, None)}


def test_a_prompt_keeps_its_id_and_its_corrections_when_lines_are_inserted_moved_or_deleted(tmp_path, gametime):
    source, out = tmp_path / "p.txt", tmp_path / "p.jsonl"
    source.write_text(f"{COUNT}\n{WAIT}\nSpell cat.\n")
    gametime("prompts", source, "--out", out)
    count, wait, spell = rows_of(out)
    write(out, count | {"text": "Count to three.", "ask": counting(3, 2, 1)}, wait, spell)
    before = rows_of(out)
    for lines in (["Spell dog.", COUNT, WAIT, "Spell cat."], ["Spell cat.", "Spell dog.", COUNT]):
        source.write_text("\n".join(lines))
        gametime("prompts", source, "--out", out)
        *kept, new = rows_of(out)
        assert (kept, new["text"], new["id"] in "123") == (before, "Spell dog.", False)


def test_two_sources_into_one_file_lose_nothing_even_at_once(tmp_path):
    for name, text in {"a": ODD, "b": COUNT, "c": WAIT}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    command = [sys.executable, "-m", "gametime", "prompts", "--out", tmp_path / "p.jsonl"]
    runs = [subprocess.Popen([*command, tmp_path / f"{name}.txt"]) for name in "abc"]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert sorted(row["text"] for row in rows_of(tmp_path / "p.jsonl")) == sorted([ODD, COUNT, WAIT])


def test_changes_in_the_source_arrive_unless_they_meet_a_correction(tmp_path, gametime):
    source, out = tmp_path / "s.jsonl", tmp_path / "p.jsonl"
    write(source, *({"id": name, "text": COUNT, "group": "x", "old": 1} for name in "ab"))
    gametime("prompts", source, "--out", out)
    a, b = rows_of(out)
    write(out, a, b | {"group": "mine", "ask": counting(9)})
    write(source, *({"id": name, "text": COUNT, "group": "y", "task": "Sequence-Number"} for name in "ab"))
    assert "the group of b" in gametime("prompts", source, "--out", out).err
    assert [(row["task"], row["group"], row["ask"], "old" in row) for row in rows_of(out)] == [
        ("Sequence-Number", "y", counting(1, 2, 3), False),
        ("Sequence-Number", "mine", counting(9), False),
    ]


def test_a_recording_of_the_neighbouring_prompt_fails_with_both_ids(tmp_path, gametime):
    write_alignment(tmp_path / "m/alignments/1.jsonl", exchange(WAIT, "one two three", 3.1))
    (source := tmp_path / "p.txt").write_text(f"{WAIT.replace('three seconds', 'four seconds')}\n{WAIT}\n")
    result = gametime("judge", tmp_path / "m", "--prompts", source)
    assert (result.code, result.err.count("id of prompt 1"), "like prompt 2" in result.err) == (1, 1, True)
    assert not list(tmp_path.glob("m/scores*"))


@pytest.mark.parametrize("new_name", ["renamed.jsonl", "elsewhere/p.jsonl"])
def test_a_corrected_file_that_is_moved_keeps_its_stale_scores_out(tmp_path, gametime, new_name):
    write_alignment(tmp_path / "my m/alignments/a.jsonl", exchange(COUNT, "one two three"))
    gametime(
        "judge", tmp_path / "my m", "--prompts", prompts := write(tmp_path / "p.jsonl", {"id": "a", "text": COUNT})
    )
    (tmp_path / "elsewhere").mkdir()
    write(prompts, {"id": "a", "text": COUNT, "ask": counting(7, 8, 9)}).rename(tmp_path / new_name)
    assert load_scores(tmp_path / "my m")["status"].tolist() == ["not judged"]
    advice = gametime("scores", tmp_path / "my m").err.split("`")[1].replace(str(prompts), str(tmp_path / new_name))
    assert gametime(*shlex.split(advice)[1:]).code == 0
    assert load_scores(tmp_path / "my m")["score"].tolist() == [1]


@pytest.mark.parametrize(
    ("task", "meant"),
    [
        ("Time-Slwo", "Time-Slow"),
        ("Recall-TmeFast", "Time-Fast"),
        ("tempo intreval", "Tempo-Interval"),
        ("Recal", "Recall"),
    ],
)
def test_a_mistyped_task_is_refused_with_the_likely_one(tmp_path, gametime, task, meant):
    source = write(tmp_path / "s.jsonl", {"id": "a", "text": COUNT, "task": task})
    result = gametime("prompts", source, "--out", tmp_path / "p.jsonl")
    assert (result.code, f"is not {meant}" in result.err) == (2, True)


@pytest.mark.parametrize("key", ["Ask", "asks", "timing"])
def test_a_key_that_looks_misplaced_gets_a_warning(tmp_path, gametime, key):
    source = write(tmp_path / "p.jsonl", {"id": "a", "text": COUNT, key: {"kind": "within"}})
    assert f"`{key}` is taken for a field" in gametime("prompts", source, "--out", tmp_path / "q.jsonl").err


def test_an_llm_reads_only_what_the_parser_cannot(tmp_path, gametime, monkeypatch):
    monkeypatch.setenv("GAMETIME_CACHE", str(tmp_path / "cache"))
    (source := tmp_path / "p.txt").write_text(f"{COUNT}\nCount from one to four, but skip three.\n")
    answer = json.dumps({"steps": [{"kind": "numbers", "items": ["1", "2", "4"]}]})
    with serving(lambda _: completion(answer)) as llm:
        gametime("prompts", source, "--out", tmp_path / "p.jsonl", "--url", llm.url)
    first, second = rows_of(tmp_path / "p.jsonl")
    assert (len(llm.requests), "read_by" in first) == (1, False)
    assert (second["ask"], second["read_by"], "unread" in second) == (counting(1, 2, 4), "judge", False)


def test_a_correction_makes_only_its_own_scores_out_of_date(tmp_path, gametime):
    for name in "ab":
        write_alignment(tmp_path / f"m/alignments/{name}.jsonl", exchange(COUNT, "one two three"))
    other = {"id": "b", "text": COUNT, "speaker": "=Ann", "score": 9}
    prompts = write(tmp_path / "p.jsonl", {"id": "a", "text": COUNT, "speaker": "Bo"}, other)
    gametime("judge", tmp_path / "m", "--prompts", prompts)
    frame = load_scores(tmp_path / "m")
    assert frame[["id", "family", "score", "speaker"]].values.tolist() == [
        ["a", "Sequence", 5, "Bo"],
        ["b", "Sequence", 5, "=Ann"],
    ]
    assert frame["prompt_score"].tolist()[1] == 9

    write(prompts, {"id": "a", "text": COUNT, "ask": counting(7, 8, 9)}, other | {"speaker": "Cy"})
    frame = load_scores(tmp_path / "m")
    assert (frame["status"].tolist(), frame["speaker"][1]) == (["not judged", "scored"], "Cy")
    assert "1 done, 1 already finished" in gametime("judge", tmp_path / "m", "--prompts", prompts).err
    assert load_scores(tmp_path / "m")["score"].tolist() == [1, 5]


def test_a_text_only_suite_states_the_task(tmp_path, gametime):
    gametime("suite", tmp_path / "s", "--text-only", "--per-task", 1)
    row = next(row for row in rows_of(tmp_path / "s/prompts.jsonl") if row["task"].endswith("Sequence-Number"))
    reply = " |0.3| ".join(row["ask"]["content"]["items"])
    write_alignment(tmp_path / f"m/alignments/{row['id']}.jsonl", exchange(row["text"], reply))
    result = gametime("run", tmp_path / "m", "--prompts", tmp_path / "s")
    assert (load_scores(tmp_path / "m")["score"].tolist(), "generated-4" in result.out) == ([5], True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"id": "a"}', "text"),
        ('{"id": "a", "text": "Go.", "ask": {"content": {"kind": "poem"}}}', "kind"),
        ('{"id": "a", "text": "Go.", "ask": {"content": {"kind": "open"}, "timeing": null}}', "timeing"),
        ('{"id": "a", "text": "Go.", "ask": {"content": {"kind": "open"}, "timing": {"kind": "within"}}}', "seconds"),
        ('{"id": "a", "text": "Go.", "utterances": [{"start_s": 0, "text": "Stop."}]}', "other words"),
        ('{"id": "a", "text": "Go."}\n{"id": "a", "text": "Stop."}', "lines 1 and 2"),
        ("{'id': 'a'}", "not valid JSON"),
    ],
)
def test_a_bad_line_stops_the_run_before_any_score(tmp_path, gametime, row, cause):
    write_alignment(tmp_path / "m/alignments/a.jsonl", exchange("Go.", "one"))
    (tmp_path / "p.jsonl").write_text(row)
    result = gametime("judge", tmp_path / "m", "--prompts", tmp_path / "p.jsonl")
    assert (result.code, "p.jsonl" in result.err, cause in result.err) == (2, True, True), result.err
    assert not (tmp_path / "m/scores-rules").exists()


@pytest.mark.parametrize(
    ("mode", "line", "start_s", "following", "turn_taking"),
    [
        ("after-prompt", {"text": WAIT}, 3.2, 5, None),
        ("after-prompt", {"text": WAIT}, 0.5, 2, None),
        ("after-prompt", {"text": "Say your move on shoot. Rock, paper, scissors, shoot!"}, 0.1, None, None),
        ("with-prompt", {"text": WAIT, "end_s": 4}, 7.2, 5, 5),
        ("with-prompt", {"text": WAIT, "end_s": 4}, 4.5, 2, 2),
        ("with-prompt", {"text": WAIT}, 7.2, None, None),
        ("with-prompt", {"text": COUNT}, 3, 5, None),
    ],
)
def test_of_the_agent_alone_what_cannot_be_known_is_unrated(
    tmp_path, gametime, mode, line, start_s, following, turn_taking
):
    write_alignment(tmp_path / "m/alignments/a.jsonl", Alignment([], track("one two three", start_s).words()))
    prompts = write(tmp_path / "p.jsonl", {"id": "a"} | line)
    assert gametime("run", tmp_path / "m", "--prompts", prompts, "--agent-only", mode).code == 0
    score = json.loads((tmp_path / "m/scores-rules/a.json").read_text())
    assert [score[name]["score"] for name in ("instruction_following", "turn_taking")] == [following, turn_taking]


def test_agent_only_needs_prompts_and_recordings_of_the_agent_alone(tmp_path, gametime):
    write_alignment(tmp_path / "m/alignments/a.jsonl", exchange(COUNT, "one two three"))
    flags = "judge", tmp_path / "m", "--agent-only", "with-prompt"
    assert "--prompts" in gametime(*flags).err
    result = gametime(*flags, "--prompts", write(tmp_path / "p.jsonl", {"id": "a", "text": COUNT}))
    assert (result.code, "Leave out --agent-only" in result.err) == (1, True)


@pytest.mark.slow
def test_own_prompts_go_from_a_text_file_to_a_table_in_stereo_and_with_the_agent_alone(tmp_path, gametime):
    pytest.importorskip("piper", reason="needs the suite extra")
    (source := tmp_path / "p.txt").write_text(f"{WAIT}\nTell me about owls within six seconds.\n")
    prompts, suite, models = tmp_path / "p.jsonl", tmp_path / "suite", tmp_path / "models"
    gametime("prompts", source, "--out", prompts)
    write(prompts, *(row | {"topic": "mine"} for row in rows_of(prompts)))
    assert "no answer to 1 prompt" in gametime("suite", suite, "--from", prompts, "--oracle", models / "oracle").err
    assert gametime("run", models).code == 0
    assert load_scores(models)[["id", "family", "score", "topic"]].values.tolist() == [["1", "Time-Silence", 5, "mine"]]

    samples, rate = soundfile.read(next(models.rglob("1.wav")), dtype="float32")
    write_audio(tmp_path / "mono/1.wav", [samples[:, 1]], rate)
    assert "--agent-only" in gametime("run", tmp_path / "mono", "--prompts", suite).err
    assert gametime("run", tmp_path / "mono", "--prompts", suite, "--agent-only", "with-prompt").code == 0
    assert load_scores(tmp_path / "mono")[["score", "turn_taking"]].values.tolist() == [[5, 5]]


def test_a_corrected_prompt_is_voiced_again_and_the_others_are_not(tmp_path, gametime):
    pytest.importorskip("piper", reason="needs the suite extra")
    rows = [{"id": name, "text": COUNT} for name in "ab"]
    gametime("suite", tmp_path / "s", "--from", write(tmp_path / "p.jsonl", *rows))
    corrected = counting(3, 2, 1) | {"timing": {"kind": "within", "seconds": 3}}
    write(tmp_path / "p.jsonl", rows[0], rows[1] | {"ask": corrected})
    assert "1 done, 1 already finished" in gametime("suite", tmp_path / "s", "--from", tmp_path / "p.jsonl").err
    (voiced,) = tmp_path.rglob("b.wav")
    assert read_sidecar(voiced).prompt.ask.content.items == ("3", "2", "1")


@pytest.mark.parametrize(
    ("text", "timing", "spans_s"),
    [
        ("Count to three at this tempo: one, two, three.", {"kind": "tempo", "seconds": 1.5}, [1.5, 1.5]),
        ("Count to three at this tempo: tick, tick, tick.", {"kind": "tempo", "marks_s": [5, 6, 8]}, [1, 2]),
    ],
)
def test_a_stated_beat_is_the_one_that_is_spoken(tmp_path, gametime, text, timing, spans_s):
    source = write(tmp_path / "p.jsonl", {"id": "a", "text": text, "ask": counting(1, 2, 3) | {"timing": timing}})
    gametime("suite", tmp_path / "s", "--from", source, "--text-only")
    marks_s = rows_of(tmp_path / "s/prompts.jsonl")[0]["ask"]["timing"]["marks_s"]
    assert [b - a for a, b in pairwise(marks_s)] == pytest.approx(spans_s)


def test_an_id_cannot_put_a_file_outside_the_suite(tmp_path, gametime):
    result = gametime("suite", tmp_path / "s", "--from", write(tmp_path / "p.jsonl", {"id": "../x", "text": COUNT}))
    assert (result.code, "cannot name a file" in result.err, list(files_of(tmp_path))) == (2, True, ["p.jsonl"])


def test_two_sources_of_one_name_do_not_replace_each_others_prompts(tmp_path, gametime):
    for folder, text in (("a", "Sing a song backwards."), ("b", "Count to five.")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.txt").write_text(text)
        gametime("prompts", tmp_path / folder / "mine.txt", "--out", tmp_path / "prompts.jsonl")
    assert len((tmp_path / "prompts.jsonl").read_text().splitlines()) == 2
