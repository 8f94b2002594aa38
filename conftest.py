import os
from dataclasses import dataclass
from importlib.util import find_spec

import pytest

from gametime.cli import main
from gametime_common.errors import can_align_here

_NEED_SPHN = (
    "test_live_recording.py",
    "test_real_moshi.py",
    "test_real_vllm_omni.py",
    "test_live_servers.py",
    "test_any_model.py",
    "test_freeze_omni.py",
)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test may skip on a user's machine for want of a heavy service. In CI that is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in (
        "GAMETIME_API_KEY",
        "OPENAI_API_KEY",
        "GEMINI_API_KEY",
        "GOOGLE_API_KEY",
        "HF_TOKEN",
        "OPENAI_BASE_URL",
        "GAMETIME_ROOT",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def no_room_for_the_default_model(monkeypatch):
    """It is 6 GB. A test that wants a judge of meaning brings its own."""
    monkeypatch.setattr("gametime_judge.llm.local.free_bytes", lambda: 0)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Nothing is remembered from earlier runs but the converted models."""
    from gametime_common.system.cache import cache_folder

    cache, models = tmp_path_factory.mktemp("cache"), cache_folder() / "models"
    models.mkdir(parents=True, exist_ok=True)
    (cache / "models").symlink_to(models)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAMETIME_CACHE", str(cache))
        yield


def pytest_ignore_collect(collection_path):
    """Some machines have no build of the aligner's packages, or of sphn."""
    if collection_path.name in _NEED_SPHN:
        return (not find_spec("sphn") and not os.environ.get("CI")) or None
    return (collection_path.name == "alignment" and not can_align_here()) or None


@pytest.fixture(autouse=True)
def own_proxy_settings(monkeypatch):
    """The product adds hosts to no_proxy, and that must not outlast a test."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, os.environ.get(name, ""))


@dataclass
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture
def gametime(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        capsys.readouterr()
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return Finished(code, *capsys.readouterr())

    return run
