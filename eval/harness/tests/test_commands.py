"""The commands and the Python API as the README has them."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
from scripted import EXAMPLES, REPOSITORY, files_of, write_model
from stand_in_judge import serving

import gametime as api
from gametime.cli import build_parser
from gametime.commands import COMMANDS

JUDGE = REPOSITORY / "eval/llm_judge"


def test_help_imports_nothing_heavy():
    check = "import sys, gametime.cli; print({'numpy', 'pandas', 'openai', 'torch', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


def test_every_command_in_the_docs_parses():
    pages = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")]
    lines = [
        line
        for page in pages
        for line in re.findall(
            r"^(?:uv run (?:--extra \w+ )?)?gametime (.*)$", page.read_text().replace("\\\n", ""), re.M
        )
    ]
    assert len(lines) > 20
    for line in lines:
        assert build_parser().parse_args(shlex.split(line, comments=True)).command in COMMANDS.values()


@pytest.mark.slow
def test_the_docs_python_examples_run(monkeypatch, tmp_path, gametime):
    def blocks(page):
        return re.findall(r"```python\n(.*?)```", (REPOSITORY / f"docs/{page}.md").read_text(), re.S)

    names = {}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    gametime("suite", "data/text", "--split", "train", "--per-task", 1, "--text-only")
    for block in (*blocks("python"), blocks("training")[0]):
        exec(block, names)
    assert names["value"] == pytest.approx(1) and len(names["alignment"].agent) > 3
    assert all(getattr(api, name) for name in api.__all__)


def test_every_link_in_the_docs_leads_to_a_page_and_a_heading():
    for page in (REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (
                    page.name,
                    anchor,
                )


def test_the_docs_show_the_example_agent_whole():
    assert (EXAMPLES / "parrot.py").read_text() in (REPOSITORY / "docs/recording.md").read_text()


def test_the_examples_scores_are_what_the_rules_give_today(tmp_path, gametime):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    for folder in list(tmp_path.rglob("scores-rules")):
        shutil.rmtree(folder)
    assert gametime("judge", tmp_path, "--rules").code == 0
    assert files_of(tmp_path) == files_of(EXAMPLES)


def test_a_missing_extra_gives_the_install_command(tmp_path, gametime, monkeypatch):
    monkeypatch.setitem(sys.modules, "whisperx", None)
    result = gametime("demo", "--out", tmp_path)
    assert (result.code, "--extra align" in result.err) == (2, True)


def test_run_finds_a_dead_judge_before_it_aligns(tmp_path, gametime):
    with serving() as judge:
        write_model(tmp_path, tasks=["1-a-Sequence-Number"], audio=True)
    result = gametime("run", tmp_path, "--url", judge.url)
    assert (result.code, "align:" in result.err) == (2, False)


@pytest.mark.slow
@pytest.mark.skipif(not (JUDGE / ".venv").exists(), reason="needs `uv sync` in eval/llm_judge")
def test_the_judges_scripts_work_as_typed(tmp_path):
    write_model(tmp_path, tasks=["1-a-Sequence-Number"])
    with serving() as judge:
        subprocess.run(["bash", "run_eval.sh", tmp_path], cwd=JUDGE, env=os.environ | {"URL": judge.url}, check=True)
    # -S hides the installed packages, as from a Python that `uv sync` did not activate.
    table = subprocess.check_output([sys.executable, "-S", "print_scores.py", tmp_path], cwd=JUDGE, text=True)
    assert re.search(rf"{tmp_path.name} +4\.00", table)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_the_demo_runs_from_the_wheel_outside_the_clone(tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--out-dir", tmp_path], cwd=REPOSITORY, check=True)
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable], cwd=tmp_path, check=True)
    wheel = f"{next(tmp_path.glob('*.whl'))}[align]"
    dated = re.search(r'exclude-newer = "(.*)"', (REPOSITORY / "pyproject.toml").read_text())[1]
    install = ["uv", "pip", "install", "--quiet", "--python", ".venv", wheel]
    subprocess.run(install, cwd=tmp_path, env={"UV_EXCLUDE_NEWER": dated} | os.environ, check=True)
    out = subprocess.check_output([tmp_path / ".venv/bin/gametime", "demo"], cwd=tmp_path, text=True)
    overall = [
        (line.split()[0], float(line.split()[-1])) for line in out.splitlines() if re.match("(good|poor) ", line)
    ]
    assert [(model, mean > 4, mean < 2.5) for model, mean in overall] == [
        ("good", True, False),
        ("poor", False, True),
    ] * 3
    assert (tmp_path / "data/demo/report/index.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize("script", sorted(REPOSITORY.glob("eval/*/benchmarks/*.py")), ids=lambda path: path.stem)
def test_every_benchmark_finds_what_it_imports(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    assert runpy.run_path(str(script))["__doc__"]
