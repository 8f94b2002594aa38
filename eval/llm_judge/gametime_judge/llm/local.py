"""The hybrid judge with no server: its questions are answered in this process."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from importlib import import_module
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from gametime_common.console import say
from gametime_common.errors import InputError, SetupError, require_extra
from gametime_common.files.scores import JudgeIdentity, Score
from gametime_common.system.cache import json_digest
from gametime_common.system.gpu import cuda_devices, is_full
from gametime_common.system.hub import model_folder
from gametime_common.system.processes import free_bytes
from gametime_judge.dialogue import Dialogue
from gametime_judge.judges import AnyCase, NoModelError, Outcomes
from gametime_judge.llm.hybrid import Hybrid, hybrid_score
from gametime_judge.llm.meaning import TOPICS, Answers

if TYPE_CHECKING:
    from gametime_judge.llm.local_model import LocalModel

# A model of half its size got under half of the hard dialogues right. docs/rules.md has its own figures.
DEFAULT_MODEL, _DEFAULT_GB, _DEFAULT_MEMORY_GB = "HuggingFaceTB/SmolLM3-3B", 6.2, 5.5
# Of a longer prompt or reply the model reads the beginning: about a minute of speech.
MAX_WORDS = 150
_MAX_REMEMBERED = 100_000


class LocalJudge:
    """The model is fetched and loaded only when there is a question for it."""

    def __init__(self, model: str | None) -> None:
        self._name, self._answer = model or DEFAULT_MODEL, lru_cache(_MAX_REMEMBERED)(self._ask)
        wordings = [topic.messages("ab") for topic in TOPICS.values()]
        rubric = f"{Hybrid.name}-{json_digest(wordings)[:8]}"
        # The two precisions can give different verdicts, so their scores are told apart.
        self._device, precision = ("cuda", "bfloat16") if _has_a_gpu() else ("cpu", "int8")
        self.identity = JudgeIdentity(self._name, rubric, (*Hybrid.settings, ("in process", True), (precision, True)))

    def try_out(self) -> None:
        _folder_of(self._name)

    def answers(self, dialogue: Dialogue) -> Answers:
        return Answers(dialogue, self._answer)

    def score(self, dialogue: Dialogue, seed: int) -> Score:
        return replace(hybrid_score(self.answers(dialogue)), judge=self.identity.stored())

    def map(self, work: Callable[[AnyCase], object], cases: Sequence[AnyCase]) -> Outcomes:
        """The model is loaded first if any case needs it, so that a judge that cannot finish writes no score."""
        for case in takewhile(lambda _: not self._answer.cache_info().currsize, cases):
            # One that cannot be read is named when its turn comes.
            with suppress(InputError):
                self.score(case.dialogue(), 0)
        return nullcontext(map(work, cases))

    def _ask(self, name: str, *values: str) -> str:
        """The answer that passes, if it is likelier than all the others together; else the likeliest of those."""
        topic, texts = TOPICS[name], [" ".join(text.split()[:MAX_WORDS]) for text in values]
        (passing, *failing), (yes, *others) = topic.answers, self._model.chances(topic, texts)
        return passing if yes > 0.5 else failing[others.index(max(others))]

    @cached_property
    def _model(self) -> "LocalModel":
        folder = _folder_of(self._name)
        try:
            from gametime_judge.llm.local_model import LocalModel

            say(
                f"Judging meaning with {self._name}, {'in int8 on the CPU' if self._device == 'cpu' else 'on the GPU'}."
            )
            return LocalModel(folder, self._device)
        except (RuntimeError, ValueError, OSError, AttributeError, ImportError, MemoryError) as error:
            cure = "Give a chat model in Transformers' form, such as Llama or Qwen, or serve it and give --url."
            cure = "Free some memory, or set CUDA_VISIBLE_DEVICES= to use the CPU." if is_full(error) else cure
            cause = (str(error) or "out of memory").splitlines()[0]
            raise NoModelError(f"{self._name} cannot be loaded ({cause}). {cure}") from None


def _has_a_gpu() -> bool:
    return bool(cuda_devices() and find_spec("torch") and import_module("torch").cuda.is_available())


def _folder_of(name: str) -> Path:
    """Fetches the model, if this machine can run it."""
    try:
        require_extra("align", "torch", "transformers", "psutil")
        if name == DEFAULT_MODEL and (free_gb := free_bytes() / 1e9) < _DEFAULT_MEMORY_GB:
            raise SetupError(
                f"{name} needs {_DEFAULT_MEMORY_GB} GB of memory, and {free_gb:.1f} GB are free. Free some and run "
                "again, or give --hybrid --url with a server."
            )
        return model_folder(name, "tokenizer.json", size=f", {_DEFAULT_GB} GB," if name == DEFAULT_MODEL else "")
    except SetupError as error:
        raise NoModelError(str(error)) from None
