"""The rating page in a real browser. Every rating here is made by the test."""

import json
import re
import shutil

import pytest
from browsing import served
from playwright.sync_api import expect
from scripted import write_model

from gametime import load_scores
from gametime.cli import main
from gametime_common.files.scores import CRITERIA


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three recordings, sent to another place."""
    root = write_model(tmp_path_factory.mktemp("study") / "m", tasks=["1-a-Sequence-Number"], per_task=3, audio=True)
    assert main(["rate", str(root), "--out", str(root.with_name("out"))]) == 0
    return shutil.move(root.with_name("out"), root.with_name("sent"))


def press(page, keys):
    """Marks wait for their recording."""
    for key in keys:
        if key.isdigit():
            expect(page.locator("fieldset button").first).to_be_enabled()
        page.keyboard.type(key)


def begin(page, folder, name="Ann"):
    page.goto((folder / "index.html").as_uri())
    page.keyboard.type(f"{name}\n")


def rename(page, name):
    page.fill("#rater", name)
    page.keyboard.press("Enter")


def saved(page):
    with page.expect_download() as saving:
        page.keyboard.press("s")
    return json.loads(saving.value.path().read_text())


def test_a_rater_works_by_keyboard_skips_one_reloads_and_comes_to_an_end(page, folder, tmp_path):
    begin(page, folder)
    page.keyboard.press("Space")
    expect(page.locator("audio")).to_have_js_property("paused", False)
    press(page, "543\n\n2")
    page.reload()
    expect(page.locator("#position")).to_have_text("Recording 3 of 3")
    press(page, "21\n")
    expect(page.locator("#end h2")).to_contain_text("1 left")
    page.get_by_text("Skipped").get_by_text("2").click()
    press(page, "333\n\n")
    expect(page.locator("#end h2")).to_contain_text("You have finished")
    (tmp_path / "a.json").write_text(json.dumps(saved(page)))
    assert main(["import", str(tmp_path), str(root := folder.with_name("m"))]) == 0
    assert sorted(load_scores(root, "scores-people")[list(CRITERIA)].values.tolist()) == [
        [2, 2, 1],
        [3, 3, 3],
        [5, 4, 3],
    ]


def test_every_mark_of_every_criterion_is_defined(page, folder):
    begin(page, folder)
    texts = page.locator("fieldset label").all_inner_texts()
    assert [text.split()[0] for text in texts] == list("12345") * 3 and len({text[1:] for text in texts}) == 15


def test_two_tabs_keep_each_others_ratings(page, folder):
    begin(page, folder)
    other = page.context.new_page()
    other.goto(page.url)
    press(other, "\n111")
    press(page, "555")
    expect(other.locator("#progress")).to_have_text("2 of 3 rated")
    assert sorted(marks[CRITERIA[0]] for marks in saved(page)["ratings"].values()) == [1, 5]


def test_a_corrected_name_keeps_every_mark_however_much_it_changes(page, folder):
    begin(page, folder, "Jon Smiht")
    press(page, "555\n")
    first = saved(page)
    rename(page, "Dr John Smith")
    press(page, "111")
    last = saved(page)
    assert (last["rater"], last["rater_id"], len(last["ratings"])) == ("Dr John Smith", first["rater_id"], 2)


def test_another_person_begins_anew_however_like_the_name_and_the_first_can_go_on(page, folder):
    begin(page, folder, "Mark")
    press(page, "555")
    marks = saved(page)
    page.get_by_text("Start as another person").click()
    page.keyboard.type("Mary\n")
    expect(page.locator("#progress")).to_have_text("0 of 3 rated")
    press(page, "111")
    assert saved(page)["rater_id"] != marks["rater_id"]
    page.get_by_text("Go on as Mark").click()
    assert saved(page) | {"saved": ""} == marks | {"saved": ""}


def test_a_tab_keeps_its_person_over_a_reload(page, folder):
    begin(page, folder, "Ann")
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_text("Start as another person").click()
    other.keyboard.type("Bob\n")
    for tab, name in ((page, "Ann"), (other, "Bob")):
        tab.reload()
        expect(tab.locator("#rater")).to_have_value(name)


def test_by_mouse_a_mark_counts_just_after_a_name_is_edited_and_the_end_has_a_way_back(page, folder):
    begin(page, folder)
    press(page, "5")
    page.fill("#rater", "Somebody Else")
    page.locator("fieldset button").nth(6).click()
    assert list(saved(page)["ratings"].values()) == [{CRITERIA[0]: 5, CRITERIA[1]: 2}]
    for _ in range(3):
        page.click("#next")
    page.get_by_text("Back to the recordings").click()
    expect(page.locator("#position")).to_have_text("Recording 3 of 3")


def test_digits_that_are_typed_while_a_recording_loads_keep_their_questions(page, folder):
    with served(folder) as url:
        held = []
        page.route("**/*.flac", lambda route: held.append(route))
        with page.expect_request("**/*.flac"):
            page.goto(url)
        page.keyboard.type("Ann\n543\n")
        held[0].continue_()
        expect(page.locator("#position")).to_contain_text("Recording 2 of 3")
        assert list(saved(page)["ratings"].values()) == [dict(zip(CRITERIA, (5, 4, 3), strict=True))]


def test_marks_are_large_enough_for_a_finger(page, folder):
    page.set_viewport_size({"width": 375, "height": 700})
    begin(page, folder)
    box = page.locator("fieldset button").first.bounding_box()
    assert min(box["width"], box["height"]) >= 44


def test_work_that_an_earlier_releases_page_kept_goes_on_under_the_raters_name(page, folder):
    sample = json.loads(re.search("{.*}", (folder / "sample.js").read_text())[0])
    ratings = {sample["items"][0]: dict.fromkeys(CRITERIA, 4)}
    earlier = json.dumps({"rater": "Ann", "work": [{"rater": "Ann", "at": 1, "ratings": ratings}]})
    page.add_init_script(f"localStorage.setItem('gametime-rating-{sample['id']}', {json.dumps(earlier)})")
    page.goto((folder / "index.html").as_uri())
    expect(page.locator("#position")).to_have_text("Recording 2 of 3")
    assert [saved(page)[key] for key in ("rater_id", "ratings")] == ["Ann", ratings]


def test_nothing_plays_and_no_mark_is_taken_until_the_right_audio_is_there(page, folder):
    with served(folder) as url:
        page.goto(url)
        page.keyboard.type("Ann\n")
        press(page, "5")
        held = []
        page.route("**/*.flac", lambda route: held.append(route))
        with page.expect_request("**/*.flac"):
            page.keyboard.type("\n 1")
        assert page.locator("audio").evaluate("sound => [sound.paused, sound.readyState]") == [True, 0]
        held[0].fulfill(body="no audio")
        expect(page.locator("#problem")).to_contain_text("cannot be played")
        page.keyboard.type("1")
        assert list(saved(page)["ratings"].values()) == [{CRITERIA[0]: 5}]
