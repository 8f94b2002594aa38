"""The report in real Chromium, opened from disk."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from scripted import SUB_TASKS, exchange, files_of, write_model

from gametime_common.alignment_files import write_alignment

HOSTILE = "=cmd|x_1 & <b>$\\x$ #?%"
SCRIPT = "</script><img/src=x/onerror=alert(1)>"
SILENCE = "2-a-Repeat-Word-TimeSilence"


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--mute-audio"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def page(browser):
    """Every test also shows that there was no error, no dialog and no request but for files."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
    yield page
    page.close()
    assert problems == []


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
    expect(page.locator(".asked text")).to_have_text("stay silent for 5 s")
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


def test_a_rewritten_report_keeps_nothing_of_the_earlier_one(root, gametime, tmp_path):
    gametime("judge", other := write_model(tmp_path / "other", tasks=SUB_TASKS[:1], audio=True))
    for source, out in ((root, "reused"), (other, "reused"), (other, "fresh")):
        gametime("report", source, "--portable", "--out", tmp_path / out)
    assert files_of(tmp_path / "reused").keys() == files_of(tmp_path / "fresh").keys()


def test_a_page_of_the_users_is_never_replaced(root, gametime):
    (root / "index.html").write_text("mine")
    assert (gametime("report", root, "--out", root).code, (root / "index.html").read_text()) == (2, "mine")
