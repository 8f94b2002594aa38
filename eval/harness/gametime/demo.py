"""`gametime demo`: what this machine makes of the examples, against what is known of them."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from gametime import pipeline
from gametime.cluster import ClusterOptions
from gametime_align.model_files import ctc_model_folder, whisper_folder
from gametime_align.settings import CTC_MODEL, AlignerChoice, AlignOptions, ModelChoice, choose_settings
from gametime_align.stage import align_root
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, say, several
from gametime_common.errors import SetupError, can_align_here, require_extra
from gametime_common.files.alignments import read_alignment
from gametime_common.files.json import as_record, read_values
from gametime_common.files.layout import ALIGNMENTS, AUDIOS, RULE_SCORES
from gametime_common.files.scores import Score, read_score
from gametime_common.system.writes import write_whole
from gametime_common.words import Word
from gametime_judge.findings import PASS
from gametime_judge.options import JudgeChoice, JudgeOptions
from gametime_judge.stage import choose_judge, judge_root

KNOWN_FILE = "known.json"
EDGE_S = 0.1
# whisper-small on a CPU has over 95% of the edges and every verdict. An LLM may fairly differ on a few more.
MIN_EDGES, MIN_BY_RULE, MIN_BY_LLM = 0.9, 0.95, 0.8


@dataclass(frozen=True)
class Known:
    """One example: the start and end of each utterance, and whether the agent does as it was asked."""

    section: str
    stem: str
    user_s: tuple[tuple[float, float], ...]
    agent_s: tuple[tuple[float, float], ...]
    passes: bool

    def path(self, root: Path, stage: str, suffix: str) -> Path:
        return root / self.section / stage / f"{self.stem}{suffix}"


@dataclass(frozen=True)
class Finding:
    """`cause` is the likely one if the figure falls short, and None if it does not."""

    line: str
    cause: str | None = None


def run(out: Path, models: ModelChoice, choice: JudgeChoice) -> int:
    examples = _examples_folder()
    known = as_record(tuple[Known, ...], read_values(examples / KNOWN_FILE)[0], KNOWN_FILE)
    choose_judge(choice).try_out()
    _copy(examples, AUDIOS, out)
    say(f"The examples' audio, with synthetic voices, is in {out}.")
    if can_align_here():
        speed = _timed_aligning(out, models, known)
        settings = choose_settings(models.model, models.device, for_work=False)
        device = f"{settings.device}, {settings.model} in {settings.precision}, and {CTC_MODEL}"
        provenance = settings.provenance
    else:
        _copy(examples, ALIGNMENTS, out)
        device = "none. The aligner has no build for this kind of machine, so the examples' own word times are used"
        speed, provenance = "not measured", None

    judging = JudgeOptions(out, judge=choice)
    by_rule = judge_root(judging.by_rule()) if choice.urls else ALL_DONE
    if (code := pipeline.judge_and_show(judging, ClusterOptions())) == NOT_STARTED:
        return code
    findings = [
        Finding(f"Device and models: {device}"),
        word_times(out, known, provenance),
        verdicts(out, known, RULE_SCORES, by_llm=False),
        *([] if choice.rules else [verdicts(out, known, judging.scores_name, by_llm=True)]),
        Finding(f"Speed: {speed}"),
    ]
    print()
    for finding in findings:
        print(f"{finding.line}. That falls short. {finding.cause}" if finding.cause else f"{finding.line}.")
    return max(code, by_rule, SOME_FAILED if any(finding.cause for finding in findings) else ALL_DONE)


def _timed_aligning(out: Path, models: ModelChoice, known: tuple[Known, ...]) -> str:
    import soundfile

    new = [each for each in known if not each.path(out, ALIGNMENTS, ".jsonl").exists()]
    if new:
        # Fetching and converting are not timed.
        require_extra("align", "whisperx")
        ctc_model_folder()
        whisper_folder(choose_settings(models.model, models.device))
    started = time.perf_counter()
    align_root(AlignOptions(out, aligner=AlignerChoice(models.model, models.device)))
    took_s = time.perf_counter() - started
    if not new:
        return "not measured, since the examples were aligned before. Give another --out"
    length_s = sum(soundfile.info(each.path(out, AUDIOS, ".flac")).duration for each in new)
    return f"{length_s:.0f} s of dialogue aligned in {took_s:.0f} s, which includes loading the models"


def _copy(examples: Path, stage: str, out: Path) -> None:
    for source in examples.glob(f"*/*/{stage}/*/*/*"):
        if not (target := out / source.relative_to(examples)).exists():
            write_whole(target, source.read_bytes())


def _examples_folder() -> Path:
    """Beside the package in a wheel, and at the top of a clone."""
    here = Path(__file__).resolve().parent
    for folder in (here.parent / "gametime_examples", here.parents[2] / "examples"):
        if folder.is_dir():
            return folder
    raise SetupError("The examples are missing from this installation. Install gametime again.")


def word_times(root: Path, known: Sequence[Known], aligner: Mapping[str, object] | None) -> Finding:
    """`aligner` is the provenance that the alignments should have, if any."""
    near, edges, others = 0, sum(2 * len(each.user_s + each.agent_s) for each in known), 0
    for each in known:
        if (path := each.path(root, ALIGNMENTS, ".jsonl")).exists():
            found = read_alignment(path)
            near += sum(_near(each.user_s, found.user)) + sum(_near(each.agent_s, found.agent))
            others += aligner not in (None, found.aligner)
    line = f"Word times: {near} of {edges} known edges are met to within {EDGE_S * 1000:.0f} ms"
    if others:
        return Finding(line, f"{root} has {several(others, 'alignment')} made with other settings. Give another --out.")
    cause = (
        "Try the default --model, and then --device cpu. If only the GPU falls short, check its driver and libraries."
    )
    return Finding(line, cause if near < MIN_EDGES * edges else None)


def _near(spans_s: Sequence[tuple[float, float]], words: Sequence[Word]) -> Iterator[bool]:
    for start_s, end_s in spans_s:
        yield any(abs(word.start_s - start_s) <= EDGE_S for word in words)
        yield any(abs(word.end_s - end_s) <= EDGE_S for word in words)


def _passes(score: Score) -> bool | None:
    """Where the rules give no score because only meaning could, whether they found no fault."""
    if (given := score.instruction_following.score) is not None:
        return given >= PASS
    return score.measurements.get("fault") is None if score.measurements.get("asked") else None


def verdicts(root: Path, known: Sequence[Known], scores: str, by_llm: bool) -> Finding:
    paths = [(each.path(root, scores, ".json"), each.passes) for each in known]
    rated = [(_passes(read_score(path)), passes) for path, passes in paths if path.exists()]
    right = sum(found == passes for found, passes in rated)
    line = f"Verdicts {'of the LLM' if by_llm else 'by rule'}: {right} of {len(known)} are the known ones"
    if right >= (MIN_BY_LLM if by_llm else MIN_BY_RULE) * len(known):
        return Finding(line)
    if len(rated) < len(known):
        return Finding(line, f"{several(len(known) - len(rated), 'example')} got no score. The messages above say why.")
    if by_llm:
        return Finding(
            line, "The judge may be too small to reason about time. Try --hybrid, or `gametime check-judge`."
        )
    return Finding(line, "Words were misheard, and the report shows which. Try the default --model.")
