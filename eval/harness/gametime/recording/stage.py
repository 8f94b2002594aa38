"""The recording stage: which prompts need a take, retrying, and saving."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from gametime.recording.live import LiveRecorder
from gametime.recording.python_agents import PythonRecorder
from gametime.recording.settings import Settings
from gametime.recording.takes import Recorder, Take, TakeError, UnreachableError
from gametime_common.audio import write_audio
from gametime_common.console import Tally, say
from gametime_common.errors import InputError, SetupError, require_extra
from gametime_common.layout import AUDIOS, Item
from gametime_common.sidecars import Sidecar, read_sidecar
from gametime_common.writes import check_writable

ADAPTERS = {
    "moshi": ("moshi", "Moshi", "sphn"),
    "openai": ("openai_realtime", "OpenAIRealtime", "openai"),
    "gemini": ("gemini_live", "GeminiLive", "google.genai"),
    "unmute": ("unmute", "Unmute", "sphn"),
}
RETRY_WAITS_S = (1.0, 5.0)
MAX_FAILURES_IN_A_ROW = 10
# The rules' tightest tolerance is 0.3 s.
WORRYING_LAG_S = 0.1


@dataclass(frozen=True, slots=True)
class _Job:
    prompt: Path
    digest: str
    target: Path


def record_items(items: Sequence[Item], folder: Path, settings: Settings, overwrite: bool, sessions: int | None) -> int:
    tally, jobs = Tally("record"), []
    for item in items:
        inside = f"{item.section.category}_instructions" if item.section.category else ""
        try:
            prompt = item.sources[0]
            job = _Job(prompt, _digest(prompt), folder / inside / AUDIOS / f"{item.stem}.wav")
            if job.target.resolve() == prompt.resolve():
                raise SetupError(f"{job.target}: the recording would replace its prompt. Give another MODEL_DIR.")
            if overwrite or _is_pending(job, settings, tally):
                jobs.append(job)
        except InputError as error:
            tally.fail(error)
    if jobs:
        check_writable(jobs[0].target)
        recorder = make_recorder(settings)
        if recorder.sessions == 1 and (sessions or 1) > 1:
            raise SetupError(
                f"--agent {settings.agent} takes one session at a time. Start several, each with a --shard."
            )
        with tally.progress(len(jobs)):
            asyncio.run(_record_all(jobs, recorder, settings, sessions or recorder.sessions, tally))
    return tally.report()


def make_recorder(settings: Settings) -> Recorder:
    if ":" in settings.agent:
        return PythonRecorder(settings)
    if settings.agent not in ADAPTERS:
        raise SetupError(
            f"--agent {settings.agent}: expected {', '.join(ADAPTERS)}, file.py:factory or package.module:factory."
        )
    module, name, needed = ADAPTERS[settings.agent]
    require_extra("record", "websockets", needed)
    return LiveRecorder(getattr(import_module(f"gametime.recording.{module}"), name)(settings), settings)


def _digest(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the link or permissions.") from None


def _is_pending(job: _Job, settings: Settings, tally: Tally) -> bool:
    if not job.target.exists():
        return True
    made = read_sidecar(job.target).recording
    if made.get("prompt_sha256") not in (None, job.digest):
        return True
    if made.get("settings") == settings.saved():
        tally.finished_before += 1
    else:
        tally.kept.append(str(job.target))
    return False


async def _record_all(jobs: list[_Job], recorder: Recorder, settings: Settings, sessions: int, tally: Tally) -> None:
    waiting, failures = iter(jobs), 0

    async def worker() -> None:
        nonlocal failures
        for job in waiting:
            try:
                await _record_one(job, recorder, settings)
            except InputError as error:
                tally.fail(error)
            except TakeError as error:
                failures += 1
                if failures >= MAX_FAILURES_IN_A_ROW or (isinstance(error, UnreachableError) and not tally.done):
                    raise SetupError(
                        f"--agent {settings.agent} cannot be recorded: {error}. "
                        "Check the model or its server, --url and the key."
                    ) from None
                tally.fail(f"{job.prompt}: {error} ({recorder.attempts} attempts)")
            else:
                failures = 0
                tally.succeed()

    await asyncio.gather(*(worker() for _ in range(sessions)))


async def _record_one(job: _Job, recorder: Recorder, settings: Settings) -> None:
    known = read_sidecar(job.prompt).prompt
    for wait_s in RETRY_WAITS_S[: recorder.attempts - 1]:
        try:
            take = await recorder.take(job.prompt, known)
            break
        except TakeError:
            await asyncio.sleep(wait_s)
    else:
        take = await recorder.take(job.prompt, known)
    warnings = _warnings(take)
    recording: dict[str, object] = {"settings": settings.saved(), "server": take.server, "prompt_sha256": job.digest}
    recording |= {"sender_lag_s": take.sender_lag_s, "cut_off": take.tape.was_cut_off(take.end)}
    sidecar = Sidecar(prompt=known and known.delayed(settings.lead_in_s), recording=recording, warnings=warnings)
    await asyncio.to_thread(_save, job.target, take, sidecar)
    for warning in warnings:
        say(f"warning: {job.target}: {warning}")


def _warnings(take: Take) -> tuple[str, ...]:
    cut = "the agent was still speaking when the recording reached its limit; a longer --tail would hear it out"
    late = f"the prompt went out up to {take.sender_lag_s:.2f} s late; record with a lower --concurrency"
    return (cut,) * take.tape.was_cut_off(take.end) + (late,) * (take.sender_lag_s > WORRYING_LAG_S)


def _save(target: Path, take: Take, sidecar: Sidecar) -> None:
    write_audio(target, [take.tape.user[: take.end], take.tape.agent[: take.end]], take.tape.rate, sidecar)
