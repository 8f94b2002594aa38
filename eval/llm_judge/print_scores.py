"""python print_scores.py [ROOT], with the flags of `gametime scores`."""

import os
import sys
from pathlib import Path

here = Path(__file__).resolve().parent
os.environ.setdefault("GAMETIME_ROOT", str(here.parents[1] / "data" / "gametime-outputs"))
try:
    from gametime.cli import main
except ImportError:
    # `uv sync` activates nothing, so a bare `python` does not see the packages.
    try:
        os.execvp(
            "uv",
            ["uv", "run", "--project", str(here), "--no-group", "serve", "gametime", "scores", *sys.argv[1:]],
        )
    except FileNotFoundError:
        sys.exit("error: gametime is not installed here, and uv is not on PATH. See the README.")
sys.exit(main(["scores", *sys.argv[1:]]))
