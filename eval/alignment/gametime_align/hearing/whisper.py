"""Whisper, through CTranslate2."""

import hashlib
import io
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray
from tokenizers import Tokenizer as TokenizerFile

from gametime_align.hearing.clips import Beams
from gametime_align.model_files import whisper_folder
from gametime_align.settings import RATE, Settings, cpu_threads, cpu_workers
from gametime_common.errors import GameTimeError
from gametime_common.files.audio import Samples
from gametime_common.system.cache import cache_folder
from gametime_common.system.writes import write_whole

FULL_WINDOW_S = 30
# The encoder's time grows faster than its window, so a CPU encodes only the clip and a little silence.
SHORTEST_WINDOW_S, WINDOW_SLACK_S = 10, 2
# With less patience, a few short texts end the search before the true one is finished.
BEAMS, PATIENCE = 5, 2
# The encoded silence is much alike throughout, and the decoder pays for each frame of it.
SILENCE_STRIDE = 8
# Whisper writes in the style of the text before. This one has it keep hesitations and repeats, and write numbers and
# letters one by one, as they were spoken. It is the same for every clip, and holds no count, alphabet or spelling.
STYLE = " Um, well, I, I think it's, uh, twenty-four. Okay. Seven, two. R, K."
# Fast letters or digits, each with its comma, come to 10 tokens a second; more is Whisper in a loop.
_TOKENS_PER_SECOND = 10


class Clip(NamedTuple):
    features: NDArray[np.float32]
    prompt: list[int]
    length_s: float


class Whisper:
    def __init__(self, settings: Settings) -> None:
        folder = whisper_folder(settings)
        weights = (folder / "model.bin").stat()
        self.identity = f"{folder}/{weights.st_size}/{weights.st_mtime_ns}"
        self._model = ctranslate2.models.Whisper(
            str(folder),
            device="cuda" if settings.on_cuda else "cpu",
            device_index=settings.device_index,
            compute_type=settings.precision,
            inter_threads=1 if settings.on_cuda else cpu_workers(),
            intra_threads=cpu_threads() // cpu_workers(),
        )
        vocabulary = TokenizerFile.from_file(str(folder / "tokenizer.json"))
        self._tokenizer = Tokenizer(vocabulary, self._model.is_multilingual, task="transcribe", language="en")
        self._plain = [*self._tokenizer.sot_sequence, self._tokenizer.no_timestamps]
        self._styled = [self._tokenizer.sot_prev, *self._tokenizer.encode(STYLE), *self._plain]
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        # In single precision their rounding depends on the number of threads, and can tip a close transcript.
        self._features.mel_filters = self._features.mel_filters.astype(np.float64)
        # The full window costs a GPU little, and is the one that Whisper was trained on.
        self._silence = None if settings.on_cuda else self._encoded_silence()

    def prepared(self, samples: Samples, thorough: bool) -> Clip:
        """Apart from decoding, so that the CPU can prepare one clip while the GPU decodes another."""
        window_s = max(math.ceil(len(samples) / RATE) + WINDOW_SLACK_S, SHORTEST_WINDOW_S) * (2 if thorough else 1)
        window_s = FULL_WINDOW_S if self._silence is None else min(window_s, FULL_WINDOW_S)
        return Clip(
            self._spectrogram(samples, window_s), self._plain if thorough else self._styled, len(samples) / RATE
        )

    def decode(self, clips: Sequence[Clip]) -> list[Beams]:
        """For windows of one length. CTranslate2 needs the prompts of a batch to be of one length too."""
        found: dict[int, Beams] = {}
        for prompt in (self._styled, self._plain):
            if alike := [index for index, clip in enumerate(clips) if clip.prompt == prompt]:
                found |= zip(alike, self._decode([clips[index] for index in alike]), strict=True)
        return [found[index] for index in range(len(clips))]

    def _decode(self, clips: Sequence[Clip]) -> list[Beams]:
        encoded = self._model.encode(_view([clip.features for clip in clips]))
        languages = self._model.detect_language(encoded) if self._model.is_multilingual else [[]] * len(clips)
        if self._silence is not None:
            # A decoder stops when it comes to the window's silent rest. Without that it loops, a large one most of all.
            encoded = _view(
                [np.concatenate([each, self._silence[len(each) :: SILENCE_STRIDE]]) for each in np.array(encoded)]
            )
        results = self._model.generate(
            encoded,
            [clip.prompt for clip in clips],
            beam_size=BEAMS,
            patience=PATIENCE,
            num_hypotheses=BEAMS * PATIENCE,
            # CTranslate2 spends at most half of this on new tokens.
            max_length=2 * (len(self._styled) + round(_TOKENS_PER_SECOND * max(clip.length_s for clip in clips))),
            return_scores=True,
        )
        return [self._beams(result, dict(chances)) for result, chances in zip(results, languages, strict=True)]

    def _beams(self, result: Any, languages: dict[str, float]) -> Beams:
        texts = [
            (self._tokenizer.decode(tokens).strip(), mean * len(tokens))
            for tokens, mean in zip(result.sequences_ids, result.scores, strict=True)
        ]
        english = languages.pop("<|en|>", 1)
        other = max(languages, key=languages.__getitem__, default="").strip("<|>")
        texts.sort(key=lambda text: -text[1])
        return Beams(tuple(texts), english, other, texts[0][0].rstrip(".,").lower() in STYLE.lower())

    def _spectrogram(self, samples: Samples, window_s: int) -> NDArray[np.float32]:
        return np.asarray(self._features(np.pad(samples, (0, window_s * RATE - len(samples))), 0), np.float32)

    def _encoded_silence(self) -> NDArray[np.float32]:
        """It takes as long as several clips, so it is kept."""
        path = cache_folder() / "models" / f"silence-{hashlib.sha256(self.identity.encode()).hexdigest()[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path))
        silence = np.array(self._model.encode(_view([self._spectrogram(np.zeros(0, np.float32), FULL_WINDOW_S)])))[0]
        np.save(stored := io.BytesIO(), silence)
        with suppress(GameTimeError):
            write_whole(path, stored.getvalue())
        return np.asarray(silence)


def _view(arrays: Sequence[NDArray[np.float32]]) -> Any:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(np.stack(arrays)))
