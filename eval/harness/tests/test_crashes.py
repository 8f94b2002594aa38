import shutil
import signal
import subprocess

import pytest
from crashes import GAMETIME, prompts_and_agent, stop_while_working, survives_kills
from scripted import EXAMPLES, files_of, write_model
from stand_in_judge import serving


@pytest.mark.slow
def test_a_killed_judge_ends_with_the_same_files(tmp_path):
    write_model(tmp_path / "m", per_task=30)  # Enough for two processes.
    landed, same = survives_kills([*GAMETIME, "judge", "--rules", "."], tmp_path / "m", 3, 0.02)
    assert landed and same


@pytest.mark.slow
def test_a_killed_recorder_ends_with_the_same_files(tmp_path):
    landed, same = survives_kills(prompts_and_agent(tmp_path / "m", 30), tmp_path / "m", 3, 0.05)
    assert landed and same


@pytest.mark.slow
def test_a_killed_aligner_ends_with_the_same_files(tmp_path):
    shutil.copytree(EXAMPLES / "good", tmp_path / "m", ignore=shutil.ignore_patterns("*.json*", "reactive*"))
    assert survives_kills([*GAMETIME, "align", ".", "--model", "tiny"], tmp_path / "m", 1, 0.02) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("stage", ["rules", "llm", "record"])
def test_a_request_to_stop_says_how_to_go_on(tmp_path, how, stage):
    with serving() as judge:
        if stage == "record":
            command = prompts_and_agent(tmp_path, 60)
        else:
            flags = ["--url", judge.url] if stage == "llm" else ["--rules"]
            command = [*GAMETIME, "judge", write_model(tmp_path, per_task=30), *flags]
        code, error = stop_while_working(command, tmp_path, 0, how)
    assert (code, "Traceback" in error, "same command again" in error) == (128 + how, False, True), error
    assert list(tmp_path.rglob("*.part")) == []


def test_a_run_whose_pipe_is_closed_does_not_claim_to_be_done(tmp_path):
    process = subprocess.Popen([*GAMETIME, "judge", "--rules", write_model(tmp_path)], stderr=subprocess.PIPE)
    process.stderr.close()
    assert process.wait() == 141


@pytest.mark.slow
def test_two_runs_on_one_folder_corrupt_nothing(tmp_path, gametime):
    gametime("judge", "--rules", write_model(tmp_path / "one", per_task=10))
    command = [*GAMETIME, "judge", "--rules", write_model(tmp_path / "two", per_task=10)]
    runs = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert files_of(tmp_path / "two") == files_of(tmp_path / "one")
