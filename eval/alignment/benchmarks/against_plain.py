"""The default aligner against plain WhisperX in one run: on your own labelled speech, or on generated dialogues."""

import argparse
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from labelled import pause_errors, read_labelled
from rapidfuzz.distance import Levenshtein

from gametime.suite import voices
from gametime.suite.briefs import SUB_TASKS
from gametime.suite.choice import draw
from gametime.suite.material import load_material
from gametime.suite.scripts import perform
from gametime_align.engines import load_engine
from gametime_align.settings import RATE, choose_settings
from gametime_common.files.audio import resample
from gametime_judge.english.tokens import tokens_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from conditions import CONDITIONS, degrade


def recordings(briefs, agents):
    """Each dialogue with its two channels; the agent's channel goes through each condition in turn."""
    material, made = load_material(), []
    for index, brief in enumerate(briefs):
        dialogue = perform(brief, agents[index % len(agents)], material, aloud=True)
        user, agent = dialogue.channels()
        agent = degrade(CONDITIONS[index % len(CONDITIONS)], user, agent, index)
        made.append((dialogue, tuple(resample(channel, voices.RATE, RATE) for channel in (user, agent))))
    return made


def errors(track, words):
    """Seconds off at each utterance's two edges (infinite if its word is missing), word errors, and words."""
    truth, heard = tokens_of(track.words()), tokens_of(words)
    edits = Levenshtein.opcodes([token.text for token in truth], [token.text for token in heard])
    paired = {
        truth[edit.src_start + k]: heard[edit.dest_start + k]
        for edit in edits
        if edit.tag in ("equal", "replace")
        for k in range(edit.src_end - edit.src_start)
    }
    off_s = []
    for start_s, sound in track.placed:
        inside = [token for token in truth if start_s - 0.001 < token.start_s < start_s + sound.duration_s - 0.002]
        for token, edge in ((inside[0], "start_s"), (inside[-1], "end_s")) if inside else ():
            off_s.append(abs(getattr(paired[token], edge) - getattr(token, edge)) if token in paired else np.inf)
    return off_s, len(edits.as_editops()), len(truth)


def on_generated(made, transcripts):
    results = [
        errors(track, transcript.words)
        for (dialogue, _), both in zip(made, transcripts, strict=True)
        for track, transcript in zip((dialogue.user, dialogue.agent), both, strict=True)
    ]
    wrong, words = (sum(result[k] for result in results) for k in (1, 2))
    return f"{described(np.concatenate([result[0] for result in results]))}; word errors {wrong / words:.1%}"


def on_labelled(recorded, transcripts):
    return described(
        [
            off_s
            for (channels, labels), both in zip(recorded, transcripts, strict=True)
            for spans, transcript in zip(labels, both, strict=True)
            for off_s in pause_errors(spans, transcript.words, len(channels[0]) / RATE)
        ]
    )


def described(errors_s):
    if not len(errors_s):
        return "no labelled edges"
    off_s = np.round(errors_s, 3)
    return (
        f"{len(off_s)} edges: {np.mean(off_s <= 0.1):.1%} within 100 ms, {np.mean(off_s > 0.25):.1%} over 250 ms, "
        f"{np.mean(off_s > 0.5):.1%} over 500 ms or missed"
    )


def run(label, engine, dialogues, figures):
    started = time.perf_counter()
    with ThreadPoolExecutor(engine.files_at_once) as pool:
        transcripts = list(pool.map(lambda channels: engine.transcribe(*channels), dialogues))
    took_s = time.perf_counter() - started
    print(f"{label:20} {figures(transcripts)}; {took_s:.0f} s", flush=True)
    return took_s


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="recordings, each with a .TextGrid or an .rttm beside it")
    parser.add_argument("--dialogues", type=int, default=12, help=f"without a folder; up to {len(SUB_TASKS)}")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--model")
    args = parser.parse_args()
    if args.folder:
        recorded = read_labelled(args.folder)
        dialogues, figures = [channels for channels, _ in recorded], partial(on_labelled, recorded)
    else:
        tasks = random.Random(args.seed).sample(SUB_TASKS, args.dialogues)
        made = recordings([draw(t, 0, args.seed, load_material()) for t in tasks], ["chatty", "oracle", "hurried"])
        dialogues, figures = [channels for _, channels in made], partial(on_generated, made)
    with tempfile.TemporaryDirectory() as cache:
        plain_s = run(
            "plain WhisperX", load_engine(choose_settings(args.model, "auto", plain=True)), dialogues, figures
        )
        default = load_engine(choose_settings(args.model, "auto"))
        os.environ["GAMETIME_CACHE"] = cache  # No prompt is remembered from an earlier run.
        print(f"{plain_s / run('default', default, dialogues, figures):.1f} times as fast as plain")
        if any(user.any() for user, _ in dialogues):
            print(
                f"{plain_s / run('default, next model', default, dialogues, figures):.1f} times, with the prompts "
                "remembered"
            )
