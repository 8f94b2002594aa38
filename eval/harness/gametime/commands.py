"""The commands. Each is a record: its docstring is its line in `--help`, its fields are its flags, and it can `run`.

Heavy modules are imported inside `run`, so that `--help` is instant.
"""

from dataclasses import dataclass
from pathlib import Path

from gametime import demo, pipeline
from gametime.cluster import ClusterOptions
from gametime.download import DownloadOptions, download
from gametime.recording.settings import RecordOptions
from gametime.suite.options import SuiteOptions
from gametime_align.settings import AlignerChoice, AlignOptions, ModelChoice
from gametime_align.stage import align_folder
from gametime_common.errors import SetupError
from gametime_common.files.layout import REPORT
from gametime_common.files.scores import CRITERIA, HIGHEST, LOWEST
from gametime_common.options import REQUIRED, Selection, argument, flag, root_argument, scores_flag, switch
from gametime_judge.options import JudgeChoice, JudgeOptions, ServerChoice


@dataclass
class Demo:
    """run the whole pipeline on the bundled examples, and check this machine against their known answers"""

    models: ModelChoice
    judge: JudgeChoice
    out: Path = flag("DIR", "where to work", Path("data/demo"))

    def run(self) -> int:
        return demo.run(self.out, self.models, self.judge.or_rules())


@dataclass
class Run:
    """align, judge, print the tables and write the report"""

    aligning: AlignOptions
    judging: JudgeOptions
    where: ClusterOptions
    dry_run: bool = switch("say what would be done, skipped and kept, and do none of it")

    def run(self) -> int:
        self.where.check_it_can_serve(self.judging)
        if self.dry_run:
            return pipeline.show_plan(self.aligning, self.judging)
        return pipeline.run(self.aligning, self.judging, self.where)


class Download(DownloadOptions):
    """fetch the benchmark's release, or the aligner's models"""

    def run(self) -> int:
        return download(self)


@dataclass
class Align:
    """write word times for each recording"""

    aligning: AlignOptions
    where: ClusterOptions

    def run(self) -> int:
        return pipeline.align(self.aligning, self.where)


@dataclass
class Annotate:
    """Write timed words for every stereo recording in a folder."""

    aligner: AlignerChoice
    selection: Selection
    wav_dir: Path = argument("wav_dir", "the recordings")
    alignment_dir: Path = argument("alignment_dir", "where their words go")

    def run(self) -> int:
        return align_folder(
            AlignOptions(self.wav_dir, selection=self.selection, aligner=self.aligner), self.alignment_dir
        )


@dataclass
class Judge:
    """score each alignment: by rule and a small model of meaning, or by an LLM"""

    judging: JudgeOptions
    where: ClusterOptions

    def run(self) -> int:
        self.where.check_it_can_serve(self.judging)
        return pipeline.judge(self.judging, self.where)


@dataclass(kw_only=True)
class _ReadsScores:
    scores: str | None = scores_flag()
    criterion: str | None = flag(None, "show this one everywhere, not the paper's choice", choices=CRITERIA)


@dataclass(kw_only=True)
class _PrintsTables(_ReadsScores):
    format: str = flag(
        None,
        "metrics is flat JSON for an experiment tracker",
        "text",
        choices=("text", "markdown", "csv", "json", "latex", "metrics"),
    )
    pool_seeds: bool = switch("runs of one system, such as moshi-seed1 and moshi-seed2, count as one")


@dataclass
class Scores(_PrintsTables):
    """print the tables"""

    root: Path = root_argument()
    by: str = flag("KEY", "family, task, or a field of the prompts such as difficulty or asked_s", "family")
    timing: bool = switch("seconds in place of scores")
    faults: bool = switch("why items fall short")
    method: bool = switch("a paragraph for a paper on how the scores were made")

    def run(self) -> int:
        from gametime_results.tables import printing, seeds

        view, *others = [name for name in ("timing", "faults", "method") if getattr(self, name)] or ["scores"]
        if others:
            raise SetupError(f"--{view} and --{others[0]} each take the place of the scores. Give one of them.")
        if self.method and self.format not in printing.FOR_READERS:
            raise SetupError(f"--method is a paragraph, and --format {self.format} is for numbers. Give one of them.")
        measured = self.timing or self.faults or self.by == "asked_s"
        results = printing.load(self.root, self.scores, self.criterion, measured, for_timing=self.timing)
        printing.show_results(seeds.pooled(results) if self.pool_seeds else results, self.format, self.by, view)
        return printing.exit_code(results)


@dataclass
class Compare(_PrintsTables):
    """paired differences of models from a baseline"""

    first: Path = argument("FIRST", "the baseline's folder")
    others: tuple[Path, ...] = argument("OTHER", "each model to hold against it")
    mixed_judges: bool = switch("go on even if they were aligned or judged differently")

    def run(self) -> int:
        from gametime_results.tables import comparison, printing

        roots = [self.first, *dict.fromkeys(self.others)]
        loaded = [printing.load(root, self.scores, self.criterion) for root in roots]
        first, *others = comparison.sides_of(roots, loaded, self.pool_seeds)
        printing.show_comparison(first, others, self.mixed_judges, self.format)
        return printing.exit_code(*loaded)


@dataclass
class Report(_ReadsScores):
    """write the page that shows and plays every item"""

    root: Path = root_argument()
    out: Path | None = flag("DIR", "the report's folder (ROOT/report)")
    portable: bool = switch("copy the audio in, so that the folder can be sent")

    def run(self) -> int:
        from gametime_results.report.page import write_report
        from gametime_results.tables import printing

        results = printing.load(self.root, self.scores, self.criterion, measured=True)
        write_report(results, self.out or self.root / REPORT, self.portable)
        return printing.exit_code(results)


@dataclass
class CheckJudge:
    """try a judge on known answers, or against another's scores"""

    judge: JudgeChoice
    root: Path | None = argument("ROOT", "compare two judges' scores under this folder", None, nargs="?")
    folders: tuple[str, ...] = argument(
        "NAME", "their two score folders (the judge and people, else scores and scores-rules)", (), nargs="*"
    )
    limit: int | None = flag("N", "only N known answers of each family")

    def run(self) -> int:
        from gametime_results import trials
        from gametime_results.tables import printing

        if self.root is None:
            return trials.check_judge(self.judge.or_rules(), self.limit)
        if len(self.folders) not in (0, 2) or not self.judge.or_rules().rules:
            raise SetupError(
                "To compare two judges' scores, give ROOT and the names of two score folders, and no --url."
            )
        return printing.show_agreement(self.root, self.folders)


@dataclass
class Prompts:
    """write prompts.jsonl, with what each prompt asks; with --url, an LLM reads what is not plain English"""

    llm: ServerChoice
    source: Path = argument(
        "SOURCE", "a text file with a prompt on each line, a prompts.jsonl, a suite, or the release's prompts"
    )
    out: Path = flag("FILE", "asks that it already has are kept", REQUIRED)

    def run(self) -> int:
        from gametime.prompt_file import write_prompts

        return write_prompts(self.source, self.out, self.llm)


class Suite(SuiteOptions):
    """write fresh spoken prompts with exact answers"""

    def run(self) -> int:
        from gametime.suite.stage import write_suite

        return write_suite(self)


class Record(RecordOptions):
    """play prompts to a live model"""

    def run(self) -> int:
        from gametime.recording.stage import record

        return record(self)


@dataclass(kw_only=True)
class Rate:
    """write a page on which people rate recordings blind"""

    root: Path = root_argument()
    out: Path = flag("DIR", "the folder to send to the raters", REQUIRED)
    # As in the paper's study.
    per_family: int = flag("N", "recordings of each family, over all models", 20)
    seed: int = flag("N", "the same seed gives the same sample", 0, type=int)

    def run(self) -> int:
        from gametime_results.people.page import write_rating_page

        return write_rating_page(self.root, self.out, self.per_family, self.seed)


@dataclass(kw_only=True)
class Export:
    """write Praat TextGrids, or training data"""

    root: Path = root_argument()
    out: Path = flag("DIR", "where the files go", REQUIRED)
    format: str = flag(None, "what to write", "textgrid", type=str.lower, choices=("textgrid", "moshi-finetune"))
    min_score: float | None = flag("N", "train only on takes that score so much", type=float)
    scores: str | None = scores_flag()
    overwrite: bool = switch("replace files that differ from their alignments")

    def run(self) -> int:
        from gametime.exchange import exporting, moshi_finetune

        if self.min_score is not None and not LOWEST <= self.min_score <= HIGHEST:
            raise SetupError(f"--min-score: expected a score from {LOWEST} to {HIGHEST}.")
        if self.format == "moshi-finetune":
            return moshi_finetune.export(self.root, self.out, self.min_score, self.scores, self.overwrite)
        if self.min_score or self.scores:
            raise SetupError("--min-score and --scores choose training data. Add --format moshi-finetune.")
        return exporting.export(self.root, self.out, self.overwrite)


@dataclass
class Import:
    """take in corrected TextGrids, WhisperX's JSON and people's ratings"""

    folder: Path = argument("DIR", "the files, or one of them")
    root: Path = root_argument()
    overwrite: bool = switch("replace earlier alignments, corrections and ratings too")

    def run(self) -> int:
        from gametime.exchange.importing import import_files

        return import_files(self.folder, self.root, self.overwrite)


COMMANDS: dict[str, type] = {
    "demo": Demo, "run": Run, "download": Download, "align": Align, "judge": Judge, "scores": Scores,
    "compare": Compare, "report": Report, "check-judge": CheckJudge, "prompts": Prompts, "suite": Suite,
    "record": Record, "rate": Rate, "export": Export, "import": Import,
}  # fmt: skip
