"""The default aligner against plain WhisperX, in one run, on dialogues that the project makes itself.

uv run --extra suite python eval/alignment/benchmarks/against_plain.py [--dialogues N] [--seed N] [--model NAME]
"""

import argparse
import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from gametime.suite import voices
from gametime.suite.briefs import EDITIONS, draw_brief
from gametime.suite.material import load_material
from gametime.suite.scripts import perform
from gametime_align.engines import load_engine
from gametime_align.settings import RATE, choose_settings
from gametime_common.audio import resample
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


def run(label, engine, made):
    started, transcripts = time.perf_counter(), []
    for at in range(0, len(made), engine.files_at_once):
        transcripts += engine.transcribe([channels for _, channels in made[at : at + engine.files_at_once]])
    took_s = time.perf_counter() - started
    results = [
        errors(track, transcript.words)
        for (dialogue, _), both in zip(made, transcripts, strict=True)
        for track, transcript in zip((dialogue.user, dialogue.agent), both, strict=True)
    ]
    off_s, wrong, words = np.concatenate([r[0] for r in results]), *(sum(r[k] for r in results) for k in (1, 2))
    print(
        f"{label:22} {len(off_s)} edges: {np.mean(off_s <= 0.1):.1%} within 100 ms, {np.mean(off_s > 0.5):.1%} over "
        f"500 ms or missed; word errors {wrong / words:.1%}; {took_s:.0f} s",
        flush=True,
    )
    return took_s


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogues", type=int, default=12, help=f"up to {len(EDITIONS[1])}")
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--model")
    args = parser.parse_args()
    tasks = random.Random(args.seed).sample(EDITIONS[1], args.dialogues)
    briefs = [draw_brief(task, 0, args.seed, load_material()) for task in tasks]
    first, second = (
        recordings(briefs, ["chatty", "oracle", "hurried"]),
        recordings(briefs, ["oracle", "hurried", "chatty"]),
    )
    with tempfile.TemporaryDirectory() as cache:
        plain_s = run("plain WhisperX", load_engine(choose_settings(args.model, "auto", plain=True)), first)
        default = load_engine(choose_settings(args.model, "auto"))
        os.environ["GAMETIME_CACHE"] = cache  # No prompt is remembered from an earlier run.
        first_s, second_s = run("default", default, first), run("default, next model", default, second)
    print(f"{plain_s / first_s:.1f} times as fast as plain, and {plain_s / second_s:.1f} times for each further model")
