"""The recording stage: which prompts need a take, retrying, and saving."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from gametime.recording.earlier import EarlierTakes
from gametime.recording.live import LiveRecorder
from gametime.recording.python_agents import PythonRecorder, batch_size, converse, source_digest
from gametime.recording.settings import RecordOptions, Settings, without_secrets
from gametime.recording.takes import Agent, RateLimitError, Take, TakeError, UnreachableError
from gametime_common.asks import Ask, Prompt
from gametime_common.console import Tally, say
from gametime_common.errors import InputError, SetupError, require_extra
from gametime_common.files.audio import write_audio
from gametime_common.files.json import as_text, object_at
from gametime_common.files.layout import AUDIOS, Item, find_sections
from gametime_common.files.prompt_sets import PromptSet
from gametime_common.files.sidecars import Sidecar, read_sidecar
from gametime_common.made_from import audio_digest
from gametime_common.resuming import Output, pending, plan
from gametime_common.system.network import Patience
from gametime_common.system.writes import check_writable
from gametime_common.words import Word
from gametime_judge.families import limits_of

ADAPTERS = {
    "moshi": ("moshi", "Moshi", "sphn"),
    "openai": ("openai_realtime", "OpenAIRealtime", "openai"),
    "openai-live": ("openai_live", "OpenAILive", "openai"),
    "gemini": ("gemini_live", "GeminiLive", "google.genai"),
    "unmute": ("unmute", "Unmute", "sphn"),
    "freeze-omni": ("freeze_omni", "FreezeOmni", "socketio"),
    "vllm-omni": ("vllm_omni", "VllmOmni", "websockets"),
}
RETRY_WAITS_S = (1.0, 5.0)
MAX_FAILURES_IN_A_ROW = 10


@dataclass(frozen=True)
class _Job:
    prompt: Path
    digest: str
    target: Path
    known: Prompt | None
    asked_s: float
    words: tuple[Word, ...]


def record(options: RecordOptions, factory: Callable[..., Agent] | None = None) -> int:
    """`factory` is that of a Python agent, if the caller already has it."""
    settings, sessions, tally, every_job = options.settings, options.concurrency, Tally("record"), []
    items, lines = _prompts(options), PromptSet(options.prompts)
    for item in options.selection.pick(items):
        try:
            # An agent may change the working folder.
            every_job += _samples_of(_job(item, lines, options.model_dir.resolve(), settings), options.samples)
        except InputError as error:
            tally.fail(error)
    earlier, source = (
        EarlierTakes(options.model_dir.resolve(), options.selection.overwrite),
        source_digest(settings.agent),
    )
    every_job = [replace(job, target=earlier.take_of(job.target)) for job in every_job]
    settings, model = earlier.going_on(settings)
    earlier.check_agent(settings, source, {job.target for job in every_job})
    jobs = pending(plan(every_job, lambda job: _output_of(job, settings), options.selection.overwrite), tally)
    if jobs:
        check_writable(jobs[0].target)
        recorder = PythonRecorder(settings, factory) if factory else make_recorder(replace(settings, model=model))
        if (isinstance(recorder, PythonRecorder) or recorder.one_at_a_time) and (sessions or 1) > 1:
            raise SetupError(
                f"--agent {settings.agent} takes one session at a time. Start several, each with a --shard."
            )
        with tally.progress(len(jobs)):
            run = _Run(settings, tally, earlier, source)
            if isinstance(recorder, PythonRecorder):
                _record_in_turn(jobs, recorder, run)
            else:
                asyncio.run(_record_at_once(jobs, recorder, run, sessions or recorder.sessions))
    return tally.report()


def _prompts(options: RecordOptions) -> list[Item]:
    if not options.prompts.is_dir():
        raise SetupError(
            f"{options.prompts}: no such folder. Get prompts with `gametime download prompts` or `gametime suite DIR`."
        )
    sections = find_sections(options.prompts)
    items = [item for section in sections for item in section.items(AUDIOS)]
    if not items or len({section.model for section in sections}) > 1:
        raise SetupError(
            f"{options.prompts}: expected one set of spoken prompts, such as data/gametime or a suite's folder."
        )
    if options.model_dir.resolve().is_relative_to(options.prompts.resolve()):
        raise SetupError(f"{options.model_dir}: the recordings would land among the prompts. Give another MODEL_DIR.")
    return items


def _job(item: Item, lines: PromptSet, folder: Path, settings: Settings) -> _Job:
    inside = item.section.folder.name if item.section.category else ""
    prompt, target = item.sources[0], folder / inside / AUDIOS / f"{item.stem}.wav"
    if target.resolve() == prompt.resolve():
        raise SetupError(f"{target}: the recording would replace its prompt. Give another MODEL_DIR.")
    known, line = read_sidecar(prompt).prompt, lines.line_of(item)
    if line and line.cues and not known:
        raise InputError(
            f"{prompt}: its line has cues, which only our own audio can play. Use `gametime suite --from`."
        )
    words = tuple(line.words) if line and not known else ()
    ask = (lines.file and line and line.ask) or (known and known.ask) or None
    return _Job(prompt, audio_digest([prompt]), target, known, _asked_s(item, ask, settings), words)


def _samples_of(job: _Job, count: int | None) -> list[_Job]:
    stems = [f"{job.target.stem}_sample_{k}" for k in range(count)] if count else [job.target.stem]
    return [replace(job, target=job.target.with_name(f"{stem}.wav")) for stem in stems]


def make_recorder(settings: Settings) -> PythonRecorder | LiveRecorder:
    if ":" in settings.agent:
        return PythonRecorder(settings)
    if settings.agent not in ADAPTERS:
        raise SetupError(
            f"--agent {settings.agent}: expected {', '.join(ADAPTERS)}, file.py:factory or package.module:factory."
        )
    settings.refuse(*(() if settings.agent == "gemini" else ("agent_args",)))
    module, name, needed = ADAPTERS[settings.agent]
    require_extra("record", "websockets", needed)
    return LiveRecorder(getattr(import_module(f"gametime.recording.{module}"), name)(settings), settings)


def _asked_s(item: Item, ask: Ask | None, settings: Settings) -> float:
    """The official prompts do not come with their times: by default, allow for thirty seconds where one may be long."""
    if ask:
        limits = (limit for step in ask.every_step for limit in limits_of(step) if limit.is_asked)
        return max((limit.value or 0 for limit in limits if limit.is_in_seconds), default=0)
    may_be_long = item.task.family in ("Time-Slow", "Time-Silence", "Time-Exact")
    return min(2.5 * settings.patience_s, settings.tail_s / 2) if may_be_long else 0


def _output_of(job: _Job, settings: Settings) -> Output | None:
    if not job.target.exists():
        return None
    made = read_sidecar(job.target).recording
    stale = made.get("prompt_sha256") not in (None, job.digest)
    alike = without_secrets(object_at(made, "settings")) == settings.saved()
    return Output(job.target, stale, alike, precious=True)


@dataclass
class _Run:
    settings: Settings
    tally: Tally
    earlier: EarlierTakes
    source_digest: str | None
    failures: int = 0

    @contextmanager
    def counting(self, job: _Job) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.tally.fail(error)
        except TakeError as error:
            self.failures += 1
            if self.failures >= MAX_FAILURES_IN_A_ROW or (isinstance(error, UnreachableError) and not self.tally.done):
                raise SetupError(
                    f"--agent {self.settings.agent} cannot be recorded: {error}. "
                    f"Check the model or its server, --url and the key.{self.earlier.about_its_model}"
                ) from None
            self.tally.fail(f"{job.prompt}: {error} (tried again, to no avail)")
        else:
            self.failures = 0
            self.tally.succeed()


def _record_in_turn(jobs: list[_Job], recorder: PythonRecorder, run: _Run) -> None:
    while jobs:
        agent = recorder.new_agent()
        batch, jobs = jobs[: batch_size(agent)], jobs[batch_size(agent) :]
        outcomes = _attempt(batch, agent, recorder)
        del agent  # A GPU may not hold two.
        for job, outcome in outcomes:
            with run.counting(job):
                # Alone, so that one dialogue does not fail the others of its batch twice.
                if isinstance(outcome, TakeError):
                    ((_, outcome),) = _attempt([job], recorder.new_agent(), recorder)
                if isinstance(outcome, Exception):
                    raise outcome
                _save(job, outcome, run)


def _attempt(jobs: list[_Job], agent: Agent, recorder: PythonRecorder) -> list[tuple[_Job, Take | Exception]]:
    outcomes: list[tuple[_Job, Take | Exception]] = []
    readable, tapes = [], []
    for job in jobs:
        try:
            tapes.append(recorder.tape_for(agent, job.prompt, job.asked_s))
        except InputError as error:
            outcomes.append((job, error))
        else:
            readable.append(job)
    try:
        return [*outcomes, *zip(readable, converse(agent, tapes), strict=True)]
    except TakeError as error:
        # Without its traceback, which would keep the agent alive.
        return [*outcomes, *((job, TakeError(str(error))) for job in readable)]


async def _record_at_once(jobs: list[_Job], recorder: LiveRecorder, run: _Run, sessions: int) -> None:
    waiting = iter(jobs)

    async def take(job: _Job) -> Take:
        waits_s, patience = list(RETRY_WAITS_S), Patience()
        while True:
            try:
                return await recorder.take(job.prompt, job.asked_s)
            except RateLimitError as error:
                if (wait_s := patience.next_wait_s(run.tally.done, error.retry_after)) is None:
                    raise
                await asyncio.sleep(wait_s)
            except TakeError:
                if not waits_s:
                    raise
                await asyncio.sleep(waits_s.pop(0))

    async def worker() -> None:
        for job in waiting:
            with run.counting(job):
                await asyncio.to_thread(_save, job, await take(job), run)

    await asyncio.gather(*(worker() for _ in range(sessions)))


def _save(job: _Job, take: Take, run: _Run) -> None:
    run.earlier.check_server(take.server)
    settings, warnings = run.settings, tuple(take.warnings())
    recording: dict[str, object] = {"settings": settings.saved(), "server": take.server, "prompt_sha256": job.digest}
    recording |= {"sender_lag_s": take.sender_lag_s, "cut_off": take.tape.was_cut_off(take.end)}
    if take.text.strip():
        recording["text"] = as_text(take.text.strip())
    if run.source_digest:
        recording["agent_sha256"] = run.source_digest
    cues = (*take.tape.user.played, *take.tape.user.waiting)
    sidecar = Sidecar(
        prompt=job.known and replace(job.known.delayed(settings.lead_in_s), cues=cues),
        recording=recording,
        warnings=warnings,
        prompt_words=job.words,
    )
    write_audio(
        target := job.target.with_suffix(".wav"),
        [take.tape.user.clean[: take.end], take.tape.agent[: take.end]],
        take.tape.rate,
        sidecar,
    )
    if target != job.target:
        job.target.unlink()
    for warning in warnings:
        say(f"warning: {target}: {warning}")
