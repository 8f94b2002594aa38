"""How busy would a GPU be? The real pipeline runs around two models that sleep in place of computing.

Their answers come from one real pass over the recordings. Every file's prompt is heard anew, which is the most work.
"""

import argparse
import hashlib
import os
import shutil
import tempfile
import threading
import time
from pathlib import Path
from unittest.mock import patch

from gametime_align import aligner, devices, jobs
from gametime_align.batching import MAX_BATCH
from gametime_align.hearing.ctc import Wav2Vec2
from gametime_align.hearing.whisper import Whisper
from gametime_align.settings import AlignerChoice, AlignOptions, choose_settings
from gametime_align.stage import align_folder
from gametime_common.errors import InputError
from gametime_common.options import Selection
from gametime_common.system.processes import usable_cores


class Sleeper:
    """One device: while it sleeps for one model, the other waits."""

    def __init__(self, clip_s):
        settings = choose_settings(None, "cpu")
        self._whisper, self._ctc, self._answers = Whisper(settings), Wav2Vec2(settings), {}
        self._device, self.clip_s, self.busy_s, self.batches = threading.Lock(), clip_s, 0, []

    def prepared(self, samples, thorough):
        return self._whisper.prepared(samples, thorough)

    def decode(self, clips):
        self.batches.append(len(clips))
        self._sleep(self.clip_s * len(clips))
        return [self._answer(clip.features, lambda clip=clip: self._whisper.decode([clip])[0]) for clip in clips]

    def __call__(self, samples):
        self._sleep(self.clip_s / 10)
        return self._answer(samples, lambda: self._ctc(samples))

    def _sleep(self, seconds):
        with self._device:
            time.sleep(seconds)
            self.busy_s += seconds

    def _answer(self, values, compute):
        key = hashlib.sha256(values.tobytes()).digest()
        if key not in self._answers:
            self._answers[key] = compute()
        return self._answers[key]


def align(folder, sleeper, out):
    engine = devices.on_gpu(sleeper, sleeper, "", MAX_BATCH)
    with (
        patch.object(jobs, "load_engine", return_value=engine),
        patch.object(aligner, "recall", side_effect=InputError),
    ):
        started, started_cpu = time.perf_counter(), time.process_time()
        align_folder(
            AlignOptions(folder, selection=Selection(overwrite=True), aligner=AlignerChoice(device="cpu")), out
        )
    return time.perf_counter() - started, time.process_time() - started_cpu


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="stereo recordings")
    parser.add_argument("--clip-s", type=float, nargs="+", default=[0.1, 0.4], help="the device's time for one clip")
    parser.add_argument("--copies", type=int, default=8)
    args = parser.parse_args()
    sleeper = Sleeper(0)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GAMETIME_CACHE"] = scratch
        align(args.folder, sleeper, Path(scratch, "first"))
        for copy in range(args.copies):
            shutil.copytree(args.folder, Path(scratch, "audio", str(copy)))
        for sleeper.clip_s in args.clip_s:
            sleeper.busy_s, sleeper.batches = 0, []
            took_s, cpu_s = align(Path(scratch, "audio"), sleeper, Path(scratch, "out"))
            clips = sum(sleeper.batches)
            print(
                f"At {sleeper.clip_s} s a clip, the device is busy {sleeper.busy_s / took_s:.0%} of {took_s:.0f} s, "
                f"with {clips / len(sleeper.batches):.1f} clips in a batch. Each took {cpu_s / clips:.2f} s of the "
                f"{usable_cores()} cores."
            )
