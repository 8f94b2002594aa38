"""A small LLM in this process, asked which of a few words it would answer with. That takes one forward pass."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch.ao.nn.quantized import dynamic
from torch.ao.quantization import per_channel_dynamic_qconfig
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, DynamicCache

from gametime_common.console import progress_bar
from gametime_judge.llm.meaning import Topic


class _Int8Linear(torch.nn.Module):
    """torch's int8 layer, which rounds its input to 7 bits too. That alone changes verdicts, so what it drops is
    passed through a second time."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        if torch.backends.quantized.engine == "none":
            torch.backends.quantized.engine = "qnnpack"  # The only one on Arm.
        self._bias, layer.bias, layer.qconfig = layer.bias, None, per_channel_dynamic_qconfig
        with warnings.catch_warnings(action="ignore"):
            self._layer = dynamic.Linear.from_float(layer)  # type: ignore[no-untyped-call]

    def forward(self, hidden: torch.Tensor) -> Any:
        # Each token has a scale of its own, since a few are far larger than the rest.
        scale = hidden.abs().amax(-1, keepdim=True).clamp(min=1e-9)
        scaled = hidden / scale
        dropped = scaled - torch.quantize_per_tensor_dynamic(scaled, torch.quint8, reduce_range=True).dequantize()
        result = (self._layer(scaled) + self._layer(dropped)) * scale
        return result if self._bias is None else result + self._bias


class LocalModel:
    def __init__(self, folder: Path, device: str) -> None:
        self._tokenizer, self._device = AutoTokenizer.from_pretrained(folder), device
        if device == "cpu":
            self._model = _in_int8(folder)
        else:
            self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).to(device)
        # For each topic, the model's state after the tokens with which all its questions begin.
        self._openings: dict[str, DynamicCache] = {}

    @torch.inference_mode()
    def chances(self, topic: Topic, values: Sequence[str]) -> list[float]:
        """The probability of each of the topic's answers."""
        if topic.name not in self._openings:
            one, other = (self._chat(topic, (text, text)) for text in "ab")
            shared = next(index for index, token in enumerate(one) if token != other[index])
            # The last token that they share may merge with what follows it.
            self._last_state(one[: shared - 1], opening := DynamicCache())
            self._openings[topic.name] = opening
        opening = self._openings[topic.name]
        known = opening.get_seq_length()
        try:
            state = self._last_state(self._chat(topic, values)[known:], opening)
        finally:
            opening.crop(known)
        firsts = [self._tokenizer.encode(answer, add_special_tokens=False)[0] for answer in topic.answers]
        return list((self._model.get_output_embeddings().weight[firsts].float() @ state.float()).softmax(0).tolist())

    def _chat(self, topic: Topic, values: Sequence[str]) -> list[int]:
        text = self._tokenizer.apply_chat_template(
            topic.messages(values),
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
            # A template may quote today's date, and a verdict must not move with that.
            strftime_now=lambda _form: "unknown",
        )
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _last_state(self, tokens: list[int], cache: DynamicCache) -> Any:
        embedded = self._model.get_input_embeddings()(torch.tensor([tokens], device=self._device))
        embedded = embedded.float() if self._device == "cpu" else embedded
        return self._model.base_model(inputs_embeds=embedded, past_key_values=cache).last_hidden_state[0, -1]


def _in_int8(folder: Path) -> Any:
    """One tensor is read at a time, since the whole model in its own precision would not fit a laptop."""
    config = AutoConfig.from_pretrained(folder)
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.float32, attn_implementation="sdpa").eval()
    model.base_model.rotary_emb = type(model.base_model.rotary_emb)(config)
    tables = (model.get_input_embeddings(), model.get_output_embeddings())
    files: dict[Path, Any] = {file: safe_open(file, "pt") for file in folder.glob("*.safetensors")}
    names = [(file, name) for file, tensors in files.items() for name in list(tensors.keys())]
    with progress_bar("loading", len(names)) as bar:
        for file, name in names:
            bar.update()
            # Opened anew each time, or what has been read stays mapped into memory.
            with safe_open(file, "pt") as tensors:
                tensor, (place, _, own) = tensors.get_tensor(name), name.rpartition(".")
                module = model.get_submodule(place)
                if module in tables:
                    module.weight = torch.nn.Parameter(tensor.clone(), requires_grad=False)
                    continue
                setattr(module, own, torch.nn.Parameter(tensor.to(torch.float32, copy=True), requires_grad=False))
            if isinstance(module, torch.nn.Linear) and not any(each.is_meta for each in module.parameters()):
                model.set_submodule(place, _Int8Linear(module))
    if config.tie_word_embeddings:
        tables[1].weight = tables[0].weight
    return model
