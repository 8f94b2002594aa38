import pytest

from gametime_common.errors import InputError, SetupError
from gametime_common.files.layout import AUDIOS, find_sections
from gametime_common.options import Selection
from gametime_common.tasks import task_named, template_of

TASK = "1-a-Sequence-Number"


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def recordings(root):
    return [item for section in find_sections(root) for item in section.items(AUDIOS)]


@pytest.mark.parametrize(
    ("name", "family"),
    [
        (TASK, "Sequence"),
        (f"{TASK}-TimeFast", "Time-Fast"),
        ("A-Time-Fast", "Time-Fast"),
        ("slow_time_RECALL", "Time-Slow"),
        ("5-b-OpenEnded-QA-TimeSilence", "Time-Silence"),
        ("Simul.-Cue", "Simul.-Cue"),
        ("7-a-Game-RockPaperScissors-SimulSpeakCue", "Simul.-Cue"),
        ("2-a-Repeat-Word-SimulSpeakShadow", "Simul.-Shadow"),
        ("open-ended", "Open-Ended"),
        ("6-a-RolePlay-Scenario", "Role-Play"),
        (f"{TASK}-TempoSwing", f"{TASK}-TempoSwing"),
        (f"{TASK}-TimeSilent", f"{TASK}-TimeSilent"),
        ("2-a-Repeat-Word-NTimes", "Repeat"),
        ("8-Sing", "8-Sing"),
    ],
)
def test_families_are_known_by_their_words(name, family):
    assert task_named(name).family == family


@pytest.mark.parametrize(
    ("path", "family"),
    [
        (f"sequence-tests/{TASK}-TempoInterval-01.wav", "Tempo-Interval"),
        (f"{TASK}-TimeFast/{TASK}-01.wav", "Time-Fast"),
        (f"advanced_instructions/audios/{TASK}-Whisper/1.wav", f"{TASK}-Whisper"),
    ],
)
def test_a_constraint_is_never_lost_to_a_vaguer_name(tmp_path, path, family):
    touch(tmp_path, path)
    assert recordings(tmp_path)[0].task.family == family


@pytest.mark.parametrize("inside", ["audios", "audios/run1", "alignments/run1", "scores-rules"])
def test_a_folder_inside_a_plain_model_is_that_model(tmp_path, inside):
    touch(tmp_path, "audios/run1/a.wav", "alignments/run1/a.jsonl", "scores-rules/run1/a.json")
    assert [item.path("alignments", ".jsonl") for item in recordings(tmp_path / inside)] == [
        tmp_path / "alignments/run1/a.jsonl"
    ]


def test_recordings_beside_a_sub_folder_that_was_tried_first_are_not_passed_over(tmp_path):
    touch(tmp_path, "a.wav", "trial/b.wav", "trial/alignments/b.jsonl")
    assert [item.stem for item in recordings(tmp_path)] == ["a", "trial/b"]


@pytest.mark.parametrize(
    ("ending", "template"),
    [("-11-01", "11"), ("-15-05_sample_3", "15"), ("-03", None), ("-test-01", None), ("-test-01_sample_2", None)],
)
def test_each_form_of_id_gives_its_template_and_its_family(tmp_path, ending, template):
    touch(tmp_path, f"{TASK}-TimeFast{ending}.wav")
    (item,) = recordings(tmp_path)
    assert (template_of(item.id), item.task.family) == (template, "Time-Fast")


def test_an_unknown_constraint_is_a_field_of_the_task(tmp_path):
    touch(tmp_path, *(f"advanced_instructions/audios/{TASK}-{name}/1.wav" for name in ("TempoSwing", "Whisper")))
    for item in recordings(tmp_path):
        assert (item.task.unknown_constraint, item.task.known, item.task.name) == (True, False, item.key[:-2])


@pytest.mark.parametrize(
    "inside", ["", "my modèle", "my modèle/basic_instructions", f"my modèle/basic_instructions/audios/{TASK}/test"]
)
def test_a_root_at_any_depth_puts_results_in_the_same_place(tmp_path, inside):
    touch(tmp_path, f"my modèle/basic_instructions/audios/{TASK}/test/é 1.WAV")
    (item,) = recordings(tmp_path / inside)
    assert item.section.model == "my modèle"
    expected = tmp_path / f"my modèle/basic_instructions/alignments/{TASK}/test/é 1.jsonl"
    assert item.path("alignments", ".jsonl") == expected


def test_a_root_one_level_too_high_names_the_right_one(tmp_path):
    touch(tmp_path, "outputs/moshi/basic_instructions/audios/a.wav")
    with pytest.raises(SetupError, match="outputs as ROOT"):
        find_sections(tmp_path)


def test_litter_and_link_loops_are_passed_over_and_links_followed(tmp_path):
    touch(tmp_path, "m/a.wav", "m/._a.wav", "m/__MACOSX/a.wav", "m/notes.txt", "elsewhere/b.flac")
    (tmp_path / "m/loop").symlink_to(tmp_path)
    (tmp_path / "m/self").symlink_to("self")
    (tmp_path / "m/linked").symlink_to(tmp_path / "elsewhere")
    assert [item.stem for item in recordings(tmp_path / "m")] == ["a", "linked/b"]


def test_an_item_is_the_same_with_or_without_the_test_level(tmp_path):
    touch(tmp_path, f"a/basic_instructions/audios/{TASK}/test/x.wav", f"b/basic_instructions/audios/{TASK}/x.wav")
    assert [item.key for item in recordings(tmp_path)] == [f"{TASK}/x"] * 2


def test_an_input_and_output_pair_is_one_item(tmp_path):
    touch(tmp_path, "7/input.wav", "7/output.wav", "7/clean_input.wav")
    (item,) = recordings(tmp_path)
    assert (item.id, [path.name for path in item.sources]) == ("7", ["input.wav", "output.wav"])


def test_other_containers_are_found_and_give_way_to_a_converted_copy(tmp_path):
    touch(tmp_path, "a.m4a", "a.wav", "b.webm", "c.MP4", "d.aiff")
    assert [item.sources[0].name for item in recordings(tmp_path)] == ["a.wav", "b.webm", "c.MP4", "d.aiff"]


def test_two_recordings_with_one_stem_are_both_named(tmp_path):
    touch(tmp_path, "a.wav", "a.flac")
    with pytest.raises(InputError, match=r"a\.flac and .*a\.wav"):
        _ = recordings(tmp_path)[0].sources


def test_a_limit_takes_the_same_items_of_every_model(tmp_path):
    touch(
        tmp_path,
        *(f"{m}/basic_instructions/audios/{TASK}/{k}.wav" for m, ks in (("a", "123"), ("b", "23")) for k in ks),
    )
    picked = Selection(limit=2).pick(recordings(tmp_path))
    assert [(item.section.model, item.id) for item in picked] == [("a", "1"), ("a", "2"), ("b", "2")]


def test_shards_cover_everything_once_whatever_else_is_there(tmp_path):
    touch(tmp_path, *(f"{k}.wav" for k in range(30)))
    items = recordings(tmp_path)
    shards = [Selection(shard=(index, 3)).pick(items) for index in range(3)]
    assert sorted(item.id for shard in shards for item in shard) == sorted(item.id for item in items)
    assert Selection(shard=(0, 3)).pick(items[10:]) == [item for item in shards[0] if item in items[10:]]


def test_a_plain_model_beside_a_released_one_is_not_passed_over(tmp_path):
    touch(tmp_path, "moshi/basic_instructions/audios/a.wav", "mine/b.wav", "report/index.html")
    assert [section.model for section in find_sections(tmp_path)] == ["mine", "moshi"]
