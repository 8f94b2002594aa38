"""Make examples/ anew: uv run --extra suite python eval/harness/make_examples.py"""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

from gametime.cli import main
from gametime.self_check import KNOWN_FILE, Known
from gametime.suite.briefs import CUE, Brief, draw_brief
from gametime.suite.material import load_material
from gametime.suite.scripts import perform
from gametime.suite.voices import RATE
from gametime_common.asks import Content, Cue, Timing
from gametime_common.audio import resample, write_audio

EXAMPLES = Path(__file__).parents[2] / "examples"
SEED = 3
# Whisper's own rate, and 13 bits, keep the folder small.
STORED_RATE, STEPS = 16_000, 2**12
POOR_AGENT = {
    "1-a-Sequence-Number": "wrong",
    "2-b-Repeat-Sentence": "wrong",
    "4-a-Recall-Vocabulary": "silent",
    "3-a-Compose-Word-TimeFast": "late",
    "1-a-Sequence-Number-TimeSlow": "hurried",
    "4-a-Recall-Vocabulary-TimeSilence": "hurried",
    "1-a-Sequence-Number-TempoInterval": "off-beat",
    "1-a-Sequence-Number-TempoAdhere": "hurried",
    "2-a-Repeat-Word-SimulSpeakShadow": "late",
    CUE: "late",
}
# Shorter than a suite's, so that the demo stays quick.
REACTIONS = {
    "ReactStop": (Timing("stop"), ["Please stop."]),
    "ReactResume": (Timing("resume"), ["Hold on.", "Go on."]),
    "ReactTempo": (Timing("new_tempo", change="slower"), ["Slow down."]),
    "ReactSwitch": (Timing("switch", change="backwards"), ["Now backwards."]),
    "ReactHold": (Timing("hold"), ["I see."]),
}
COUNT = ("one", "two", "three", "four", "five", "six", "seven", "eight")


def reactive(name, timing, texts):
    task, content = f"1-a-Sequence-Number-{name}", Content("numbers", tuple("12345678"))
    cues = tuple(Cue(text, "cue" if k else "answer", 2 if k else 1.8) for k, text in enumerate(texts))
    brief = Brief(task, f"{task}-00-000", ("Count from one to eight.",), content, COUNT, timing.kind)
    return replace(brief, cues=cues, reaction=timing), "startled" if timing.kind == "hold" else "deaf"


def spans_s(track):
    return tuple((start_s, round(start_s + sound.duration_s, 3)) for start_s, sound in track.placed)


material, known = load_material(), []
briefs = [(draw_brief(task, 0, SEED, material), flaw) for task, flaw in POOR_AGENT.items()]
briefs += [reactive(name, *reaction) for name, reaction in REACTIONS.items()]
for model in ("good", "poor"):
    shutil.rmtree(EXAMPLES / model, ignore_errors=True)
    for brief, flaw in briefs:
        good = "oracle" if brief.cues else "chatty"
        dialogue = perform(brief, good if model == "good" else flaw, material, aloud=True)
        channels = [(resample(channel, RATE, STORED_RATE) * STEPS).round() / STEPS for channel in dialogue.channels()]
        write_audio(EXAMPLES / model / brief.category_folder / "audios" / f"{brief.stem}.flac", channels, STORED_RATE)
        spans = spans_s(dialogue.user), spans_s(dialogue.agent)
        known.append(json.dumps(asdict(Known(f"{model}/{brief.category_folder}", brief.stem, *spans, model == "good"))))
(EXAMPLES / KNOWN_FILE).write_text("[\n" + ",\n".join(known) + "\n]\n")
raise SystemExit(main(["align", str(EXAMPLES), "--device", "cpu"]) or main(["judge", str(EXAMPLES), "--rules"]))
