import json
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise

import pympi
import pytest
from scripted import exchange, files_of, tones

from gametime import load_scores, read_alignment
from gametime.exchange.whisperx_json import read_whisperx
from gametime_common.files.alignments import write_alignment
from gametime_common.files.audio import read_dialogue, write_audio
from gametime_common.files.layout import AUDIOS, items_under
from gametime_common.words import Word

SAID = exchange("Count from 1 to 3.", "1 |0.3| 2 |0.3| tree")
ODD = replace(SAID, agent=[Word('"Zo\u00eb"', 3, 3), Word("a", 3, 3.5, True, ("8",)), Word("b", 3.4, 4)])
GRID = "m/basic_instructions/Sequence/test/a.TextGrid"


@pytest.fixture
def root(tmp_path, gametime):
    for model in ("m", "other"):
        for name, words in (("a", SAID), ("odd", ODD)):
            write_alignment(
                tmp_path / f"models/{model}/basic_instructions/alignments/Sequence/test/{name}.jsonl", words
            )
    assert gametime("export", tmp_path / "models", "--out", tmp_path / "grids").code == 0
    return tmp_path / "models"


def edit(path, old, new, encoding="utf-8"):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding=encoding)


def agent_of(root, name="a"):
    return read_alignment(root / f"m/basic_instructions/alignments/Sequence/test/{name}.jsonl").agent


def test_untouched_textgrids_change_nothing_even_without_their_records(root, gametime, tmp_path):
    before = files_of(root)
    assert "0 done, 4 already finished" in gametime("import", tmp_path / "grids", root).err
    for record in tmp_path.glob("grids/**/.*"):
        record.unlink()
    assert (gametime("import", tmp_path / "grids", root).code, files_of(root)) == (0, before)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_correction_comes_back_marked_and_reaches_the_score(root, gametime, tmp_path, encoding):
    edit(tmp_path / "grids" / GRID, '"tree"', '"3"', encoding)
    assert "kept 1 file" in gametime("export", root, "--out", tmp_path / "grids").err
    assert "1 done, 3 already finished" in gametime("import", tmp_path / "grids", root).err
    assert agent_of(root) == (*SAID.agent[:2], replace(SAID.agent[2], text="3"))
    gametime("judge", root)
    assert load_scores(root)["aligner"].str.contains("corrected").tolist() == [True, False, False, False]


@pytest.mark.parametrize("label", ["<p:>", "[silence]", "(long pause)", "[breath]", "...", "{LG} -", "[clears"])
def test_a_label_in_brackets_or_with_no_letter_is_no_word(root, gametime, tmp_path, label):
    edit(tmp_path / "grids" / GRID, '"tree"', f'"{label}"')
    gametime("import", tmp_path / "grids", root)
    assert agent_of(root) == tuple(SAID.agent[:2])


def test_words_that_were_left_alone_keep_their_doubts_and_overlaps(root, gametime, tmp_path):
    edit((tmp_path / "grids" / GRID).with_stem("odd"), '"b"', '"b c"')
    gametime("import", tmp_path / "grids", root)
    assert agent_of(root, "odd") == (*ODD.agent[:2], Word("b", 3.4, 3.7), Word("c", 3.7, 4))


@pytest.mark.parametrize("with_records", [True, False])
def test_one_models_textgrids_never_reach_another(root, gametime, tmp_path, with_records):
    edit(tmp_path / "grids" / GRID, '"tree"', '"3"')
    for record in () if with_records else tmp_path.glob("grids/**/.*"):
        record.unlink()
    before = files_of(root)
    assert "of the model m" in gametime("import", tmp_path / "grids", root / "other").err
    assert files_of(root) == before


def test_a_correction_that_was_aligned_over_is_still_in_its_textgrid_and_so_are_notes(root, gametime, tmp_path):
    edit(grid := tmp_path / "grids" / GRID, '"tree"', '"3"')
    edit(notes := grid.with_stem("odd"), "\n", " \n")
    gametime("import", tmp_path / "grids", root)
    for name in ("a", "odd"):
        write_alignment(root / f"m/basic_instructions/alignments/Sequence/test/{name}.jsonl", exchange("Count.", "no"))
    before = notes.read_bytes(), grid.read_bytes()
    gametime("export", root, "--out", tmp_path / "grids")
    gametime("import", tmp_path / "grids", root, "--overwrite")
    assert (notes.read_bytes(), grid.read_bytes(), agent_of(root)[-1].text) == (*before, "3")


def test_textgrids_inside_root_are_no_models(root, gametime):
    gametime("export", root, "--out", root / "grids")
    gametime("judge", root)
    assert set(load_scores(root)["model"]) == {"m", "other"}


def test_an_old_textgrid_does_not_undo_a_newer_alignment(root, gametime, tmp_path):
    write_alignment(root / "m/basic_instructions/alignments/Sequence/test/a.jsonl", ODD)
    gametime("import", tmp_path / "grids", root)
    edit(tmp_path / "grids" / GRID, '"tree"', '"3"')
    assert "kept 1 file" in gametime("import", tmp_path / "grids", root).err
    assert agent_of(root) == tuple(ODD.agent)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace('"agent"', '"words"'), "no interval tier named agent"),
        (lambda text: text[:-300], ""),
        (lambda _: "", ""),
    ],
)
def test_a_damaged_textgrid_is_named_and_changes_nothing(root, gametime, tmp_path, change, cause):
    before, path = files_of(root), tmp_path / "grids" / GRID
    path.write_text(change(path.read_text()))
    result = gametime("import", tmp_path / "grids", root)
    assert (result.code, "a.TextGrid" in result.err, cause in result.err, files_of(root)) == (1, True, True, before)


@pytest.mark.skipif(not shutil.which("praat"), reason="needs Praat")
@pytest.mark.parametrize("form", ["text file", "short text file"])
def test_praat_opens_and_corrects_one(root, gametime, tmp_path, form):
    grid = (tmp_path / "grids" / GRID).with_stem("odd")
    script = f'Read from file: "{grid}"\nSet interval text: 2, 4, "\u00e9"\nSave as {form}: "{grid}"\n'
    (tmp_path / "edit.praat").write_text(script, encoding="utf-8")
    subprocess.run(["praat", "--no-pref-files", "--run", tmp_path / "edit.praat"], check=True)
    assert gametime("import", tmp_path / "grids", root).code == 0
    assert [word.text for word in agent_of(root, "odd")] == ['"Zo\u00eb"', "a", "\u00e9"]


def test_one_goes_through_elans_format_and_back_unchanged(root, gametime, tmp_path):
    document = pympi.TextGrid(path := str(tmp_path / "grids" / GRID)).to_eaf()
    assert [text for _, _, text in document.get_annotation_data_for_tier("agent")] == ["1", "2", "tree"]
    document.remove_tier("default")
    document.to_textgrid().to_file(path)
    assert "0 done, 4 already finished, 0 failed" in gametime("import", tmp_path / "grids", root).err


def whisperx(path, words, **extra):
    path.parent.mkdir(exist_ok=True)
    timed = [{"word": w.text, "start": w.start_s, "end": w.end_s, "score": 0.9, **extra} for w in words]
    path.write_text(json.dumps({"segments": [{"text": "x", "words": timed}], "word_segments": timed, "language": "en"}))


def test_two_mono_files_are_one_recording_and_take_whisperxs_words(tmp_path, gametime):
    for side, pitch_hz in (("user", 220), ("agent", 330)):
        write_audio(tmp_path / f"m/count_{side}.wav", [tones(getattr(SAID, side), pitch_hz)], 24000)
        whisperx(tmp_path / f"json/count_{side}.json", getattr(SAID, side))
    (item,) = items_under(tmp_path / "m", AUDIOS)
    user, agent = read_dialogue(item.sources, 24000)
    assert (item.id, user[:24000].any(), agent[:24000].any()) == ("count", True, False)
    assert gametime("import", tmp_path / "json", tmp_path / "m").code == 0
    stored = read_alignment(tmp_path / "m/alignments/count.jsonl")
    assert (list(stored.user), list(stored.agent), stored.corrected) == (SAID.user, SAID.agent, False)
    whisperx(tmp_path / "json/count_agent.json", SAID.agent[:1])
    assert "kept 1 file" in gametime("import", tmp_path / "json", tmp_path / "m").err


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a", "which words are the USER's"), ("a_agent", "each of the two channels"), ("b", "has the id b")],
)
def test_whisperx_json_that_cannot_be_placed_says_why(root, gametime, tmp_path, name, cause):
    whisperx(tmp_path / f"json/{name}.json", SAID.agent, speaker="SPEAKER_00")
    result = gametime("import", tmp_path / "json", root / "m")
    assert (result.code, cause in result.err) == (1, True)


def with_tier(path, name, entries):
    """`entries` are the lines of its intervals or points."""
    kind, plural = ("TextTier", "points") if "time" in entries[0] else ("IntervalTier", "intervals")
    text = path.read_text()
    count = int(re.search(r"size = (\d+)", text)[1]) + 1
    tier = f'item [{count}]:\nclass = "{kind}"\nname = "{name}"\nxmin = 0\nxmax = 9\n{plural}: size = {len(entries)}\n'
    tier += "".join(f"{plural} [{k}]:\n{entry}\n" for k, entry in enumerate(entries, 1))
    path.write_text(re.sub(r"size = \d+", f"size = {count}", text, count=1) + tier)


def test_other_tiers_of_any_kind_and_name_are_passed_over(root, gametime, tmp_path):
    edit(grid := tmp_path / "grids" / GRID, '"tree"', '"3"')
    with_tier(grid, "notes", ['time = 6.25e-05\nmark = "see item [2]"'])
    with_tier(grid, "notes", ['xmin = 0\nxmax = 9\ntext = "item [2]:\nsays ""3e5"""'])
    assert (gametime("import", grid, root).code, agent_of(root)[2].text) == (0, "3")


def test_a_forced_aligners_pauses_are_no_words_and_its_small_numbers_are_small(root, gametime, tmp_path):
    edit(grid := tmp_path / "grids" / GRID, '"agent"', '"old"')
    edges, labels = [0, "6.25e-05", 1, 2, 3, 9], ["<eps>", "one", "sp", "two", "sil"]
    intervals = [
        f'xmin = {a}\nxmax = {b}\ntext = "{text}"' for (a, b), text in zip(pairwise(edges), labels, strict=True)
    ]
    with_tier(grid, "agent - words", intervals)
    assert (gametime("import", grid, root).code, agent_of(root)) == (0, (Word("one", 0, 1), Word("two", 2, 3)))


def test_two_tiers_with_the_agents_words_are_named_and_neither_is_taken(root, gametime, tmp_path):
    with_tier(grid := tmp_path / "grids" / GRID, "Agent", ['xmin = 0\nxmax = 9\ntext = "other"'])
    result = gametime("import", grid, root)
    assert (result.code, "'agent' and 'Agent'" in result.err, agent_of(root)) == (1, True, tuple(SAID.agent))


@pytest.mark.parametrize("out", [".", "grids", "m/grids", "old/grids"])
def test_textgrids_inside_root_are_no_model(root, gametime, out):
    gametime("judge", root)
    (root / out).mkdir(parents=True, exist_ok=True)
    (root / out / "notes.txt").touch()
    assert gametime("export", root, "--out", root / out).code == 0
    assert load_scores(root)["model"].tolist() == ["m", "other"] * 2


def test_what_whisperx_could_not_time_is_placed_between_its_neighbours_and_marked(tmp_path):
    words = [{"word": "1"}, {"word": "two", "start": 2, "end": 3}, {"word": "3"}]
    segments = [{"start": 1, "end": 4, "words": words}, {"start": 6, "end": 8, "text": " 4 5", "words": []}]
    (path := tmp_path / "a.json").write_text(json.dumps({"segments": [s | {"speaker": "AGENT"} for s in segments]}))
    found = read_whisperx({None: path})
    assert [(w.text, w.start_s, w.unclear) for w in found.agent] == [
        ("1", 1, True), ("two", 2, False), ("3", 3, True), ("4", 6, True), ("5", 7, True),
    ]  # fmt: skip
    assert found.warnings == ("agent: the times of 4 words are guessed",)


def test_whisperx_files_that_were_joined_keep_both_speakers(tmp_path):
    words = [{"word": "go", "start": 1, "end": 2, "speaker": speaker} for speaker in ("USER", "AGENT")]
    (path := tmp_path / "a.json").write_text("".join(json.dumps({"segments": [{"words": [w]}]}) for w in words))
    found = read_whisperx({None: path})
    assert (len(found.user), len(found.agent)) == (1, 1)
