"""From the rating page to the judge's agreement with its raters. Every rating here is made by the test."""

import json
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import soundfile
from scripted import files_of, write_model

from gametime import load_scores
from gametime.exchange.importing import import_files
from gametime_common.errors import SetupError
from gametime_common.files.layout import AUDIOS, items_under
from gametime_common.files.scores import CRITERIA
from gametime_results.people import page, ratings
from gametime_results.people.sampling import draw, token_of
from gametime_results.tables.agreement import alpha

TASKS = ["2-a-Repeat-Word-TimeSilence", "1-a-Sequence-Number"]


@pytest.fixture
def root(tmp_path, gametime):
    for model, agent in (("mercury", "oracle"), ("saturn", "wrong")):
        write_model(tmp_path / "models" / model, agent, TASKS, per_task=3, audio=True)
    gametime("judge", tmp_path / "models")
    return tmp_path / "models"


def send_back(path, root, rater, marks, **more):
    given = {token_of(i): dict.fromkeys(CRITERIA, marks[i.section.model]) for i in items_under(root, AUDIOS)}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"gametime_ratings": 1, "rater": rater, "ratings": given} | more))
    return path


def test_the_sample_is_seeded_and_even_over_families_and_models(root):
    items = items_under(root, AUDIOS)
    assert set(Counter((i.task.family, i.section.model) for i in draw(items, 4, 0)).values()) == {2}
    assert draw(items, 4, 0) == draw(items[::-1], 4, 0) != draw(items, 4, 1)


def test_nothing_in_the_folder_names_a_model_or_an_item_and_other_files_are_not_sent(root, gametime, tmp_path):
    assert gametime("rate", root, "--out", tmp_path / "out").code == 0
    sent = files_of(tmp_path / "out")
    assert sum(name.endswith(".flac") for name in sent) == 12
    everything = b"".join(name.encode() + data for name, data in sent.items())
    assert not [word for word in (b"mercury", b"saturn", b"Sequence", b"score") if word in everything]
    gametime("rate", root, "--out", tmp_path / "out", "--per-family", 1)
    assert len(list(tmp_path.glob("out/audio/*"))) == 2
    assert gametime("rate", root, "--out", root).code == 2


def test_raters_add_up_are_held_against_the_judge_and_are_never_replaced_unasked(root, gametime, tmp_path):
    def mean_of_mercury():
        return load_scores(root, "scores-people").query("model == 'mercury'")["score"].mean()

    send_back(tmp_path / "one/a.json", root, "a", {"mercury": 5, "saturn": 1})
    send_back(tmp_path / "two/b.json", root, "b", {"mercury": 4, "saturn": 2})
    assert [gametime("import", tmp_path / name, root).code for name in ("one", "two", "one")] == [0, 0, 0]
    assert mean_of_mercury() == 4.5
    out = gametime("check-judge", root).out
    assert "B = scores-people" in out and out.splitlines()[4].split()[4:8] == ["12", "1.000", "[0.81,", "1.00]"]
    assert out.split("with each other")[1].splitlines()[4].split()[-4:] == ["2", "12", "0.808", "1.000"]
    send_back(tmp_path / "two/b.json", root, "b", {"mercury": 1, "saturn": 2})
    assert "kept 6 files" in gametime("import", tmp_path / "two", root).err and mean_of_mercury() == 4.5
    gametime("import", tmp_path / "two", root, "--overwrite")
    assert mean_of_mercury() == 3


@pytest.mark.parametrize(("old", "new", "cause"), [(": 5", ": 7", "1, 2, 3, 4 or 5"), ('"a"', '" "', "rater")])
def test_a_bad_rating_is_named_and_no_score(root, gametime, tmp_path, old, new, cause):
    send_back(path := tmp_path / "back/a.json", root, "a", {"mercury": 5, "saturn": 1})
    path.write_text(path.read_text().replace(old, new))
    result = gametime("import", path.parent, root)
    assert (result.code, "a.json" in result.err, cause in result.err, list(root.rglob("scores-people"))) == (
        1,
        True,
        True,
        [],
    )


def test_ratings_outlast_a_lossless_conversion(root, gametime, tmp_path):
    send_back(tmp_path / "back/a.json", root, "a", {"mercury": 5, "saturn": 1})
    gametime("import", tmp_path / "back", root)
    path = next(root.rglob("*.wav"))
    soundfile.write(path.with_suffix(".flac"), *soundfile.read(path, dtype="int16"))
    path.unlink()
    assert load_scores(root, "scores-people")["score"].count() == 12


def test_ratings_of_a_recording_that_has_changed_are_refused(root, gametime, tmp_path):
    send_back(tmp_path / "back/a.json", root, "a", {"mercury": 5, "saturn": 1})
    first, second = sorted(root.glob("saturn/basic*/**/*.wav"))[:2]
    shutil.copy(second, first)
    assert "fits 1 rating" in gametime("import", tmp_path / "back", root).err


def test_alpha_is_one_for_agreement_and_matches_a_worked_case():
    assert alpha([[1, 1], [5, 5, 5]]) == 1
    # Within items the squares average 1/2; over all four ratings, 5/3.
    assert alpha([[1, 2], [3, 4]]) == pytest.approx(1 - 0.5 / (5 / 3))


def reasons(root):
    return {", ".join(sorted(reason.split(", "))) for reason in load_scores(root, "scores-people")["reason"]}


def marks(mark):
    return {"mercury": mark, "saturn": mark}


def test_two_imports_at_once_keep_both_raters(root, tmp_path, monkeypatch):
    """Each write waits for the other import to reach its own, which it cannot while the first holds the lock."""
    meeting, write = threading.Barrier(2), ratings.write_score

    def writing_together(*arguments):
        with suppress(threading.BrokenBarrierError):
            meeting.wait(0.5)
        write(*arguments)

    monkeypatch.setattr(ratings, "write_score", writing_together)
    files = [send_back(tmp_path / f"{name}/a.json", root, name, marks(mark)) for name, mark in (("a", 1), ("b", 5))]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda file: import_files(file, root, False), files)) == [0, 0]
    assert reasons(root) == {"a: 1, b: 5"}


def test_an_id_tells_namesakes_apart_and_holds_one_raters_files_together(root, gametime, tmp_path):
    first = send_back(tmp_path / "back/1.json", root, "Ann", marks(1), rater_id="x")
    second = send_back(tmp_path / "back/2.json", root, "Ann", marks(3), rater_id="y")
    send_back(tmp_path / "back/3.json", root, "Bbo", marks(2), rater_id="z", saved="1")
    send_back(tmp_path / "back/renamed.txt", root, "Bob", marks(5), rater_id="z", saved="2")
    first.write_text(first.read_text() + second.read_text())
    second.unlink()
    said = gametime("import", tmp_path / "back", root).err
    assert reasons(root) == {"Ann: 1, Ann: 3, Bob: 5"}
    assert "2 raters are named Ann" in said and "Merged 2 saves of one rater, Bbo and Bob" in said


def test_without_an_id_a_name_is_one_rater_however_it_is_typed_and_was_stored(root, gametime, tmp_path):
    gametime("import", send_back(tmp_path / "a/a.json", root, "Ann", marks(4)), root)
    for path in root.rglob("scores-people/**/*.json"):
        stored = json.loads(path.read_text())
        stored["judge"]["raters"] = {stored["judge"].pop("names")["ann"]: stored["judge"]["raters"]["ann"]}
        path.write_text(json.dumps(stored))
    result = gametime("import", send_back(tmp_path / "b/a.json", root, "ann ", marks(4)), root)
    assert ("0 done, 12 already finished" in result.err, reasons(root)) == (True, {"Ann: 4"})
    assert "about 23 more recordings" in gametime("check-judge", root).out


def test_on_a_full_disk_no_smaller_sample_is_written(root, gametime, tmp_path, monkeypatch):
    write, room = page.write_audio, iter(range(3))

    def until_full(*arguments):
        if next(room, None) is None:
            raise SetupError("the disk is full")
        write(*arguments)

    monkeypatch.setattr(page, "write_audio", until_full)
    result = gametime("rate", root, "--out", tmp_path / "out")
    assert (result.code, result.out, (tmp_path / "out/index.html").exists()) == (2, "", False)
