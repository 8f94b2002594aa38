"""docs/development.md says what a new timing family takes. This does just that, in a copy of the source."""

import json
import os
import shutil
import subprocess
import sys

from scripted import REPOSITORY, exchange

from gametime_common.files.alignments import write_alignment

ROW = """
FAMILIES["paused"] = Family(
    "leave at least the given time between items.",
    ("seconds",),
    (Limit("gap", "min", PAST_A_BOUND, in_shares=True),),
    ("gap_mean_s",),
)
"""
SCRIPT = """
import json, sys
import gametime
from gametime.cli import main
for command in (["judge", "--rules"], ["report"], ["scores", "--timing"], ["scores", "--faults"]):
    assert main([*command, sys.argv[1]]) == 0
(row,) = gametime.load_scores(sys.argv[1]).to_dict("records")
print(json.dumps([row["family"], row["score"], row["fault"], row["asked_s"], row["produced_s"], row["reward"] > 0]))
"""


def test_a_family_is_one_row_and_its_name(tmp_path):
    for name in ("common/gametime_common", "llm_judge/gametime_judge"):
        shutil.copytree(REPOSITORY / "eval" / name, tmp_path / name.partition("/")[2])
    tasks, families = tmp_path / "gametime_common/tasks.py", tmp_path / "gametime_judge/families.py"
    tasks.write_text(tasks.read_text().replace('"Time-Exact"', '"Time-Paused": "paused", "Time-Exact"', 1))
    families.write_text(families.read_text() + ROW)
    said = exchange("Count to three, resting for three seconds.", "1 |1| 2 |1| 3")
    write_alignment(tmp_path / "m/alignments/Sequence-Number-TimePaused/a.jsonl", said)

    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path / "m"], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout.splitlines()[-1]) == ["Time-Paused", 2, "too fast", 3, 1, True]
