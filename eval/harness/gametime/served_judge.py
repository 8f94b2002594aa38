"""The LLM judge's server as a Slurm job that lasts as long as the run that needs it."""

import os
import re
import secrets
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from gametime import slurm
from gametime_common.console import run_command, say
from gametime_common.errors import SetupError
from gametime_common.system.network import bypass_proxy
from gametime_common.system.writes import write_whole

# If the run is killed and cannot cancel the job, the job sees its heartbeat stop. NFS shows a change within 60 s.
ORPHANED_AFTER_S = 180.0


@contextmanager
def served_judge(script: Path, logs: Path, resources: slurm.Resources) -> Iterator[str]:
    """The URL of a ready server."""
    # The node is on the cluster's network, so it gets a key. Jobs inherit it; it is in no file of ours.
    os.environ.setdefault("GAMETIME_API_KEY", secrets.token_urlsafe())
    finished = threading.Event()

    def beat() -> None:
        while not finished.wait(slurm.POLL_S):
            with suppress(OSError):
                (logs / "heartbeat").write_text(str(time.time()))

    threading.Thread(target=beat, daemon=True).start()
    try:
        with slurm.queue(logs, "serve", resources) as queue:
            job = queue.submit(_serve, [(script.absolute(), logs, ORPHANED_AFTER_S)])[0]
            say(f"Starting the judge as Slurm job {job.job_id}; its log is in {logs}.")
            while not (logs / "url").exists():
                time.sleep(slurm.POLL_S)
                if slurm.has_ended(slurm.states([job])[0]):
                    raise SetupError(f"The judge's job ended before it was ready. {slurm.log_of(job)}")
            url = (logs / "url").read_text()
            bypass_proxy(urlsplit(url).hostname or "")
            yield url
    finally:
        finished.set()


def _serve(task: tuple[Path, Path, float]) -> int:
    return run_command(lambda: keep_serving(*task))


def keep_serving(script: Path, logs: Path, orphaned_after_s: float) -> int:
    """The job's side: runs the script until it ends, or until the run's heartbeat has stopped for so long."""
    # Shells and compilers set HOST to names of their own, so only an address is taken from it.
    host = os.environ.get("HOST", "")
    host = host if re.fullmatch(r"[\d.]+|localhost", host) else "0.0.0.0"
    with socket.create_server((host, 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://{slurm.node_address() if host == '0.0.0.0' else host}:{port}/v1"
    server = subprocess.Popen(
        ["bash", str(script)], env=os.environ | {"HOST": host, "PORT": str(port)}, process_group=0
    )
    last_beat, heard_at = "", time.monotonic()
    try:
        while server.poll() is None and time.monotonic() - heard_at < orphaned_after_s:
            time.sleep(slurm.POLL_S)
            with suppress(OSError):
                if (beat := (logs / "heartbeat").read_text()) != last_beat:
                    last_beat, heard_at = beat, time.monotonic()
            if not (logs / "url").exists() and _is_ready(url):
                write_whole(logs / "url", url)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
    return server.wait()


def _is_ready(url: str) -> bool:
    import openai

    direct = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(
        base_url=url, api_key=os.environ["GAMETIME_API_KEY"], max_retries=0, timeout=5, http_client=direct
    ) as client:
        try:
            client.get("/models", cast_to=bytes)
        except openai.APIError:
            return False
    return True
