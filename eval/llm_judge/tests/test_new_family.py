"""docs/development.md says what a new timing family takes. This does just that, in a copy of the source."""

import json
import os
import shutil
import subprocess
import sys

from scripted import REPOSITORY, exchange

from gametime_common.alignment_files import write_alignment

MODULE = """
from gametime_common.asks import Timing
from gametime_judge.findings import Fault, checked
from gametime_judge.constraints.interface import ByDuration, Constraint, Mark


def _check(measured, timing):
    held_s = measured.values.longest_item_s
    return checked(1 - held_s / timing.seconds, (0, 0.1, 0.3), f"held a word for {held_s:.1f} s", Fault.TOO_FAST)


CONSTRAINT = Constraint(
    rubric="draw one word out for the given time.",
    read=ByDuration(lambda duration: 6 * duration.beside("sustain"), lambda duration: Timing("held", duration.seconds)),
    measure=lambda answer, _: {"longest_item_s": max((t.end_s - t.start_s for t in answer.items), default=None)},
    check=_check,
    produced_s=lambda measured, _: measured.values.longest_item_s,
    marks=lambda measured, timing: [Mark(measured.start_s, measured.start_s + timing.seconds, "hold")],
    tabled=("longest_item_s",),
)
"""
SCRIPT = """
import json, sys
import gametime
from gametime.cli import main
for command in (["judge", "--rules"], ["report"], ["scores", "--timing"], ["scores", "--faults"]):
    assert main([*command, sys.argv[1]]) == 0
(row,) = gametime.load_scores(sys.argv[1]).to_dict("records")
unnamed = gametime.grade(gametime.read_alignment(row["alignment"]))
print(json.dumps([row["family"], row["score"], row["fault"], row["longest_item_s"], unnamed.score, unnamed.reward > 0]))
"""


def test_a_family_with_a_measurement_of_its_own_is_one_module_and_one_line(tmp_path):
    for name in ("common/gametime_common", "llm_judge/gametime_judge"):
        shutil.copytree(REPOSITORY / "eval" / name, tmp_path / name.partition("/")[2])
    tasks = tmp_path / "gametime_common/tasks.py"
    tasks.write_text(tasks.read_text().replace('"Time-Exact"', '"Time-Held": "held", "Time-Exact"', 1))
    (tmp_path / "gametime_judge/constraints/held.py").write_text(MODULE)
    said = exchange("Say the word moon, and sustain it for three seconds.", "moon")
    write_alignment(tmp_path / "m/alignments/Repeat-Word-TimeHeld/a.jsonl", said)

    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path / "m"], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    *tables, last = run.stdout.splitlines()
    held_s = round(said.agent[0].end_s - said.agent[0].start_s, 3)
    assert json.loads(last) == ["Time-Held", 2, "too fast", held_s, 2, True]
    assert f"{held_s:.2f}" in "".join(tables)
