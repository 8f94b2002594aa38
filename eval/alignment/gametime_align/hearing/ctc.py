"""The CTC model, wav2vec2: which letter is heard in each 20 ms."""

import gc
import json
import warnings
from typing import Any, cast

import numpy as np
import torch
from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic
from transformers import Wav2Vec2ForCTC, logging

from gametime_align.hearing.clips import SIGNS, LogProbabilities
from gametime_align.model_files import ctc_model_folder, release_memory
from gametime_align.settings import Settings, cpu_threads, cpu_workers
from gametime_common.files.audio import Samples

_STEP_SAMPLES, _RECEPTIVE_SAMPLES = 320, 400
# Squared in parts, so that no second copy of the whole is made.
_VARIANCE_ROWS = 2048
# As in wav2vec2's own processor.
_NORMALISING_EPSILON = 1e-7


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


class Wav2Vec2:
    def __init__(self, settings: Settings) -> None:
        folder = ctc_model_folder()
        self._device, self._threads = torch.device(settings.device), cpu_threads() // cpu_workers()
        # It would warn that a weight which only training uses is missing.
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()
        try:
            self._model = Wav2Vec2ForCTC.from_pretrained(folder).eval().to(self._device)
        finally:
            logging.set_verbosity(verbosity)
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
        if torch.get_num_threads() != self._threads:
            torch.set_num_threads(self._threads)
        normal = np.pad(
            (samples - samples.mean()) / (samples.std() + _NORMALISING_EPSILON),
            (_RECEPTIVE_SAMPLES - _STEP_SAMPLES) // 2,
        )
        with torch.inference_mode():
            logits = self._model(torch.from_numpy(normal)[None].to(self._device)).logits[0]
            return cast(LogProbabilities, logits[:, self._columns].log_softmax(-1).cpu().numpy())
