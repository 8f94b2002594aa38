"""The judging stage: which alignments need a score, and writing it."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace

from gametime_common import VERSION
from gametime_common.alignment_files import digest_of, parse_alignment
from gametime_common.console import Tally, say
from gametime_common.errors import InputError, SetupError
from gametime_common.json_files import read_bytes
from gametime_common.layout import ALIGNMENTS, JSON_SUFFIXES, Item, items_under
from gametime_common.provenance import JudgeIdentity
from gametime_common.resuming import Origin, Output, pending
from gametime_common.scores import Score, read_score, write_score
from gametime_common.writes import check_writable
from gametime_judge.cases import Dialogue, Judge, Outcome
from gametime_judge.options import JudgeChoice, JudgeOptions
from gametime_judge.rules import RuleJudge


@dataclass(frozen=True, slots=True)
class _Stored:
    """An alignment on the disk. A score that is not `costly` is made again sooner than a disk confirms it."""

    item: Item
    scores: str
    costly: bool

    @property
    def name(self) -> str:
        return self.item.files[0]

    def open(self) -> Dialogue:
        data = read_bytes(path := self.item.sources[0])
        return Dialogue(parse_alignment(data, path), self.item.task, digest_of(data))

    def save(self, dialogue: Dialogue, score: Score) -> None:
        alignment = dialogue.alignment
        judge = {**score.judge, "version": VERSION, "aligner": alignment.aligner, "input_sha256": dialogue.digest}
        if alignment.prompt:
            judge["suite"] = alignment.prompt.suite
        write_score(self.item.path(self.scores, ".json"), replace(score, judge=judge), sync=self.costly)
        _remove_other_spellings(self.item, self.scores)


def choose_judge(choice: JudgeChoice) -> Judge:
    choice.check()
    if not choice.urls:
        return RuleJudge()
    from gametime_judge.llm.judge import LlmJudge

    return LlmJudge(choice)


def judge_root(options: JudgeOptions) -> int:
    scores, by_rule = options.scores_name(), not options.judge.urls
    items = items_under(options.root, ALIGNMENTS)
    if not items:
        raise SetupError(f"{options.root}: no alignments found. Make them with `gametime align ROOT`.")
    judge, tally, abstained = choose_judge(options.judge), Tally("judge"), 0
    if by_rule:
        say(f"Judging by rule, into {scores}/.")
    stored = {(s, score.key): score for s in {item.section for item in items} for score in s.items(scores)}

    def output_of(item: Item) -> Output | None:
        if not (found := stored.get((item.section, item.key))):
            return None
        made_by = read_score(path := found.sources[0]).judge
        wanted = Origin(digest_of(read_bytes(item.sources[0])), judge.identity)
        return Output(path, Origin(made_by.get("input_sha256"), JudgeIdentity.of(made_by)), wanted)

    def done(_case: _Stored, outcome: Outcome) -> None:
        nonlocal abstained
        if isinstance(outcome, InputError):
            tally.fail(outcome)
            return
        abstained += outcome.instruction_following.score is None
        tally.succeed()

    if waiting := pending(options.selection.pick(items), output_of, tally, options.selection.overwrite):
        check_writable(waiting[0].path(scores, ".json"))
        with tally.progress(len(waiting)):
            judge.rate([_Stored(item, scores, costly=not by_rule) for item in waiting], done)
    if abstained:
        say(f"The rules abstained on {abstained} item(s); each score file gives the reason.")
    return tally.report()


def _remove_other_spellings(item: Item, scores: str) -> None:
    """The score that a new one replaces may have had another suffix, or differed in the test/ level."""
    folder, _, name = item.key.rpartition("/")
    for stem in {item.stem, item.key, f"{folder}/test/{name}".lstrip("/")}:
        for suffix in JSON_SUFFIXES:
            if (stem, suffix) != (item.stem, ".json"):
                with suppress(FileNotFoundError):
                    os.unlink(f"{item.section.folder}/{scores}/{stem}{suffix}")  # noqa: PTH108 (pathlib is slower)
