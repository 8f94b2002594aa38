"""A small LLM in this process, asked which of a few words it would answer with. That takes one forward pass."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, DynamicCache

from gametime_common.console import progress_bar
from gametime_common.errors import GameTimeError
from gametime_common.memory import cache_folder
from gametime_common.writes import writing
from gametime_judge.llm.meaning import Topic

# New tokens in one pass. Its attention mask is dense.
_BATCH_TOKENS = 512
# Rows of weights that are widened at once: so many stay in a core's cache while they are used.
_BLOCK_ROWS = 512
Tokens = Sequence[int]


class _Int8Linear(torch.nn.Module):
    """Weights are kept in a byte each, and the arithmetic is float32, which every CPU is quick at."""

    def __init__(self, weight: torch.Tensor) -> None:
        super().__init__()
        self.scale = weight.abs().amax(1).float().clamp(min=1e-12) / 127
        self.blocks = torch.split(torch.empty_like(weight, dtype=torch.int8), _BLOCK_ROWS)
        for k, block in enumerate(self.blocks):
            rows = slice(k * _BLOCK_ROWS, (k + 1) * _BLOCK_ROWS)
            block.copy_(weight[rows].float().div(self.scale[rows, None]).round_())

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        return torch.cat([hidden @ block.float().T for block in self.blocks], -1).mul_(self.scale)


@dataclass
class _Tree:
    """Questions as a tree of tokens, so that what several begin with is computed once."""

    nodes: dict[tuple[int, int], int] = field(default_factory=dict)
    paths: list[list[int]] = field(default_factory=list)

    def add(self, tokens: Tokens) -> None:
        path = [-1]
        for token in tokens:
            path.append(self.nodes.setdefault((path[-1], token), len(self.nodes)))
        self.paths.append(path[1:])


class LocalModel:
    def __init__(self, folder: Path, device: str) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._device = torch.device(device)
        self._identity = device, sorted((str(file), file.stat().st_mtime_ns) for file in folder.glob("*.safetensors"))
        if device == "cpu":
            self._model = _in_int8(folder)
        else:
            self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16).to(self._device)
        # For each topic: the tokens with which all its questions begin, and the model's state after them.
        self._openings: dict[str, tuple[Tokens, Any]] = {}

    @torch.inference_mode()
    def chances(self, topic: Topic, messages: Sequence[str]) -> list[list[float]]:
        """For each message, the probability of each of the topic's answers."""
        if topic.name not in self._openings:
            self._openings[topic.name] = self._opening(topic)
        opening, cache = self._openings[topic.name]
        firsts = [self._tokenizer.encode(answer, add_special_tokens=False)[0] for answer in topic.answers]
        head, found = self._model.get_output_embeddings().weight[firsts].float(), []
        for tree in _trees([self._chat(topic, message)[len(opening) :] for message in messages]):
            try:
                found += (self._hidden(tree, cache).float() @ head.T).softmax(-1).tolist()
            finally:
                cache.crop(len(opening))
        return found

    def _opening(self, topic: Topic) -> tuple[Tokens, Any]:
        """It takes a CPU as long as ten questions, so it is kept."""
        one, other = (self._chat(topic, topic.message((text, text))) for text in "ab")
        # The last token that they share may merge with what follows it.
        tokens, cache = one[: next(k for k, token in enumerate(one) if token != other[k]) - 1], DynamicCache()
        key = hashlib.sha256(repr((self._identity, tokens)).encode()).hexdigest()[:16]
        path = cache_folder() / "models" / f"opening-{key}.pt"
        try:
            layers = torch.load(path, self._device, weights_only=True)
        except (OSError, RuntimeError, EOFError):
            self._hidden(next(_trees([tokens])), cache)
            with suppress(GameTimeError), writing(path) as file:
                torch.save([(layer.keys, layer.values) for layer in cache.layers], file)
        else:
            for index, (keys, values) in enumerate(layers):
                cache.update(keys, values, index)
        return tokens, cache

    def _chat(self, topic: Topic, message: str) -> Tokens:
        shown = (turn for asked, answer in topic.examples for turn in (("user", asked), ("assistant", answer)))
        turns = [("system", topic.system), *shown, ("user", message)]
        text = self._tokenizer.apply_chat_template(
            [{"role": role, "content": content} for role, content in turns],
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
            # A template may quote today's date, and a verdict must not move with that.
            strftime_now=lambda _form: "unknown",
        )
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _hidden(self, tree: _Tree, cache: Any) -> torch.Tensor:
        """The last state of each path. A token sees what is in the cache, and its own path up to itself."""
        known, count = cache.get_seq_length(), len(tree.nodes)
        sees, positions = torch.zeros(count, count, dtype=torch.bool), torch.zeros(count, dtype=torch.long)
        for path in map(torch.tensor, tree.paths):
            sees[path[:, None], path] |= torch.ones(len(path), len(path), dtype=torch.bool).tril()
            positions[path] = known + torch.arange(len(path))
        mask = torch.cat([torch.ones(count, known, dtype=torch.bool), sees], 1)
        tokens = torch.tensor([token for _, token in tree.nodes], device=self._device)
        embedded = self._model.get_input_embeddings()(tokens)
        hidden = self._model.base_model(
            inputs_embeds=(embedded.float() if self._device.type == "cpu" else embedded)[None],
            attention_mask=mask[None, None].to(self._device),
            position_ids=positions[None].to(self._device),
            past_key_values=cache,
            use_cache=True,
        ).last_hidden_state
        return torch.stack([hidden[0, path[-1]] for path in tree.paths])


def _trees(questions: Sequence[Tokens]) -> Iterator[_Tree]:
    tree = _Tree()
    for tokens in questions:
        if tree.nodes and len(tree.nodes) + len(tokens) > _BATCH_TOKENS:
            yield tree
            tree = _Tree()
        tree.add(tokens)
    yield tree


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
            # Opened anew each time, or what has been read stays mapped into memory.
            with safe_open(file, "pt") as tensors:
                tensor, (place, _, own) = tensors.get_tensor(name), name.rpartition(".")
                module = model.get_submodule(place)
                if module in tables:
                    module.weight = torch.nn.Parameter(tensor.clone(), requires_grad=False)
                elif isinstance(module, torch.nn.Linear) and module.bias is None:
                    model.set_submodule(place, _Int8Linear(tensor))
                else:
                    setattr(module, own, torch.nn.Parameter(tensor.to(torch.float32, copy=True), requires_grad=False))
            bar.update()
    if config.tie_word_embeddings:
        tables[1].weight = tables[0].weight
    return model
