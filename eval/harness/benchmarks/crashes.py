"""Kill align, judge and record at random moments; the end must equal an unbroken run: python crashes.py [KILLS]"""

import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "common/tests"))
from scripted import EXAMPLES, files_of, write_model

GAMETIME = [sys.executable, "-m", "gametime"]


def visible_files(folder):
    return sum(path.is_file() and not path.name.startswith(".") for path in folder.rglob("*"))


def stop_while_working(command, folder, delay_s, how=signal.SIGKILL):
    """Wait until the command has written something, then a little more. Returns its exit code and stderr."""
    before = visible_files(folder)
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and visible_files(folder) == before:
        time.sleep(0.005)
    time.sleep(delay_s)
    process.send_signal(how)
    error = process.communicate()[1]
    return process.returncode, error


def survives_kills(command, start, kills, longest_delay_s):
    """How many kills landed, and whether the files came out the same. `command` runs in a copy of `start`."""
    unbroken, broken = (shutil.copytree(start, start.with_name(f"{start.name}-{k}") / start.name) for k in (1, 2))
    subprocess.run(command, cwd=unbroken, check=True, capture_output=True)
    rng = random.Random(0)
    codes = [stop_while_working(command, broken, rng.uniform(0, longest_delay_s))[0] for _ in range(kills)]
    subprocess.run(command, cwd=broken, check=True, capture_output=True)
    return codes.count(-signal.SIGKILL), files_of(broken) == files_of(unbroken)


def prompts_and_agent(folder, count):
    from gametime_common.files.audio import read_dialogue, write_audio

    user = read_dialogue([next(EXAMPLES.glob("good/*/audios/*/test/*"))], 16000)[0]
    for index in range(count):
        write_audio(folder / f"prompts/{index}.wav", [user[index:]], 16000)
    return [*GAMETIME, "record", "prompts", "model", "--agent", f"{EXAMPLES}/parrot.py:Parrot"]


if __name__ == "__main__":
    kills = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_model(scratch / "judge", per_task=3 * kills)
        for copy in range(kills):
            shutil.copytree(EXAMPLES / "good", scratch / f"align/{copy}", ignore=shutil.ignore_patterns("*.json*"))
        for stage, command, delay_s in (
            ("judge", [*GAMETIME, "judge", "--rules", "."], 0.05),
            ("record", prompts_and_agent(scratch / "record", 8 * kills), 0.1),
            ("align", [*GAMETIME, "align", ".", "--model", "tiny"], 0.02),
        ):
            landed, same = survives_kills(command, scratch / stage, kills, delay_s)
            print(f"{stage}: killed {landed} times; the same files and no others: {same}", flush=True)
