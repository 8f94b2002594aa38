"""Time and memory of each command at the release's size and at ten times that: python growth.py [ITEMS_PER_MODEL...]"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path += [str(Path(__file__).parents[2] / name / "tests") for name in ("common", "llm_judge")]
from scripted import SUB_TASKS, dialogue
from stand_in_judge import completion, serving, verdict

from gametime_common.files.alignments import write_alignment

AGENTS = ("oracle", "chatty", "late", "hurried", "off-beat", "wrong")
DELAY_S, CONCURRENCY = 0.5, 32


def write_models(root, per_model):
    """Distinct dialogues up to the release's size, and copies of them beyond it."""
    for agent in AGENTS:
        made = []
        for index, task in zip(range(per_model), itertools.cycle(SUB_TASKS)):
            if index < 1475:
                one = dialogue(task, agent, index)
                made.append(root / agent / one.brief.category_folder / "alignments" / f"{one.brief.stem}.jsonl")
                write_alignment(made[-1], one.alignment())
            else:
                shutil.copy(source := made[index % 1475], source.with_stem(f"{source.stem}0{index:05}"))


def timed(*arguments):
    started = time.perf_counter()
    command = [sys.executable, "-m", "gametime", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    print(f"  {arguments[0]:8} {time.perf_counter() - started:6.1f} s  {usage.ru_maxrss / 1024:5.0f} MB", flush=True)


def time_to_open(page_path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        started = time.perf_counter()
        page.goto(page_path.as_uri())
        opened = time.perf_counter()
        page.locator(".heat a[href*=Time-Fast]").first.click()
        page.locator("#items li").first.wait_for()
        print(f"  the page opens in {opened - started:.2f} s, its largest cell in {time.perf_counter() - opened:.2f} s")


def busy_share(model):
    """The share of the client's slots that hold a request, from the first request to the last."""
    spans = []

    def reply(_body):
        started = time.perf_counter()
        time.sleep(DELAY_S)
        spans.append((started, time.perf_counter()))
        return completion(verdict())

    with serving(reply) as judge:
        timed("judge", model, "--url", judge.url, "--concurrency", CONCURRENCY, "--limit", 33)
    first, last = min(spans)[0], max(spans)[0]
    share = sum(min(end, last) - start for start, end in spans) / (CONCURRENCY * (last - first))
    print(f"  with {DELAY_S} s for each of {len(spans)} replies, {share:.1%} of {CONCURRENCY} slots were busy")


if __name__ == "__main__":
    for per_model in map(int, sys.argv[1:] or (1475, 14750)):
        with tempfile.TemporaryDirectory() as name:
            write_models(root := Path(name), per_model)
            print(f"{len(AGENTS) * per_model} items")
            timed("judge", root, "--rules")
            timed("scores", root)
            timed("compare", root / "oracle", root / "late")
            timed("report", root)
            if shutil.which("chromium"):
                time_to_open(root / "report/index.html")
            if per_model == 1475:
                busy_share(root / "oracle")
