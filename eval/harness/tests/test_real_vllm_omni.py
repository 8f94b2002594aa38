"""The adapter against vLLM-Omni's own server layer, on the real clock."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import soundfile
from stand_in_voices import RATE, sounds_s, tone

from gametime_common.files.audio import write_audio

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("vllm_omni"), reason="needs `uv pip install --no-deps vllm-omni==0.30.0`"),
]


@pytest.mark.parametrize(
    ("model", "frames", "seen"),
    [
        ("openbmb/MiniCPM-o-4_5", [16_000, 1280], {"overlap_policy": "listen_only", "ref_audio": True}),
        ("nvidia/personaplex-7b-v1", [24_000, 1920], {"ref_audio": False}),
    ],
)
def test_each_model_gets_its_own_form_of_audio_and_hears_of_the_playback(tmp_path, gametime, model, frames, seen):
    write_audio(prompt := tmp_path / "prompts/a.wav", [tone(0.3)], RATE)
    voice = prompt if seen["ref_audio"] else "NATF2.pt"
    command = [sys.executable, Path(__file__).with_name("vllm_omni_server.py"), model]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}"
            flags = "--agent", "vllm-omni", "--url", url, "--voice", voice, "--patience", 0.5
            result = gametime("record", prompt.parent, tmp_path / "m", *flags)
            assert result.code == 0, result.err
            told = json.loads(server.stdout.readline())
        finally:
            server.kill()
    assert told == told | seen | {"input": ["pcm_f32le", *frames], "played_ms": 500}
    ((start_s, end_s),) = sounds_s(soundfile.read(tmp_path / "m/audios/a.wav")[0][:, 1])
    assert (start_s, end_s - start_s) == (pytest.approx(1.7, abs=0.25), pytest.approx(0.5, abs=0.01))
