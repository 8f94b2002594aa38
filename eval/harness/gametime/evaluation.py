"""Recording, aligning and grading in the caller's process, by the commands' own stages."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from gametime.recording.settings import RecordOptions, Settings
from gametime.recording.stage import record
from gametime.recording.takes import Agent
from gametime_align.library import Aligner, caller_undisturbed
from gametime_align.settings import AlignOptions
from gametime_align.stage import align_root
from gametime_common.errors import SetupError, require_extra
from gametime_common.files.layout import AUDIOS, find_sections, items_under
from gametime_common.files.prompts import FILE_NAME
from gametime_common.files.sidecars import sidecar_path
from gametime_common.system.cache import in_memory_only
from gametime_common.system.writes import check_writable, write_whole
from gametime_judge.judges import RuleJudge
from gametime_judge.library import MeaningJudge
from gametime_judge.options import JudgeChoice, JudgeOptions
from gametime_judge.stage import judge_once
from gametime_results.tables.results import as_frame, load_results

Folder = str | os.PathLike[str]


def evaluate(
    factory: Callable[[], Agent],
    prompts: Folder,
    aligner: Aligner | None = None,
    meaning: MeaningJudge | None = None,
    out: Folder | None = None,
) -> pd.DataFrame:
    """`load_scores`' rows for the agents that `factory` makes, one for each spoken prompt in the folder `prompts`.

    A take that failed has a row with no score. The recordings, alignments and scores are kept only in `out`.
    """
    require_extra("align", "torch")
    if not callable(factory):
        raise SetupError(f"The factory is a {type(factory).__name__}. Give a function or a class that makes an agent.")
    name = f"{getattr(factory, '__module__', '')}:{getattr(factory, '__qualname__', type(factory).__name__)}"
    suite, kept = Path(prompts).absolute(), None if out is None else Path(out).absolute()
    if kept:
        check_writable(kept / AUDIOS)
        if kept.resolve().is_relative_to(suite.resolve()):
            raise SetupError(f"{kept}: the recordings would land among the prompts. Give another `out`.")
    with ExitStack() as stack:
        stack.enter_context(caller_undisturbed())
        stack.enter_context(in_memory_only())
        takes = Path(stack.enter_context(TemporaryDirectory(prefix="gametime-")), "model")
        record(RecordOptions(Settings(name), suite, takes), factory)
        if not takes.exists():
            raise SetupError(f"{name}: no take could be recorded. The lines above say why.")
        root = _moved(takes, kept) if kept else takes
        align_root(AlignOptions(root), aligner or Aligner())
        stated = suite if (suite / FILE_NAME).exists() else None
        judging = JudgeOptions(root, stated, judge=meaning.choice if meaning else JudgeChoice(rules=True))
        judge_once(judging, meaning.judge if meaning else RuleJudge(alone=True))[0].report()
        results = load_results(find_sections(root), judging.scores_name, None, True, items_under(suite, AUDIOS))
    frame = as_frame(results)
    return frame if kept else frame.assign(audio=None, alignment=None, score_file=None)


def _moved(takes: Path, kept: Path) -> Path:
    """Nothing names a model's weights, so only its sound shows whether the takes in `kept` are its own."""
    new = {kept / take.relative_to(takes): take for take in takes.rglob("*.wav")}
    for item in items_under(kept, AUDIOS) if kept.exists() else ():
        if (path := item.sources[0]) not in new or path.read_bytes() != new[path].read_bytes():
            raise SetupError(f"{kept} holds other takes, such as {path}. Give each checkpoint an `out` of its own.")
    for path, take in new.items():
        if not path.exists():
            write_whole(sidecar_path(path), sidecar_path(take).read_bytes())
            write_whole(path, take.read_bytes())
    return kept
