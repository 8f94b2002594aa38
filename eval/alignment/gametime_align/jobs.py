"""Which recordings need aligning, and doing it on one device."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gametime_align.engines import Engine, cure_for, load_engine
from gametime_align.settings import RATE, Settings
from gametime_common.console import Tally, say
from gametime_common.errors import GameTimeError, InputError, SetupError, require_extra
from gametime_common.files.alignments import read_alignment, write_alignment
from gametime_common.files.layout import Item
from gametime_common.files.sidecars import Sidecar, read_sidecar
from gametime_common.made_from import audio_digest, has_same_audio, samples_digest
from gametime_common.resuming import Output, Planned, pending, plan
from gametime_common.system.writes import check_writable, write_whole
from gametime_common.words import Alignment, text_of

if TYPE_CHECKING:
    from gametime_common.files.audio import Samples

# Bounds the audio held in memory when recordings are long: 20 minutes of two channels is 150 MB.
_HELD_SAMPLES = 20 * 60 * RATE


@dataclass(frozen=True)
class Job:
    item: Item
    target: Path
    # What the user says, from --prompts.
    prompt: str = ""


@dataclass(frozen=True, eq=False)
class _Loaded:
    job: Job
    channels: tuple["Samples", "Samples"]
    digest: str
    samples_digest: str
    sidecar: Sidecar

    @property
    def prompt(self) -> str:
        """A take of ours carries its own."""
        if carried := self.sidecar.prompt:
            cues = (cue.text for cue in carried.cues if cue.start_s is not None and not cue.is_wordless)
            return " ".join([carried.text, *cues])
        return text_of(self.sidecar.prompt_words) or self.job.prompt


def plan_aligning(jobs: Sequence[Job], settings: Settings, overwrite: bool) -> Iterator[Planned[Job]]:
    def output_of(job: Job) -> Output | None:
        if not job.target.exists():
            return None
        stored, sources = read_alignment(job.target), job.item.sources
        new_prompt = stored.audio_sha256 is not None and read_sidecar(*sources).prompt not in (None, stored.prompt)
        stale = new_prompt or not has_same_audio(stored, sources)
        return Output(job.target, stale, alike=stored.aligner == settings.provenance, precious=stored.corrected)

    return plan(jobs, output_of, overwrite)


def align_jobs(jobs: Sequence[Job], settings: Settings, overwrite: bool, engine: Engine | None = None) -> int:
    tally = Tally("align")
    if waiting := pending(plan_aligning(jobs, settings, overwrite), tally):
        check_writable(waiting[0].target)
        require_extra("align", "whisperx")
        _align_pending(waiting, settings, engine, tally)
    return tally.report()


def _align_pending(jobs: list[Job], settings: Settings, engine: Engine | None, tally: Tally) -> None:
    readable = _readable(jobs, settings, tally)
    # Files that cannot be read are named before any model is fetched.
    if (loaded := next(readable, None)) is None:
        return
    engine = engine or load_engine(settings)
    pool = ThreadPoolExecutor(engine.files_at_once)
    in_hand: dict[Future[Alignment], _Loaded] = {}
    try:
        with tally.progress(len(jobs) - jobs.index(loaded.job)):
            while loaded or in_hand:
                if loaded:
                    in_hand[pool.submit(_aligned, loaded, engine, settings)] = loaded
                held = sum(len(each.channels[0]) for each in in_hand.values())
                if not loaded or len(in_hand) >= engine.files_at_once or held > _HELD_SAMPLES:
                    for done in wait(in_hand, return_when=FIRST_COMPLETED).done:
                        _finish(in_hand.pop(done), done, tally)
                loaded = next(readable, None)
    finally:
        pool.shutdown(cancel_futures=True)


def _readable(jobs: list[Job], settings: Settings, tally: Tally) -> Iterator[_Loaded]:
    for job in jobs:
        try:
            yield _load(job, settings)
        except InputError as error:
            tally.fail(error)


def _load(job: Job, settings: Settings) -> _Loaded:
    from gametime_align.describing import check_apart
    from gametime_common.files.audio import read_dialogue

    sources = job.item.sources
    # The digest comes first: if the file is replaced meanwhile, the next run sees that it differs.
    digest = audio_digest(sources)
    user, agent = read_dialogue(sources, RATE, settings.agent_only)
    check_apart(user, agent, sources[0])
    return _Loaded(
        job,
        (agent, user) if settings.swap_channels else (user, agent),
        digest,
        samples_digest(user, agent),
        read_sidecar(*sources),
    )


def _save(loaded: _Loaded, words: Alignment) -> Alignment:
    alignment = replace(
        words,
        warnings=(*loaded.sidecar.warnings, *words.warnings),
        audio_sha256=loaded.digest,
        samples_sha256=loaded.samples_digest,
        words_sha256=words.words_digest,
        prompt=loaded.sidecar.prompt,
        prompt_words=loaded.sidecar.prompt_words,
    )
    target = loaded.job.target
    with suppress(InputError):
        old = read_alignment(target)
        # Release 0.1.0 left no means to tell whether someone has corrected its alignments.
        if (
            not old.words_sha256
            and old.audio_sha256 not in (None, loaded.digest)
            and old.words_digest != words.words_digest
        ):
            write_whole(copy := target.with_suffix(".replaced"), target.read_bytes())
            say(f"warning: the earlier alignment may hold corrections, so it is kept as {copy}.")
    write_alignment(target, alignment)
    return alignment


def _aligned(loaded: _Loaded, engine: Engine, settings: Settings) -> Alignment:
    from gametime_align.describing import described

    return described(loaded.channels, *engine.transcribe(*loaded.channels, loaded.prompt), settings)


def _finish(loaded: _Loaded, done: Future[Alignment], tally: Tally) -> None:
    name, error = loaded.job.item.files[0], done.exception()
    if isinstance(error, Exception) and not isinstance(error, GameTimeError):
        if re.search("cuda|cudnn|cublas", str(error), re.IGNORECASE):
            raise SetupError(f"The GPU failed: {error}. {cure_for(error)}")
        # Whatever one recording does to a model, the others go on.
        tally.fail(f"{name}: the aligner failed ({error!r}). Try --plain, and report it.")
        return
    try:
        alignment = _save(loaded, done.result())
    except InputError as refusal:
        tally.fail(refusal)
        return
    for warning in alignment.warnings:
        say(f"warning: {name}: {warning}")
    tally.succeed()
