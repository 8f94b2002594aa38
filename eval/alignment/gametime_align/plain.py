"""Unmodified WhisperX, one channel at a time, for comparison with the released alignments."""

import logging
import os
import warnings
from typing import Any

from gametime_align.model_files import ctc_model_folder, whisper_folder
from gametime_align.settings import Settings, cpu_threads
from gametime_align.timing.warnings import Transcript
from gametime_common.files.audio import Samples
from gametime_common.words import Word

_BATCH_SIZE = 16


class PlainAligner:
    files_at_once = 1

    def __init__(self, settings: Settings) -> None:
        self._device = settings.device
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        with warnings.catch_warnings():
            # pyannote complains of the missing ffmpeg, which arrays do not need.
            warnings.simplefilter("ignore")
            import whisperx.alignment
            import whisperx.asr
            from nltk.tokenize.punkt import PunktSentenceTokenizer

            # WhisperX logs to stdout, which is for results.
            for name in ("whisperx", "lightning", "lightning.pytorch", "pytorch_lightning"):
                logging.getLogger(name).setLevel(logging.ERROR)
            # The trained splitter is not on the Hub. It only groups words into sentences and moves none.
            whisperx.alignment.nltk_load = lambda _name: PunktSentenceTokenizer()
            self._whisper = whisperx.load_model(
                str(whisper_folder(settings)),
                "cuda" if settings.on_cuda else "cpu",
                device_index=settings.device_index,
                compute_type=settings.precision,
                language="en",
                threads=cpu_threads(),
            )
            self._ctc = whisperx.load_align_model("en", self._device, model_name=str(ctc_model_folder()))

    def transcribe(self, user: Samples, agent: Samples, prompt: str = "") -> tuple[Transcript, Transcript]:
        return self._channel(user), self._channel(agent)

    def _channel(self, samples: Samples) -> Transcript:
        import whisperx

        segments = self._whisper.transcribe(samples, batch_size=_BATCH_SIZE)["segments"]
        words, problems = [], []
        for segment in whisperx.align(segments, *self._ctc, samples, self._device)["segments"]:
            timed: list[dict[str, Any]] = [word for word in segment["words"] if "start" in word and "end" in word]
            words += [Word(word["word"], float(word["start"]), float(word["end"])) for word in timed]
            if len(timed) < len(segment["text"].split()):
                problems.append(f"WhisperX could not time all of {segment['text'].strip()!r}")
        return Transcript(tuple(words), tuple(problems))
