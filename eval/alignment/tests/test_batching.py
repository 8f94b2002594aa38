"""Batches for a GPU, with a stand-in for it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gametime_align.batching import Batcher, batch_size
from gametime_common.errors import SetupError


class SmallGpu:
    """Like CTranslate2, it reports a stale error on the call after it ran out of memory."""

    def __init__(self, room, error="CUDA failed with error out of memory"):
        self.room, self.error, self.batches, self.stale = room, error, [], False

    def __call__(self, clips):
        if self.stale:
            self.stale = False
            raise RuntimeError("parallel_for failed: cudaErrorInvalidDevice: invalid device ordinal")
        if len(clips) > self.room:
            self.stale = True
            raise RuntimeError(self.error)
        self.batches.append(len(clips))
        return [-clip for clip in clips]


def decoded(gpu, size, count):
    """The first clip holds the device until all the others are waiting."""
    begun = threading.Event()

    def decode(clips):
        if not begun.is_set():
            begun.set()
            while len(batcher.waiting) < count - 1:
                threading.Event().wait(0.001)
        return gpu(clips)

    batcher = Batcher(decode, size)
    with ThreadPoolExecutor(count) as pool:
        first = pool.submit(batcher, 0)
        begun.wait()
        return [*pool.map(batcher, range(1, count)), first.result()]


def test_batches_are_filled_across_threads_and_each_gets_its_own_answer():
    gpu = SmallGpu(room=4)
    assert (decoded(gpu, 4, 7), gpu.batches) == ([-1, -2, -3, -4, -5, -6, 0], [1, 4, 2])


def test_the_batch_is_halved_until_it_fits_and_no_clip_is_lost():
    gpu = SmallGpu(room=5)
    assert (decoded(gpu, 16, 17), gpu.batches) == ([*range(-1, -17, -1), 0], [1, 4, 4, 4, 4])


def test_a_gpu_with_no_room_for_one_clip_is_named():
    with pytest.raises(SetupError, match="smaller --model"):
        Batcher(SmallGpu(room=0), 16)(1)


def test_an_error_that_follows_no_lack_of_memory_is_not_passed_over():
    gpu = SmallGpu(room=4)
    gpu.stale = True
    with pytest.raises(RuntimeError, match="invalid device ordinal"):
        Batcher(gpu, 4)(1)


def test_a_batch_is_sized_from_the_free_memory():
    assert [batch_size(gigabytes * 2**30) for gigabytes in (0, 5, 70)] == [1, 10, 32]


def test_a_batch_shrinks_for_any_kind_of_full_memory():
    assert sorted(decoded(SmallGpu(2, "cuBLAS failed with status CUBLAS_STATUS_ALLOC_FAILED"), 4, 5)) == [
        -4,
        -3,
        -2,
        -1,
        0,
    ]
