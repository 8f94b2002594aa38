"""WhisperX's two models, called directly: Whisper for the text, wav2vec2 for the letters in time."""

import gc
import json
import re
import warnings
from collections.abc import Sequence
from typing import Any, cast

import ctranslate2
import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from tokenizers import Tokenizer as TokenizerFile
from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
from transformers import Wav2Vec2ForCTC

from gametime_align.clips import Clip, Text
from gametime_align.forced import SIGNS, LogProbabilities
from gametime_align.model_files import letter_model_folder, release_memory, whisper_folder
from gametime_align.settings import RATE, Settings, cpu_threads, cpu_workers
from gametime_common.audio import Samples

# Fast letters or digits, each with its comma, come to 10 tokens a second; more is Whisper in a loop.
_TOKENS_PER_SECOND, _MAX_TOKENS = 10, 180
_BEAMS = 5
# An accent, or a few letters, leaves Whisper unsure between many languages.
_MAX_ENGLISH_CHANCE, _MIN_OTHER_CHANCE = 0.15, 0.4
_STEP_SAMPLES, _RECEPTIVE_SAMPLES = 320, 400
# Squared in parts, so that no second copy of the whole is made.
_VARIANCE_ROWS = 2048
# As in wav2vec2's own processor.
_NORMALISING_EPSILON = 1e-7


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
        tokens = vocabulary.get_vocab().items()
        self._figures = [
            index for token, index in tokens if index < self._tokenizer.eot and re.search(r"[0-9$%£]", token)
        ]
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        # In single precision their rounding depends on the number of threads, and can tip a close transcript.
        self._features.mel_filters = self._features.mel_filters.astype(np.float64)

    def __call__(self, clips: Sequence[Clip]) -> list[list[Text]]:
        """Each clip's likeliest transcripts. Nothing in the prompt hints at what was asked or said."""
        features = np.stack(
            [self._features(np.pad(c.samples, (0, c.window_s * RATE - len(c.samples))), 0) for c in clips]
        )
        prompt = [*self._tokenizer.sot_sequence, self._tokenizer.no_timestamps]
        # By the window and not the clip, so that the others in a batch make no difference.
        budget = min(_TOKENS_PER_SECOND * clips[0].window_s, _MAX_TOKENS)
        encoded = self._model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(features, np.float32)))
        beams = _BEAMS if clips[0].searched else 1
        results = self._model.generate(
            encoded,
            [prompt] * len(clips),
            beam_size=beams,
            num_hypotheses=beams,
            # CTranslate2 spends at most half of this on new tokens.
            max_length=2 * budget,
            return_scores=True,
            suppress_tokens=[-1, *self._figures] if clips[0].in_words else [-1],
        )
        languages: list[tuple[str | None, bool]] = [(None, False)] * len(clips)
        if clips[0].searched and self._model.is_multilingual:
            languages = [_other_language(dict(chances)) for chances in self._model.detect_language(encoded)]
        return [
            [
                self._text(tokens, mean, *language)
                for tokens, mean in zip(result.sequences_ids, result.scores, strict=True)
            ]
            for result, language in zip(results, languages, strict=True)
        ]

    def _text(self, tokens: list[int], mean_log_probability: float, language: str | None, sure: bool) -> Text:
        text = self._tokenizer.decode(tokens).strip()
        rare = frozenset(
            word
            for word in re.findall("[a-z]{3,}", text.lower())
            if all(len(self._tokenizer.encode(f" {form}")) > 1 for form in (word, word.capitalize()))
        )
        return Text(text, mean_log_probability * len(tokens), rare, language, sure)


def _other_language(chances: dict[str, float]) -> tuple[str | None, bool]:
    """The likeliest language, unless that is English, and whether Whisper is sure of it."""
    likeliest = max(chances, key=chances.__getitem__)
    sure = chances["<|en|>"] < _MAX_ENGLISH_CHANCE and chances[likeliest] > _MIN_OTHER_CHANCE
    return None if likeliest == "<|en|>" else likeliest.strip("<|>"), sure


class _TimeMajorConvolutions(torch.nn.Module):
    """wav2vec2's first layers as matrix products, with the same numbers.

    It is kept because benchmarks/convolutions.py shows a gain on a CPU, in time and in memory.
    """

    def __init__(self, original: Any) -> None:
        super().__init__()
        self.norm = original.conv_layers[0].layer_norm
        self.layers = [
            (conv.kernel_size[0], conv.stride[0], conv.weight.detach().permute(2, 1, 0).contiguous())
            for conv in (layer.conv for layer in original.conv_layers)
        ]

    def forward(self, samples: torch.Tensor) -> torch.Tensor:
        (kernel, stride, weight), *others = self.layers
        hidden = samples[0].unfold(0, kernel, stride) @ weight[:, 0]
        hidden -= hidden.mean(0)
        variance = torch.stack([part.square().sum(0) for part in hidden.split(_VARIANCE_ROWS)]).sum(0) / len(hidden)
        hidden *= self.norm.weight / (variance + self.norm.eps).sqrt()
        torch.ops.aten.gelu_(hidden.add_(self.norm.bias))
        for kernel, stride, weight in others:
            steps = (len(hidden) - kernel) // stride + 1
            result = hidden[::stride][:steps] @ weight[0]
            for tap in range(1, kernel):
                result.addmm_(hidden[tap::stride][:steps], weight[tap])
            hidden = torch.ops.aten.gelu_(result)
        return cast(torch.Tensor, hidden.T[None])


class Letters:
    def __init__(self, settings: Settings) -> None:
        folder = letter_model_folder()
        torch.set_num_threads(cpu_threads() // cpu_workers())
        self._device = torch.device(settings.device)
        self._model = Wav2Vec2ForCTC.from_pretrained(folder).eval().to(self._device)
        # Until the last weight is copied out of it, the whole checkpoint stays mapped into memory.
        for weight in self._model.parameters():
            weight.data = weight.data.clone()
        if not settings.on_cuda and torch.backends.quantized.engine in ("x86", "fbgemm"):
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                layers, int8 = self._model.wav2vec2.encoder.layers, {torch.nn.Linear: per_channel_dynamic_qconfig}
                quantize_dynamic(layers, int8, inplace=True)  # type: ignore[no-untyped-call]
        self._model.wav2vec2.feature_extractor = _TimeMajorConvolutions(self._model.wav2vec2.feature_extractor)
        gc.collect()  # The full-precision layers are held in reference cycles.
        release_memory()
        vocabulary = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))
        self._columns = [vocabulary[{"_": "<pad>", " ": "|"}.get(sign, sign.upper())] for sign in SIGNS]

    def __call__(self, samples: Samples) -> LogProbabilities:
        """One row for each 20 ms. Clips go one at a time: this model's result changes with padding."""
        release_memory()
        normal = np.pad(
            (samples - samples.mean()) / (samples.std() + _NORMALISING_EPSILON),
            (_RECEPTIVE_SAMPLES - _STEP_SAMPLES) // 2,
        )
        with torch.inference_mode():
            logits = self._model(torch.from_numpy(normal)[None].to(self._device)).logits[0]
            return cast(LogProbabilities, logits[:, self._columns].log_softmax(-1).cpu().numpy())
