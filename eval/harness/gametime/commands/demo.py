"""run the whole pipeline on the bundled examples, and check this machine against their known answers"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

from gametime import pipeline, self_check
from gametime.cluster import ClusterOptions
from gametime.commands import flags
from gametime.self_check import Finding
from gametime_align.model_files import ctc_model_folder, whisper_folder
from gametime_align.options import AlignerChoice, AlignOptions
from gametime_align.settings import CTC_MODEL, choose_settings
from gametime_common.console import ALL_DONE, NOT_STARTED, SOME_FAILED, say
from gametime_common.errors import SetupError, can_align_here, require_extra
from gametime_common.layout import ALIGNMENTS, AUDIOS, RULE_SCORES
from gametime_common.writes import write_whole
from gametime_judge.options import JudgeChoice, JudgeOptions
from gametime_judge.stage import choose_judge, judge_root


@dataclass(frozen=True, slots=True)
class Options:
    out: Path
    model: str | None
    device: str
    judge: JudgeChoice


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("data/demo"), metavar="DIR", help="where to work (%(default)s)"
    )
    flags.add_model_flags(parser)
    flags.add_llm_flags(parser)


def run(options: Options) -> int:
    examples, out = _examples_folder(), options.out
    known = self_check.read_known(examples)
    choice = options.judge.or_rules()
    choose_judge(choice).try_out()
    _copy(examples, AUDIOS, out)
    say(f"The examples' audio, with synthetic voices, is in {out}.")
    if can_align_here():
        speed = _timed_aligning(options, known)
        settings = choose_settings(options.model, options.device, for_work=False)
        device = f"{settings.device}, {settings.model} in {settings.precision}, and {CTC_MODEL}"
        provenance = settings.provenance
    else:
        _copy(examples, ALIGNMENTS, out)
        device = "none. The aligner has no build for this kind of machine, so the examples' own word times are used"
        speed, provenance = "not measured", None

    judging = JudgeOptions(out, choice)
    by_rule = judge_root(JudgeOptions(out, JudgeChoice(rules=True))) if choice.urls else ALL_DONE
    if (code := pipeline.judge_and_show(judging, ClusterOptions())) == NOT_STARTED:
        return code
    findings = [
        Finding(f"Device and models: {device}"),
        self_check.word_times(out, known, provenance),
        self_check.verdicts(out, known, RULE_SCORES, by_llm=False),
        *([] if choice.rules else [self_check.verdicts(out, known, judging.scores_name(), by_llm=True)]),
        Finding(f"Speed: {speed}"),
    ]
    print()
    for finding in findings:
        print(f"{finding.line}. That falls short. {finding.cause}" if finding.cause else f"{finding.line}.")
    return max(code, by_rule, SOME_FAILED if any(finding.cause for finding in findings) else ALL_DONE)


def _timed_aligning(options: Options, known: tuple[self_check.Known, ...]) -> str:
    import soundfile

    new = [each for each in known if not each.path(options.out, ALIGNMENTS, ".jsonl").exists()]
    if new:
        # Fetching and converting are not timed.
        require_extra("align", "whisperx")
        ctc_model_folder()
        whisper_folder(choose_settings(options.model, options.device))
    started = time.perf_counter()
    pipeline.align(AlignOptions(options.out, AlignerChoice(options.model, options.device)), ClusterOptions())
    took_s = time.perf_counter() - started
    if not new:
        return "not measured, since the examples were aligned before. Give another --out"
    length_s = sum(soundfile.info(each.path(options.out, AUDIOS, ".flac")).duration for each in new)
    return f"{length_s:.0f} s of dialogue aligned in {took_s:.0f} s, which includes loading the models"


def _copy(examples: Path, stage: str, out: Path) -> None:
    for source in examples.glob(f"*/*/{stage}/*/*/*"):
        if not (target := out / source.relative_to(examples)).exists():
            write_whole(target, source.read_bytes())


def _examples_folder() -> Path:
    """Beside the package in a wheel, and at the top of a clone."""
    here = Path(__file__).resolve().parents[1]
    for folder in (here.parent / "gametime_examples", here.parents[2] / "examples"):
        if folder.is_dir():
            return folder
    raise SetupError("The examples are missing from this installation. Install gametime again.")
