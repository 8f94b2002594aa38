"""The recorder's clock against loopback servers that answer at known moments: python clock.py [SESSIONS]

Each server runs in its own process and says a tone 1 s and 61 s into every session.
"""

import asyncio
import gc
import multiprocessing
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from stand_in_voices import PROTOCOLS, RATE, serving, sounds_s, tone

from gametime.recording.settings import Settings
from gametime.recording.stage import make_recorder
from gametime_common.files.audio import write_audio

SCRIPT = [(1, "say", 0.16), (61, "say", 0.16, "item-2")]


def serve(protocol, pipe):
    async def until_asked():
        async with serving(protocol, SCRIPT) as (url, sessions):
            pipe.send(url)
            await asyncio.to_thread(pipe.recv)
            lateness = [np.array([at_s - before / s.rate for at_s, before in s.arrivals]) for s in sessions]
            pipe.send(
                [
                    (s.said_at_s, np.median(late[-50:]) - np.median(late[:50]))
                    for s, late in zip(sessions, lateness, strict=True)
                ]
            )

    gc.freeze()  # The server's own pauses must not pass for the recorder's.
    asyncio.run(until_asked())


async def record(protocol, url, prompt, count):
    recorder = make_recorder(Settings(protocol, url, lead_in_s=0, tail_s=61, patience_s=99))

    async def take(index):
        await asyncio.sleep(index / 4)  # So that the server's sessions are in the same order.
        return await recorder.take(prompt, 0)

    return await asyncio.gather(*map(take, range(count)))


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 16
    with tempfile.TemporaryDirectory() as folder:
        write_audio(prompt := Path(folder) / "a.wav", [tone(1)], RATE)
        for protocol in sys.argv[2:] or PROTOCOLS:
            ours, theirs = multiprocessing.Pipe()
            (server := multiprocessing.Process(target=serve, args=(protocol, theirs))).start()
            takes = asyncio.run(record(protocol, ours.recv(), prompt, count))
            ours.send("report")
            truths_s, sender_drifts_s = zip(*ours.recv(), strict=True)
            server.join()
            off_ms = 1000 * (np.array([[start for start, _ in sounds_s(take.tape.agent)] for take in takes]) - truths_s)
            print(
                f"{protocol:7} {count} session(s), the worst of each: onset {np.abs(off_ms).max():.1f} ms, "
                f"drift of replies {np.abs(np.diff(off_ms)).max():.1f} ms, "
                f"of the prompt {1000 * np.abs(sender_drifts_s).max():.1f} ms, "
                f"sender's lag {1000 * max(take.sender_lag_s for take in takes):.0f} ms",
                flush=True,
            )
