"""The default aligner's two models, shared by the threads that work on recordings."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import torch

from gametime_align.aligner import Aligner, Models
from gametime_align.batching import Batcher, batch_size
from gametime_align.hearing.clips import Beams, LogProbabilities
from gametime_align.hearing.ctc import Wav2Vec2
from gametime_align.hearing.whisper import Whisper
from gametime_align.settings import Settings, cpu_workers
from gametime_common.files.audio import Samples


def load_aligner(settings: Settings) -> Aligner:
    whisper, ctc = Whisper(settings), Wav2Vec2(settings)
    identity = f"{settings.provenance}{whisper.identity}"
    if settings.on_cuda:
        size = batch_size(torch.cuda.mem_get_info(settings.device_index)[0])
        return on_gpu(whisper, ctc, identity, size)
    cores = threading.Semaphore(cpu_workers())

    def recognise(samples: Samples, thorough: bool) -> Beams:
        with cores:
            return whisper.decode([whisper.prepared(samples, thorough)])[0]

    models = Models(recognise, partial(_under, cores, ctc), partial(_on_threads, cpu_workers()))
    return Aligner(models, identity, cpu_workers() + 1)


def on_gpu(whisper: Whisper, ctc: Wav2Vec2, identity: str, size: int) -> Aligner:
    """While one batch of clips is decoded, the recordings for the next are read and prepared."""
    batcher = Batcher(whisper.decode, size)
    models = Models(
        lambda samples, thorough: batcher(whisper.prepared(samples, thorough)),
        partial(_under, threading.Semaphore(), ctc),
        partial(_on_threads, size),
    )
    return Aligner(models, identity, 2 * size)


def _under(limit: threading.Semaphore, ctc: Wav2Vec2, samples: Samples) -> LogProbabilities:
    with limit:
        return ctc(samples)


def _on_threads(count: int, function: Callable[..., Any], *values: Iterable[Any]) -> list[Any]:
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(function, *values))
