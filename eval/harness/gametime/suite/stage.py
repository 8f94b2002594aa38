"""Writing a suite: fresh spoken prompts with exact answers, and a scripted agent's replies to them."""

from dataclasses import replace
from pathlib import Path

from gametime.suite import briefs
from gametime.suite.choice import chosen_briefs
from gametime.suite.lines import line_of, write_beside_audio, write_text_suite
from gametime.suite.material import load_material
from gametime.suite.options import SuiteOptions
from gametime.suite.scripts import TAIL_S, Agent, Dialogue, perform
from gametime.suite.voices import RATE
from gametime_common.asks import Prompt
from gametime_common.console import ALL_DONE, Tally, say, several
from gametime_common.errors import InputError, SetupError, require_extra
from gametime_common.files.audio import write_audio
from gametime_common.files.layout import AUDIOS, find_sections
from gametime_common.files.sidecars import Sidecar, read_sidecar
from gametime_common.resuming import Decision, Output, decide, existing, pending, plan
from gametime_judge.library import grade


def write_suite(options: SuiteOptions) -> int:
    material = load_material(options.extend, options.split)
    agent: Agent = options.flaw or "oracle"
    name, drawn = chosen_briefs(options, material)
    recording = {"settings": {"agent": f"scripted {agent}"}}
    _check_unmixed(options.folder, name, {})
    if options.oracle:
        _check_unmixed(options.oracle, name, recording)
    if options.text_only:
        made = (perform(brief, "silent", material, suite=name) for brief in drawn)
        path = write_text_suite(
            [line_of(each.brief, each.prompt, material, each.user) for each in made], options.folder
        )
        say(f"{len(drawn)} prompts ({name}) are in {path}.")
        return ALL_DONE
    require_extra("suite", "piper")

    def answered(brief: briefs.Brief) -> Path | None:
        return options.oracle if brief.has_an_answer or agent == "silent" else None

    def output_in(folder: Path, brief: briefs.Brief) -> Output | None:
        """A prompt of the user's own may have been corrected since it was voiced."""
        output = existing(path := _path(folder, brief))
        if output and brief.own:
            now = perform(brief, "silent", material, suite=name).prompt
            return Output(path, stale=_without_times(read_sidecar(path).prompt) != _without_times(now))
        return output

    def output_of(brief: briefs.Brief) -> Output | None:
        outputs = [output_in(folder, brief) for folder in filter(None, (options.folder, answered(brief)))]
        return next((output for output in outputs if output is None or output.stale), outputs[0])

    tally = Tally("suite")
    waiting = pending(plan(drawn, output_of), tally)
    with tally.progress(len(waiting)):
        for brief in waiting:
            try:
                dialogue = perform(brief, agent if answered(brief) else "silent", material, aloud=True, suite=name)
                sidecar = Sidecar(prompt=dialogue.prompt)
                if decide(brief, output_in(options.folder, brief)).decision is Decision.MAKE:
                    path = _path(options.folder, brief)
                    write_audio(path, [dialogue.user.samples(dialogue.user.end_s + TAIL_S / 4)], RATE, sidecar)
                if oracle := answered(brief):
                    sidecar = replace(sidecar, recording=recording)
                    write_audio(_path(oracle, brief), dialogue.channels(), RATE, sidecar)
                    if not options.flaw:
                        _warn_if_beyond_the_oracle(dialogue)
            except InputError as error:
                tally.fail(f"{brief.id}: {error}")
            else:
                tally.succeed()
    known = ((brief, read_sidecar(path).prompt) for brief in drawn if (path := _path(options.folder, brief)).exists())
    if lines := [line_of(brief, prompt, material) for brief, prompt in known if prompt]:
        write_beside_audio(lines, options.folder)
    if options.oracle and (beyond := [brief.id for brief in drawn if not answered(brief)]):
        say(f"The oracle has no answer to {several(len(beyond), 'prompt')}, such as {beyond[0]}: no ask fixes one.")
    voiced = {path.stem for path in (options.folder / AUDIOS).glob("*.wav")} if options.source else set()
    if others := sorted(voiced - {brief.id for brief in drawn}):
        say(
            f"warning: {options.source} lacks {several(len(others), 'voiced prompt')}, such as {others[0]}. Delete "
            "their files."
        )
    say(f"The suite ({name}) is in {options.folder}.")
    return tally.report()


def _without_times(prompt: Prompt | None) -> Prompt | None:
    if prompt is None:
        return None
    cues = tuple(cue.at(0, 0) for cue in prompt.cues)
    return replace(prompt, ask=prompt.ask and prompt.ask.at([]), end_s=0, cues=cues)


def _path(folder: Path, brief: briefs.Brief) -> Path:
    """The task of a user's own prompt may be corrected, so it is no part of the path."""
    if brief.own:
        return folder / AUDIOS / f"{brief.id}.wav"
    return folder / brief.category_folder / AUDIOS / f"{brief.stem}.wav"


def _first_sidecars(folder: Path) -> list[tuple[str, Sidecar]]:
    sections = find_sections(folder) if folder.is_dir() else []
    return [
        (item.files[0], read_sidecar(item.sources[0])) for section in sections for item in section.items(AUDIOS)[:1]
    ]


def _check_unmixed(folder: Path, name: str, recording: dict[str, dict[str, str]]) -> None:
    for file, sidecar in _first_sidecars(folder):
        if not sidecar.prompt or (sidecar.prompt.suite, sidecar.recording) != (name, recording):
            raise SetupError(f"{folder} holds other audio, such as {file}. Give an empty folder.")


def _warn_if_beyond_the_oracle(dialogue: Dialogue) -> None:
    rating = grade(replace(dialogue.alignment(), prompt=dialogue.prompt))
    if rating.fault or (rating.score is None and rating.reward is not None):
        say(f"warning: {dialogue.brief.id}: even the oracle fails this ({rating.reason}). Change its time.")
