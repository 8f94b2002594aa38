import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from crashes import GAMETIME
from scripted import EXAMPLES, REPOSITORY, files_of, write_model
from slurm_cluster import cluster, slurm, wait_until
from stand_in_judge import completion, serving, verdict

from gametime import served_judge
from gametime.slurm import Needs, Resources, node_address
from gametime_common.system.cache import cache_folder

pytestmark = pytest.mark.slow
SERVER = f"""
cd {REPOSITORY}/eval/llm_judge/tests
exec {sys.executable} -c "
import os, time, stand_in_judge
with stand_in_judge.serving(port=int(os.environ['PORT'])):
    time.sleep(300)
"
"""


@pytest.fixture(scope="module", autouse=True)
def real_slurm():
    if not shutil.which("slurmctld") or os.geteuid() != 0:
        pytest.skip("needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    with pytest.MonkeyPatch.context() as patch, cluster(patch):
        patch.setenv("HOST", "127.0.0.1")
        yield


def wait_for_an_empty_queue():
    wait_until(lambda: not slurm("squeue", "--noheader"), "the jobs to end")


def test_a_sharded_run_gives_the_same_files_as_a_single_one(tmp_path, gametime, monkeypatch):
    models = cache_folder() / "models"
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    for name, flags in (("single", []), ("sharded", ["--slurm", "--jobs", 2, "--gpus", 0, "--partition", "test"])):
        shutil.copytree(EXAMPLES / "good/basic_instructions/audios", tmp_path / name / "m/basic_instructions/audios")
        monkeypatch.setenv("GAMETIME_CACHE", str(cache := tmp_path / f"{name}-cache"))
        cache.mkdir()
        (cache / "models").symlink_to(models)
        result = gametime("run", tmp_path / name, "--model", "tiny", "--rules", *flags)
        assert result.code == 0, result.err
    assert files_of(tmp_path / "sharded") == files_of(tmp_path / "single")


def test_a_failed_job_is_reported_with_its_log(tmp_path, gametime):
    write_model(tmp_path)
    next(tmp_path.rglob("*.jsonl")).write_text("{")
    result = gametime("judge", tmp_path, "--rules", "--slurm", "--jobs", 2)
    assert (result.code, len(list(tmp_path.rglob("scores-rules/*/*/*.json")))) == (1, 44)
    assert "Its log" in result.err and "not valid JSON" in result.err
    assert "Slurm refused" in gametime("judge", tmp_path, "--rules", "--slurm", "--partition", "nope").err


def test_a_pre_empted_job_goes_on(tmp_path, gametime):
    write_model(tmp_path)
    asked, pre_empted = threading.Event(), threading.Event()

    def pre_empt():
        assert asked.wait(120)
        slurm("srun", "--partition=urgent", "--cpus-per-task=2", "true")
        pre_empted.set()

    def reply(_body):
        if len(judge.requests) > 10:
            asked.set()
            pre_empted.wait(120)
        return completion(verdict())

    with serving(reply) as judge, ThreadPoolExecutor() as pool:
        pool.submit(pre_empt)
        result = gametime(
            "judge", tmp_path, "--url", judge.url, "--slurm", "--jobs", 1, "--overwrite", "--concurrency", 1
        )
    assert (result.code, "ended as PREEMPTED" in result.err) == (0, True), result.err
    assert len(judge.requests) == 45 + 1
    assert len(list(tmp_path.rglob("scores/*/*/*.json"))) == 45


def test_a_job_that_reaches_its_time_limit_is_sent_again(tmp_path, gametime):
    write_model(tmp_path)
    asked, timed_out, described = threading.Event(), threading.Event(), []

    def run_out_of_time():
        assert asked.wait(120)
        job = slurm("squeue", "--noheader", "--format=%i")
        described.append(slurm("scontrol", "show", "job", job))
        slurm("scontrol", "update", f"JobId={job}", "EndTime=now+1")
        wait_until(lambda: "TIMEOUT" in slurm("squeue", "--states=all", "--format=%T", f"--jobs={job}"), "the limit")
        timed_out.set()

    def reply(_body):
        asked.set()
        timed_out.wait(120)
        return completion(verdict())

    with serving(reply) as judge, ThreadPoolExecutor() as pool:
        pool.submit(run_out_of_time)
        flags = "--slurm", "--jobs", 1, "--time", 5, "--sbatch", "gres=gpu:1"
        result = gametime("judge", tmp_path, "--url", judge.url, *flags)
    assert (result.code, "ended as TIMEOUT" in result.err) == (0, True), result.err
    assert len(list(tmp_path.rglob("scores/*/*/*.json"))) == 45
    assert ("MinMemoryNode=2000M" in described[0], "gres" in described[0].lower()) == (True, False)


def test_a_job_asks_for_what_it_needs_as_far_as_a_node_has_it_and_as_the_user_says():
    def options(**extra):
        return Resources(None, 1, 5, Needs(4, 12_000), extra).sbatch_options()

    assert options() == {"signal": "CONT@1", "cpus_per_task": "2", "mem": "7200M", "gres": "gpu:1"}
    assert set(options(**{"mem-per-cpu": "1G", "gpus": "a100:1"})) == {"signal", "cpus_per_task", "mem_per_cpu", "gpus"}
    assert node_address() == "127.0.0.1"


def test_an_aligning_job_whose_gpu_is_not_there_fails(tmp_path, gametime):
    shutil.copy(next(EXAMPLES.rglob("*.flac")), tmp_path)
    result = gametime("align", tmp_path, "--slurm", "--jobs", 1)
    assert (result.code, "A GPU was asked for" in result.err, (tmp_path / "alignments").exists()) == (2, True, False)
    assert "wckey" not in next(tmp_path.glob(".slurm-*/*.sh")).read_text()


def test_the_judges_server_is_started_on_a_gpu_and_cancelled(tmp_path, gametime, monkeypatch):
    monkeypatch.setenv("GAMETIME_API_KEY", "set-so-that-it-is-restored")
    (script := tmp_path / "serve.sh").write_text(f'test -n "$SLURM_JOB_GPUS" || exit 1{SERVER}')
    result = gametime("judge", write_model(tmp_path / "m"), "--slurm", "--jobs", 1, "--serve", script)
    assert (result.code, len(list(tmp_path.rglob("scores/*/*/*.json")))) == (0, 45), result.err
    wait_for_an_empty_queue()
    script.write_text("echo the model did not fit; exit 1")
    result = gametime("judge", tmp_path / "m", "--slurm", "--serve", script)
    assert (result.code, "the model did not fit" in result.err) == (2, True)


def test_stopping_the_run_cancels_its_jobs(tmp_path):
    (script := tmp_path / "serve.sh").write_text("sleep 300")
    run = subprocess.Popen([*GAMETIME, "judge", write_model(tmp_path / "m"), "--slurm", "--serve", script])
    wait_until(lambda: slurm("squeue", "--noheader", "--format=%T") == "RUNNING", "the server's job")
    run.terminate()
    assert run.wait() == 128 + signal.SIGTERM
    wait_for_an_empty_queue()


def test_a_server_whose_run_was_killed_ends_by_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("GAMETIME_API_KEY", "key")
    (script := tmp_path / "serve.sh").write_text("sleep 300")
    assert served_judge.keep_serving(script, tmp_path, orphaned_after_s=0.1) == -signal.SIGTERM
