"""Writing a suite: fresh spoken prompts with exact answers, and a scripted agent's replies to them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gametime.suite.briefs import Brief
from gametime.suite.choice import chosen_briefs
from gametime.suite.material import Material, load_material
from gametime.suite.options import SuiteOptions
from gametime.suite.scripts import TAIL_S, Dialogue, perform, reference_of
from gametime.suite.voices import RATE, Track
from gametime_common.asks import Prompt, as_stored
from gametime_common.console import ALL_DONE, Tally, say, several
from gametime_common.errors import SetupError, require_extra
from gametime_common.files.audio import write_audio
from gametime_common.files.json import json_lines
from gametime_common.files.layout import AUDIOS, find_sections
from gametime_common.files.prompts import FILE_NAME, line_from, read_lines
from gametime_common.files.sidecars import Sidecar, read_sidecar
from gametime_common.made_from import is_edited, write_editable
from gametime_common.resuming import Decision, Output, decide, existing, pending, plan
from gametime_common.system.writes import write_whole
from gametime_judge.library import grade


def write_suite(options: SuiteOptions) -> int:
    material = load_material(options.extend, options.split)
    name, drawn = chosen_briefs(options, material)
    suite = _Suite(options, material, name)
    _check_unmixed(options.folder, name, {})
    if options.oracle:
        _check_unmixed(options.oracle, name, suite.recording)
    if options.text_only:
        made = map(suite.on_paper, drawn)
        path = write_text_suite(
            [line_of(each.brief, each.prompt, material, each.user) for each in made], options.folder
        )
        say(f"{len(drawn)} prompts ({name}) are in {path}.")
        return ALL_DONE

    require_extra("suite", "piper")
    waiting = pending(plan(drawn, suite.output_of), tally := Tally("suite"))
    with tally.progress(len(waiting)):
        for brief in waiting:
            with tally.counting(f"{brief.id}: "):
                suite.voice(brief)
    known = ((brief, read_sidecar(path).prompt) for brief in drawn if (path := _path(options.folder, brief)).exists())
    if lines := [line_of(brief, prompt, material) for brief, prompt in known if prompt]:
        write_beside_audio(lines, options.folder)
    if options.oracle and (beyond := [brief.id for brief in drawn if not suite.oracle_of(brief)]):
        say(f"The oracle has no answer to {several(len(beyond), 'prompt')}, such as {beyond[0]}: no ask fixes one.")
    voiced = {path.stem for path in (options.folder / AUDIOS).glob("*.wav")} if options.source else set()
    if others := sorted(voiced - {brief.id for brief in drawn}):
        count = several(len(others), "voiced prompt")
        say(f"warning: {options.source} lacks {count}, such as {others[0]}. Delete their files.")
    say(f"The suite ({name}) is in {options.folder}.")
    return tally.report()


@dataclass(frozen=True)
class _Suite:
    options: SuiteOptions
    material: Material
    name: str

    @property
    def recording(self) -> dict[str, dict[str, str]]:
        """What the oracle's takes say of their agent."""
        return {"settings": {"agent": f"scripted {self.options.flaw or 'oracle'}"}}

    def on_paper(self, brief: Brief) -> Dialogue:
        return perform(brief, "silent", self.material, suite=self.name)

    def oracle_of(self, brief: Brief) -> Path | None:
        """The folder that gets the oracle's take of this prompt, if there is to be one."""
        return self.options.oracle if brief.has_an_answer or self.options.flaw == "silent" else None

    def output_of(self, brief: Brief) -> Output | None:
        """The voiced prompt and the oracle's take as one output, which is missing or stale if either is."""
        outputs = [self._output_in(folder, brief) for folder in (self.options.folder, self.oracle_of(brief)) if folder]
        return next((output for output in outputs if output is None or output.stale), outputs[0])

    def _output_in(self, folder: Path, brief: Brief) -> Output | None:
        """A prompt of the user's own may have been corrected since it was voiced."""
        output = existing(path := _path(folder, brief))
        if output and brief.own:
            return Output(
                path, _without_times(read_sidecar(path).prompt) != _without_times(self.on_paper(brief).prompt)
            )
        return output

    def voice(self, brief: Brief) -> None:
        """Writes the prompt's audio, unless that is current, and the oracle's take."""
        folder, flaw, oracle = self.options.folder, self.options.flaw, self.oracle_of(brief)
        dialogue = perform(
            brief, (flaw or "oracle") if oracle else "silent", self.material, aloud=True, suite=self.name
        )
        sidecar = Sidecar(prompt=dialogue.prompt)
        if decide(brief, self._output_in(folder, brief)).decision is Decision.MAKE:
            write_audio(_path(folder, brief), [dialogue.user.samples(dialogue.user.end_s + TAIL_S / 4)], RATE, sidecar)
        if oracle:
            write_audio(_path(oracle, brief), dialogue.channels(), RATE, replace(sidecar, recording=self.recording))
        if oracle and not flaw:
            _warn_if_beyond_the_oracle(dialogue)


def _without_times(prompt: Prompt | None) -> Prompt | None:
    if prompt is None:
        return None
    cues = tuple(cue.at(0, 0) for cue in prompt.cues)
    return replace(prompt, ask=prompt.ask and prompt.ask.at([]), end_s=0, cues=cues)


def _path(folder: Path, brief: Brief) -> Path:
    """The task of a user's own prompt may be corrected, so it is no part of the path."""
    if brief.own:
        return folder / AUDIOS / f"{brief.id}.wav"
    return folder / brief.category_folder / AUDIOS / f"{brief.stem}.wav"


def _check_unmixed(folder: Path, name: str, recording: dict[str, dict[str, str]]) -> None:
    sections = find_sections(folder) if folder.is_dir() else []
    for item in (item for section in sections for item in section.items(AUDIOS)[:1]):
        sidecar = read_sidecar(item.sources[0])
        if not sidecar.prompt or (sidecar.prompt.suite, sidecar.recording) != (name, recording):
            raise SetupError(f"{folder} holds other audio, such as {item.files[0]}. Give an empty folder.")


def _warn_if_beyond_the_oracle(dialogue: Dialogue) -> None:
    rating = grade(replace(dialogue.alignment(), prompt=dialogue.prompt))
    if rating.fault or (rating.score is None and rating.reward is not None):
        say(f"warning: {dialogue.brief.id}: even the oracle fails this ({rating.reason}). Change its time.")


Line = dict[str, Any]


def line_of(brief: Brief, prompt: Prompt, material: Material, user: Track | None = None) -> Line:
    """`user` gives the times of the utterances, for a prompt that has no audio."""
    spoken = user.placed[: len(user.placed) - len(prompt.cues)] if user else []
    utterances: list[Line] = [{"start_s": start_s, "text": sound.text} for start_s, sound in spoken]
    utterances += [{"start_s": cue.delay_s, "text": cue.text, "after": cue.after} for cue in prompt.cues]
    words = reference_of(brief, prompt, material, user.words() if user else ())
    reference = [{"text": word.text, "start_s": word.start_s, "end_s": word.end_s} for word in words]
    stated = {
        key: value for key, value in as_stored(prompt).items() if key in ("suite", "task", "text", "ask", "end_s")
    }
    own = {f"prompt_{key}" if key == "reference" else key: value for key, value in prompt.fields.items()}
    return {"id": brief.id, **stated, "utterances": utterances or None, "reference": reference or None} | own


def write_text_suite(lines: Sequence[Line], folder: Path) -> Path:
    """A file of the user's, or of another suite, is never replaced."""
    if (path := folder / FILE_NAME).exists() and path.stat().st_size:
        ours = {each["id"]: line_from(each, path) for each in lines}
        if any(each != ours.get(each.id) for each in read_lines(path)):
            raise SetupError(f"{path} holds other prompts, or has been edited. Give an empty folder.")
    write_whole(path, json_lines(lines))
    return path


def write_beside_audio(lines: Sequence[Line], folder: Path) -> None:
    """Prompts that an earlier run voiced stay in it. A file that is the user's own, or has been edited, is kept."""
    if is_edited(path := folder / FILE_NAME):
        say(f"warning: {path} is not as `gametime suite` left it beside audio, so it is kept, and gets no new lines.")
        return
    earlier = path.read_bytes() if path.exists() else b""
    merged = {line["id"]: line for line in (*map(json.loads, earlier.splitlines()), *lines)}
    write_editable(path, json_lines(merged.values()))
