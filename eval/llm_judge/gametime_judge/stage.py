"""The judging stage: which alignments need a score, and writing it."""

import atexit
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from gametime_common import VERSION
from gametime_common.asks import Ask
from gametime_common.console import Tally, say, several
from gametime_common.errors import InputError, SetupError
from gametime_common.files.alignments import parse_alignment, read_alignment
from gametime_common.files.json import as_record, read_bytes
from gametime_common.files.layout import ALIGNMENTS, Item, items_under
from gametime_common.files.prompt_sets import PromptSet, open_prompts
from gametime_common.files.prompts import AgentOnly, PromptLine
from gametime_common.files.scores import RULE_JUDGE, JudgeIdentity, Score, read_score, write_score
from gametime_common.made_from import MadeFrom, content_digest, note_the_place_of
from gametime_common.resuming import Decision, Output, Planned, pending, plan
from gametime_common.system.cache import digest_of
from gametime_common.system.writes import check_writable
from gametime_common.words import Alignment
from gametime_judge.clock import check_no_other_fits
from gametime_judge.dialogue import Dialogue
from gametime_judge.judges import Judge, NoModelError, RuleJudge, Scorer, rate
from gametime_judge.options import JudgeChoice, JudgeOptions
from gametime_judge.prompts import check_asks, dialogue_of, task_of
from gametime_judge.stating import contradiction

# A run that is stopped does not wait for its threads' requests, but must not end while one of them writes a file.
_SAVING = Lock()
atexit.register(_SAVING.acquire)


@dataclass(frozen=True)
class StoredCase:
    """An alignment on the disk, with its prompt from --prompts and the file that states that.

    Its score goes to `target`, and takes the place of the `earlier` files. The models in `judges` gave the scores
    beside it.
    """

    item: Item
    target: Path
    earlier: Item | None
    line: PromptLine | None
    file: Path | None
    agent_only: AgentOnly | None
    judges: set[str]

    def dialogue(self) -> Dialogue:
        return self._dialogue_in(read_alignment(self.item.sources[0]))

    def judge_with(self, score: Scorer) -> Score:
        data = read_bytes(path := self.item.sources[0])
        alignment = parse_alignment(data, path)
        try:
            found = score(self._dialogue_in(alignment), 0)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        with _SAVING:
            self._save(found, alignment, digest_of(data))
        return found

    def with_its_flags(self, judge: JudgeIdentity) -> JudgeIdentity:
        judge = judge.with_switch("prompts") if self.line else judge
        return judge.with_switch(f"agent only, {self.agent_only}") if self.agent_only else judge

    def _dialogue_in(self, alignment: Alignment) -> Dialogue:
        if self.agent_only and not self.line:
            raise InputError(f"--prompts has no prompt with the id {self.item.id}. Add its line.")
        if self.agent_only and alignment.user:
            raise InputError("the user's channel has words. Leave out --agent-only.")
        if alignment.aligner.get("agent_only") and not self.agent_only:
            raise InputError("only the agent was recorded. Give --prompts and --agent-only.")
        if self.line and self.file and not alignment.prompt:
            check_no_other_fits(alignment, self.line, self.file)
        return dialogue_of(alignment, self.item.task, self.line, self.agent_only)

    def _save(self, score: Score, alignment: Alignment, digest: str) -> None:
        """Writes the score with what made it, and from what. `digest` is of the alignment's file."""
        line, carried, identity = self.line, alignment.prompt, JudgeIdentity.of(score.judge)
        _check_is_the_one_judge(identity.name, self.judges)
        made_from = MadeFrom(alignment.audio_sha256, input=digest, content=content_digest(alignment))
        if line:
            made_from = replace(made_from, prompt=line.digest, ask=line.ask_digest, prompts_file=self.file)
        known = {
            "prompt_known": bool(line or carried or alignment.prompt_words),
            "corrected": alignment.corrected,
            "suite": (carried and carried.suite) or (line and line.suite),
            **self._task(alignment, score),
            "fields": (carried.fields if carried else {}) | (line.own if line else {}),
        }
        judge = {
            **score.judge,
            **self.with_its_flags(identity).stored(),
            "version": VERSION,
            "aligner": alignment.aligner,
        }
        judge |= made_from.stored(self.target) | {key: value for key, value in known.items() if value}
        # A rule score is made again sooner than a disk confirms it.
        write_score(self.target, replace(score, judge=judge), sync=identity.name != RULE_JUDGE)
        # An earlier score may have had another suffix, or differed in the test/ level.
        for path in map(Path, self.earlier.files if self.earlier else ()):
            if path.exists() and not path.samefile(self.target):
                path.unlink(missing_ok=True)

    def _task(self, alignment: Alignment, score: Score) -> dict[str, object]:
        """The name under which tables show it, unless that is the one in its path, and whether that is a user's own."""
        carried, asked, in_its_path = alignment.prompt, score.measurements.get("asked"), self.item.task
        name = self.line.task if self.line else None
        if not name and carried and not in_its_path.known:
            name = carried.task
        if not (asked and (self.line or carried)):
            return {"task": name}
        ask = as_record(Ask, asked, self.target)
        if not name and (not in_its_path.known or (not ask.is_a_family and contradiction(in_its_path, ask))):
            name = ask.task_name()
        return {"task": name, "own_task": task_of(PromptLine("", "", name, ask), in_its_path).is_own}


def _check_is_the_one_judge(name: str, judges: set[str]) -> None:
    """A folder's scores come from one model, whatever name it was asked for by. Adds `name` to the `judges`."""
    # Release 0.1.0 stored the name that was asked for, which has no date.
    same = name.removeprefix("models/"), re.sub(r"-\d{4}-?\d\d-?\d\d$", "", name)
    if others := [each for each in sorted(judges) if each.removeprefix("models/") not in same]:
        raise SetupError(
            f"The judge has changed from {others[0]} to {name}, and their scores are not comparable. Give the "
            "new one another --scores, or judge everything again with --overwrite."
        )
    judges.add(name)


def choose_judge(choice: JudgeChoice) -> Judge:
    choice.check()
    if choice.rules:
        return RuleJudge()
    from gametime_judge.llm.local import LocalJudge
    from gametime_judge.llm.served import ServedJudge

    return ServedJudge(choice) if choice.urls else LocalJudge(choice.judge_model)


def prompts_for(options: JudgeOptions) -> PromptSet | None:
    prompts = open_prompts(options.prompts, options.root)
    if prompts and prompts.file:
        check_asks(prompts.lines(), prompts.file)
    return prompts


def plan_judging(options: JudgeOptions, identity: JudgeIdentity | None) -> Iterator[Planned[StoredCase]]:
    """What the judge of this `identity` would do with each alignment.

    It is None for an LLM that has not started yet. Any LLM's stored scores are then taken to be that one's.
    """
    items, prompts = options.selection.pick(items_under(options.root, ALIGNMENTS)), prompts_for(options)
    file, scores, judges = prompts.file.resolve() if prompts and prompts.file else None, options.scores_name, set[str]()
    stored = {(s, score.key): score for s in {item.section for item in items} for score in s.items(scores)}

    def output_of(case: StoredCase) -> Output | None:
        """The case's earlier score, if it has one: whether that is out of date, and whether this judge gave it."""
        if not case.earlier:
            return None
        judge = read_score(path := case.earlier.sources[0]).judge
        made_from, answered = MadeFrom.of_score(judge, path), JudgeIdentity.of(judge)
        # Before any model has answered, a run knows only the name that it asks for.
        made_with = replace(answered, name=str(judge.get("asked_for", answered.name)))
        new_prompt = case.line is not None and not made_from.is_of_prompt(case.line)
        # Tables leave out a score whose prompt file is gone, until it is judged by the file in its new place.
        prompts_have_moved = case.file is not None and made_from.has_lost_its_prompts
        stale = new_prompt or prompts_have_moved or not made_from.is_of_alignment(case.item.sources[0])
        is_by_a_model = made_with.name != RULE_JUDGE
        alike = made_with == case.with_its_flags(identity) if identity else is_by_a_model
        if alike and not stale:
            judges.add(answered.name)
        return Output(path, stale, alike, precious=is_by_a_model and not alike)

    for item in items:
        earlier = stored.get((item.section, item.key))
        case = StoredCase(item, item.path(scores, ".json"), earlier, None, file, options.agent_only, judges)
        try:
            case = replace(case, line=prompts.line_of(item)) if prompts else case
        except InputError as error:
            yield Planned(case, Decision.FAIL, str(error))
        else:
            yield from plan([case], output_of, options.selection.overwrite)


def judge_root(options: JudgeOptions) -> int:
    """Where the default model of meaning cannot run, the rules' scores stand, also in a folder that the user named."""
    code, failed = 0, list[Item]()
    for index, each in enumerate(options.passes()):
        try:
            rest = replace(each, selection=each.selection.without([*each.selection.done, *failed]))
            tally, failed = judge_once(rest, choose_judge(each.judge), quietly=index > 0)
            code = max(code, tally.report("Give the flags that made them, such as --prompts, or else --overwrite."))
        except NoModelError as error:
            if each.judge.hybrid or each.judge.judge_model:
                raise
            code = code if index else judge_root(each.by_rule())
            redo = "" if index else " Then add --overwrite."
            say(f"warning: the rules' scores stand, with meaning unchecked. To complete them: {error}{redo}")
    return code


def judge_once(options: JudgeOptions, judge: Judge, quietly: bool = False) -> tuple[Tally, list[Item]]:
    """How the items ended, and those that failed. `quietly` leaves out what an earlier pass has said of the prompts."""
    planned, tally = list(plan_judging(options, judge.identity)), Tally(f"judge, into {options.scores_name}/")
    if not (planned or items_under(options.root, ALIGNMENTS)):
        raise SetupError(f"{options.root}: no alignments found. Make them with `gametime align ROOT`.")
    # The --prompts file is noted as having been here, so that tables will know if it goes.
    if planned and planned[0].job.file:
        note_the_place_of(planned[0].job.file)
    lacking = [each.job.item.id for each in planned if not each.job.line]
    if options.prompts and lacking and not (quietly or options.agent_only):
        say(
            f"warning: {options.prompts} has no prompt for {several(len(lacking), 'item')}, such as {lacking[0]}. "
            "What they ask is read from their recordings."
        )
    if not (waiting := pending(planned, tally)):
        return tally, []
    check_writable(waiting[0].target)
    return tally, [case.item for case, score in rate(waiting, judge, tally) if score is None]
