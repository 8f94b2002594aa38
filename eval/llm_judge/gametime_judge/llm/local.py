"""The hybrid judge with no server: its questions are answered in this process, many dialogues' at once."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from gametime_common.console import say
from gametime_common.errors import InputError, SetupError, require_extra
from gametime_common.gpu import cuda_devices, is_full
from gametime_common.provenance import JudgeIdentity
from gametime_judge.cases import AnyCase, Case, NoModelError, Opened, Outcome, naming
from gametime_judge.dialogue import Dialogue
from gametime_judge.llm.hybrid import Hybrid, Verdict, verdict_of
from gametime_judge.llm.meaning import TOPICS, Asked

if TYPE_CHECKING:
    from gametime_judge.llm.local_model import LocalModel

# docs/llm-judge.md has the measurements by which it was chosen.
DEFAULT_MODEL, _DEFAULT_GB, _DEFAULT_MEMORY_GB = "HuggingFaceTB/SmolLM3-3B", 6.2, 5.5
# Of a longer prompt or reply the model reads the beginning: about a minute of speech.
MAX_WORDS = 150
_DIALOGUES_AT_ONCE = 32
_MAX_REMEMBERED = 100_000
_FILES = ("*.json", "*.jinja", "model*.safetensors")


class LocalJudge:
    """The model is fetched and loaded only when there is a question for it."""

    def __init__(self, model: str | None) -> None:
        self._name, self._known = model or DEFAULT_MODEL, dict[Asked, str]()
        wordings = json.dumps([(topic.system, topic.examples, topic.template) for topic in TOPICS.values()])
        rubric = f"{Hybrid.name}-{hashlib.sha256(wordings.encode()).hexdigest()[:8]}"
        # The two precisions can give different verdicts, so their scores are told apart.
        self._device, precision = ("cuda", "bfloat16") if _has_a_gpu() else ("cpu", "int8")
        self.identity = JudgeIdentity(self._name, rubric, (*Hybrid.settings, ("in process", True), (precision, True)))

    def try_out(self) -> None:
        _check_it_can_run(self._name)
        _fetch(self._name)

    def prepare(self, cases: Sequence[Case]) -> None:
        for case in cases:
            with suppress(InputError):
                if verdict_of(case.open().dialogue(), self._known).wanted:
                    _ = self._model
                    return

    def rate(self, cases: Sequence[AnyCase], done: Callable[[AnyCase, Outcome], None]) -> None:
        for first in range(0, len(cases), _DIALOGUES_AT_ONCE):
            batch: list[tuple[AnyCase, Opened, Dialogue]] = []
            for case in cases[first : first + _DIALOGUES_AT_ONCE]:
                try:
                    opened = case.open()
                    with naming(case):
                        batch.append((case, opened, opened.dialogue()))
                except InputError as error:
                    done(case, error)
            for (case, opened, _), verdict in zip(batch, self.verdicts([each[2] for each in batch]), strict=True):
                try:
                    case.save(opened, replace(verdict.score, judge=self.identity.stored()))
                except InputError as error:
                    done(case, error)
                else:
                    done(case, verdict.score)

    def verdicts(self, dialogues: Sequence[Dialogue]) -> list[Verdict]:
        if len(self._known) > _MAX_REMEMBERED:
            self._known.clear()
        found = [verdict_of(dialogue, self._known) for dialogue in dialogues]
        while wanted := list(dict.fromkeys(asked for verdict in found for asked in verdict.wanted)):
            self._answer(wanted)
            found = [verdict_of(each.grade.dialogue, self._known) if each.wanted else each for each in found]
        return found

    def _answer(self, wanted: Sequence[Asked]) -> None:
        """It is a yes if the answer that passes is likelier than all the others together."""
        for topic in TOPICS.values():
            if not (questions := sorted(asked for asked in wanted if asked.topic == topic.name)):
                continue
            messages = [topic.message([" ".join(text.split()[:MAX_WORDS]) for text in each[1:]]) for each in questions]
            passing, *failing = topic.answers
            for asked, (yes, *others) in zip(questions, self._model.chances(topic, messages), strict=True):
                self._known[asked] = passing if yes > 0.5 else failing[others.index(max(others))]

    @cached_property
    def _model(self) -> "LocalModel":
        _check_it_can_run(self._name)
        folder = _fetch(self._name)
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


def _check_it_can_run(name: str) -> None:
    try:
        require_extra("align", "torch", "transformers", "psutil")
    except SetupError as error:
        raise NoModelError(str(error)) from None
    if name == DEFAULT_MODEL and (free_gb := _free_bytes() / 1e9) < _DEFAULT_MEMORY_GB:
        raise NoModelError(
            f"{name} needs {_DEFAULT_MEMORY_GB} GB of memory, and {free_gb:.1f} GB are free. Free some and run again, "
            "or give --hybrid --url with a server."
        )


def _free_bytes() -> int:
    """A container or a cluster's job may have less than its machine."""
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition(":")[2].strip(" /\n"))
        files = [Path("/sys/fs/cgroup", each, "memory.max") for each in (group, *group.parents)]
        limits += [int(text) for file in files if file.exists() and (text := file.read_text().strip()).isdecimal()]
    return min(limits)


def _fetch(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if Path(name).is_dir():
        return Path(name)
    with suppress(OSError, ValueError):
        if _is_whole(folder := Path(snapshot_download(name, local_files_only=True))):
            return folder
    size = f", {_DEFAULT_GB} GB," if name == DEFAULT_MODEL else ""
    say(f"Downloading {name}{size} from the Hugging Face Hub. It is kept for later runs.")
    try:
        folder = Path(snapshot_download(name, allow_patterns=list(_FILES)))
    except Exception as error:
        raise NoModelError(
            f"Cannot fetch {name} from the Hugging Face Hub ({str(error).splitlines()[0]}). Check the name and the "
            f"network. For an offline node, run `hf download {name}` where there is one."
        ) from None
    if not _is_whole(folder):
        raise NoModelError(f"{name} has no weights in safetensors, or not all. Check the network, or give another.")
    return folder


def _is_whole(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    weights = set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else {"model.safetensors"}
    return all((folder / name).exists() for name in (*weights, "config.json", "tokenizer.json"))
