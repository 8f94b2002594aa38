"""`gametime suite`: fresh spoken prompts with exact answers, and scripted agents' replies to them."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from gametime_common.console import Tally, say
from gametime_common.errors import InputError, SetupError, require_extra
from gametime_common.layout import AUDIOS, find_sections
from gametime_common.selection import positive
from gametime_common.sidecars import Sidecar, read_sidecar

if TYPE_CHECKING:
    from gametime_common.dialogues.scripts import Agent, Dialogue

FLAWS = ("late", "hurried", "off-beat", "silent")


def add_suite_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the prompts go")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same suite (%(default)s)"
    )
    parser.add_argument(
        "--per-task",
        type=positive,
        default=5,
        metavar="N",
        help="prompts for each of the 45 sub-tasks (%(default)s)",
    )
    parser.add_argument(
        "--extend",
        type=Path,
        metavar="FILE",
        help="a TOML file of further wordings and words, or other ranges",
    )
    parser.add_argument("--oracle", type=Path, metavar="MODEL_DIR", help="also write a perfect agent's recordings")
    parser.add_argument("--flaw", choices=FLAWS, help="give the oracle this flaw")


def write_suite(args: argparse.Namespace) -> int:
    if args.flaw and not args.oracle:
        raise SetupError("--flaw changes the oracle's recordings. Add --oracle MODEL_DIR.")
    if args.oracle and args.oracle.resolve() == args.folder.resolve():
        raise SetupError("--oracle needs a folder apart from the prompts, such as data/models/oracle.")
    from gametime_common.audio import write_audio
    from gametime_common.dialogues.briefs import SUB_TASKS, draw_brief
    from gametime_common.dialogues.material import load_material
    from gametime_common.dialogues.scripts import TAIL_S, perform
    from gametime_common.dialogues.voices import RATE

    material = load_material(args.extend)
    agent: Agent = args.flaw or "oracle"
    name = f"generated, seed {args.seed}, material {material.digest}"
    recording = {"settings": {"agent": f"scripted {agent}"}}
    folders = [(args.folder, {}), *([(args.oracle, recording)] if args.oracle else [])]
    for folder, settings in folders:
        _check_unmixed(folder, name, settings)
    require_extra("suite", "piper")

    tally, pending = Tally("suite"), []
    for brief in (draw_brief(task, index, args.seed, material) for task in SUB_TASKS for index in range(args.per_task)):
        paths = [folder / brief.category_folder / AUDIOS / f"{brief.stem}.wav" for folder, _ in folders]
        if all(path.exists() for path in paths):
            tally.finished_before += 1
        else:
            pending.append((brief, paths))
    with tally.progress(len(pending)):
        for brief, (prompt_path, *oracle_paths) in pending:
            try:
                dialogue = perform(brief, agent if args.oracle else "silent", material, aloud=True, suite=name)
                if not prompt_path.exists():
                    spoken = dialogue.user.samples(dialogue.user.end_s + TAIL_S / 4)
                    write_audio(prompt_path, [spoken], RATE, Sidecar(prompt=dialogue.prompt))
                for path in oracle_paths:
                    write_audio(path, dialogue.channels(), RATE, Sidecar(prompt=dialogue.prompt, recording=recording))
                    if not args.flaw:
                        _warn_if_beyond_the_oracle(dialogue)
            except InputError as error:
                tally.fail(f"{brief.id}: {error}")
            else:
                tally.succeed()
    say(f"The suite ({name}) is in {args.folder}.")
    return tally.report()


def _check_unmixed(folder: Path, name: str, recording: dict[str, dict[str, str]]) -> None:
    for section in find_sections(folder) if folder.is_dir() else []:
        for item in section.items(AUDIOS)[:1]:
            sidecar = read_sidecar(item.sources[0])
            if not sidecar.prompt or (sidecar.prompt.suite, sidecar.recording) != (name, recording):
                raise SetupError(f"{folder} holds other audio, such as {item.files[0]}. Give an empty folder.")


def _warn_if_beyond_the_oracle(dialogue: "Dialogue") -> None:
    from dataclasses import replace

    from gametime_judge.rules import score_by_rule

    rating = score_by_rule(replace(dialogue.alignment(), prompt=dialogue.prompt)).instruction_following
    if rating.score is not None and rating.score < 4:
        say(f"warning: {dialogue.brief.id}: even the oracle fails this ({rating.reason}). Widen the ranges.")
