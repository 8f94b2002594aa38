"""Align and judge examples/ anew: uv run python eval/harness/make_examples.py

Its recordings are of the scripted oracle and its flaws, in Piper's voices. known.json has their true times.
"""

import shutil
from pathlib import Path

from gametime.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"

for stage in ("alignments", "scores-rules"):
    for folder in EXAMPLES.glob(f"*/*/{stage}"):
        shutil.rmtree(folder)
raise SystemExit(main(["align", str(EXAMPLES), "--device", "cpu"]) or main(["judge", str(EXAMPLES), "--rules"]))
