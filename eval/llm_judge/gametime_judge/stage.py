"""The judging stage: which alignments need a score, and writing it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gametime_common import VERSION
from gametime_common.alignment_files import digest_of, parse_alignment
from gametime_common.asks import Ask
from gametime_common.console import Tally, say, several
from gametime_common.errors import InputError, SetupError
from gametime_common.json_files import as_record, read_bytes
from gametime_common.layout import ALIGNMENTS, JSON_SUFFIXES, Item, items_under
from gametime_common.lineage import (
    content_digest,
    has_same_prompt,
    has_same_words,
    is_gone,
    note_the_place_of,
    prompts_file_of,
    rests_on_the_ask,
)
from gametime_common.prompt_lines import AgentOnly, PromptLine
from gametime_common.prompt_sets import PromptSet, open_prompts
from gametime_common.provenance import RULE_JUDGE, JudgeIdentity
from gametime_common.resuming import Output, Step, pending, plan
from gametime_common.scores import Score, read_score, write_score
from gametime_common.writes import check_writable
from gametime_judge.cases import Judge, NoModelError, Opened, Outcome
from gametime_judge.mix_ups import check_no_other_fits
from gametime_judge.one_judge import OneJudge, as_asked_for
from gametime_judge.options import JudgeChoice, JudgeOptions
from gametime_judge.prompts import check_asks, task_of
from gametime_judge.rules import RuleJudge
from gametime_judge.stating import contradiction


@dataclass(frozen=True, slots=True)
class _Stored:
    """An alignment on the disk. A score that is not `costly` is made again sooner than a disk confirms it."""

    item: Item
    scores: str
    costly: bool
    line: PromptLine | None
    file: Path | None
    agent_only: AgentOnly | None
    one_judge: OneJudge

    @property
    def name(self) -> str:
        return self.item.files[0]

    def open(self) -> Opened:
        data = read_bytes(path := self.item.sources[0])
        alignment = parse_alignment(data, path)
        if self.agent_only and not self.line:
            raise InputError(f"{path}: --prompts has no prompt with the id {self.item.id}. Add its line.")
        if self.agent_only and alignment.user:
            raise InputError(f"{path}: the user's channel has words. Leave out --agent-only.")
        if alignment.aligner.get("agent_only") and not self.agent_only:
            raise InputError(f"{path}: only the agent was recorded. Give --prompts and --agent-only.")
        if self.line and self.file and not alignment.prompt:
            check_no_other_fits(alignment, self.line, self.file, self.name)
        return Opened(alignment, self.item.task, self.line, digest_of(data), agent_only=self.agent_only)

    def save(self, opened: Opened, score: Score) -> None:
        alignment, line, carried = opened.alignment, self.line, opened.alignment.prompt
        self.one_judge.check(JudgeIdentity.of(score.judge).name)
        judge = {**score.judge, "version": VERSION, "aligner": alignment.aligner, "input_sha256": opened.digest}
        judge |= self.identity(JudgeIdentity.of(judge)).stored() | {"content_sha256": content_digest(alignment)}
        path = self.item.path(self.scores, ".json")
        known = {
            "audio_sha256": alignment.audio_sha256,
            "prompt_known": bool(line or carried or alignment.prompt_words),
            "corrected": alignment.corrected,
            "prompt_sha256": line and line.digest,
            "ask_sha256": line and line.ask_digest,
            # From the score's own folder, so that the two can be moved together.
            "prompts": line and self.file and Path(os.path.relpath(self.file, path.parent.resolve())).as_posix(),
            "suite": (carried and carried.suite) or (line and line.suite),
            **self._task(opened, score),
            "fields": (carried.fields if carried else {}) | (line.own if line else {}),
        }
        judge |= {key: value for key, value in known.items() if value}
        write_score(path, replace(score, judge=judge), sync=self.costly)
        _remove_other_spellings(self.item, self.scores)

    def identity(self, judge: JudgeIdentity) -> JudgeIdentity:
        judge = judge.with_switch("prompts") if self.line else judge
        return judge.with_switch(f"agent only, {self.agent_only}") if self.agent_only else judge

    def _task(self, opened: Opened, score: Score) -> dict[str, object]:
        """The name under which tables show it, unless that is the one in its path, and whether that is a user's own."""
        carried, asked, in_its_path = opened.alignment.prompt, score.measurements.get("asked"), self.item.task
        name = opened.line.task if opened.line else None
        if not name and carried and not in_its_path.known:
            name = carried.task
        if not (asked and (opened.line or carried)):
            return {"task": name}
        ask = as_record(Ask, asked, self.name)
        if not name and (not in_its_path.known or (not ask.is_a_family and contradiction(in_its_path, ask))):
            name = ask.task_name()
        return {"task": name, "own_task": task_of(PromptLine("", "", name, ask), in_its_path).is_own}


def choose_judge(choice: JudgeChoice) -> Judge:
    choice.check()
    if choice.rules:
        return RuleJudge()
    from gametime_judge.llm.hybrid import Hybrid
    from gametime_judge.llm.judge import ServedJudge
    from gametime_judge.llm.local import LocalJudge
    from gametime_judge.llm.whole import Whole

    if choice.in_process:
        return LocalJudge(choice.judge_model)
    return ServedJudge(choice, Hybrid() if choice.hybrid else Whole(choice))


def prompts_for(options: JudgeOptions) -> PromptSet | None:
    prompts = open_prompts(options.prompts, options.root)
    if prompts and prompts.file:
        check_asks(prompts.lines(), prompts.file)
    return prompts


def judge_root(options: JudgeOptions) -> int:
    """Where the default model of meaning cannot run, the rules' scores stand, also in a folder that the user named."""
    code, failed = 0, list[Item]()
    for index, each in enumerate(options.passes()):
        try:
            rest = replace(each, selection=each.selection.without([*each.selection.done, *failed]))
            tally, failed = judge_once(rest, choose_judge(each.judge), quietly=index > 0)
            code = max(code, tally.report())
        except NoModelError as error:
            if each.judge.hybrid or each.judge.judge_model:
                raise
            code = code if index else judge_root(each.by_rule())
            redo = "" if index else " Then add --overwrite."
            say(f"warning: the rules' scores stand, with meaning unchecked. To complete them: {error}{redo}")
    return code


def judge_once(options: JudgeOptions, judge: Judge, quietly: bool = False) -> tuple[Tally, list[Item]]:
    """How the items ended, and those that failed. `quietly` leaves out what an earlier pass has said of the prompts."""
    scores, items = options.scores_name(), items_under(options.root, ALIGNMENTS)
    if not items:
        raise SetupError(f"{options.root}: no alignments found. Make them with `gametime align ROOT`.")
    if (prompts := prompts_for(options)) and prompts.file:
        note_the_place_of(prompts.file.resolve())
    tally, failed = Tally(f"judge, into {scores}/"), []

    def done(case: _Stored, outcome: Outcome) -> None:
        if isinstance(outcome, InputError):
            tally.fail(outcome)
            failed.append(case.item)
        else:
            tally.succeed()

    cases = list(_cases(options.selection.pick(items), options, prompts, tally))
    if prompts and not quietly and (lacking := [case.item.id for case in cases if not (case.line or case.agent_only)]):
        say(
            f"warning: {options.prompts} has no prompt for {several(len(lacking), 'item')}, such as {lacking[0]}. "
            "What they ask is read from their recordings."
        )
    if waiting := pending(cases, _outputs(items, scores, judge.identity), tally, options.selection.overwrite):
        check_writable(waiting[0].item.path(scores, ".json"))
        judge.prepare(waiting)
        with tally.progress(len(waiting)):
            judge.rate(waiting, done)
    return tally, failed


def plan_judging(options: JudgeOptions, identity: JudgeIdentity | None) -> list[Step[Item]]:
    """Without an `identity`, an LLM's stored scores are taken to be those of the judge that is yet to start."""
    items, prompts = options.selection.pick(items_under(options.root, ALIGNMENTS)), prompts_for(options)
    cases, outputs = _cases(items, options, prompts, Tally("judge")), _outputs(items, options.scores_name(), identity)
    return [
        Step(step.job.item, step.decision, step.why, step.output)
        for step in plan(cases, outputs, options.selection.overwrite)
    ]


def _outputs(items: Sequence[Item], scores: str, identity: JudgeIdentity | None) -> Callable[[_Stored], Output | None]:
    stored = {(s, score.key): score for s in {item.section for item in items} for score in s.items(scores)}

    def output_of(case: _Stored) -> Output | None:
        if not (found := stored.get((case.item.section, case.item.key))):
            return None
        made_by = read_score(path := found.sources[0]).judge
        source, made_with = case.item.sources[0], as_asked_for(made_by)
        new_prompt = case.line is not None and not has_same_prompt(made_by, case.line)
        # A score that names a file which has since been moved gets the new name.
        new_prompt |= bool(case.file) and rests_on_the_ask(made_by) and is_gone(prompts_file_of(made_by, path))
        stale = new_prompt or not has_same_words(made_by, read_bytes(source), source)
        alike = made_with == case.identity(identity) if identity else made_with.name != RULE_JUDGE
        if alike and not stale:
            case.one_judge.names.add(JudgeIdentity.of(made_by).name)
        return Output(path, stale, alike, precious=not alike and made_with.name != RULE_JUDGE)

    return output_of


def _cases(items: Sequence[Item], options: JudgeOptions, prompts: PromptSet | None, tally: Tally) -> Iterator[_Stored]:
    scores, one_judge = options.scores_name(), OneJudge()
    file = prompts.file.resolve() if prompts and prompts.file else None
    for item in items:
        try:
            line = prompts.line_of(item) if prompts else None
        except InputError as error:
            tally.fail(error)
            continue
        yield _Stored(item, scores, bool(options.judge.urls), line, file, options.agent_only, one_judge)


def _remove_other_spellings(item: Item, scores: str) -> None:
    """The score that a new one replaces may have had another suffix, or differed in the test/ level."""
    folder, _, name = item.key.rpartition("/")
    for stem in {item.stem, item.key, f"{folder}/test/{name}".lstrip("/")}:
        for suffix in JSON_SUFFIXES:
            if (stem, suffix) != (item.stem, ".json"):
                with suppress(FileNotFoundError):
                    os.unlink(f"{item.section.folder}/{scores}/{stem}{suffix}")  # noqa: PTH108 (pathlib is slower)
