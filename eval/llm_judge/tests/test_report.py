"""The report in real Chromium."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from browsing import served
from playwright.sync_api import expect
from scripted import SUB_TASKS, exchange, files_of, tones, write_model
from stand_in_judge import completion, serving, verdict

from gametime import load_scores
from gametime_common.files.alignments import write_alignment
from gametime_common.files.audio import write_audio
from gametime_common.files.sidecars import Sidecar
from gametime_results.labelled import Labelled

HOSTILE = "=cmd|x_1 & <b>$\\x$ #?%"
SCRIPT = "</script><img/src=x/onerror=alert(1)>"
SILENCE = "2-a-Repeat-Word-TimeSilence"


@pytest.fixture
def root(tmp_path, gametime):
    root = tmp_path / "models"
    write_model(root / "good", "oracle", [SILENCE], per_task=3, audio=True)
    write_model(root / HOSTILE, "hurried", [SILENCE], per_task=3, audio=True)
    write_alignment(sorted((root / HOSTILE).rglob("*.jsonl"))[-1], exchange("Wait 5 seconds. Say lemon.", SCRIPT))
    gametime("judge", root)
    return root


def open_first_item(page, folder, model):
    page.goto((folder / "index.html").as_uri())
    page.locator(".heat tr", has_text=model).locator("a[href]").click()
    page.locator("#items a").first.click()
    expect(page.locator("article h2")).to_have_text(model)


def test_from_the_overview_to_an_item_and_on_by_keyboard(page, root, gametime):
    assert gametime("report", root).code == 0
    assert (root / "report/advanced.pdf").read_bytes().startswith(b"%PDF")
    page.goto((root / "report/index.html").as_uri())
    assert page.locator("figure img").evaluate("image => image.naturalWidth") > 0
    page.locator(".heat tr", has_text=HOSTILE).locator("a[href]").click()
    expect(page.locator("#items .score")).to_have_text(["1", "2", "2"])
    page.fill("#search", "onerror")
    expect(page.locator("#items li")).to_have_count(1)
    page.fill("#search", "")
    page.select_option("#show", "passed")
    expect(page.locator("#items li")).to_have_count(0)
    page.select_option("#show", "")
    page.locator("#items a").first.click()
    expect(page.locator(".timeline .agent text").last).to_have_text(SCRIPT)
    expect(page.locator(".asked text")).to_have_text("a silence of at least 5 s")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_have_text("2 of 3")
    page.select_option("#versus", "good")
    expect(page.locator("article .score")).to_have_text(["2", "5"])
    page.reload()
    expect(page.locator("article h2")).to_have_text([HOSTILE, "good"])
    page.keyboard.press("Escape")
    expect(page.locator("#list")).to_be_visible()


@pytest.mark.parametrize("portable", [False, True])
def test_the_audio_plays_and_a_click_seeks(page, root, gametime, tmp_path, portable):
    gametime("report", root, "--out", folder := tmp_path / "out", *["--portable"] * portable)
    if portable:
        shutil.rmtree(root)
        folder = shutil.move(folder, tmp_path / "sent")
    open_first_item(page, folder, HOSTILE)
    page.click(".play")
    expect(page.locator(".clock")).not_to_contain_text("0.0 /")
    expect(page.locator(".play")).to_have_text("Pause")
    page.click(".play")
    second = page.locator(".timeline .grid").nth(2)
    x = float(second.get_attribute("x1"))
    page.locator(".timeline svg").click(position={"x": x, "y": 40})
    expect(page.locator(".clock")).to_contain_text("2.0 /")
    assert page.locator("audio").evaluate("audio => audio.currentTime") == pytest.approx(2, abs=0.05)
    assert float(page.locator(".playhead").get_attribute("x1")) == pytest.approx(x, abs=2)


def test_every_family_is_drawn_without_audio_on_a_phone_in_both_themes(page, tmp_path, gametime):
    write_model(tmp_path / "m", "chatty", SUB_TASKS)
    gametime("run", tmp_path)
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(url := (tmp_path / "report/index.html").as_uri())
    for link in page.locator(".heat a[href]").evaluate_all("links => links.map(link => link.hash)"):
        page.goto(url + link)
        page.locator("#list:visible #items a").first.click()
        expect(page.locator("#item:visible .clock")).to_have_text("No audio")
        assert (page.locator(".asked > *").count() > 0) == ("advanced" in link)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def sounding(page):
    return page.locator("audio").evaluate_all("sounds => sounds.map(sound => !sound.paused)")


def test_served_without_ranges_a_click_seeks_and_space_plays_the_take_last_clicked(page, root, gametime):
    gametime("report", root)
    with served(root) as url:
        page.goto(f"{url}/report/index.html")
        page.locator(".heat tr", has_text="good").locator("a[href]").click()
        page.locator("#items a").first.click()
        page.select_option("#versus", HOSTILE)
        expect(page.locator("article")).to_have_count(2)
        second = page.locator("article").nth(1)
        second.locator("svg").click(position={"x": float(second.locator(".grid").nth(2).get_attribute("x1")), "y": 40})
        expect(second.locator(".clock")).to_contain_text("2.0 /")
        page.keyboard.press("Space")
        expect(second.locator(".play")).to_have_text("Pause")
        assert sounding(page) == [False, True]
        assert second.locator("audio").evaluate("sound => sound.currentTime") >= 1.95


def test_in_a_narrow_window_labels_are_whole_and_apart_and_two_takes_share_one_axis(page, tmp_path, gametime):
    long = "extraordinarily incomprehensible antidisestablishmentarianism " * 12
    for model, reply in (("long", long + "Donaudampfschifffahrtsgesellschaft"), ("short", "No.")):
        words = exchange("Why is the sky blue?", reply)
        rushed = [replace(w, start_s=2 + w.start_s / 5, end_s=2 + w.end_s / 5) for w in words.agent]
        write_alignment(tmp_path / model / "alignments/Open-Ended/a.jsonl", replace(words, agent=rushed))
    gametime("run", tmp_path)
    open_first_item(page, tmp_path / "report", "long")
    page.select_option("#versus", "short")
    page.set_viewport_size({"width": 380, "height": 700})
    expect(page.locator("#legend")).to_be_visible()
    first, second = page.locator(".timeline").all()

    def labels():
        boxes = first.locator(".agent text:not(.speaker)").evaluate_all(
            "texts => texts.map(text => text.getBoundingClientRect().toJSON())"
        )
        edge = first.locator("svg").bounding_box()
        assert all(box["right"] <= edge["x"] + edge["width"] for box in boxes)
        assert not any(a["y"] == b["y"] and a["right"] > b["x"] for k, a in enumerate(boxes) for b in boxes[k + 1 :])
        return len(boxes)

    page.wait_for_function("document.querySelector('.timeline svg').clientWidth < 380")
    assert first.evaluate("holder => holder.scrollWidth <= holder.clientWidth") and 0 < labels() < 37
    page.locator("#zoom").fill("4")
    assert labels() == 37
    first.evaluate("holder => holder.scrollLeft = 200")
    expect(second).to_have_js_property("scrollLeft", 200)
    assert second.locator("svg").bounding_box()["width"] == first.locator("svg").bounding_box()["width"]


def test_space_and_esc_work_wherever_the_focus_is_and_play_does_not_drag_the_view_back(page, root, gametime):
    gametime("report", root)
    open_first_item(page, root / "report", "good")
    page.locator("#zoom").fill("4")
    for control, label in (("#zoom", "Pause"), ("#theme", "Play"), ("#versus", "Pause")):
        page.locator(control).press("Space")
        expect(page.locator(".play")).to_have_text(label)
    assert page.locator("html").get_attribute("data-theme") is None
    far = page.locator(".timeline").evaluate("holder => (holder.scrollLeft = 1e6, holder.scrollLeft)")
    expect(page.locator(".clock")).not_to_contain_text(page.locator(".clock").text_content())
    assert page.locator(".timeline").evaluate("holder => holder.scrollLeft") == far
    page.locator("#next").press("ArrowRight")
    expect(page.locator("#position")).to_have_text("2 of 3")
    page.locator("#zoom").press("Escape")
    expect(page.locator("#items a").nth(1)).to_be_focused()


def test_audio_that_comes_late_does_not_play_under_the_next_item(page, root, gametime):
    gametime("report", root)
    with served(root) as url:
        held = []
        page.route("**/*.wav", lambda route: held.append(route))
        page.goto(f"{url}/report/index.html#model=good")
        with page.expect_request("**/*.wav"):
            page.locator("#items a").first.click()
        earlier = page.locator("audio").element_handle()
        page.keyboard.press("Space")
        page.keyboard.press("ArrowRight")
        expect(page.locator("#position")).to_have_text("2 of 3")
        earlier.evaluate(
            "sound => new MutationObserver(() => (sound.arrived = true)).observe(sound, {attributes: true})"
        )
        held[0].continue_()
        page.wait_for_function("sound => sound.arrived", arg=earlier)
        assert earlier.evaluate("sound => sound.paused") and sounding(page) == [False]


def test_a_count_of_faults_leads_to_its_items_and_a_long_wait_shows(page, tmp_path, gametime):
    for name, task, prompt in (
        ("a", "TimeFast", "Count to 3 in under 5 seconds."),
        ("b", "TimeSlow", "Count to 3, taking at least 2 seconds."),
        ("c", "Sequence-Number", "Count to 3."),
    ):
        write_alignment(tmp_path / f"m/alignments/{task}/{name}.jsonl", exchange(prompt, "1 |1| 2 |1| 3", 40))
    gametime("run", tmp_path)
    page.goto((tmp_path / "report/index.html").as_uri())
    expect(page.locator(".plots title").first).to_have_text("a: 40.4 s, for 5 s")
    page.locator("#diagnosis summary").get_by_text("2 late").click()
    expect(page.locator("#items .fault")).to_have_text(["late", "late"])
    page.select_option("#fault", "")
    page.fill("#search", "late reply")
    expect(page.locator("#items .score")).to_have_text(["5"])


def test_a_list_shows_its_hits_keeps_its_place_and_leaves_out_what_was_not_recorded(page, tmp_path, gametime):
    write_model(tmp_path / "whole", "chatty", [SILENCE, "1-a-Sequence-Number-TimeFast"], per_task=40)
    write_model(tmp_path / "part", "wrong", [SILENCE], per_task=30)
    gametime("run", tmp_path)
    page.goto((tmp_path / "report/index.html").as_uri())
    expect(page.locator(".heat tr", has_text="part")).to_contain_text("n = 30")
    expect(page.locator(".notes").first).to_contain_text("part has no Overall: it has no score in Time-Fast")
    page.locator(".heat tr", has_text="part").locator("a[href*=Silence]").click()
    expect(page.locator("#items li")).to_have_count(30)
    page.locator("#items a").nth(25).scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    page.locator("#items a").nth(25).click()
    expect(page.locator("#item")).to_be_visible()
    page.go_back()
    expect(page.locator("html")).to_have_js_property("scrollTop", place)
    assert place > 0
    page.fill("#search", "steel rails.")
    expect(page.locator("#items li").first.locator("mark")).to_have_text(["steel", "rails."])


def test_a_point_opens_its_item_and_checkpoints_get_curves(page, tmp_path, gametime):
    for step, agent in ((200, "hurried"), (1000, "oracle")):
        write_model(tmp_path / f"step-{step}", agent, [SILENCE], per_task=6)
    write_model(tmp_path / "other", tasks=["1-a-Sequence-Number-TimeFast"])
    gametime("run", tmp_path, "--rules")
    assert "n = 6" in (tmp_path / "report/advanced-curves.svg").read_text()
    assert all(f"<!-- {tick} -->" in (tmp_path / "report/advanced-curves.svg").read_text() for tick in ("200", "1k"))
    assert "no scores" not in (tmp_path / "report/advanced-curves.svg").read_text()
    assert "rule scores" in (tmp_path / "report/advanced.svg").read_text()
    page.goto((tmp_path / "report/index.html").as_uri())
    expect(page.locator("#diagnosis .plots figcaption")).to_contain_text(["slope 0.00", "slope 1.00"])
    page.locator("#diagnosis summary b", has_text="step-200").click()
    point = page.locator("#diagnosis .plots circle.failed").last
    name = point.locator("title").text_content().partition(":")[0]
    point.click()
    expect(page.locator("#item h1")).to_have_text(name)
    expect(page.locator("article .fault")).to_have_text("early")


def test_llm_scores_warnings_own_text_and_two_files_of_audio(page, tmp_path, gametime):
    words = replace(exchange("Count from 1 to 3 with 2 seconds between them.", "1 |0.3| 2 |0.3| 3"), warnings=[SCRIPT])
    write_alignment(tmp_path / "m/alignments/TempoInterval/a.jsonl", words)
    for side in ("user", "agent"):
        sidecar = Sidecar(recording={"text": SCRIPT})
        write_audio(
            tmp_path / f"m/audios/TempoInterval/a_{side}.wav", [tones(getattr(words, side), 220)], 24000, sidecar
        )
    with serving(lambda _body: completion(verdict(5, "flawless"))) as server:
        # Playwright keeps an event loop running in this process, and the LLM's client needs its own.
        subprocess.run([sys.executable, "-m", "gametime", "run", tmp_path, "--url", server.url], check=True)
    page.goto((tmp_path / "report/index.html").as_uri())
    page.locator("#disagreements a").click()
    for part, text in (
        (".verdict", "flawless"),
        (".fault", "too fast"),
        (".warnings", SCRIPT),
        (".own-text p", SCRIPT),
    ):
        expect(page.locator(f"article {part}")).to_have_text(text)
    band, word = page.locator(".asked rect").first, page.locator(".agent .word").first
    assert float(band.get_attribute("x")) == pytest.approx(float(word.get_attribute("x")), abs=1.5)
    page.click(".play")
    expect(page.locator(".play")).to_have_text("Pause")
    assert sounding(page) == [True, True]


def test_a_rewritten_report_keeps_nothing_of_the_earlier_one(root, gametime, tmp_path):
    gametime("judge", other := write_model(tmp_path / "other", tasks=SUB_TASKS[:1], audio=True))
    for source, out in ((root, "reused"), (other, "reused"), (other, "fresh")):
        gametime("report", source, "--portable", "--out", tmp_path / out)
    assert files_of(tmp_path / "reused").keys() == files_of(tmp_path / "fresh").keys()


def test_a_page_of_the_users_is_never_replaced(root, gametime):
    (root / "index.html").write_text("mine")
    assert (gametime("report", root, "--out", root).code, (root / "index.html").read_text()) == (2, "mine")


def report_of(tmp_path, gametime, alignment, task="Other", *flags):
    write_alignment(tmp_path / f"m/alignments/{task}/a.jsonl", alignment)
    assert gametime("run", tmp_path / "m", "--rules", *flags).code == 0
    return tmp_path / "m/report"


def test_an_item_shows_its_events(page, tmp_path, gametime):
    said = Labelled("", "What is a tide? |@5| Never mind that.", 0, "|@2.5| " + "Water rises " * 5, "", "", None)
    open_first_item(page, report_of(tmp_path, gametime, said.alignment()), "m")
    expect(page.locator(".events text")).to_have_text(
        [re.compile(r"response 0\.\d\d s"), re.compile(r"stop 1\.\d\d s")]
    )


def test_the_cue_that_counts_is_the_one_marked(page, tmp_path, gametime):
    counting = " ".join(f"|@{3 + k}| {k + 1}" for k in range(6))
    said = Labelled("", "Count from 1 to 12. |@4.5| Nice weather. |@8.2| Stop.", 0, counting, "", "", None).alignment()
    open_first_item(page, report_of(tmp_path, gametime, said, "Sequence-Number-ReactStop"), "m")
    line, stop = page.locator(".asked line").first, page.locator(".user .word").last
    end = float(stop.get_attribute("x")) + float(stop.get_attribute("width"))
    assert float(line.get_attribute("x1")) == pytest.approx(end, abs=1.5)


def test_the_last_word_of_a_long_reply_has_its_label(page, tmp_path, gametime):
    said = exchange("Describe your day.", "wonderful afternoon " * 150 + "incomprehensibilities")
    open_first_item(page, report_of(tmp_path, gametime, said), "m")
    expect(page.locator(".timeline .agent text").last).to_have_text("incomprehensibilities")


def test_the_quoted_prompt_is_the_true_one_where_that_is_known(page, tmp_path, gametime):
    (prompts := tmp_path / "p.jsonl").write_text('{"id": "a", "text": "Please count from one to three."}')
    said = exchange("These count from one to three.", "1 2 3")
    open_first_item(page, report_of(tmp_path, gametime, said, "Other", "--prompts", prompts), "m")
    expect(page.locator("#prompt")).to_contain_text("Please count")


def test_a_breakdown_shows_n_whole_labels_and_all_families_together(page, tmp_path, gametime):
    lines = [{"id": f"p{k}", "text": ["Count to two.", "Say go."][k % 2], "speaker": f"speaker_0{k}"} for k in range(6)]
    (prompts := tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)))
    for line in lines:
        write_alignment(tmp_path / f"m/alignments/{line['id']}.jsonl", exchange(line["text"], "one two"))
    gametime("run", tmp_path / "m", "--prompts", prompts)
    page.goto((tmp_path / "m/report/index.html").as_uri())
    plot = page.locator("#breakdowns figure", has_text="All families")
    expect(plot.locator(".value")).to_have_text([line["speaker"] for line in lines])
    expect(plot.locator(".count")).to_have_text(["n = 1"] * 6)
    assert plot.locator(".value").first.bounding_box()["x"] >= plot.locator("svg").bounding_box()["x"]


def test_esc_clears_a_search_and_space_plays_the_take_that_has_the_focus(page, root, gametime):
    gametime("report", root)
    open_first_item(page, root / "report", "good")
    page.select_option("#versus", HOSTILE)
    page.locator(".play").last.focus()
    page.keyboard.press("Space")
    expect(page.locator(".play")).to_have_text(["Play", "Pause"])
    page.keyboard.press("Escape")
    page.fill("#search", "no such words")
    page.keyboard.press("Escape")
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("#items li")).to_have_count(3)


def test_back_and_reload_keep_the_overviews_place(page, root, gametime):
    gametime("report", root)
    page.set_viewport_size({"width": 900, "height": 400})
    page.goto((root / "report/index.html").as_uri())
    link = page.locator("#diagnosis td a").last
    link.scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    place = page.evaluate("scrollY")
    link.click()
    expect(page.locator("#list")).to_be_visible()
    for step in (page.go_back, page.reload):
        step()
        page.wait_for_function(f"() => Math.abs(scrollY - {place}) < 2")
    assert place > 300


def test_a_cell_that_failed_to_load_is_tried_again(browser, root, gametime):
    gametime("report", root)
    with served(root) as url, browser.new_page() as page:
        page.route("**/cell-*.js", lambda route: route.abort(), times=1)
        page.goto(f"{url}/report/")
        for view in ("#lost", "#list"):
            page.locator(".heat a[href]").first.click()
            expect(page.locator(view)).to_be_visible()
            page.click(".brand")


def test_score_files_alone_give_tables_a_comparison_and_a_report(page, tmp_path, gametime):
    for model, reply in (("a", "1 2 3"), ("b", "1 2")):
        write_alignment(tmp_path / model / "alignments/Sequence-Number/p.jsonl", exchange("Count to three.", reply))
    gametime("judge", tmp_path, "--rules")
    for model in "ab":
        shutil.rmtree(tmp_path / model / "alignments")
    assert load_scores(tmp_path)[["model", "score"]].values.tolist() == [["a", 5], ["b", 2]]
    assert "response" in gametime("scores", tmp_path, "--timing").out
    assert gametime("compare", tmp_path / "a", tmp_path / "b").code == gametime("report", tmp_path).code == 0
    open_first_item(page, tmp_path / "report", "b")
    expect(page.locator("#prompt")).to_contain_text("Count to three.")
